"""How alike each pair of members errs, and an order in which similar members stand together."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from swarmbench.arrays import DECIMALS, Floats
from swarmbench.measure import estimators
from swarmbench.measure.estimators import NOISE, Interval
from swarmbench.measure.independence import MemberPairs, PairBlock
from swarmbench.play.results import Results


class Correlations(NamedTuple):
    order: list[str]
    pairs: dict[frozenset[str], Interval]
    constant: list[str]  # their scores never vary, so they have no correlation


def correlate(results: Results, seed: int) -> Correlations:
    """The Pearson correlations of the members' scores alone, whose mean gives n_eff."""
    varying = {arm.member.id: arm.scores for arm in results.members if np.ptp(arm.scores) > NOISE}
    ids, constant = list(varying), [arm.member.id for arm in results.members if arm.member.id not in varying]
    if len(ids) < 2:
        return Correlations([], {}, constant)
    scores = np.stack(list(varying.values()))
    pairs = MemberPairs(scores, np.array(results.measured.units()), seed)
    intervals = {
        frozenset((ids[seat], ids[other])): interval
        for block in pairs.blocks
        for seat, other, interval in _intervals(pairs, block)
    }
    order = _clustered_order(np.atleast_2d(np.corrcoef(scores)).round(DECIMALS))
    return Correlations([ids[seat] for seat in order], intervals, constant)


class _Moments(NamedTuple):
    """[members, resamples], once the phantom items all have one score."""

    phantom: Floats  # [members, 1]
    total: Floats
    scale: Floats  # one over the root of the centred sum of squares; NaN where the scores do not vary


def _intervals(pairs: MemberPairs, block: PairBlock) -> Iterator[tuple[int, int, Interval]]:
    """Each pair's seats and correlation. At worst, it differs on the phantom items (low) or agrees on them (high)."""
    sums, origins = pairs.resample(block), pairs.origins[block.seats, None]
    phantoms, drawn = sums.phantoms.T, sums.drawn.T
    plain, squares = (table.T for table in block.own_sums(sums))

    def moments(phantom: Floats) -> _Moments:
        total = np.ascontiguousarray(plain + phantoms * phantom)
        variation = squares + phantoms * phantom**2 - total**2 / drawn
        return _Moments(phantom, total, np.ascontiguousarray(np.where(variation > NOISE, variation, np.nan) ** -0.5))

    def correlation(place: int, others: slice, crossed: Floats, own: _Moments, theirs: _Moments) -> Floats:
        phantom, total, scale = (moment[others] for moment in theirs)
        covariation = crossed + phantoms * (own.phantom[place] * phantom) - own.total[place] / drawn * total
        found: Floats = covariation * own.scale[place] * scale
        return found

    wrong, right = moments(0 - origins), moments(1 - origins)
    for place, others, products in block.product_sums(sums):
        these = place, others, np.ascontiguousarray(products.T, float)
        apart = _or_else(np.minimum(correlation(*these, wrong, right), correlation(*these, right, wrong)), -1)
        alike = _or_else(np.maximum(correlation(*these, wrong, wrong), correlation(*these, right, right)), 1)
        for other, least, most in zip(block.seats[others], apart, alike, strict=True):
            yield block.seats[place], other, estimators.between(least, most)


def _or_else(correlations: Floats, undefined: float) -> Floats:
    return np.where(np.isnan(correlations), undefined, correlations).clip(-1, 1)


def _clustered_order(correlation: Floats) -> list[int]:
    """Seats in the order of average-linkage clustering. Two clusters join at their most alike ends."""
    from scipy.cluster.hierarchy import linkage

    clusters = [[seat] for seat in range(len(correlation))]
    for merge in linkage(1 - correlation[np.triu_indices(len(correlation), 1)], "average"):
        first, second = sorted((clusters[int(merge[0])], clusters[int(merge[1])]), key=min)
        joins = [(left, right) for left in (first, first[::-1]) for right in (second, second[::-1])]
        left, right = max(joins, key=lambda join: correlation[join[0][-1], join[1][0]])
        clusters.append(left + right)
    return clusters[-1]
