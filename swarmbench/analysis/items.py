"""What happened on each measured item."""

import typing
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from swarmbench.arrays import DECIMALS, NO_ANSWER, Codes, Floats, Mask
from swarmbench.attest.artefact import Artefact
from swarmbench.attest.verification import Verified
from swarmbench.calls import SCRIPT, SOLO, Call, Reply
from swarmbench.evidence import Evidence, Replies, Sheet
from swarmbench.measure.methods import stop_rule
from swarmbench.plan.limits import Allowance
from swarmbench.plan.plan import Plan
from swarmbench.play.arms import play
from swarmbench.play.driver import finish
from swarmbench.play.episode import SWARM
from swarmbench.play.replay import Place, Replay
from swarmbench.play.results import Results, Rival, SwarmArm
from swarmbench.protocols.budget import UNITS, Bill
from swarmbench.scoring import scorer_for
from swarmbench.scoring.referees import MARKING_STEPS
from swarmbench.scoring.written import Work
from swarmbench.spool import Spool, Spooled


class Answered(NamedTuple):
    """One arm, item by item."""

    name: str
    role: str  # swarm, member, baseline or control
    answers: list[str]  # blank where there is none, or only a score is known
    scores: Floats
    why_none: list[str]
    cost: Bill


class LaterCall(NamedTuple):
    """A row of a sheet after the solo step."""

    replies: Replies
    row: int
    prompt: Spooled | None  # kept only for the swarm's own
    down: tuple[str, ...]  # for a program: whom a fault struck
    fault: str

    @property
    def own(self) -> bool:
        """Whether the swarm made it with no fault, rather than under one or for a comparison."""
        return self.prompt is not None


class Measured(typing.Protocol):
    """A run that has just ended, or one that has been verified."""

    @property
    def artefact(self) -> Artefact: ...

    @property
    def results(self) -> Results: ...


COLUMNS = ("item", "repeat", "topic", "cluster", "gold", "arm", "role", "answer", "score", "why_no_answer", *UNITS)


def rows(run: Measured) -> Iterator[tuple[Any, ...]]:
    """The COLUMNS of each measured item and arm. What is unknown is None."""
    results, repeats = run.results, run.artefact.plan.repeats or 1
    by_item = zip(*map(_cells, answers_by_arm(run)), strict=True)
    for position, item, gold, arms in zip(
        results.positions, results.measured.items, results.marker.gold, by_item, strict=True
    ):
        about = item.id, position % repeats + 1, item.topic, item.cluster, gold or item.answer or None
        yield from (about + cells for cells in arms)


def _cells(arm: Answered) -> Iterator[tuple[Any, ...]]:
    amounts = np.where(np.isnan(arm.cost), None, arm.cost)  # type: ignore[call-overload]
    answers, causes = ((text or None for text in texts) for texts in (arm.answers, arm.why_none))
    return zip(repeat(arm.name), repeat(arm.role), answers, arm.scores.tolist(), causes, *amounts)


def answers_by_arm(verified: Measured) -> Iterator[Answered]:
    results, plan = verified.results, verified.artefact.plan
    yield _together(results, plan.name, "swarm", results.swarm)
    sheets = solo_sheets(verified)
    for arm in results.everyone:
        name, causes = arm.member.id, sheets[arm.member.id].column("why")
        role = "baseline" if arm.member in plan.baselines else "member"
        why_none = [causes[position] or "" for position in results.positions]
        yield Answered(name, role, _texts(results, arm.answers), arm.scores, why_none, arm.cost)
    if results.control:
        yield _together(results, results.control.rival.id, "control", results.control.arm)


def best_single(verified: Verified) -> Rival:
    return next(rival for rival in verified.results.rivals if rival.id == verified.artefact.report.best_single.member)


def solo_sheets(verified: Measured) -> dict[str, Sheet]:
    return {member: replies.sheet for member, replies in verified.artefact.evidence.solo().items()}


def notable(verified: Verified) -> dict[str, Mask]:
    """The items that a reader may want to single out. Fixed and broke are against the best single member."""
    swarm = verified.results.swarm
    lead = (swarm.scores - best_single(verified).scores).round(DECIMALS)
    outcomes = {name: found for name, found in swarm.outcomes().items() if name in ("dissent", "no_answer")}
    return {"fixed": lead > 0, "broke": lead < 0, **outcomes}


def later_calls(verified: Verified) -> dict[int, list[LaterCall]]:
    """By measured item's position: every call after the solo step, in the order in which they were made."""
    artefact = verified.artefact
    if all(sheet.step in (SOLO, *MARKING_STEPS) for sheet in artefact.evidence.sheets):
        return {}
    replay = _ReplayThatRemembers(artefact.plan, artefact.evidence)
    finish(play(artefact.plan, artefact.split, replay, Allowance.unlimited(artefact.split), stop_rule))
    return {position: list(replay.calls[position].values()) for position in verified.results.positions}


class _ReplayThatRemembers(Replay):
    def __init__(self, plan: Plan, evidence: Evidence) -> None:
        super().__init__(plan, evidence)
        self.calls: dict[int, dict[Place, LaterCall]] = defaultdict(dict)
        self._prompts = Spool()  # they quote replies, and so are longer than all of those together

    def locate(self, call: Call) -> Place | None:
        place, question = super().locate(call), call.question
        if place and call.step not in (SOLO, SCRIPT, *MARKING_STEPS) and place not in self.calls[call.position]:
            prompt = self._prompts.put(question.prompt.encode()) if call.arm == SWARM else None
            self.calls[call.position][place] = LaterCall(
                self.evidence.replies[place[0]], place[1], prompt, question.down, question.fault
            )
        return place


class RefereeReplies(Replay):
    """What a checker or grader said of an answer. It is asked again, and the evidence replies."""

    def __init__(self, verified: Verified) -> None:
        artefact = verified.artefact
        super().__init__(artefact.plan, artefact.evidence)
        self._scorer = scorer_for(artefact.plan, artefact.split, self.reader, self, Allowance.unlimited(artefact.split))
        self._last = ""

    def on(self, position: int, answer: str) -> str:
        """The answer must be one that was marked."""
        assert self._scorer
        finish(self._scorer.mark([(position, answer)]))
        return self._last

    async def replies(self, calls: Sequence[Call]) -> list[Reply]:
        replies = await super().replies(calls)
        self._last = replies[-1].text or ""
        return replies


def _together(results: Results, name: str, role: str, arm: SwarmArm) -> Answered:
    tied = zip(*(_texts(results, row) for row in arm.answers), strict=True)
    answers = [" | ".join(sorted(filter(None, texts))) for texts in tied]
    silent = (arm.answers == NO_ANSWER).all(axis=0)
    why_none = ["undecided" if none else "" for none in silent.tolist()]
    return Answered(name, role, answers, arm.scores, why_none, arm.meter.spent)


def _texts(results: Results, answers: Codes) -> list[str]:
    codes = answers.tolist()
    shown = {code: Work.of(results.book.text(code) or "").shown() for code in set(codes)}
    return [shown[code] for code in codes]
