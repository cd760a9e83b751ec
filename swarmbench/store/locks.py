"""Numbered locks between the runs that share a store. The system lets go of them however a process ends."""

import errno
import os
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_open: "weakref.WeakValueDictionary[Path, Locks]" = weakref.WeakValueDictionary()
_opening = threading.Lock()


def locks_at(path: Path) -> "Locks":
    """One for the process: closing any descriptor of a file would release all of the process's locks on it."""
    with _opening:
        return _open.get(path) or _open.setdefault(path, Locks(path))


class Locks:
    """Each is one byte of a file. On Windows they hold only within a process."""

    def __init__(self, path: Path) -> None:
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        self._held: dict[int, object] = {}
        weakref.finalize(self, os.close, self._file)

    def acquire(self, number: int) -> bool:
        """Whether it was free."""
        mine = object()
        if self._held.setdefault(number, mine) is not mine:
            return False
        if self._lock(number, 1):
            return True
        del self._held[number]
        return False

    def release(self, number: int) -> None:
        self._unlock(number, 1)
        del self._held[number]

    def is_held(self, number: int) -> bool:
        if not self.acquire(number):
            return True
        self.release(number)
        return False

    def join(self, group: int, groups: range) -> bool:
        """Become one of a group, for as long as this is open, unless a process of another group is there."""
        others = [range(groups.start, group), range(group + 1, groups.stop)]
        with self.one_at_a_time():
            alone = all(self._lock(side.start, len(side)) for side in others)
            for side in others:
                self._unlock(side.start, len(side))
            return alone and self._lock(group, 1, shared=True)

    @contextmanager
    def one_at_a_time(self) -> Iterator[None]:
        """Hold lock 0, once it is free. For brief work."""
        while not self.acquire(0):
            time.sleep(0.01)
        try:
            yield
        finally:
            self.release(0)

    def _lock(self, start: int, length: int, *, shared: bool = False) -> bool:
        try:
            if sys.platform != "win32":
                fcntl.lockf(self._file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB, length, start)
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EAGAIN):
                raise
            return False
        return True

    def _unlock(self, start: int, length: int) -> None:
        if sys.platform != "win32":
            fcntl.lockf(self._file, fcntl.LOCK_UN, length, start)
