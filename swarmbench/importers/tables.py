"""Rows under a header, from CSV, TSV, JSON, JSON Lines, Excel or Parquet as people really save them.

All but a whole JSON document are read row by row, so they may be of any size. A caller that keeps every row sets its
own limit.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers import formats, json_text, limits
from swarmbench.importers.formats import Grid
from swarmbench.importers.headings import ID, listed, named
from swarmbench.importers.json_text import Numeral

FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!")

_ACCOUNTANTS_MINUS = re.compile(r"\(\d[\d.,]*\)|\d[\d.,]*-")
_DECIMAL_COMMA = re.compile(r"\W{0,2}\d[\d. ]*+,\d++\W{0,2}")
_THOUSANDS_POINT = re.compile(r"\W{0,2}[1-9]\d{0,2}(?:\.\d{3})+\W{0,2}")

Header = tuple[str, ...]
TableRow = tuple[int, Sequence[Any]]  # its line, and a cell for each column: text, or from JSON any value

_HEAD_LINES = 50  # the header lies within these
_OPENS_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[{\[\]]|\Z))')

_DELIMITED = {"\t": "TSV", ",": "CSV", ";": "CSV with semicolons", "|": "CSV with bars"}
_UNREAD = (".xls", ".ods", ".numbers", ".arrow", ".zip")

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
    format: str

    @property
    def is_grid(self) -> bool:
        """Whether every cell is text."""
        return self.format not in ("JSON", "Parquet")

    @property
    def is_foreign(self) -> bool:
        """Where commas do not part the cells, they may well be decimal marks."""
        return self.format != "CSV" and self.format in _DELIMITED.values()

    @property
    def has_semicolons(self) -> bool:
        """Where they part the cells, a point may well group thousands."""
        return self.format == _DELIMITED[";"]

    def check_sign(self, cell: str, line: int) -> None:
        if self.is_grid and _ACCOUNTANTS_MINUS.fullmatch(cell.strip()):
            raise InputError(f"{self.path}:{line}: `{cell}` may or may not be negative; write it as a plain number")

    def check_number(self, cell: str, line: int) -> None:
        """Refuse a spreadsheet's ways to write a number that mean something else in a reply."""
        self.check_sign(cell := cell.strip(), line)
        may_group = self.has_semicolons and _THOUSANDS_POINT.fullmatch(cell)
        if may_group or (self.is_foreign and _DECIMAL_COMMA.fullmatch(cell)):
            raise InputError(
                f"{self.path}:{line}: `{cell}` may have a mark for decimals or thousands; "
                "write numbers with a decimal point and no other mark, in a file whose cells commas part"
            )


def as_text(cell: Any) -> str:
    """Raises ValueError for a list or an object."""
    if isinstance(cell, list | dict):
        raise ValueError("a list or an object stands where one value belongs; give text or a number")
    return str(cell) if isinstance(cell, str) else "" if cell is None else json_text.encode(cell)


def read_tables(path: Path, wanted: WantedHeader) -> Iterator[FileTable]:
    """Read a file as tables: one if it is a grid, and otherwise one for each series of objects with the same keys."""
    suffix = formats.unzipped(path).suffix.lower()
    if suffix in _UNREAD:
        raise InputError(f"{path}: is in a format that is not read; save it as CSV, JSON Lines, Parquet or .xlsx")
    if suffix == ".parquet":
        tables = _object_tables(path, "Parquet", enumerate(formats.parquet_records(path), 1))
    else:
        tables = _excel_tables(path, wanted) if suffix in (".xlsx", ".xlsm") else _text_tables(path, suffix, wanted)
    for table in tables:
        if len(table.header) > limits.MAX_COLUMNS:
            raise InputError(f"{path}:{table.line}: has over {limits.MAX_COLUMNS:,} columns, the limit; remove some")
        yield table


def _text_tables(path: Path, suffix: str, wanted: WantedHeader) -> Iterator[FileTable]:
    lines = formats.read_lines(path)
    head = list(islice(lines, _HEAD_LINES))
    if not (start := "".join(head)).strip():
        raise InputError(f"{path}: is empty, or starts with {_HEAD_LINES} blank lines; add a header and rows")
    if "\0" in start:
        raise InputError(f"{path}: holds NUL bytes, so it is not UTF-8 text; save it again as UTF-8")
    lines = chain(head, lines)
    if suffix in (".json", ".jsonl", ".ndjson") or _OPENS_JSON.match(start):
        first, *others = (line.strip() for line in head if line.strip())
        if others and first[0] == "{" and json_text.is_whole(first):
            yield from _object_tables(path, "JSON", json_text.decode_lines(lines, path, Numeral))
        else:
            yield from _object_tables(path, "JSON", _listed_records(path, _whole_text(path, lines), wanted))
        return
    found = {delimiter: _find_header(_loose_rows(path, head, delimiter), wanted) for delimiter in _DELIMITED}
    delimiter = max(found, key=lambda each: found[each].fit)
    fit, line, implied = found[delimiter]
    if not fit:
        raise InputError(f"{path}:1: no header names {wanted.needs}")
    if implied and delimiter != "\t" and (alike := [each for each in found if found[each].fit == fit][1:]):
        raise InputError(f"{path}:1: `{delimiter}` and `{alike[0]}` could each part the cells; add a header row")
    spaced = not implied and f"{delimiter} " in head[line - 1]
    grid = _csv_rows(
        path, islice(lines, line - 1, None), line, delimiter=delimiter, skipinitialspace=spaced, strict=True
    )
    yield _grid_table(path, _DELIMITED[delimiter], grid, implied, whole_rows=wanted.whole_rows)


