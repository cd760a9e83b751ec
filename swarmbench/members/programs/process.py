"""One process of a program or a checker, under a reaper, with bounded output."""

import _thread
import asyncio
import io
import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from swarmbench.attest.keys import KEY_VARIABLE
from swarmbench.errors import StoppedError
from swarmbench.members.programs.program import Script

MOST_OUTPUT = 2**20  # bytes
TOO_MUCH_OUTPUT = f"wrote an answer of more than {MOST_OUTPUT >> 20} MiB"
RAISED = "raised"  # the one failure that a worker outlives
_KEPT_OF_STDERR = 2**14
_REAPER = sys.executable, "-I", "-S", str(Path(__file__).with_name("reaper.py"))


class Ending(NamedTuple):
    text: str = ""
    failure: str | None = None  # our words, which follow the program's name
    said: str = ""  # the program's last words, not yet redacted
    early: str = ""  # the start of a command's text, up to the last `mark`


def without_signing_key(variables: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Under any name."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    return {name: value for name, value in variables.items() if not (key and key in value)}


class _Output(asyncio.Protocol):
    def __init__(self, take: Callable[[bytes], None], ended: Callable[[], None]) -> None:
        self._take, self._ended = take, ended

    def data_received(self, data: bytes) -> None:
        self._take(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended()


class Process:
    """A command answers one prompt and exits. An entry point's worker answers one after another."""

    def __init__(self, script: Script, only_the_end: bool = False) -> None:
        """With `only_the_end`, a command may print any amount, and the start of it is dropped."""
        self._script, self._only_the_end = script, only_the_end
        self.is_entry_point = script.is_entry_point
        self._out, self._err, self._marked = bytearray(), b"", 0
        self._answered, self._exited = asyncio.Event(), asyncio.Event()
        self._to_end = 3  # the process, and its two outputs

    async def start(self, environment: Mapping[str, str]) -> None:
        """In a thread of its own: asyncio would block its loop, and the wait would be timed as other members' calls."""
        loop, started = asyncio.get_running_loop(), Future[subprocess.Popen[bytes]]()
        try:
            theirs, self._lifeline = map(io.FileIO, os.pipe(), "rw")
            _thread.start_new_thread(self._spawn_and_wait, (theirs, environment, started, loop))
            self._child = child = await asyncio.wrap_future(started)
            self._stdin, _ = await loop.connect_write_pipe(asyncio.BaseProtocol, child.stdin)
            self._outputs = [
                (await loop.connect_read_pipe(partial(_Output, take, self._part_ended), pipe))[0]
                for take, pipe in ((self._take_output, child.stdout), (self._take_errors, child.stderr))
            ]
            self._lifeline.write(b".")
        except OSError as error:
            raise StoppedError(f"the program cannot be started ({error.strerror}); lower --concurrency") from None

    def _spawn_and_wait(
        self,
        lifeline: io.FileIO,
        environment: Mapping[str, str],
        started: "Future[subprocess.Popen[bytes]]",
        loop: asyncio.AbstractEventLoop,
    ) -> None:
        with lifeline:
            if not started.set_running_or_notify_cancel():
                return
            try:
                child = subprocess.Popen(
                    [*_REAPER, str(lifeline.fileno()), *self._script.words],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    cwd=self._script.folder,
                    env=environment,
                    pass_fds=[lifeline.fileno()],
                    start_new_session=True,  # a signal to our own group must not end the reaper before its child
                )
            except Exception as error:
                started.set_exception(error)
                return
        started.set_result(child)
        child.wait()
        with suppress(RuntimeError):  # the run has ended, and its loop is closed
            loop.call_soon_threadsafe(self._exited.set)
            loop.call_soon_threadsafe(self._part_ended)

    @property
    def is_waiting(self) -> bool:
        """Whether it can take another prompt."""
        return self.is_entry_point and not (self._exited.is_set() or self._out)

    @property
    def errors(self) -> str:
        """The end of its standard error since it was last asked, not yet redacted."""
        return self._err.decode(errors="replace")

    def mark(self) -> None:
        self._marked = len(self._out)

    async def ready(self) -> Ending:
        """Wait until an entry point is imported."""
        return await self._exchange("null\n")

    async def ask(
        self, prompt: str | Mapping[str, object], item: str | None = None, folder: Path | None = None
    ) -> Ending:
        """A command reads text as it is, and anything else as JSON.

        An entry point is also told the item's id, and the folder of the item's files if that is not its own.
        """
        if self.is_entry_point:
            job = {"argument": prompt, "item": item, "folder": str(folder or self._script.folder)}
            return await self._exchange(json.dumps(job) + "\n")
        return await self._exchange(prompt if isinstance(prompt, str) else json.dumps(prompt) + "\n")

    async def _exchange(self, text: str) -> Ending:
        self._err = b""
        self._stdin.write(text.encode())
        if not self.is_entry_point:
            self._stdin.write_eof()
        await self._answered.wait()
        self._answered.clear()
        return self._ending()

    async def end(self) -> None:
        self._lifeline.close()
        await self._exited.wait()
        for pipe in (self._stdin, *self._outputs):
            pipe.close()

    def _take_errors(self, data: bytes) -> None:
        self._err = (self._err + data)[-_KEPT_OF_STDERR:]

    def _take_output(self, data: bytes) -> None:
        if self._only_the_end and not self.is_entry_point:
            self._out += data
            del self._out[:-MOST_OUTPUT]
        elif len(self._out) <= MOST_OUTPUT:
            self._out += data
            if len(self._out) > MOST_OUTPUT or self._has_result_line():
                self._answered.set()

    def _part_ended(self) -> None:
        self._to_end -= 1
        if not self._to_end:
            self._answered.set()

    def _has_result_line(self) -> bool:
        return self.is_entry_point and self._out.endswith(b"\n")

    def _ending(self) -> Ending:
        if len(self._out) > MOST_OUTPUT:
            return Ending(failure=TOO_MUCH_OUTPUT)
        if self._has_result_line():
            result = json.loads(self._out)
            self._out.clear()
            return Ending(result["text"]) if "text" in result else Ending(failure=RAISED, said=result["error"])
        status = self._child.returncode
        if status or self.is_entry_point:
            last_line = self.errors.strip().rpartition("\n")[2]
            return Ending(failure=f"exited with status {status}", said=last_line)
        return Ending(self._out.decode(errors="replace"), early=self._out[: self._marked].decode(errors="replace"))
