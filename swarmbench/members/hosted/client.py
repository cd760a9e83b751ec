"""Calls to hosted models. Each ends in a model's own result or raises: an outage is never a reply."""

import math
import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, NamedTuple, Self

import msgspec

from swarmbench.calls import FAILED, Call, Question, Reply
from swarmbench.errors import StoppedError
from swarmbench.measure.figures import counted
from swarmbench.members.hosted.caps import Refit, Size, with_cap
from swarmbench.members.hosted.dialects import Dialect, OpenAI, Request, Responses, dialect_for
from swarmbench.members.hosted.endpoints import Endpoint
from swarmbench.members.hosted.failures import CallError, FailedCallError, Failure, classify, embedded_error
from swarmbench.members.hosted.retries import Health, Inquiry, Retries, Waits
from swarmbench.members.hosted.throttle import Slot, Throttle
from swarmbench.members.hosted.wire import Listener, Response, Wire, open_session
from swarmbench.members.redaction import Redactor
from swarmbench.members.spending import Payment, Spending
from swarmbench.plan.member import Member, MemberSpec
from swarmbench.play.costs import dollars_of

_LABEL_LENGTH = 200
_PROBE = "Say OK."
_RESUME = "The program had part of it, so its item must run again"

WriteOff = Callable[[], Awaitable[None]] | None  # awaited after a failed try that may be billed
Read = Callable[[int, Any], Reply | Failure | None]  # from a status and a document; None leaves it to the dialect


class Exchange(NamedTuple):
    """The try that brought a result. Only `reply` has been redacted."""

    reply: Reply
    response: Response
    document: Any
    seconds: float
    failures: int  # the tries before it


