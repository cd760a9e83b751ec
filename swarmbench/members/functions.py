"""`python/` members: the user's own functions."""

import asyncio
import hashlib
import inspect
import sys
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import reduce
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any

from swarmbench.calls import Call, Reply, timed
from swarmbench.errors import InputError, StoppedError
from swarmbench.members.backend import Concurrency
from swarmbench.members.function_files import FunctionFiles
from swarmbench.members.redaction import describe
from swarmbench.members.user_files import UserFiles
from swarmbench.schema import storable


@dataclass(frozen=True)
class Function:
    name: str
    target: Callable[..., Any]
    revision: str | None  # its source file's digest, so that edited code never picks up old replies
    folders: tuple[str, ...]  # where it was looked for
    files: UserFiles  # the user's other files that it imports or reads

    @property
    def is_async(self) -> bool:
        return inspect.iscoroutinefunction(self.target)

    async def answer(self, member: str, prompt: str, threads: Executor) -> Reply:
        began = time.perf_counter()
        try:
            if self.is_async:
                result = await self.target(prompt)
            else:
                result = await asyncio.get_running_loop().run_in_executor(threads, self._call_plainly, prompt)
                result = await result if inspect.isawaitable(result) else result
        except (Exception, SystemExit, KeyboardInterrupt, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None  # the run is ending, which is no fault of the member
            raise StoppedError(f"`{member}` raised {describe(error)}; mend {self.name}") from None
        return timed(_as_reply(member, result), time.perf_counter() - began)

    def _call_plainly(self, prompt: str) -> Any:
        try:
            return self.target(prompt)
        except StopIteration as error:  # a future cannot carry this one, and would wait for ever
            raise RuntimeError("StopIteration") from error


class FunctionBackend:
    def __init__(self, function: Function, concurrency: Concurrency, threads: Executor) -> None:
        self.lane: Hashable = "coroutines" if function.is_async else "threads"
        self.width = concurrency.waiting if function.is_async else concurrency.threads
        self._function, self._threads = function, threads

    async def call(self, call: Call) -> Reply:
        return await self._function.answer(call.member, call.question.prompt, self._threads)


def load_function(name: str, folders: Sequence[Path]) -> Function:
    """The callable `module:function`, looked for in `folders` before the installed packages."""
    module_name, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in (*module_name.split("."), *attribute.split("."))):
        raise InputError(f"python/{name}: is not a function's name; write python/MODULE:FUNCTION")
    places = tuple(str(folder.resolve()) for folder in folders)
    sys.path[:] = dict.fromkeys([*places, *sys.path])
    try:
        files = FunctionFiles(module_name, [*map(Path, places)])
        module = files.import_module()
        target: Any = reduce(getattr, attribute.split("."), module)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"python/{name}: cannot be loaded ({describe(error)}); put the module here or beside the swarm file"
        ) from error
    if not callable(target):
        raise InputError(f"python/{name}: is not callable; name a function that takes the prompt")
    return Function(f"python/{name}", target, _revision(module), places, files)


def _revision(module: ModuleType | None) -> str | None:
    source = Path(getattr(module, "__file__", None) or "")
    return f"sha256:{hashlib.sha256(source.read_bytes()).hexdigest()}" if source.is_file() else None


def _as_reply(member: str, result: Any) -> Reply:
    text, confidence = result if isinstance(result, tuple | list) and len(result) == 2 else (result, None)
    if not isinstance(text, str | int | float | None):
        raise StoppedError(f"`{member}` returned a {type(text).__name__}; return text, or (text, confidence)")
    if confidence is not None and not (isinstance(confidence, Real) and 0 <= float(confidence) <= 1):
        raise StoppedError(f"`{member}` returned the confidence {confidence!r:.40}; return a number from 0 to 1")
    return Reply(
        text=None if text is None else storable(str(text)),
        confidence=None if confidence is None else float(confidence),
    )
