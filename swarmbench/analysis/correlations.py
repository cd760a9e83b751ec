"""How alike each pair of members errs, and an order in which similar members stand together."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from swarmbench.arrays import Floats
from swarmbench.measure import estimators
from swarmbench.measure.bootstrap import STREAM, TAIL
from swarmbench.measure.estimators import NOISE, Interval
from swarmbench.measure.independence import MemberPairs, PairBlock, PairSums
from swarmbench.play.results import Results


class Correlations(NamedTuple):
    order: list[str]
    pairs: dict[frozenset[str], Interval]
    constant: list[str]  # their scores never vary, so they have no correlation


def correlate(results: Results, seed: int, tail: int = TAIL, stream: str = STREAM) -> Correlations:
    """The Pearson correlations of the members' scores alone, each over the items that both members answered."""
    varying = {
        arm.member.id: arm
        for arm in results.members
        if not arm.missing.all() and np.ptp(arm.scores[~arm.missing]) > NOISE
    }
    ids, constant = list(varying), [arm.member.id for arm in results.members if arm.member.id not in varying]
    if len(ids) < 2:
        return Correlations([], {}, constant)
    scores, missing = (
        np.stack([arm.scores for arm in varying.values()]),
        np.stack([arm.missing for arm in varying.values()]),
    )
    pairs = MemberPairs(scores, np.array(results.measured.units()), seed, missing, stream)
    intervals = {
        frozenset((ids[seat], ids[other])): interval
        for block in pairs.blocks
        for seat, other, interval in _intervals(pairs, block, tail)
    }
    matrix = np.array(
        [[intervals[frozenset((one, other))].value if one != other else 1 for other in ids] for one in ids]
    )
    return Correlations(_by_model([ids[seat] for seat in _clustered_order(matrix)], results), intervals, constant)


def _by_model(order: list[str], results: Results) -> list[str]:
    """One model's samples stand together, where the first of them stood."""
    seats = {
        arm.id: sorted((seat.id for seat in rival.seats), key=lambda name: (len(name), name))
        for rival in results.rivals
        for arm in rival.seats
    }
    shown = set(order)
    return list(dict.fromkeys(seat for name in order for seat in seats[name] if seat in shown))


class _Moments(NamedTuple):
    """[resamples, partners], once the phantom items all have one score."""

    phantom: Floats
    total: Floats
    scale: Floats  # one over the root of the centred sum of squares; NaN where the scores do not vary


def _intervals(pairs: MemberPairs, block: PairBlock, tail: int) -> Iterator[tuple[int, int, Interval]]:
    """Each pair's seats and correlation. At worst, it differs on the phantom items (low) or agrees on them (high)."""
    sums, origins = pairs.resample(block), pairs.origins[block.seats]
    for place, others, pair in pairs.pair_sums(block, sums):
        apart, alike = _bounds(pair, sums[pairs].phantoms, origins[[place]], origins[others])
        for other, least, most in zip(block.seats[others], apart.T.copy(), alike.T.copy(), strict=True):
            least[0] = most[0]  # as n_eff takes it, where either score does not vary
            yield block.seats[place], other, estimators.between(least, most, tail)


def _bounds(pair: PairSums, phantoms: Floats, own_origin: Floats, their_origins: Floats) -> tuple[Floats, Floats]:
    items = np.maximum(pair.items + phantoms, 1)

    def moments(plain: Floats, squares: Floats, phantom: Floats) -> _Moments:
        total = plain + phantoms * phantom
        variation = squares + phantoms * phantom**2 - total**2 / items
        return _Moments(phantom, total, 1 / np.sqrt(np.where(variation > NOISE, variation, np.nan)))

    def correlation(own: _Moments, theirs: _Moments) -> Floats:
        covariation = pair.products + phantoms * (own.phantom * theirs.phantom) - own.total / items * theirs.total
        found: Floats = covariation * own.scale * theirs.scale
        return found

    wrong, right = (moments(pair.own, pair.own_squares, score - own_origin) for score in (0, 1))
    they_err, they_pass = (moments(pair.theirs, pair.their_squares, score - their_origins) for score in (0, 1))
    apart = np.minimum(correlation(wrong, they_pass), correlation(right, they_err))
    alike = np.maximum(correlation(wrong, they_err), correlation(right, they_pass))
    return _or_else(apart, -1), _or_else(alike, 1)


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
