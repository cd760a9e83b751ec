"""What a run would do and cost, found without calling anything."""

from dataclasses import dataclass
from typing import Any

from swarmbench import canonical
from swarmbench.evidence import SOLO, Request
from swarmbench.measure.power import smallest_visible_uplift
from swarmbench.members.hosted.dialects import describe_request
from swarmbench.members.jobs import Job, Watcher
from swarmbench.members.spending import worst_case
from swarmbench.runs.gathering import Gatherer, key_routes
from swarmbench.runs.options import Options
from swarmbench.runs.planning import Setup, prepare

SUPPOSED_REPLY_TOKENS = 500
_CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class MemberForecast:
    id: str
    calls: int
    estimated_dollars: float | None  # None is unknown
    most_dollars: float | None


@dataclass(frozen=True)
class Forecast:
    plan_digest: str
    items: int
    calls: int
    estimated_dollars: float | None
    most_dollars: float | None
    smallest_uplift: float
    members: list[MemberForecast]
    keys: list[str]
    first_request: dict[str, Any] | None


def forecast(options: Options) -> Forecast:
    setup = prepare(options)
    items = range(len(setup.split.items))
    gatherer = Gatherer(setup, options, Watcher())
    try:
        found = [gatherer.look_up(Request(member.id, SOLO, items)) for member in setup.plan.everyone]
    finally:
        gatherer.close(discard_journal=False)
    jobs = [job for job in found if isinstance(job, Job) and job.missing()]
    members = list(map(_member_forecast, jobs))
    return Forecast(
        plan_digest=canonical.digest(setup.plan),
        items=len(items),
        calls=sum(member.calls for member in members),
        estimated_dollars=_total([member.estimated_dollars for member in members]),
        most_dollars=_total([member.most_dollars for member in members]),
        smallest_uplift=smallest_visible_uplift(max(setup.split.units()) + 1),
        members=members,
        keys=key_routes(setup),
        first_request=_first_request(setup, jobs[0]) if jobs else None,
    )


def _member_forecast(job: Job) -> MemberForecast:
    member, questions = job.member, [job.questions[row] for row in job.missing()]
    if member.price is None or (member.most_output_tokens is None and not member.is_free):
        return MemberForecast(member.id, len(questions), None, None)
    reply_tokens = float(min(SUPPOSED_REPLY_TOKENS, member.most_output_tokens or 0))
    estimated = sum(
        member.price.of(member.most_input_tokens(question) / _CHARACTERS_PER_TOKEN, reply_tokens, 0.0, 0.0)
        for question in questions
    )
    most = sum(worst_case(member, question, member.most_output_tokens) for question in questions)
    return MemberForecast(member.id, len(questions), estimated, most)


def _total(amounts: list[float | None]) -> float | None:
    return None if None in amounts else sum(filter(None, amounts))


def _first_request(setup: Setup, job: Job) -> dict[str, Any]:
    callee, prompt = setup.callees[job.member.id], job.questions[job.missing()[0]].prompt
    if callee.endpoint:
        url, body = describe_request(callee.spec, callee.endpoint, prompt)
        return {"member": job.member.id, "to": url, "body": body}
    system = {"system": job.member.system} if job.member.system else {}
    return {"member": job.member.id, "to": job.member.model, "body": {**system, "prompt": prompt}}
