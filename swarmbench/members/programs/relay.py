"""Passing a program's requests to the members: under the spending cap, and never paying for one twice."""

import asyncio
import json
import math
import time
import typing
from collections import Counter
from collections.abc import Coroutine, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from swarmbench.calls import CUT_SHORT, Call, Completion, Relayed, Reply, ToolCall
from swarmbench.errors import InputError, StoppedError, SwarmbenchError
from swarmbench.members.callees import Callee
from swarmbench.members.hosted.dialects import MALFORMED
from swarmbench.members.hosted.documents import as_tokens, dig, parse
from swarmbench.members.hosted.failures import Failure, embedded_error
from swarmbench.members.programs import requests
from swarmbench.members.programs.apis import CHAT, Target
from swarmbench.members.programs.apis.api import Said
from swarmbench.members.programs.program import Program
from swarmbench.members.programs.requests import Incoming, Outgoing
from swarmbench.members.programs.responses import EVENTS, JSON, Delivery, Flow
from swarmbench.members.programs.roles import Role
from swarmbench.members.programs.tariffs import Tariffs
from swarmbench.members.redaction import Redactor, describe
from swarmbench.members.spending import Payment, Spending
from swarmbench.play.costs import dollars_of, tokens_of

if typing.TYPE_CHECKING:
    from swarmbench.members.hosted.client import Exchange, HostedModel

MOST_CALLS = 1000  # a program that retries a dropped member for ever must not fill the artefact
STALL_SECONDS = 60
_NOTICEABLE_SECONDS = 1
_NOT_OFFERED = (400, 403, 404, 405, 422, 501)  # how a server turns down a model list or a count of tokens


class CallReceipt(msgspec.Struct, frozen=True):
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
    def find_receipt(self, request: RelayedRequest) -> CallReceipt | None: ...

    def keep_receipt(self, request: RelayedRequest, receipt: CallReceipt) -> None: ...


class RelayedReply(NamedTuple):
    receipt: CallReceipt  # without its body, which has been delivered
    was_stored: bool = False


class Delay(NamedTuple):
    """Time lost to queues and failed tries, for which the program is not to blame."""

    seconds: float = 0.0
    failures: int = 0

    @property
    def is_noticeable(self) -> bool:
        return self.failures > 0 or self.seconds > _NOTICEABLE_SECONDS


