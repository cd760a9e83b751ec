"""Imports a Python entry point once, and calls it for item after item: `python worker.py MODULE:FUNCTION [mark]`.

It returns text or, with `mark`, a number. Each prompt and each result is one line of JSON.
This runs in the program's environment, apart from swarmbench.
"""

import asyncio
import inspect
import json
import os
import pkgutil
import sys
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
    sys.path.insert(0, str(Path.cwd()))
    sys.argv = [name]
    function = pkgutil.resolve_name(name)
    loop = asyncio.new_event_loop()  # one for all items, since a client made at import is tied to its first loop
    for line in prompts:
        result = _answer(function, json.loads(line), loop, _as_mark if returns == "mark" else _as_text)
        print(json.dumps(result), file=results, flush=True)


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
