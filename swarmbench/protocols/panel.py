"""A protocol's whole view of a run: members who can be asked, and no gold answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes, Floats, Mask
from swarmbench.protocols.budget import Budget, Meter
from swarmbench.protocols.faults import Fault


class Ballots(NamedTuple):
    """Both arrays are [members, items]."""

    answers: Codes
    confidence: Floats  # NaN where there is none


@dataclass(frozen=True)
class Seats:
    """The swarm's members and their solo replies.

    Rows are in order of id, so that a member's place in the swarm file can change nothing by accident.
    """

    ids: Sequence[str]
    listed: Sequence[int]  # the rows in the order of the swarm file
    weights: Floats
    solo: Ballots
    cost: Callable[[int], Floats]  # a row's solo calls, as a Meter counts them
    worst_cost: Callable[[int], Floats]


class Panel:
    """Serves one arm: applies its fault to what members say, and meters the calls that it uses."""

    def __init__(self, seats: Seats, budget: Budget | None, fault: Fault | None = None) -> None:
        self.seats = seats
        self.size, self.items = seats.solo.answers.shape
        self.meter = Meter(self.items, budget)
        self._solo = seats.solo
        if fault:
            self._solo = Ballots(fault.answers(self._solo.answers), fault.confidence(self._solo.confidence))

    def solo(self) -> Ballots:
        """What every member answers alone."""
        everywhere = np.ones(self.items, bool)
        answers = np.stack([self.solo_answers(row, everywhere) for row in range(self.size)])
        return Ballots(answers, self._solo.confidence)

    def solo_answers(self, row: int, wanted: Mask) -> Codes:
        """What one member answers alone, on the wanted items that the budget allows."""
        worst = self.seats.worst_cost(row) if self.meter.budget else None
        asked = wanted if worst is None else self.meter.reserve(wanted, worst)
        self.meter.settle(asked, self.seats.cost(row), worst)
        return np.where(asked, self._solo.answers[row], NO_ANSWER)
