"""The rows of one item file, as items whose scoring is not yet settled."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from swarmbench.errors import InputError
from swarmbench.importers import formats, json_text, limits
from swarmbench.importers.gold import boxed_answer, final_answer, normal_form
from swarmbench.importers.headings import SCORE_MAP, heading
from swarmbench.importers.items.choices import Choices, read_choices, structure_in
from swarmbench.importers.items.columns import PLACE, Columns, Fields, files_in, find_columns, flattened, wanted_header
from swarmbench.importers.json_text import Numeral
from swarmbench.importers.options import ImportOptions
from swarmbench.importers.tables import FORMULA_ERRORS, FileTable, as_text, read_tables
from swarmbench.measure.figures import counted
from swarmbench.reading import WHOLE_REPLY, Scoring

_SUMMARIES = ("total", "totals", "grand_total", "sum", "average", "mean")


@dataclass(slots=True)
class Draft:
    table: FileTable
    line: int
    id: str
    prompt: str
    choices: Choices | None
    golds: list[str]
    topic: str
    cluster: str
    meta: Fields
    files: dict[str, str] | None
    is_keyed: bool  # the choices' own layout says which are right
    is_boolean: bool


def read_drafts(path: Path, asked: ImportOptions, *, one_of_many: bool) -> tuple[list[Draft], list[tuple[str, str]]]:
    """Read one file's items, with notes on how. One of many files lends its name to ids and topics."""
    table, records = _read_records(path, asked)
    header = list(dict.fromkeys(column for _, record in records for column in record))
    options, stem = asked.items, formats.unzipped(path).stem
    line, drafts, characters = table.line, [], 0
    try:
        columns = find_columns(header, [record for _, record in records], options, asked.scoring)
        if table.is_grid and asked.scoring not in ("exact", "json", *WHOLE_REPLY):
            _open_lists(
                records,
                [columns.gold, *columns.also, *(columns.choices[1:] if columns.gold in columns.choices else ())],
            )
        _encode_for_meta(records, columns.meta)
        fixed = read_choices([list(options.choices)]) if options.choices else None
        for position, (line, record) in enumerate(records):
            draft = _draft(table, line, record, columns, options.template, asked.scoring)
            draft.id = draft.id or (f"{stem}-{position}" if one_of_many else str(position))
            draft.topic = draft.topic or (stem if one_of_many else "")
            draft.choices = draft.choices or fixed
            drafts.append(draft)
            if (characters := characters + len(draft.prompt)) > limits.MAX_PROMPT_CHARACTERS:
                raise ValueError(
                    f"the prompts pass the limit of {limits.MAX_PROMPT_CHARACTERS:,} characters; use fewer"
                )
        if table.is_grid and heading(label := next(iter(record.values()))).rstrip(":") in _SUMMARIES:
            raise ValueError(f"the last row, `{label}`, seems to sum up the others; remove it, or move it up")
    except ValueError as error:
        raise InputError(f"{path}:{line}: {error}") from None
    return drafts, _notes(table, columns, header, records, drafts[0].golds)


def _read_records(path: Path, asked: ImportOptions) -> tuple[FileTable, list[tuple[int, Fields]]]:
    limits.check_size(path)
    first, records = None, []
    for table in read_tables(path, wanted_header(asked.items, needs_gold=asked.scoring not in ("given", *WHOLE_REPLY))):
        first = first or table
        if twice := [column for column, copies in Counter(table.header).items() if column and copies > 1]:
            raise InputError(f"{path}:{table.line}: two columns are called `{twice[0]}`; rename one")
        for line, cells in table.rows:
            record = dict(zip(table.header, cells, strict=True))
            records.append((line, record if table.is_grid else flattened(record)))
            if len(records) > limits.MAX_ITEMS or len(records) * len(cells) > limits.MAX_CELLS:
                limit = f"{limits.MAX_ITEMS:,} items or {limits.MAX_CELLS:,} cells"
                raise InputError(f"{path}:{line}: passes the limit of {limit}; use fewer")
    if not first or not records:
        raise InputError(f"{path}: has no rows; add the items")
    return first, records


def _open_lists(records: list[tuple[int, Fields]], columns: list[str | None]) -> None:
    """A grid holds a list as text. A column is one of lists only if all of its cells are."""
    for column in filter(None, columns):
        kind = dict if heading(column) in SCORE_MAP else list
        if {record[column].lstrip()[:1] for _, record in records} - {""} in ({"["}, {"{"}):
            found = [structure_in(record[column].strip() or "[]") for _, record in records]
            if all(type(each) is kind and all(type(text) is str for text in each or ()) for each in found):
                for (_, record), each in zip(records, found, strict=True):
                    record[column] = each


def _encode_for_meta(records: list[tuple[int, Fields]], columns: list[str]) -> None:
    """A split has no numbers, so a column of more than texts and lists of texts is kept as JSON."""
    for column in columns:
        filled = [record for _, record in records if record.get(column) is not None]
        cells = (record[column] for record in filled)
        if any(type(each) is not str for cell in cells for each in (cell if type(cell) is list else [cell])):
            for record in filled:
                record[column] = json_text.encode(record[column])


