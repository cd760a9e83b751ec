"""The geometry of axes, the degradation curves, the cost plot and the correlation matrix.

Positions are percentages, so that a figure fits any width while its text keeps its size.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from swarmbench.analysis.correlations import Correlations
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import Style, percent, plain
from swarmbench.measure.report import FaultResult
from swarmbench.present.facts import COST_STYLES, Estimate, ShownArm

_MOST_STEPS = 6
_MARGIN = 0.04
_NARROWEST = 1e-6

_NARROWEST_PLOT, _LETTER_WIDTH, _TICK_GAP = 200, 6.4, 6  # pixels

_MOST_NUMBERED_MEMBERS = 12
_MOST_LISTED_PAIRS = 2000
_SHADES = 10
_LONGEST_LABEL = 28
_SIZE = re.compile(r"(?i)[\d.x]*\d[bm](?![a-z])")
_PIECE = re.compile(r"(?s)[^\W_]{1,12}(?:\.\d{1,4})?[\W_]?|.")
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
    """An axis that holds every interval whole, with round ticks whose labels stand apart on a phone."""
    ends = [*also, *(end for interval in intervals for end in (interval.low, interval.high))]
    span = max(max(ends) - min(ends), _NARROWEST)
    low, high = min(ends) - _MARGIN * span, max(ends) + _MARGIN * span
    decade = 10 ** math.floor(math.log10(span / _MOST_STEPS))
    steps = (decade * 10**power * factor for power in count() for factor in (1, 2, 5))
    for step in (step for step in steps if step * _MOST_STEPS >= span):
        ticks = [round(place * step, 12) for place in range(math.ceil(low / step), math.floor(high / step) + 1)]
        labels = {tick: re.sub(r"\.0+(?!\d)", "", style(tick)) for tick in ticks}
        if len(ticks) <= 2 or step / (high - low) >= _room_for(labels.values()):
            break
    return Axis(low, high, labels)


def _room_for(labels: Iterable[str]) -> float:
    """The share of an axis that the longest takes."""
    return (_LETTER_WIDTH * max(map(len, labels)) + _TICK_GAP) / _NARROWEST_PLOT


def _levels(counts: Sequence[int]) -> Axis:
    ticks, room = [counts[0]], counts[-1] * _room_for(map(str, counts))
    for faulted in counts[1:]:
        if faulted - ticks[-1] >= room:
            ticks.append(faulted)
    return Axis(0, counts[-1], {tick: str(tick) for tick in ticks})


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
            _levels([level.count for level in fault.levels]),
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
            for arm, cost, name in zip(billed, costs, shortened([arm.name for arm in billed]), strict=True):
                chart.points.append(_point(chart, arm, Estimate(cost, style), name))
            return chart
    return None


def _point(chart: Scatter, arm: ShownArm, cost: Estimate, name: str) -> Point:
    x, y = chart.x.across(cost.interval.value), chart.y.down(arm.score.value)
    across, down = _LABEL_ROOM
    crowded = any(point.label and abs(point.x - x) < across and abs(point.y - y) < down for point in chart.points)
    name = arm.role if arm.kind in ("swarm", "control") else name
    return Point(arm, cost, x, y, "" if crowded else name)


class Pair(NamedTuple):
    first: int  # places in the matrix's order
    second: int
    correlation: Interval

    @property
    def address(self) -> str:
        """Of the items that both get wrong."""
        return f"#pair={self.first + 1}-{self.second + 1}"


class Matrix(NamedTuple):
    labels: list[str]
    rows: list[list[Pair]]  # the lower triangle
    deepest: float  # the correlation that gets full colour
    numbered: bool  # its cells have room for their figures

    def shade(self, correlation: float) -> int:
        """Squared, to part the strong correlations that make a family from the middling ones that all pairs have."""
        return round(_SHADES * (correlation / self.deepest) ** 2)

    def key(self) -> dict[str, int]:
        return {plain(step * self.deepest): self.shade(step * self.deepest) for step in (0, 0.5, 0.75, 1)}

    def listed(self) -> list[Pair]:
        """The closest first. Of very many, only those at either end."""
        pairs = sorted((pair for row in self.rows for pair in row), key=lambda pair: -pair.correlation.value)
        half = _MOST_LISTED_PAIRS // 2
        return pairs if len(pairs) <= _MOST_LISTED_PAIRS else pairs[:half] + pairs[-half:]


def matrix(correlations: Correlations) -> Matrix | None:
    order = correlations.order
    if not order:
        return None
    rows = [
        [Pair(column, row, correlations.pairs[frozenset((order[row], order[column]))]) for column in range(row)]
        for row in range(len(order))
    ]
    deepest = max(0.6, *(math.ceil(5 * abs(pair.value)) / 5 for pair in correlations.pairs.values()))
    return Matrix(shortened(order), rows, deepest, len(order) <= _MOST_NUMBERED_MEMBERS)


def shortened(names: Sequence[str]) -> list[str]:
    """Labels that still tell the names apart: each keeps its model's size, and where it first parts from the others."""
    pieces = [_PIECE.findall(name) for name in names]
    labels = [_shortened(own, pieces) for own in pieces]
    uses = Counter(labels)
    return [label if uses[label] == 1 else name for label, name in zip(labels, names, strict=True)]


def _shortened(own: list[str], everyone: Sequence[list[str]]) -> str:
    def label(kept: set[int]) -> str:
        return re.sub("…+", "…", "".join(piece if place in kept else "…" for place, piece in enumerate(own)))

    if sum(map(len, own)) <= _LONGEST_LABEL:
        return "".join(own)
    kept = {
        next(
            (place for place, (mine, theirs) in enumerate(zip(own, other, strict=False)) if mine != theirs),
            min(len(other), len(own) - 1),
        )
        for other in everyone
        if other != own
    }
    kept |= {place for place, piece in enumerate(own) if _SIZE.match(piece)}
    for place in sorted(range(len(own)), key=lambda place: not re.search(r"\d", own[place])):  # versions first
        if len(label(kept | {place})) <= _LONGEST_LABEL:
            kept.add(place)
    return label(kept)
