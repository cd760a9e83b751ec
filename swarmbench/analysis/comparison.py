"""Two artefacts on one split: how B differs from A, paired item by item. docs/ci.md derives the intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from swarmbench.analysis.requirements import Finding, insist
from swarmbench.analysis.rerun import Overlap, overlaps, plan_changes
from swarmbench.arrays import Floats, Ints
from swarmbench.attest.verification import Verified
from swarmbench.errors import CheckFailedError, InputError
from swarmbench.measure import estimators
from swarmbench.measure.bootstrap import TAIL, Sums, resample
from swarmbench.measure.estimators import CONTENDERS, NOISE, Interval
from swarmbench.measure.report import BestSingle, Caveat
from swarmbench.play.results import Results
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


class RunScores(NamedTuple):
    swarm: Floats  # [items]
    members: dict[str, Floats]


def _on_shared_items(a: Results, b: Results) -> tuple[RunScores, RunScores, Ints]:
    """Both runs' scores on the items that neither held out, and those items' units."""
    _, in_a, in_b = np.intersect1d(a.positions, b.positions, return_indices=True)
    shared = replace(a.measured, items=[a.measured.items[position] for position in in_a])
    return _scores(a, in_a), _scores(b, in_b), np.array(shared.units())


def differences(a: RunScores, b: RunScores, units: Ints) -> Differences:
    """Estimate B minus A, paired on the same resamples."""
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


def _scores(arms: Results, positions: Ints) -> RunScores:
    return RunScores(arms.swarm.scores[positions], {rival.id: rival.scores[positions] for rival in arms.rivals})


def _contenders(members: Floats) -> Floats:
    """Of sums [members, resamples], the best member's first, and then those of any that sometimes matches it."""
    ranked = members[np.argsort(-members[:, 0], kind="stable")]
    contenders: Floats = ranked[(ranked[:, 1:] >= ranked[0, 1:] - NOISE).sum(axis=1) >= TAIL * CONTENDERS]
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


class Side(Record, frozen=True):
    """One artefact, with its own figures on all the items that it measured."""

    artefact: str
    name: str
    digest: str
    signer: str
    items: int
    swarm: Interval
    best_single: BestSingle
    uplift: Interval
    caveats: list[Caveat]


class Comparison(Record, frozen=True):
    split: str
    items: int  # that both measured
    units: int
    a: Side
    b: Side
    direction: str
    difference: Differences
    plan_changes: list[str]
    rerun: list[Overlap] | None  # null unless both ran one plan


def compare(a: Verified, b: Verified) -> Comparison:
    """Compare two verified artefacts on the items that both measured."""
    first, second = a.artefact, b.artefact
    if first.plan.split == second.plan.split and first.marked_by != second.marked_by:
        raise InputError(
            f"{a.path} and {b.path} were marked by different checkers or graders, so their scores cannot be compared; "
            "run one again with --reuse and the other's"
        )
    if first.plan.split != second.plan.split:
        raise InputError(
            f"{a.path} and {b.path} are on different splits ({first.plan.split[:19]} and {second.plan.split[:19]}), "
            "so their items cannot be paired; run both on one frozen split"
        )
    scores_a, scores_b, units = _on_shared_items(a.results, b.results)
    changes = plan_changes(first, second)
    return Comparison(
        split=first.plan.split,
        items=len(units),
        units=int(units.max()) + 1,
        a=_side(a),
        b=_side(b),
        direction="b - a",
        difference=differences(scores_a, scores_b, units),
        plan_changes=changes,
        rerun=None if changes else overlaps(first.report, second.report),
    )


def conclude(comparison: Comparison, findings: Sequence[Finding]) -> None:
    """Raise if a rerun disagrees with the first run, or else if a requirement is not met."""
    a, b = comparison.a.artefact, comparison.b.artefact
    if apart := [metric.id for metric in comparison.rerun or () if not metric.overlap]:
        named = ", ".join(apart[:3])
        if len(apart) > 3:
            named += f" and {len(apart) - 3} more"
        raise CheckFailedError(
            f"{b}: reruns the plan of {a}, but their intervals do not overlap for {named}; "
            "look for a change in the models or their answers",
            comparison,
        )
    insist(findings, f"{b} against {a}", comparison)


def _side(verified: Verified) -> Side:
    report = verified.artefact.report
    return Side(
        artefact=str(verified.path),
        name=verified.artefact.plan.name,
        digest=verified.digest,
        signer=verified.signer,
        items=report.items,
        swarm=report.swarm,
        best_single=report.best_single,
        uplift=report.uplift,
        caveats=report.caveats,
    )
