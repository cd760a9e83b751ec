"""Which of the user's files a function depends on.

Functions run in this process and may share modules, so one record for the process holds what each of the user's modules
imports and reads. Imports come from its source, and the rest from an audit hook. A function depends on all that its own
module leads to.
"""

import ast
import importlib
import os
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any
from urllib.parse import unquote
from weakref import WeakSet

from swarmbench.members import user_files
from swarmbench.members.user_files import UNKNOWN, UserFiles, is_file, is_others_folder, stamp_of
from swarmbench.schema import storable

_STARTS_PROCESS = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.fork"}
_EVENTS = {"open", "exec", "sqlite3.connect", "os.rename", "os.remove", *_STARTS_PROCESS}
_IMPORTS_BY_NAME = {"import_module", "__import__", "resolve_name"}
_WRITES = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_TRUNC


class FunctionFiles(UserFiles):
    """Make it before the function's module is imported, since what that reads at import counts."""

    def __init__(self, module: str, places: Sequence[Path]) -> None:
        super().__init__(list(dict.fromkeys([*_own_folder(module), *places])))
        self._module, self._places = module, places
        self._starts: list[Path] = []  # the files of the module's packages, then its own
        self._first: dict[Path, str] = {}
        self._by_name: dict[str, str] = {}
        self._updatable: dict[Path, object] = {}  # databases and the like, with their stamps
        self._starts_processes, self._updates = False, -1
        self.outputs: set[Path] = set()

    def import_module(self) -> ModuleType:
        """Import it, and anew each module of the user's that has since been edited, or has read a file that has."""
        record = _record()
        with record.lock:
            record.add_folders(self.folders)
            record.forget_stale(self._module, self._places)
            record.functions.add(self)
        try:
            module = importlib.import_module(self._module)
        except BaseException:
            self.close()
            raise
        with record.lock:
            self._starts = list(_module_files(self._module))
            record.add_member(self._starts)
            self._update(record)
        return module

    def seen(self) -> Mapping[str, str]:
        record = _record()
        if record.updates != self._updates or self._updatable or self._starts_processes:
            with record.lock:
                self._update(record)
        return self._seen

    def close(self) -> None:
        _record().remove_function(self)

    def may_run(self, modules: Sequence[Path]) -> bool:
        """Whether any of these is the function's code, and not that of a script that only runs it."""
        return self._updates < 0 or any(module in self._first for module in modules)

    def _update(self, record: "_Record") -> None:
        self._follow(record)
        for path, stamp in self._updatable.items():
            if stamp_of(path) != stamp:
                record.note_output(path)
        self._follow(record)
        names = self._by_name
        if self._starts_processes:
            watches = [record.watches[folder] for folder in self.folders if folder in record.watches]
            covered = {_name(path, self.folders) for path in (*self._starts[-1:], *self.outputs)}
            names = {name: digest for watch in watches for name, digest in watch.seen().items()} | names
            names = {name: digest for name, digest in names.items() if name not in covered}
        self._show(names)

    def _follow(self, record: "_Record") -> None:
        if record.updates == self._updates:
            return
        files = record.closure(self._starts)
        self._starts_processes |= not record.start_processes.isdisjoint(files)
        self._first = {path: digest for path, digest in (files | self._first).items() if path not in self.outputs}
        names = {}
        for path, digest in list(self._first.items()):
            if path in self._starts[-1:] or not (name := _name(path, self.folders)):
                continue
            if self._module == "__main__" and path in record.outdated:
                names[name] = UNKNOWN  # a script cannot be imported anew, so it may hold either version
            elif record.latest[path][1] == digest:
                names[name] = self._by_name.get(name) or self._digest(name, self._first)
            elif path in record.updatable or (user_files.may_be_output(name) and path.suffix != ".py"):
                record.note_output(path)
            else:
                raise user_files.edited(name)
        self._by_name, self._updates = names, record.updates
        self._updatable = {
            path: record.latest[path][0] for path in record.updatable & self._first.keys() - self.outputs
        }


