"""`swarmbench leaderboard`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swarmbench.cli.opening import Trust
from swarmbench.cli.output import tell


def leaderboard(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Holds artefacts (*.json), at any depth.")],
    output: Annotated[Path, Option("--output", "-o", metavar="SITE", help="The folder to write the site to.")],
    trust: Trust = None,
    install: Annotated[
        str | None,
        Option(
            metavar="SOURCE", help="What the site tells readers to give pip for swarmbench, such as a git+https URL."
        ),
    ] = None,
) -> None:
    """Build a static site that ranks swarms by uplift.

    Each split has a board. Only verified artefacts of trusted signers are entered; the rest are named and skipped.

    A board is unranked until three different swarms have uplift intervals that do not overlap, and overlapping entries
    share a rank. Runs of the same members under the same protocol are one swarm, whatever their names, order, seed or
    settings, and the earliest counts, unless a later one with a stronger baseline or a control gives no better figure.
    A run with a caveat that undercuts its verdict is listed, but not ranked.

    SITE gets index.html, each run's report and artefact, and each signer's public key. Nothing in it is replaced or
    removed but this command's own files.

    Example: swarmbench leaderboard runs -o site --trust keys
    """
    from swarmbench.present.leaderboard import publish
    from swarmbench.present.pages.site import status
    from swarmbench.present.text import inert

    index, boards = publish(folder, output, trust or (), install, tell)
    for board in boards:
        print(inert(f"{board.name} ({board.split[:19]}): {status(board)}"))
    tell(f"Wrote {index}.")
