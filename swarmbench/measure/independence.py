"""n_eff, and the resampled sums from which any pair's correlation follows.

300 members make 44,850 pairs, whose sums over every resample would fill 1.8 GB. So the pairs are cut into blocks.
A block carries its members' own sums too, and is resampled, reduced and dropped before the next one is made.
"""

from collections.abc import Hashable, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from swarmbench.arrays import Floats, Ints, Mask
from swarmbench.measure.bootstrap import RESAMPLES, STREAM, Columns, Sparse, Sums, Table, resample
from swarmbench.measure.estimators import NOISE, Interval, between, rounded

# The most members in a single block, and otherwise in a group. Each block draws the resamples again, so smaller ones
# are slower; these keep one's sums under 80 MB.
_SIZES, _SIZES_WITH_GAPS = (40, 24), (24, 12)

Resampled = Mapping[Hashable, Sums]


class PairBlock(NamedTuple):
    """The pairs within one group of members, or between two. A place is an index into `seats`."""

    seats: Ints
    second_group: int | None = None  # the place at which it starts

    def partners(self) -> Iterator[tuple[int, slice]]:
        """Each place, and the later places that it is paired with."""
        for place in range(self.second_group or len(self.seats) - 1):
            yield place, slice(self.second_group or place + 1, None)

    def columns(self, scores: Table) -> Table:
        """Of all members' scores: those of the block's members, their squares, and the product of each pair."""
        own = scores[self.seats]
        return np.concatenate([own, own**2, *(own[place] * own[others] for place, others in self.partners())])

    def own_sums(self, sums: Sums) -> tuple[Table, Table]:
        """[resamples, places]: the sums of the scores, and of their squares."""
        size = len(self.seats)
        return sums.of[:, :size], sums.of[:, size : 2 * size]

    def product_sums(self, sums: Sums) -> Iterator[tuple[int, slice, Table]]:
        """Each place, its partners, and [resamples, partners]: the sums of its products with them."""
        end = 2 * len(self.seats)
        for place, others in self.partners():
            start, end = end, end + len(self.seats[others])
            yield place, others, sums.of[:, start:end]

    def pair_total(self, terms: Floats) -> Floats:
        """Of [resamples, places], each resample's total of the products of the block's pairs."""
        if self.second_group:
            total: Floats = terms[:, : self.second_group].sum(axis=1) * terms[:, self.second_group :].sum(axis=1)
        else:
            total = (terms.sum(axis=1) ** 2 - (terms**2).sum(axis=1)) / 2
        return total


class PairSums(NamedTuple):
    """Over the items that both members of a pair answered. Each broadcasts to [resamples, partners]."""

    items: Table
    own: Table
    own_squares: Table
    theirs: Table
    their_squares: Table
    products: Table