class Relay:
    """One for a whole run."""

    def __init__(self, hosted: Mapping[str, "HostedModel"], spending: Spending, receipts: Receipts) -> None:
        self._hosted, self._spending, self._receipts = hosted, spending, receipts
        self._tariffs = Tariffs()
        self._longest_conversation = 0  # in tokens; it bounds what a request can inherit from an earlier response

    @cached_property
    def redactor(self) -> Redactor:
        return Redactor([])

    def route(self, incoming: Incoming, role: Role | None, program: Program, callees: Sequence[Callee]) -> Callee:
        """The member that a request goes to. A subclass can watch or steer a program's requests here."""
        callees = requests.speakers(incoming, callees)
        if incoming.target.work == "embedding":
            return self._tariffs.seller(incoming, callees)
        return callees[0] if program.alone or incoming.target.work == "list" else requests.route(incoming, callees)

    async def ask_for_free(self, callee: Callee, incoming: Incoming, delivery: Delivery) -> Delay:
        """A model list, or a count of tokens."""
        model, began = self._hosted[callee.member.id], time.monotonic()
        exchange = await model.exchange(requests.prepare(incoming, callee).sent, parse, None, read=_read_free)
        _finish(Flow(delivery, model.redactor.evidence, hides_usage=False), model, exchange)
        return _delay(began, exchange)

    async def send(
        self, callee: Callee, incoming: Incoming, role: str | None, request: RelayedRequest, delivery: Delivery
    ) -> tuple[RelayedReply | None, Delay]:
        """None if the provider asked for the request in another form, which is free and is not a call."""
        outgoing = request.outgoing
        most_input = outgoing.most_input_tokens + outgoing.continues * self._longest_conversation
        worst = self._worst_cost(callee, incoming, most_input, outgoing.most_output_tokens)
        receipt, delay = self._receipts.find_receipt(request), Delay()
        was_stored = receipt is not None
        if receipt:
            delivery.send(receipt.status, receipt.content_type, receipt.body)
        else:
            receipt, delay = await self._buy(callee, incoming, role, request, delivery, worst)
        if receipt is None:
            return None, delay
        if not receipt.call.embedding:
            tokens = tokens_of(receipt.call) or most_input + outgoing.most_output_tokens
            self._longest_conversation = max(self._longest_conversation, tokens)
        call = replace(receipt.call, role=role)  # the swarm file may have declared other roles since it was stored
        return RelayedReply(replace(receipt, call=call, body=b""), was_stored), delay

    def _worst_cost(self, callee: Callee, incoming: Incoming, tokens_in: int, tokens_out: int) -> float:
        prices = self._tariffs.to_reserve(callee, incoming)
        if self._spending.limit < math.inf:
            if prices is None:
                priced = self._tariffs.of(callee, incoming).other_than_own
                raise InputError(f"sent a request for `{priced!s:.80}`, whose price is unknown; drop --max-spend")
            is_free = all(price.is_free for price in prices)
            if not is_free and (part := next(incoming.api.unbounded(incoming.fields), None)):
                raise InputError(f"sent a request with `{part}`, whose cost has no bound; drop --max-spend")
        return max((price.at_most(tokens_in, tokens_out) for price in prices or ()), default=0.0)

    async def _buy(
        self,
        callee: Callee,
        incoming: Incoming,
        role: str | None,
        request: RelayedRequest,
        delivery: Delivery,
        worst: float,
    ) -> tuple[CallReceipt | None, Delay]:
        model, outgoing, began = self._hosted[request.member], request.outgoing, time.monotonic()
        flow = Flow(delivery, model.redactor.evidence, hides_usage=outgoing.hides_usage)
        is_reply = incoming.target.work == "reply"
        read = partial(_read_resend if is_reply else _read_embedding, incoming)
        async with Payment(self._spending, request.run.member, worst) as payment:
            try:
                exchange = await model.exchange(
                    outgoing.sent, incoming.api.decode, payment.write_off, listener=flow, read=read
                )
            except StoppedError:
                if flow.has_begun:
                    payment.charge(None)
                raise
            delay, reply = _delay(began, exchange), exchange.reply
            if incoming.api.asks_to_resend(exchange.document):
                _finish(flow, model, exchange)
                return None, delay
            if incoming.api is CHAT and is_reply:
                longer = partial(requests.lengthened, incoming, callee)
                if await model.was_cut(exchange, requests.characters(incoming), longer, payment.write_off):
                    reply = replace(reply, why="too_long")
                if not flow.has_begun:  # or else the program did not wait for that check
                    delay = _delay(began, exchange)
            dollars = self._tariffs.dollars(callee, incoming, exchange.document, reply)
            call = replace(_record(request.member, incoming, reply, exchange, model), role=role, dollars=dollars)
            payment.charge(dollars_of(callee.member, call))
            receipt = CallReceipt(call, *_finish(flow, model, exchange))
            try:
                await asyncio.sleep(0)  # the gateway answers first, so that the program works while the store commits
            finally:
                self._receipts.keep_receipt(request, receipt)
        return receipt, delay


def _delay(began: float, exchange: "Exchange") -> Delay:
    return Delay(time.monotonic() - began - exchange.seconds, exchange.failures)


def _finish(flow: Flow, model: "HostedModel", exchange: "Exchange") -> tuple[int, str, bytes]:
    response = exchange.response
    content_type = model.redactor.evidence(response.headers.get("Content-Type", JSON))
    return response.status, content_type, flow.finish(response.status, content_type, response.body)


def _read_resend(incoming: Incoming, _: int, document: Any) -> Reply | None:
    return Reply() if incoming.api.asks_to_resend(document) else None