def _draft(
    table: FileTable, line: int, record: Fields, columns: Columns, template: str | None, scoring: Scoring | None
) -> Draft:
    # Under these scorings the text is often code, which a checker may join to the answer.
    trim = str if scoring in WHOLE_REPLY else _trimmed

    def cell(column: str | None, role: str | None = None) -> str:
        """A column that has a role must be filled in."""
        text = as_text(record.get(column)) if column else ""
        if column and role and text.strip() in ("", *FORMULA_ERRORS):
            raise ValueError(f"the {role} in `{column}` is {text.strip() or 'blank'}; fill it in, or remove the row")
        return text

    def filling(column: str) -> str:
        if column not in record:
            raise ValueError(f"`{column}`, which the template needs, is missing; add it")
        value = record[column]
        return json_text.encode(value) if isinstance(value, list | dict) else trim(cell(column))

    gold, offered = record.get(columns.gold or ""), [record.get(column) for column in columns.choices]
    is_keyed = columns.gold in columns.choices
    if is_keyed and isinstance(gold, dict):
        offered, gold = [[text for text, score in gold.items() if score is not None]], _right_keys(gold)
    elif is_keyed:
        gold = _listed(columns.gold or "", record)
        offered = [list(dict.fromkeys(gold + [text for each in columns.choices for text in _listed(each, record)]))]
    golds = _golds(gold, scoring, has_choices=bool(offered)) if columns.gold else []
    if columns.gold and scoring not in WHOLE_REPLY and (not golds or golds[0] in FORMULA_ERRORS):
        raise ValueError(
            f"the gold answer in `{columns.gold}` is {''.join(golds) or 'blank'}; fill it in, or remove the row"
        )
    filled = template and trim(PLACE.sub(lambda place: filling(columns.places[place[1]]), template))
    return Draft(
        table,
        line,
        id=cell(columns.id, "id").strip(),
        prompt=filled or trim(cell(columns.prompt, "question")),
        choices=read_choices(offered) if offered else None,
        golds=golds + [text for column in columns.also for text in _listed(column, record)],
        topic=cell(columns.topic).strip(),
        cluster=cell(columns.cluster).strip(),
        meta={column: record[column] for column in columns.meta if record.get(column) is not None},
        files=_files(record.get(columns.files)) if columns.files else None,
        is_keyed=is_keyed,
        is_boolean=isinstance(gold, bool),
    )


def _files(cell: Any) -> dict[str, str] | None:
    if (files := files_in(cell or {})) is None:
        raise ValueError('`files` does not map names to texts, as in {"data.csv": "a,b"}; correct it')
    return files or None


def _trimmed(text: str) -> str:
    """Without outer space, but for the indentation that opens a block of code."""
    indent = text[: len(text) - len(text.lstrip())].rpartition("\n")[2]
    return indent + text.strip() if indent != " " and "\n" in text.strip() else text.strip()


def _listed(column: str, record: Fields) -> list[str]:
    """The answers in a cell. Under a plural name, as in TruthfulQA, semicolons or bars part them."""
    value = record.get(column)
    if isinstance(value, str) and heading(column).endswith("s"):
        value = value.split("|" if "|" in value else ";")
    return [text for each in (value if isinstance(value, list) else [value]) if (text := as_text(each).strip())]


def _right_keys(scores: Fields) -> list[str]:
    marks = {text: normal_form(as_text(score), "number", None) for text, score in scores.items() if score is not None}
    if not {"1"} <= set(marks.values()) <= {"0", "1"}:
        raise ValueError("each choice must score 0 or 1, and some must score 1; correct these")
    return [text for text, mark in marks.items() if mark == "1"]


def _golds(value: Any, scoring: Scoring | None, *, has_choices: bool) -> list[str]:
    """The answers that a gold cell gives."""
    if isinstance(value, list | dict) and scoring in ("json", *WHOLE_REPLY):
        return [json_text.encode(value)]
    if isinstance(value, dict):  # one answer, unless it wraps the accepted ones as in TriviaQA and SQuAD
        if "aliases" not in value and not isinstance(value.get("text"), list):
            return [json_text.encode(value)]
        value = [text for field in ("value", "text", "aliases") for text in _listed(field, value)]
    if isinstance(value, list):
        if not (scoring or has_choices) and any(type(each) is not str for each in value) and value[1:]:
            mend = "pass --scoring json if it is one answer, or --scoring number or text if any one will do"
            raise ValueError(f"the gold is a list, and not of texts; {mend}")
        return [gold for each in value for gold in _golds(each, scoring, has_choices=has_choices)]
    if isinstance(value, Numeral):
        return [value]
    if not (text := as_text(value)).strip():
        return []
    if scoring in WHOLE_REPLY:
        return [text]
    text = final_answer(text)
    return [boxed_answer(text) if scoring in (None, "math", "number") and not has_choices else text]


def _notes(
    table: FileTable, columns: Columns, header: list[str], records: list[tuple[int, Fields]], golds: list[str]
) -> list[tuple[str, str]]:
    first_line, first = records[0]
    read = f"{table.path}: {table.format}, {counted(len(records), 'row')}"
    if table.is_grid:
        read += ", no header" if first_line == table.line else f", header on line {table.line}"
    notes = [("Read", read), ("Columns", columns.describe(header))]
    if not columns.id:
        notes.append(("Ids", "no id column, so rows are numbered from 0"))
    if columns.gold and isinstance(gold := first.get(columns.gold), str) and gold.strip():
        if golds[0] == final_answer(gold) != gold.strip():
            notes.append(("Gold", "what follows `####`"))
        elif golds[0] == boxed_answer(gold) != gold:
            notes.append(("Gold", "what the last `\\boxed` holds"))
    return notes
