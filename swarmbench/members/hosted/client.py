"""Calls to hosted models. Each ends in a model's own result or stops the run: an outage is never a reply."""

import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, NamedTuple, Self

import msgspec

from swarmbench.calls import Call, Reply
from swarmbench.errors import StoppedError
from swarmbench.members.hosted.dialects import Dialect, dialect_for
from swarmbench.members.hosted.documents import parse
from swarmbench.members.hosted.endpoints import Endpoint
from swarmbench.members.hosted.failures import Failure, classify, embedded_error
from swarmbench.members.hosted.retries import Health, Retries, Waits
from swarmbench.members.hosted.throttle import Slot, Throttle
from swarmbench.members.hosted.wire import Response, Wire, open_session
from swarmbench.members.redaction import Redactor
from swarmbench.members.spending import Payment, Spending
from swarmbench.plan.member import Member, MemberSpec
from swarmbench.play.costs import dollars_of

_LABEL_LENGTH = 200


WriteOff = Callable[[], Awaitable[None]] | None  # awaited after a failed try that may be billed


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
        self._health = Health(waits)
        self.redactor = Redactor(wire.secrets)

    async def call(self, prompt: str, max_tokens: int, write_off: WriteOff = None) -> Reply:
        body = msgspec.json.encode(self._dialect.body(prompt, max_tokens))
        return (await self.exchange(self._dialect.path(), body, max_tokens, parse, write_off)).reply

    async def exchange(
        self, path: str, body: bytes, max_tokens: int, decode: Callable[[bytes], Any], write_off: WriteOff
    ) -> Exchange:
        """Raises StoppedError if retries bring no result, or the client is stopped first."""
        retries = Retries(self._health)
        while slot := await self._throttle.enter():
            began = time.monotonic()
            try:
                response = await self._wire.post(path, body)
                document = decode(response.body) if isinstance(response, Response) else None
                outcome = self._read(response, document, max_tokens)
                self._take_note(outcome, slot)
            finally:
                self._throttle.leave()
            seconds = time.monotonic() - began
            if isinstance(outcome, Reply):
                assert isinstance(response, Response)
                return Exchange(self._fit_to_store(outcome, seconds), response, document, seconds, retries.failures)
            if write_off and outcome.may_be_billed:
                await write_off()
            wait = retries.next_wait(outcome, seconds)
            if wait is None:
                raise StoppedError(self._explain(outcome, retries.failures))
            await self._throttle.rest(wait)
        raise StoppedError(f"{self._dialect.spec.id}: the run was stopped.")

    def _read(self, response: Response | Failure, document: Any, max_tokens: int) -> Reply | Failure:
        if isinstance(response, Failure):
            return response
        if 200 <= response.status < 300 and not embedded_error(document):
            return self._dialect.read(document)
        return classify(response.status, response.headers, response.body, document, max_tokens)

    def _take_note(self, outcome: Reply | Failure, slot: Slot) -> None:
        if isinstance(outcome, Reply):
            self._health.succeeded()
            self._throttle.succeeded()
        elif outcome.kind == "rate_limit":
            waits = self._health.waits
            self._throttle.rate_limited(slot, waits.hinted(outcome), pause=waits.first)

    def _fit_to_store(self, reply: Reply, seconds: float) -> Reply:
        clean = self.redactor.evidence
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

    def _explain(self, failure: Failure, tries: int) -> str:
        endpoint = self._dialect.endpoint
        cause = f"{endpoint.host} {failure.cause}"
        if tries > 1:
            cause += f" on the last of {tries} tries"
        if said := self.redactor.message(failure.said):
            cause += f': "{said}"'
        mend = failure.mend.format(key=endpoint.key_variable or "the key (none was sent)")
        return f"{self._dialect.spec.id}: {cause}. {mend}."


class HostedBackend:
    def __init__(self, member: Member, model: HostedModel, spending: Spending, lane: Hashable, width: int) -> None:
        self.lane, self.width = lane, width
        self._member, self._model, self._spending = member, model, spending

    async def call(self, call: Call) -> Reply:
        member, question = self._member, call.question
        async with Payment(self._spending, member.id, member.most_dollars(question)) as payment:
            reply = await self._model.call(question.prompt, member.most_output_tokens(question), payment.write_off)
            payment.charge(dollars_of(member, reply))
        return reply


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
