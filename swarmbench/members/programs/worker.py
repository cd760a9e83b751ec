"""Imports a Python entry point once, and calls it for item after item: `python worker.py MODULE:FUNCTION [mark]`.

It returns text or, with `mark`, a number. Each job and each result is one line of JSON. A job of null only asks
whether it is ready.
This runs in the program's environment, apart from swarmbench.
"""

import asyncio
import importlib
import inspect
import json
import os
import pkgutil
import sys
import time
import traceback
from collections.abc import Awaitable, Callable
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any


def serve(name: str, returns: str = "text") -> None:
    prompts, results = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # The program's own reading and printing must not touch those two.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # A file's time may lag the clock a little. All that is in a checker's `folder` comes with the item.
    started = 0 if returns == "mark" else time.time() - 0.02
    sys.path.insert(0, str(Path.cwd()))
    sys.argv = [name]
    function = pkgutil.resolve_name(name)
    loop = asyncio.new_event_loop()  # one for all items, since a client made at import is tied to its first loop
    home = Path.cwd()  # as the import left it
    for job in map(json.loads, prompts):
        result = {"text": ""}
        if job:
            if job["item"]:
                os.environ["SWARMBENCH_ITEM"] = job["item"].replace("\0", "")
            known = set(sys.modules)
            importlib.invalidate_caches()
            result = _answer(function, job["argument"], loop, _as_mark if returns == "mark" else _as_text)
            os.chdir(home)
            _forget(sys.modules.keys() - known, job["folder"], started)
        print(json.dumps(result), file=results, flush=True)


def _forget(modules: set[str], folder: str, started: float) -> None:
    """Those that came with this item or were written for it, since the next may have others of the same names."""
    for name in modules:
        file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        is_inside = isinstance(file, str) and (path := Path(file).absolute()).is_relative_to(folder)
        if is_inside and not (path.exists() and path.stat().st_mtime < started):
            del sys.modules[name]
            package, _, attribute = name.rpartition(".")
            getattr(sys.modules.get(package), "__dict__", {}).pop(attribute, None)


def _answer(
    function: Callable[[Any], Any], prompt: Any, loop: asyncio.AbstractEventLoop, write: Callable[[Any], str]
) -> dict[str, str]:
    try:
        result = function(prompt)
        if inspect.isawaitable(result):
            result = loop.run_until_complete(_finish(result))
    except Exception as error:
        traceback.print_exc()
        return {"error": f"{type(error).__name__}: {error}"}
    return {"text": write(result)}


def _as_text(result: Any) -> str:
    if not isinstance(result, str | int | float | None):
        sys.exit(f"it returned a {type(result).__name__}, and not text")
    return "" if result is None else str(result)


def _as_mark(result: Any) -> str:
    """Anything but a number is written so that it cannot be read as one."""
    if getattr(result, "shape", None) == ():  # numpy's True is no Real
        result = result.item()
    if isinstance(result, Real | Decimal):
        return str(float(result))
    return "None" if result is None else f"a {type(result).__name__}"


async def _finish(work: Awaitable[Any]) -> Any:
    """A task left running would make its calls during the next item."""
    try:
        return await work
    finally:
        strays = asyncio.all_tasks() - {asyncio.current_task()}
        for task in strays:
            task.cancel()
        await asyncio.gather(*strays, return_exceptions=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
