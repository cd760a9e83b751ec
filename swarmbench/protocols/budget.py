"""What keeps a swarm's spending down: a budget for each item, and a gate that leaves easy items to one member."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec import field

from swarmbench.arrays import DECIMALS, Floats, Mask
from swarmbench.protocols.conversation import listed_in
from swarmbench.schema import Name, PositiveAmount, PositiveCount, Record, SparseRecord


class Budget(SparseRecord, frozen=True):
    """A limit for each item, shared by the swarm's members."""

    tokens: PositiveCount | None = None
    dollars: PositiveAmount | None = None


class Meter:
    """What an arm spends on each item. Costs are [2, items]: tokens, then dollars, with NaN where unknown."""

    def __init__(self, items: int, budget: Budget | None = None) -> None:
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

    def settle(self, asked: Mask, cost: Floats, worst: Floats) -> None:
        """Charge one call on each item that was asked."""
        self.calls += asked
        self.spent += np.where(asked, cost, 0)
        if self.budget:
            self._charged += np.where(asked, np.where(np.isnan(cost), worst, cost), 0)

    def absorb(self, other: "Meter") -> None:
        """Add what was spent on items that this one did not meter."""
        self.calls += other.calls
        self.spent += other.spent
        self.exhausted |= other.exhausted


class Gate(Record, frozen=True):
    """The swarm takes only the items that are complex enough, and `member` takes the rest."""

    member: Name
    # An item is complex if any of these fields of its meta has so many distinct values.
    at_least: dict[str, PositiveCount] = field(default_factory=lambda: {"entities": 3, "techniques": 3})

    def admits(self, meta: Mapping[str, Any] | None) -> bool:
        return any(len(listed_in(meta, name)) >= least for name, least in self.at_least.items())
