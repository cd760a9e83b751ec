"""Runs a command, and leaves none of its descendants behind: `python reaper.py LIFELINE COMMAND...`.

LIFELINE is a pipe that only swarmbench holds open, so it closes however swarmbench ends, even by `kill -9`.
The command starts when a byte arrives on it: by then swarmbench is ready for its calls, and able to end it.
This starts once for every item, so it imports as little as it can.
"""

import _signal as signal  # type: ignore[import-not-found]  # `signal` adds enums, and a third to the start-up
import _thread
import ctypes
import os
import sys

_PR_SET_CHILD_SUBREAPER = 36


def run(lifeline: int, command: list[str]) -> int:
    if not os.read(lifeline, 1):
        return 0
    os.set_inheritable(lifeline, False)
    if sys.platform == "linux":  # orphans then become our children, even those that leave the process group
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        child = os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=[signal.SIGPIPE])
    except OSError as error:
        print(f"it cannot be started ({error.strerror})", file=sys.stderr)
        return 126
    signal.signal(signal.SIGTERM, lambda *_: _kill(-child))
    _thread.start_new_thread(_watch, (lifeline, child))
    while (ended := os.wait())[0] != child:  # orphans end here too
        pass
    status = os.waitstatus_to_exitcode(ended[1])
    _kill(-child)
    if sys.platform == "linux":
        _kill_orphans()
    return status if status >= 0 else 128 - status


def _watch(lifeline: int, child: int) -> None:
    os.read(lifeline, 1)
    _kill(-child)


def _kill_orphans() -> None:
    """Each death may hand us more of them."""
    while orphans := _children():
        for orphan in orphans:
            _kill(orphan)
            os.waitpid(orphan, 0)


def _children() -> list[int]:
    with open(f"/proc/self/task/{os.getpid()}/children") as listing:  # noqa: PTH123
        return list(map(int, listing.read().split()))


def _kill(target: int) -> None:
    try:  # noqa: SIM105
        os.kill(target, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):  # macOS reports a group of zombies as forbidden
        pass


if __name__ == "__main__":
    os._exit(run(int(sys.argv[1]), sys.argv[2:]))
