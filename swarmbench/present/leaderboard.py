"""From a folder of artefacts to a site of boards, saying which were left out and why."""

from collections.abc import Callable, Container, Iterable, Iterator
from os import PathLike
from pathlib import Path

from swarmbench.analysis.boards import DOUBTS, Board, build_boards
from swarmbench.attest import keys
from swarmbench.attest.verification import Verified, verify
from swarmbench.errors import InputError, SwarmbenchError
from swarmbench.present.pages.site import Site, is_copy_in

Note = Callable[[str], None]


def publish(
    folder: Path, output: Path, trust: Iterable[str | PathLike[str]], install: str | None, note: Note
) -> tuple[Path, list[Board]]:
    """The site's first page, and its boards."""
    paths = sorted(path for path in folder.rglob("*.json") if path.is_file() and not is_copy_in(output, path))
    if not paths:
        raise InputError(f"{folder}: is not a folder with .json files; give one that holds what `run` wrote")
    site = Site(output, install)
    entries = {site.add(verified): verified.path for verified in _admitted(paths, keys.trusted_signers(trust), note)}
    if not entries:
        raise InputError(f"{folder}: holds no sound artefact of a trusted signer; pass their public keys to --trust")
    boards = build_boards(entries)
    index = site.finish(boards, skipped=len(paths) - len(entries))
    for board in boards:
        for standing in board.standings:
            counted, (earliest, *_) = entries[standing.entry], (*standing.replaced, standing.entry)
            for run in standing.replaced:
                note(f"Replaced {entries[run]}: {counted} tests its swarm with a stronger baseline or a control.")
            for run in standing.reruns:
                note(f"Not counted {entries[run]}: it is a later run of the swarm in {entries[earliest]}.")
            if standing.doubts:
                note(f"Not ranked {counted}: {'; '.join(DOUBTS[code] for code in standing.doubts)}.")
    return index, boards


def _admitted(paths: list[Path], trusted: Container[str], note: Note) -> Iterator[Verified]:
    first_seen: dict[str, Path] = {}
    for path in paths:
        try:
            verified = verify(path)
        except SwarmbenchError as error:
            note(f"Skipped {error}")
            continue
        if verified.signer not in trusted:
            note(f"Skipped {path}: its signer {verified.signer} is unknown; to enter it, pass their key to --trust")
        elif (first := first_seen.setdefault(verified.digest, path)) != path:
            note(f"Skipped {path}: it is a copy of {first}")
        else:
            note(f"{path}: verified; signed by {verified.signer}.")
            yield verified
