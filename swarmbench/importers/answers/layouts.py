"""Which columns of an answers file hold what: a row for each answer, or a column for each member."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from swarmbench.errors import InputError
from swarmbench.importers import headings
from swarmbench.importers.headings import ANSWER, ID, MEMBER, REPLY, heading, listed, named
from swarmbench.importers.tables import Header, Sought, Table, as_text, read_tables

_NEEDS = "the columns item, member and answer or text or score, or item and one for each member; add or rename them"
_VALUES = (*ANSWER, *REPLY, "score")
_ABOUT_THE_ITEM = (
    *(*ID, *headings.GOLD, *headings.PROMPT, *headings.CONTEXT, *headings.CHOICES, *headings.TOPIC, *headings.CLUSTER),
    *(
        "note",
        "notes",
        "comment",
        "comments",
        "remark",
        "remarks",
        "difficulty",
        "level",
        "source",
        "split",
        "date",
        "index",
        "unnamed:_0",
    ),
)
_DOUBTFUL_WORDS = {
    *("gold", "golden", "truth", "true", "correct", "right", "actual", "expected", "target", "reference", "key"),
    *("label", "solution", "question", "topic", "score", "confidence", "total", "majority", "consensus"),
}

Cells = tuple[str, ...]  # item, member, answer, text, score, confidence


class Run(NamedTuple):
    """Answers that one header describes."""

    table: Table
    is_wide: bool
    rows: Iterator[tuple[int, Cells]]


def read_runs(path: Path, *, wide_scores: bool) -> Iterator[Run]:
    """With `wide_scores`, a member's own column holds scores in place of answers."""
    is_wide = None
    for table in read_tables(path, Sought(_rank, _NEEDS)):
        if is_wide is None:
            is_wide = not named(table.header, MEMBER)
        try:
            if is_wide:
                rows = _wide_rows(table, *_wide_places(table.header), scores=wide_scores)
            else:
                rows = _long_rows(table, _long_places(table.header))
        except ValueError as error:
            raise InputError(f"{path}:{table.line}: {error}") from None
        yield Run(table, is_wide, rows)


def _rank(cells: Sequence[str]) -> int:
    if not named(cells, ID) or len(cells) < 2:
        return 0
    return 1 + bool(named(cells, MEMBER)) + bool(named(cells, _VALUES))


@lru_cache
def _long_places(header: Header) -> list[int]:
    """Where each of `Cells` lies. A column that is absent lies just past the last."""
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
    )
    return [len(header) if place is None else place for place in columns]


@lru_cache
def _wide_places(header: Header) -> tuple[int, list[int]]:
    """Where the item lies, and where the members do."""
    if (item := _only(header, "item", ID)) is None:
        raise ValueError(f"needs {_NEEDS}")
    if values := named(header, _VALUES):
        raise ValueError(f"has `{values[0]}` but no `member` column; add one, or rename it `gold` if it is the gold")
    # A first column with no name is a row number.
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


def _long_rows(table: Table, places: list[int]) -> Iterator[tuple[int, Cells]]:
    pick, is_json = itemgetter(*places), table.delimiter is None
    for line, cells in table.rows:
        picked = pick([*cells, ""])
        yield line, _texts(picked, table, line) if is_json and set(map(type, picked)) != {str} else picked


def _wide_rows(table: Table, item: int, members: list[int], *, scores: bool) -> Iterator[tuple[int, Cells]]:
    names = [table.header[place] for place in members]
    for line, cells in table.rows:
        item_id, *values = _texts([cells[place] for place in (item, *members)], table, line)
        for name, value in zip(names, values, strict=True):
            if name or value.strip():
                yield line, (item_id, name, "", "", value, "") if scores else (item_id, name, value, "", "", "")


def _texts(cells: Sequence[object], table: Table, line: int) -> tuple[str, ...]:
    try:
        return tuple(map(as_text, cells))
    except ValueError as error:
        raise InputError(f"{table.path}:{line}: {error}") from None
