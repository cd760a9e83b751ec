"""Running a program on one item, under its time limit."""

import asyncio
import secrets
import time
from collections.abc import Mapping
from typing import NamedTuple, Self

from swarmbench.errors import StoppedError, SwarmbenchError
from swarmbench.evidence import Reply
from swarmbench.members.external import environment
from swarmbench.members.external.child import Child, Ending
from swarmbench.members.external.gateway import Gateway
from swarmbench.members.external.outcome import as_reply
from swarmbench.members.external.program import Program
from swarmbench.members.external.relay import Relay
from swarmbench.members.external.visit import MOST_CALLS, Visit
from swarmbench.members.hosted.redaction import Redactor
from swarmbench.members.jobs import Job
from swarmbench.members.roster import Callee


class Worker(NamedTuple):
    program: Program
    child: Child
    token: str


class Runner:
    def __init__(self, callees: Mapping[str, Callee], relay: Relay) -> None:
        self._callees, self._relay = callees, relay
        self._gateway = Gateway()
        self._idle: list[Worker] = []
        listed = next(callee.program.listed for callee in callees.values() if callee.program)
        endpoints = [callee.endpoint for callee in callees.values() if callee.endpoint]
        self._environment = environment.without_providers(listed, endpoints)
        self._redactor = Redactor(environment.provider_secrets(listed, endpoints))

    async def __aenter__(self) -> Self:
        await self._gateway.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.dismiss_workers()
        await self._gateway.close()

    async def answer(self, job: Job, row: int) -> Reply:
        program = self._callees[job.member.id].program
        assert program
        visit = Visit(job, row, [self._callees[name] for name in program.reaches], self._relay)
        ending = await self._run(program, visit, job.questions[row].prompt)
        calls = await visit.close()
        if isinstance(visit.failure, StoppedError):
            raise visit.failure  # the provider's doing or the cap's, and not the program's
        try:
            if visit.failure:
                raise visit.failure
            return as_reply(program, ending, calls, self._redactor)
        except SwarmbenchError as error:
            role = f" for `{job.member.id}`" * program.alone
            where = f"on item `{job.item_id(row)}`, `{program.label}`{role}"
            raise type(error)(f"{where} {self._redactor.evidence(str(error))}") from None

    async def dismiss_workers(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(worker.child.end() for worker in idle))

    async def _run(self, program: Program, visit: Visit, prompt: str) -> Ending:
        worker, ending = await self._hire(program), None
        try:
            with self._gateway.admitting(worker.token, visit):
                ending = await _within_limit(worker.child, prompt, visit, program.settings.timeout)
        finally:
            if ending and worker.child.is_waiting:
                self._idle.append(worker)
            else:
                await worker.child.end()
        if visit.cut_short.is_set():
            return Ending(failure=f"made more than {MOST_CALLS:,} calls")
        return ending or Ending(failure=program.overran)

    async def _hire(self, program: Program) -> Worker:
        for worker in self._idle:
            if worker.program is program and worker.child.is_waiting:
                self._idle.remove(worker)
                return worker
        if self._idle:  # its job is done, so it makes room
            await self._idle.pop().child.end()
        worker = Worker(program, Child(program.script), secrets.token_urlsafe(32))
        variables = self._environment | environment.gateway_variables(self._gateway.url, worker.token)
        if program.alone:
            member = self._callees[program.reaches[0]].member
            variables |= {"SWARMBENCH_MEMBER": member.id, "SWARMBENCH_MODEL": member.model_name}
        await worker.child.start(variables)
        return worker


async def _within_limit(child: Child, prompt: str, visit: Visit, seconds: float) -> Ending | None:
    """None if time ran out or the visit was cut short."""
    asking, cut_short = asyncio.create_task(child.ask(prompt)), asyncio.create_task(visit.cut_short.wait())
    deadline = time.monotonic() + seconds
    try:
        while (left := deadline + visit.excused - time.monotonic()) > 0:
            done, _ = await asyncio.wait([asking, cut_short], timeout=left, return_when=asyncio.FIRST_COMPLETED)
            if done:
                return asking.result() if asking in done else None
            await visit.settled()  # only a finished call shows how much of its time was an outage
        return None
    finally:
        asking.cancel()
        cut_short.cancel()