class _Record:
    """What the user's modules in this process have imported and read."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.updates = 0
        self.functions: WeakSet[FunctionFiles] = WeakSet()
        self.latest: dict[Path, tuple[object, str]] = {}  # each file's stamp and digest when it was last read
        self.updatable: set[Path] = set()  # opened so that it might be read or written
        self.outdated: set[Path] = set()  # edited since this process first read them
        self.start_processes: set[Path] = set()
        self.watches: dict[Path, UserFiles] = {}  # for what those processes read
        self._folders: list[Path] = []
        self._places: Sequence[Path] = ()
        self._members: set[Path] = set()
        self._uses: dict[Path, dict[Path, str]] = {}  # by module, with digests as it first read them
        self._scanned: set[Path] = set()
        self._heard: set[Path] = set()  # modules whose import the hook saw
        self._import_anything: set[Path] = set()
        self._users_file = lru_cache(2**14)(self._find_users_file)

    def add_folders(self, folders: Sequence[Path]) -> None:
        self._folders = list(dict.fromkeys([*folders, *self._folders]))
        self._users_file.cache_clear()

    def add_member(self, starts: list[Path]) -> None:
        self._members.update(starts)
        self._scanned -= self.closure(starts).keys()  # the import may have added to sys.path

    def remove_function(self, function: FunctionFiles) -> None:
        with self.lock:
            self.functions.discard(function)
            while self.watches and not self.functions:
                self.watches.popitem()[1].close()

    def closure(self, starts: Iterable[Path]) -> dict[Path, str]:
        """These modules and all that they lead to, with digests as first read."""
        found = {path: self._use(path, path) for path in starts}
        for path in (queue := list(found)):
            if path.suffix == ".py" and path not in self._scanned and self._users_file(str(path)):
                self._scan(path)
            if path in self._import_anything:
                for name, other in self._loaded().items():
                    if name != "__main__" and self._users_file(str(other)):
                        self._use(path, other)
            for used, digest in list(self._uses.get(path, {}).items()):
                if used not in found:
                    found[used] = digest
                    queue.append(used)
        return found

    def forget_stale(self, module: str, places: Sequence[Path]) -> None:
        importlib.invalidate_caches()
        if places != self._places and module != "__main__":  # the modules of other folders may be namesakes
            self._forget(set(self.closure(self._members)))
            self._places, self._members = places, set()
        starts, loaded = list(_module_files(module)), set(self._loaded().values())
        files = self.closure([*starts, *self._members])
        today = {path: self._read(path, again=True) for path in files}
        stale = {path for path in (files.keys() & loaded) - self._heard if user_files.has_old_bytecode(path)}
        self.outdated |= stale
        for path in files:
            if changed := {used for used, digest in self._uses.get(path, {}).items() if today[used] != digest}:
                stale.add(path)
                self.outdated |= changed
        if not self.watches:  # what their processes read is no longer known
            stale |= self.start_processes & files.keys()
        while more := {path for path in files if not stale.isdisjoint(self._uses.get(path, ()))} - stale:
            stale |= more
        self._forget(stale)

    def note_output(self, path: Path) -> None:
        for function in self.functions:
            if path not in function.outputs:
                function.outputs.add(path)
                self.updates += 1
                for uses in self._uses.values():
                    uses.pop(path, None)

    def hear(self, event: str, arguments: tuple[Any, ...], frame: FrameType | None) -> None:
        if event == "exec":
            if arguments[0].co_name == "<module>" and (path := self._users_file(arguments[0].co_filename)):
                with self.lock:
                    self._heard.add(path)
                    self._note_read(path, [path, *self._callers(frame)])
        elif event == "open" and str(arguments[0]).endswith(".pyc"):
            if path := self._users_file(str(user_files.source_of(Path(arguments[0])))):
                user_files.drop_old_bytecode(path)
        elif callers := self._callers(frame, through_imports=event not in _STARTS_PROCESS):
            with self.lock:
                if event in _STARTS_PROCESS:
                    self._note_process(callers)
                else:
                    self._note_file(event, arguments, callers)

    def _note_file(self, event: str, arguments: tuple[Any, ...], callers: list[Path]) -> None:
        if event == "open":
            name, flags = os.fsdecode(arguments[0]), arguments[2]
        elif event != "sqlite3.connect":
            if arguments[-1] != -1:  # the name is relative to some other folder
                return
            name, flags = os.fsdecode(arguments[event == "os.rename"]), os.O_WRONLY
        else:
            name = os.fsdecode(arguments[0])
            flags = os.O_RDONLY if "mode=ro" in name else os.O_RDWR
            name = unquote(name[5:].partition("?")[0]) if name.startswith("file:") else name
        if not (path := self._users_file(os.path.abspath(name))):  # noqa: PTH100 (a link keeps its own name)
            return
        if flags & _WRITES or (flags & os.O_RDWR and not is_file(path)):
            if any(function.may_run(callers) for function in self.functions):
                self.note_output(path)
        elif not (self.functions and all(path in function.outputs for function in self.functions)):
            if flags & os.O_RDWR and path not in self.updatable:
                self.updatable.add(path)
                self.updates += 1
            if is_file(path) or path in self.latest:
                self._note_read(path, callers)

    def _note_read(self, path: Path, callers: list[Path]) -> None:
        self._read(path)
        for caller in callers:  # any of them may keep what was read
            self._use(caller, path)

    def _note_process(self, callers: list[Path]) -> None:
        if not self.start_processes.issuperset(callers):
            self.start_processes.update(callers)
            self.updates += 1
        for folder in {folder for function in self.functions for folder in function.folders} - self.watches.keys():
            self.watches[folder] = user_files.watch_folder(folder, [])

    def _callers(self, frame: FrameType | None, through_imports: bool = True) -> list[Path]:
        """The user's modules on the stack, as far as our own code: a script that runs us does not read the split."""
        callers: list[Path] = []
        while frame and (package := str(frame.f_globals.get("__name__")).partition(".")[0]) != "swarmbench":
            if package == "importlib" and not (through_imports or callers):
                break
            if path := self._users_file(frame.f_code.co_filename):
                callers.append(path)
            frame = frame.f_back
        return callers

    def _find_users_file(self, name: str) -> Path | None:
        if Path(name).is_absolute() and "__pycache__" not in name:
            for path in (Path(os.path.normpath(name)), Path(os.path.realpath(name))):
                if _name(path, self._folders):
                    return path
        return None

    def _read(self, path: Path, again: bool = False) -> str:
        stamp, (old_stamp, digest) = stamp_of(path), self.latest.get(path, (UNKNOWN, UNKNOWN))
        if again or stamp != old_stamp:
            self.latest[path] = stamp, user_files.digest_of(path)
            self.updates += self.latest[path] != (old_stamp, digest)
        return self.latest[path][1]

    def _use(self, module: Path, path: Path) -> str:
        uses = self._uses.setdefault(module, {})
        if path not in uses:
            uses[path] = self._read(path)
            self.updates += 1
        return uses[path]

    def _scan(self, module: Path) -> None:
        """Imports are read from the source, since one that is lazy or already loaded opens no file."""
        self._scanned.add(module)
        self._use(module, module)
        try:
            nodes = list(ast.walk(ast.parse(module.read_bytes())))
        except (OSError, SyntaxError, ValueError):
            return
        files = [package / "__init__.py" for package in takewhile(lambda up: up not in self._folders, module.parents)]
        for node in nodes:
            if (imported := _imported(node, module)) is None:
                self._import_anything.add(module)
            files += imported or ()
        if module not in self._heard and module in self._loaded().values():  # what it read at import went unheard
            texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
            files += [folder / text for text in texts for folder in (module.parent, Path.cwd())]
        for file in filter(is_file, files):
            if path := self._users_file(str(file)):
                self._use(module, path)

    def _loaded(self) -> dict[str, Path]:
        files = {name: _file_of(module) for name, module in list(sys.modules.items())}
        return {name: self._users_file(file) or _path(file) for name, file in files.items() if file}

    def _forget(self, paths: set[Path]) -> None:
        for name, path in self._loaded().items() if paths else ():
            if path in paths and name != "__main__":
                module, (package, _, child) = sys.modules.pop(name), name.rpartition(".")
                if getattr(sys.modules.get(package), child, None) is module:  # `from package import` would find it
                    delattr(sys.modules[package], child)
        for path in paths:
            self._uses.pop(path, None)
        for marked in (self._scanned, self._heard, self._import_anything, self.start_processes, self.updatable):
            marked -= paths


