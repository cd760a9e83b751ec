"""What happened on each measured item."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from swarmbench.arrays import DECIMALS, NO_ANSWER, Codes, Floats, Mask
from swarmbench.attest.verification import Verified
from swarmbench.calls import SCRIPT, SOLO, Call
from swarmbench.evidence import Evidence, Replies, Sheet
from swarmbench.measure.methods import stop_rule
from swarmbench.plan.limits import Allowance
from swarmbench.plan.plan import Plan
from swarmbench.play.arms import play
from swarmbench.play.driver import finish
from swarmbench.play.episode import SWARM
from swarmbench.play.replay import Place, Replay
from swarmbench.play.results import Results, Rival, SwarmArm
from swarmbench.scoring.referees import MARKING_STEPS
from swarmbench.scoring.written import Work


class Answered(NamedTuple):
    """One arm, item by item."""

    name: str
    role: str  # swarm, member, baseline or control
    answers: list[str]  # blank where there is none, or only a score is known
    scores: Floats
    why_none: list[str]


class LaterCalls(NamedTuple):
    """Some rows of a sheet after the solo step."""

    replies: Replies
    own: bool  # the swarm made them with no fault, rather than under one or for a comparison
    calls: dict[int, Call]  # by row


def answers_by_arm(verified: Verified) -> Iterator[Answered]:
    results, plan = verified.results, verified.artefact.plan
    yield _together(results, plan.name, "swarm", results.swarm)
    sheets = solo_sheets(verified)
    for arm in results.everyone:
        name, causes = arm.member.id, sheets[arm.member.id].column("why")
        role = "baseline" if arm.member in plan.baselines else "member"
        why_none = [causes[position] or "" for position in results.positions]
        yield Answered(name, role, _texts(results, arm.answers), arm.scores, why_none)
    if results.control:
        yield _together(results, results.control.rival.id, "control", results.control.arm)


def best_single(verified: Verified) -> Rival:
    return next(rival for rival in verified.results.rivals if rival.id == verified.artefact.report.best_single.member)


def solo_sheets(verified: Verified) -> dict[str, Sheet]:
    return {member: replies.sheet for member, replies in verified.artefact.evidence.solo().items()}


def notable(verified: Verified) -> dict[str, Mask]:
    """The items that a reader may want to single out. Fixed and broke are against the best single member."""
    swarm = verified.results.swarm
    lead = (swarm.scores - best_single(verified).scores).round(DECIMALS)
    outcomes = {name: found for name, found in swarm.outcomes().items() if name in ("dissent", "no_answer")}
    return {"fixed": lead > 0, "broke": lead < 0, **outcomes}


def later_calls(verified: Verified) -> list[LaterCalls]:
    """Every call on a measured item after the solo step, with its question, in the order of the steps."""
    artefact, measured = verified.artefact, set(verified.results.positions)
    if len(artefact.evidence.replies) == len(artefact.plan.sources):
        return []
    replay = _ReplayThatRemembers(artefact.plan, artefact.evidence)
    finish(play(artefact.plan, artefact.split, replay, Allowance.unlimited(artefact.split), stop_rule))
    found: dict[tuple[bool, int], dict[int, Call]] = defaultdict(dict)
    depth: dict[tuple[bool, int], int] = {}  # the most calls that came before it on any item
    made: Counter[tuple[str, int]] = Counter()
    for (number, row), call in replay.calls.items():
        if call.position in measured:
            group = call.arm == SWARM, number
            found[group][row] = call
            depth[group] = max(depth.get(group, 0), made[call.arm, call.position])
            made[call.arm, call.position] += 1
    in_order = sorted(found, key=lambda group: (not group[0], depth[group]))
    return [LaterCalls(artefact.evidence.replies[number], own, found[own, number]) for own, number in in_order]


class _ReplayThatRemembers(Replay):
    def __init__(self, plan: Plan, evidence: Evidence) -> None:
        super().__init__(plan, evidence)
        self.calls: dict[Place, Call] = {}

    def locate(self, call: Call) -> Place | None:
        place = super().locate(call)
        if place and call.step not in (SOLO, SCRIPT, *MARKING_STEPS):
            self.calls.setdefault(place, call)
        return place


def _together(results: Results, name: str, role: str, arm: SwarmArm) -> Answered:
    tied = zip(*(_texts(results, row) for row in arm.answers), strict=True)
    answers = [" | ".join(sorted(filter(None, texts))) for texts in tied]
    silent = (arm.answers == NO_ANSWER).all(axis=0)
    return Answered(name, role, answers, arm.scores, ["undecided" if none else "" for none in silent.tolist()])


def _texts(results: Results, answers: Codes) -> list[str]:
    return [Work.of(results.book.text(code) or "").shown() for code in answers.tolist()]
