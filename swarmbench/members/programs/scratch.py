"""Temporary folders, and putting files in them."""

import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from swarmbench.calls import File
from swarmbench.errors import StoppedError

PREFIX = "swarmbench-"
_REMOVE_AT_THE_END = 'read -r _; rm -rf "$0" || { chmod -R u+rwX "$0"; rm -rf "$0"; }'


class Scratch:
    """A private folder. It may hold a copy of a .env file, so it goes however swarmbench ends, even by `kill -9`."""

    def __init__(self) -> None:
        with writing():
            self.path = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
            self._remover = subprocess.Popen(
                ["/bin/sh", "-c", _REMOVE_AT_THE_END, self.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={"PATH": os.defpath},
                start_new_session=True,
            )

    def new_folder(self) -> Path:
        """Its name is random, and so shows no arm."""
        return Path(tempfile.mkdtemp(prefix="", dir=self.path))

    def close(self) -> None:
        self._remover.communicate()


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = f"a working folder cannot be kept in {tempfile.gettempdir()} ({error.strerror})"
        raise StoppedError(f"{problem}; free some space, set TMPDIR, or lower --concurrency") from None


def put(files: Mapping[str, File], folder: Path) -> None:
    """The names must be known to stay inside."""
    for name, file in files.items():
        path = folder / name
        if (content := file.base64 if file.text is None else file.text.encode()) is None:
            path.mkdir(parents=True, exist_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if file.executable:
            path.chmod(0o755)


def remove(path: Path) -> None:
    """Whatever is there, if anything. No link is followed."""
    with suppress(FileNotFoundError):
        if not stat.S_ISDIR(path.lstat().st_mode):
            path.unlink()
            return
        try:
            shutil.rmtree(path)
        except PermissionError:
            path.chmod(0o700)
            for inside in list(path.iterdir()):
                remove(inside)
            path.rmdir()
