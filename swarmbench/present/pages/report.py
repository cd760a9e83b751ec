"""A report as one page."""

from collections.abc import Sequence
from typing import NamedTuple

from swarmbench.attest.verification import LIMITS, Verified
from swarmbench.present import facts
from swarmbench.present.decision import decide
from swarmbench.present.pages.charts import tabulated
from swarmbench.present.pages.checking import Checking, checksum
from swarmbench.present.pages.drawn import Drawn
from swarmbench.present.pages.rendering import made_by, render
from swarmbench.present.pages.replay import MOST_PAGE_BYTES, replay_data

_DATA_OPENS = b'<script type="application/json" id="replay-data">'


class Page(NamedTuple):
    content: list[bytes]  # never one string, since a single emoji would make that four times the size
    left_out: str  # says what there was no room for, if anything


def report_html(
    verified: Verified, trusted: bool, *, wanted: Sequence[str] = (), published: Checking | None = None
) -> Page:
    """Write a report as one page that needs no other file. The `wanted` items are the last to lose their replies."""
    report, plan = verified.artefact.report, verified.artefact.plan
    drawn = Drawn.of(verified)
    frame = render(
        "report.html",
        styles=["replay.css"],
        scripts=["elements.js", "sorting.js", "data.js", "traces.js", "why.js", "item.js", "finding.js", "replay.js"],
        on_site=published is not None,
        checking=published or Checking(verified.path.name, checksum(verified.path), verified.signer),
        trusted=trusted,
        verified=verified,
        report=report,
        plan=plan,
        drawn=drawn,
        tabulated=tabulated,
        programs=facts.programs(plan),
        decision=decide(report),
        limits=LIMITS,
    ).encode()
    room = MOST_PAGE_BYTES - len(frame)
    data, left_out = replay_data(verified, drawn.parts, drawn.correlations.order, wanted, room)
    before, after = frame.split(_DATA_OPENS)
    return Page([before, _DATA_OPENS, *data, after], left_out)


def is_report_html(content: bytes) -> bool:
    return made_by("report", content)
