"""n_eff, and the resampled sums from which any pair's correlation follows.

300 members make 44,850 pairs, whose sums over every resample would fill 1.8 GB. So the pairs are cut into blocks.
A block carries its members' own sums too, and is resampled, reduced and dropped before the next one is made.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from swarmbench.arrays import Floats, Ints
from swarmbench.measure.bootstrap import RESAMPLES, Sums, Table, resample
from swarmbench.measure.estimators import NOISE, Interval, between, rounded

# Each block draws the resamples again, so smaller ones are slower. None has over 860 columns, or 35 MB of sums.
_MOST_IN_ONE_BLOCK = 40
_GROUP_SIZE = 24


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


class MemberPairs:
    """Every pair of members, each in just one block."""

    def __init__(self, scores: Floats, units: Ints, seed: int) -> None:
        self._units, self._seed = units, seed
        # Measured from its median, a constant score is exactly zero and cannot seem to vary by rounding.
        self.origins: Floats = np.quantile(scores, 0.5, axis=1, method="lower")
        self._shifted: Table = scores - self.origins[:, None]
        if (self._shifted == self._shifted.round()).all():
            self._shifted = self._shifted.astype(np.int8)
        size = len(scores)
        groups = np.array_split(np.arange(size), 1 if size <= _MOST_IN_ONE_BLOCK else -(-size // _GROUP_SIZE))
        self.blocks = [PairBlock(group) for group in groups]
        self.blocks += [PairBlock(np.append(first, second), len(first)) for first, second in combinations(groups, 2)]

    def columns(self, block: PairBlock) -> Table:
        return block.columns(self._shifted)

    def resample(self, block: PairBlock) -> Sums:
        return resample({"block": self.columns(block)}, self._units, self._seed)["block"]


class Independence:
    """n_eff: Kish's effective size (Survey Sampling, 1965), from the correlation of members' scores."""

    def __init__(self, scores: Floats, units: Ints, seed: int) -> None:
        self._pairs = MemberPairs(scores, units, seed)
        self._shared_result = (1.0 if rounded(scores.mean()) < 0.5 else 0.0) - self._pairs.origins

    def columns(self) -> Table:
        """The first block, for the caller to resample along with its other columns. Few swarms have a second."""
        return self._pairs.columns(self._pairs.blocks[0])

    def n_eff(self, sums: Sums) -> Interval:
        """The estimate and its interval, given the sums of `columns` under the same units and seed."""
        first, *others = self._pairs.blocks
        totals = self._totals(first, sums)
        for block in others:
            totals += self._totals(block, self._pairs.resample(block))
        count = np.maximum(totals[:, 0], 1)
        phi = totals[:, 1] / np.maximum(count * (count - 1) / 2, 1)
        alike, apart = count / (1 + (count - 1) * phi.clip(0, 1))
        return between(alike, apart)

    def _totals(self, block: PairBlock, sums: Sums) -> Floats:
        """At worst the phantom items are ones that all members fail together; at best, each fails them apart."""
        nothing = np.zeros_like(sums.phantoms)
        alike = self._count_and_correlation(block, sums, shared=sums.phantoms, spread=nothing)
        apart = self._count_and_correlation(block, sums, shared=nothing, spread=sums.phantoms / 4)
        return np.array([alike, apart])

    def _count_and_correlation(self, block: PairBlock, sums: Sums, shared: Floats, spread: Floats) -> list[Floats]:
        """In each resample: what the block adds to the count of members that vary, and to the sum of correlations."""
        (plain, squares), shared_result = block.own_sums(sums), self._shared_result[block.seats]
        items = np.maximum(sums.drawn - sums.phantoms + shared, 1)
        totals = plain + shared * shared_result
        variation = squares + shared * shared_result**2 - totals**2 / items + spread
        varies = variation > NOISE
        scale = varies / np.sqrt(np.where(varies, variation, 1))
        correlation = shared[:, 0] * block.pair_total(shared_result * scale)
        correlation -= block.pair_total(totals * scale) / items[:, 0]
        for place, others, products in block.product_sums(sums):
            correlation += np.einsum("rm,rm->r", products, scale[:, others]) * scale[:, place]
        # A member is counted in the block of its own group alone.
        return [np.zeros(RESAMPLES + 1) if block.second_group else varies.sum(axis=1), correlation]