def _excel_tables(path: Path, wanted: WantedHeader) -> Iterator[FileTable]:
    with formats.workbook(path) as worksheets:
        tables = {}
        for name, grid in worksheets.items():
            head = list(islice(grid, _HEAD_LINES))
            fit, line, implied = _find_header(head, wanted)
            if fit:  # Excel stores no empty cell, so a short row has lost nothing
                tables[name] = _grid_table(path, "Excel", chain(head[line - 1 :], grid), implied, whole_rows=False)
        if not tables:
            raise InputError(f"{path}:1: no header names {wanted.needs}")
        if len(tables) > 1:
            raise InputError(f"{path}: the worksheets {listed(list(tables))} could each be meant; hide all but one")
        yield from tables.values()


class _Start(NamedTuple):
    fit: int  # 0 if there is no table
    line: int
    implied: Header | None  # the header, if there is no row for it


def _find_header(head: Iterable[tuple[int, list[str]]], wanted: WantedHeader) -> _Start:
    rows = dict(head)
    body = {line: cells for line, cells in rows.items() if sum(map(bool, cells)) > 1}
    if body and (implied := wanted.implied(list(body.values()))):
        fitting = sum(len(cells) >= len(implied) and not any(cells[len(implied) :]) for cells in body.values())
        return _Start(fitting, min(body), implied)
    starts = (_Start(wanted.rank(cells[: limits.MAX_COLUMNS]), line, None) for line, cells in rows.items())
    return max(starts, key=lambda start: start.fit, default=_Start(0, 1, None))


def _loose_rows(path: Path, head: list[str], delimiter: str) -> Grid:
    with suppress(InputError):
        yield from _csv_rows(path, head, 1, delimiter=delimiter, skipinitialspace=True)


def _csv_rows(path: Path, lines: Iterable[str], first_line: int, **dialect: Any) -> Grid:
    reader, line = csv.reader(lines, **dialect), first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(f"{path}:{line}: is not valid CSV ({error}); check this row's quotes") from None


def _grid_table(path: Path, format_: str, grid: Grid, implied: Header | None, *, whole_rows: bool) -> FileTable:
    """The header, and then each row that is neither blank nor the header again."""
    first = next(grid)
    padded = list(implied or first[1])
    width = max(place for place, name in enumerate(padded, 1) if name.strip() or place == 1)

    def rows() -> Iterator[TableRow]:
        for line, cells in chain([first], grid):
            if cells != padded and "".join(cells).strip():
                if len(cells) != width:
                    if "".join(cells[width:]).strip():
                        mend = "name every column, and quote text that holds the delimiter"
                        raise InputError(f"{path}:{line}: has more cells than the header; {mend}")
                    if whole_rows and len(cells) < width:
                        raise InputError(
                            f"{path}:{line}: has {len(cells)} of the header's {width} cells, so which are missing is "
                            "unknown; restore them, with a delimiter for each empty one"
                        )
                    cells = (cells + [""] * width)[:width]
                yield line, cells

    return FileTable(path, first[0], tuple(name.strip() for name in padded[:width]), rows(), format_)


def _object_tables(path: Path, format_: str, records: Iterable[tuple[int, Any]]) -> Iterator[FileTable]:
    def keys(record: tuple[int, Any]) -> Header:
        if not isinstance(record[1], dict):
            raise InputError(f"{path}:{record[0]}: a row is not a JSON object; give each row as one")
        return tuple(record[1])

    for header, alike in groupby(records, keys):
        rows = ((line, [*record.values()]) for line, record in alike)
        opening = next(rows)
        yield FileTable(path, opening[0], header, chain([opening], rows), format_)


def _whole_text(path: Path, lines: Iterable[str]) -> str:
    """One JSON document cannot be parsed in parts, so it has the limit of any file that is held in memory."""
    limits.check_size(path)
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        files.check_size(path, size := size + len(line))  # a pipe has no size, and may have no end
    return "".join(kept)


def _listed_records(path: Path, text: str, wanted: WantedHeader) -> Iterator[tuple[int, Any]]:
    """The rows of a document that is a list, one row, rows keyed by id, or an object around one list of rows."""
    document, field = json_text.decode(text, path, number=Numeral), None
    if not isinstance(document, dict | list):
        raise InputError(f"{path}:1: holds one value, and no rows; give each row as a JSON object")
    if isinstance(document, dict):
        lists = [key for key, value in document.items() if value and type(value) is list and type(value[0]) is dict]
        is_row = wanted.rank(list(document))
        if not is_row and all(type(value) is dict for value in document.values()):
            rows = (row if named(row, ID) else {"id": key, **row} for key, row in document.items())
            return zip(islice(json_text.element_lines(text, None), 0, None, 2), rows, strict=True)
        if is_row or not lists:
            return iter([(1, document)])
        if len(lists) > 1:
            raise InputError(f"{path}:1: has rows under both `{lists[0]}` and `{lists[1]}`; keep one list")
        document, field = document[lists[0]], list(document).index(lists[0])
    return zip(json_text.element_lines(text, field), document, strict=True)
