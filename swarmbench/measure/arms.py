"""Running a plan's arms in turn: each member alone, the swarm, and the swarm at each fault level.

`run` and `verify` both come through here. They differ only in what serves the replies.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes, Floats
from swarmbench.errors import InputError
from swarmbench.evidence import SOLO, Cause, Request, Serve, Sheet
from swarmbench.measure import costs
from swarmbench.measure.injection import Injector, strongest_first
from swarmbench.measure.marking import Marker
from swarmbench.measure.sheets import commonest_unreadable, count_causes
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan
from swarmbench.plan.prompts import questions_of
from swarmbench.plan.split import Split
from swarmbench.protocols.answers import AnswerBook
from swarmbench.protocols.budget import Meter
from swarmbench.protocols.faults import FaultSchedule
from swarmbench.protocols.panel import Ballots, Panel, Seats
from swarmbench.protocols.protocol import Decision


class NobodyAnsweredError(InputError):
    pass


@dataclass(frozen=True)
class SoloArm:
    member: Member
    sheet: Sheet
    answers: Codes
    scores: Floats
    cost: Floats


@dataclass(frozen=True)
class SwarmArm:
    decision: Decision
    scores: Floats
    meter: Meter


@dataclass(frozen=True)
class FaultArms:
    """Scores are [levels, items], starting with no fault."""

    schedule: FaultSchedule
    swarm: Floats
    single: Floats


@dataclass(frozen=True)
class Arms:
    members: list[SoloArm]  # in order of id
    baselines: list[SoloArm]
    swarm: SwarmArm
    faults: list[FaultArms]
    best_in_swarm: SoloArm  # the single arm under faults, since none can strike a baseline
    constant: tuple[str, Floats]
    book: AnswerBook

    @property
    def everyone(self) -> list[SoloArm]:
        return [*self.members, *self.baselines]


def run_arms(plan: Plan, split: Split, serve: Serve) -> Arms:
    book = AnswerBook()
    marker = Marker(split, book)
    sheets = serve([Request(member.id, SOLO, range(len(split.items))) for member in plan.everyone])
    solo = []
    for member, sheet in zip(plan.everyone, sheets, strict=True):
        answers = book.codes(sheet.answer)
        solo.append(SoloArm(member, sheet, answers, marker.scores(answers), costs.recorded_cost(member, sheet)))
    members = sorted(solo[: len(plan.members)], key=lambda arm: arm.member.id)
    _check_answers(members, plan, split)

    seats = _seat(members, plan, split)
    panel = Panel(seats, plan.budget)
    decision = plan.protocol.decide(panel)
    swarm = SwarmArm(decision, marker.tied_scores(decision.answers), panel.meter)

    best = strongest_first(seats.ids, np.stack([arm.scores for arm in members]))[0]
    injector = Injector(split, plan.seed, seats, book, marker)
    faults = []
    for schedule in plan.faults:
        together, alone = [swarm.scores], [members[best].scores]
        for fault in injector.levels(schedule):
            together.append(marker.tied_scores(plan.protocol.decide(Panel(seats, plan.budget, fault)).answers))
            alone.append(marker.scores(np.where(fault.struck[best], fault.says[best], members[best].answers)))
        faults.append(FaultArms(schedule, np.stack(together), np.stack(alone)))
    return Arms(members, solo[len(members) :], swarm, faults, members[best], marker.best_constant(), book)


def _seat(arms: list[SoloArm], plan: Plan, split: Split) -> Seats:
    ids = [arm.member.id for arm in arms]

    @cache
    def worst_cost(row: int) -> Floats:
        member = arms[row].member
        request = Request(member.id, SOLO, range(len(split.items)))
        return costs.worst_cost(member, questions_of(request, member, split))

    return Seats(
        ids=ids,
        listed=[ids.index(member.id) for member in plan.members],
        weights=np.array([arm.member.weight for arm in arms], float),
        solo=Ballots(
            np.stack([arm.answers for arm in arms]),
            np.stack([costs.numbers(arm.sheet, "confidence") for arm in arms]),
        ),
        cost=lambda row: arms[row].cost,
        worst_cost=worst_cost,
    )


def _check_answers(members: list[SoloArm], plan: Plan, split: Split) -> None:
    if all((arm.answers == NO_ANSWER).all() for arm in members):
        causes: Counter[Cause] = sum((Counter(count_causes(arm.sheet)) for arm in members), Counter())
        counts = ", ".join(f"{count:,} {cause}" for cause, count in causes.most_common())
        example = "".join(f', such as "{end}"' for end, _ in commonest_unreadable([arm.sheet for arm in members], 1))
        raise NobodyAnsweredError(
            f"no member answered any item ({counts}{example}), so nothing was signed; "
            f"check that the replies suit `{split.scoring}` scoring, and the prompt and max_tokens"
        )
    for arm in members if plan.protocol.needs_confidence else ():
        unsure = (arm.answers != NO_ANSWER) & np.isnan(costs.numbers(arm.sheet, "confidence"))
        if unsure.any():
            raise InputError(
                f"`{plan.protocol.name}` needs a confidence with every answer, and `{arm.member.id}` gave none "
                f"for item `{split.items[unsure.argmax()].id}`; supply confidences, or choose another protocol"
            )
