"""JSON documents in a zip archive, unpacked in memory and within limits."""

import copy
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import zstandard

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers import json_text, limits

_ZSTD = 93


def read_documents(path: Path, wanted: re.Pattern[str]) -> Iterator[tuple[str, Any]]:
    """The name and value of each wanted entry, in order of name. Of two with one name, the later counts."""
    limits.check_size(path)
    try:
        with files.reading(path), zipfile.ZipFile(path) as archive:
            latest = {entry.filename: entry for entry in archive.infolist()}
            entries = [latest[name] for name in sorted(latest) if wanted.fullmatch(name)]
            sizes = [entry.file_size for entry in entries]
            limits.check_unpacked(path, sum(sizes), max(sizes, default=0))
            for entry in entries:
                yield entry.filename, json_text.decode(_unpack(archive, entry).decode(), f"{path}:{entry.filename}")
    except (zipfile.BadZipFile, zlib.error, zstandard.ZstdError, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"{path}: is a damaged archive ({str(error)[:100]}); copy the log again") from None


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Never more than the size that the entry declares, which may be a lie."""
    with _open(archive, entry) as stream:
        content = stream.read(entry.file_size)
    if zlib.crc32(content) != entry.CRC:
        raise zipfile.BadZipFile(f"bad checksum for {entry.filename}")
    return content


def _open(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return archive.open(entry)
    if entry.compress_type != _ZSTD:
        raise zipfile.BadZipFile("packed with neither deflate nor zstd")
    # Before Python 3.14, zipfile gives zstd's bytes only if told that they are stored as they are.
    packed = copy.copy(entry)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, entry.compress_size
    del packed.CRC
    return zstandard.ZstdDecompressor().stream_reader(archive.open(packed), read_across_frames=True)
