"""Which columns of an answers file hold what: a row for each answer, or a column for each member."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import NamedTuple

from swarmbench.errors import InputError
from swarmbench.evidence import Sheet
from swarmbench.importers import headings
from swarmbench.importers.answers.side_columns import TOO_MANY_FOR_CHANCE
from swarmbench.importers.gold import normal_form
from swarmbench.importers.headings import ANSWER, ID, MEMBER, REPLY, choice_columns, heading, listed, named
from swarmbench.importers.tables import FileTable, Header, WantedHeader, as_text, read_tables
from swarmbench.plan.split import Split
from swarmbench.reading import WHOLE_REPLY

_NEEDS = "the columns item, member and answer or text or score, or item and one for each member; add or rename them"
_VALUES = (*ANSWER, *REPLY, "score")
_ABOUT_THE_ITEM = (
    *(*ID, *headings.GOLD, *headings.PROMPT, *headings.CONTEXT, *headings.CHOICES, *headings.TOPIC, *headings.CLUSTER),
    *(*headings.NOTES, "difficulty", "level", "split", "date", "index", "index_level_0", "unnamed:_0"),
)
_DOUBTFUL_WORDS = {
    *("gold", "golden", "truth", "true", "correct", "right", "actual", "expected", "target", "reference", "key"),
    *("label", "solution", "question", "topic", "score", "confidence", "rating", "total", "majority", "consensus"),
}

Cells = tuple[str, ...]  # item, member, answer, text, score, confidence, rating
SetAside = Callable[[FileTable, str, str, str], None]  # takes a side column's table and name, an item, and its cell


class RowBlock(NamedTuple):
    """Answers that one header describes."""

    table: FileTable
    is_wide: bool
    rows: Iterator[tuple[int, Cells]]


def read_blocks(path: Path, set_aside: SetAside, *, wide_scores: bool) -> Iterator[RowBlock]:
    """Read an answers file, one block for each header. With `wide_scores`, a member's own column holds scores."""
    is_wide = None
    for table in read_tables(path, WantedHeader(_rank, _NEEDS, whole_rows=True)):
        if is_wide is None:
            is_wide = not named(table.header, MEMBER)
        try:
            if is_wide:
                rows = _wide_rows(table, *_wide_places(table.header), set_aside, scores=wide_scores)
            else:
                rows = _long_rows(table, _long_places(table.header))
        except ValueError as error:
            raise InputError(f"{path}:{table.line}: {error}") from None
        yield RowBlock(table, is_wide, rows)


def _rank(cells: Sequence[str]) -> int:
    if not named(cells, ID) or len(cells) < 2:
        return 0
    return 1 + bool(named(cells, MEMBER)) + bool(named(cells, _VALUES))


@lru_cache
def _long_places(header: Header) -> list[int]:
    """Where each of `Cells` lies. A column that is absent lies just past the last."""
    if _rank(header) == 2 and len(header) > 2 and not named(header, _VALUES):
        raise ValueError(
            f"has `{named(header, MEMBER)[0]}` but no answer or text or score; add one, or rename it if it is a member"
        )
    if _rank(header) < 3:
        raise ValueError(f"needs {_NEEDS}")
    # Beside a model's own output, many files keep the gold answer under the name `answer`.
    outputs = named(header, ANSWER[1:]) or ([] if named(header, ["member", "text"]) else named(header, REPLY))
    if outputs and named(header, ["answer"]):
        raise ValueError(
            f"beside `{outputs[0]}`, the column `answer` may be the gold; "
            "rename it `gold` if so, and otherwise name the raw reply `text`"
        )
    columns = (
        _only(header, "item", ID),
        _only(header, "member", MEMBER),
        _only(header, "answer", ANSWER),
        _only(header, "text", REPLY),
        _only(header, "score"),
        _only(header, "confidence"),
        _only(header, "rating"),
    )
    return [len(header) if place is None else place for place in columns]


