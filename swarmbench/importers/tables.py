"""Rows under a header, from CSV, TSV, JSON or JSON Lines as people really save them.

Delimited files and JSON Lines are read row by row, so they may be of any size. A caller that keeps every row sets
its own limit.
"""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers import json_text, limits

FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!")

_ACCOUNTANTS_MINUS = re.compile(r"\(\d[\d.,]*\)|\d[\d.,]*-")
_DECIMAL_COMMA = re.compile(r"\W{0,2}\d[\d. ]*+,\d++\W{0,2}")

Header = tuple[str, ...]
TableRow = tuple[int, Sequence[Any]]  # its line, and a cell for each column: text, or from JSON any value

_HEAD_LINES = 50  # the header lies within these
_OPENS_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[{\[\]]|\Z))')

_DELIMITERS = ",;\t|"

csv.field_size_limit(limits.MAX_LINE_CHARACTERS)


class WantedHeader(NamedTuple):
    """How a caller recognises the header of its table."""

    rank: Callable[[Sequence[str]], int]  # how much a row looks like the header; 0 if it cannot be
    needs: str  # the columns and the mend, for a file that has no such row
    implied: Callable[[list[list[str]]], Header | None] = lambda _: None  # the header of first rows that have none
    whole_rows: bool = False  # refuse a row with fewer cells than the header, where otherwise blanks fill it out


class FileTable(NamedTuple):
    path: Path
    line: int
    header: Header
    rows: Iterator[TableRow]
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


def read_tables(path: Path, wanted: WantedHeader) -> Iterator[FileTable]:
    """Read a file as tables: one if it is delimited, and in JSON one for each series of objects with the same keys."""
    lines = read_lines(path)
    head = list(islice(lines, _HEAD_LINES))
    if not (start := "".join(head)).strip():
        raise InputError(f"{path}: is empty, or starts with {_HEAD_LINES} blank lines; add a header and rows")
    if "\0" in start:
        raise InputError(f"{path}: holds NUL bytes, so it is not UTF-8 text; save it again as UTF-8")
    is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson") or _OPENS_JSON.match(start)
    read = _json_tables if is_json else _delimited_tables
    for table in read(path, head, chain(head, lines), wanted):
        if len(table.header) > limits.MAX_COLUMNS:
            raise InputError(f"{path}:{table.line}: has over {limits.MAX_COLUMNS:,} columns, the limit; remove some")
        yield table


def read_lines(path: Path) -> Iterator[str]:
    """Read a file or pipe of any size, one line at a time."""
    most = limits.MAX_LINE_CHARACTERS
    with files.reading(path), path.open(encoding="utf-8-sig") as file:
        number = 1
        while line := file.readline(most + 1):
            if len(line) > most:
                raise InputError(f"{path}:{number}: is longer than the limit of {most:,} characters a line; divide it")
            yield line
            number += 1


def _delimited_tables(path: Path, head: list[str], lines: Iterable[str], wanted: WantedHeader) -> Iterator[FileTable]:
    delimiter, above, implied = _find_header(path, head, wanted)
    spaced = not implied and f"{delimiter} " in head[above]
    reader = csv.reader(islice(lines, above, None), delimiter=delimiter, skipinitialspace=spaced, strict=True)
    rows = _delimited_rows(path, reader, above, implied, whole_rows=wanted.whole_rows)
    line, header = next(rows)
    yield FileTable(path, line, tuple(header), rows, delimiter)


def _find_header(path: Path, head: list[str], wanted: WantedHeader) -> tuple[str, int, Header | None]:
    """The delimiter, how many lines lie above the table, and its header if it has no row for one."""
    best, found = 0, None
    for delimiter in _DELIMITERS:
        rows = dict(_loose_rows(head, delimiter))
        body = [above for above, cells in rows.items() if sum(map(bool, cells)) > 1]
        if body and (implied := wanted.implied([rows[above] for above in body])):
            return delimiter, body[0], implied
        for above, cells in rows.items():
            if (rank := wanted.rank(cells[: limits.MAX_COLUMNS])) > best:
                best, found = rank, (delimiter, above, None)
    if found is None:
        raise InputError(f"{path}:1: no header names {wanted.needs}")
    return found


def _loose_rows(head: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader, above = csv.reader(head, delimiter=delimiter, skipinitialspace=True), 0
    with suppress(csv.Error):
        for cells in reader:
            yield above, cells
            above = reader.line_num


def _delimited_rows(
    path: Path, reader: Any, above: int, implied: Header | None, *, whole_rows: bool
) -> Iterator[TableRow]:
    """The header, and then each row that is neither blank nor the header again."""
    line = above + 1
    try:
        header = list(implied or next(reader))
        padded = header.copy()
        while header and not header[-1].strip():
            header.pop()
        yield line, [name.strip() for name in header]
        width, line = len(header), above + reader.line_num + 1
        for cells in reader:
            if cells != padded and "".join(cells).strip():
                if len(cells) != width:
                    if "".join(cells[width:]).strip():
                        mend = f"quote text that holds `{reader.dialect.delimiter}`"
                        raise InputError(f"{path}:{line}: has more cells than the header; {mend}")
                    if whole_rows and len(cells) < width:
                        raise InputError(
                            f"{path}:{line}: has {len(cells)} of the header's {width} cells, so which are missing is "
                            "unknown; restore them, with a delimiter for each empty one"
                        )
                    cells = (cells + [""] * width)[:width]
                yield line, cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: is not valid CSV ({error}); check this row's quotes") from None


def _json_tables(path: Path, head: list[str], lines: Iterable[str], wanted: WantedHeader) -> Iterator[FileTable]:
    first, *others = (line.strip() for line in head if line.strip())
    if others and first[0] == "{" and json_text.is_whole(first):
        records = json_text.decode_lines(lines, path)
    else:
        records = _listed_records(path, _whole_text(path, lines), wanted)

    def keys(record: tuple[int, Any]) -> Header:
        if not isinstance(record[1], dict):
            raise InputError(f"{path}:{record[0]}: a row is not a JSON object; give each row as one")
        return tuple(record[1])

    for header, alike in groupby(records, keys):
        rows = ((line, [*record.values()]) for line, record in alike)
        opening = next(rows)
        yield FileTable(path, opening[0], header, chain([opening], rows))


def _whole_text(path: Path, lines: Iterable[str]) -> str:
    """One JSON document cannot be parsed in parts, so it has the limit of any file that is held in memory."""
    limits.check_size(path)
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        files.check_size(path, size := size + len(line))  # a pipe has no size, and may have no end
    return "".join(kept)


def _listed_records(path: Path, text: str, wanted: WantedHeader) -> Iterator[tuple[int, Any]]:
    """The rows of a document that is a list, one row, or an object around one list of rows."""
    document, field = json_text.decode(text, path), None
    if isinstance(document, dict):
        lists = [key for key, value in document.items() if value and type(value) is list and type(value[0]) is dict]
        if wanted.rank(list(document)) or not lists:
            return iter([(1, document)])
        if len(lists) > 1:
            raise InputError(f"{path}:1: has rows under both `{lists[0]}` and `{lists[1]}`; keep one list")
        document, field = document[lists[0]], list(document).index(lists[0])
    return zip(json_text.element_lines(text, field), document, strict=True)
