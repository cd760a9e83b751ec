"""Runs inside the sandbox: finds the solution in a reply, and tests it. Even compiling a reply is left until here.

It writes `started` once the sandbox and the item are known to work, and the job's token once the tests have passed.
"""

import json
import os
import random
import re
import resource
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, ModuleType

_FENCED = re.compile(r"^( *)(`{3,}|~{3,}) *(\w*)[^\n`]*\n(.*?)(?:^ *\2|\2 *$|\Z)", re.MULTILINE | re.DOTALL)
_DEFINITION = re.compile(r"^(def|class|import|from) ", re.MULTILINE)


def main() -> None:
    job = json.load(sys.stdin)
    if os.getuid() == 0:
        os.setgroups([])
        os.setgid(job["spare_user"])
        os.setuid(job["spare_user"])
    for name, limit in job["limits"].items():
        resource.setrlimit(getattr(resource, name), (limit, limit))
    prompt, entry_point = job["prompt"].rstrip() + "\n", job["entry_point"]
    start = compile(prompt + "    pass" if prompt.endswith(":\n") else prompt, "prompt", "exec")
    tests = compile(job["test"], "test", "exec")
    trial: dict[str, object] = {}
    exec(start, trial)
    exec(tests, trial)
    if missing := {entry_point, "check"} - trial.keys():
        sys.exit(f"the item's prompt and test do not define `{min(missing)}`")
    report = os.dup(1)
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    os.write(report, b"started\n")

    program = sys.modules["solution"] = ModuleType("solution")  # not `__main__`, so that a demonstration is not run
    random.seed(0)  # some tests draw their cases
    for code in (start, _compiled(job["reply"], prompt, entry_point), tests):
        exec(code, vars(program))
    program.check(getattr(program, entry_point))
    os.write(report, f"\n{job['passed']}\n".encode())
    os._exit(0)  # without waiting for the solution's threads


def _compiled(reply: str, prompt: str, entry_point: str) -> CodeType:
    """The first reading that compiles. The tests have no say in it, so a reply gets one try."""
    reply = reply.replace("\r\n", "\n")
    for code in (reply, _fenced_code(reply, entry_point)):
        for source in _readings(code, prompt, entry_point):
            with suppress(SyntaxError):
                return compile(source, "solution", "exec")
    sys.exit(1)


def _readings(code: str, prompt: str, entry_point: str) -> Iterator[str]:
    if _defines(code, entry_point):
        yield code
    yield prompt + code
    yield prompt + "    " + code  # a body whose first line was trimmed
    yield prompt + textwrap.indent(code, "    ")


def _fenced_code(reply: str, entry_point: str) -> str:
    """The last block that defines the function, after any earlier ones with its helpers; or else the first block."""
    blocks = [
        re.sub(f"(?m)^{indent}", "", code)
        for indent, _, language, code in _FENCED.findall(reply)
        if language.lower() in ("", "py", "python", "python3")
    ]
    whole = [place for place, block in enumerate(blocks) if _defines(block, entry_point)]
    if not whole:
        return next(iter(blocks), "")
    helpers = [block for block in blocks[: whole[-1]] if _DEFINITION.match(block) and not _defines(block, entry_point)]
    return "\n".join([*helpers, blocks[whole[-1]]])


def _defines(code: str, name: str) -> bool:
    return bool(re.search(rf"(?m)^def {re.escape(name)}\b", code))


if __name__ == "__main__":
    main()
