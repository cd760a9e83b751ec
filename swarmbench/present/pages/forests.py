"""Forest plots: tables with an interval drawn in each row."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from swarmbench.analysis.breakdowns import Subset
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import percent, points, whole
from swarmbench.measure.report import Role
from swarmbench.measure.study_report import StudyReport
from swarmbench.present.facts import Estimate, ShownArm
from swarmbench.present.pages.charts import Axis, covering, legend


class ForestRow(NamedTuple):
    name: str
    note: str
    intervals: dict[str, Interval]  # by the kind of arm
    cells: Sequence[Estimate | str]
    address: str | None = None  # of its items in the replay


class Forest(NamedTuple):
    title: str
    across: str  # what the axis measures
    header: Sequence[str]
    rows: list[ForestRow]
    axis: Axis
    reference: float | None
    legend: Mapping[str, str]  # by the kind of arm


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
    axis, key = covering(_all_intervals(rows), percent), legend(arms) | {"best": "best single"}
    return Forest("Scores", "score", ("Score", "n_eff", "No answer"), rows, axis, best.value, key)


def leads(found: dict[str, Estimate]) -> Forest:
    rows = [ForestRow(name, "", {"swarm": lead.interval}, [lead]) for name, lead in found.items()]
    axis = covering(_all_intervals(rows), points, 0)
    return Forest("Uplift", "points of score", ["Points"], rows, axis, 0, {"swarm": "the swarm's lead"})


def parts(title: str, found: Sequence[Subset], kind: str, best: str) -> Forest | None:
    if not found:
        return None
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
    header, key = ("Swarm", "Best single", "Difference"), {"swarm": "the swarm", "best": best}
    return Forest(title, "score", header, rows, covering(_all_intervals(rows), percent), None, key)


def uplifts(study: StudyReport) -> Forest:
    """Each swarm pooled, and under it each of its cells."""
    rows, has_several_splits = [], len(study.cells) > len(study.pooled)
    for pooled in study.pooled:
        rows.append(ForestRow(pooled.swarm, "pooled", {"swarm": pooled.uplift}, [Estimate(pooled.uplift, points)]))
        rows += [
            ForestRow(f"on {cell.split}", "", {"other": cell.uplift}, [Estimate(cell.uplift, points)])
            for cell in study.cells
            if cell.swarm == pooled.swarm and has_several_splits
        ]
    key = {"swarm": "pooled"} | ({"other": "one split"} if has_several_splits else {})
    axis = covering(_all_intervals(rows), points, 0)
    return Forest("Uplift", "points over the best single", ["Points"], rows, axis, 0, key)


def roles(found: Sequence[Role]) -> Forest | None:
    rows = [
        ForestRow(
            role.id,
            "",
            {"overturned": role.overturned, "rescued": role.rescued},
            (Estimate(role.overturned, percent), Estimate(role.rescued, percent)),
        )
        for role in found
        if role.overturned and role.rescued
    ]
    if not rows:
        return None
    key = {"overturned": "overturned a right answer", "rescued": "rescued a wrong one"}
    axis = covering(_all_intervals(rows), percent, 0)
    return Forest("Who did what", "share of items", ("Overturned", "Rescued"), rows, axis, None, key)


def _rival(part: Subset) -> str:
    """A lead on the overall best member would flatter the swarm where another member does better."""
    if part.rival is None or part.difference.value <= 0:
        return ""
    name, score = part.rival
    return f"; best here is {name}, {Estimate(score, percent)}"


def _all_intervals(rows: Iterable[ForestRow]) -> list[Interval]:
    return [interval for row in rows for interval in row.intervals.values()]
