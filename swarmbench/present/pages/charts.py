"""The geometry of axes, the degradation curves, the cost plot and the correlation matrix.

Positions are percentages, so that a figure fits any width while its text keeps its size.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from swarmbench.analysis.correlations import Correlations
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import Style, percent, plain
from swarmbench.measure.report import FaultResult
from swarmbench.present.facts import COST_STYLES, Estimate, ShownArm

_MOST_STEPS = 6
_MARGIN = 0.04
_NARROWEST = 1e-6

_MOST_NUMBERED_MEMBERS = 12
_MATRIX_WIDTH = 700
_LONGEST_LABEL = 28
_LETTER_WIDTH = 6.6
_LABEL_ROOM = 60, 5  # percent of a plot's width and height


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: dict[float, str]

    def across(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def down(self, value: float) -> float:
        return round(100 - self.across(value), 2)


def covering(intervals: Iterable[Interval], style: Style, *also: float) -> Axis:
    """An axis that holds every interval whole, with round ticks."""
    ends = [*also, *(end for interval in intervals for end in (interval.low, interval.high))]
    span = max(max(ends) - min(ends), _NARROWEST)
    low, high = min(ends) - _MARGIN * span, max(ends) + _MARGIN * span
    decade = 10 ** math.floor(math.log10(span / _MOST_STEPS))
    step = next(decade * factor for factor in (1, 2, 5, 10, 20) if decade * factor * _MOST_STEPS >= span)
    ticks = [round(place * step, 12) for place in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Axis(low, high, {tick: re.sub(r"\.0+(?!\d)", "", style(tick)) for tick in ticks})


class Curves(NamedTuple):
    fault: FaultResult
    x: Axis
    y: Axis
    series: dict[str, list[tuple[int, Interval]]]


def curves(faults: Sequence[FaultResult]) -> list[Curves]:
    """One plot for each schedule, all on the same scale of scores."""
    seen = [score for fault in faults for level in fault.levels for score in (level.score, level.single_score)]
    return [
        Curves(
            fault,
            Axis(0, fault.levels[-1].count, {level.count: str(level.count) for level in fault.levels}),
            covering(seen, percent),
            {
                "best": [(level.count, level.single_score) for level in fault.levels],
                "swarm": [(level.count, level.score) for level in fault.levels],
            },
        )
        for fault in faults
    ]


class Point(NamedTuple):
    arm: ShownArm
    cost: Estimate
    x: float
    y: float
    label: str  # blank where it would run into another


class Scatter(NamedTuple):
    unit: str
    x: Axis
    y: Axis
    points: list[Point]


def score_against_cost(arms: Sequence[ShownArm]) -> Scatter | None:
    """In the most telling unit that is known for every arm, so that none is left off."""
    billed = sorted((arm for arm in arms if arm.cost), key=lambda arm: arm.kind == "other")
    for unit, style in reversed(COST_STYLES.items()):
        costs = [getattr(arm.cost, unit) for arm in billed]
        if all(costs) and any(cost.high for cost in costs):
            chart = Scatter(unit, covering(costs, style, 0), covering((arm.score for arm in billed), percent), [])
            for arm, cost in zip(billed, costs, strict=True):
                chart.points.append(_point(chart, arm, Estimate(cost, style)))
            return chart
    return None


def _point(chart: Scatter, arm: ShownArm, cost: Estimate) -> Point:
    x, y = chart.x.across(cost.interval.value), chart.y.down(arm.score.value)
    across, down = _LABEL_ROOM
    crowded = any(point.label and abs(point.x - x) < across and abs(point.y - y) < down for point in chart.points)
    name = arm.role if arm.kind in ("swarm", "control") else _shortened(arm.name)
    return Point(arm, cost, x, y, "" if crowded else name)


class Matrix(NamedTuple):
    labels: list[str]
    cells: list[tuple[int, int, Interval]]  # row, column: the lower triangle
    deepest: float  # the correlation that gets full colour
    numbered: bool  # its cells have room for their figures
    width: float  # of a cell
    height: float
    margin: float

    def shade(self, correlation: float) -> float:
        """Squared, to part the strong correlations that make a family from the middling ones that all pairs have."""
        return round((correlation / self.deepest) ** 2, 2)

    def key(self) -> dict[str, float]:
        return {plain(step * self.deepest): self.shade(step * self.deepest) for step in (0, 0.5, 0.75, 1)}


def matrix(correlations: Correlations) -> Matrix | None:
    order = correlations.order
    if not order:
        return None
    labels = list(map(_shortened, order))
    cells = [
        (row, column, correlations.pairs[frozenset((order[row], order[column]))])
        for row in range(len(order))
        for column in range(row)
    ]
    deepest = max(0.6, *(math.ceil(5 * abs(pair.value)) / 5 for *_, pair in cells))
    numbered = len(order) <= _MOST_NUMBERED_MEMBERS
    room = _MATRIX_WIDTH // len(order)
    width, height = (min(max(room, 66), 84), 38) if numbered else [min(max(room, 14), 30)] * 2
    return Matrix(labels, cells, deepest, numbered, width, height, round(_LETTER_WIDTH * max(map(len, labels))) + 36)


def _shortened(name: str) -> str:
    """From the middle, since models of one family differ at the end."""
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"
