"""What -o may not name, in a command that reads an artefact."""

import os
from collections.abc import Callable
from pathlib import Path

from swarmbench.errors import InputError


def check_output(output: Path, artefact: Path) -> None:
    from swarmbench import files

    files.check_file_name(output)
    if output.exists() and os.path.exists(artefact) and output.samefile(artefact):  # noqa: PTH110 (it never raises)
        raise InputError(f"{output}: is the artefact itself; give -o another name")


def check_is_report(output: Path, is_report: Callable[[bytes], bool], *, force: bool) -> None:
    from swarmbench import files

    with files.reading(output):
        if not force and output.exists() and not (output.is_file() and is_report(files.read_bytes(output))):
            raise InputError(
                f"{output}: exists, and is not a report as swarmbench wrote it; choose another name, or pass --force"
            )
