"""The leaderboard's folder: an index of boards, and a report for each run."""

import re
from collections.abc import Sequence
from pathlib import Path

from swarmbench import files
from swarmbench.analysis.boards import SWARMS_TO_OPEN, Board
from swarmbench.analysis.entries import Entry, enter
from swarmbench.attest.verification import LIMITS, Verified
from swarmbench.errors import InputError
from swarmbench.measure.figures import counted, points
from swarmbench.present.pages.charts import covering
from swarmbench.present.pages.rendering import MARKED_BYTES, made_by, render
from swarmbench.present.pages.report import report_html

_RUN_PAGE = re.compile(r"run-[0-9a-f]{20}\.html")


class Site:
    """Writes a leaderboard's folder: `add` each run, and then `finish`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._index = _claimed(folder / "index.html")
        self._pages: set[Path] = set()

    def add(self, verified: Verified) -> Entry:
        entry = enter(verified)
        path = _claimed(self._folder / _page_name(entry))
        files.replace(path, report_html(verified, True, on_site=True).encode())
        self._pages.add(path)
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
            skipped=skipped,
            limits=LIMITS,
        )
        files.replace(self._index, index.encode())
        for path in set(self._folder.iterdir()) - self._pages:
            if _RUN_PAGE.fullmatch(path.name) and _is_own(path):
                path.unlink()
        return self._index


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


def _claimed(path: Path) -> Path:
    with files.reading(path):
        if path.is_symlink() or (path.exists() and not _is_own(path)):
            raise InputError(f"{path}: exists, and is not a leaderboard's page; move it, or give -o another folder")
    return path


def _is_own(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with files.reading(path), path.open("rb") as page:
        return made_by("leaderboard", page.read(MARKED_BYTES))
