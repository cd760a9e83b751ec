"""Every arm's marks and costs, item by item: all that a method needs to make a report."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from swarmbench.arrays import DECIMALS, NO_ANSWER, Codes, Floats, Mask
from swarmbench.calls import Cause
from swarmbench.evidence import Trace
from swarmbench.plan.member import Member
from swarmbench.plan.split import Split
from swarmbench.play.costs import CostUnit
from swarmbench.play.looks import Look, Stop
from swarmbench.protocols.budget import Bill, Meter
from swarmbench.protocols.faults import FaultSchedule
from swarmbench.protocols.poll import Measure
from swarmbench.scoring.answers import AnswerBook
from swarmbench.scoring.marking import Marker


@dataclass(frozen=True, eq=False)
class SoloArm:
    member: Member
    answers: Codes
    ballots: Codes  # its answers as they vote; see `Marker.group`
    confidence: Floats
    rating: Floats
    scores: Floats
    missing: Mask  # where it gave no answer, and that was not itself a failed attempt
    causes: dict[Cause, int]
    cost: Bill

    @property
    def id(self) -> str:
        return self.member.id


@dataclass(frozen=True, eq=False)
class Rival:
    """A member or a baseline alone. With several seats it is one model, and each figure is its samples' mean."""

    id: str
    seats: list[SoloArm]

    @property
    def member(self) -> Member:
        return self.seats[0].member

    @cached_property
    def scores(self) -> Floats:
        return self.mean(lambda arm: arm.scores)

    @cached_property
    def cost(self) -> Bill:
        return self.mean(lambda arm: arm.cost)

    def mean(self, figure: Callable[[SoloArm], Floats | Mask]) -> Floats:
        first, *others = (np.asarray(figure(arm), float) for arm in self.seats)
        return sum(others, first) / len(self.seats) if others else first


Ranked = TypeVar("Ranked", SoloArm, Rival)


class RoleArm(NamedTuple):
    """What one member, or one role in a program, did for the swarm on each item."""

    id: str
    cost: Bill
    overturned: Floats | None  # the mark that the swarm lost by it; None where answers on the way were not marked
    rescued: Floats | None


class RoundArm(NamedTuple):
    round: int
    scores: Floats  # of a vote after it
    marks: Floats  # [members, items]: of each one's last readable answer
    missing: Mask


@dataclass(frozen=True)
class SwarmArm:
    answers: Codes  # [any, items]: an item's distinct tied answers, among NO_ANSWERs
    ballots: Codes | None  # [members, items]: each member's last word, where members cast ballots
    scores: Floats
    meter: Meter
    measures: dict[str, Measure]
    asked: Set[str] = frozenset()  # the members whose replies it used
    used: Mask | None = None  # [members, items]: the solo replies that a vote or a gate took

    def outcomes(self) -> dict[str, Mask]:
        """Which items came out in each way."""
        answers, ballots = (self.answers != NO_ANSWER).sum(axis=0), self.ballots
        outcomes = {
            "right": (answers == 1) & (self.scores == 1),
            "partial": (answers == 1) & is_fractional(self.scores),
            "wrong": (answers == 1) & (self.scores == 0),
            "tied": answers > 1,
            "no_answer": answers == 0,
        }
        if ballots is not None:
            outcomes["dissent"] = ((ballots != NO_ANSWER) & (ballots != ballots.max(axis=0))).any(axis=0)
        return outcomes


class GivenScores(NamedTuple):
    """Those that came with recorded answers."""

    scores: int
    disagreeing: int | None  # with the split's own scoring, if it has one
    taken: bool


class ControlArm(NamedTuple):
    rival: Rival
    matched_on: CostUnit
    arm: SwarmArm


@dataclass(frozen=True)
class FaultArms:
    """Scores are [levels, items], starting with no fault."""

    schedule: FaultSchedule
    swarm: Floats
    single: Floats
    measures: list[dict[str, Measure]]
    struck: list[Mask]  # [targets, items], for each level above zero


@dataclass(frozen=True)
class Results:
    """Every array covers the measured items only: the split, less any that were held out to learn on."""

    measured: Split
    positions: Sequence[int]  # of the measured items in the whole split
    learnt: dict[str, float]
    members: list[SoloArm]  # in order of id
    baselines: list[SoloArm]
    rivals: list[Rival]  # as `everyone` is ordered
    best_in_swarm: Rival  # the single arm under faults, since none can strike a baseline
    swarm: SwarmArm
    last_ballots: tuple[Floats, Mask] | None  # [revisers, items]: their marks, and where they never answered
    prior_scores: Floats | None  # of what the protocol learnt, with no member asked
    unused: list[str]  # members whom the swarm never asked; dropping them costs nothing, which flattens a slope
    faults: list[FaultArms]
    control: ControlArm | None
    constant: tuple[str, Floats] | None
    given: GivenScores | None
    traces: list[Trace]
    book: AnswerBook
    marker: Marker
    roles: list[RoleArm]
    rounds: list[RoundArm]
    tools_for: Set[str]  # the models that were also measured inside a program that works alone
    only_swarm_writes: bool  # the checker wants files, and no rival is a program
    look: Look | None = None  # where the plan lets it stop early
    stopped: Stop | None = None

    @property
    def everyone(self) -> list[SoloArm]:
        return [*self.members, *self.baselines]

    @property
    def takes_given_scores(self) -> bool:
        return self.given is not None and self.given.taken

    def has_fractional_marks(self) -> bool:
        """A tie's share is not a mark, so each tied answer is looked at by itself."""
        together = [self.swarm, self.control.arm] if self.control else [self.swarm]
        marks = chain((arm.scores for arm in self.everyone), (self.marker.scores(arm.answers) for arm in together))
        return any(is_fractional(each).any() for each in marks)


def is_fractional(marks: Floats) -> Mask:
    return (marks > 0) & (marks < 1)


def strongest_first(arms: Sequence[Ranked]) -> list[Ranked]:
    return sorted(arms, key=lambda arm: (-np.round(arm.scores.mean(), DECIMALS), arm.id))
