"""What a run would do and cost, found by rehearsing it with stand-in replies. Nothing is called."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any

import msgspec
from msgspec.structs import replace

from swarmbench import canonical
from swarmbench.calls import FAILED, SOLO, Call, Question, Reply
from swarmbench.evidence import Pair
from swarmbench.measure.power import smallest_visible_uplift
from swarmbench.members.callees import key_routes
from swarmbench.members.hosted.dialects import describe_request
from swarmbench.plan.limits import MOST_SAMPLES, Allowance
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan
from swarmbench.play.arms import play
from swarmbench.play.control import SAMPLE
from swarmbench.play.costs import dollars_of
from swarmbench.play.driver import finish
from swarmbench.play.results import Results
from swarmbench.play.script import OutOfRoundsError
from swarmbench.play.sheets import Recorder
from swarmbench.protocols.budget import Budget
from swarmbench.protocols.conversation import Episode
from swarmbench.protocols.own import Answer, Code
from swarmbench.reading import LETTERED
from swarmbench.runs.offline import OfflineDriver, cannot_replay
from swarmbench.runs.options import Options
from swarmbench.runs.planning import Setup
from swarmbench.schema import SAFE_INTEGER
from swarmbench.scoring.referees import GRADES, MARKING_STEPS

SUPPOSED_REPLY_TOKENS = 500
_CHARACTERS_PER_TOKEN = 4
_STAND_IN = "\N{OBJECT REPLACEMENT CHARACTER}"  # marks each reply that a later prompt quotes


@dataclass
class Foreseen:
    calls: int = 0
    estimated_dollars: float | None = 0.0  # None is unknown
    most_dollars: float | None = 0.0
    program_runs: int = 0  # their calls cannot be foreseen, and are not among `calls`
    solo: int = 0  # of the calls and runs together

    def add_program_run(self) -> None:
        self.program_runs += 1
        self.estimated_dollars = self.most_dollars = None

    def add(self, estimated: float | None, most: float | None) -> None:
        self.calls += 1
        self.estimated_dollars = _plus(self.estimated_dollars, estimated)
        self.most_dollars = _plus(self.most_dollars, most)

    def include(self, other: "Foreseen") -> None:
        for part in fields(Foreseen):
            setattr(self, part.name, _plus(getattr(self, part.name), getattr(other, part.name)))


@dataclass
class ByLook(Foreseen):
    """All that is spent by an early look. Faults and the control come on top, on the items seen."""

    items: int = 0


@dataclass
class Forecast(Foreseen):
    plan_digest: str = ""
    items: int = 0
    found: int = 0  # replies in the store, which are not among `calls`
    smallest_uplift: float = 1.0
    depends_on_replies: bool = False
    may_be_more: bool = False  # a control, or a user's protocol, may make more calls than those counted
    members: dict[str, Foreseen] = field(default_factory=dict)
    looks: list[ByLook] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    first_request: dict[str, Any] | None = None


def rehearse(
    setup: Setup, options: Options, is_new: Callable[[Call], bool] = lambda _: True
) -> tuple[Forecast, Results]:
    """Play the plan with a stand-in for each reply that a run would have to pay for. Only new calls are counted."""
    rehearsal, split = _Rehearsal(setup, options, is_new), setup.split
    # Stand-in replies are long, and would use up a budget sooner than real ones.
    plan = replace(setup.plan, budget=setup.plan.budget and Budget(tokens=SAFE_INTEGER))
    with _finder(setup, rehearsal.forecast, is_new) as find:
        driver = _RehearsalDriver(
            setup, Recorder(plan, split, setup.reader, setup.whole_sheets), find, rehearsal.stand_ins
        )
        results = finish(play(plan, split, driver, Allowance.unlimited(split), rehearsal.note_look))
    rehearsal.forecast.items = len(results.measured.once().items)
    rehearsal.forecast.smallest_uplift = smallest_visible_uplift(max(results.measured.units()) + 1)
    return rehearsal.forecast, results


@contextmanager
def _finder(
    setup: Setup, forecast: Forecast, is_new: Callable[[Call], bool]
) -> Iterator[Callable[[Call], Reply | None]]:
    """It looks in the store too, but makes none if there is none."""
    from swarmbench.store.database import Store, store_path
    from swarmbench.store.journals import journal_paths
    from swarmbench.store.run import StoredRun

    def reused(call: Call) -> Reply | None:
        reply = setup.find_reused(call)
        return None if reply and reply.why == FAILED and call.member in setup.callees else reply  # it is asked again

    if not (setup.callees and (store_path().exists() or journal_paths())):
        yield reused
        return
    with Store() as store:
        stored = StoredRun(store, setup.plan, setup.split, setup.callees)

        def find(call: Call) -> Reply | None:
            if (reply := reused(call)) or call.member not in setup.callees:
                return reply
            reply = stored.find(call, stored.address(call))
            forecast.found += reply is not None and is_new(call)
            return reply

        yield find


class _RehearsalDriver(OfflineDriver):
    def code_for(self, script: Call) -> Code | None:
        if not (code := super().code_for(script)):
            return None

        async def until_its_limit(episode: Episode) -> Answer:
            """Stand-ins may never agree."""
            try:
                return await code(episode)
            except OutOfRoundsError:
                return None

        return until_its_limit

    async def compare(self, pairs: Sequence[Pair]) -> list[bool | None]:
        return [self._setup.known.get(pair, False) for pair in pairs]  # comparing costs nothing, but takes time


class _Rehearsal:
    def __init__(self, setup: Setup, options: Options, is_new: Callable[[Call], bool]) -> None:
        self._setup, self._options, self._is_new = setup, options, is_new
        longest = max(member.max_tokens or SUPPOSED_REPLY_TOKENS for member in setup.plan.sources)
        self._quoted_tokens = min(longest, SUPPOSED_REPLY_TOKENS)
        self._listed = [member.id for member in setup.plan.members]
        self.forecast = Forecast(
            plan_digest=canonical.digest(setup.plan),
            keys=key_routes(setup.callees),
            may_be_more=setup.plan.control or bool(setup.code),
        )

    def note_look(self, _: Plan, results: Results) -> None:
        """A rule that never stops."""
        so_far = (getattr(self.forecast, each.name) for each in fields(Foreseen))
        self.forecast.looks.append(ByLook(*so_far, items=len(results.measured.once().items)))  # type: ignore[misc]

    def stand_ins(self, calls: Sequence[Call]) -> Iterator[Reply]:
        forecast = self.forecast
        if uncalled := [call for call in calls if call.member not in self._setup.callees]:
            cannot_replay(self._options, uncalled)
        for call in calls:
            member = self._setup.callees[call.member].member
            reply, most = self._stand_in(member, call), self._most_dollars(member, call)
            for bill in (forecast, forecast.members.setdefault(member.id, Foreseen())) if self._is_new(call) else ():
                bill.solo += call.step == SOLO
                if member.runs_program:
                    bill.add_program_run()
                else:
                    bill.add(dollars_of(member, reply) if _is_priced(member) else None, most)
            forecast.first_request = forecast.first_request or self._describe(member.id, call.question)
            forecast.depends_on_replies |= call.step != SOLO and not member.runs_program
            yield reply

    def _most_dollars(self, member: Member, call: Call) -> float | None:
        # Any member may turn out to be the one that the control samples.
        callable_members = (
            [each for each in self._setup.plan.everyone if each.can_be_sampled]
            if call.step.startswith(SAMPLE)
            else [member]
        )
        # Nothing bounds a prompt that quotes replies, short of the model's context.
        if member.is_free and call.step in MARKING_STEPS:
            return 0.0
        if _STAND_IN in call.question.prompt or not all(map(_is_priced, callable_members)):
            return None
        most = max(each.most_dollars(call.question) for each in callable_members)
        if call.step in GRADES:
            return most * len(GRADES)
        if call.step.startswith(SAMPLE):  # how many samples match the swarm's cost depends on the replies
            plan = self._setup.plan
            most *= (
                max(MOST_SAMPLES, len(plan.members) + plan.protocol.most_calls(len(plan.members)))
                if call.step == f"{SAMPLE}1"
                else 0
            )
        return most

    def _stand_in(self, member: Member, call: Call) -> Reply:
        """Unsure, and unlike any other reply, so that a protocol goes on for as long as it can."""
        question, unique = call.question, int.from_bytes(hashlib.sha256(ascii(call.key).encode()).digest()[:6])
        answer = LETTERS[unique % len(question.choices or "AB")] if self._setup.split.scoring in LETTERED else unique
        in_swarm = call.step != SOLO and member.id in self._listed
        opening = self._setup.plan.protocol.rehearsal_reply(member.id, self._listed) if in_swarm else ""
        quoted = question.prompt.count(_STAND_IN) * self._quoted_tokens
        return Reply(
            text="0" if call.step in MARKING_STEPS else f"{opening} {_STAND_IN}{unique}\nANSWER: {answer}",
            confidence=0.0,
            input_tokens=member.most_input_tokens(question) // _CHARACTERS_PER_TOKEN + quoted,
            output_tokens=min(SUPPOSED_REPLY_TOKENS, member.most_output_tokens(question)),
            relayed=[] if member.relays else None,
        )

    def _describe(self, name: str, question: Question) -> dict[str, Any]:
        callee = self._setup.callees[name]
        if callee.checker:
            return {"member": name, "to": callee.checker.label, "body": msgspec.json.decode(question.prompt)}
        if callee.program:
            return {"member": name, "to": callee.program.label, "body": {"prompt": question.prompt}}
        if callee.endpoint:
            url, body = describe_request(callee.spec, callee.endpoint, question.prompt)
            return {"member": name, "to": url, "body": body}
        system = {"system": callee.member.system} if callee.member.system else {}
        return {"member": name, "to": callee.member.model, "body": {**system, "prompt": question.prompt}}


def _is_priced(member: Member) -> bool:
    return member.is_free or (member.price is not None and member.counts_tokens)


def _plus(total: float | None, amount: float | None) -> float | None:
    return None if total is None or amount is None else total + amount
