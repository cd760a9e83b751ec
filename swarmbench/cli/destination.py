"""What -o may not name, in a command that reads an artefact."""

from collections.abc import Callable
from pathlib import Path

from swarmbench.errors import InputError


def check_is_report(output: Path, is_report: Callable[[bytes], bool], *, force: bool) -> None:
    from swarmbench import files

    with files.reading(output):
        if not force and output.exists() and not (output.is_file() and is_report(files.read_bytes(output))):
            raise InputError(
                f"{output}: exists, and is not a report as swarmbench wrote it; choose another name, or pass --force"
            )
