"""Which columns of an answers file hold what: a row for each answer, or a column for each member."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any, NamedTuple

from swarmbench.errors import InputError
from swarmbench.evidence import Sheet
from swarmbench.importers import headings
from swarmbench.importers.answers import usage
from swarmbench.importers.answers.side_columns import TOO_MANY_FOR_CHANCE
from swarmbench.importers.answers.trials import label
from swarmbench.importers.answers.usage import USAGE, Usage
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
    *usage.WORDS,
}

Details = tuple[str, str, Usage | None]  # a reply's sample and trial, either of which may be blank, and what it took
Row = tuple[int, tuple[str, ...], Details | None]  # its line; and item, member, answer, text, score, confidence, rating
SetAside = Callable[[FileTable, str, str, str], None]  # takes a side column's table and name, an item, and its cell
Note = Callable[[str], None]


class RowBlock(NamedTuple):
    """Answers that one header describes."""

    table: FileTable
    is_wide: bool
    rows: Iterator[Row]


def read_blocks(path: Path, set_aside: SetAside, note: Note, *, wide_scores: bool) -> Iterator[RowBlock]:
    """Read an answers file, one block for each header. With `wide_scores`, a member's own column holds scores."""
    is_wide = None
    for table in read_tables(path, WantedHeader(_rank, _NEEDS, whole_rows=True)):
        if is_wide is None:
            is_wide = not named(table.header, MEMBER)
        try:
            if is_wide:
                rows = _wide_rows(table, _wide_places(table.header), set_aside, note, scores=wide_scores)
            else:
                rows = _long_rows(table, _long_places(table.header), note)
        except ValueError as error:
            raise InputError(f"{path}:{table.line}: {error}") from None
        yield RowBlock(table, is_wide, rows)


def _rank(cells: Sequence[str]) -> int:
    if not named(cells, ID) or len(cells) < 2:
        return 0
    return 1 + bool(named(cells, MEMBER)) + bool(named(cells, _VALUES))


@lru_cache
def _long_places(header: Header) -> list[int]:
    """Where each of a `Row`'s cells lies. A column that is absent lies just past the last."""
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


class _WidePlaces(NamedTuple):
    item: int
    members: dict[int, dict[int, str]]  # with each, the columns of what it took, less its name
    side: list[int]
    unowned: list[str]  # columns of what was taken, which do not say by whom


@lru_cache
def _wide_places(header: Header) -> _WidePlaces:
    if (item := _only(header, "item", ID)) is None:
        raise ValueError(f"needs {_NEEDS}")
    if values := named(header, _VALUES):
        raise ValueError(f"has `{values[0]}` but no `member` column; add one, or rename it `gold` if it is the gold")
    # A first column with no name is, as a rule, a row number.
    side = [place for place, name in enumerate(header) if heading(name) in _ABOUT_THE_ITEM or not (name or place)]
    unowned = _usage_columns(header)
    taken = {*side, *unowned, _trial_place(header)}
    others = {place: name for place, name in enumerate(header) if place not in taken}
    members = _with_own_usage(others)
    names = [header[place] for place in members]
    if not names:
        raise ValueError(f"needs {_NEEDS}")
    for name in names:
        if name and names.count(name) > 1:
            raise ValueError(f"two columns are called `{name}`; keep one")
        if _DOUBTFUL_WORDS.intersection(word.strip("()[]") for word in heading(name).split("_")):
            raise ValueError(f"the column `{name}` may not be a member; remove it, or rename it if it is one")
    if len(members) == 1:
        members, unowned = {place: own | unowned for place, own in members.items()}, {}
    return _WidePlaces(item, members, [place for place in side if place != item], list(unowned.values()))


def _with_own_usage(columns: Mapping[int, str]) -> dict[int, dict[int, str]]:
    """The members among these columns. `gpt cost` or `cost_gpt` is no member, but says what `gpt` took."""
    places = {heading(name): place for place, name in columns.items()}
    members: dict[int, dict[int, str]] = {place: {} for place in columns}
    for place, name in columns.items():
        words = heading(name).split("_")
        parts = [("_".join(words[:cut]), "_".join(words[cut:])) for cut in range(min(len(words), 20) - 1, 0, -1)]
        for owner, rest in (*parts, *((last.strip("()[]"), first) for first, last in reversed(parts))):
            if places.get(owner) in members and usage.meaning(rest):
                members[places[owner]][place] = rest
                del members[place]
                break
    return members


