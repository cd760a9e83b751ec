"""Reading users' files, and writing ours whole or not at all."""

import io
import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import platformdirs

from swarmbench.errors import InputError, WriteError

MAX_FILE_BYTES = 1_000_000_000

BLOCK_BYTES = 1 << 22

Content = bytes | Iterable[bytes]


def home() -> Path:
    """The folder of the user's key, trust list and store."""
    return Path(os.environ.get("SWARMBENCH_HOME") or platformdirs.user_config_path("swarmbench"))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    if "\0" in str(path):
        raise InputError(f"{path}: is no file's name, as it holds a NUL; check the path")
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8 text; save it again as UTF-8") from None


def check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path}: is larger than the limit of {MAX_FILE_BYTES // 10**6:,} MB; divide it")


def read_bytes(path: Path) -> bytes:
    with reading(path), path.open("rb") as file, io.BytesIO() as content:
        check_size(path, os.fstat(file.fileno()).st_size)
        while block := file.read(BLOCK_BYTES):  # a pipe or a device has no size, and may have no end
            check_size(path, content.tell() + len(block))
            content.write(block)
        return content.getvalue()


def read_text(path: Path) -> str:
    with reading(path):
        return io.TextIOWrapper(io.BytesIO(read_bytes(path)), encoding="utf-8-sig").read()


def numbered(path: Path) -> Iterator[Path]:
    """`a.json`, `a-2.json`, `a-3.json` and so on."""
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}-{number}")


def replace(path: Path, content: Content, mode: int = 0o666, *, keep_earlier: bool = False) -> Path | None:
    """With `keep_earlier`, the file that was there moves to a `numbered` name, which is returned."""
    with _draft(path, content, mode) as draft:
        earlier = _move_to_free_name(path, path) if keep_earlier else None
        draft.replace(path)
    return earlier


def create(path: Path, content: Content, mode: int = 0o666) -> bool:
    """Write a file unless its name is taken, and say whether it was written."""
    with _draft(path, content, mode) as draft:
        return _move_if_free(draft, path)


def create_numbered(path: Path, content: Content) -> Path:
    """Write a file under the first of its `numbered` names that is free."""
    with _draft(path, content, 0o666) as draft:
        return _move_to_free_name(draft, path)


def _move_to_free_name(file: Path, path: Path) -> Path:
    return next(name for name in numbered(path) if _move_if_free(file, name))


def _move_if_free(file: Path, path: Path) -> bool:
    try:
        try:
            path.hardlink_to(file)
        except FileExistsError:
            raise
        except OSError:
            # FAT, and many network and container mounts, have no hard links. There the file is empty for an instant.
            path.touch(exist_ok=False)
            file.replace(path)
    except FileExistsError:
        return False
    file.unlink(missing_ok=True)
    return True


@contextmanager
def _draft(path: Path, content: Content, mode: int) -> Iterator[Path]:
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.writelines([content] if isinstance(content, bytes) else content)
                file.flush()
                os.fsync(file.fileno())
            yield draft
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"{path}: cannot be written ({error.strerror}); check the folder and the free space") from None


def check_output(output: Path, artefact: Path) -> Path:
    """What no -o may name, even with --force, in a command that reads an artefact."""
    check_file_name(output)
    if output.exists() and os.path.exists(artefact) and output.samefile(artefact):  # noqa: PTH110 (it never raises)
        raise InputError(f"{output}: is the artefact itself; give -o another name")
    return output


def check_file_name(path: Path) -> None:
    """Refuse an -o that no file could have."""
    with reading(path), suppress(FileNotFoundError, NotADirectoryError):
        if stat.S_ISDIR(path.stat().st_mode):  # from Python 3.14, `is_dir` keeps quiet about an impossible name
            raise InputError(f"{path}: is a folder; give -o a file's name")