@lru_cache
def _wide_places(header: Header) -> tuple[int, list[int]]:
    """Where the item lies, and where the members do."""
    if (item := _only(header, "item", ID)) is None:
        raise ValueError(f"needs {_NEEDS}")
    if values := named(header, _VALUES):
        raise ValueError(f"has `{values[0]}` but no `member` column; add one, or rename it `gold` if it is the gold")
    # A first column with no name is, as a rule, a row number.
    members = [place for place, name in enumerate(header) if heading(name) not in _ABOUT_THE_ITEM and (name or place)]
    names = [header[place] for place in members]
    if not names:
        raise ValueError(f"needs {_NEEDS}")
    for name in names:
        if name and names.count(name) > 1:
            raise ValueError(f"two columns are called `{name}`; keep one")
        if _DOUBTFUL_WORDS.intersection(heading(name).split("_")):
            raise ValueError(f"the column `{name}` may not be a member; remove it, or rename it if it is one")
    return item, members


def _only(header: Header, role: str, synonyms: Sequence[str] = ()) -> int | None:
    found = named(header, [role], synonyms)
    if len(found) > 1:
        raise ValueError(f"the columns {listed(found)} could each be the {role}; call just one of them `{role}`")
    return header.index(found[0]) if found else None


def _long_rows(table: FileTable, places: list[int]) -> Iterator[tuple[int, Cells]]:
    pick, is_typed = itemgetter(*places), not table.is_grid or table.format == "Excel"
    sample = _only(table.header, "sample")
    for line, cells in table.rows:
        picked = pick([*cells, ""])
        if sample is not None and sample not in places:  # each of a model's samples takes a seat of its own
            member, number = (text.strip() for text in _texts([picked[1], cells[sample]], table, line))
            picked = picked[0], f"{member}#{number}" if member and number else member, *picked[2:]
        yield line, _texts(picked, table, line) if is_typed and set(map(type, picked)) != {str} else picked


def _wide_rows(
    table: FileTable, item: int, members: list[int], set_aside: SetAside, *, scores: bool
) -> Iterator[tuple[int, Cells]]:
    names = [table.header[place] for place in members]
    side = [place for place in range(len(table.header)) if place != item and place not in members]
    for line, cells in table.rows:
        item_id, *values = _texts([cells[place] for place in (item, *members)], table, line)
        for place in side:
            if not isinstance(cells[place], list | dict):
                set_aside(table, table.header[place], item_id, as_text(cells[place]))
        for name, value in zip(names, values, strict=True):
            if name or value.strip():
                yield line, (item_id, name, "", "", value, "", "") if scores else (item_id, name, value, "", "", "", "")


def _texts(cells: Sequence[object], table: FileTable, line: int) -> tuple[str, ...]:
    try:
        return tuple(map(as_text, cells))
    except ValueError as error:
        raise InputError(f"{table.path}:{line}: {error}") from None


def why_not_a_member(sheet: Sheet, columns: Sequence[str], split: Split, gold: Sequence[str]) -> str | None:
    """Why a wide file's column, whose name passes for a member's, seems by its content not to be one."""
    if split.scoring == "given":
        return None
    if not any(sheet.answer):
        return "holds no readable answer"
    for field in ("prompt", "topic", "cluster"):
        cells = (normal_form(getattr(item, field) or "", split.scoring, None) for item in split.items)
        if all(answer and answer == cell for answer, cell in zip(sheet.answer, cells, strict=True)):
            return f"repeats each item's {field}"
    letter = dict(zip(choice_columns(columns), LETTERS, strict=False)).get(sheet.member)
    if split.scoring == "choice" and letter and set(sheet.answer) <= {letter, None}:
        return f"repeats each item's choice {letter}"
    if len(split.items) < TOO_MANY_FOR_CHANCE or split.scoring in ("contains", *WHOLE_REPLY):
        return None
    if sheet.answer == gold:
        return "equals the gold on every item"
    return "never holds any item's gold answer" if set(gold).isdisjoint(sheet.answer) else None
