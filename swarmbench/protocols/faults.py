"""Fault schedules, and what a fault does to the members that it strikes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from swarmbench.arrays import Codes, Mask
from swarmbench.schema import Count, PositiveCount, Record, SparseRecord

Kind = Literal["drop", "garble", "collude", "partition"]
Targets = Literal["random", "strongest"] | list[str]
Delivery = Literal["none", "some"]  # whom a lost member's last ballot reaches, across the divide
MOST_DEFAULT_LEVELS = 5


class FaultSchedule(Record, frozen=True):
    kind: Kind
    counts: list[Count]
    targets: Targets
    round: PositiveCount  # it strikes in this round, and lasts
    delivery: Delivery


class FaultSpec(SparseRecord, frozen=True):
    """A schedule as a swarm file gives it."""

    kind: Kind
    counts: list[Count] | None = None
    targets: str | list[str] | None = None
    round: PositiveCount | None = None
    delivery: Delivery | None = None

    def resolve(self, panel_size: int) -> FaultSchedule:
        targets: Targets
        match self.targets:
            case None | "random":
                targets = "random"
            case "strongest":
                targets = "strongest"
            case named:
                targets = [named] if isinstance(named, str) else named
        most = len(targets) if isinstance(targets, list) else max(panel_size // 2, 1)
        steps = MOST_DEFAULT_LEVELS - 1
        spread = [(step * most + steps // 2) // steps for step in range(MOST_DEFAULT_LEVELS)]
        counts = sorted({0, *(spread if self.counts is None else self.counts)})
        # Survivors can disagree only once there is a whole round behind them to fall back on.
        first_round = 2 if self.kind == "partition" or self.delivery == "some" else 1
        return FaultSchedule(self.kind, counts, targets, self.round or first_round, self.delivery or "none")


@dataclass(frozen=True)
class Fault:
    """One level of a schedule."""

    schedule: FaultSchedule
    struck: Mask  # [members, items]
    says: Codes  # [members, items]: what a struck member answers instead
    reaches: Mask | None = None  # [sender, receiver, items]: who gets a ballot from across the divide

    @property
    def collapses(self) -> bool:
        return self.schedule.kind in ("drop", "partition")

    def alters(self, round: int) -> Mask:
        """Whose reply in this round is replaced by `says`. A partition changes who hears, not what is said."""
        last_ballot = self.schedule.delivery == "some"
        in_force = self.schedule.kind != "partition" and round >= self.schedule.round + last_ballot
        return self.struck if in_force else np.broadcast_to(False, self.struck.shape)
