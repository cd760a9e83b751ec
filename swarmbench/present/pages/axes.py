"""Axes. Positions are percentages, so that a figure fits any width while its text keeps its size."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import Style

_MOST_STEPS = 6
_MARGIN = 0.04
_NARROWEST = 1e-6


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