class MemberPairs:
    """Every pair of members, each in just one block."""

    def __init__(
        self, scores: Floats, units: Ints, seed: int, missing: Mask | None = None, stream: str = STREAM
    ) -> None:
        self._units, self._seed = units, seed
        self._stream = stream
        self.missing = np.zeros(scores.shape, bool) if missing is None else missing
        # Measured from its median, a constant score is exactly zero and cannot seem to vary by rounding.
        answered = (each[~gaps] if not gaps.all() else each for each, gaps in zip(scores, self.missing, strict=True))
        self.origins: Floats = np.array([np.quantile(each, 0.5, method="lower") for each in answered], float)
        self._shifted: Table = np.where(self.missing, 0, scores - self.origins[:, None])
        if (self._shifted == self._shifted.round()).all():
            self._shifted = self._shifted.astype(np.int8)
        size, (most, group_size) = len(scores), _SIZES_WITH_GAPS if self.missing.any() else _SIZES
        groups = np.array_split(np.arange(size), 1 if size <= most else -(-size // group_size))
        self.blocks = [PairBlock(group) for group in groups]
        self.blocks += [PairBlock(np.append(first, second), len(first)) for first, second in combinations(groups, 2)]

    def columns(self, block: PairBlock) -> dict[Hashable, Columns]:
        """The block's own, and for each member with gaps, what every member has on those items."""
        columns: dict[Hashable, Columns] = {self: block.columns(self._shifted)}
        for place in self.with_gaps(block):
            items = np.flatnonzero(self.missing[block.seats[place]])
            scores, missing = (table[np.ix_(block.seats, items)] for table in (self._shifted, self.missing))
            columns[self, place] = Sparse(items, np.concatenate([scores, scores**2, missing]))
        return columns

    def resample(self, block: PairBlock) -> Resampled:
        return resample(self.columns(block), self._units, self._seed, stream=self._stream)

    def with_gaps(self, block: PairBlock) -> list[int]:
        return list(np.flatnonzero(self.missing[block.seats].any(axis=1)).tolist())

    def answered(self, block: PairBlock, sums: Resampled) -> Table:
        """[resamples, places]: how many of the real items drawn each member answered."""
        size = len(block.seats)
        answered = np.repeat(sums[self].drawn - sums[self].phantoms, size, axis=1)
        for place in self.with_gaps(block):
            answered[:, place] -= sums[self, place].of[:, 2 * size + place]
        return answered

    def pair_sums(self, block: PairBlock, sums: Resampled) -> Iterator[tuple[int, slice, PairSums]]:
        """Each place, its partners, and its sums with each."""
        size, gaps = len(block.seats), self.with_gaps(block)
        whole = np.stack([*block.own_sums(sums[self]), self.answered(block, sums)], dtype=float)
        in_gaps = {place: sums[self, place].of.reshape(-1, 3, size).swapaxes(0, 1) for place in gaps}
        for place, others, products in block.product_sums(sums[self]):
            own, theirs = whole[:, :, [place]], whole[:2, :, others]
            items = own[2]
            if gaps:
                partners = range(size)[others]
                own = np.repeat(own, len(partners), axis=2)
                for column, other in enumerate(partners):
                    if other in in_gaps:
                        own[:2, :, column] -= in_gaps[other][:2, :, place]
                        own[2, :, column] -= in_gaps[other][2, :, other] - in_gaps[other][2, :, place]
                theirs, items = theirs - in_gaps[place][:2, :, others] if place in in_gaps else theirs, own[2]
            yield place, others, PairSums(items, own[0], own[1], theirs[0], theirs[1], products)


class _Phantom(NamedTuple):
    """What the phantom items add to a resample. Each is [resamples, 1]."""

    shared: Floats  # items on which every member has the same result
    spread: Floats  # to each member's centred sum of squares alone


class Independence:
    """n_eff: Kish's effective size (Survey Sampling, 1965), from the correlation of members' scores.

    With `missing`, each pair is correlated over the items that both answered.
    """

    def __init__(
        self, scores: Floats, units: Ints, seed: int, missing: Mask | None = None, stream: str = STREAM
    ) -> None:
        self._pairs = MemberPairs(scores, units, seed, missing, stream)
        self._shared_result = (1.0 if rounded(scores.mean()) < 0.5 else 0.0) - self._pairs.origins

    def columns(self) -> dict[Hashable, Columns]:
        """The first block's, for the caller to resample along with its own. Few swarms have a second."""
        return self._pairs.columns(self._pairs.blocks[0])

    def n_eff(self, sums: Resampled, only: Mask | None = None) -> Interval:
        """Of all the members or `only` some, given the sums of `columns` under the same units and seed."""
        first, *others = self._pairs.blocks
        only = np.ones(len(self._shared_result), bool) if only is None else only
        totals = self._totals(first, sums, only)
        for block in (block for block in others if only[block.seats].any()):
            totals += self._totals(block, self._pairs.resample(block), only)
        count = np.maximum(totals[:, 0], 1)
        phi = totals[:, 1] / np.maximum(count * (count - 1) / 2, 1)
        alike, apart = count / (1 + (count - 1) * phi.clip(0, 1))
        return between(alike, apart, sums[self._pairs].tail)

    def _totals(self, block: PairBlock, sums: Resampled, only: Mask) -> Floats:
        """At worst the phantom items are ones that all members fail together; at best, each fails them apart."""
        phantoms = sums[self._pairs].phantoms
        cases = _Phantom(phantoms, np.zeros_like(phantoms)), _Phantom(np.zeros_like(phantoms), phantoms / 4)
        return np.array([self._count_and_correlation(block, sums, only[block.seats], case) for case in cases])

    def _count_and_correlation(self, block: PairBlock, sums: Resampled, only: Mask, phantom: _Phantom) -> list[Floats]:
        """In each resample: what the block adds to the count of members that vary, and to the sum of correlations."""
        pairs, result = self._pairs, self._shared_result[block.seats]
        items = np.maximum(pairs.answered(block, sums) + phantom.shared, 1)
        totals, scale = _moments(*block.own_sums(sums[pairs]), items, result, phantom)
        scale *= only
        if pairs.with_gaps(block):
            correlation = self._correlation_with_gaps(block, sums, scale > 0, phantom)
        else:  # the same, in far less time
            correlation = phantom.shared[:, 0] * block.pair_total(result * scale)
            correlation -= block.pair_total(totals * scale) / items[:, 0]
            for place, others, products in block.product_sums(sums[pairs]):
                correlation += np.einsum("rm,rm->r", products, scale[:, others]) * scale[:, place]
        # A member is counted in the block of its own group alone.
        return [np.zeros(RESAMPLES + 1) if block.second_group else (scale > 0).sum(axis=1), correlation]

    def _correlation_with_gaps(self, block: PairBlock, sums: Resampled, varies: Mask, phantom: _Phantom) -> Floats:
        total, result = np.zeros(RESAMPLES + 1), self._shared_result[block.seats]
        for place, others, pair in self._pairs.pair_sums(block, sums):
            items = np.maximum(pair.items + phantom.shared, 1)
            own, own_scale = _moments(pair.own, pair.own_squares, items, result[place], phantom)
            theirs, their_scale = _moments(pair.theirs, pair.their_squares, items, result[others], phantom)
            covariation = pair.products + phantom.shared * (result[place] * result[others]) - own * theirs / items
            scale = own_scale * their_scale
            # Where either does not vary, nothing shows that the two are independent.
            total += (np.where(scale > 0, covariation * scale, 1) * varies[:, others]).sum(axis=1) * varies[:, place]
        return total


def _moments(plain: Table, squares: Table, items: Floats, result: Floats, phantom: _Phantom) -> tuple[Floats, Floats]:
    """The scores' total, and one over the root of their centred sum of squares: zero if they do not vary."""
    totals = plain + phantom.shared * result
    variation = squares + phantom.shared * result**2 - totals**2 / items + phantom.spread
    return totals, (variation > NOISE) / np.sqrt(np.maximum(variation, NOISE))
