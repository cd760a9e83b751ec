"""Running a command or an entry point on one item: in a working folder, and under its time limit."""

import asyncio
import secrets
import time
from collections.abc import Callable, Coroutine, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypeVar

from msgspec.structs import replace

from swarmbench.calls import Call, Relayed, Reply, timed
from swarmbench.errors import StoppedError
from swarmbench.members.callees import Callee
from swarmbench.members.programs import environment, scratch
from swarmbench.members.programs.endings import as_reply, blaming
from swarmbench.members.programs.folder import Outcome, WorkingFolder
from swarmbench.members.programs.output import Answers, Printed
from swarmbench.members.programs.process import RAISED, Ending, Process, without_signing_key
from swarmbench.members.programs.program import Program
from swarmbench.members.programs.relay import MOST_CALLS, ProgramRun, Relay
from swarmbench.members.programs.snapshot import Snapshot
from swarmbench.members.programs.writings import Writings, dotenv_secrets
from swarmbench.members.redaction import Redactor
from swarmbench.plan.split import Split
from swarmbench.play.costs import relayed_tokens

if TYPE_CHECKING:
    from swarmbench.members.programs.gateway import Gateway

T = TypeVar("T")


@dataclass(eq=False)
class _Worker:
    """It serves one program in one arm, so that it never remembers an item from another."""

    serves: tuple[str, str]
    process: Process
    token: str
    folder: WorkingFolder
    is_new: bool = True


class _Run(ProgramRun):
    """It also notes how much the program had printed when it made its last call."""

    process: Process
    sent = b""

    def request(self, *arguments: Any, **named: Any) -> Any:
        self.sent = next((each for each in (*arguments, *named.values()) if isinstance(each, bytes)), b"")
        asyncio.get_running_loop().call_soon(self.process.mark)  # after output that arrived along with the request
        return super().request(*arguments, **named)


