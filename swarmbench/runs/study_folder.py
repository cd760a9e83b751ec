"""A study's folder. No cell appears in it until all are done, so that none can be seen and the study then changed."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from swarmbench import files
from swarmbench.attest.study import INDEX
from swarmbench.errors import InputError, WriteError
from swarmbench.runs.study_planning import PlannedStudy
from swarmbench.store.locks import locks_at

_UNFINISHED = "unfinished-"


class StudyFolder:
    def __init__(self, path: Path, study: PlannedStudy) -> None:
        self.index, self.names = path / INDEX, _file_names(study)
        self._path, self._is_resumable = path, study.calls_anyone
        self._mark = path / f"{_UNFINISHED}{study.attempt.removeprefix('sha256:')[:16]}"
        self._ends: list[int] = []  # of each cell that is kept

    def check_is_free(self) -> None:
        """It must be new, empty, or where this very study was stopped."""
        with files.reading(self._path):
            held = {path.name for path in self._path.iterdir()} if self._path.exists() else set()
        if self._mark.name in held:
            return
        if any(name.startswith(_UNFINISHED) for name in held):
            raise InputError(
                f"{self._path}: holds a stopped study that was declared otherwise; undo the change to resume it, "
                "or give -o a new folder, where no call that is unchanged is paid for again"
            )
        if others := sorted(name for name in held if not name.startswith(".")):
            raise InputError(f"{self._path}: holds {others[0]}, and no study; give -o a new or empty folder")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        files.create(self._mark, b"")
        locks = locks_at(self._mark.absolute())
        if not locks.acquire(0):
            raise InputError(f"{self._path}: this study is running there already; wait for it to end")
        try:
            with tempfile.TemporaryFile(dir=self._path) as kept:
                self._kept: IO[bytes] = kept
                yield
        finally:
            locks.release(0)
            del locks  # Windows deletes no file that is open
            if self.index.exists() or not self._is_resumable:
                self._mark.unlink(missing_ok=True)

    def keep(self, cell: Iterable[bytes]) -> None:
        """The next cell's artefact. It goes with the process, since a resumed study makes it again from the store."""
        try:
            self._kept.writelines(cell)
            self._kept.flush()
        except OSError as error:
            raise WriteError(f"{self._path}: cannot be written ({error.strerror}); free some space") from None
        self._ends.append(self._kept.tell())

    def publish(self, index: Iterable[bytes]) -> None:
        self._is_resumable = True  # the folder is about to hold files
        self._kept.seek(0)
        for name, end in zip(self.names, self._ends, strict=True):
            files.replace(self._path / name, self._read_up_to(end))
        files.replace(self.index, index)

    def _read_up_to(self, end: int) -> Iterator[bytes]:
        while block := self._kept.read(min(files.BLOCK_BYTES, end - self._kept.tell())):
            yield block


def _file_names(study: PlannedStudy) -> list[str]:
    """In lower-case ASCII, so that the folder is the same on every file system."""
    names: dict[str, None] = {}
    for cell in study.cells:
        wanted = Path(f"{_slug(cell.swarm) or 'swarm'}-on-{_slug(cell.split) or 'split'}.json")
        names[next(path.name for path in files.numbered(wanted) if path.name not in names)] = None
    return list(names)


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", name.lower())[:40].strip("-")