@cache
def _record() -> _Record:
    """An audit hook can never be removed, so there is one, from the first function on."""
    record = _Record()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            with suppress(OSError, TypeError, ValueError):  # a descriptor or a bad name is the caller's affair
                record.hear(event, arguments, sys._getframe().f_back)

    sys.addaudithook(hook)
    if sys.platform != "win32":  # a fork may copy the lock while another thread holds it
        os.register_at_fork(after_in_child=lambda: setattr(record, "lock", threading.RLock()))
    return record


_path = cache(Path)


def _file_of(module: object) -> str | None:
    """Read so that a lazy module is not woken."""
    is_module = issubclass(type(module), ModuleType)
    file = object.__getattribute__(module, "__dict__").get("__file__") if is_module else None
    return file if isinstance(file, str) else None


def _name(path: Path, folders: Sequence[Path]) -> str | None:
    """The name of one of the user's files, from the first folder that holds it."""
    parents = list(path.parents)
    for folder in folders:
        if folder in parents and not any(map(is_others_folder, parents[: parents.index(folder)])):
            return storable(path.relative_to(folder).as_posix())
    return None


def _own_folder(module: str) -> list[Path]:
    """The folder that holds the module or its top package, unless it is installed."""
    top = module.partition(".")[0]
    if not (file := _file_of(sys.modules.get(top))) and top not in sys.modules:
        importlib.invalidate_caches()
        file = spec.origin if (spec := find_spec(top)) and spec.has_location else None
    if not file:
        return []
    folder = Path(file).parents[Path(file).stem == "__init__"].resolve()
    is_installed = is_others_folder(folder) or Path(os.__file__).parent in folder.parents
    return [] if is_installed else [folder]


