"""What a run wrote in its working folder, as evidence."""

import os
import re
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from swarmbench.calls import File, Written
from swarmbench.members.redaction import Redactor, is_real
from swarmbench.members.user_files import is_others_folder

MOST_BYTES, MOST_FILES = 2**23, 2000
_LEFT_OUT = re.compile(r"__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.env(\.(?!example$|sample$).*)?")
_SECRET_SETTING = re.compile(r"""(?im)^[\w ]*(?:KEY|TOKEN|SECRET|PASSWORD)\w*\s*=\s*["']?([^\s"']+)""")


class TooMuchWrittenError(Exception):
    def __init__(self) -> None:
        super().__init__(f"wrote more than {MOST_BYTES >> 20} MiB or {MOST_FILES:,} files for the checker")


class Writings:
    def __init__(self, folder: Path, given: Mapping[str, str], redactor: Redactor) -> None:
        """`given` are the item's files."""
        self._folder, self._given, self._redactor = folder, given, redactor
        self._written: Written = {}
        self._bytes = 0

    def add(self, path: Path) -> None:
        """A file or a folder that was not there before the item's files, or not as it is now."""
        name = path.relative_to(self._folder).as_posix()
        holds_given = any(f"{given}/".startswith(f"{name}/") for given in self._given) if path.is_dir() else False
        is_cache = _LEFT_OUT.fullmatch(path.name) or (path.is_dir() and path.name != ".git" and is_others_folder(path))
        if is_cache and not holds_given:
            return
        with suppress(PermissionError):
            if path.is_dir() and not path.is_symlink():
                for inner in (inside := list(path.iterdir())):
                    self.add(inner)
                if not inside:
                    self._keep(name, File())
            elif path.is_file() and path.resolve().is_relative_to(self._folder):  # a link must bring in nothing else
                self._add_file(name, path)

    def finish(self) -> Written:
        deleted = (name for name in self._given if not os.path.isfile(self._folder / name))  # noqa: PTH113
        return dict.fromkeys(deleted) | self._written

    def _add_file(self, name: str, path: Path) -> None:
        given, status = self._given.get(name), path.stat()
        is_executable = bool(status.st_mode & stat.S_IXUSR)
        if given is not None and status.st_size == len(given.encode()) and not is_executable:  # noqa: SIM102
            if path.read_bytes() == given.encode():
                return
        self._bytes += status.st_size
        if self._bytes > MOST_BYTES:
            raise TooMuchWrittenError
        content, hide = path.read_bytes(), self._redactor.evidence
        try:
            file = File(hide(content.decode()), executable=is_executable or None)
        except UnicodeDecodeError:
            file = File(base64=hide(content.decode("latin-1")).encode("latin-1"), executable=is_executable or None)
        self._keep(name, file)

    def _keep(self, name: str, file: File) -> None:
        self._written[self._redactor.evidence(name)] = file
        if len(self._written) > MOST_FILES:
            raise TooMuchWrittenError


def dotenv_secrets(folder: Path) -> list[str]:
    """A program's own keys, which are not in our environment, and which it may well write to a log."""
    found: list[str] = []
    for path in folder.glob(".env*"):
        if path.is_file():
            found += filter(is_real, _SECRET_SETTING.findall(path.read_text(errors="replace")))
    return found
