"""Both arms' scores on parts of a split: each topic, and each gold label."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import NamedTuple

import numpy as np

from swarmbench.analysis.items import best_single
from swarmbench.arrays import DECIMALS, Mask
from swarmbench.attest.verification import Verified
from swarmbench.measure import estimators
from swarmbench.measure.bootstrap import Sums, Table, resample
from swarmbench.measure.estimators import Interval
from swarmbench.measure.leads import stream_for, tail_for
from swarmbench.plan.split import Split
from swarmbench.reading import WHOLE_REPLY

MOST_TOPICS = 60
MOST_LABELS = 30
FEWEST_ITEMS_OF_A_LABEL = 10

_NUMERAL = re.compile(r"[-+$]*[\d.,/ ]*\d%?")

_Group = tuple[str, Mask]


class Subset(NamedTuple):
    name: str
    within: Mask  # of the measured items
    items: int  # without repeats
    swarm: Interval
    single: Interval  # of the member that is best on the whole split
    difference: Interval  # paired
    rival: tuple[str, Interval] | None  # the rival that is best here, if it scores more than that one


class Breakdowns(NamedTuple):
    topics: list[Subset]
    recall: list[Subset]


def break_down(verified: Verified) -> Breakdowns:
    """Estimate the swarm's and the best single's scores on each topic and each gold label."""
    results, split = verified.results, verified.results.measured
    topics, labels = _by_topic(split), _by_label(split)
    groups = [*topics, *labels]
    if not groups:
        return Breakdowns([], [])
    within = np.stack([mask for _, mask in groups])
    alone = np.stack([rival.scores for rival in results.rivals])
    leaders = (within @ alone.T).round(DECIMALS).argmax(axis=1)
    columns: dict[Hashable, Table] = {
        "swarm": results.swarm.scores * within,
        "single": best_single(verified).scores * within,
        "leader": alone[leaders] * within,
        "items": within,
    }
    plan = verified.artefact.plan
    sums = resample(columns, np.array(split.units()), plan.seed, tail_for(plan, results), stream_for(plan))
    parts = [
        _part(group, split, results.rivals[leaders[column]].id, column, sums) for column, group in enumerate(groups)
    ]
    return Breakdowns(parts[: len(topics)], parts[len(topics) :])


def _by_topic(split: Split) -> list[_Group]:
    """The largest first, and equals in the split's order."""
    topics = [item.topic or "(no topic)" for item in split.items]
    sizes = _sizes(topics, split)
    return _groups(topics, _largest(sizes, MOST_TOPICS), "topics") if 1 < len(sizes) < sizes.total() else []


def _by_label(split: Split) -> list[_Group]:
    """Only where gold answers are classes: most items have a label that recurs."""
    labels = _labels(split)
    sizes = _sizes(labels, split)
    recurring = Counter({label: size for label, size in sizes.items() if size >= FEWEST_ITEMS_OF_A_LABEL})
    if len(sizes) < 2 or 2 * recurring.total() <= sizes.total():
        return []
    # Small numbers recur among any sums' results. Numerals name classes only if there is no tail of rare ones.
    if 2 * sum(size for label, size in sizes.items() if _NUMERAL.fullmatch(label)) > sizes.total() > recurring.total():
        return []
    return _groups(labels, sorted(_largest(recurring, MOST_LABELS)), "labels")


def _labels(split: Split) -> list[str]:
    if split.scoring in ("number", "math", "contains", "given", *WHOLE_REPLY):
        return []
    gold, offered = split.gold(), [item.choices or [] for item in split.items]
    # Where every item offers the same choices, in any order, the class is the choice and not its letter.
    if split.scoring == "choice" and all(offered) and len(set(map(frozenset, offered))) == 1:
        return [choices[LETTERS.index(letter)] for choices, letter in zip(offered, gold, strict=True)]
    return gold


def _sizes(names: Sequence[str], split: Split) -> Counter[str]:
    return Counter(name for position, name in enumerate(names) if not split.is_repeat(position))


def _largest(sizes: Counter[str], most: int) -> list[str]:
    """No score has a say in which are shown. One more is let in rather than pooled alone."""
    return [name for name, _ in sizes.most_common(most if len(sizes) > most + 1 else None)]


def _groups(names: Sequence[str], shown: list[str], noun: str) -> list[_Group]:
    """Each name that is shown, and then the rest as one."""
    place_of = {name: place for place, name in enumerate(shown)}
    places = np.array([place_of.get(name, len(shown)) for name in names])
    if rest := set(names) - set(shown):
        shown = [*shown, f"({len(rest):,} other {noun})" if len(rest) > 1 else rest.pop()]
    return [(name, places == place) for place, name in enumerate(shown)]


def _part(group: _Group, split: Split, leader: str, column: int, sums: Mapping[Hashable, Sums]) -> Subset:
    items = sums["items"].of[:, column]
    among = [
        estimators.among(sums[arm].over(np.stack([sums[arm].of[:, column], items], axis=1, dtype=float)))
        for arm in ("swarm", "single", "leader")
    ]
    swarm, single, best_here = map(estimators.mean, among)
    rival = (leader, best_here) if best_here.value > single.value else None
    name, within = group
    size = sum(not split.is_repeat(position) for position in np.flatnonzero(within).tolist())
    return Subset(name, within, size, swarm, single, estimators.difference(among[0], among[1]), rival)
