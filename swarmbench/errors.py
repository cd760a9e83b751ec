"""Failures that a user can act on. Each is one line with its cause and mend, and sets the exit status."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class SwarmbenchError(Exception):
    status: int

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result  # what the call would have returned, if only a gate stood in the way


class CheckFailedError(SwarmbenchError):
    """An artefact is not what it claims to be."""

    status = 1


class InputError(SwarmbenchError):
    """A file or an option needs mending."""

    status = 2


class UnknownSignerError(SwarmbenchError):
    """An artefact is sound, but nobody that the user trusts has signed it."""

    status = 3


class RequirementError(SwarmbenchError):
    """A requirement was not met. A run has still written its artefact."""

    status = 4


class StoppedError(SwarmbenchError):
    """The run ended early and signed nothing. The same command resumes it."""

    status = 5


class LimitError(InputError):
    """A file or a plan asks for more than any real one does. That does not make an artefact unsound."""


class WriteError(InputError):
    """A file could not be written. A run that meets this has its replies in the store, and so can resume."""


# How a lack of memory shows when a thread is started, a library is loaded, or a compressor asks for some.
_NO_MEMORY = ("can't start new thread", "failed to map segment", "not enough memory", "allocate memory")


@contextmanager
def within_memory(subject: object = None) -> Iterator[None]:
    """Running out of memory says nothing of whether an artefact is sound, so it must not look like a failed check."""
    try:
        yield
    except SwarmbenchError:
        raise
    except Exception as error:
        if not (isinstance(error, MemoryError) or any(words in str(error) for words in _NO_MEMORY)):
            raise
        problem = "there is not enough memory; free some, or raise the limit"
        raise LimitError(f"{subject}: {problem}" if subject else problem) from None
