"""The user's own files that a function or program depends on, and the watch that finds a program's.

Where it is not known whether a file was read, it counts: that may cost calls, but never a wrong number.
"""

import hashlib
import os
import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import cache_from_source, source_from_cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

from swarmbench.errors import StoppedError
from swarmbench.files import home
from swarmbench.schema import storable

UNKNOWN = "0" * 64  # the digest of a file that is gone, or changed before it was hashed; it matches nothing

_OTHERS_FOLDERS = {".git", ".hg", ".cache", "node_modules", "site-packages", "dist-packages"}
_OTHERS_PATHS = {Path("/dev"), Path("/proc"), Path("/sys"), Path(os.__file__).parent, Path(__file__).parents[1]}
_SOURCE = re.compile(r".*\.(py|[cm]?[jt]sx?|sh|bash|rb|pl|php|lua|r|jl|go|rs|java|jar)", re.IGNORECASE)
_MANY_REPLIES = 8

_watches: WeakSet["_FolderWatch"] = WeakSet()


class UserFiles:
    """What one function or program depends on, beyond what the plan's digest covers."""

    def __init__(self, folders: Sequence[Path] = ()) -> None:
        self.folders = folders
        self._seen: Mapping[str, str] = {}

    def seen(self) -> Mapping[str, str]:
        """Each file's relative name and its SHA-256 as first read: the same object until something changes.

        Call it once after each reply. It raises StoppedError if an edit would mix two versions.
        """
        return self._seen

    def match(self, recorded: Mapping[str, str]) -> bool:
        """Whether each of these files is today as recorded. The names may be a stranger's."""
        return all(
            not Path(name).anchor and ".." not in Path(name).parts and UNKNOWN != digest == self._digest(name, {})
            for name, digest in recorded.items()
        )

    def close(self) -> None:
        """Stop watching."""

    def _digest(self, name: str, known: Mapping[Path, str]) -> str:
        """A name stands for its file in every folder, since either may be the one that is read."""
        paths = (folder / name for folder in self.folders)
        digests = list(dict.fromkeys(known.get(path) or digest_of(path) for path in paths if is_file(path)))
        return hashlib.sha256("".join(digests).encode()).hexdigest() if digests[1:] else next(iter(digests), UNKNOWN)

    def _show(self, seen: Mapping[str, str]) -> None:
        if seen != self._seen:
            self._seen = seen


def watch_folder(folder: Path, named: Sequence[Path]) -> UserFiles:
    """Start before the program does. `named` are the files that the plan's digest covers."""
    return _FolderWatch(folder.resolve(), named)


def folder_matches(folder: Path, recorded: Mapping[str, str]) -> bool:
    return UserFiles([folder]).match(recorded)


@dataclass
class _File:
    names: list[str]  # none if the plan's digest covers it
    stamp: object
    digest: str | None = None  # once it counts
    since: int = 0  # the reply at which it began to count
    was_read: bool = False  # opened for reading only, as a log or a database is not
    has_changed: bool = False
    reads_since_mixed: int | None = None  # None until it changes after being read


