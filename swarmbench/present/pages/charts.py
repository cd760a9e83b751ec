"""The geometry of axes, the line charts, the cost plot and the correlation matrix.

Positions are percentages, so that a figure fits any width while its text keeps its size.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, get_args

from swarmbench.analysis.correlations import Correlations
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import Style, percent, plain, whole
from swarmbench.measure.report import Cost, Report
from swarmbench.measure.study_report import Pooled
from swarmbench.plan.plan import Plan
from swarmbench.play.costs import CostUnit
from swarmbench.present import facts
from swarmbench.present.facts import COST_STYLES, Estimate, ShownArm

_MOST_STEPS = 6
_MARGIN = 0.04
_NARROWEST = 1e-6
_SHORTEST_WAIT = 0.05  # seconds; below it, an axis would show only our own overhead

_NARROWEST_PLOT, _LETTER_WIDTH, _TICK_GAP = 200, 6.4, 6  # pixels

_MOST_NUMBERED_MEMBERS = 12
_MOST_LISTED_PAIRS = 2000
_SHADES = 10
_LONGEST_LABEL = 28
_NO_DECIMALS = re.compile(r"\.0+(?!\d)")
_SIZE = re.compile(r"(?i)[\d.x]*\d[bm](?![a-z])")
_PIECE = re.compile(r"(?s)[^\W_]{1,12}(?:\.\d{1,4})?[\W_]?|.")
_LABEL_ROOM = 60, 6  # percent of a plot's width and height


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
        is_round = all(_NO_DECIMALS.search(style(tick)) for tick in ticks)
        labels = {tick: _NO_DECIMALS.sub("", style(tick)) if is_round or not tick else style(tick) for tick in ticks}
        if len(ticks) <= 2 or step / (high - low) >= _room_for(labels.values()):
            break
    return Axis(low, high, labels)


def _room_for(labels: Iterable[str]) -> float:
    """The share of an axis that the longest takes."""
    return (_LETTER_WIDTH * max(map(len, labels)) + _TICK_GAP) / _NARROWEST_PLOT


def _counting(counts: Sequence[int]) -> Axis:
    """From the first count to the last. Of many, the ticks are at round ones."""
    first, last = counts[0], counts[-1]
    room = (last - first) * _room_for(map(str, counts))
    if len(counts) > 2 * _MOST_STEPS and len(counts) == last - first + 1:
        counts = [first, *map(int, covering((), whole, first, last).ticks)]
    ticks = [first]
    for tick in counts[1:]:
        if tick - ticks[-1] >= room and tick <= last:
            ticks.append(tick)
    return Axis(first, last, {tick: str(tick) for tick in ticks})


class Lines(NamedTuple):
    """Estimates against a count. Series and legend are by the kind of arm."""

    title: str
    x: Axis
    y: Axis
    across: str
    up: str
    series: Mapping[str, Sequence[tuple[int, Estimate]]]
    legend: Mapping[str, str]


def _lines(
    title: str,
    across: str,
    up: str,
    series: Mapping[str, tuple[str, Sequence[tuple[int, Interval]]]],
    style: Style = percent,
) -> Lines:
    """Each series comes with its name, and is drawn over those before it."""
    points = [point for _, each in series.values() for point in each]
    return Lines(
        title,
        _counting(sorted({place for place, _ in points})),
        covering((interval for _, interval in points), style),
        across,
        up,
        {kind: [(place, Estimate(interval, style)) for place, interval in each] for kind, (_, each) in series.items()},
        {kind: name for kind, (name, _) in reversed(list(series.items()))},
    )


def tabulated(charts: Sequence[Lines]) -> tuple[list[str], dict[int, list[Estimate]]]:
    """A header, and a row for each count, of charts that share their counts."""
    header, rows = [charts[0].across], defaultdict(list)
    for chart in charts:
        for kind, name in chart.legend.items():
            header.append(name if len(chart.legend) > 1 else chart.up)
            for place, estimate in chart.series[kind]:
                rows[place].append(estimate)
    return header, rows


def degradation(report: Report, plan: Plan) -> list[Lines]:
    """One chart for each schedule, all on the same scale of scores."""
    seen = [score for fault in report.faults for level in fault.levels for score in (level.score, level.single_score)]
    return [
        _lines(
            facts.fault_title(fault, plan),
            f"{facts.fault_targets(plan)} faulted",
            "score",
            {
                "best": (
                    f"{fault.single_member} {facts.single_title(fault)}",
                    [(level.count, level.single_score) for level in fault.levels],
                ),
                "swarm": ("the swarm", [(level.count, level.score) for level in fault.levels]),
            },
        )._replace(y=covering(seen, percent))
        for fault in report.faults
    ]


def curve(report: Report) -> Lines | None:
    if not report.curve:
        return None
    votes = f"a vote of samples of {facts.sampled_model(report)}", [(each.n, each.score) for each in report.curve]
    return _lines("Score against samples", "samples in the vote", "score", {"swarm": votes})


def rounds(report: Report) -> list[Lines]:
    """The score, and n_eff."""
    if not report.rounds:
        return []
    scores, n_eff = ([(each.round, getattr(each, figure)) for each in report.rounds] for figure in ("score", "n_eff"))
    return [
        _lines("Score after each round", "round", "score", {"swarm": ("a vote after the round", scores)}),
        _lines("n_eff after each round", "round", "n_eff", {"swarm": ("the members' latest answers", n_eff)}, plain),
    ]


def all_pass(report: Report) -> Lines | None:
    if not report.all_pass:
        return None
    arms = {"best": (report.best_single.member, facts.single_all_pass(report)), "swarm": ("the swarm", report.all_pass)}
    series = {kind: (name, [(each.k, each.score) for each in chances]) for kind, (name, chances) in arms.items()}
    return _lines("Every repeat right", "repeats of an item (k)", "chance that all k pass", series)


def legend(arms: Iterable[ShownArm]) -> dict[str, str]:
    names = {arm.kind: arm.name for arm in arms}
    words = {
        "swarm": "the swarm",
        "best": names.get("best", ""),
        "control": "matched control",
        "other": "other members",
        "constant": "no member asked",
    }
    return {kind: text for kind, text in words.items() if kind in names}


class Point(NamedTuple):
    arm: ShownArm
    cost: Estimate
    x: float
    y: float
    label: str  # blank where there is no room
    label_y: float


class Scatter(NamedTuple):
    title: str
    across: str
    x: Axis
    y: Axis
    points: list[Point]
    legend: Mapping[str, str]
    up: str = "score"


def score_against_cost(arms: Sequence[ShownArm]) -> Scatter | None:
    """In the most telling unit that is known for every arm, so that none is left off."""
    return next(filter(None, (_in_unit("Score against cost", arms, unit) for unit in get_args(CostUnit))), None)


def score_against_latency(arms: Sequence[ShownArm]) -> Scatter | None:
    chart = _in_unit("Score against latency", arms, "seconds")
    return chart if chart and chart.x.high >= _SHORTEST_WAIT else None


def pooled_against_cost(pooled: Sequence[Pooled]) -> Scatter | None:
    """A study's swarms. Each has a best single of its own, so they are placed by what they cost."""
    arms = [
        ShownArm(row.swarm, "swarm", "", row.score, "", None, Cost(row.cost.calls, row.cost.tokens, row.cost.dollars))
        for row in pooled
    ]
    chart = score_against_cost(arms) if len(arms) > 1 else None
    return chart and chart._replace(up="pooled score", legend={"swarm": "a swarm"})


