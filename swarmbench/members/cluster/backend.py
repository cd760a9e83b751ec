"""The backends of members on a cluster. They decide what goes in a batch; Dask decides where and when it runs."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Coroutine, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from swarmbench.calls import Call, Question, Reply
from swarmbench.errors import StoppedError
from swarmbench.members.backend import Batch, Concurrency, KeepReplies
from swarmbench.members.callees import Callee
from swarmbench.members.cluster.connection import Connection, workers_kept_dying
from swarmbench.members.cluster.worker import OVERDUE_SECONDS, BatchResult, Request
from swarmbench.members.functions import Function
from swarmbench.members.local import folder_of
from swarmbench.members.user_files import UserFiles, may_be_output

# One to compute and one on its way. Dask cannot steal a batch that a worker's spare thread has taken, so no more.
_BATCHES_A_WORKER = 2
_SECONDS_A_BATCH = 0.8 * OVERDUE_SECONDS / _BATCHES_A_WORKER  # long beside a round trip, and little to lose
_SECONDS_TO_GATHER = 0.002  # replies that arrive together lead to calls a few turns of the event loop apart
_CALLS_A_WORKER = 64  # of a lane's width. Each holds a lock and a prompt in the driver, so it cannot be boundless
_LEAST_WIDTH = 512  # leaves room for workers that join later
_MOST_LOSSES = 3


class Cluster:
    """Answers for the local models, and holds the functions' backends."""

    def __init__(self, address: str, concurrency: Concurrency) -> None:
        self.connection, self.concurrency = Connection(address), concurrency
        self.functions: dict[str, ClusterFunction] = {}
        self.failure: Exception | None = None  # the first. After it nothing is sent, and batches under way finish
        self._tasks: set[asyncio.Task[None]] = set()
        self._will_send = False

    async def open(self, callees: Mapping[str, Callee]) -> None:
        """Each member is looked up on a worker, before any is paid for."""
        await self.connection.open()
        self.functions = {name: ClusterFunction(self, each) for name, each in callees.items() if each.function}
        for function in self.functions.values():
            self.start(function.send([]))
        await self.answer([Batch(each.spec, [], []) for each in callees.values() if not each.function], lambda *_: None)
        workers = await self.connection.count_workers()
        for function in self.functions.values():
            function.fit_width(workers)

    async def answer(self, batches: Sequence[Batch], keep: KeepReplies) -> None:
        async def send(number: int, batch: Batch) -> None:
            if folder := folder_of(batch.spec):  # a worker has a working folder and a home of its own
                batch = replace(batch, spec=replace(batch.spec, model=f"hf/{folder}"))
            response = await self.connection.compute(Request(batch, self.concurrency))
            keep(number, response.replies)
            response.raise_any_failure()

        for number, batch in enumerate(batches):
            while len(self._tasks) >= _BATCHES_A_WORKER * self.connection.workers:
                await asyncio.wait(self._tasks, timeout=OVERDUE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if self.failure:
                break
            self.start(send(number, batch))
        await asyncio.gather(*self._tasks)
        if self.failure:
            raise self.failure

    def stop(self, failure: Exception | None = None) -> None:
        self.failure = self.failure or failure or StoppedError("the run has stopped")
        self.send_soon()

    async def close(self) -> None:
        await self.connection.close()

    def start(self, sending: Coroutine[Any, Any, None]) -> None:
        async def stop_if_it_fails() -> None:
            try:
                await sending
            except Exception as failure:
                self.stop(failure)

        self._tasks.add(task := asyncio.create_task(stop_if_it_fails()))
        task.add_done_callback(self._tasks.remove)
        task.add_done_callback(lambda _: sending.close())  # it may have been cancelled before it began

    def send_soon(self) -> None:
        if not self._will_send:
            self._will_send = True
            asyncio.get_running_loop().call_later(_SECONDS_TO_GATHER, self._send_ready_calls)

    def _send_ready_calls(self) -> None:
        """While the workers have enough to do, calls gather here. Those that have waited longest go first."""
        self._will_send = False
        for lane in dict.fromkeys(function.lane for function in self.functions.values()):
            functions = [function for function in self.functions.values() if function.lane == lane]
            while (ready := [function for function in functions if function.waiting]) and (
                self.failure or sum(each.load for each in functions) < _BATCHES_A_WORKER * self.connection.workers
            ):
                min(ready, key=lambda function: function.waiting[0].since).send_batch()


@dataclass
class _PendingCall:
    question: Question
    reply: asyncio.Future[Reply]
    since: float = field(default_factory=time.monotonic)
    has_begun: bool = False
    losses: int = 0  # workers that died with it


class ClusterFunction:
    """The backend of one `python/` member."""

    def __init__(self, cluster: Cluster, callee: Callee) -> None:
        assert callee.function
        self._cluster, self._spec, self._function = cluster, callee.spec, callee.function
        is_async = callee.function.is_async
        self.lane: Hashable = "coroutines" if is_async else "threads"
        self.width = _LEAST_WIDTH
        self._at_once = cluster.concurrency.waiting if is_async else cluster.concurrency.threads  # on each worker
        self.files = _WorkersFiles(callee.function)
        self.waiting: deque[_PendingCall] = deque()
        self._sent = 0  # calls that are with Dask
        self._seconds: deque[float] = deque(maxlen=64)  # of the latest replies

    def fit_width(self, workers: int) -> None:
        self.width = max(_LEAST_WIDTH, workers * max(_CALLS_A_WORKER, (_BATCHES_A_WORKER + 1) * self._at_once))

    @property
    def load(self) -> float:
        """What Dask has yet to answer, in full batches."""
        return self._sent / self._full_batch()

    async def call(self, call: Call) -> Reply:
        self.waiting.append(pending := _PendingCall(call.question, asyncio.get_running_loop().create_future()))
        self._cluster.send_soon()
        return await pending.reply

    def send_batch(self) -> None:
        """A few calls are spread over the workers. After a failure, each is refused instead."""
        share = math.ceil((len(self.waiting) + self._sent) / (_BATCHES_A_WORKER * self._cluster.connection.workers))
        taken = [self.waiting.popleft() for _ in range(min(self._full_batch(), share, len(self.waiting)))]
        calls = [call for call in taken if not call.reply.cancelled()]
        if self._cluster.failure:
            for call in calls:
                call.reply.set_exception(self._cluster.failure)
        elif calls:
            self._sent += len(calls)
            self._cluster.start(self.send(calls))

    async def send(self, calls: list[_PendingCall]) -> None:
        unanswered = dict(enumerate(calls))

        def hear(response: BatchResult) -> None:
            try:
                self._take(response, unanswered)
            except Exception as failure:
                self._cluster.stop(failure)

        batch = Batch(self._spec, [call.question for call in calls], [])
        request = Request(batch, self._cluster.concurrency, list(self._function.folders), self.files.at_import)
        try:
            hear(await self._cluster.connection.compute(request, hear))
        finally:
            self._put_back(unanswered, list(unanswered))

    def _take(self, response: BatchResult, unanswered: dict[int, _PendingCall]) -> None:
        self.files.add(response)
        for place, reply in response.replies:
            if call := unanswered.pop(place, None):
                self._sent -= 1
                self._seconds.append(reply.seconds or 0.0)
                if not call.reply.cancelled():
                    call.reply.set_result(reply)
        response.raise_any_failure()
        for place, call in unanswered.items():
            # Dask counts the deaths of a batch's workers, but not once its calls have moved to other batches.
            call.losses += call.has_begun and place >= response.begun
            call.has_begun = place < response.begun
            if call.losses > _MOST_LOSSES:
                raise workers_kept_dying([str(self._spec.id)])
        self._put_back(unanswered, [place for place in unanswered if place >= response.begun])

    def _put_back(self, unanswered: dict[int, _PendingCall], places: Sequence[int]) -> None:
        self.waiting.extendleft(map(unanswered.pop, reversed(places)))
        self._sent -= len(places)
        self._cluster.send_soon()

    def _full_batch(self) -> int:
        """A function may take microseconds or minutes, and its replies do not depend on the cuts."""
        seconds = max(fmean(self._seconds), 0.001) if self._seconds else math.inf
        return self._at_once * max(1, int(_SECONDS_A_BATCH / seconds))


class _WorkersFiles(UserFiles):
    """The user's files that a function has used, here or on any worker. All must hold the same version of each."""

    def __init__(self, function: Function) -> None:
        super().__init__()
        self._function, self._seen = function, function.files.seen()
        self._outputs: set[str] = set()
        self.at_import = list(self._seen)

    def add(self, response: BatchResult) -> None:
        self._outputs.update(response.outputs)
        seen = dict(self._seen)
        for name, digest in sorted(response.files.items() - seen.items()):
            if name in self._outputs:
                continue
            if name not in seen and self._function.files.match({name: digest}):
                seen[name] = digest
            elif may_be_output(name) and not name.endswith(".py"):
                self._outputs.add(name)
            else:
                raise StoppedError(
                    f"{self._function.name} uses {name}, which is not the same on a worker as here; give every "
                    "machine the same copy, or, if your own code writes it, keep it in a folder named `cache`"
                )
        self._show({name: digest for name, digest in seen.items() if name not in self._outputs})
