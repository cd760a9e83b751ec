"""The user's function or command that marks an answer, run in processes apart from ours.

Its failure says nothing of the answer, so it stops the run and is never a zero.
"""

import asyncio
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from swarmbench.calls import Call, File, Reply
from swarmbench.errors import StoppedError
from swarmbench.members.programs import environment, scratch
from swarmbench.members.programs.process import Ending, Process, without_signing_key
from swarmbench.members.programs.program import BESIDE, Script, find_script
from swarmbench.members.redaction import Redactor
from swarmbench.members.user_files import UserFiles, watch_folder
from swarmbench.scoring.referees import read_mark

_LINES_SHOWN = 3
SECONDS = 600.0


def find_checker(command: str | list[str], folder: Path, place: str = BESIDE) -> Script:
    return find_script("checker", command, folder, [], place)


class Checker:
    def __init__(self, script: Script, width: int, seconds: float = SECONDS) -> None:
        self.lane: Hashable = self
        self.width = width
        self._script = replace(script, words=[*script.words, "mark"]) if script.is_entry_point else script
        self._seconds = seconds
        self._scratch: scratch.Scratch | None = None
        self._started: set[Process] = set()
        self._idle: list[Process] = []
        # A checker may run what a model wrote, so it gets no key of ours.
        self._environment = without_signing_key(environment.without_providers([], []))
        self._redactor = Redactor(environment.provider_secrets([], []))
        self.user_files: UserFiles = watch_folder(script.folder, script.sources)

    async def call(self, call: Call) -> Reply:
        request = msgspec.json.decode(call.question.prompt)
        if request["folder"] is None:
            return await self._check(call.item, request, None)
        self._scratch = self._scratch or scratch.Scratch()
        with scratch.writing():
            folder = self._scratch.new_folder()
            scratch.put(msgspec.convert(request["folder"], dict[str, File]), folder)
        reply = await self._check(call.item, request | {"folder": str(folder)}, folder)
        with scratch.writing():
            await asyncio.to_thread(scratch.remove, folder)
        return reply

    async def _check(self, item: str, request: dict[str, Any], folder: Path | None) -> Reply:
        process, ending = await self._take_process(), None
        try:
            async with asyncio.timeout(self._seconds):
                ending = await process.ask(request, folder=folder)
        except TimeoutError:
            pass
        finally:
            if ending and not ending.failure and process.is_waiting:
                self._idle.append(process)
            else:
                await self._end(process)  # which also brings in the last of its standard error
        ending = ending or Ending(failure=f"took more than {self._seconds:g} seconds")
        last_line = ending.text.strip().rpartition("\n")[2].strip()
        if not ending.failure and (mark := read_mark(last_line)):
            return Reply(text=mark)
        given = f'"{self._redactor.message(last_line)}"' if last_line else "nothing"
        raise self._stopped(item, ending.failure or f"gave {given}, and not a number from 0 to 1", process.errors)

    async def close(self) -> None:
        self._idle.clear()
        await asyncio.gather(*map(self._end, self._started))
        self.user_files.close()
        if self._scratch:
            self._scratch.close()

    async def _take_process(self) -> Process:
        while self._idle:
            if (process := self._idle.pop()).is_waiting:
                return process
            await self._end(process)
        process = Process(self._script, only_the_end=True)
        await process.start(self._environment)
        self._started.add(process)
        return process

    async def _end(self, process: Process) -> None:
        await process.end()
        self._started.discard(process)

    def _stopped(self, item: str, failure: str, errors: str) -> StoppedError:
        lines = [self._redactor.message(line) for line in errors.splitlines() if line.strip(" ^~")][-_LINES_SHOWN:]
        said = f' ("{" | ".join(lines)}")' if lines else ""
        where = f"on item `{item}`, the checker `{self._script.label}`"
        return StoppedError(f"{where} {failure}{said}; mend it, and run again")
