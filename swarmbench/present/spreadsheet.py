"""A report as CSV: one row for each measured item and arm."""

import csv
import io
import re
from functools import cache

from swarmbench.analysis.items import answers_by_arm
from swarmbench.attest.verification import Verified
from swarmbench.present.text import inert

_HEADER = ("item", "topic", "cluster", "gold", "arm", "role", "answer", "score", "why_no_answer", "signer")
# Where the comma is the decimal mark, a spreadsheet starts a new cell after each semicolon.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[ "]*+[-=+@\uff0b\uff0d\uff1d\uff20])')


def report_csv(verified: Verified, trusted: bool) -> str:
    """Write a verified artefact's answers and marks as CSV."""
    split, cell = verified.results.measured, cache(as_text)
    arms = [(arm, arm.scores.tolist()) for arm in answers_by_arm(verified)]
    signer = "trusted" if trusted else "unknown"
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(_HEADER)
    for place, (item, gold) in enumerate(zip(split.items, verified.results.marker.gold, strict=True)):
        about = [cell(text or "") for text in (item.id, item.topic, item.cluster, gold)]
        writer.writerows(
            (*about, cell(arm.name), arm.role, cell(arm.answers[place]), scores[place], arm.why_none[place], signer)
            for arm, scores in arms
        )
    return table.getvalue()


def is_report_csv(content: bytes) -> bool:
    return content.partition(b"\n")[0].rstrip() == ",".join(_HEADER).encode()


def as_text(text: str) -> str:
    return _FORMULA.sub("'", inert(text))
