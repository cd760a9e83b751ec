"""`swarmbench leaderboard`."""

from collections.abc import Container, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from swarmbench.cli.opening import Trust
from swarmbench.cli.output import tell
from swarmbench.errors import InputError, SwarmbenchError

if TYPE_CHECKING:
    from swarmbench.attest.verification import Verified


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
    from swarmbench.analysis.boards import DOUBTS, build_boards
    from swarmbench.attest import keys
    from swarmbench.present.pages.site import Site, is_copy_in, status
    from swarmbench.present.text import inert

    paths = sorted(path for path in folder.rglob("*.json") if path.is_file() and not is_copy_in(output, path))
    if not paths:
        raise InputError(f"{folder}: is not a folder with .json files; give one that holds what `run` wrote")
    site = Site(output, install)
    entries = {site.add(verified): verified.path for verified in _admitted(paths, keys.trusted_signers(trust or ()))}
    if not entries:
        raise InputError(f"{folder}: holds no sound artefact of a trusted signer; pass their public keys to --trust")
    boards = build_boards(entries)
    index = site.finish(boards, skipped=len(paths) - len(entries))
    for board in boards:
        for standing in board.standings:
            counted, (earliest, *_) = entries[standing.entry], (*standing.replaced, standing.entry)
            for run in standing.replaced:
                tell(f"Replaced {entries[run]}: {counted} tests its swarm with a stronger baseline or a control.")
            for run in standing.reruns:
                tell(f"Not counted {entries[run]}: it is a later run of the swarm in {entries[earliest]}.")
            if standing.doubts:
                tell(f"Not ranked {counted}: {'; '.join(DOUBTS[code] for code in standing.doubts)}.")
        print(inert(f"{board.name} ({board.split[:19]}): {status(board)}"))
    tell(f"Wrote {index}.")


def _admitted(paths: list[Path], trusted: Container[str]) -> Iterator["Verified"]:
    from swarmbench.attest.verification import verify

    first_seen: dict[str, Path] = {}
    for path in paths:
        try:
            verified = verify(path)
        except SwarmbenchError as error:
            tell(f"Skipped {error}")
            continue
        if verified.signer not in trusted:
            tell(f"Skipped {path}: its signer {verified.signer} is unknown; to enter it, pass their key to --trust")
        elif (first := first_seen.setdefault(verified.digest, path)) != path:
            tell(f"Skipped {path}: it is a copy of {first}")
        else:
            tell(f"{path}: verified; signed by {verified.signer}.")
            yield verified
