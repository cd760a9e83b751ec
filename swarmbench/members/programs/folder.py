"""A working folder: a copy of the snapshot that serves one run at a time, and is repaired from what the run changed.

inotify says where to look, and which files were read. Without it the whole folder is looked over after each run.
"""
# Paths are text here, since there is one for every file in every working folder.
# ruff: noqa: PTH101, PTH103, PTH112, PTH113, PTH114, PTH119, PTH208

import glob
import os
import shutil
import stat
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from swarmbench.calls import File, Written
from swarmbench.members.programs import scratch
from swarmbench.members.programs.snapshot import Snapshot
from swarmbench.members.programs.writings import TooMuchWrittenError, Writings

_BYTECODE = "__pycache__"


class _Stamp(NamedTuple):
    mode: int
    inode: int = 0
    content: object = None  # it differs once the file is written
    changed: int = 0


@dataclass(slots=True)
class _Entry:
    """Something that the folder holds between runs."""

    source: str
    stamp: _Stamp | None = None
    inside: "dict[str, _Entry] | None" = None  # for a folder


class _Change(NamedTuple):
    path: str
    outer: _Entry  # the folder that it lies in
    own: _Entry | None  # what should be there


@dataclass
class _Events:
    touched: dict[str, set[str]] | None  # by folder, the names in it that may have changed; None if any may have
    read: set[str] = field(default_factory=set)  # paths, while they were still as the snapshot has them
    written: set[str] | None = None  # None if it is not known


class Outcome(NamedTuple):
    read: list[str]  # the names of the program's own files that it read
    written: Written | None = None
    failure: str | None = None


class WorkingFolder:
    """Its methods block, and are for one thread at a time."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.has_adopted = False
        self._root = str(snapshot.room.new_folder())
        self.path = Path(self._root, snapshot.within)
        self._tree = _entry(str(snapshot.root))
        _restore(self._tree, self._root)
        self._watch: _Watch | None = None
        self._has_listed_all = False
        with suppress(ImportError, OSError):
            self._watch = _Watch(self._root)
        self._watch_all()

    def adopt(self) -> list[str]:
        """Count what an entry point wrote as it was imported among its own files, and return the names that it read.

        It does not write them again, and may rely on finding them for every item.
        """
        events = self._events()
        read = self._names_read(events)
        for path, outer, _ in list(self._changes(self._tree, self._root, events.touched)):
            assert outer.inside is not None
            self.has_adopted, name = True, os.path.basename(path)
            outer.inside.pop(name, None)
            if os.path.isfile(path) or os.path.isdir(path):
                kept = str(self._snapshot.room.new_folder() / name)
                _restore(_entry(path), kept)
                outer.inside[name] = _entry(kept)
                _restore(outer.inside[name], path)
        if self.has_adopted or events.touched is None:
            self._watch_all()
        return read

    def give(self, files: Mapping[str, str]) -> None:
        scratch.put({name: File(text) for name, text in files.items()}, self.path)

    def take_back(self, writings: Writings | None) -> Outcome:
        """After a run, make the folder as it was. `writings` gathers what the run wrote, where that is wanted."""
        events = self._events()
        changes = list(self._changes(self._tree, self._root, events.touched))
        outcome = Outcome(self._names_read(events))
        if writings:
            try:
                for change in changes:
                    self._gather(change.path, change.own, events, writings)
                outcome = outcome._replace(written=writings.finish())
            except TooMuchWrittenError as error:
                outcome = outcome._replace(failure=str(error))
        for path, _, own in changes:
            if own:
                _restore(own, path)
            else:
                scratch.remove(Path(path))
            if path.endswith(".py"):  # Python could take its bytecode for that of the next file of this name
                for bytecode in Path(path).parent.glob(f"{_BYTECODE}/{glob.escape(Path(path).stem)}.*"):
                    scratch.remove(bytecode)
        if events.touched is None:
            self._watch_all()
        elif changes:
            self._events()  # those are our own doing
        return outcome

    def close(self) -> None:
        self.stop_watching()
        scratch.remove(Path(self._root))

    def stop_watching(self) -> None:
        if self._watch:
            self._watch.close()
        self._watch = None

    def _events(self) -> _Events:
        if self._watch and (events := self._watch.events()):
            return events
        if self._has_listed_all:
            return _Events(None)
        self._has_listed_all = True
        return _Events(None, {path for path, entry in _walk(self._tree, self._root) if entry.inside is None})

    def _watch_all(self) -> None:
        if self._watch:
            try:
                self._watch.add(path for path, entry in _walk(self._tree, self._root) if entry.inside is not None)
            except OSError:
                self.stop_watching()

    def _names_read(self, events: _Events) -> list[str]:
        inside = f"{self.path}/"
        names = (path.removeprefix(inside) for path in events.read if path.startswith(inside))
        return [name for name in names if _is_plain_file(f"{self._snapshot.folder}/{name}")]

    def _changes(self, folder: _Entry, path: str, touched: Mapping[str, set[str]] | None) -> Iterator[_Change]:
        """From the top down, so that no link is followed which a run has put in a folder's place."""
        assert folder.inside is not None
        for name in {*os.listdir(path), *folder.inside} if touched is None else touched.get(path, ()):
            inner, own = f"{path}/{name}", folder.inside.get(name)
            stamp = _stamp(inner)
            if stamp != (own and own.stamp):
                if not (name == _BYTECODE and stamp and stat.S_ISDIR(stamp.mode)):
                    yield _Change(inner, folder, own)
            elif own and own.inside is not None:
                yield from self._changes(own, inner, touched)

    def _gather(self, path: str, own: _Entry | None, events: _Events, writings: Writings) -> None:
        if not (Path(path).is_relative_to(self.path) and (stamp := _stamp(path))):
            return
        if own and own.inside is not None and stat.S_ISDIR(stamp.mode):  # only its permissions differ
            with suppress(PermissionError):
                for change in self._changes(own, path, None):
                    self._gather(change.path, change.own, events, writings)
        elif not (own and _is_left_over(path, stamp, own, events)):
            writings.add(Path(path))


