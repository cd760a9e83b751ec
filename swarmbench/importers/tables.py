"""Rows of named cells, from CSV, TSV or JSON Lines as people really save them."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.schema import storable

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 20
_decode_json = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode

csv.field_size_limit(2**31 - 1)

Row = tuple[int, Sequence[str]]  # its line, and a cell for each column asked for


@dataclass(frozen=True)
class Columns:
    """The columns to read. The table must have all of `required` and at least one of `one_of`."""

    required: Sequence[str]
    one_of: Sequence[str]
    optional: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return [*self.required, *self.one_of, *self.optional]

    def fit(self, header: Sequence[str]) -> bool:
        return all(name in header for name in self.required) and any(name in header for name in self.one_of)

    def __str__(self) -> str:
        return f"{', '.join(self.required)} and {' or '.join(self.one_of)}"


def read_rows(path: Path, columns: Columns) -> Iterator[Row]:
    text = files.read_text(path)
    if not text.strip():
        raise InputError(f"{path}: is empty; it needs rows with {columns}")
    read: Callable[[Path, str, Columns], Iterator[Row]] = _json_rows if re.match(r"\s*\{", text) else _csv_rows
    return read(path, text, columns)


def heading(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _csv_rows(path: Path, text: str, columns: Columns) -> Iterator[Row]:
    delimiter, above = _find_header(path, text, columns)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    line = 1
    try:
        header = list(map(heading, next(islice(reader, above, None))))
        width = len(header)
        if twice := [name for name in columns.names if header.count(name) > 1]:
            raise InputError(f"{path}:{reader.line_num}: two columns are called `{twice[0]}`; keep one")
        places = [header.index(name) if name in header else width for name in columns.names]
        line = reader.line_num + 1
        for cells in reader:
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise InputError(
                        f"{path}:{line}: has more cells than the header; quote text that holds `{delimiter}`"
                    )
                cells = (cells + [""] * width)[:width]
            if cells[places[0]].strip() or "".join(cells).strip():
                cells.append("")
                yield line, [cells[place] for place in places]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: is not valid CSV ({error}); check this row's quotes") from None


def _find_header(path: Path, text: str, columns: Columns) -> tuple[str, int]:
    """The delimiter, and how many rows lie above the header."""
    for delimiter in _DELIMITERS:
        rows = csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter)
        for above, cells in enumerate(islice(rows, _LINES_ABOVE_HEADER)):
            if columns.fit(list(map(heading, cells))):
                return delimiter, above
    raise InputError(f"{path}:1: no header names the columns {columns}; add one, or rename them")


def _json_rows(path: Path, text: str, columns: Columns) -> Iterator[Row]:
    names = columns.names
    for line, source in enumerate(text.split("\n"), 1):
        if not source.strip():
            continue
        try:
            row = _decode_json(source)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{path}:{line}: is not one JSON object ({error}); put one whole object on each line"
            ) from None
        row = {heading(key): value for key, value in row.items()} if isinstance(row, dict) else {}
        if not columns.fit(list(row)):
            raise InputError(f"{path}:{line}: needs the keys {columns}; add what is missing")
        if nested := [name for name in names if isinstance(row.get(name), list | dict)]:
            raise InputError(f"{path}:{line}: `{nested[0]}` is a list or an object; give text or a number")
        yield line, [_cell(row.get(name)) for name in names]


def _cell(value: Any) -> str:
    return storable(value) if isinstance(value, str) else "" if value is None else json.dumps(value)
