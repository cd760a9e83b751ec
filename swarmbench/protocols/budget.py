"""What keeps a swarm's spending down: a budget for each item, and a gate that leaves easy items to one member."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec import field

from swarmbench.arrays import DECIMALS, Floats, Mask
from swarmbench.protocols.conversation import listed_in
from swarmbench.schema import Name, PositiveAmount, PositiveCount, Record, SparseRecord

UNITS = ("tokens", "dollars", "calls", "seconds")
TOKENS, DOLLARS, CALLS, SECONDS = range(len(UNITS))
Bill = Floats  # [UNITS, items], with NaN where unknown


class Budget(SparseRecord, frozen=True):
    """A limit for each item, shared by the swarm's members."""

    tokens: PositiveCount | None = None
    dollars: PositiveAmount | None = None


class Meter:
    """What an arm spends on each item."""

    def __init__(self, items: int, budget: Budget | None = None) -> None:
        self.budget = budget
        self.asks = np.zeros(items)  # the replies that it used; one of a program's takes many calls
        self.spent: Bill = np.zeros((len(UNITS), items))
        self.exhausted = np.zeros(items, bool)
        self._charged = np.zeros((2, items))  # tokens and dollars, with the worst case for what is unknown

    def reserve(self, wanted: Mask, worst: Floats) -> Mask:
        """The wanted calls whose worst case still fits. One that does not ends all asking on its item."""
        assert self.budget
        limits = np.array([[self.budget.tokens or np.inf], [self.budget.dollars or np.inf]])
        self.exhausted |= wanted & ((self._charged + worst).round(DECIMALS) > limits).any(axis=0)
        return wanted & ~self.exhausted

    def settle(self, asked: Mask, cost: Bill, worst: Floats | None, *, in_turn: bool = True) -> None:
        """Charge one reply on each item that was asked. Unless it came `in_turn`, it overlaps the others."""
        self.asks += asked
        charged = cost if asked.all() else np.where(asked, cost, 0)
        waited = np.maximum(self.spent[SECONDS], charged[SECONDS])
        self.spent += charged
        if not (in_turn or self.budget):
            self.spent[SECONDS] = waited
        if worst is not None:
            self._charged += np.where(asked, np.where(np.isnan(cost[:2]), worst, cost[:2]), 0)

    def absorb(self, other: "Meter") -> None:
        """Add what was spent on items that this one did not meter."""
        self.asks += other.asks
        self.spent += other.spent
        self.exhausted |= other.exhausted


class Gate(Record, frozen=True):
    """The swarm takes only the items that are complex enough, and `member` takes the rest."""

    member: Name
    # An item is complex if any of these fields of its meta has so many distinct values.
    at_least: dict[str, PositiveCount] = field(default_factory=lambda: {"entities": 3, "techniques": 3})

    def admits(self, meta: Mapping[str, Any] | None) -> bool:
        return any(len(listed_in(meta, name)) >= least for name, least in self.at_least.items())
