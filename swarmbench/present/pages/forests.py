"""Forest plots: tables with an interval drawn in each row."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from swarmbench.analysis.breakdowns import Subset
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import percent, points, whole
from swarmbench.present.facts import Estimate, ShownArm
from swarmbench.present.pages.charts import Axis, covering


class ForestRow(NamedTuple):
    name: str
    note: str
    intervals: dict[str, Interval]  # by the kind of arm
    cells: Sequence[Estimate | str]
    address: str | None = None  # of its items in the replay


class Forest(NamedTuple):
    header: Sequence[str]
    rows: list[ForestRow]
    axis: Axis
    reference: float | None


def scores(arms: Sequence[ShownArm], best: Interval) -> Forest:
    rows = [
        ForestRow(
            arm.name,
            arm.role,
            {arm.kind: arm.score},
            (Estimate(arm.score, percent), arm.n_eff, "" if arm.no_answer is None else whole(arm.no_answer)),
        )
        for arm in arms
    ]
    return Forest(("Score", "n_eff", "No answer"), rows, covering(_all_intervals(rows), percent), best.value)


def leads(found: dict[str, Estimate]) -> Forest:
    rows = [ForestRow(name, "", {"swarm": lead.interval}, [lead]) for name, lead in found.items()]
    return Forest(["Points"], rows, covering(_all_intervals(rows), points, 0), 0)


def parts(found: Sequence[Subset], kind: str) -> Forest | None:
    rows = [
        ForestRow(
            part.name,
            f"n = {part.items:,}{_rival(part)}",
            {"swarm": part.swarm, "best": part.single},
            (Estimate(part.swarm, percent), Estimate(part.single, percent), Estimate(part.difference, points)),
            f"#{urlencode({kind: part.name})}",
        )
        for part in found
    ]
    return (
        Forest(("Swarm", "Best single", "Difference"), rows, covering(_all_intervals(rows), percent), None)
        if rows
        else None
    )


def _rival(part: Subset) -> str:
    """A lead on the overall best member would flatter the swarm where another member does better."""
    if part.rival is None or part.difference.value <= 0:
        return ""
    name, score = part.rival
    return f"; best here is {name}, {Estimate(score, percent)}"


def _all_intervals(rows: Iterable[ForestRow]) -> list[Interval]:
    return [interval for row in rows for interval in row.intervals.values()]
