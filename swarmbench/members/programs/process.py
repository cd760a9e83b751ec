"""One process of a program or a checker, under a reaper, with bounded output."""

import asyncio
import io
import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, cast

from swarmbench.errors import StoppedError
from swarmbench.members.programs.program import Script

MOST_OUTPUT = 2**20  # bytes
_KEPT_OF_STDERR = 2**14
_REAPER = sys.executable, "-I", "-S", str(Path(__file__).with_name("reaper.py"))


class Ending(NamedTuple):
    text: str = ""
    failure: str | None = None  # our words, which follow the program's name
    said: str = ""  # the program's last words, not yet redacted


class Process(asyncio.SubprocessProtocol):
    """A command answers one prompt and exits. An entry point's worker answers one after another."""

    def __init__(self, script: Script, only_the_end: bool = False) -> None:
        """With `only_the_end`, a command may print any amount, and the start of it is dropped."""
        self._script, self._only_the_end = script, only_the_end
        self._out, self._err = bytearray(), b""
        self._answered, self._exited = asyncio.Event(), asyncio.Event()

    async def start(self, environment: Mapping[str, str]) -> None:
        try:
            theirs, self._lifeline = map(io.FileIO, os.pipe(), "rw")
            with theirs:
                self._transport, _ = await asyncio.get_running_loop().subprocess_exec(
                    lambda: self,
                    *(*_REAPER, str(theirs.fileno()), *self._script.words),
                    cwd=self._script.folder,
                    env=environment,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,  # a signal to our own group must not end the reaper before its child
                )
            self._lifeline.write(b".")
        except OSError as error:
            raise StoppedError(f"the program cannot be started ({error.strerror}); lower --concurrency") from None

    @property
    def is_waiting(self) -> bool:
        """Whether it can take another prompt."""
        return self._script.is_entry_point and not (self._exited.is_set() or self._out)

    @property
    def errors(self) -> str:
        """The end of its standard error since it was last asked, not yet redacted."""
        return self._err.decode(errors="replace")

    async def ask(self, prompt: str | Mapping[str, object]) -> Ending:
        """A command reads text as it is, and anything else as JSON."""
        self._err = b""
        stdin = cast("asyncio.WriteTransport", self._transport.get_pipe_transport(0))
        if self._script.is_entry_point:
            stdin.write(json.dumps(prompt).encode() + b"\n")
        else:
            stdin.write((prompt if isinstance(prompt, str) else json.dumps(prompt) + "\n").encode())
            stdin.write_eof()
        await self._answered.wait()
        self._answered.clear()
        return self._ending()

    async def end(self) -> None:
        self._lifeline.close()
        await self._exited.wait()
        self._transport.close()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        if fd == 2:
            self._err = (self._err + data)[-_KEPT_OF_STDERR:]
        elif self._only_the_end and not self._script.is_entry_point:
            self._out += data
            del self._out[:-MOST_OUTPUT]
        elif len(self._out) <= MOST_OUTPUT:
            self._out += data
            if len(self._out) > MOST_OUTPUT or self._has_result_line():
                self._answered.set()

    def process_exited(self) -> None:
        self._exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._answered.set()

    def _has_result_line(self) -> bool:
        return self._script.is_entry_point and self._out.endswith(b"\n")

    def _ending(self) -> Ending:
        if len(self._out) > MOST_OUTPUT:
            return Ending(failure=f"wrote an answer of more than {MOST_OUTPUT >> 20} MiB")
        if self._has_result_line():
            result = json.loads(self._out)
            self._out.clear()
            return Ending(result["text"]) if "text" in result else Ending(failure="raised", said=result["error"])
        status = self._transport.get_returncode()
        if status or self._script.is_entry_point:
            last_line = self.errors.strip().rpartition("\n")[2]
            return Ending(failure=f"exited with status {status}", said=last_line)
        return Ending(self._out.decode(errors="replace"))