def _read_free(status: int, document: Any) -> Reply | None:
    return Reply() if status in _NOT_OFFERED or (status < 300 and not embedded_error(document)) else None


def _read_embedding(incoming: Incoming, status: int, document: Any) -> Reply | Failure | None:
    if status >= 300 or embedded_error(document):
        return None
    if not any(dig(document, name) for name in ("data", "embedding", "embeddings")):
        return MALFORMED
    tokens = as_tokens(incoming.api.embedded_tokens(document)) or None  # some servers write 0 for uncounted
    return Reply(input_tokens=tokens, output_tokens=0, served_by=incoming.model)


def _record(member: str, incoming: Incoming, reply: Reply, exchange: "Exchange", model: "HostedModel") -> Relayed:
    fields = {name: getattr(reply, name) for name in Completion.__struct_fields__}
    if reply.why not in CUT_SHORT:  # a tool call with no text is no failure here
        fields["why"] = None
    if incoming.target.work == "embedding":
        return Relayed(member=member, embedding=True, **fields)
    api, redact = incoming.api, model.redactor.evidence
    tool_calls = [ToolCall(redact(call.name), redact(call.arguments)) for call in api.tool_calls(exchange.document)]
    other_texts = list(map(redact, api.other_texts(exchange.document)))
    return Relayed(member=member, tool_calls=tool_calls or None, other_texts=other_texts or None, **fields)