class _FolderWatch(UserFiles):
    """inotify tells which files are opened, but not by whom. A file that is new since the start is an output."""

    def __init__(self, folder: Path, named: Sequence[Path]) -> None:
        super().__init__([folder])
        self.own_opens: Counter[tuple[Path, str]] = Counter()
        self._replies, self._next_look, self._edited = 0, 0.0, ""
        self._files: dict[Path, _File] = {}  # by real path
        for name, path in _walk(folder):
            self._files.setdefault(path, _File([], stamp_of(path))).names.append(name)
            if path.suffix == ".py":
                drop_old_bytecode(folder / name)
        for path in map(Path.resolve, named):
            self._files[path] = _File([], stamp_of(path), digest_of(path))
        self._inotify: Any = None
        try:
            self._listen()
        except (ImportError, OSError):
            self._count_everything()

    def seen(self) -> Mapping[str, str]:
        self._replies += 1
        if events := self._listened() if self._inotify else self._looked():
            for path, kinds in events.items():
                self._judge(path, kinds)
            self._show_counted()
        if self._edited:
            raise edited(self._edited)
        return self._seen

    def close(self) -> None:
        self._stop_listening()
        self._files = {}

    def _listen(self) -> None:
        from inotify_simple import INotify, flags

        self._kinds = {flags.OPEN: "open", flags.CLOSE_NOWRITE: "read"}
        self._kinds |= dict.fromkeys([flags.MODIFY, flags.MOVED_TO, flags.MOVED_FROM, flags.DELETE], "change")
        self._overflow, self._inotify = flags.Q_OVERFLOW, INotify()
        parents = {path.parent for path in self._files}
        self._parents = {self._inotify.add_watch(parent, sum(self._kinds)): parent for parent in parents}
        _watches.add(self)

    def _stop_listening(self) -> None:
        _watches.discard(self)
        if self._inotify:
            self._inotify.close()
        self._inotify = None

    def _listened(self) -> dict[Path, list[str]]:
        """What happened to each file since the last reply, in order."""
        events: dict[Path, list[str]] = {}
        for event in self._inotify.read(timeout=0):
            if event.mask == self._overflow:
                self._count_everything()
                return self._looked()
            if not (kind := self._kinds.get(event.mask)):
                continue
            path = self._parents[event.wd] / event.name
            if self.own_opens[path, kind]:
                self.own_opens[path, kind] -= 1
            elif path.suffix == ".pyc" and kind != "change":
                events.setdefault(source_of(path), []).append(kind)
            else:
                events.setdefault(path, []).append(kind)
        return {path: kinds for path, kinds in events.items() if path in self._files}

    def _count_everything(self) -> None:
        self._stop_listening()
        self._files = {path: file for path, file in self._files.items() if path.parent.name != "__pycache__"}
        for path, file in self._files.items():
            if not file.digest:
                file.digest = digest_of(path) if stamp_of(path) == file.stamp else UNKNOWN
                file.since = self._replies
            file.was_read = True
        self._show_counted()

    def _looked(self) -> dict[Path, list[str]]:
        """The changes that show without inotify. A large folder is looked at less often."""
        if (start := time.monotonic()) < self._next_look:
            return {}
        events = {}
        for path, file in self._files.items():
            if (stamp := stamp_of(path)) != file.stamp:
                file.stamp, events[path] = stamp, ["change"]
        self._next_look = start + max(0, 20 * (time.monotonic() - start) - 0.01)
        return events

    def _judge(self, path: Path, kinds: list[str]) -> None:
        """Tell an input from an output: a program's own file changes early and again, and the user's stands still."""
        file = self._files[path]
        is_code = not file.names or bool(_SOURCE.fullmatch(path.name))
        name = next(iter(file.names), path.name)
        was_read = file.was_read or "read" in kinds[: [*kinds, "change"].index("change")]
        file.was_read |= "read" in kinds
        changed = "change" in kinds and (not file.digest or digest_of(path) != file.digest)
        if not file.names:
            file.has_changed |= changed
            if file.has_changed and file.was_read:
                self._edited = name
        elif changed and (was_read or file.digest):
            if not was_read or file.has_changed or (may_be_output(name) and not is_code):
                del self._files[path]
            elif is_code or (file.digest and self._replies - file.since >= _MANY_REPLIES):
                self._edited = name
            else:  # too early to tell, so these replies are not to be used again unless it changes once more
                file.digest, file.has_changed, file.reads_since_mixed = file.digest or UNKNOWN, True, 0
        elif not file.digest:
            file.has_changed |= changed
            if file.was_read or not changed:
                file.digest, file.since = digest_of(path), self._replies
        elif file.reads_since_mixed is not None and "read" in kinds:
            file.reads_since_mixed += 1
            if file.reads_since_mixed >= _MANY_REPLIES:
                self._edited = name

    def _show_counted(self) -> None:
        self._show({name: file.digest for file in self._files.values() if file.digest for name in file.names})


def _walk(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each of the user's files, by name and real path. Links are followed, unless they lead back up."""
    for top, folders, names in os.walk(folder, followlinks=True):
        here = Path(top)
        real, within = here.resolve(), here.relative_to(folder)
        leads_up = real != here and real in map(Path.resolve, here.parents)
        if leads_up or (here != folder and is_others_folder(here)):
            folders.clear()
            continue
        for name in names:
            if is_file(path := real / name):
                yield storable((within / name).as_posix()), path.resolve() if path.is_symlink() else path


def is_others_folder(folder: Path) -> bool:
    """Whether it holds installed code, a tool's records or our own, which are not the user's to edit."""
    return (
        folder.name in _OTHERS_FOLDERS
        or folder in _OTHERS_PATHS
        or any(is_file(folder / mark) for mark in ("pyvenv.cfg", "conda-meta/history"))
        or folder.resolve() == home().resolve()
    )


def may_be_output(name: str) -> bool:
    """Whether the name alone explains a change during a run."""
    return name.endswith(".log") or "cache" in name.lower()


def edited(name: str) -> StoppedError:
    return StoppedError(
        f"{name} changed during the run, so two versions would mix; run again, or, if your own code writes it, "
        "keep it in a folder named `cache`"
    )


def digest_of(path: Path) -> str:
    if is_file(path):
        with suppress(OSError), path.open("rb") as file:
            for watch in list(_watches):
                watch.own_opens.update((path.resolve(), kind) for kind in ("open", "read"))
            return hashlib.file_digest(file, "sha256").hexdigest()
    return UNKNOWN


def stamp_of(path: Path) -> object:
    """What differs once a file is written."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def source_of(bytecode: Path) -> Path:
    try:
        return Path(source_from_cache(bytecode))
    except ValueError:
        return bytecode


def has_old_bytecode(source: Path) -> bool:
    try:
        return source.stat().st_mtime_ns >= Path(cache_from_source(source)).stat().st_mtime_ns
    except OSError:
        return False


def drop_old_bytecode(source: Path) -> None:
    """Python compares only sizes and whole seconds, so it can miss an edit."""
    if has_old_bytecode(source):
        with suppress(OSError):
            Path(cache_from_source(source)).unlink()


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a name that is too long)
