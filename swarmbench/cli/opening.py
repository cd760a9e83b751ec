"""How every command that reads an artefact opens it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from swarmbench.cli.output import tell

if TYPE_CHECKING:
    from swarmbench.attest.verification import Verified

Trust = Annotated[
    list[str] | None,
    Option(
        metavar="SIGNER", help="Trust this public key's file, the keys in this folder, or this SHA256: fingerprint."
    ),
]


def open_artefact(path: Path, trust: Sequence[str] | None) -> tuple["Verified", bool]:
    """Verify it and say who signed it. Returns it, and whether the signer is trusted."""
    from swarmbench.attest import keys, verification

    trusted = keys.trusted_signers(trust or ())
    verified = verification.verify(path)
    if why := trusted.get(verified.signer):
        tell(f"{path}: verified; signed by {verified.signer} ({why}).")
    else:
        tell(f"UNKNOWN SIGNER: {path} is sound, but anyone could hold the key {verified.signer}; see --trust.")
    return verified, bool(why)