class ProgramBackend:
    lane: Hashable = "programs"

    def __init__(
        self, callees: Mapping[str, Callee], split: Split, snapshot: Snapshot, relay: Relay, width: int
    ) -> None:
        programs = [callee.program for callee in callees.values() if callee.program and callee.program.script]
        self.width, self._most_workers = width, max(width, len(programs))
        self._callees, self._snapshot, self._relay = callees, snapshot, relay
        self._answers, self._keeps_writings = Answers(split), split.scoring == "checked"
        self._needs_gateway = any(program.reaches for program in programs)
        self._gateway: Gateway | None = None
        self._workers: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._folders: set[WorkingFolder] = set()
        self._free: list[WorkingFolder] = []
        self._threads = ThreadPoolExecutor(width)
        listed, endpoints = programs[0].listed, [callee.endpoint for callee in callees.values() if callee.endpoint]
        self._environment = without_signing_key(environment.without_providers(listed, endpoints))
        self._redactor = Redactor([*environment.provider_secrets(listed, endpoints), *dotenv_secrets(snapshot.folder)])

    async def __aenter__(self) -> Self:
        if self._needs_gateway:
            from swarmbench.members.programs.gateway import Gateway

            self._gateway = Gateway()
            await self._gateway.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(worker.process.end() for worker in self._workers))
        if self._gateway:
            await self._gateway.close()
        self._threads.shutdown(cancel_futures=True)
        await asyncio.gather(*(asyncio.to_thread(folder.stop_watching) for folder in self._folders))

    async def call(self, call: Call) -> Reply:
        program = self._callees[call.member].program
        assert program
        assert program.script
        run = _Run(call, program, [self._callees[name] for name in program.reaches], self._relay)
        ending, outcome, seconds = await self._run(program, call, run)
        answered = await run.close()
        if isinstance(run.failure, StoppedError):
            raise run.failure  # the provider's doing or the cap's, and not the program's
        calls = [each.receipt.call for each in answered]
        with blaming(program, call, self._redactor):
            if run.failure:
                raise run.failure
            if not (ending.failure or program.script.is_entry_point):
                printed = _printed(ending, call, run, calls)
                ending = Ending(self._answers.find(printed, may_be_silent=bool(outcome.written)))
            reply = as_reply(program, ending, calls if program.reaches else None, self._redactor, outcome.written)
        if program.reaches:
            tokens_in, tokens_out = relayed_tokens(calls)
            reply = replace(reply, input_tokens=tokens_in, output_tokens=tokens_out)
        # A reply from the store comes at once, so the time that it first took is added.
        stored = [each.receipt.call.seconds for each in answered if each.was_stored]
        return reply if None in stored else timed(reply, seconds + sum(filter(None, stored)))

    async def _run(self, program: Program, call: Call, run: _Run) -> tuple[Ending, Outcome, float]:
        """With the seconds that it took. After an exception, the run is stopping, and `__aexit__` ends the worker."""
        worker, files = await self._worker_for(program, call), call.question.files or {}
        process, folder, ending = worker.process, worker.folder, Ending()
        run.process, began = process, time.monotonic()
        with self._gateway.admitting(worker.token, run) if self._gateway else nullcontext():
            if worker.is_new and process.is_entry_point:
                # It is imported with no item in sight, so that it cannot keep the first one's files for the others.
                ending = await _within_limit(process.ready(), run, program, began)
                if not ending.failure:
                    self._snapshot.files.note_read(await self._in_thread(folder.adopt))
            if files and process.is_entry_point and not ending.failure:
                await self._in_thread(folder.give, files)
            if not ending.failure:
                ending = await _within_limit(process.ask(call.question.prompt, item=call.item), run, program, began)
        seconds, worker.is_new = time.monotonic() - began - run.excused, False
        lives_on = process.is_waiting and ending.failure in (None, RAISED)
        if not lives_on:
            await process.end()
        if run.cut_short.is_set():
            ending = Ending(failure=f"made more than {MOST_CALLS:,} calls")
        wanted = self._keeps_writings and not ending.failure
        outcome = await self._in_thread(
            folder.take_back, Writings(folder.path, files, self._redactor) if wanted else None
        )
        self._snapshot.files.note_read(outcome.read)
        if lives_on:
            self._idle.append(worker)
        else:
            await self._retire(worker)
        return Ending(failure=outcome.failure) if outcome.failure else ending, outcome, seconds

    async def _worker_for(self, program: Program, call: Call) -> _Worker:
        assert program.script
        serves = call.member, call.arm
        for worker in self._idle:
            if worker.serves == serves and worker.process.is_waiting:
                self._idle.remove(worker)
                return worker
        if self._idle and len(self._folders) - len(self._free) >= self._most_workers:
            worker = self._idle.pop(0)  # the one that has waited longest makes room
            await worker.process.end()
            await self._in_thread(worker.folder.take_back, None)  # it may have written something as it ended
            await self._retire(worker)
        folder = self._free.pop() if self._free else await self._in_thread(WorkingFolder, self._snapshot)
        self._folders.add(folder)
        script, token = program.script.moved_to(folder.path), secrets.token_urlsafe(32)
        variables = self._variables(program, token) | {"PWD": str(folder.path)}
        if not script.is_entry_point:
            variables["SWARMBENCH_ITEM"] = call.item.replace("\0", "")
            if call.question.files:
                await self._in_thread(folder.give, call.question.files)
        worker = _Worker(serves, Process(script), token, folder)
        await worker.process.start(variables)
        self._workers.add(worker)
        return worker

    def _variables(self, program: Program, token: str) -> dict[str, str]:
        if not (program.reaches and self._gateway):
            return without_signing_key()
        variables = self._environment | environment.gateway_variables(self._gateway.url, token, program.listed)
        if program.alone:
            member = self._callees[program.reaches[0]].member
            variables |= {"SWARMBENCH_MEMBER": member.id, "SWARMBENCH_MODEL": member.model_name}
        return variables | {"PYTHONUNBUFFERED": "1"}  # so that logs arrive before the calls that they precede

    async def _retire(self, worker: _Worker) -> None:
        """Once it has ended, and its folder has been taken back."""
        self._workers.remove(worker)
        if worker.folder.has_adopted:
            self._folders.remove(worker.folder)
            await self._in_thread(worker.folder.close)
        else:
            self._free.append(worker.folder)

    async def _in_thread(self, work: Callable[..., T], *arguments: object) -> T:
        with scratch.writing():
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)


async def _within_limit(work: Coroutine[Any, Any, Ending], run: ProgramRun, program: Program, began: float) -> Ending:
    asking, cut_short = asyncio.create_task(work), asyncio.create_task(run.cut_short.wait())
    try:
        while (left := began + program.timeout + run.excused - time.monotonic()) > 0:
            done, _ = await asyncio.wait([asking, cut_short], timeout=left, return_when=asyncio.FIRST_COMPLETED)
            if done:
                return asking.result() if asking in done else Ending(failure="was cut short")
            await run.settled()  # only a finished call shows how much of its time was an outage
        return Ending(failure=program.overran)
    finally:
        asking.cancel()
        cut_short.cancel()


def _printed(ending: Ending, call: Call, run: _Run, calls: list[Relayed]) -> Printed:
    said = (text for each in calls for text in (each.text, *(each.other_texts or ())) if text)
    given = "\n".join((call.question.files or {}).values())
    return Printed(
        ending.text, ending.early, call.question.prompt, given, run.sent.decode(errors="replace"), "\n".join(said)
    )
