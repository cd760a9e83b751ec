"""Making a step's calls: hosted and Python members many at a time, then local models one at a time."""

import asyncio
import hashlib
import threading
from collections import defaultdict
from collections.abc import Coroutine, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from swarmbench.errors import SwarmbenchError
from swarmbench.evidence import Reply
from swarmbench.members.jobs import Job
from swarmbench.members.journal import Journal
from swarmbench.members.local import LocalModels
from swarmbench.members.roster import Callee
from swarmbench.members.spending import SpendingCap

if TYPE_CHECKING:
    from swarmbench.members.external.runner import Runner
    from swarmbench.members.hosted.client import Client, HostedModel

DEFAULT_CONCURRENCY = 16
PROGRAMS_AT_ONCE = 8  # each is a process, often with a whole framework loaded

Call = tuple[Job, int]


class Caller:
    """Its event loop has a thread of its own, so that it works the same inside a notebook's loop."""

    def __init__(
        self,
        callees: Mapping[str, Callee],
        journal: Journal,
        cap: SpendingCap,
        seed: int,
        concurrency: int | None,
    ) -> None:
        self._callees, self._journal, self._cap, self._seed = callees, journal, cap, seed
        self._concurrency = concurrency or DEFAULT_CONCURRENCY
        # A plain function may not be safe in threads, so it runs in parallel only on request.
        self._plain_concurrency = concurrency or 1
        self._programs_at_once = concurrency or PROGRAMS_AT_ONCE
        self._threads = ThreadPoolExecutor(self._plain_concurrency)
        self._local = LocalModels()
        self._hosted: dict[str, HostedModel] = {}
        self._client: Client | None = None
        self._runner: Runner | None = None
        self._open = AsyncExitStack()
        self._tried: set[str] = set()
        self._failure: SwarmbenchError | None = None
        self._loop = asyncio.new_event_loop()
        self._loop_thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._loop_thread.start()

    def complete(self, jobs: Sequence[Job]) -> None:
        self._wait_for(self._complete([job for job in jobs if job.member.kind != "hf"]))
        for job in sorted((job for job in jobs if job.member.kind == "hf"), key=lambda job: job.member.model_name):
            self._complete_locally(job)

    def close(self) -> None:
        self._wait_for(self._shut_down())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._loop_thread.join()
        self._loop.close()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._local.close()

    def _wait_for(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _shut_down(self) -> None:
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)
        await self._open.aclose()

    async def _complete(self, jobs: Sequence[Job]) -> None:
        untried = {job.member.id: job for job in jobs if job.member.id not in self._tried}
        self._tried.update(untried)
        for name in untried:
            await self._connect(self._callees[name])
        # One call each comes first, so that a wrong key or name costs seconds and not a bill.
        await self._call_all([[(job, job.missing()[0])] for job in untried.values()])
        await self._call_all([[(job, row) for row in job.missing()] for job in jobs])
        if self._runner:
            await self._runner.dismiss_workers()  # so that none remembers an item when it meets it in the next arm

    async def _connect(self, callee: Callee) -> None:
        for name in callee.program.reaches if callee.program else [callee.member.id]:
            await self._connect_hosted(self._callees[name])
        if callee.program and not self._runner:
            from swarmbench.members.external.relay import Relay
            from swarmbench.members.external.runner import Runner

            relay = Relay(self._hosted, self._journal, self._cap)
            self._runner = await self._open.enter_async_context(Runner(self._callees, relay))

    async def _connect_hosted(self, callee: Callee) -> None:
        if callee.endpoint and callee.member.id not in self._hosted:
            from swarmbench.members.hosted.client import Client

            self._client = self._client or await self._open.enter_async_context(Client(self._concurrency))
            self._hosted[callee.member.id] = self._client.connect(callee.spec, callee.endpoint)

    async def _call_all(self, calls_by_job: Iterable[list[Call]]) -> None:
        lanes: dict[tuple[object, int], list[list[Call]]] = defaultdict(list)
        for calls in filter(None, calls_by_job):
            lanes[self._lane(self._callees[calls[0][0].member.id])].append(calls)
        workers = []
        for (queue, width), lane in lanes.items():
            # A program's workers serve one job each, so its jobs go one after another.
            in_turn = filter(None, chain.from_iterable(lane if queue == "programs" else zip_longest(*lane)))
            workers += [self._work(in_turn) for _ in range(min(width, sum(map(len, lane))))]
        await asyncio.gather(*workers)
        if self._failure:
            raise self._failure

    def _lane(self, callee: Callee) -> tuple[object, int]:
        """What a member's calls queue for, and how many may be under way there."""
        if callee.program:
            return "programs", self._programs_at_once
        if callee.endpoint:
            return (callee.endpoint.public_url, callee.endpoint.key_variable), self._concurrency
        if callee.function and callee.function.is_async:
            return "coroutines", self._concurrency
        return "threads", self._plain_concurrency

    async def _work(self, calls: Iterator[Call]) -> None:
        try:
            for job, row in calls:
                if self._failure:
                    return
                await self._call(job, row)
        except SwarmbenchError as failure:
            # Calls that are on the wire are paid for, so the other workers finish and keep theirs.
            self._failure = self._failure or failure
            if self._client:
                self._client.stop()

    async def _call(self, job: Job, row: int) -> None:
        member, question = job.member, job.questions[row]
        if member.runs_program:
            assert self._runner
            self._keep(job, [(row, await self._runner.answer(job, row))])
            return
        if function := self._callees[member.id].function:
            self._keep(job, [(row, await function.answer(member.id, question.prompt, self._threads))])
            return
        max_tokens, worst = member.most_output_tokens(question), member.most_dollars(question)
        await self._cap.hold(worst)
        try:
            self._keep(job, [(row, await self._hosted[member.id].call(question.prompt, max_tokens))])
        finally:
            self._cap.release(worst)

    def _complete_locally(self, job: Job) -> None:
        rows = job.missing()
        seeds = [int.from_bytes(hashlib.sha256(b"%d" % self._seed + job.key(row)).digest()[:7]) for row in rows]
        questions = [job.questions[row] for row in rows]
        max_tokens = job.member.most_output_tokens(questions[0]) or None  # the same throughout a step
        spec = replace(self._callees[job.member.id].spec, max_tokens=max_tokens)
        for batch in self._local.answer(spec, questions, seeds):
            self._keep(job, [(rows[index], reply) for index, reply in batch])

    def _keep(self, job: Job, replies: Sequence[tuple[int, Reply]]) -> None:
        self._journal.add((job.key(row), reply) for row, reply in replies)
        for row, reply in replies:
            self._cap.spent += job.accept(row, reply)
