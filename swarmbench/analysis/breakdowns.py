"""Both arms' scores on parts of a split: each topic, and each gold label."""

from collections import Counter
from collections.abc import Hashable, Sequence
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import NamedTuple

import numpy as np

from swarmbench.arrays import Mask
from swarmbench.attest.verification import Verified
from swarmbench.measure import estimators
from swarmbench.measure.arms import SoloArm
from swarmbench.measure.bootstrap import Sums, Table, resample
from swarmbench.measure.estimators import Interval
from swarmbench.plan.split import Split

MOST_TOPICS = 60
MOST_LABELS = 30


class Part(NamedTuple):
    name: str
    items: int
    swarm: Interval
    single: Interval  # of the member that is best on the whole split
    difference: Interval  # paired


class Breakdowns(NamedTuple):
    topics: list[Part]
    recall: list[Part]


def best_single(verified: Verified) -> SoloArm:
    return next(arm for arm in verified.arms.everyone if arm.member.id == verified.artefact.report.best_single.member)


def break_down(verified: Verified) -> Breakdowns:
    arms, split = verified.arms, verified.arms.measured
    topics = _groups([item.topic or "(no topic)" for item in split.items], MOST_TOPICS, "topics")
    labels = _groups(_labels(split), MOST_LABELS, "labels")
    groups = [*topics, *labels]
    if not groups:
        return Breakdowns([], [])
    scores = np.stack([arms.swarm.scores, best_single(verified).scores, np.ones(len(split.items))])
    columns: dict[Hashable, Table] = {place: scores * within for place, (_, within) in enumerate(groups)}
    sums = resample(columns, np.array(split.units()), verified.artefact.plan.seed)
    parts = [_part(name, int(within.sum()), sums[place]) for place, (name, within) in enumerate(groups)]
    return Breakdowns(parts[: len(topics)], parts[len(topics) :])


def _labels(split: Split) -> list[str]:
    if split.scoring in ("contains", "given"):
        return []
    gold, offered = split.gold(), [item.choices or [] for item in split.items]
    # Where every item offers the same choices, in any order, the class is the choice and not its letter.
    if split.scoring == "choice" and all(offered) and len(set(map(frozenset, offered))) == 1:
        return [choices[LETTERS.index(letter)] for choices, letter in zip(offered, gold, strict=True)]
    return gold


def _groups(names: Sequence[str], most: int, noun: str) -> list[tuple[str, Mask]]:
    """The largest groups by name, and then the rest as one. No score has a say in which are shown."""
    sizes = Counter(names)
    if not 1 < len(sizes) < len(names):
        return []
    shown = sorted(name for name, _ in sizes.most_common(most if len(sizes) > most + 1 else None))
    place_of = {name: place for place, name in enumerate(shown)}
    places = np.array([place_of.get(name, len(shown)) for name in names])
    if rest := len(sizes) - len(shown):
        shown.append(f"({rest:,} other {noun})")
    return [(name, places == place) for place, name in enumerate(shown)]


def _part(name: str, items: int, sums: Sums) -> Part:
    swarm, single = (estimators.among(sums.over(sums.of[:, [arm, 2]].astype(float))) for arm in (0, 1))
    return Part(name, items, estimators.mean(swarm), estimators.mean(single), estimators.difference(swarm, single))
