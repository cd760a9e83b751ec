"""Every arm's marks and costs, item by item: all that a method needs to make a report."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from swarmbench.arrays import DECIMALS, NO_ANSWER, Codes, Floats, Mask
from swarmbench.calls import Cause
from swarmbench.evidence import Trace
from swarmbench.plan.member import Member
from swarmbench.plan.split import Split
from swarmbench.protocols.budget import Meter
from swarmbench.protocols.faults import FaultSchedule
from swarmbench.protocols.poll import Measure
from swarmbench.scoring.answers import AnswerBook
from swarmbench.scoring.marking import Marker


@dataclass(frozen=True, eq=False)
class SoloArm:
    member: Member
    answers: Codes
    confidence: Floats
    scores: Floats
    causes: dict[Cause, int]
    calls: Floats
    cost: Floats


@dataclass(frozen=True)
class SwarmArm:
    answers: Codes  # [any, items]: an item's distinct tied answers, among NO_ANSWERs
    ballots: Codes | None  # [members, items]: each member's last word, where members cast ballots
    scores: Floats
    meter: Meter
    measures: dict[str, Measure]

    def outcomes(self) -> dict[str, Mask]:
        """Which items came out in each way."""
        answers, ballots = (self.answers != NO_ANSWER).sum(axis=0), self.ballots
        outcomes = {
            "right": (answers == 1) & (self.scores == 1),
            "wrong": (answers == 1) & (self.scores < 1),
            "tied": answers > 1,
            "no_answer": answers == 0,
        }
        if ballots is not None:
            outcomes["dissent"] = ((ballots != NO_ANSWER) & (ballots != ballots.max(axis=0))).any(axis=0)
        return outcomes


@dataclass(frozen=True)
class FaultArms:
    """Scores are [levels, items], starting with no fault."""

    schedule: FaultSchedule
    swarm: Floats
    single: Floats
    measures: list[dict[str, Measure]]


@dataclass(frozen=True)
class Results:
    """Every array covers the measured items only: the split, less any that were held out to learn on."""

    measured: Split
    positions: Sequence[int]  # of the measured items in the whole split
    learnt: dict[str, float]
    members: list[SoloArm]  # in order of id
    baselines: list[SoloArm]
    best_in_swarm: SoloArm  # the single arm under faults, since none can strike a baseline
    swarm: SwarmArm
    ballot_scores: Floats | None  # [revisers, items], where members revise their answers
    prior_scores: Floats | None  # of what the protocol learnt, with no member asked
    members_unused: bool  # by a program; dropping them costs nothing, which flattens a fault's slope
    faults: list[FaultArms]
    control: tuple[Member, SwarmArm] | None
    constant: tuple[str, Floats] | None
    traces: list[Trace]
    book: AnswerBook
    marker: Marker

    @property
    def everyone(self) -> list[SoloArm]:
        return [*self.members, *self.baselines]


def strongest_first(arms: Sequence[SoloArm]) -> list[SoloArm]:
    return sorted(arms, key=lambda arm: (-np.round(arm.scores.mean(), DECIMALS), arm.member.id))
