"""Passing a program's requests to the members: under the spending cap, and never paying for one twice."""

import asyncio
import hashlib
import math
import time
import typing
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from swarmbench.calls import Call, Relayed
from swarmbench.errors import InputError, StoppedError, SwarmbenchError
from swarmbench.members.callees import Callee
from swarmbench.members.hosted.documents import parse
from swarmbench.members.hosted.folding import as_chat_completion
from swarmbench.members.programs import requests, responses
from swarmbench.members.programs.program import Program
from swarmbench.members.programs.requests import Outgoing
from swarmbench.members.spending import Payment, Spending
from swarmbench.plan.member import Member
from swarmbench.play.costs import dollars_of, tokens_of

if typing.TYPE_CHECKING:
    from swarmbench.members.hosted.client import Exchange, HostedModel

MOST_CALLS = 1000  # a program that retries a dropped member for ever must not fill the artefact
_NOTICEABLE_SECONDS = 1
_DROPPED = msgspec.json.encode({"error": {"message": "This model is unavailable.", "type": "server_error"}})


class Receipt(msgspec.Struct, frozen=True):
    """A relayed call with its whole response, so that a program that runs again does not pay twice."""

    call: Relayed
    status: int
    content_type: str
    body: bytes


class RelayedRequest(NamedTuple):
    run: Call  # the program's own call
    member: str
    outgoing: Outgoing
    sample: int  # a program that sends one request several times is sampling, and gets a fresh reply each time


class Receipts(typing.Protocol):
    def find_receipt(self, request: RelayedRequest) -> Receipt | None: ...

    def keep_receipt(self, request: RelayedRequest, receipt: Receipt) -> None: ...


class RelayedReply(NamedTuple):
    receipt: Receipt
    delay: float = 0.0  # seconds lost to queues and failed tries, for which the program is not to blame
    held_up: bool = False
    was_stored: bool = False


class Relay:
    """A stream is passed on only once it is whole, so that one that breaks off can be tried again."""

    def __init__(self, hosted: Mapping[str, "HostedModel"], spending: Spending, receipts: Receipts) -> None:
        self._hosted, self._spending, self._receipts = hosted, spending, receipts
        self._longest_conversation = 0  # in tokens; it bounds what a request can inherit from an earlier response

    async def send(self, member: Member, request: RelayedRequest) -> RelayedReply:
        outgoing = request.outgoing
        if outgoing.unbounded_by and self._spending.limit < math.inf and not member.is_free:
            raise InputError(
                f"sent a request with `{outgoing.unbounded_by}`, whose cost has no bound; drop --max-spend"
            )
        most_input = outgoing.most_input_tokens + outgoing.continues * self._longest_conversation
        if receipt := self._receipts.find_receipt(request):
            answered = RelayedReply(receipt, was_stored=True)
        else:
            worst = member.price.at_most(most_input, outgoing.most_output_tokens) if member.price else 0.0
            answered = await self._buy(member, request, worst)
        tokens = tokens_of(answered.receipt.call) or most_input + outgoing.most_output_tokens
        self._longest_conversation = max(self._longest_conversation, tokens)
        return answered

    async def _buy(self, member: Member, request: RelayedRequest, worst: float) -> RelayedReply:
        model, outgoing, began = self._hosted[member.id], request.outgoing, time.monotonic()
        async with Payment(self._spending, request.run.member, worst) as payment:
            exchange = await model.exchange(
                outgoing.path, outgoing.body, outgoing.output_cap, as_chat_completion, payment.write_off
            )
            receipt = _receipt(member, model, outgoing, exchange)
            payment.charge(dollars_of(member, receipt.call))
            self._receipts.keep_receipt(request, receipt)
        delay = time.monotonic() - began - exchange.seconds
        return RelayedReply(receipt, delay, held_up=exchange.failures > 0 or delay > _NOTICEABLE_SECONDS)


def _receipt(member: Member, model: "HostedModel", request: Outgoing, exchange: "Exchange") -> Receipt:
    response, redact = exchange.response, model.redactor.evidence
    body = responses.without_usage_chunk(response.body) if request.hides_usage else response.body
    return Receipt(
        call=responses.record(member.id, exchange.reply, exchange.document, redact),
        status=response.status,
        content_type=redact(response.headers.get("Content-Type", "application/json")),
        body=redact(body.decode(errors="replace")).encode(),
    )


class ProgramRun:
    """A program's run on one item, as the gateway sees it."""

    def __init__(self, call: Call, program: Program, callees: Sequence[Callee], relay: Relay) -> None:
        self._call, self._callees, self._relay, self._alone = call, callees, relay, program.alone
        self._sent: Counter[object] = Counter()
        self._requests: list[asyncio.Task[RelayedReply | None]] = []
        self.excused = 0.0  # seconds that do not count against the time limit
        self.failure: SwarmbenchError | None = None  # it stops the run, whatever the program makes of the error
        self.cut_short = asyncio.Event()  # by a failure, or by too many calls

    async def request(self, path: str, body: bytes) -> RelayedReply | None:
        """None once the run is cut short."""
        if len(self._requests) == MOST_CALLS:
            self.cut_short.set()
        if self.cut_short.is_set():
            return None
        self._requests.append(task := asyncio.create_task(self._attempt(path, body)))
        return await task

    async def settled(self) -> list[RelayedReply]:
        """The requests so far, in order."""
        return list(filter(None, await asyncio.gather(*self._requests)))

    async def close(self) -> list[RelayedReply]:
        """Once the program is done. The calls that it did not wait for are paid for, so they are recorded too."""
        for answered in filter(None, await asyncio.gather(*(task for task in self._requests if not task.done()))):
            self.hung_up(answered)
        return await self.settled()

    def hung_up(self, answered: RelayedReply) -> None:
        """A program may abandon a call by design. If the call was held up, an outage may have decided its answer."""
        if answered.held_up:
            cause = f"{answered.receipt.call.member}: the program gave up on a call that was waiting for the provider"
            self._fail(StoppedError(f"{cause}; lower --concurrency, or raise the program's own time-out"))

    async def _attempt(self, path: str, body: bytes) -> RelayedReply | None:
        try:
            answered = await self._pass_on(path, body)
        except SwarmbenchError as failure:
            self._fail(failure)
            return None
        self.excused += answered.delay
        return answered

    async def _pass_on(self, path: str, body: bytes) -> RelayedReply:
        if path not in (requests.CHAT, requests.RESPONSES):
            raise InputError(f"asked for `{path:.80}`, which is not relayed; use chat completions or Responses")
        if not isinstance(request := parse(body), dict) or request.get("background"):
            raise InputError("sent a request that is not a JSON object, or is for the background; send a plain one")
        callee = self._callees[0] if self._alone else requests.route(request, self._callees)
        member = callee.member
        if member.id in self._call.question.down:
            return RelayedReply(Receipt(Relayed(member=member.id, dropped=True), 503, "application/json", _DROPPED))
        outgoing = requests.prepare(path, request, callee)
        same = member.id, path, outgoing.hides_usage, hashlib.sha256(outgoing.body).digest()
        self._sent[same] += 1
        return await self._relay.send(member, RelayedRequest(self._call, member.id, outgoing, self._sent[same]))

    def _fail(self, failure: SwarmbenchError) -> None:
        self.failure = self.failure or failure
        self.cut_short.set()
