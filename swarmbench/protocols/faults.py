"""Fault schedules, and what a fault does to the members that it strikes."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from swarmbench.arrays import Codes, Mask
from swarmbench.schema import Count, PositiveCount, Record, SparseRecord

Kind = Literal["drop", "garble", "collude", "partition", "stall"]
Targets = Literal["random", "strongest"] | list[str]
Delivery = Literal["none", "some"]  # whom a lost member's last ballot reaches, across the divide
MOST_DEFAULT_LEVELS = 5


class FaultSchedule(Record, frozen=True):
    kind: Kind
    counts: list[Count]
    targets: Targets
    round: PositiveCount  # it strikes in this round, and lasts
    delivery: Delivery

    @property
    def needs_answers(self) -> bool:
        """Whether it is aimed or worded by the members' solo answers, and so must wait for them all."""
        return self.targets == "strongest" or self.kind in ("garble", "collude")


class FaultSpec(SparseRecord, frozen=True):
    """A schedule as a swarm file gives it."""

    kind: Kind
    counts: list[Count] | None = None
    targets: str | list[str] | None = None
    round: PositiveCount | None = None
    delivery: Delivery | None = None

    def resolve(self, members: int) -> FaultSchedule:
        targets: Targets
        match self.targets:
            case None | "random":
                targets = "random"
            case "strongest":
                targets = "strongest"
            case named:
                targets = [named] if isinstance(named, str) else named
        most = len(targets) if isinstance(targets, list) else max(members // 2, 1)
        steps = MOST_DEFAULT_LEVELS - 1
        spread = [(step * most + steps // 2) // steps for step in range(MOST_DEFAULT_LEVELS)]
        counts = sorted({0, *(spread if self.counts is None else self.counts)})
        # Survivors can disagree only once there is a whole round behind them to fall back on.
        first_round = 2 if self.kind == "partition" or self.delivery == "some" else 1
        return FaultSchedule(self.kind, counts, targets, self.round or first_round, self.delivery or "none")


@dataclass(frozen=True)
class Fault:
    """One level of a schedule. Arrays are [members, items], but where a program has roles, `struck` is by role."""

    schedule: FaultSchedule
    struck: Mask
    says: Codes  # what a struck member answers instead

    def is_in_force(self, round: int) -> bool:
        """Whether `says` replaces the struck members' replies. A partition changes who hears, not what is said."""
        last_ballot = self.schedule.delivery == "some"
        return self.schedule.kind != "partition" and round >= self.schedule.round + last_ballot

    def alters(self, round: int) -> Mask:
        return self.struck if self.is_in_force(round) else np.broadcast_to(False, self.struck.shape)

    def alone(self, target: int, seat: int, answers: Codes) -> Codes:
        """A member's answers when it works alone, and so has nobody to be cut off from and only one round."""
        if self.schedule.kind == "partition" or self.schedule.round > 1:
            return answers
        return np.where(self.struck[target], self.says[seat], answers)


class Collapse(NamedTuple):
    """A crash or a partition, as it strikes one item."""

    round: int
    lost: Set[str]
    crashed: bool  # the lost are dead, as opposed to out of reach
    delivered: Set[tuple[str, str]]  # (sender, receiver): the ballots that cross the divide
