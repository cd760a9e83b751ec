"""Running out of memory: one line and status 2, and never a crash or the status of a failed check."""

import mmap
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from swarmbench.errors import LimitError, SwarmbenchError

_ROOM_FOR_NUMPY = 160 << 20  # bytes of address space
# How a lack of memory shows when a thread is started, a library is loaded, or a compressor asks for some.
_NO_MEMORY = ("can't start new thread", "failed to map segment", "not enough memory", "allocate memory")


@contextmanager
def within_memory(subject: object = None) -> Iterator[None]:
    """Turn a lack of memory into a LimitError, which names the `subject`."""
    try:
        yield
    except SwarmbenchError:
        raise
    except Exception as error:
        if not (isinstance(error, MemoryError) or any(words in str(error) for words in _NO_MEMORY)):
            raise
        problem = "there is not enough memory; free some, or raise the limit"
        raise LimitError(f"{subject}: {problem}" if subject else problem) from None


def is_capped() -> bool:
    """Whether this process has a limit on its memory, as from `ulimit -v`."""
    if sys.platform == "win32":
        return False
    import resource

    return any(
        resource.getrlimit(kind)[0] != resource.RLIM_INFINITY for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)
    )


def reserve_for_arithmetic() -> None:
    """OpenBLAS exits with status 1 if it cannot map a thread's buffer. So it gets one thread, and its buffer now."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    mmap.mmap(-1, _ROOM_FOR_NUMPY, access=mmap.ACCESS_COPY).close()
    import numpy as np

    np.ones((256, 256)) @ np.ones((256, 256))
