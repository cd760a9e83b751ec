"""One call from this machine: to a hosted model, a program or a Python function."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from swarmbench.members.calls.lanes import Call, Widths
from swarmbench.members.calls.ledger import Ledger, Payment
from swarmbench.members.jobs import Job
from swarmbench.members.roster import Callee

if TYPE_CHECKING:
    from swarmbench.members.external.runner import Runner
    from swarmbench.members.hosted.client import Client, HostedModel


class Switchboard:
    """Imports and opens only what the members that are connected need."""

    def __init__(self, callees: Mapping[str, Callee], ledger: Ledger, widths: Widths) -> None:
        self._callees, self._ledger, self._widths = callees, ledger, widths
        self._threads = ThreadPoolExecutor(widths.threads)
        self._hosted: dict[str, HostedModel] = {}
        self._client: Client | None = None
        self._runner: Runner | None = None
        self._open = AsyncExitStack()

    async def connect(self, callee: Callee) -> None:
        for name in callee.program.reaches if callee.program else [callee.member.id]:
            await self._connect_hosted(self._callees[name])
        if callee.program and not self._runner:
            from swarmbench.members.external.relay import Relay
            from swarmbench.members.external.runner import Runner

            relay = Relay(self._hosted, self._ledger)
            self._runner = await self._open.enter_async_context(Runner(self._callees, relay))

    async def call(self, call: Call) -> None:
        job, row = call
        if job.member.runs_program:
            assert self._runner
            self._ledger.keep(job, [(row, await self._runner.answer(job, row))])
        elif function := self._callees[job.member.id].function:
            reply = await function.answer(job.member.id, job.questions[row].prompt, self._threads)
            self._ledger.keep(job, [(row, reply)])
        else:
            await self._call_hosted(job, row)

    def stop_retrying(self) -> None:
        if self._client:
            self._client.stop()

    async def end_step(self) -> None:
        if self._runner:
            await self._runner.dismiss_workers()  # so that none remembers an item when it meets it in the next arm

    async def close(self) -> None:
        await self._open.aclose()
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _connect_hosted(self, callee: Callee) -> None:
        if callee.endpoint and callee.member.id not in self._hosted:
            from swarmbench.members.hosted.client import Client

            self._client = self._client or await self._open.enter_async_context(Client(self._widths.waiting))
            self._hosted[callee.member.id] = self._client.connect(callee.spec, callee.endpoint)

    async def _call_hosted(self, job: Job, row: int) -> None:
        member, question = job.member, job.questions[row]
        async with Payment(self._ledger, member.most_dollars(question)) as payment:
            max_tokens = member.most_output_tokens(question)
            reply = await self._hosted[member.id].call(question.prompt, max_tokens, payment.write_off)
            self._ledger.keep(job, [(row, reply)])