def _in_unit(title: str, arms: Sequence[ShownArm], unit: str) -> Scatter | None:
    billed = sorted((arm for arm in arms if arm.cost), key=lambda arm: arm.kind == "other")
    costs, style = [getattr(arm.cost, unit) for arm in billed], COST_STYLES[unit]
    if not (all(costs) and any(cost.high for cost in costs)):
        return None
    x, y = covering(costs, style, 0), covering((arm.score for arm in billed), percent)
    chart = Scatter(title, f"{unit} for one item", x, y, [], legend(billed))
    for arm, cost, name in zip(billed, costs, shortened([arm.name for arm in billed]), strict=True):
        chart.points.append(_point(chart, arm, Estimate(cost, style), name))
    return chart


def _point(chart: Scatter, arm: ShownArm, cost: Estimate, name: str) -> Point:
    """An ordinary member's label gives way to the others, and any other arm's moves up or down."""
    x, y = chart.x.across(cost.interval.value), chart.y.down(arm.score.value)
    across, down = _LABEL_ROOM
    taken = [point.label_y for point in chart.points if point.label and abs(point.x - x) < across]
    places = [y] if arm.kind == "other" else sorted(range(100), key=lambda place: abs(place - y))
    free = next((place for place in places if all(abs(place - other) >= down for other in taken)), None)
    name = arm.role if arm.role in ("the swarm", "matched control") else name
    return Point(arm, cost, x, y, "", y) if free is None else Point(arm, cost, x, y, name, free)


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
