"""What no -o may name, even with --force, in a command that reads an artefact."""

import os
from pathlib import Path

from swarmbench.errors import InputError


def check_output(output: Path, artefact: Path) -> None:
    # os.path, unlike pathlib, raises nothing for a name that is no possible path.
    if os.path.isdir(output):  # noqa: PTH112
        raise InputError(f"{output}: is a folder; give -o a file's name")
    if os.path.exists(output) and os.path.exists(artefact) and output.samefile(artefact):  # noqa: PTH110
        raise InputError(f"{output}: is the artefact itself; give -o another name")
