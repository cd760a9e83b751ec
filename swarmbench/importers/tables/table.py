"""A table, and how a reader says which table it wants."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from swarmbench.errors import InputError

FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!")

_ACCOUNTANTS_MINUS = re.compile(r"\(\d[\d.,]*\)|\d[\d.,]*-")
_DECIMAL_COMMA = re.compile(r"\W{0,2}\d[\d. ]*+,\d++\W{0,2}")

Header = tuple[str, ...]
Row = tuple[int, Sequence[Any]]  # its line, and a cell for each column: text, or from JSON any value


class Sought(NamedTuple):
    """How a reader knows its table."""

    rank: Callable[[Sequence[str]], int]  # how much a row looks like the header; 0 if it cannot be
    needs: str  # the columns and the mend, for a file that has no such row
    implied: Callable[[list[list[str]]], Header | None] = lambda _: None  # the header of first rows that have none


class Table(NamedTuple):
    path: Path
    line: int
    header: Header
    rows: Iterator[Row]
    delimiter: str | None = None  # None in JSON

    def check_number(self, cell: str, line: int) -> None:
        """Refuse a spreadsheet's ways to write a number that mean something else in a reply."""
        if self.delimiter and _ACCOUNTANTS_MINUS.fullmatch(cell.strip()):
            raise InputError(f"{self.path}:{line}: `{cell}` may or may not be negative; write it as a plain number")
        # Where commas do not part the cells, they may well be decimal marks.
        if self.delimiter not in (None, ",") and _DECIMAL_COMMA.fullmatch(cell.strip()):
            raise InputError(
                f"{self.path}:{line}: the comma in `{cell}` may mark decimals or thousands; "
                "write numbers with a decimal point and no comma"
            )


def as_text(cell: Any) -> str:
    """Raises ValueError for a list or an object."""
    if isinstance(cell, list | dict):
        raise ValueError("a list or an object stands where one value belongs; give text or a number")
    return cell if isinstance(cell, str) else "" if cell is None else json.dumps(cell)
