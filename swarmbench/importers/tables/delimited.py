"""A table from CSV, TSV and their kin."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers import limits
from swarmbench.importers.tables.table import Header, Row, Sought, Table

_DELIMITERS = ",;\t|"

csv.field_size_limit(files.MAX_FILE_BYTES)


def tables(path: Path, head: list[str], lines: Iterable[str], sought: Sought) -> Iterator[Table]:
    delimiter, above, implied = _find_header(path, head, sought)
    spaced = not implied and f"{delimiter} " in head[above]
    reader = csv.reader(islice(lines, above, None), delimiter=delimiter, skipinitialspace=spaced, strict=True)
    rows = _rows(path, reader, above, implied)
    line, header = next(rows)
    yield Table(path, line, tuple(header), rows, delimiter)


def _find_header(path: Path, head: list[str], sought: Sought) -> tuple[str, int, Header | None]:
    """The delimiter, how many lines lie above the table, and its header if it has no row for one."""
    best, found = 0, None
    for delimiter in _DELIMITERS:
        rows = dict(_loose_rows(head, delimiter))
        body = [above for above, cells in rows.items() if sum(map(bool, cells)) > 1]
        if body and (implied := sought.implied([rows[above] for above in body])):
            return delimiter, body[0], implied
        for above, cells in rows.items():
            if (rank := sought.rank(cells[: limits.MAX_COLUMNS])) > best:
                best, found = rank, (delimiter, above, None)
    if found is None:
        raise InputError(f"{path}:1: no header names {sought.needs}")
    return found


def _loose_rows(head: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader, above = csv.reader(head, delimiter=delimiter, skipinitialspace=True), 0
    with suppress(csv.Error):
        for cells in reader:
            yield above, cells
            above = reader.line_num


def _rows(path: Path, reader: Any, above: int, implied: Header | None) -> Iterator[Row]:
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
                    cells = (cells + [""] * width)[:width]
                yield line, cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: is not valid CSV ({error}); check this row's quotes") from None
