"""What a run would do and cost, found by rehearsing it with stand-in replies. Nothing is called."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any

from msgspec.structs import replace

from swarmbench import canonical
from swarmbench.evidence import SOLO, Question, Reply, Request, Sheet
from swarmbench.measure.arms import Arms, run_arms
from swarmbench.measure.control import SAMPLE
from swarmbench.measure.costs import cost_of
from swarmbench.measure.power import smallest_visible_uplift
from swarmbench.members.hosted.dialects import describe_request
from swarmbench.members.jobs import Job, Watcher
from swarmbench.plan.member import Member
from swarmbench.protocols.budget import Budget
from swarmbench.runs.gathering import Gatherer
from swarmbench.runs.options import Options
from swarmbench.runs.planning import Setup
from swarmbench.runs.routes import key_routes
from swarmbench.schema import SAFE_INTEGER

SUPPOSED_REPLY_TOKENS = 500
_CHARACTERS_PER_TOKEN = 4
_STAND_IN = "\N{OBJECT REPLACEMENT CHARACTER}"  # marks each reply that a later prompt quotes


@dataclass
class Bill:
    calls: int = 0
    estimated_dollars: float | None = 0.0  # None is unknown
    most_dollars: float | None = 0.0
    program_runs: int = 0  # their calls cannot be foreseen, and are not among `calls`

    def add_program_run(self) -> None:
        self.program_runs += 1
        self.estimated_dollars = self.most_dollars = None

    def add(self, estimated: float | None, most: float | None) -> None:
        self.calls += 1
        self.estimated_dollars = _plus(self.estimated_dollars, estimated)
        self.most_dollars = _plus(self.most_dollars, most)


@dataclass
class Forecast(Bill):
    plan_digest: str = ""
    items: int = 0
    smallest_uplift: float = 1.0
    depends_on_replies: bool = False
    members: dict[str, Bill] = field(default_factory=dict)
    keys: list[str] = field(default_factory=list)
    first_request: dict[str, Any] | None = None


def rehearse(setup: Setup, options: Options) -> tuple[Forecast, Arms]:
    gatherer = Gatherer(setup, options, Watcher())
    rehearsal = _Rehearsal(setup, gatherer)
    # Stand-in replies are long, and would use up a budget sooner than real ones.
    unlimited = replace(setup.plan, budget=setup.plan.budget and Budget(tokens=SAFE_INTEGER))
    try:
        arms = run_arms(unlimited, setup.split, rehearsal.serve)
    finally:
        gatherer.close(discard_journal=False)
    rehearsal.forecast.items = len(arms.measured.items)
    rehearsal.forecast.smallest_uplift = smallest_visible_uplift(max(arms.measured.units()) + 1)
    return rehearsal.forecast, arms


class _Rehearsal:
    def __init__(self, setup: Setup, gatherer: Gatherer) -> None:
        self._setup, self._gatherer = setup, gatherer
        self._listed = [member.id for member in setup.plan.members]
        self.forecast = Forecast(plan_digest=canonical.digest(setup.plan), keys=key_routes(setup))

    def serve(self, requests: Sequence[Request]) -> list[Sheet]:
        found = map(self._gatherer.look_up, requests)
        return [self._rehearse(job) if isinstance(job, Job) else job for job in found]

    def _rehearse(self, job: Job) -> Sheet:
        member, forecast = job.member, self.forecast
        for row in job.missing():
            question = job.questions[row]
            reply = job.replies[row] = self._stand_in(job, row)
            most = self._most_dollars(job, question)
            for bill in (forecast, forecast.members.setdefault(member.id, Bill())):
                if member.runs_program:
                    bill.add_program_run()
                else:
                    bill.add(cost_of(member, reply) if _is_priced(member) else None, most)
            forecast.first_request = forecast.first_request or self._describe(member.id, question)
            forecast.depends_on_replies |= job.request.step != SOLO and not member.runs_program
        return job.sheet()

    def _most_dollars(self, job: Job, question: Question) -> float | None:
        # Any member may turn out to be the one that the control samples.
        callable_members = self._setup.plan.everyone if job.request.step.startswith(SAMPLE) else [job.member]
        # Nothing bounds a prompt that quotes replies, short of the model's context.
        if _STAND_IN in question.prompt or not all(map(_is_priced, callable_members)):
            return None
        return max(member.most_dollars(question) for member in callable_members)

    def _stand_in(self, job: Job, row: int) -> Reply:
        """Unsure, and unlike any other reply, so that a protocol goes on for as long as it can."""
        member, question = job.member, job.questions[row]
        unique = int.from_bytes(hashlib.sha256(job.key(row)).digest()[:6])
        answer = LETTERS[unique % len(question.choices or "AB")] if self._setup.split.scoring == "choice" else unique
        in_swarm = job.request.step != SOLO and member.id in self._listed
        opening = self._setup.plan.protocol.rehearsal_reply(member.id, self._listed) if in_swarm else ""
        quoted = question.prompt.count(_STAND_IN) * SUPPOSED_REPLY_TOKENS
        return Reply(
            text=f"{opening} {_STAND_IN}{unique}\nANSWER: {answer}",
            confidence=0.0,
            input_tokens=member.most_input_tokens(question) // _CHARACTERS_PER_TOKEN + quoted,
            output_tokens=min(SUPPOSED_REPLY_TOKENS, member.most_output_tokens(question)),
            relayed=[] if member.runs_program else None,
        )

    def _describe(self, name: str, question: Question) -> dict[str, Any]:
        callee = self._setup.callees[name]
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
