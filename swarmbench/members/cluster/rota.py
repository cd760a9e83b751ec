"""Which worker has which chunk, as workers come and go."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import NamedTuple

from swarmbench.members.calls.crew import Crew
from swarmbench.members.calls.lanes import Batch
from swarmbench.members.cluster.connection import Connection, workers_kept_dying

_SECONDS_BETWEEN_ROLL_CALLS = 0.5
_MOST_ATTEMPTS = 3


class _Turn(NamedTuple):
    batch: Batch
    attempt: int = 1


class Rota:
    """Each worker has one chunk at a time, in order, so it does not return to a model that it has put away.

    A lost chunk is handed out again from here. Dask can be told to move it, but then leaves it waiting
    for ever if there was a moment with no workers.
    """

    def __init__(self, batches: Iterator[Batch], send: Callable[[Batch, str], Awaitable[None]], crew: Crew) -> None:
        self._batches, self._send, self._crew = batches, send, crew
        self._under_way: dict[str, tuple[_Turn, asyncio.Task[None]]] = {}  # by worker
        self._lost: deque[_Turn] = deque()

    async def work_through(self, connection: Connection) -> None:
        while self._under_way or not self._crew.has_failed:
            workers = await connection.workers()
            for gone in self._under_way.keys() - workers:
                await self._crew.attempt(self._take_back(gone))
            self._hand_out(workers)
            if not self._under_way:
                return
            await self._wait_for_any()

    async def _take_back(self, worker: str) -> None:
        (batch, attempt), task = self._under_way.pop(worker)
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():  # it was delivered just in time
            task.result()
        elif attempt < _MOST_ATTEMPTS:
            self._lost.append(_Turn(batch, attempt + 1))
        else:
            raise workers_kept_dying(batch.job.member.id)

    def _hand_out(self, workers: Sequence[str]) -> None:
        idle = [worker for worker in workers if worker not in self._under_way]
        for worker, turn in zip(self._crew.until_failure(idle), self._turns(), strict=False):
            self._under_way[worker] = turn, asyncio.create_task(self._take_turn(turn, worker))

    def _turns(self) -> Iterator[_Turn]:
        while self._lost:
            yield self._lost.popleft()
        yield from map(_Turn, self._batches)

    async def _take_turn(self, turn: _Turn, worker: str) -> None:
        await self._crew.attempt(self._send(turn.batch, worker))

    async def _wait_for_any(self) -> None:
        workers = {task: worker for worker, (_, task) in self._under_way.items()}
        done, _ = await asyncio.wait(workers, timeout=_SECONDS_BETWEEN_ROLL_CALLS, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            del self._under_way[workers[task]]
            task.result()  # raises only for a bug, since the crew takes every other failure
