"""Estimates and their 95% intervals, from resampled sums. docs/statistics.md derives them."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from swarmbench.arrays import DECIMALS, Floats, Ints
from swarmbench.measure.bootstrap import RESAMPLES, Sums
from swarmbench.schema import Record

Verdict = Literal["benefit", "no_benefit", "worse"]

NOISE = 1e-9
CONTENDERS = 1 / 5  # of the tail: in so many resamples, a member must be on top

_COLUMNS_AT_ONCE = 32


class Interval(Record, frozen=True):
    value: float
    low: float
    high: float


def rounded(number: float) -> float:
    return round(float(number), DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0


def means(sums: Sums, least: float = 0, greatest: float = 1) -> list[Interval]:
    """The mean of each column, whose values lie between `least` and `greatest`."""
    intervals: list[Interval] = []
    for block in _column_blocks(sums):
        lows = low((block.of + least * sums.phantoms) / sums.drawn, sums.tail)
        highs = high((block.of + greatest * sums.phantoms) / sums.drawn, sums.tail)
        intervals += map(interval, block.of[0] / sums.drawn[0], lows, highs)
    return intervals


def mean(sums: Sums, least: float = 0, greatest: float = 1) -> Interval:
    (interval,) = means(sums, least, greatest)
    return interval


def among(sums: Sums) -> Sums:
    """From a column that is zero outside some items, and one that marks them, the sums over those items alone."""
    values, marked = sums.of[:, :1], sums.of[:, 1:]
    phantoms = np.where(marked + sums.phantoms > 0, sums.phantoms, 1.0)  # an empty resample knows nothing
    return Sums(values, phantoms, marked + phantoms, sums.tail)


def difference(first: Sums, second: Sums, margin: float = 0) -> Interval:
    """The paired difference of two scores, with its bounds widened by `margin`."""
    found = mean(first.over(np.subtract(first.of, second.of, dtype=float)), -1, 1)
    return interval(found.value, max(found.low - margin, -1), min(found.high + margin, 1))


class Uplift(NamedTuple):
    """The swarm's lead over its best member, and what bounds it in each resample."""

    best: int  # that member's column
    value: float
    errors: Floats  # the most by which the lead over any contender exceeds its estimate


def uplift(swarm: Sums, members: Sums, ids: Sequence[str], margin: float = 0) -> tuple[Interval, int]:
    """The swarm's lead over its best member, with its bounds widened by `margin`; and that member's column."""
    best, value, errors = resampled_uplift(swarm, members, ids)
    least = max(-1.0, lowest_leads(swarm, members).min() - margin)
    return interval(value, least, min(1.0, value + float(high(errors, swarm.tail)) + margin)), best


def resampled_uplift(swarm: Sums, members: Sums, ids: Sequence[str]) -> Uplift:
    mean_leads = np.subtract(swarm.of[0], members.of[0], dtype=float) / swarm.drawn[0]
    best = min(range(len(ids)), key=lambda column: (rounded(mean_leads[column]), ids[column]))
    lead_on_best = np.subtract(swarm.of, members.of[:, [best]], dtype=float)
    worst_error = np.full(RESAMPLES + 1, -np.inf)
    for block in _column_blocks(members):
        leads = np.subtract(swarm.of, block.of, dtype=float)
        # Any member that is sometimes on top may be the truly best one, so the upper bound must allow for each.
        on_top = leads[1:] <= lead_on_best[1:] + NOISE
        contenders = leads[:, on_top.sum(axis=0) >= swarm.tail * CONTENDERS]
        errors = (contenders + swarm.phantoms) / swarm.drawn - contenders[0] / swarm.drawn[0]
        worst_error = np.maximum(worst_error, errors.max(axis=1, initial=-np.inf))
    return Uplift(best, float(mean_leads[best]), worst_error)


def lowest_leads(swarm: Sums, members: Sums) -> Floats:
    """The lower bound of the swarm's lead over each member."""
    leads = (np.subtract(swarm.of, block.of, dtype=float) for block in _column_blocks(members))
    return np.concatenate([low((lead - swarm.phantoms) / swarm.drawn, swarm.tail) for lead in leads])


def with_low(found: Interval, least: float) -> Interval:
    return interval(found.value, max(least, -1), found.high)


def half_a_phantom(units: Ints) -> float:
    """The margin for fractional marks: a swarm may gain a sliver everywhere, and rarely lose a whole point."""
    return math.ceil(len(units) / (int(units.max()) + 1)) / (2 * len(units))


def ratio(top: Sums, top_range: tuple[float, float], bottom: Sums, bottom_range: tuple[float, float]) -> Interval:
    """Of two totals, whose items' values lie in those ranges. The bottom one is above zero."""
    (least, most), (least_below, most_below) = top_range, bottom_range
    # A resample can miss every item that cost anything, and must still give a number.
    floor = bottom.of[0] / bottom.drawn[0]
    lowest = (top.of + least * top.phantoms) / np.maximum(bottom.of + most_below * top.phantoms, floor)
    highest = (top.of + most * top.phantoms) / np.maximum(bottom.of + least_below * top.phantoms, floor)
    return between(lowest[:, 0], highest[:, 0], top.tail)


def verdict(uplift: Interval) -> Verdict:
    return "benefit" if uplift.low > 0 else "worse" if uplift.high < 0 else "no_benefit"


def slope(levels: Sums, fractions: Sequence[float]) -> Interval:
    """The least-squares change in score for a whole swarm faulted, from one column for each level."""
    centred = np.array(fractions) - np.mean(fractions)
    weights = centred / (centred**2).sum()
    extreme = weights[weights > 0].sum()
    return mean(levels.over(levels.of @ weights[:, None]), -extreme, extreme)


def between(least: Floats, most: Floats, tail: int) -> Interval:
    """A statistic's interval, from its value in each resample with the phantom at its worst and at its best."""
    return interval(least[0], low(least, tail), high(most, tail))


def _column_blocks(sums: Sums) -> Iterator[Sums]:
    """A few columns at a time, so that the arithmetic on them needs little memory however many there are."""
    for start in range(0, sums.of.shape[1], _COLUMNS_AT_ONCE):
        yield sums.over(sums.of[:, start : start + _COLUMNS_AT_ONCE])


def low(values: Floats, tail: int) -> Floats:
    return np.partition(values[1:].T, tail - 1)[..., tail - 1]


def high(values: Floats, tail: int) -> Floats:
    return np.partition(values[1:].T, -tail)[..., -tail]


def interval(value: float, least: float | Floats, most: float | Floats) -> Interval:
    """Rounded, and widened to hold its value."""
    return Interval(rounded(value), rounded(min(float(least), value)), rounded(max(float(most), value)))