class HostedModel:
    def __init__(self, dialect: Dialect, wire: Wire, throttle: Throttle, waits: Waits) -> None:
        self._dialect = dialect
        self._wire = wire
        self._throttle = throttle
        self._most_tokens: float = math.inf  # the model's own limit, once its server has named it
        self.health = Health(waits)
        self._other_health = Health(waits)  # an embedding or a model list does not show that the member is up
        self.redactor = Redactor(wire.secrets)

    async def call(self, prompt: str, max_tokens: int, write_off: WriteOff = None, most_doubts: int = 0) -> Reply:
        dialect = self._dialect
        if max_tokens > self._most_tokens:
            max_tokens = int(self._most_tokens)
        try:
            exchange = await self.exchange(dialect.request(prompt, max_tokens), dialect.decode, write_off, most_doubts)
        except CallError as error:
            if error.failure.kind != "wrong_api" or isinstance(dialect, Responses) or not isinstance(dialect, OpenAI):
                raise
            self._dialect = Responses(dialect.spec, dialect.endpoint)
            return await self.call(prompt, max_tokens, write_off, most_doubts)
        if await self.was_cut(exchange, len(prompt), lambda more: dialect.request(f"{more} {prompt}", 1), write_off):
            return msgspec.structs.replace(exchange.reply, text=None, why="too_long")
        return exchange.reply

    async def exchange(
        self,
        request: Request,
        decode: Callable[[bytes], Any],
        write_off: WriteOff,
        most_doubts: int = 0,
        *,
        listener: Listener | None = None,
        read: Read | None = None,
    ) -> Exchange:
        """Raises CallError if retries bring no result, or after `most_doubts` failures that may be the prompt's.

        `read` has the first say on a response, and must take any that is not the member's reply or an error.
        """
        health = self.health if request.cap else self._other_health
        retries = Retries(health)
        while slot := await self._throttle.enter():
            began = time.monotonic()
            try:
                response = await self._wire.send(request, listener)
                document = decode(response.body) if isinstance(response, Response) else None
                outcome = self._read(request, response, document, read)
                is_mended = self._take_note(outcome, slot, began, health)
            finally:
                self._throttle.leave()
            seconds = time.monotonic() - began
            if isinstance(outcome, Reply):
                assert isinstance(response, Response)
                health.passing_failures += retries.doubts
                return Exchange(self._fit_to_store(outcome, seconds), response, document, seconds, retries.failures)
            if listener and listener.has_begun:
                said = outcome.said if isinstance(outcome, Failure) else ""
                raise self._give_up(Failure("outage", "broke off a stream that had begun", _RESUME, said), 1)
            if isinstance(outcome, Refit):
                request = request._replace(body=with_cap(request.body, outcome.cap), cap=outcome.cap)
                continue
            if write_off and outcome.may_be_billed:
                await write_off()
            if is_mended:
                retries.failures += 1
                continue
            wait = retries.next_wait(outcome, seconds)
            if wait is None or 0 < most_doubts <= retries.doubts:
                raise self._give_up(outcome, retries.failures)
            await self.rest(wait)
        raise StoppedError(f"{self._dialect.spec.id}: the run was stopped.")

    async def rest(self, seconds: float) -> None:
        await self._throttle.rest(seconds)

    async def was_cut(
        self, exchange: Exchange, characters: int, lengthened: Callable[[str], Request], write_off: WriteOff
    ) -> bool:
        """The server has cut a prompt, of so many characters, if it counts as many tokens in a longer one."""
        if not _may_be_cut(exchange, characters):
            return False
        if write_off:
            await write_off()
        longer = await self.exchange(lengthened(_PROBE), self._dialect.decode, write_off)
        return longer.reply.input_tokens == exchange.reply.input_tokens

    def _read(
        self, request: Request, response: Response | Failure, document: Any, read: Read | None
    ) -> Reply | Failure | Refit:
        if isinstance(response, Failure):
            return response
        if read and (outcome := read(response.status, document)):
            return outcome
        if 200 <= response.status < 300 and not embedded_error(document):
            return self._dialect.read(document)
        size = Size(request.cap, len(request.body))
        return classify(response.status, response.headers, response.body, document, size)

    def _take_note(self, outcome: Reply | Failure | Refit, slot: Slot, began: float, health: Health) -> bool:
        """Whether a failure's cause has been dealt with."""
        if isinstance(outcome, Reply):
            health.succeeded(began)
            self._throttle.succeeded()
        elif isinstance(outcome, Refit):
            if outcome.is_the_models:
                self._most_tokens = outcome.cap
        elif outcome.kind == "rate_limit" and not self.health.is_too_long_a_wait(outcome.hint):
            waits = self.health.waits
            self._throttle.rate_limited(slot, waits.hinted(outcome), pause=waits.first)
        elif outcome.kind == "crowded":
            return self._throttle.crowded(slot)
        return False

    def _fit_to_store(self, reply: Reply, seconds: float) -> Reply:
        clean = self.redactor.evidence
        if not (reply.input_tokens and reply.output_tokens) and (reply.text or reply.finish):
            # Some servers write 0 for what they have not counted.
            tokens_in = reply.input_tokens or None
            tokens_out = reply.output_tokens if tokens_in and not reply.text else reply.output_tokens or None
            reply = msgspec.structs.replace(reply, input_tokens=tokens_in, output_tokens=tokens_out)
        read, written = reply.cache_read_tokens, reply.cache_write_tokens
        if (read or 0) + (written or 0) > (reply.input_tokens or 0):  # would give a negative price
            read = written = None
        return msgspec.structs.replace(
            reply,
            text=reply.text and clean(reply.text),
            finish=reply.finish and clean(reply.finish)[:_LABEL_LENGTH],
            served_by=reply.served_by and clean(reply.served_by)[:_LABEL_LENGTH],
            cache_read_tokens=read or None,
            cache_write_tokens=written or None,
            seconds=round(seconds, 3),
        )

    def _give_up(self, failure: Failure, tries: int) -> CallError:
        endpoint = self._dialect.endpoint
        cause = f"{endpoint.host} {failure.cause}"
        if tries > 1:
            cause += f" on the last of {tries} tries"
        if said := self.redactor.message(failure.said):
            cause += f': "{said}"'
        mend = failure.mend.format(key=endpoint.key_variable or "the key (none was sent)")
        if failure.hint and self.health.is_too_long_a_wait(failure.hint):
            minutes = math.ceil(failure.hint / 60)
            wait = counted(minutes, "minute") if minutes < 120 else counted(math.ceil(minutes / 60), "hour")
            mend = f"It asks you to come back in {wait:.30}"
        return CallError(str(self._dialect.spec.id), cause, mend, failure)


