"""Measure whether a swarm of LLM agents beats its best member, and sign the evidence."""

from importlib import import_module
from typing import TYPE_CHECKING

from swarmbench.errors import (
    CheckFailedError,
    InputError,
    RequirementError,
    StoppedError,
    SwarmbenchError,
    UnknownSignerError,
)
from swarmbench.version import __version__

__all__ = [
    "CheckFailedError",
    "Episode",
    "Heard",
    "InputError",
    "RequirementError",
    "StoppedError",
    "SwarmbenchError",
    "UnknownSignerError",
    "__version__",
    "compare",
    "freeze",
    "run",
    "verify",
    "vote",
]

if TYPE_CHECKING:
    from swarmbench.api import Episode, Heard, compare, freeze, run, verify, vote
else:

    def __getattr__(name):  # NumPy is imported on first use, so that `--help` is quick
        if name in __all__:
            return getattr(import_module("swarmbench.api"), name)
        raise AttributeError(f"module 'swarmbench' has no attribute {name!r}")
