"""A study's report, and its public sentence. Scores are fractions, as in a run's."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from swarmbench.measure.estimators import Interval, Verdict
from swarmbench.measure.figures import counted, estimate, joined, plain, points
from swarmbench.measure.report import BestSingle, Caveat, Ratio
from swarmbench.measure.wording import CAVEATS
from swarmbench.schema import Record


class ItemCost(Record, frozen=True):
    """The swarm's, for one item. Null is unknown, never zero."""

    calls: Interval | None
    tokens: Interval | None
    dollars: Interval | None
    ratio: Ratio | None  # over the best single's


class Cell(Record, frozen=True):
    """The figures are those of the cell's own report."""

    split: str
    swarm: str
    artefact: str  # its file's name in the study's folder
    items: int
    verdict: Verdict | None  # null where the intervals are pointwise
    uplift: Interval
    score: Interval
    best_single: BestSingle
    n_eff: Interval
    cost: ItemCost
    caveats: list[Caveat]


class Pooled(Record, frozen=True):
    """One swarm over all the splits, which weigh equally. For n_eff and cost, each end is the mean of its cells'."""

    swarm: str
    items: int
    verdict: Verdict | None
    uplift: Interval
    score: Interval
    best_single: Interval
    n_eff: Interval
    cost: ItemCost
    caveats: list[Caveat]


class Difference(Record, frozen=True):
    """One swarm's pooled score less another's, paired item by item."""

    swarm: str
    other: str
    verdict: Literal["higher", "no_difference", "lower"] | None
    difference: Interval


class Tails(Record, frozen=True):
    """Which of the 9,999 resamples, from either end, bounds each family's intervals."""

    cells: int
    pooled: int
    differences: int


class StudyReport(Record, frozen=True):
    name: str
    sentence: str
    caveats: list[Caveat]  # of any swarm
    tails: Tails
    cells: list[Cell]  # split by split
    pooled: list[Pooled]
    differences: list[Difference]


_VERDICTS: dict[Verdict | None, str] = {
    "benefit": "a measured collective benefit, pooled over these splits",
    "no_benefit": "no measured collective benefit",
    "worse": "no measured collective benefit, and a score below the best single's",
}


def sentence(name: str, splits: Sequence[str], pooled: Sequence[Pooled], trust: Mapping[str, Sequence[str]]) -> str:
    """It names every swarm, so that none can be quoted alone. `trust` holds each one's clauses on what was attested."""
    figures = (
        f'"{row.swarm}" {estimate(row.uplift, points, " points")} with n_eff {estimate(row.n_eff, plain)}'
        for row in pooled
    )
    kind = "95% intervals, which for uplift hold together" if pooled[0].verdict else "pointwise 95% intervals"
    return (
        f'In the study "{name}" ({counted(len(pooled), "swarm")} on {_quoted(splits)}; '
        f"{counted(pooled[0].items, 'item')}, each split weighing equally), "
        f"the pooled uplift over each swarm's own best single was {joined([f'for {each}' for each in figures])} "
        f"({kind}): {'; '.join(_clauses(pooled, trust))}."
    )


def _clauses(pooled: Sequence[Pooled], trust: Mapping[str, Sequence[str]]) -> Iterator[str]:
    swarms: dict[str, list[str]] = defaultdict(list)  # by clause
    for verdict, words in _VERDICTS.items():
        swarms[words] = [row.swarm for row in pooled if row.verdict == verdict]
    for row in pooled:
        for words in (*(CAVEATS[caveat] for caveat in row.caveats), *trust[row.swarm]):
            swarms[words].append(row.swarm)
    for words, names in swarms.items():
        if names:
            yield f"for {'every swarm' if 1 < len(names) == len(pooled) else _quoted(names)}, {words}"


def _quoted(names: Sequence[str]) -> str:
    return joined([f'"{name}"' for name in names])
