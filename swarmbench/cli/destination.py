"""What no -o may name, even with --force, in a command that reads an artefact."""

import os
from pathlib import Path

from swarmbench.errors import InputError


def check_output(output: Path, artefact: Path) -> None:
    from swarmbench import files

    files.check_file_name(output)
    if output.exists() and os.path.exists(artefact) and output.samefile(artefact):  # noqa: PTH110 (it never raises)
        raise InputError(f"{output}: is the artefact itself; give -o another name")
