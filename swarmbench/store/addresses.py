"""What a reply is known by in the store: all that decides it, and nothing else.

That is the model, its address and settings, the user's code, the item's id, the step, the question, which copy of the
member is asked, and the seed if the member uses one. Ids of members, gold and the rest of the plan play no part.
"""

import hashlib
from collections import Counter
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from swarmbench import canonical
from swarmbench.calls import Call
from swarmbench.members.callees import Callee
from swarmbench.members.programs.relay import RelayedRequest
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.protocols.outsiders import External
from swarmbench.protocols.own import Own

_encode = msgspec.json.Encoder().encode


class Addresses:
    def __init__(self, plan: Plan, callees: Mapping[str, Callee]) -> None:
        self.models: dict[str, str] = {}  # by member: what answers a call to it, or a request that a program sends
        self.members: dict[str, str] = {}  # likewise, with the program through which it answers, if any
        self._repeats = plan.repeats or 1
        self._swarm = plan.outsider and plan.outsider.id
        copies: Counter[str] = Counter()
        for member in (member for member in plan.parties if member.id in callees):
            seed = plan.seed if member.kind == "hf" and (member.temperature or member.scores_options) else None
            cap_field = callees[member.id].spec.max_tokens_field
            model = canonical.digest([msgspec.to_builtins(_settings(member)), cap_field, seed])
            copies[model] += 1
            self.models[member.id] = self.members[member.id] = canonical.digest(
                [model, copies[model] * (member is not plan.referee)]
            )
            if member.solo_program:  # which is told the member's id
                self.members[member.id] = canonical.digest([self.models[member.id], member.solo_program, member.id])

    def of_call(self, call: Call, version: int = 0) -> bytes:
        """`version` stands for the state of the user's files that a function or program reads."""
        return _address(self.members[call.member], version, call.item, self._repeat(call), call.step, call.question)

    def of_request(self, request: RelayedRequest) -> bytes:
        """The program's code plays no part, so an edited one still gets the calls that it makes unchanged."""
        run = request.run
        if run.member == self._swarm:
            arm: object = run.question.fault, sorted(self.models.get(name, name) for name in run.question.down)
        else:  # each program is a draw of its own
            arm = "alone" if run.member == request.member else run.member, run.step
        sent = request.outgoing.identity
        return _address(self.models[request.member], run.item, self._repeat(run), arm, sent, request.sample)

    def _repeat(self, call: Call) -> int:
        return call.position % self._repeats


def questions_digest(split: Split) -> str:
    return _address([(item.id, item.prompt, item.choices) for item in split.once().items]).hex()


def plan_digest(plan: Plan) -> str:
    """The same for every attempt at one run, even if its name, the prices or the user's code change in between."""

    def without_code(member: Member) -> Member:
        revision = None if member.kind in ("python", "external", "program", "checker") else member.revision
        return replace(member, price=None, revision=revision, solo_program=None, timeout=None, on_failure=None)

    protocol = plan.protocol
    if isinstance(protocol, External):
        protocol = External(protocol.command, protocol.solo, url=protocol.url)
    elif isinstance(protocol, Own):
        protocol = replace(protocol, digest=None)
    members, baselines = (list(map(without_code, side)) for side in (plan.members, plan.baselines))
    outsider = plan.outsider and without_code(plan.outsider)
    bare = replace(plan, members=members, baselines=baselines, outsider=outsider, protocol=protocol)
    checker, grader = (referee and without_code(referee) for referee in (plan.checker, plan.grader))
    bare = replace(bare, checker=checker, grader=grader)
    return canonical.digest(replace(bare, method=0, rules=None, name="", exploratory=False))


def design_digest(plan: Plan, split: Split) -> str:
    """What must not be chosen after seeing replies: the members, the protocol and the gold."""
    members = sorted(canonical.digest(replace(member, id="member", price=None)) for member in plan.members)
    gold = [split.scoring, [(item.id, item.answer) for item in split.once().items]]
    return _address(members, plan.protocol, plan.budget, plan.gate, gold).hex()


def _settings(member: Member) -> Member:
    return replace(member.identity(), id="member", prompt=None, solo_program=None, timeout=None, on_failure=None)


def _address(*parts: object) -> bytes:
    return hashlib.sha256(_encode(parts)).digest()[:16]
