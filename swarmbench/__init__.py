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

# By the module that has them. Each is imported on first use, so that `--help` and a user's protocol start quickly.
_LAZY = {
    "api.running": ("dry_run", "init", "pilot", "run", "study", "study_dry_run"),
    "api.checking": ("compare", "verify"),
    "api.splits": ("freeze", "generate", "import_"),
    "api.publishing": ("advise", "leaderboard", "lint", "report"),
    "api.keeping": (
        "keys_allow",
        "keys_new",
        "keys_show",
        "keys_trust",
        "replies_clear",
        "replies_export",
        "replies_list",
    ),
    "protocols.conversation": ("Episode", "Heard"),
    "protocols.own": ("vote",),
}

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
    "advise",
    "compare",
    "dry_run",
    "freeze",
    "generate",
    "import_",
    "init",
    "keys_allow",
    "keys_new",
    "keys_show",
    "keys_trust",
    "leaderboard",
    "lint",
    "pilot",
    "replies_clear",
    "replies_export",
    "replies_list",
    "report",
    "run",
    "study",
    "study_dry_run",
    "verify",
    "vote",
]

if TYPE_CHECKING:
    from swarmbench.api.checking import compare, verify
    from swarmbench.api.keeping import (
        keys_allow,
        keys_new,
        keys_show,
        keys_trust,
        replies_clear,
        replies_export,
        replies_list,
    )
    from swarmbench.api.publishing import advise, leaderboard, lint, report
    from swarmbench.api.running import dry_run, init, pilot, run, study, study_dry_run
    from swarmbench.api.splits import freeze, generate, import_
    from swarmbench.protocols.conversation import Episode, Heard
    from swarmbench.protocols.own import vote
else:

    def __getattr__(name):
        for module, names in _LAZY.items():
            if name in names:
                return getattr(import_module(f"swarmbench.{module}"), name)
        raise AttributeError(f"module 'swarmbench' has no attribute {name!r}")

    def __dir__():
        return __all__
