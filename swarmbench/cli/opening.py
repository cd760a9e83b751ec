"""How every command that reads an artefact opens it."""

from collections.abc import Mapping, Sequence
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
    return verified, tell_signer(path, verified.signer, trusted)


def tell_signer(path: Path, signer: str, trusted: Mapping[str, str]) -> bool:
    if why := trusted.get(signer):
        tell(f"{path}: verified; signed by {signer} ({why}).")
    else:
        tell(f"UNKNOWN SIGNER: {path} is sound, but anyone could hold the key {signer}; see --trust.")
    return bool(why)
