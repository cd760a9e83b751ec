"""Opening the backend of each member that a run may call. Only what these members need is imported."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from swarmbench.members.backend import Backend, BatchBackend, Concurrency
from swarmbench.members.callees import Callee
from swarmbench.members.functions import FunctionBackend
from swarmbench.members.local import LocalBackend
from swarmbench.members.loop import WaitingThread
from swarmbench.members.spending import Spending
from swarmbench.members.user_files import UserFiles
from swarmbench.plan.split import Split

if TYPE_CHECKING:
    from swarmbench.members.cluster.backend import Cluster
    from swarmbench.members.hosted.client import Client, HostedModel
    from swarmbench.members.programs.relay import Receipts
    from swarmbench.members.programs.snapshot import Snapshot


class Backends:
    def __init__(
        self,
        callees: Mapping[str, Callee],
        split: Split,
        snapshot: "Snapshot | None",
        concurrency: Concurrency,
        waiting: WaitingThread,
    ) -> None:
        """There is a `snapshot` if any program is a command or an entry point."""
        self.by_member: dict[str, Backend] = {}  # all but the local models
        self.user_files: dict[str, UserFiles] = {}  # for programs, a checker, and functions on other machines
        self._callees, self._split, self._snapshot, self._concurrency = callees, split, snapshot, concurrency
        self._local = LocalBackend(waiting)
        self.batches: BatchBackend = self._local
        self._client: Client | None = None
        self._cluster: Cluster | None = None
        self._open = AsyncExitStack()

    async def open(self, spending: Spending, receipts: "Receipts", scheduler: str | None) -> None:
        self._open.callback(self._local.close)
        if scheduler:
            await self._open_cluster(scheduler)
        else:
            self._open_functions()
        self._open_checker()
        self._open_urls()
        is_hosted = any(callee.endpoint for callee in self._callees.values())
        await self._open_programs(await self._open_hosted(spending) if is_hosted else {}, spending, receipts)

    def stop_retrying(self) -> None:
        if self._client:
            self._client.stop()
        if self._cluster:
            self._cluster.stop()

    async def close(self) -> None:
        await self._open.aclose()

    async def _open_cluster(self, scheduler: str) -> None:
        if callees := {name: each for name, each in self._callees.items() if each.member.kind in ("hf", "python")}:
            from swarmbench.members.cluster.backend import Cluster

            self.batches = self._cluster = Cluster(scheduler, self._concurrency)
            self._open.push_async_callback(self._cluster.close)
            await self._cluster.open(callees)
            self.by_member |= self._cluster.functions
            self.user_files |= {name: function.files for name, function in self._cluster.functions.items()}

    def _open_functions(self) -> None:
        threads = ThreadPoolExecutor(self._concurrency.threads)
        self._open.callback(threads.shutdown, wait=False, cancel_futures=True)
        for name, callee in self._callees.items():
            if callee.function:
                self.by_member[name] = FunctionBackend(callee.function, self._concurrency, threads)

    def _open_checker(self) -> None:
        for name, callee in self._callees.items():
            if callee.checker:
                from swarmbench.members.checker import Checker

                checker = self.by_member[name] = Checker(callee.checker, self._concurrency.checks)
                self.user_files[name] = checker.user_files
                self._open.push_async_callback(checker.close)

    async def _open_hosted(self, spending: Spending) -> dict[str, "HostedModel"]:
        from swarmbench.members.hosted.client import Client, HostedBackend

        self._client = await self._open.enter_async_context(Client(self._concurrency.waiting))
        models = {}
        for name, callee in self._callees.items():
            if callee.endpoint:
                models[name] = self._client.connect(callee.spec, callee.endpoint)
                lane, width = callee.endpoint.account, self._concurrency.waiting
                self.by_member[name] = HostedBackend(callee.member, models[name], spending, lane, width)
        return models

    async def _open_programs(self, hosted: dict[str, "HostedModel"], spending: Spending, receipts: "Receipts") -> None:
        if self._snapshot:
            from swarmbench.members.programs.backend import ProgramBackend
            from swarmbench.members.programs.relay import Relay

            relay, width = Relay(hosted, spending, receipts), self._concurrency.programs
            backend = ProgramBackend(self._callees, self._split, self._snapshot, relay, width)
            names = [name for name, callee in self._callees.items() if callee.script]
            self.by_member |= dict.fromkeys(names, await self._open.enter_async_context(backend))
            self.user_files |= dict.fromkeys(names, self._snapshot.files)

    def _open_urls(self) -> None:
        for name, callee in self._callees.items():
            if callee.program and callee.program.url:
                from swarmbench.members.programs.output import Answers
                from swarmbench.members.programs.url import UrlBackend

                backend = UrlBackend(callee.program, Answers(self._split), self._concurrency.programs)
                self.by_member[name] = backend
                self._open.push_async_callback(backend.close)
