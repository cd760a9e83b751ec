"""The swarm file's folder as the run found it, less all that holds gold. Every working folder is made from this.

So a run has one version of the programs' files, whatever is edited meanwhile.
"""

import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path, PurePosixPath

from swarmbench.errors import InputError
from swarmbench.files import home
from swarmbench.members.programs import scratch
from swarmbench.members.programs.program import Script
from swarmbench.members.user_files import UserFiles, digest_of, edited, is_others_folder, watch_folder
from swarmbench.plan import item_files
from swarmbench.plan.split import Item
from swarmbench.schema import storable

MOST_BYTES, MOST_FILES = 2**31, 100_000
_LEVELS_ABOVE, _MOST_NEIGHBOURS = 3, 1000
# A history holds the split and the checker, and a commit would reach the original. Bytecode may be the checker's.
_LEFT_OUT = {".git", ".hg", ".svn", ".jj", "__pycache__"}

_ENDS = 2**14  # bytes of a file, from its start and from its end, that tell whether it is one of ours
_MAY_BE_OURS = re.compile(r"\.(jsonl?|ya?ml|html|md|csv|pem|key)\b", re.IGNORECASE)
_ORIGIN = re.compile(rb"""\borigin["']?\s*:\s*["']?(written|imported|model-written|generated)\b""")
_SCORING = re.compile(rb"""\bscoring["']?\s*:""")
_OURS = re.compile(
    rb'"keyid"\s*:\s*"SHA256:[^"]+",\s*"sig"'  # an artefact
    rb'|<meta name="generator" content="swarmbench |\A\W{,4}item,topic,cluster,gold,arm,'  # a report
    rb'|\A<!-- swarmbench report -->|\A\{"swarm":".*","split":".*","member":'  # another, and exported replies
    rb'|\A\s*\{\s*"items": \[\s*\{\s*"id": .*,\s*"gold": (?s:.*)"replies": \['  # a pilot
    rb"|\A-{5}BEGIN PRIVATE KEY-{5}\s+MC4CAQAwBQYDK2Vw"  # a signing key
)


class Snapshot:
    """Files are copied. Installed code and `.cache` are linked, and so is what lies around the folder, for `../`."""

    def __init__(self, scripts: Sequence[Script], withheld: Iterable[Path], room: scratch.Scratch) -> None:
        self.original = scripts[0].folder
        self._scripts, self.room = scripts, room
        needed = {_identity(path) for script in scripts for path in script.named}
        self._withheld = set(map(_identity, (*withheld, home(), room.path))) - needed - {None}
        self._withheld_names: set[str] = set()
        self._sizes: dict[str, int] = {}
        self._bytes = 0

        above = list(islice(takewhile(_can_be_linked, self.original.parents), _LEVELS_ABOVE))
        top = above[-1] if above else self.original
        self.within = self.original.relative_to(top)  # where the folder lies under `root`
        with scratch.writing():
            self.root = room.new_folder()
            self.folder = self.root / self.within
            self.folder.mkdir(parents=True, exist_ok=True)
            for outer in above:
                self._link_neighbours(outer, self.root / outer.relative_to(top))
            self._copy(self.original, "", [self.original, *self.original.parents])
        # Only now, since the copying opens every file.
        self.files = ProgramFiles(self, [path for script in scripts for path in script.sources], self._withheld_names)

    def check_fit(self, items: Sequence[Item]) -> None:
        """Raises InputError if an item's file would take the place of something that a program loads."""
        first_with = {name: item.id for item in reversed(items) for name in item.files or ()}
        for name, item in first_with.items():
            if shadowed := self._shadowed_by(name):
                raise InputError(f"item `{item}`: its file `{name}` would shadow {shadowed}; rename one of them")

    def _shadowed_by(self, name: str) -> str | None:
        if os.path.lexists(self.folder / name):
            return f"the program's own `{name}`"
        for outer in PurePosixPath(name).parents:
            if (path := self.folder / outer).is_symlink() or path.is_file():
                return f"the program's own `{outer}`"
        starts = {self.original, *(path.parent for script in self._scripts for path in script.named)}
        for start in starts & {self.original / outer for outer in PurePosixPath(name).parents}:
            short = (self.original / name).relative_to(start).as_posix()
            if item_files.shadows_every_program(short):
                return "what Python or a framework loads by that name"
            if module := item_files.module_of(short):
                places = [self.folder / start.relative_to(self.original), *self._installed()]
                if any((place / f"{module}{end}").exists() for place in places for end in (".py", "/__init__.py")):
                    return f"the module `{module}`, which the program may import"
        return None

    def _installed(self) -> Iterator[Path]:
        programs = (shutil.which(script.words[0]) for script in self._scripts)
        prefixes = [*(Path(each).parent.parent for each in programs if each), *self.folder.iterdir()]
        return (folder for prefix in prefixes for folder in prefix.glob("lib/python*/*-packages"))

    def _link_neighbours(self, outer: Path, copy: Path) -> None:
        for path in outer.iterdir():
            is_ours = path.name.startswith(scratch.PREFIX) and path.parent == self.room.path.parent
            if not (is_ours or self.original.is_relative_to(path) or self._is_withheld(path)):
                (copy / path.name).symlink_to(path)

    def _copy(self, folder: Path, prefix: str, outer: list[Path]) -> None:
        """Links are followed, or a write would go through them. One that leads back up stays a link."""
        for path in sorted(folder.iterdir()) if os.access(folder, os.R_OK | os.X_OK) else ():
            name = prefix + path.name
            copy = self.folder / name
            if self._is_withheld(path):
                self._withheld_names.add(storable(name))
            elif not os.access(path, os.R_OK):
                continue
            elif stat.S_ISREG((status := path.stat()).st_mode):
                self._count(name, status.st_size)
                shutil.copy2(path, copy)
            elif not stat.S_ISDIR(status.st_mode) or is_others_folder(path):
                copy.symlink_to(path)
            elif (real := path.resolve()) in outer:
                copy.symlink_to(os.path.relpath(real, folder.resolve()))
            else:
                copy.mkdir()
                self._copy(path, f"{name}/", [*outer, real])

    def _count(self, name: str, size: int) -> None:
        self._sizes[name], self._bytes = size, self._bytes + size
        if self._bytes > MOST_BYTES or len(self._sizes) > MOST_FILES:
            where = max(self._sizes, key=self._sizes.__getitem__) if self._bytes > MOST_BYTES else name
            raise InputError(
                f"{self.original}: holds over {MOST_BYTES >> 30} GiB or {MOST_FILES:,} files, such as {where}, which "
                "is too much to copy for a program; keep large data in a folder named `.cache`, or outside this one"
            )

    def _is_withheld(self, path: Path) -> bool:
        return path.name in _LEFT_OUT or _identity(path) in self._withheld or _is_ours(path)


