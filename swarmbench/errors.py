"""Failures that a user can act on. Each is one line with its cause and mend, and sets the exit status."""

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
