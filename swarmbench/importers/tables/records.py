"""Tables from JSON and JSON Lines."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from swarmbench.errors import InputError
from swarmbench.importers import json_text
from swarmbench.importers.tables.table import Header, Sought, Table


def tables(path: Path, head: list[str], lines: Iterable[str], sought: Sought) -> Iterator[Table]:
    first, *others = (line.strip() for line in head if line.strip())
    if others and first[0] == "{" and json_text.is_whole(first):
        records = json_text.decode_lines(lines, path)
    else:
        records = _listed_records(path, "".join(lines), sought)

    def keys(record: tuple[int, Any]) -> Header:
        if not isinstance(record[1], dict):
            raise InputError(f"{path}:{record[0]}: a row is not a JSON object; give each row as one")
        return tuple(record[1])

    for header, run in groupby(records, keys):
        rows = ((line, [*record.values()]) for line, record in run)
        opening = next(rows)
        yield Table(path, opening[0], header, chain([opening], rows))


def _listed_records(path: Path, text: str, sought: Sought) -> Iterator[tuple[int, Any]]:
    """The rows of a document that is a list, one row, or an object around one list of rows."""
    document, field = json_text.decode(text, path), None
    if isinstance(document, dict):
        lists = [key for key, value in document.items() if value and type(value) is list and type(value[0]) is dict]
        if sought.rank(list(document)) or not lists:
            return iter([(1, document)])
        if len(lists) > 1:
            raise InputError(f"{path}:1: has rows under both `{lists[0]}` and `{lists[1]}`; keep one list")
        document, field = document[lists[0]], list(document).index(lists[0])
    return zip(json_text.element_lines(text, field), document, strict=True)
