"""A report as CSV: one row for each measured item and arm."""

import csv
import io
import re
from functools import cache
from operator import itemgetter

from swarmbench.analysis.items import COLUMNS, rows
from swarmbench.attest.verification import Verified
from swarmbench.present.text import inert

_HEADER = ("item", "topic", "cluster", "gold", "arm", "role", "answer", "score", "why_no_answer", "signer")
_MORE = ("repeat", "calls", "tokens", "dollars", "seconds")
# Where the comma is the decimal mark, a spreadsheet starts a new cell after each semicolon.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[ "]*+[-=+@\uff0b\uff0d\uff1d\uff20])')


def report_csv(verified: Verified, trusted: bool) -> str:
    """Write a verified artefact's answers and marks as CSV."""
    cell, signer = cache(as_text), "trusted" if trusted else "unknown"
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow((*_HEADER, *_MORE))
    in_order = itemgetter(*map((*COLUMNS, "signer").index, (*_HEADER, *_MORE)))
    for row in rows(verified):
        writer.writerow([cell(each) if isinstance(each, str) else each for each in in_order((*row, signer))])
    return table.getvalue()


def is_report_csv(content: bytes) -> bool:
    return content.partition(b"\n")[0].rstrip() in (",".join(names).encode() for names in (_HEADER, _HEADER + _MORE))


def as_text(text: str) -> str:
    return _FORMULA.sub("'", inert(text))
