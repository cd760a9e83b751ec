"""The rows of one item file, as items whose scoring is not yet settled."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from swarmbench.errors import InputError
from swarmbench.importers import limits
from swarmbench.importers.gold import final_answer
from swarmbench.importers.headings import CHOICES, heading
from swarmbench.importers.items.choices import Choices, read_choices
from swarmbench.importers.items.columns import PLACE, Columns, find_columns, wanted_header
from swarmbench.importers.options import ItemOptions
from swarmbench.importers.tables import FORMULA_ERRORS, FileTable, as_text, read_tables
from swarmbench.measure.figures import counted

_Fields = dict[str, Any]

_FORMATS = {None: "JSON", ",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars"}
_SUMMARIES = ("total", "totals", "grand_total", "sum", "average", "mean")


@dataclass(slots=True)
class Draft:
    table: FileTable
    line: int
    id: str
    prompt: str
    choices: Choices | None
    gold: str | list[str]
    topic: str
    cluster: str


def read_drafts(
    path: Path, options: ItemOptions, *, needs_gold: bool, one_of_many: bool
) -> tuple[list[Draft], list[tuple[str, str]]]:
    """Read one file's items, with notes on how. One of many files lends its name to ids and topics."""
    table, records = _read_records(path, options, needs_gold=needs_gold)
    header = list(dict.fromkeys(column for _, record in records for column in record))
    line, drafts, characters = table.line, [], 0
    try:
        columns = find_columns(header, options, needs_gold=needs_gold)
        fixed = read_choices([list(options.choices)]) if options.choices else None
        for position, (line, record) in enumerate(records):
            draft = _draft(table, line, record, columns, options.template)
            draft.id = draft.id or (f"{path.stem}-{position}" if one_of_many else str(position))
            draft.topic = draft.topic or (path.stem if one_of_many else "")
            draft.choices = draft.choices or fixed
            drafts.append(draft)
            if (characters := characters + len(draft.prompt)) > limits.MAX_PROMPT_CHARACTERS:
                raise ValueError(
                    f"the prompts pass the limit of {limits.MAX_PROMPT_CHARACTERS:,} characters; use fewer"
                )
        if table.delimiter and heading(label := next(iter(record.values()))).rstrip(":") in _SUMMARIES:
            raise ValueError(f"the last row, `{label}`, seems to sum up the others; remove it, or move it up")
    except ValueError as error:
        raise InputError(f"{path}:{line}: {error}") from None
    return drafts, _notes(table, columns, header, records)


def _read_records(path: Path, options: ItemOptions, *, needs_gold: bool) -> tuple[FileTable, list[tuple[int, _Fields]]]:
    limits.check_size(path)
    first, records = None, []
    for table in read_tables(path, wanted_header(options, needs_gold=needs_gold)):
        first = first or table
        if twice := [column for column, copies in Counter(table.header).items() if column and copies > 1]:
            raise InputError(f"{path}:{table.line}: two columns are called `{twice[0]}`; rename one")
        for line, cells in table.rows:
            record = dict(zip(table.header, cells, strict=True))
            records.append((line, record if table.delimiter else _flattened(record)))
            if len(records) > limits.MAX_ITEMS or len(records) * len(cells) > limits.MAX_CELLS:
                limit = f"{limits.MAX_ITEMS:,} items or {limits.MAX_CELLS:,} cells"
                raise InputError(f"{path}:{line}: passes the limit of {limit}; use fewer")
    if not first or not records:
        raise InputError(f"{path}: has no rows; add the items")
    return first, records


def _flattened(record: _Fields) -> _Fields:
    """An object's fields become columns such as `question.stem`."""
    flat: _Fields = {}
    for key, value in record.items():
        if isinstance(value, dict) and heading(key) not in CHOICES:
            flat |= {f"{key}.{field}": inner for field, inner in value.items()}
        else:
            flat[key] = value
    return flat


def _draft(table: FileTable, line: int, record: _Fields, columns: Columns, template: str | None) -> Draft:
    def cell(column: str | None, role: str | None = None) -> str:
        """A column that has a role must be filled in."""
        text = as_text(record.get(column)).strip() if column else ""
        if column and role and (not text or text in FORMULA_ERRORS):
            raise ValueError(f"the {role} in `{column}` is {text or 'blank'}; fill it in, or remove the row")
        return text

    def filling(column: str) -> str:
        if column not in record:
            raise ValueError(f"`{column}`, which the template needs, is missing; add it")
        value = record[column]
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else cell(column)

    def gold() -> str | list[str]:
        if not isinstance(phrases := record.get(columns.gold or ""), list):
            return final_answer(cell(columns.gold, "gold answer"))
        return as_text(phrases[0]).strip() if len(phrases) == 1 else list(map(as_text, phrases))

    filled = template and PLACE.sub(lambda place: filling(columns.places[place[1]]), template).strip()
    return Draft(
        table,
        line,
        id=cell(columns.id, "id"),
        prompt=filled or cell(columns.prompt, "question"),
        choices=read_choices([record.get(column) for column in columns.choices]) if columns.choices else None,
        gold=gold(),
        topic=cell(columns.topic),
        cluster=cell(columns.cluster),
    )


def _notes(
    table: FileTable, columns: Columns, header: list[str], records: list[tuple[int, _Fields]]
) -> list[tuple[str, str]]:
    first_line, first = records[0]
    read = f"{table.path}: {_FORMATS[table.delimiter]}, {counted(len(records), 'row')}"
    if table.delimiter:
        read += ", no header" if first_line == table.line else f", header on line {table.line}"
    notes = [("Read", read), ("Columns", columns.describe(header))]
    if not columns.id:
        notes.append(("Ids", "no id column, so rows are numbered from 0"))
    if isinstance(gold := first.get(columns.gold or ""), str) and final_answer(gold) != gold.strip():
        notes.append(("Gold", "what follows `####`"))
    return notes
