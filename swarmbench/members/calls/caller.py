"""Where a step's calls are made, and in what order."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from swarmbench.members.calls.chunks import by_row, chunk_of, model_batches
from swarmbench.members.calls.crew import Crew
from swarmbench.members.calls.lanes import Batch, Widths, lanes
from swarmbench.members.calls.ledger import Ledger
from swarmbench.members.calls.loop import LoopThread
from swarmbench.members.calls.switchboard import Switchboard
from swarmbench.members.cluster import can_travel
from swarmbench.members.jobs import Job
from swarmbench.members.local import LocalModels
from swarmbench.members.roster import Callee

if TYPE_CHECKING:
    from swarmbench.members.cluster.dispatch import Dispatcher


class Caller:
    """Hosted members, programs and functions go many at a time, and then local models one at a time.

    Given a scheduler, functions and local models go to its cluster instead, while the rest are called from here.
    """

    def __init__(
        self, callees: Mapping[str, Callee], ledger: Ledger, seed: int, concurrency: int | None, scheduler: str | None
    ) -> None:
        self._callees, self._ledger, self._seed = callees, ledger, seed
        self._widths = Widths.of(concurrency)
        self._switchboard = Switchboard(callees, ledger, self._widths)
        self._crew = Crew(on_failure=self._switchboard.stop_retrying)
        self._local = LocalModels()
        self._tried: set[str] = set()
        self._cluster: Dispatcher | None = None
        if scheduler:
            from swarmbench.members.cluster import dispatch

            self._cluster = dispatch.Dispatcher(scheduler, callees, ledger, seed, self._widths)
        self._loop = LoopThread()

    def complete(self, jobs: Sequence[Job]) -> None:
        local = [] if self._cluster else [job for job in jobs if job.member.kind == "hf"]
        self._loop.run(self._complete([job for job in jobs if self._cluster or job.member.kind != "hf"]))
        for batch in model_batches(local):
            chunk = chunk_of(batch, self._callees[batch.job.member.id].spec, self._seed)
            for replies in self._local.answer(chunk.spec, chunk.questions, chunk.seeds):
                self._ledger.keep(batch.job, by_row(batch, replies))

    def close(self) -> None:
        self._loop.cancel_all()
        self._loop.run(self._switchboard.close())
        if self._cluster:
            self._loop.run(self._cluster.close())
        self._loop.close()
        self._local.close()

    async def _complete(self, jobs: Sequence[Job]) -> None:
        untried = {job.member.id: job for job in jobs if job.member.id not in self._tried}
        self._tried.update(untried)
        for name in untried:
            await self._switchboard.connect(self._callees[name])
        # One call each comes first, so that a wrong key or name costs seconds and not a bill.
        await self._call_all([_trial(job) for job in untried.values()])
        await self._call_all([Batch(job, rows) for job in jobs if (rows := job.missing())])
        await self._switchboard.end_step()

    async def _call_all(self, batches: Sequence[Batch]) -> None:
        here = [batch for batch in batches if not self._goes_away(batch.job)]
        away = [batch for batch in batches if self._goes_away(batch.job)]
        shares = [
            self._crew.share(calls, self._switchboard.call, width)
            for calls, width in lanes(here, self._callees, self._widths)
        ]
        if self._cluster and away:
            shares.append(self._cluster.complete(away, self._crew))
        await self._crew.finish(*shares)

    def _goes_away(self, job: Job) -> bool:
        return self._cluster is not None and can_travel(self._callees[job.member.id])


def _trial(job: Job) -> Batch:
    """A model is only looked for: a question would make a worker load every model an extra time."""
    return Batch(job, [] if job.member.kind == "hf" else job.missing()[:1])