class ProgramRun:
    """A program's run on one item, as the gateway sees it."""

    def __init__(self, call: Call, program: Program, callees: Sequence[Callee], relay: Relay) -> None:
        self._call, self._program, self._callees, self._relay = call, program, callees, relay
        self._sent: Counter[object] = Counter()
        self._calls: list[RelayedReply | None] = []  # in the order sent; None while under way
        self._under_way: dict[asyncio.Task[None], Delivery] = {}
        self._earlier: list[tuple[Delivery, Callee, Role | None]] = []
        self._stalled: set[asyncio.Task[None]] = set()
        self.excused = 0.0  # seconds that do not count against the time limit
        self.failure: SwarmbenchError | None = None  # it stops the run, whatever the program makes of the error
        self.cut_short = asyncio.Event()  # by a failure, or by too many calls

    def request(self, target: Target, query: Mapping[str, str], headers: Mapping[str, str], body: bytes) -> Delivery:
        """The delivery is broken off if the run is cut short."""
        as_array = target.path.endswith(":streamGenerateContent") and query.get("alt") != "sse"
        delivery = Delivery(as_array=as_array)
        if len(self._calls) == MOST_CALLS:
            self.cut_short.set()
        if not self.cut_short.is_set():
            try:
                self._begin(requests.read(target, query, headers, body), delivery)
                return delivery
            except Exception as error:
                self._fail(error)
        delivery.break_off()
        return delivery

    async def settled(self) -> list[RelayedReply]:
        """The calls so far, in order. A stalled one is not waited for, since none of its time is excused."""
        await asyncio.gather(*self._under_way.keys() - self._stalled)
        return list(filter(None, self._calls))

    async def close(self) -> list[RelayedReply]:
        """Once the program is done. The calls that it did not wait for are paid for, so they are recorded too."""
        for delivery in self._under_way.values():
            delivery.left.set()
        await asyncio.gather(*self._under_way)
        return list(filter(None, self._calls))

    def _begin(self, incoming: Incoming, delivery: Delivery) -> None:
        callee, found = self._cast(incoming)
        member, role = callee.member.id, found.name if found else None
        if incoming.target.work in ("count", "list"):
            self._start(member, self._relay.ask_for_free(callee, incoming, delivery), delivery)
            return
        place, name = len(self._calls), role if self._program.roles else member
        self._calls.append(None)
        self._earlier.append((delivery, callee, found))
        if incoming.target.work == "embedding" or name is None or name not in self._call.question.down:
            outgoing = requests.prepare(incoming, callee)
            self._sent[same := (member, outgoing.identity)] += 1
            request = RelayedRequest(self._call, member, outgoing, self._sent[same])
            self._start(member, self._pass_on(place, callee, incoming, role, request, delivery), delivery)
            return
        struck = Relayed(member=member, role=role, dropped=True)
        match self._call.question.fault:
            case "drop":
                self._refuse(place, struck, incoming, delivery, 503, "This model is unavailable.")
            case "garble":
                self._garble(place, struck, incoming, delivery, (self._call.question.borrowed or {}).get(name))
            case "stall":
                self._stalled.add(self._start(member, self._stall(place, struck, incoming, delivery), delivery))

    def _cast(self, incoming: Incoming) -> tuple[Callee, Role | None]:
        """A request that continues a conversation need not repeat its system prompt, and then keeps its role."""
        api, relay = incoming.api, self._relay
        if (continued := api.continues(incoming.fields)) and not api.system_prompt(incoming.fields):
            for delivery, callee, role in reversed(self._earlier):
                if continued.encode(errors="replace") in delivery.ids:
                    is_same = incoming.model in (callee.member.model_name, callee.member.id)
                    return callee if is_same else relay.route(incoming, role, self._program, self._callees), role
        role = incoming.role(self._program.roles, relay.redactor.evidence)
        return relay.route(incoming, role, self._program, self._callees), role

    def _start(self, member: str, work: Coroutine[Any, Any, Delay], delivery: Delivery) -> asyncio.Task[None]:
        task = asyncio.create_task(self._attend(member, work, delivery))
        self._under_way[task] = delivery
        return task

    async def _attend(self, member: str, work: Coroutine[Any, Any, Delay], delivery: Delivery) -> None:
        try:
            delay = await work
            self.excused += delay.seconds
            # A program may abandon a call by design. If the call was held up, an outage may have decided its answer.
            if delivery.was_missed and delay.is_noticeable:
                cause = f"{member}: the program gave up on a call that was waiting for the provider"
                raise StoppedError(f"{cause}; lower --concurrency, or raise the program's own time-out")
        except Exception as error:
            self._fail(error)
        finally:
            delivery.break_off()
            del self._under_way[typing.cast("asyncio.Task[None]", asyncio.current_task())]

    async def _pass_on(
        self, place: int, callee: Callee, incoming: Incoming, role: str | None, request: RelayedRequest, to: Delivery
    ) -> Delay:
        self._calls[place], delay = await self._relay.send(callee, incoming, role, request, to)
        return delay

    def _garble(self, place: int, struck: Relayed, incoming: Incoming, to: Delivery, borrowed: Relayed | None) -> None:
        text, tool_calls = (borrowed.text, borrowed.tool_calls) if borrowed else (None, None)
        said, api = Said(incoming.model or "", text or "", tool_calls or (), place), incoming.api
        if incoming.streams:
            to.send(200, EVENTS, api.stream(said, incoming.fields).encode())
        else:
            to.send(200, JSON, json.dumps(api.response(said)).encode())
        self._calls[place] = RelayedReply(CallReceipt(struck, 200, to.content_type, b""))

    async def _stall(self, place: int, struck: Relayed, incoming: Incoming, to: Delivery) -> Delay:
        began = time.monotonic()
        with suppress(TimeoutError):
            async with asyncio.timeout(STALL_SECONDS):
                await to.left.wait()
        struck = replace(struck, seconds=round(time.monotonic() - began, 3))
        self._refuse(place, struck, incoming, to, 504, "This model did not answer in time.")
        return Delay()

    def _refuse(self, place: int, struck: Relayed, incoming: Incoming, to: Delivery, status: int, why: str) -> None:
        to.send(status, JSON, json.dumps(incoming.api.error(status, why)).encode())
        self._calls[place] = RelayedReply(CallReceipt(struck, status, JSON, b""))

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, SwarmbenchError):  # our own fault, which must never be scored as the program's
            error = StoppedError(f"the gateway failed on a request ({describe(error)}); please report this")
        self.failure = self.failure or error
        self.cut_short.set()
