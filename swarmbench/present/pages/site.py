"""The leaderboard's folder: an index of boards, each run's report, and all that a reader needs to check them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from swarmbench import files
from swarmbench.analysis.boards import SWARMS_TO_OPEN, Board
from swarmbench.analysis.entries import Entry, enter
from swarmbench.attest import keys
from swarmbench.attest.verification import LIMITS, Verified
from swarmbench.errors import InputError
from swarmbench.measure.figures import counted, points
from swarmbench.present.pages.charts import covering
from swarmbench.present.pages.checking import Checking, checksum
from swarmbench.present.pages.rendering import MARKED_BYTES, made_by, render
from swarmbench.present.pages.report import report_html

_OWN_NAME = re.compile(r"index\.html|run-[0-9a-f]{20}\.(html|json)|signer-[0-9a-f]{20}\.pub")
_KEY_MARK = b"Written by swarmbench leaderboard.\n"  # PEM readers pass over text outside the block


class Site:
    """Writes a leaderboard's folder: `add` each run, and then `finish`."""

    def __init__(self, folder: Path, install: str | None = None) -> None:
        self._folder, self._install = folder, install
        self._written: set[Path] = set()
        self._checking: dict[Entry, Checking] = {}
        self._index = self._claimed("index.html")

    def add(self, verified: Verified) -> Entry:
        entry, raw_key = enter(verified), verified.predicate.public_key
        page = self._claimed(_page_name(entry))
        copy, key = self._claimed(f"{page.stem}.json"), self._claimed(f"signer-{raw_key.hex()[:20]}.pub")
        checking = Checking(copy.name, checksum(verified.path), verified.signer, key.name, self._install)
        files.replace(
            page, report_html(verified, True, published=checking).content
        )  # first, as it vouches for the copy
        files.replace(copy, _blocks(verified.path))
        public_pem = keys.public_pem(Ed25519PublicKey.from_public_bytes(raw_key))
        files.replace(key, _KEY_MARK + public_pem + f"{verified.signer}\n".encode())
        self._checking[entry] = checking
        return entry

    def finish(self, boards: Sequence[Board], skipped: int) -> Path:
        axes = [covering((row.uplift for row in board.standings), points, 0) for board in boards]
        index = render(
            "leaderboard.html",
            styles=["leaderboard.css"],
            on_site=True,
            boards=list(zip(boards, axes, strict=True)),
            status=status,
            page_name=_page_name,
            checking=self._checking,
            skipped=skipped,
            limits=LIMITS,
        )
        files.replace(self._index, index.encode())
        for path in sorted(set(self._folder.iterdir()) - self._written, reverse=True):  # a copy before its page
            if _is_own(path):
                path.unlink()
        return self._index

    def _claimed(self, name: str) -> Path:
        path = self._folder / name
        with files.reading(path):
            if path.is_symlink() or (path.exists() and not _is_own(path)):
                raise InputError(f"{path}: exists, and is not a leaderboard's file; move it, or give -o another folder")
        self._written.add(path)
        return path


def is_copy_in(site: Path, path: Path) -> bool:
    """A site may lie within the folder of artefacts. Its copies must not keep a withdrawn run on the board."""
    return _is_own(path) and path.parent.resolve() == site.resolve()


def status(board: Board) -> str:
    doubted = sum(bool(standing.doubts) for standing in board.standings)
    sound = len(board.standings) - doubted
    swarms = counted(sound, "swarm")
    others = f" Not ranked, for a caveat that undercuts the verdict: {counted(doubted, 'swarm')}." if doubted else ""
    if board.is_open:
        return f"Open, with {swarms} ranked by uplift.{others}"
    swarms += " that can be ranked" * bool(doubted)
    held = f"only {swarms}" if sound < SWARMS_TO_OPEN else f"{swarms}, but their intervals overlap too much"
    return (
        f"Unranked. A board opens once {SWARMS_TO_OPEN} different swarms have uplift intervals that do not overlap. "
        f"This one has {held}.{others}"
    )


def _page_name(entry: Entry) -> str:
    return f"run-{entry.digest.removeprefix('sha256:')[:20]}.html"


def _blocks(path: Path) -> Iterator[bytes]:
    with files.reading(path), path.open("rb") as file:
        while block := file.read(files.BLOCK_BYTES):
            yield block


def _is_own(path: Path) -> bool:
    """An artefact can carry no mark, so a copy is known by the page that links to it."""
    if not _OWN_NAME.fullmatch(path.name) or path.is_symlink() or not path.is_file():
        return False
    if path.suffix == ".json":
        return _is_own(path.with_suffix(".html"))
    with files.reading(path), path.open("rb") as file:
        head = file.read(MARKED_BYTES)
    return head.startswith(_KEY_MARK) if path.suffix == ".pub" else made_by("leaderboard", head)