class ProgramFiles(UserFiles):
    """What the programs read: in their working folders, or in the original one by its absolute path."""

    def __init__(self, snapshot: Snapshot, covered: Sequence[Path], withheld: set[str]) -> None:
        """The plan's digest covers some files already."""
        super().__init__([snapshot.original])
        self._snapshot, self._covered, self._withheld = snapshot, set(map(Path.resolve, covered)), withheld
        self._originals = watch_folder(snapshot.original, covered)
        self._read: dict[str, str] = {}
        self._noted: set[str] = set()
        self._shown: tuple[object, int] | None = None

    def note_read(self, names: Iterable[str]) -> None:
        for name in set(names) - self._noted:
            self._noted.add(name)
            if (self._snapshot.original / name).resolve() not in self._covered:
                self._read[storable(name)] = digest_of(self._snapshot.folder / name)

    def seen(self) -> Mapping[str, str]:
        direct = self._originals.seen()
        if (direct, len(self._read)) != self._shown:
            self._shown = direct, len(self._read)
            for name in (name for name, digest in direct.items() if self._read.get(name, digest) != digest):
                raise edited(name)
            self._show({name: digest for name, digest in direct.items() if not self._is_withheld(name)} | self._read)
        return self._seen

    def close(self) -> None:
        self._originals.close()

    def _is_withheld(self, name: str) -> bool:
        return name in self._withheld or any(str(outer) in self._withheld for outer in PurePosixPath(name).parents)


def _can_be_linked(outer: Path) -> bool:
    with suppress(OSError):
        return outer != outer.parent and not list(islice(outer.iterdir(), _MOST_NEIGHBOURS, _MOST_NEIGHBOURS + 1))
    return False


def _identity(path: Path) -> tuple[int, int] | None:
    """The same under any name or link."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _is_ours(path: Path) -> bool:
    """Whether it is a split, an artefact, a report or a signing key."""
    with suppress(OSError):
        if _MAY_BE_OURS.search(path.name) and path.is_file():
            with path.open("rb") as file:
                ends = file.read(_ENDS)
                file.seek(max(path.stat().st_size - _ENDS, len(ends)))
                ends += file.read()
            return bool(_OURS.search(ends) or (_ORIGIN.search(ends) and _SCORING.search(ends)))
    return False
