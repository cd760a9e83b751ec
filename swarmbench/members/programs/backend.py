"""Running a program on one item, under its time limit, and what the end of its run means.

A death that an injected fault or a model's own result explains is no answer. Any other may be the machine's
fault or a bug, and scoring it would invent uplift or flatten a fault's slope, so by default it stops the run.
The rule is the same in both arms.
"""

import asyncio
import secrets
import time
from collections.abc import Hashable, Mapping
from typing import NamedTuple, Self

from msgspec.structs import replace

from swarmbench.calls import Call, Cause, Relayed, Reply, timed
from swarmbench.errors import InputError, StoppedError, SwarmbenchError
from swarmbench.members.callees import Callee
from swarmbench.members.programs import environment
from swarmbench.members.programs.gateway import Gateway
from swarmbench.members.programs.process import Ending, Process
from swarmbench.members.programs.program import Program
from swarmbench.members.programs.relay import MOST_CALLS, ProgramRun, Relay
from swarmbench.members.redaction import Redactor
from swarmbench.play.costs import relayed_tokens


class _Worker(NamedTuple):
    """It serves one program in one arm, so that it never remembers an item from another."""

    serves: tuple[str, str]
    process: Process
    token: str


class ProgramBackend:
    lane: Hashable = "programs"

    def __init__(self, callees: Mapping[str, Callee], relay: Relay, width: int) -> None:
        self.width = width
        self._callees, self._relay = callees, relay
        self._gateway = Gateway()
        self._idle: list[_Worker] = []
        listed = next(callee.program.listed for callee in callees.values() if callee.program)
        endpoints = [callee.endpoint for callee in callees.values() if callee.endpoint]
        self._environment = environment.without_providers(listed, endpoints)
        self._redactor = Redactor(environment.provider_secrets(listed, endpoints))

    async def __aenter__(self) -> Self:
        await self._gateway.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(worker.process.end() for worker in self._idle))
        await self._gateway.close()

    async def call(self, call: Call) -> Reply:
        program = self._callees[call.member].program
        assert program
        run = ProgramRun(call, program, [self._callees[name] for name in program.reaches], self._relay)
        began = time.monotonic()
        ending = await self._run(program, call, run)
        seconds = time.monotonic() - began - run.excused
        answered = await run.close()
        if isinstance(run.failure, StoppedError):
            raise run.failure  # the provider's doing or the cap's, and not the program's
        try:
            if run.failure:
                raise run.failure
            calls = [each.receipt.call for each in answered]
            reply = _as_reply(program, ending, calls, self._redactor)
        except SwarmbenchError as error:
            role = f" for `{call.member}`" if program.alone else ""
            where = f"on item `{call.item}`, `{program.label}`{role}"
            raise type(error)(f"{where} {self._redactor.evidence(str(error))}") from None
        tokens_in, tokens_out = relayed_tokens(calls)
        reply = replace(reply, input_tokens=tokens_in, output_tokens=tokens_out)
        # A reply from the store comes at once, so such a run's time would flatter the program.
        return reply if any(each.was_stored for each in answered) else timed(reply, seconds)

    async def _run(self, program: Program, call: Call, run: ProgramRun) -> Ending:
        worker, ending = await self._worker_for(program, call), None
        try:
            with self._gateway.admitting(worker.token, run):
                ending = await _within_limit(worker.process, call.question.prompt, run, program.timeout)
        finally:
            if ending and worker.process.is_waiting:
                self._idle.append(worker)
            else:
                await worker.process.end()
        if run.cut_short.is_set():
            return Ending(failure=f"made more than {MOST_CALLS:,} calls")
        return ending or Ending(failure=program.overran)

    async def _worker_for(self, program: Program, call: Call) -> _Worker:
        assert program.script
        serves = call.member, call.arm
        for worker in self._idle:
            if worker.serves == serves and worker.process.is_waiting:
                self._idle.remove(worker)
                return worker
        if self._idle:  # the one that has waited longest makes room
            await self._idle.pop(0).process.end()
        worker = _Worker(serves, Process(program.script), secrets.token_urlsafe(32))
        variables = self._environment | environment.gateway_variables(self._gateway.url, worker.token)
        if program.alone:
            member = self._callees[program.reaches[0]].member
            variables |= {"SWARMBENCH_MEMBER": member.id, "SWARMBENCH_MODEL": member.model_name}
        await worker.process.start(variables)
        return worker


async def _within_limit(process: Process, prompt: str, run: ProgramRun, seconds: float) -> Ending | None:
    """None if time ran out or the run was cut short."""
    asking, cut_short = asyncio.create_task(process.ask(prompt)), asyncio.create_task(run.cut_short.wait())
    deadline = time.monotonic() + seconds
    try:
        while (left := deadline + run.excused - time.monotonic()) > 0:
            done, _ = await asyncio.wait([asking, cut_short], timeout=left, return_when=asyncio.FIRST_COMPLETED)
            if done:
                return asking.result() if asking in done else None
            await run.settled()  # only a finished call shows how much of its time was an outage
        return None
    finally:
        asking.cancel()
        cut_short.cancel()


def _as_reply(program: Program, ending: Ending, calls: list[Relayed], redactor: Redactor) -> Reply:
    """An error's words follow the program's name."""
    if ending.failure:
        return Reply(why=_cause_of_death(program, ending, calls, redactor), finish=ending.failure, relayed=calls)
    if not calls:
        raise InputError(
            "made no call through the gateway, so nothing of it can be measured; "
            "let it take its address from OPENAI_BASE_URL and its key from OPENAI_API_KEY, and turn off any cache"
        )
    text, last = redactor.evidence(ending.text).strip(), calls[-1]
    # A cut-off reply is no answer from a member, and a program cannot make it one by passing it on.
    passed_on = text in ("", (last.text or "").strip())
    return Reply(text=text or None, why=last.why if passed_on else None, relayed=calls)


def _cause_of_death(program: Program, ending: Ending, calls: list[Relayed], redactor: Redactor) -> Cause:
    cause: Cause = "timed_out" if ending.failure == program.overran else "crashed"
    if any(call.dropped for call in calls):
        return cause
    if cause == "crashed" and calls and calls[-1].why:
        return calls[-1].why
    # With no call made, no model had a part in it.
    if calls and program.on_failure == "no_answer":
        return cause
    said = redactor.message(ending.said)
    mend = "raise the protocol's `timeout`" if cause == "timed_out" else "mend it"
    failure = f'{ending.failure} ("{said}")' if said else ending.failure
    raise StoppedError(f"{failure}; {mend}, or set `on_failure: no_answer`" if calls else f"{failure}; {mend}")