@lru_cache
def _usage_columns(header: Header) -> dict[int, str]:
    return {place: name for place, name in enumerate(header) if usage.meaning(name)}


@lru_cache
def _trial_place(header: Header) -> int | None:
    found = named(header, *([name] for name in headings.TRIAL))
    return _only(header, heading(found[0])) if found else None


def _only(header: Header, role: str, synonyms: Sequence[str] = ()) -> int | None:
    found = named(header, [role], synonyms)
    if len(found) > 1:
        raise ValueError(f"the columns {listed(found)} could each be the {role}; call just one of them `{role}`")
    return header.index(found[0]) if found else None


def _long_rows(table: FileTable, places: list[int], note: Note) -> Iterator[Row]:
    pick, is_typed = itemgetter(*places), not table.is_grid or table.format == "Excel"
    details = _details_reader(table, _only(table.header, "sample"), _usage_columns(table.header), note)
    for line, cells in table.rows:
        picked = pick([*cells, ""])
        if is_typed and set(map(type, picked)) != {str}:
            picked = _texts(picked, table, line)
        yield line, picked, details(cells, line) if details else None


def _wide_rows(
    table: FileTable, places: _WidePlaces, set_aside: SetAside, note: Note, *, scores: bool
) -> Iterator[Row]:
    names = [table.header[place] for place in places.members]
    readers = [_details_reader(table, None, own, note) for own in places.members.values()]
    if places.unowned:
        example = f"{names[0]} {places.unowned[0]}"
        note(f"{table.path}: {listed(places.unowned)} could be any member's, so is not read; write `{example}`")
    for line, cells in table.rows:
        item, *values = _texts([cells[place] for place in (places.item, *places.members)], table, line)
        for place in places.side:
            if not isinstance(cells[place], list | dict):
                set_aside(table, table.header[place], item, as_text(cells[place]))
        for name, value, details in zip(names, values, readers, strict=True):
            if name or value.strip():
                row = (item, name, "", "", value, "", "") if scores else (item, name, value, "", "", "", "")
                yield line, row, details(cells, line) if details else None


def _details_reader(
    table: FileTable, sample: int | None, columns: Mapping[int, str], note: Note
) -> Callable[[Sequence[Any], int], Details] | None:
    """None if the table has no details. `columns` are those that say what a reply took."""
    trial = _trial_place(table.header)
    if sample is None and trial is None and not columns:
        return None
    places, amounts = usage.best_places(columns), []
    for place, name in columns.items():
        if not ((said := usage.meaning(name)) and said.measure):
            continue
        if places.get(said.measure) == place:
            amounts.append(
                (USAGE.index(said.measure), place, usage.amount_reader(table.header[place], said, table, note))
            )
        elif said.measure not in places:
            note(f"{table.path}: `{table.header[place]}` is not read, as another is like it; call one `{said.measure}`")

    def read(cells: Sequence[Any], line: int) -> Details:
        took: list[float | None] = [None] * len(USAGE)
        try:
            for slot, place, amount in amounts:
                took[slot] = amount(cell if isinstance(cell := cells[place], str) else as_text(cell))
            return (
                "" if sample is None else label(as_text(cells[sample])),
                "" if trial is None else label(as_text(cells[trial])),
                tuple(took) if took.count(None) < len(took) else None,
            )
        except ValueError as error:
            raise InputError(f"{table.path}:{line}: {error}") from None

    return read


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
    if len({item.id for item in split.items}) < TOO_MANY_FOR_CHANCE or split.scoring in ("contains", *WHOLE_REPLY):
        return None
    if sheet.answer == gold:
        return "equals the gold on every item"
    return "never holds any item's gold answer" if set(gold).isdisjoint(sheet.answer) else None
