"""How alike each pair of members errs, and an order in which like-minded members stand together."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from swarmbench.arrays import DECIMALS, Floats, Ints
from swarmbench.measure import estimators
from swarmbench.measure.arms import Arms
from swarmbench.measure.bootstrap import Sums, resample
from swarmbench.measure.estimators import NOISE, Independence, Interval


class Correlations(NamedTuple):
    order: list[str]
    pairs: dict[frozenset[str], Interval]
    constant: list[str]  # their scores never vary, so they have no correlation


def correlate(arms: Arms, seed: int) -> Correlations:
    """The Pearson correlations of the members' scores alone, whose mean gives n_eff."""
    varying = {arm.member.id: arm.scores for arm in arms.members if np.ptp(arm.scores) > NOISE}
    ids, constant = list(varying), [arm.member.id for arm in arms.members if arm.member.id not in varying]
    if len(ids) < 2:
        return Correlations([], {}, constant)
    scores = np.stack(list(varying.values()))
    intervals = _intervals(scores, np.array(arms.measured.units()), seed)
    pairs = dict(zip(map(frozenset, combinations(ids, 2)), intervals, strict=True))
    return Correlations(
        [ids[row] for row in _by_family(np.atleast_2d(np.corrcoef(scores)).round(DECIMALS))], pairs, constant
    )


class _Moments(NamedTuple):
    """[members, resamples], once the phantom items all have one score."""

    phantom: Floats  # [members, 1]
    total: Floats
    scale: Floats  # one over the root of the centred sum of squares; NaN where the scores do not vary


def _intervals(scores: Floats, units: Ints, seed: int) -> Iterator[Interval]:
    """At worst, a pair parts over the phantom items (for the low bound) or shares them (for the high one)."""
    size, columns = len(scores), Independence(scores).columns()
    sums = resample({"moments": columns}, units, seed)["moments"]
    phantoms, drawn = sums.phantoms.T, sums.drawn.T
    origins = scores[:, :1] - columns[:size, :1]  # the columns measure each member's scores from one of its own
    plain, squares, products = np.split(sums.of.T, [size, 2 * size])

    def moments(phantom: Floats) -> _Moments:
        total = np.ascontiguousarray(plain + phantoms * phantom)
        variation = squares + phantoms * phantom**2 - total**2 / drawn
        return _Moments(phantom, total, np.ascontiguousarray(np.where(variation > NOISE, variation, np.nan) ** -0.5))

    def with_later(row: int, crossed: Floats, own: _Moments, others: _Moments) -> Floats:
        phantom, total, scale = (moment[row + 1 :] for moment in others)
        covariation = crossed + phantoms * (own.phantom[row] * phantom) - own.total[row] / drawn * total
        correlation: Floats = covariation * own.scale[row] * scale
        return correlation

    wrong, right = moments(0 - origins), moments(1 - origins)
    for row, block in enumerate(np.split(products, np.arange(size - 1, 1, -1).cumsum())):
        crossed = np.ascontiguousarray(block, float)
        apart = np.minimum(with_later(row, crossed, wrong, right), with_later(row, crossed, right, wrong))
        alike = np.maximum(with_later(row, crossed, wrong, wrong), with_later(row, crossed, right, right))
        for low, high in zip(_spread(apart, undefined=-1), _spread(alike, undefined=1), strict=True):
            yield Interval(low.value, low.low, high.high)


def _spread(statistics: Floats, undefined: float) -> list[Interval]:
    """Each row's estimate and percentiles: a mean over one item and no phantom is the statistic itself."""
    known = np.where(np.isnan(statistics), undefined, statistics).clip(-1, 1)
    return estimators.means(Sums(known.T, np.zeros((1, 1)), np.ones((1, 1))))


def _by_family(correlation: Floats) -> Sequence[int]:
    """Average-linkage clustering. Two families join at their most alike ends."""
    families = {row: [row] for row in range(len(correlation))}
    linkage = correlation.copy()
    np.fill_diagonal(linkage, -np.inf)
    while len(families) > 1:
        kept, merged = divmod(int(linkage.argmax()), len(linkage))
        first, second = families[kept], families.pop(merged)
        linkage[kept] = linkage[:, kept] = np.average(linkage[[kept, merged]], 0, [len(first), len(second)])
        linkage[merged] = linkage[:, merged] = -np.inf
        joins = [(left, right) for left in (first, first[::-1]) for right in (second, second[::-1])]
        left, right = max(joins, key=lambda join: correlation[join[0][-1], join[1][0]])
        families[kept] = left + right
    return families.popitem()[1]
