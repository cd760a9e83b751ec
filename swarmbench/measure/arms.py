"""Running a plan's arms in turn: each member alone, calibration, the swarm, and the swarm at each fault level.

`run` and `verify` both come through here. They differ only in what serves the replies.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from swarmbench.arrays import NO_ANSWER, Codes, Floats, Mask
from swarmbench.errors import InputError
from swarmbench.evidence import Cause, Serve, Trace
from swarmbench.measure import calibration
from swarmbench.measure.control import sample_and_vote
from swarmbench.measure.injection import Injector, strongest_first
from swarmbench.measure.marking import Marker
from swarmbench.measure.sheets import commonest_unreadable, count_causes
from swarmbench.measure.stage import Stage
from swarmbench.measure.transcript import Page, Transcript
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.protocols.answers import AnswerBook
from swarmbench.protocols.budget import Meter
from swarmbench.protocols.faults import Fault, FaultSchedule
from swarmbench.protocols.panel import Panel
from swarmbench.protocols.protocol import Decision, Measure

_LEARNT_DECIMALS = 6  # coarse enough for every machine's logarithm to agree


class NobodyAnsweredError(InputError):
    pass


@dataclass(frozen=True, eq=False)
class SoloArm:
    member: Member
    answers: Codes
    scores: Floats
    cost: Floats
    causes: dict[Cause, int]
    calls: Floats


@dataclass(frozen=True)
class SwarmArm:
    decision: Decision
    scores: Floats
    meter: Meter
    measures: dict[str, Measure]

    def outcomes(self) -> dict[str, Mask]:
        """Which items came out in each way. Dissent is known only where members cast ballots."""
        answers, ballots = (self.decision.answers != NO_ANSWER).sum(axis=0), self.decision.ballots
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
class Arms:
    """Every array covers the measured items only: the split, less any that were held out to learn on."""

    measured: Split
    positions: Sequence[int]  # of the measured items in the whole split
    learnt: dict[str, float]
    members: list[SoloArm]  # in order of id
    baselines: list[SoloArm]
    best_in_swarm: SoloArm  # the single arm under faults, since none can strike a baseline
    swarm: SwarmArm
    ballot_scores: Floats | None  # [members, items], where members revise their answers
    prior_scores: Floats | None  # of what the protocol learnt, with no member asked
    faults: list[FaultArms]
    control: tuple[Member, SwarmArm] | None
    constant: tuple[str, Floats] | None
    traces: list[Trace]
    faultless_sheets: int  # how many of the evidence's sheets came before any fault
    book: AnswerBook

    @property
    def everyone(self) -> list[SoloArm]:
        return [*self.members, *self.baselines]


def run_arms(plan: Plan, split: Split, serve: Serve) -> Arms:
    transcript = Transcript(plan, split, serve)
    _check_scores(list(transcript.solo.values()), plan, split)
    _check_answers([transcript.solo[member.id] for member in plan.members], plan, split)
    held_out, measured = calibration.part(split, plan.protocol.held_out)
    learnt = _Part(plan, split, held_out, transcript).learn() if held_out else {}
    return _Part(plan, split, measured, transcript).measure(learnt)


class _Part:
    """Some of the split's items, with their gold. Protocols get its stage, and never the part itself."""

    def __init__(self, plan: Plan, whole: Split, positions: Sequence[int], transcript: Transcript) -> None:
        self.plan, self.whole, self.positions, self.transcript = plan, whole, positions, transcript
        self.split = replace(whole, items=[whole.items[position] for position in positions])
        self.stage = Stage(plan, self.split, positions, transcript)
        self.marker = Marker(self.split, transcript.book, transcript.allowance)
        self.traces: list[Trace] = []

    def learn(self) -> dict[str, float]:
        learnt = self.plan.protocol.learn(Panel(self.stage, None, None, {}), self.marker.scores)
        return {name: round(float(learnt[name]), _LEARNT_DECIMALS) for name in sorted(learnt)}

    def measure(self, learnt: dict[str, float]) -> Arms:
        plan, book = self.plan, self.transcript.book
        members = list(map(self._alone, self.stage.ids))
        baselines = [self._alone(member.id) for member in plan.baselines]
        best = _best(members)
        swarm = self._together("swarm", None, learnt, members.index(best))
        revised, from_prior = swarm.decision.revised, swarm.decision.from_prior
        faultless_sheets = self.transcript.sheets_served
        injector = Injector(self.split, plan.seed, self.stage, book, self.marker)
        faults = []
        for number, schedule in enumerate(plan.faults, 1):
            row, together, alone = members.index(best), [swarm.scores], [best.scores]
            measures: list[dict[str, Measure]] = [{}]
            for count, fault in injector.levels(schedule):
                arm = self._together(f"fault {number}, {schedule.kind} {count}", fault, learnt, row)
                together.append(arm.scores)
                struck = fault.struck[row] & (schedule.round == 1)  # alone, a member is done after one round
                alone.append(self.marker.scores(np.where(struck, fault.says[row], best.answers)))
                measures.append(arm.measures if plan.protocol.talks else {})
            faults.append(FaultArms(schedule, np.stack(together), np.stack(alone), measures))
        return Arms(
            measured=self.split,
            positions=self.positions,
            learnt=learnt,
            members=members,
            baselines=baselines,
            best_in_swarm=best,
            swarm=swarm,
            ballot_scores=None if revised is None else self.marker.scores(revised),
            prior_scores=None if from_prior is None else self.marker.tied_scores(from_prior),
            faults=faults,
            control=self._control(_best([*members, *baselines]).member, swarm) if plan.control else None,
            constant=self.marker.best_constant(),
            traces=self.traces,
            faultless_sheets=faultless_sheets,
            book=book,
        )

    def _alone(self, name: str) -> SoloArm:
        page, columns = self.transcript.solo[name], self.stage.columns
        answers, causes = page.answers[columns], count_causes(page.sheet, self.positions)
        scores = self.marker.scores(answers)
        return SoloArm(page.member, answers, scores, page.cost[:, columns], causes, page.calls[columns])

    def _together(self, arm: str, fault: Fault | None, learnt: dict[str, float], best_row: int) -> SwarmArm:
        plan = self.plan
        panel = Panel(self.stage, plan.budget, fault, learnt)
        decision = plan.gate.decide(plan.protocol, panel) if plan.gate else plan.protocol.decide(panel)
        scores = self.marker.tied_scores(decision.answers)
        measures = dict(decision.measures)
        for name, alone in decision.solo_measures.items():
            measures[f"{name}_single"] = measures[name]._replace(values=alone[best_row])
            gain = np.subtract(measures[name].values, alone[best_row], dtype=float)
            measures[f"{name}_gain"] = measures[name]._replace(values=gain, unit="difference")
        measures |= {name: Measure(scores, "share", where) for name, where in decision.scored_where.items()}
        if plan.budget:
            measures["budget_exhausted"] = Measure(panel.meter.exhausted, "share")
        for step, entries in decision.traces.items():
            items = sorted(entries)
            self.traces.append(Trace(arm, step, [self.positions[item] for item in items], [entries[i] for i in items]))
        return SwarmArm(decision, scores, panel.meter, measures)

    def _control(self, member: Member, swarm: SwarmArm) -> tuple[Member, SwarmArm]:
        answers, meter = sample_and_vote(member, swarm.meter.calls, self.whole, self.positions, self.transcript)
        return member, SwarmArm(Decision(answers), self.marker.tied_scores(answers), meter, {})