def _may_be_cut(exchange: Exchange, characters: int) -> bool:
    """Ollama silently cuts a long prompt to about its context, or half of it, and those are round numbers."""
    if not isinstance(exchange.document, dict) or exchange.document.get("system_fingerprint") != "fp_ollama":
        return False
    tokens = exchange.reply.input_tokens or 0
    is_round = any((tokens + 2) % step <= 8 for step in (250, 256))
    return tokens > 100 and (is_round or characters > 6 * tokens)


class HostedBackend:
    def __init__(self, member: Member, model: HostedModel, spending: Spending, lane: Hashable, width: int) -> None:
        self.lane, self.width = lane, width
        self._member, self._model, self._spending = member, model, spending

    async def call(self, call: Call) -> Reply:
        """Raises FailedCallError if the member answers other prompts, and never this one."""
        try:
            return await self._buy(call.question, Inquiry.FIRST_DOUBTS)
        except CallError as error:
            return await self._inquire(call.question, error)

    async def _buy(self, question: Question, most_doubts: int = 0) -> Reply:
        member = self._member
        async with Payment(self._spending, member.id, member.most_dollars(question)) as payment:
            cap = member.most_output_tokens(question)
            reply = await self._model.call(question.prompt, cap, payment.write_off, most_doubts)
            payment.charge(dollars_of(member, reply))
        return reply

    async def _inquire(self, question: Question, error: CallError) -> Reply:
        """Where no call of the run shows that the member is up, a probe does: the same request with a tiny prompt."""
        health = self._model.health
        inquiry, doubts = Inquiry(health), 1 if error.failure.kind == "fatal" else Inquiry.FIRST_DOUBTS
        while error.failure.may_be_the_prompt and not inquiry.is_over:
            failed_at = time.monotonic()
            await self._model.rest(inquiry.begin_round())
            if health.last_good_start < failed_at:
                await self._probe(question)
            if inquiry.blames_prompt(error.failure):
                tokens = None if error.failure.may_be_billed else 0
                reply = Reply(why=FAILED, finish=error.failure.cause, input_tokens=tokens, output_tokens=tokens)
                raise FailedCallError(error.cause, reply)
            try:
                reply = await self._buy(question, most_doubts=1)
            except CallError as again:
                error, doubts = again, doubts + 1
            else:
                health.passing_failures += doubts
                return reply
        raise error

    async def _probe(self, question: Question) -> None:
        try:
            await self._buy(question._replace(prompt=_PROBE))
        except CallError as error:  # which is no item's doing
            raise StoppedError(str(error)) from None


class Client:
    """One HTTP session, and a throttle for each pair of address and key."""

    def __init__(self, concurrency: int, waits: Waits | None = None) -> None:
        self._concurrency = concurrency
        self._waits = waits or Waits()
        self._throttles: dict[tuple[str, str | None], Throttle] = {}
        self._stopped = False

    async def __aenter__(self) -> Self:
        self._session = open_session()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.stop()
        await self._session.close()

    def connect(self, spec: MemberSpec, endpoint: Endpoint) -> HostedModel:
        account = endpoint.account
        throttle = self._throttles.setdefault(account, Throttle(self._concurrency))
        if self._stopped:
            throttle.stop()
        dialect = dialect_for(spec, endpoint)
        return HostedModel(dialect, Wire(self._session, dialect), throttle, self._waits)

    def stop(self) -> None:
        """Calls on the wire finish; those that are queued or waiting to retry raise StoppedError."""
        self._stopped = True
        for throttle in self._throttles.values():
            throttle.stop()
