"""Compares pairs of answers with math-verify: `python maths_worker.py LIFELINE SECONDS MEMORY`.

It writes a byte when it is ready. Each pair is then a line of JSON, and earns a byte for each step: the parse of its
first text, that of its second, and the comparison, which gives 1 or 0. A step that hits a limit ends the process by
SIGPROF. The kernel sends that, so it works inside a long multiplication too, and no `except` can swallow it.
"""

import fcntl
import json
import logging
import os
import re
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from types import FrameType
from typing import Any

import math_verify
import sympy
from sympy.core.function import AppliedUndef
from sympy.parsing import sympy_parser

_CACHED_TEXTS = 4096
_NUMERAL_OR_WORD = re.compile(r"[\d\s.eE+/-]+|\w+")  # neither can call anything
# Only the whole text is read: by default, what cannot be parsed is searched for any number or fraction inside it.
_WHOLE_BOX = [math_verify.LatexExtractionConfig(boxed_match_priority=0)]


def serve(lifeline: int, seconds: float, memory: int) -> None:
    logging.disable()
    _die_with(lifeline)
    _never_run_text()
    _limit_memory(memory)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    _parse("1")
    results, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):  # nobody reads sympy's warnings, which would fill the pipe
        os.dup2(nowhere, stream)

    def step(work: Callable[..., Any], *arguments: Any) -> Any:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        result = work(*arguments)
        signal.setitimer(signal.ITIMER_PROF, 0)
        os.write(results, b"1" if result else b"0")
        return result

    os.write(results, b"1")
    try:
        for line in sys.stdin.buffer:
            step(_verify, *(step(_parse, text) for text in json.loads(line)))
    except MemoryError:
        _hit_limit()


@lru_cache(_CACHED_TEXTS)
def _parse(text: str) -> Any:
    return math_verify.parse(rf"\boxed{{{text}}}", _WHOLE_BOX, extraction_mode="first_match", parsing_timeout=0)


def _verify(gold: Any, answer: Any) -> bool:
    """The library takes any exception for a difference, so only a tracer can see a MemoryError."""
    sys.settrace(_trace_library)
    try:
        return bool(math_verify.verify(gold, answer, timeout_seconds=0))
    finally:
        sys.settrace(None)


def _trace_library(frame: FrameType, event: str, argument: Any) -> Any:
    if frame.f_globals is not _GRADER:
        return None
    if event == "exception" and argument[0] is MemoryError:
        _hit_limit()
    frame.f_trace_lines = False
    return _trace_library


_GRADER = vars(math_verify.grader)


def _hit_limit() -> None:
    signal.raise_signal(signal.SIGPROF)


def _limit_memory(memory: int) -> None:
    with suppress(ValueError):  # a lower limit is in force already
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    convert = math_verify.parser.latex2sympy

    def convert_within_memory(*arguments: Any, **options: Any) -> Any:  # a tracer would slow parsing too much
        try:
            return convert(*arguments, **options)
        except MemoryError:
            _hit_limit()

    math_verify.parser.latex2sympy = convert_within_memory


def _die_with(lifeline: int) -> None:
    """Only swarmbench holds this pipe open. When it closes, Linux sends SIGIO; elsewhere the time limit ends us."""
    if sys.platform == "linux":
        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _never_run_text() -> None:
    r"""Guard sympy's two ways from text to Python, since `\text{...}` gives a symbol any name at all.

    `sympify` and `parse_expr` evaluate a string: the parser needs that for numerals, and sympy for names of its own.
    `lambdify` writes an expression out as source, names and all: an infinite sum needs that for its index alone.
    """
    stringify, lambdify = sympy_parser.stringify_expr, sympy.lambdify

    def stringify_harmless(text: str, *arguments: Any, **options: Any) -> Any:
        if not _NUMERAL_OR_WORD.fullmatch(text):
            raise sympy.SympifyError(text)
        return stringify(text, *arguments, **options)

    def lambdify_nameless(variables: Any, expression: Any, *arguments: Any, **options: Any) -> Any:
        nameless = {variable: sympy.Dummy() for variable in sympy.flatten([variables])}
        expression = expression.xreplace(nameless)
        if expression.atoms(sympy.Symbol, sympy.MatrixSymbol, AppliedUndef) - set(nameless.values()):
            raise NotImplementedError("it holds a name")
        return lambdify(list(nameless.values()), expression, *arguments, **options)

    sympy_parser.stringify_expr = stringify_harmless
    for module in list(sys.modules.values()):
        if getattr(module, "__dict__", {}).get("lambdify") is lambdify:
            vars(module)["lambdify"] = lambdify_nameless


if __name__ == "__main__":
    serve(int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))
