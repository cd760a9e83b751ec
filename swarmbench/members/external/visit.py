"""A program's run on one item, as the gateway sees it."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Sequence

import msgspec

from swarmbench.errors import InputError, StoppedError, SwarmbenchError
from swarmbench.evidence import Relayed
from swarmbench.members.external import requests
from swarmbench.members.external.relay import Delivery, Relay
from swarmbench.members.hosted.documents import parse
from swarmbench.members.jobs import Job
from swarmbench.members.journal import Receipt
from swarmbench.members.roster import Callee

MOST_CALLS = 1000  # a program that retries a dropped member for ever must not fill the artefact

_DROPPED = msgspec.json.encode({"error": {"message": "This model is unavailable.", "type": "server_error"}})


class Visit:
    def __init__(self, job: Job, row: int, callees: Sequence[Callee], relay: Relay) -> None:
        self._job, self._key, self._down = job, job.key(row), job.questions[row].down
        self._callees, self._relay = callees, relay
        self._sent: Counter[bytes] = Counter()
        self._calls: list[asyncio.Task[Delivery | None]] = []
        self.excused = 0.0  # seconds that do not count against the time limit
        self.failure: SwarmbenchError | None = None  # it stops the run, whatever the program makes of the error
        self.cut_short = asyncio.Event()  # by a failure, or by too many calls

    async def call(self, path: str, body: bytes) -> Delivery | None:
        """None once the visit is cut short."""
        if len(self._calls) == MOST_CALLS:
            self.cut_short.set()
        if self.cut_short.is_set():
            return None
        self._calls.append(task := asyncio.create_task(self._attempt(path, body)))
        return await task

    async def settled(self) -> list[Delivery]:
        """The calls so far, in order."""
        return list(filter(None, await asyncio.gather(*self._calls)))

    async def close(self) -> list[Relayed]:
        """Once the program is done. The calls that it did not wait for are paid for, so they are recorded too."""
        for delivery in filter(None, await asyncio.gather(*(call for call in self._calls if not call.done()))):
            self.hung_up(delivery)
        return [delivery.receipt.call for delivery in await self.settled()]

    def hung_up(self, delivery: Delivery) -> None:
        """A program may abandon a call by design. If the call was held up, an outage may have decided its answer."""
        if delivery.held_up:
            cause = f"{delivery.receipt.call.member}: the program gave up on a call that was waiting for the provider"
            self._fail(StoppedError(f"{cause}; lower --concurrency, or raise the program's own time-out"))

    async def _attempt(self, path: str, body: bytes) -> Delivery | None:
        try:
            delivery = await self._deliver(path, body)
        except SwarmbenchError as failure:
            self._fail(failure)
            return None
        self._job.spent += delivery.dollars
        self.excused += delivery.delay
        return delivery

    async def _deliver(self, path: str, body: bytes) -> Delivery:
        if path not in (requests.CHAT, requests.RESPONSES):
            raise InputError(f"asked for `{path:.80}`, which is not relayed; use chat completions or Responses")
        if not isinstance(request := parse(body), dict) or request.get("background"):
            raise InputError("sent a request that is not a JSON object, or is for the background; send a plain one")
        alone = self._job.member.solo_program is not None
        callee = self._callees[0] if alone else requests.route(request, self._callees)
        if callee.member.id in self._down:
            return Delivery(Receipt(Relayed(member=callee.member.id, dropped=True), 503, "application/json", _DROPPED))
        outgoing = requests.prepare(path, request, callee)
        return await self._relay.send(callee.member, outgoing, self._next_key(callee.member.id, outgoing))

    def _next_key(self, member: str, request: requests.Outgoing) -> bytes:
        """A program that sends one request several times is sampling, and gets a fresh reply each time."""
        key = hashlib.sha256(
            self._key + f"{member!a}{request.path}{request.hides_usage}".encode() + request.body
        ).digest()
        self._sent[key] += 1
        return key + b"%d" % self._sent[key]

    def _fail(self, failure: SwarmbenchError) -> None:
        self.failure = self.failure or failure
        self.cut_short.set()
