"""A program as it is run, and the little that a plan may say about it."""

import hashlib
import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, pairwise
from pathlib import Path

from swarmbench import canonical
from swarmbench.plan.document import MisfitError
from swarmbench.plan.member import MemberSpec
from swarmbench.protocols.outsiders import Command, OnFailure

_ENTRY_POINT = re.compile(r"([^\W\d][\w.]*):[^\W\d][\w.]*")
_MODULE = re.compile(r"\w+(\.\w+)*")
_WITHHELD = "..."
BESIDE = "beside the swarm file"


@dataclass(frozen=True)
class Script:
    words: Sequence[str]  # what to start; it may hold secrets
    folder: Path
    is_entry_point: bool
    public: Command
    digest: str
    sources: Sequence[Path]  # the files that the digest covers
    named: Sequence[Path]  # those of them that it names: of a package, only the module

    @property
    def label(self) -> str:
        return self.public if isinstance(self.public, str) else " ".join(self.public)

    def moved_to(self, copy: Path) -> "Script":
        """As it runs in a copy of its folder. An absolute path to one of its files would lead back to the original."""

        def moved(word: str) -> str:
            option, sign, name = word.rpartition("=")
            if (path := Path(name)) in self.sources and path.is_absolute():
                path = path.parent.resolve() / path.name
                inside = copy / path.relative_to(self.folder) if path.is_relative_to(self.folder) else None
                if inside and inside.resolve() == inside and inside.exists():  # and not in a linked venv
                    return f"{option}{sign}{inside}"
            return word

        return replace(self, folder=copy, words=list(map(moved, self.words)))


@dataclass(frozen=True)
class Program:
    script: Script | None
    url: str | None  # in place of a script; it may hold secrets
    label: str
    timeout: float
    on_failure: OnFailure
    reaches: tuple[str, ...]  # the members that its calls may go to; none if they do not go through the gateway
    listed: tuple[MemberSpec, ...]  # every member of the swarm file
    roles: Mapping[str, str]  # a piece of each one's system prompt
    alone: bool = False  # every call goes to its one member, whatever it asks for

    @property
    def overran(self) -> str:
        return f"took more than {self.timeout:g} seconds"


def find_script(
    setting: str, command: Command, folder: Path, within: Sequence[str | int] = ("protocol",), place: str = BESIDE
) -> Script:
    """Files are only read. Nothing is run or imported.

    `within` is where the setting lies in the swarm file, and `place` is how a message speaks of the folder.
    """
    try:
        if isinstance(command, str) and (entry_point := _ENTRY_POINT.fullmatch(command)):
            return _entry_point(command, entry_point[1], folder, place)
        return _command(shlex.split(command) if isinstance(command, str) else command, folder, place)
    except ValueError as error:
        raise MisfitError([*within, setting], f"`{setting}` cannot be run: {error}") from None
    except OSError as error:
        problem = f"`{setting}` names a file that cannot be read ({error.strerror}); check its permissions"
        raise MisfitError([*within, setting], problem) from None


def _entry_point(name: str, module: str, folder: Path, place: str) -> Script:
    if not (sources := _module_files(module, folder)):
        raise ValueError(f"there is no module `{module}` {place}; put it there")
    words = [sys.executable, "-P", str(Path(__file__).with_name("worker.py")), name]
    return Script(words, folder, True, name, _digest([name], sources), sources, _own_files(module, folder))


def _command(words: list[str], folder: Path, place: str) -> Script:
    if not words or "\0" in "".join(words):
        raise ValueError("it is empty or holds a null character; write it like [python, swarm.py]")
    if not shutil.which(folder / words[0] if "/" in words[0] else words[0]):
        name = Path(words[0]).name.partition("=")[0].partition(" ")[0]  # what follows may be a secret
        raise ValueError(f"`{name}` is not an executable on PATH or {place}; give its path")
    script = next(iter(dropwhile(re.compile(r"-[A-Zsuq]+").fullmatch, words[1:])), "")  # past Python's plain flags
    if re.fullmatch(r"[\w./-]+\.(py|js|mjs|ts|sh)", script) and not _named_file(script, folder):
        raise ValueError(f"there is no `{Path(script).name}` {place}; check its name")
    named = [
        _module_files(word, folder) if before == "-m" else _named_file(word, folder)
        for before, word in pairwise(["", *words])
    ]
    arguments = [
        Path(word.rpartition("=")[2]).name if files else _WITHHELD for word, files in zip(words, named, strict=True)
    ]
    sources = [path for files in named for path in files]
    sources += [module for path in sources for module in _unwatched_modules(path, folder)]
    own = [
        path
        for before, word in pairwise(["", *words])
        for path in (_own_files if before == "-m" else _named_file)(word, folder)
    ]
    return Script(words, folder, False, [Path(words[0]).name, *arguments[1:]], _digest(words, sources), sources, own)


def _named_file(word: str, folder: Path) -> list[Path]:
    """The file in `script.py` or `--config=file`. A log is the program's output, and would change its digest."""
    path = folder / word.rpartition("=")[2]
    return [path] if os.path.isfile(path) and path.suffix != ".log" else []  # noqa: PTH113 (a word may be too long)


def _unwatched_modules(script: Path, folder: Path) -> list[Path]:
    """The modules and packages beside a Python script that lies outside the folder, where no reading is seen."""
    if script.suffix != ".py" or Path(os.path.normpath(script)).is_relative_to(folder):
        return []
    packages = (mark.parent for mark in script.parent.glob("*/__init__.py"))
    found = [*script.parent.glob("*.py"), *(path for package in packages for path in package.glob("**/*.py"))]
    return sorted(path for path in found if path != script and path.is_file() and os.access(path, os.R_OK))


def _module_files(module: str, folder: Path) -> list[Path]:
    """A module's file, or every module of the package that holds it."""
    return _own_files(module.partition(".")[0], folder) if _MODULE.fullmatch(module) else []


def _own_files(module: str, folder: Path) -> list[Path]:
    if not _MODULE.fullmatch(module):
        return []
    path = module.replace(".", "/")
    return sorted([*folder.glob(f"{path}.py"), *folder.glob(f"{path}/**/*.py")])


def _digest(words: list[str], sources: list[Path]) -> str:
    return canonical.digest([words, [hashlib.sha256(path.read_bytes()).hexdigest() for path in sources]])