def _best(arms: list[SoloArm]) -> SoloArm:
    return arms[strongest_first([arm.member.id for arm in arms], np.stack([arm.scores for arm in arms]))[0]]


def _check_scores(pages: list[Page], plan: Plan, split: Split) -> None:
    """Scores cannot vote, and arms that are marked in different ways cannot be compared."""
    if split.scoring != "given" and not any(page.sheet.score for page in pages):
        return
    if not plan.outsider:
        raise InputError(f"`{plan.protocol.name}` needs answers, and scores cannot vote; use the `recorded` protocol")
    for page in pages:
        if answered := next(
            (item for item, answer in zip(split.items, page.sheet.answer, strict=True) if answer), None
        ):
            raise InputError(
                f"`{page.member.id}` has an answer but no score for item `{answered.id}`, where scores are given; "
                "give every answer a score, so that both arms are marked alike"
            )


def _check_answers(pages: list[Page], plan: Plan, split: Split) -> None:
    if all((page.answers == NO_ANSWER).all() for page in pages):
        causes = Counter(cause for page in pages for cause in page.sheet.column("why"))
        counts = ", ".join(f"{count:,} {cause}" for cause, count in causes.most_common())
        example = "".join(f', such as "{end}"' for end, _ in commonest_unreadable([page.sheet for page in pages], 1))
        raise NobodyAnsweredError(
            f"no member answered any item ({counts}{example}), so nothing was signed; "
            f"check that the replies suit `{split.scoring}` scoring, and the prompt and max_tokens"
        )
    for page in pages if plan.protocol.needs_confidence else ():
        if (unsure := (page.answers != NO_ANSWER) & np.isnan(page.confidence)).any():
            raise InputError(
                f"`{plan.protocol.name}` needs a confidence with every answer, and `{page.member.id}` gave none "
                f"for item `{split.items[unsure.argmax()].id}`; supply confidences, or choose another protocol"
            )
