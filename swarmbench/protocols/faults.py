"""Fault schedules, and what a fault does to the members that it strikes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes, Floats, Mask
from swarmbench.schema import Count, Record, SparseRecord

Kind = Literal["drop", "garble", "collude"]
Targets = Literal["random", "strongest"] | list[str]
MOST_DEFAULT_LEVELS = 5


class FaultSchedule(Record, frozen=True):
    kind: Kind
    counts: list[Count]
    targets: Targets


class FaultSpec(SparseRecord, frozen=True):
    """A schedule as a swarm file gives it."""

    kind: Kind
    counts: list[Count] | None = None
    targets: str | list[str] | None = None

    def resolve(self, panel_size: int) -> FaultSchedule:
        targets: Targets
        match self.targets:
            case None | "random":
                targets = "random"
            case "strongest":
                targets = "strongest"
            case named:
                targets = [named] if isinstance(named, str) else named
        most = len(targets) if isinstance(targets, list) else panel_size // 2
        steps = MOST_DEFAULT_LEVELS - 1
        spread = [(step * most + steps // 2) // steps for step in range(MOST_DEFAULT_LEVELS)]
        return FaultSchedule(self.kind, sorted({0, *(spread if self.counts is None else self.counts)}), targets)


@dataclass(frozen=True)
class Fault:
    """One level of a schedule. Both arrays are [members, items]."""

    struck: Mask
    says: Codes  # what a struck member answers instead

    def answers(self, healthy: Codes) -> Codes:
        return np.where(self.struck, self.says, healthy)

    def confidence(self, healthy: Floats) -> Floats:
        """A faulted member is as sure as it was when healthy; wholly sure, if it had no answer then."""
        return np.where(self.struck & (self.says != NO_ANSWER) & np.isnan(healthy), 1.0, healthy)
