"""A temporary file for long texts, so that memory does not follow the size of replies."""

import tempfile
import threading
import weakref

import zstandard

from swarmbench.errors import WriteError

_KEPT_IN_MEMORY = 1 << 23  # bytes; a small run never touches the disk
_WORTH_WRITING = 100  # anything shorter takes no more memory than a note of its place
_WORTH_COMPRESSING = 1 << 10


class Spool:
    """The file has no name, and lasts as long as anything that was put in it."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY, buffering=0)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def put(self, data: bytes) -> "Spooled":
        if len(data) < _WORTH_WRITING:
            return Spooled(data, len(data))
        packed = pack(data)
        with self._lock:
            try:
                offset = self._file.seek(0, 2)
                written = self._file.write(packed)
            except OSError:
                written = 0
        if written < len(packed):
            raise WriteError(f"{tempfile.gettempdir()}: cannot be written; free some space, or set TMPDIR")
        return Spooled((self, offset, len(packed)), len(data))

    def get(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return unpack(self._file.read(size))


class Spooled:
    """Something that was put in a spool."""

    __slots__ = ("_length", "_place")

    def __init__(self, place: bytes | tuple[Spool, int, int], length: int) -> None:
        self._place, self._length = place, length

    def __len__(self) -> int:
        return self._length

    def read(self) -> bytes:
        return self._place if isinstance(self._place, bytes) else Spool.get(*self._place)


def pack(data: bytes) -> bytes:
    """The data as it is kept on disk: compressed, if it is long."""
    return b"z" + zstandard.compress(data, 1) if len(data) >= _WORTH_COMPRESSING else b" " + data


def unpack(packed: bytes) -> bytes:
    return zstandard.decompress(packed[1:]) if packed.startswith(b"z") else packed[1:]