def _is_left_over(path: str, stamp: _Stamp, own: _Entry, events: _Events) -> bool:
    """Whether the run changed no more than a file's times or permissions, so that what it holds is not its work."""
    if not (own.stamp and stamp.inode == own.stamp.inode and _is_plain_file(path)):
        return False
    was_written = stamp.content != own.stamp.content if events.written is None else path in events.written
    return not was_written and Path(path).read_bytes() == Path(own.source).read_bytes()


class _Watch:
    def __init__(self, root: str) -> None:
        from inotify_simple import INotify, flags

        self._root, self._flags, self._inotify = root, flags, INotify()
        self._reading = flags.ACCESS | flags.CLOSE_NOWRITE
        self._writing = flags.MODIFY | flags.CREATE | flags.DELETE | flags.MOVED_TO | flags.MOVED_FROM
        self._changing = self._writing | flags.ATTRIB | flags.CLOSE_WRITE
        self._folders: dict[int, str] = {}

    def add(self, folders: Iterator[str]) -> None:
        mask = self._flags.OPEN | self._reading | self._changing
        self._folders = {self._inotify.add_watch(folder, mask): folder for folder in folders}
        self._inotify.read(timeout=0)

    def events(self) -> _Events | None:
        """Since it was last asked; None if there were too many to keep."""
        flags, touched, is_rearranged = self._flags, defaultdict[str, set[str]](set), False
        read, written, opened = set[str](), set[str](), set[str]()
        for event in self._inotify.read(timeout=0):
            if event.mask & flags.Q_OVERFLOW:
                return None
            if not (event.name and (folder := self._folders.get(event.wd))):
                continue
            path = f"{folder}/{event.name}"
            if event.mask & self._changing:
                touched[folder].add(event.name)
                is_rearranged = is_rearranged or bool(event.mask & flags.ISDIR and path in self._folders.values())
            if event.mask & (self._reading | flags.MOVED_FROM) and path not in written:
                read.add(path)
            if event.mask & self._writing:
                written.add(path)
            if event.mask & flags.OPEN:
                opened.add(path)
            elif event.mask & flags.CLOSE_WRITE:
                opened.discard(path)
        for folder in list(touched):
            while folder != self._root:
                folder, name = os.path.split(folder)
                touched[folder].add(name)
        # A file that is still open may be mapped into memory, and such reading does not show.
        return _Events(None if is_rearranged else touched, read | (opened - written), written)

    def close(self) -> None:
        self._inotify.close()


def _entry(source: str) -> _Entry:
    if not stat.S_ISDIR(os.lstat(source).st_mode):
        return _Entry(source)
    return _Entry(source, inside={name: _entry(f"{source}/{name}") for name in os.listdir(source) if name != _BYTECODE})


def _walk(entry: _Entry, path: str) -> Iterator[tuple[str, _Entry]]:
    yield path, entry
    for name, inner in (entry.inside or {}).items():
        yield from _walk(inner, f"{path}/{name}")


def _restore(entry: _Entry, path: str) -> None:
    """A file is written in place where it can be, since an entry point may be holding it open."""
    kind, there = stat.S_IFMT(os.lstat(entry.source).st_mode), _status(path)
    is_alike = there and kind == stat.S_IFMT(there.st_mode) != stat.S_IFLNK
    if there and not (is_alike and (kind == stat.S_IFDIR or there.st_nlink == 1)):
        scratch.remove(Path(path))
        there = None
    if there:
        os.chmod(path, there.st_mode | stat.S_IRWXU)
    if entry.inside is not None:
        os.makedirs(path, exist_ok=True)
        for name in set(os.listdir(path)) - entry.inside.keys() if there else ():
            scratch.remove(Path(path, name))
        for name, inner in entry.inside.items():
            _restore(inner, f"{path}/{name}")
    elif kind == stat.S_IFLNK:
        Path(path).symlink_to(Path(entry.source).readlink())
    elif kind == stat.S_IFREG:
        shutil.copy2(entry.source, path)
    entry.stamp = _stamp(path)


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except FileNotFoundError:
        return None


def _stamp(path: str) -> _Stamp | None:
    if not (status := _status(path)):
        return None
    if stat.S_ISDIR(status.st_mode):
        return _Stamp(status.st_mode)
    return _Stamp(status.st_mode, status.st_ino, (status.st_size, status.st_mtime_ns), status.st_ctime_ns)


def _is_plain_file(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)
