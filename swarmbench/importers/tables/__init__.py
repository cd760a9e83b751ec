"""Rows under a header, from CSV, TSV, JSON or JSON Lines as people really save them. Read as a stream."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers import limits
from swarmbench.importers.tables import delimited, records
from swarmbench.importers.tables.table import FORMULA_ERRORS, Header, Sought, Table, as_text

__all__ = ["FORMULA_ERRORS", "Header", "Sought", "Table", "as_text", "read_lines", "read_tables"]

_HEAD_LINES = 50  # the header lies within these
_OPENS_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[{\[\]]|\Z))')


def read_tables(path: Path, sought: Sought) -> Iterator[Table]:
    """One table for a delimited file. In JSON, one for each run of objects that have the same keys."""
    lines = read_lines(path)
    head = list(islice(lines, _HEAD_LINES))
    if not (start := "".join(head)).strip():
        raise InputError(f"{path}: is empty, or starts with {_HEAD_LINES} blank lines; add a header and rows")
    if "\0" in start:
        raise InputError(f"{path}: holds NUL bytes, so it is not UTF-8 text; save it again as UTF-8")
    is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson") or _OPENS_JSON.match(start)
    read = records.tables if is_json else delimited.tables
    for table in read(path, head, chain(head, lines), sought):
        if len(table.header) > limits.MAX_COLUMNS:
            raise InputError(f"{path}:{table.line}: has over {limits.MAX_COLUMNS:,} columns, the limit; remove some")
        yield table


def read_lines(path: Path) -> Iterator[str]:
    limits.check_size(path)
    with files.reading(path), path.open(encoding="utf-8-sig") as file:
        yield from file
