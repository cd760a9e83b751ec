"""Marks a solution by HumanEval-style tests, inside bubblewrap.

An item's prompt starts the program, `meta.test` defines `check(candidate)`, and `meta.entry_point` names the function.
A solution that fails or passes a limit earns 0. A sandbox or an item that does not work raises, which stops the run.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

LIMITS = {
    "RLIMIT_CPU": 10,  # seconds
    "RLIMIT_AS": 2**30,  # bytes of memory, for each process
    "RLIMIT_NPROC": 8,  # processes and threads
    "RLIMIT_FSIZE": 2**16,  # bytes of output; what a solution prints is thrown away
    "RLIMIT_NOFILE": 64,
    "RLIMIT_CORE": 0,
}
WALL_SECONDS = 30  # for a solution that sleeps; well above the processor's limit, so that load changes no mark

_RUNNER = Path(__file__).with_name("inside.py").read_text()
# The kernel does not limit root's processes. So root's sandbox becomes a user of its own, which drops these two powers.
_AS_ROOT = "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"
_SPARE_USERS = range(50_000, 60_000)


def score(case: dict[str, Any]) -> bool:
    item = case["item"]
    if not (item["prompt"] and {"test", "entry_point"} <= item["meta"].keys()):
        raise ValueError("the item needs a prompt, and `test` and `entry_point` in its `meta`")
    # A solution can exit with any status and print anything, so only this token shows that the tests ended.
    passed = secrets.token_hex(16)
    job = {key: item["meta"][key] for key in ("test", "entry_point")}
    job |= {"prompt": item["prompt"], "reply": case["answer"], "limits": LIMITS, "passed": passed}
    job["spare_user"] = _SPARE_USERS[os.getpid() % len(_SPARE_USERS)]
    lines = _run_in_sandbox(json.dumps(job)).splitlines()
    if "started" not in lines:
        raise RuntimeError(f"the tests could not start inside bubblewrap: {lines[-1] if lines else 'it said nothing'}")
    return passed in lines


def _run_in_sandbox(job: str) -> str:
    with tempfile.TemporaryFile() as output:
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(
                _command(),
                input=job.encode(),
                stdout=output,
                stderr=output,
                env={"PYTHONHASHSEED": "0"},
                cwd="/",
                timeout=WALL_SECONDS,
            )
        output.seek(0)
        return output.read().decode(errors="replace")


def _command() -> list[str]:
    """Only Python and the system's libraries are visible, and nothing can be written."""
    if not (bubblewrap := shutil.which("bwrap")):
        raise RuntimeError("model-written code is run only inside bubblewrap, and `bwrap` is not on PATH; install it")
    python = os.path.realpath(sys._base_executable)  # type: ignore[attr-defined]  # not a virtual environment's
    roots = "/", "/usr", sys.base_prefix, str(Path(python).parents[1])
    libraries = sorted({str(Path(root, name)) for root in roots for name in ("lib", "lib64")})
    visible = *libraries, python, "/etc/ld.so.cache"
    return [
        bubblewrap,
        *("--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--die-with-parent", "--new-session"),
        *("--cap-drop", "ALL", *(_AS_ROOT if os.getuid() == 0 else ["--unshare-user"])),
        *(word for path in visible for word in ("--dir", str(Path(path).parent), "--ro-bind-try", path, path)),
        *("--dev", "/dev", "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"),
        *(python, "-S", "-X", "utf8", "-c", _RUNNER),
    ]
