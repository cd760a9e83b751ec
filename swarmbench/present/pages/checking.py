"""What a page's reader needs in order to check it."""

import hashlib
import shlex
from pathlib import Path
from typing import NamedTuple

from swarmbench import files


class Checking(NamedTuple):
    artefact: str  # its file's name
    checksum: str | None
    signer: str
    key: str | None = None  # the name of the public key's file, where that and the artefact lie beside the page
    install: str | None = None  # what to give pip

    @property
    def verify_command(self) -> str:
        name = f"./{self.artefact}" if self.artefact.startswith("-") else self.artefact
        return shlex.join(["swarmbench", "verify", name, "--trust", self.signer])

    @property
    def install_command(self) -> str:
        return shlex.join(["pip", "install", self.install or "."])


def checksum(path: Path) -> str | None:
    """As `sha256sum` prints it. A pipe cannot be read again, and so has none."""
    if not path.is_file():
        return None
    with files.reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
