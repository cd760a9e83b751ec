"""Results go to standard output, and messages to standard error."""

import io
import sys
from typing import TYPE_CHECKING

from swarmbench.errors import StoppedError, SwarmbenchError
from swarmbench.present.text import inert

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Tolerant(io.FileIO):
    """A reader that has seen enough, such as `head`, must not stop a run or change its exit status."""

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return memoryview(data).nbytes


def guard_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream and stream is getattr(sys, f"__{name}__") and not stream.isatty():
            raw = io.BufferedWriter(_Tolerant(stream.fileno(), "w", closefd=False))
            setattr(sys, name, io.TextIOWrapper(raw, stream.encoding, "backslashreplace", line_buffering=True))


def tell(message: str) -> None:
    print(inert(message), file=sys.stderr)


def complain(error: SwarmbenchError) -> None:
    if isinstance(error, StoppedError):
        tell(f"stopped: {str(error).rstrip('.')}. Nothing is signed or lost: the same command resumes.")
    else:
        tell(f"error: {error}")


def print_json(value: object) -> None:
    import json

    import msgspec

    print(json.dumps(msgspec.to_builtins(value), indent=2))
