"""What an arm spends on each item, and the budget that may cut it short."""

import numpy as np

from swarmbench.arrays import DECIMALS, Floats, Ints, Mask
from swarmbench.schema import PositiveAmount, PositiveCount, SparseRecord


class Budget(SparseRecord, frozen=True):
    """A limit for each item, shared by the swarm's members."""

    tokens: PositiveCount | None = None
    dollars: PositiveAmount | None = None


class Meter:
    """Costs are [2, items]: tokens, then dollars, with NaN where they are unknown."""

    def __init__(self, items: int, budget: Budget | None) -> None:
        self.budget = budget
        self.calls = np.zeros(items)
        self.spent = np.zeros((2, items))
        self.exhausted = np.zeros(items, bool)
        self._charged = np.zeros((2, items))  # like `spent`, with the worst case for what is unknown

    def reserve(self, wanted: Mask, worst: Floats) -> Mask:
        """The wanted calls whose worst case still fits. One that does not ends all asking on its item."""
        assert self.budget
        limits = np.array([[self.budget.tokens or np.inf], [self.budget.dollars or np.inf]])
        self.exhausted |= wanted & ((self._charged + worst).round(DECIMALS) > limits).any(axis=0)
        return wanted & ~self.exhausted

    def settle(self, items: Ints, cost: Floats, worst: Floats) -> None:
        """Charge one call to each of `items`, which may repeat."""
        size = len(self.calls)
        self.calls += np.bincount(items, minlength=size)
        for kind in range(2):
            self.spent[kind] += np.bincount(items, cost[kind], size)
            if self.budget:
                known = np.where(np.isnan(cost[kind]), worst[kind], cost[kind])
                self._charged[kind] += np.bincount(items, known, size)
