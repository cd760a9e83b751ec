"""Turning a step's calls into orders for a cluster, and keeping the replies as they come back."""

import time
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from swarmbench.members.callees import Callee
from swarmbench.members.calls.chunks import by_row, chunk_of, model_batches
from swarmbench.members.calls.crew import Crew
from swarmbench.members.calls.lanes import Batch, Widths
from swarmbench.members.calls.ledger import Ledger
from swarmbench.members.cluster.connection import Connection
from swarmbench.members.cluster.messages import Order
from swarmbench.members.cluster.rota import Rota
from swarmbench.members.local import folder_of
from swarmbench.plan.member import MemberSpec

_SECONDS_A_CHUNK = 1.0  # long beside a round trip, and little to lose with a worker
_MOST_ROWS = 1024
_MOST_GROWTH = 4


class Dispatcher:
    def __init__(self, address: str, callees: Mapping[str, Callee], ledger: Ledger, seed: int, widths: Widths) -> None:
        self._callees, self._ledger, self._seed, self._widths = callees, ledger, seed, widths
        self._connection = Connection(address)
        self._rows_a_chunk: dict[str, int] = {}  # by member, from the pace of its last chunk

    async def complete(self, batches: Sequence[Batch], crew: Crew) -> None:
        await Rota(self._cut(batches), self._send, crew).work_through(self._connection)

    async def close(self) -> None:
        await self._connection.close()

    def _cut(self, batches: Sequence[Batch]) -> Iterator[Batch]:
        for batch in batches:
            if not batch.rows:
                yield batch
            elif batch.job.member.kind == "python":
                yield from self._cut_by_pace(batch)
        yield from model_batches(job for job, rows in batches if rows and job.member.kind == "hf")

    def _cut_by_pace(self, batch: Batch) -> Iterator[Batch]:
        """A function may take microseconds or minutes, and its replies do not depend on the cuts."""
        name, start = batch.job.member.id, 0
        function = self._callees[name].function
        assert function
        while start < len(batch.rows):
            end = start + max(self._rows_a_chunk.get(name, 1), self._widths.for_function(function))
            yield Batch(batch.job, batch.rows[start:end])
            start = end

    async def _send(self, batch: Batch, worker: str) -> None:
        started = time.perf_counter()
        delivery = await self._connection.send(self._order(batch), worker)
        self._ledger.keep(batch.job, by_row(batch, delivery.replies))
        if error := delivery.error():
            raise error
        growth = min(_SECONDS_A_CHUNK / (time.perf_counter() - started), _MOST_GROWTH)
        self._rows_a_chunk[batch.job.member.id] = min(round(len(batch.rows) * growth), _MOST_ROWS)

    def _order(self, batch: Batch) -> Order:
        callee = self._callees[batch.job.member.id]
        folders = list(callee.function.folders) if callee.function else []
        chunk = chunk_of(batch, _with_absolute_folder(callee.spec), self._seed)
        return Order(self._connection.run, chunk, self._widths, folders)


def _with_absolute_folder(spec: MemberSpec) -> MemberSpec:
    """A worker has a working folder and a home of its own."""
    return replace(spec, model=f"hf/{folder}") if (folder := folder_of(spec)) else spec
