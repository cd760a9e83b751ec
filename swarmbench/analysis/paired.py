"""The paired differences between two runs on one split. docs/ci.md derives the intervals."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from swarmbench.arrays import Floats, Ints
from swarmbench.measure import estimators
from swarmbench.measure.arms import Arms
from swarmbench.measure.bootstrap import Sums, resample
from swarmbench.measure.estimators import CONTENDER_SHARE, NOISE, Interval
from swarmbench.schema import Record

_SEED = 1  # neither run's own, so that swapping the two only changes the sign


class MemberDifference(Record, frozen=True):
    id: str
    score: Interval


class Differences(Record, frozen=True):
    """B minus A."""

    swarm: Interval
    best_single: Interval
    uplift: Interval
    members: list[MemberDifference]  # those with the same id in both


class Scores(NamedTuple):
    swarm: Floats  # [items]
    members: dict[str, Floats]


def on_shared_items(a: Arms, b: Arms) -> tuple[Scores, Scores, Ints]:
    """Both runs' scores on the items that neither held out, and those items' units."""
    _, in_a, in_b = np.intersect1d(a.positions, b.positions, return_indices=True)
    shared = replace(a.measured, items=[a.measured.items[place] for place in in_a])
    return _scores(a, in_a), _scores(b, in_b), np.array(shared.units())


def differences(a: Scores, b: Scores, units: Ints) -> Differences:
    tables = (np.stack([side.swarm, *side.members.values()]) for side in (a, b))
    sums = resample(dict(enumerate(tables)), units, _SEED)
    (swarm_a, *members_a), (swarm_b, *members_b) = (sums[side].of.T.astype(float) for side in (0, 1))
    best_a, best_b = _contenders(np.array(members_a)), _contenders(np.array(members_b))
    by_id = dict(zip(a.members, members_a, strict=True))

    def paired(before: Floats, after: Floats) -> Interval:
        return estimators.difference(sums[0].over(after[:, None]), sums[0].over(before[:, None]))

    return Differences(
        swarm=paired(swarm_a, swarm_b),
        best_single=_whichever_is_best(best_a, best_b, sums[0], reach=1),
        uplift=_whichever_is_best(swarm_a - best_a, swarm_b - best_b, sums[0], reach=2),
        members=[
            MemberDifference(name, paired(by_id[name], member))
            for name, member in zip(b.members, members_b, strict=True)
            if name in by_id
        ],
    )


def _scores(arms: Arms, places: Ints) -> Scores:
    return Scores(arms.swarm.scores[places], {arm.member.id: arm.scores[places] for arm in arms.everyone})


def _contenders(members: Floats) -> Floats:
    """Of sums [members, resamples], the best member's first, and then those of any that sometimes matches it."""
    ranked = members[np.argsort(-members[:, 0], kind="stable")]
    contenders: Floats = ranked[(ranked[:, 1:] >= ranked[0, 1:] - NOISE).mean(axis=1) >= CONTENDER_SHARE]
    return contenders


def _whichever_is_best(a: Floats, b: Floats, sums: Sums, reach: float) -> Interval:
    """The difference between the first rows, with bounds that allow for any pair of rows being the true one.

    Taking the winners as given would ignore that they were picked for their luck on these very items.
    """
    drawn = sums.drawn[:, 0]
    errors_a, errors_b = (side - side[:, :1] / drawn[0] * drawn for side in (a, b))
    expected = (b[0, 0] - a[0, 0]) / drawn[0] * drawn
    least = expected + errors_b.min(axis=0) - errors_a.max(axis=0)
    most = expected + errors_b.max(axis=0) - errors_a.min(axis=0)
    lower, upper = estimators.means(sums.over(np.stack([least, most], axis=1)), -reach, reach)
    return Interval(lower.value, max(lower.low, -reach), min(upper.high, reach))
