"""`swarmbench keys`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swarmbench.cli.output import tell
from swarmbench.cli.parsing import Commands

app = Commands(
    help="Make, show and trust signing keys, and say where API keys may go.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def new(
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="Write it here, say for CI, not as your own."),
    ] = None,
) -> None:
    """Make a private key. An existing one is never replaced."""
    from swarmbench.attest import keys

    path = keys.make_key(output)
    tell(f"Made a private signing key at {path}.")
    show(path)


@app.command()
def show(
    key: Annotated[Path | None, Option(metavar="FILE", help="A private key other than your own.")] = None,
) -> None:
    """Print your public key, for others to trust."""
    from swarmbench.attest import keys

    print(keys.shown(key))


@app.command()
def trust(key: Annotated[Path, Argument(help="A public key's PEM file, or a folder of them.")]) -> None:
    """Add a signer's public key to your trust list."""
    from swarmbench.attest import keys

    for public in map(keys.read_public_key, keys.key_files(key)):
        tell(f"Trusting {keys.fingerprint(public)}. To undo that, delete {keys.trust(public)}.")


@app.command()
def allow(
    pairs: Annotated[list[str], Argument(metavar="VARIABLE=HOST...", help="As a refused run prints them.")],
) -> None:
    """Let swarm files send a variable's value to a host."""
    from swarmbench.members.hosted import consent

    for pair in [consent.parse_pair(text, "`keys allow`") for text in pairs]:
        consent.agree(pair)
        tell(f"Swarm files may send {pair.variable} to {pair.origin}. To undo that, delete {pair.path}.")
