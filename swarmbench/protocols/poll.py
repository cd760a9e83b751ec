"""What a vote is written against: the members' solo answers in one arm, on every item at once.

Arrays are [members, items], with the members in order of id.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes, Floats, Mask
from swarmbench.protocols.budget import Bill, Budget, Meter
from swarmbench.protocols.faults import Fault
from swarmbench.protocols.protocol import Protocol, Unit


@dataclass(frozen=True)
class Voters:
    ids: Sequence[str]
    listed: Sequence[int]  # the seats in the order of the swarm file
    weights: Floats
    answers: Codes
    confidence: Floats  # NaN where there is none
    rating: Floats  # likewise
    costs: Sequence[Bill]  # for each seat
    worst_cost: Callable[[int], Floats]  # the most tokens and dollars that a seat's calls could have taken


class Poll:
    """It applies the arm's fault and the budget, and meters the answers that are used."""

    def __init__(self, voters: Voters, budget: Budget | None = None, fault: Fault | None = None) -> None:
        self.voters = voters
        self.size, self.items = voters.answers.shape
        self.meter = Meter(self.items, budget)
        self.open = np.ones(self.items, bool)  # the items that are the swarm's to answer; a gate closes the rest
        self.confidence = voters.confidence
        self.asked = np.zeros(voters.answers.shape, bool)
        self._answers, self._is_faulted = voters.answers, fault is not None
        if fault:
            self._answers = np.where(fault.alters(1), fault.says, voters.answers)
            # A faulted member is as sure as it was when healthy; wholly sure, if it had no confidence then.
            self.confidence = np.where(fault.alters(1) & np.isnan(voters.confidence), 1.0, voters.confidence)

    def ballots(self) -> Codes:
        return np.stack([self.ask(seat, self.open) for seat in range(self.size)])

    def ask(self, seat: int, wanted: Mask, *, in_turn: bool = False) -> Codes:
        """One member's answers to the wanted items, as far as the budget goes; `in_turn` if it waits for the last."""
        asked, worst = wanted & self.open, None
        if self.meter.budget:
            worst = self.voters.worst_cost(seat)
            asked = self.meter.reserve(asked, worst)
        if self.meter.budget or not self._is_faulted:  # a faulted arm's cost is not reported
            self.meter.settle(asked, self.voters.costs[seat], worst, in_turn=in_turn)
        self.asked[seat] |= asked
        return np.where(asked, self._answers[seat], NO_ANSWER)


class Measure(NamedTuple):
    """Something that a protocol counts on each item. The report gives its mean."""

    values: Floats | Mask
    unit: Unit = "number"
    where: Mask | None = None  # the items that it applies to, if not all


@dataclass(frozen=True)
class Decisions:
    """What a swarm decided on every item."""

    answers: Codes  # [any, items]: an item's distinct tied answers, among NO_ANSWERs
    ballots: Codes | None = None  # each member's last word
    measures: dict[str, Measure] = field(default_factory=dict)
    picked: Mask | None = None  # the ballots that it chose, if it chose replies and not just an answer


class Vote(Protocol, frozen=True):
    def decide(self, poll: Poll, learnt: Mapping[str, float]) -> Decisions:
        raise NotImplementedError

    def learn(self, poll: Poll, mark: Callable[[Codes], Floats]) -> dict[str, float]:
        """From the calibration items, what `decide` is to be given as `learnt`."""
        return {}