def _imported(node: ast.AST, module: Path) -> list[Path] | None:
    """The files that a statement imports, or None if they are known only when it runs."""
    match node:
        case ast.Import(names):
            return [file for alias in names for file in _module_files(alias.name)]
        case ast.ImportFrom(package, names, level):
            within = [str(folder) for folder in module.parents[level - 1 : level]] if level else None
            wanted = [".".join(filter(None, [package, alias.name])) for alias in names]
            return [file for name in wanted for file in _module_files(name, within)]
        case ast.Call(ast.Name(called) | ast.Attribute(_, called), arguments) if called in _IMPORTS_BY_NAME:
            match arguments:
                case [ast.Constant(str(name))] if not name.startswith("."):
                    return list(_module_files(name.partition(":")[0]))
            return None
    return []


def _module_files(name: str, within: list[str] | None = None) -> Iterator[Path]:
    """The files that importing `name` runs, outermost first, found without running them."""
    for part in name.split("."):
        if within is None and (file := _file_of(sys.modules.get(part))):
            within = [str(Path(file).parent)] if Path(file).stem == "__init__" else []
        elif spec := PathFinder.find_spec(part, within):
            file, within = spec.origin, list(spec.submodule_search_locations or ())
        else:
            return
        if file:
            yield Path(file)
