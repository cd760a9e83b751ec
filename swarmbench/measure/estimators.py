"""Estimates and their 95% intervals, from resampled sums. docs/statistics.md derives them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from swarmbench.arrays import DECIMALS, Floats
from swarmbench.measure.bootstrap import RESAMPLES, TAIL, Sums, Table
from swarmbench.schema import Record

Verdict = Literal["benefit", "no_benefit", "worse"]

NOISE = 1e-9
CONTENDER_SHARE = 0.005


class Interval(Record, frozen=True):
    value: float
    low: float
    high: float


def rounded(number: float) -> float:
    return round(float(number), DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0


def means(sums: Sums, least: float = 0, greatest: float = 1) -> list[Interval]:
    """The mean of each column, whose values lie between `least` and `greatest`."""
    values = sums.of[0] / sums.drawn[0]
    lows = _low((sums.of + least * sums.phantoms) / sums.drawn)
    highs = _high((sums.of + greatest * sums.phantoms) / sums.drawn)
    return list(map(_interval, values, lows, highs))


def mean(sums: Sums, least: float = 0, greatest: float = 1) -> Interval:
    (interval,) = means(sums, least, greatest)
    return interval


def among(sums: Sums) -> Sums:
    """From a column that is zero outside some items, and one that marks them, the sums over those items alone."""
    values, marked = sums.of[:, :1], sums.of[:, 1:]
    phantoms = np.where(marked + sums.phantoms > 0, sums.phantoms, 1.0)  # an empty resample knows nothing
    return Sums(values, phantoms, marked + phantoms)


def difference(first: Sums, second: Sums) -> Interval:
    """The paired difference of two scores."""
    return mean(first.over(np.subtract(first.of, second.of, dtype=float)), -1, 1)


def uplift(swarm: Sums, members: Sums, ids: Sequence[str]) -> tuple[Interval, int]:
    """The swarm's lead over its best member, and that member's column."""
    leads = np.subtract(swarm.of, members.of, dtype=float)
    mean_leads = leads[0] / swarm.drawn[0]
    best = min(range(len(ids)), key=lambda column: (rounded(mean_leads[column]), ids[column]))
    low = _low((leads - swarm.phantoms) / swarm.drawn).min()
    # Any member that is sometimes on top may be the truly best one, so the upper bound must allow for each.
    on_top = leads[1:] <= leads[1:, [best]] + NOISE
    contenders = on_top.sum(axis=0) >= CONTENDER_SHARE * RESAMPLES
    errors = ((leads + swarm.phantoms) / swarm.drawn - mean_leads)[:, contenders]
    high = min(1.0, mean_leads[best] + float(_high(errors.max(axis=1))))
    return _interval(mean_leads[best], low, high), best


def verdict(uplift: Interval) -> Verdict:
    return "benefit" if uplift.low > 0 else "worse" if uplift.high < 0 else "no_benefit"


def slope(levels: Sums, fractions: Sequence[float]) -> Interval:
    """The least-squares change in score for a whole swarm faulted, from one column for each level."""
    centred = np.array(fractions) - np.mean(fractions)
    weights = centred / (centred**2).sum()
    extreme = weights[weights > 0].sum()
    return mean(levels.over(levels.of @ weights[:, None]), -extreme, extreme)


class Independence:
    """n_eff: Kish's effective size (Survey Sampling, 1965), from the correlation of members' scores."""

    def __init__(self, scores: Floats) -> None:
        self.members = len(scores)
        # Measured from its median, a constant score is exactly zero and cannot seem to vary by rounding.
        origins = np.quantile(scores, 0.5, axis=1, method="lower")
        self._shifted: Table = scores - origins[:, None]
        if (self._shifted == self._shifted.round()).all():
            self._shifted = self._shifted.astype(np.int8)
        self._shared_result = (1.0 if rounded(scores.mean()) < 0.5 else 0.0) - origins

    def columns(self) -> Table:
        """Scores, their squares, and the product of each pair."""
        scores = self._shifted
        return np.concatenate([scores, scores**2, *(scores[row] * scores[row + 1 :] for row in range(self.members))])

    def n_eff(self, sums: Sums) -> Interval:
        nothing = np.zeros_like(sums.phantoms)
        # At worst the phantom items are ones that all members fail together; at best, each fails them apart.
        alike = self._effective(sums, shared=sums.phantoms, spread=nothing)
        apart = self._effective(sums, shared=nothing, spread=sums.phantoms / 4)
        return _interval(alike[0], _low(alike), _high(apart))

    def _effective(self, sums: Sums, shared: Floats, spread: Floats) -> Floats:
        plain, squares, pairs = np.split(sums.of, [self.members, 2 * self.members], axis=1)
        items = np.maximum(sums.drawn - sums.phantoms + shared, 1)
        totals = plain + shared * self._shared_result
        variation = squares + shared * self._shared_result**2 - totals**2 / items + spread
        varies = variation > NOISE
        scale = varies / np.sqrt(np.where(varies, variation, 1))
        correlation = shared[:, 0] * _pair_sum(self._shared_result * scale) - _pair_sum(totals * scale) / items[:, 0]
        for row, products in enumerate(np.split(pairs, np.arange(self.members - 1, 1, -1).cumsum(), axis=1)):
            correlation += np.einsum("rm,rm->r", products, scale[:, row + 1 :]) * scale[:, row]
        count = np.maximum(varies.sum(axis=1), 1)
        phi = correlation / np.maximum(count * (count - 1) / 2, 1)
        effective: Floats = count / (1 + (count - 1) * phi.clip(0, 1))
        return effective


def _pair_sum(terms: Floats) -> Floats:
    """In each row, the sum of the products of all pairs."""
    products: Floats = (terms.sum(axis=1) ** 2 - (terms**2).sum(axis=1)) / 2
    return products


def _low(values: Floats) -> Floats:
    return np.partition(values[1:].T, TAIL - 1)[..., TAIL - 1]


def _high(values: Floats) -> Floats:
    return np.partition(values[1:].T, -TAIL)[..., -TAIL]


def _interval(value: float, low: float | Floats, high: float | Floats) -> Interval:
    return Interval(rounded(value), rounded(min(float(low), value)), rounded(max(float(high), value)))
