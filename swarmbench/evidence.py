"""A run's replies. Their short fields are columns in memory, and their texts are loaded one at a time."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
import numpy as np

from swarmbench.calls import SOLO, UNASKED, CallKey, Cause, Relayed, Reply, Written
from swarmbench.schema import Amount, Count, Fraction, Record, SparseRecord
from swarmbench.spool import Spool, Spooled

LONGEST_ANSWER = 300  # characters; a longer one is abridged


class Sheet(SparseRecord, frozen=True, kw_only=True):
    """One member's replies in one step, by column. A column that would be all null is left out."""

    member: str
    step: str
    items: list[Count] | None = None  # positions; absent in the solo step, which has them all
    asked: list[str] | None = None  # each question's digest; absent in the solo step
    answer: list[str | None]
    why: list[Cause | None] | None = None
    score: list[Fraction | None] | None = None  # imported, and taken as given
    confidence: list[Fraction | None] | None = None
    rating: list[float | None] | None = None  # imported, for `best-of`
    calls: list[Amount | None] | None = None  # imported: what a reply took
    cost: list[Amount | None] | None = None  # likewise, in dollars
    input_tokens: list[Count | None] | None = None
    output_tokens: list[Count | None] | None = None
    cache_read_tokens: list[Count | None] | None = None
    cache_write_tokens: list[Count | None] | None = None
    finish: list[str | None] | None = None
    served_by: list[str | None] | None = None
    seconds: list[Amount | None] | None = None

    @property
    def positions(self) -> Sequence[int]:
        return range(len(self.answer)) if self.items is None else self.items

    def column(self, name: str) -> list[Any]:
        values: list[Any] | None = getattr(self, name)
        return [None] * len(self.answer) if values is None else values

    def key(self, row: int) -> CallKey:
        return CallKey(self.member, self.step, self.positions[row], self.asked[row] if self.asked else None)


IMPORTED_COLUMNS = ["score", "rating", "calls", "cost"]  # that no called member has
REPLY_COLUMNS = [name for name in Reply.__struct_fields__ if name in Sheet.__struct_fields__]
COLUMNS = list(dict.fromkeys([*REPLY_COLUMNS, *IMPORTED_COLUMNS]))


def filled(columns: Mapping[str, list[Any]]) -> dict[str, Any]:
    """The columns that a sheet keeps."""
    return {name: cells for name, cells in columns.items() if name == "answer" or cells.count(None) < len(cells)}


class Texts(SparseRecord, frozen=True):
    """The fields of a reply that may be long."""

    text: str | None = None
    relayed: list[Relayed] | None = None
    unread_text: str | None = None  # the reply behind an imported answer or score
    answer: str | None = None  # an imported answer, where the sheet has it abridged
    written: Written | None = None


NO_TEXTS = Texts()


class Replies(NamedTuple):
    """A sheet, with the means to load each row's texts if it has any."""

    sheet: Sheet
    load: Callable[[int], Texts] | None = None

    def texts(self, row: int) -> Texts:
        return self.load(row) if self.load else NO_TEXTS

    def reply(self, row: int) -> Reply:
        texts = self.texts(row)
        cells = {name: column[row] for name in REPLY_COLUMNS if (column := getattr(self.sheet, name))}
        return Reply(text=texts.text, relayed=texts.relayed, written=texts.written, **cells)

    def only(self, positions: Sequence[int]) -> "Replies":
        """Of a solo sheet: with every other item unasked."""
        if len(positions) == (rows := len(self.sheet.answer)):
            return self
        columns: dict[str, list[Any]] = {name: [None] * rows for name in COLUMNS if getattr(self.sheet, name)}
        columns["why"] = [UNASKED] * rows
        for name, cells in columns.items():
            whole_column = self.sheet.column(name)
            for position in positions:
                cells[position] = whole_column[position]
        sheet, kept = Sheet(member=self.sheet.member, step=SOLO, **filled(columns)), set(positions)
        return Replies(sheet, self.load and (lambda row: self.texts(row) if row in kept else NO_TEXTS))


def rows_with_texts(sheets: Sequence[Replies]) -> Iterator[tuple[int, int]]:
    return rows_by_item({number: sheet for number, (sheet, load) in enumerate(sheets) if load})


def rows_by_item(sheets: Mapping[int, Sheet]) -> Iterator[tuple[int, int]]:
    """(a sheet's number, row) by item, and within an item by sheet: the order in which chunks hold texts."""
    if not sheets:
        return
    numbers, positions = list(sheets), [np.asarray(sheet.positions, np.int64) for sheet in sheets.values()]
    order = np.concatenate(positions).argsort(kind="stable")
    owners = np.repeat(numbers, list(map(len, positions)))[order]
    rows = np.concatenate([np.arange(len(each)) for each in positions])[order]
    yield from zip(owners.tolist(), rows.tolist(), strict=True)


class Trace(NamedTuple):
    """What a conversation did in one arm, such as its transfers or its rankings."""

    arm: str
    step: str
    entries: dict[int, Spooled]  # JSON, by position

    def loaded(self) -> dict[int, Any]:
        return {position: msgspec.json.decode(self.entries[position].read()) for position in sorted(self.entries)}


Pair = tuple[str, str]  # a gold or another answer, and an answer; each abridged if it is long


class Comparisons(Record, frozen=True):
    """What math-verify made of each pair that marking and voting needed, by column."""

    library: str  # its version
    answers: list[str]
    first: list[Count]  # places in `answers`
    second: list[Count]
    same: list[bool | None]  # null for a time-out

    @classmethod
    def of(cls, compared: Mapping[Pair, bool | None], library: str) -> "Comparisons":
        pairs, answers = sorted(compared), sorted({answer for pair in compared for answer in pair})
        places = {answer: place for place, answer in enumerate(answers)}
        first, second = ([places[pair[side]] for pair in pairs] for side in (0, 1))
        return cls(library, answers, first, second, list(map(compared.__getitem__, pairs)))

    def by_pair(self) -> dict[Pair, bool | None]:
        """Raises IndexError or ValueError if the columns do not fit."""
        rows = zip(self.first, self.second, self.same, strict=True)
        return {(self.answers[first], self.answers[second]): same for first, second, same in rows}


@dataclass(frozen=True)
class Evidence:
    reader: int  # the revision of the reader that took the answers from the texts
    replies: list[Replies]  # the solo sheets come first
    # For each function and program: the digests of the user's other files that it read. An absent one's are unknown.
    files: dict[str, dict[str, str]] = field(default_factory=dict)
    comparisons: Comparisons | None = None  # under `math`

    @property
    def sheets(self) -> list[Sheet]:
        return [replies.sheet for replies in self.replies]

    def solo(self) -> dict[str, Replies]:
        return {replies.sheet.member: replies for replies in self.replies if replies.sheet.step == SOLO}


class Abridged(str):
    """A long answer's opening and digest, which stand for it wherever answers are compared."""

    __slots__ = ("spooled",)
    spooled: Spooled


def short_form(answer: str) -> str:
    """An abridged form is longer than any answer that is kept whole, so neither can pass for the other."""
    if len(answer) <= LONGEST_ANSWER or isinstance(answer, Abridged):
        return answer
    return f"{answer[:LONGEST_ANSWER]}... sha256:{hashlib.sha256(answer.encode()).hexdigest()}"


def abridge(answer: str, spool: Spool) -> str:
    """The answer's short form, from which `whole` gets it back."""
    if (short := short_form(answer)) is answer:
        return answer
    abridged = Abridged(short)
    abridged.spooled = spool.put(answer.encode())
    return abridged


def whole(answer: str) -> str:
    return answer.spooled.read().decode() if isinstance(answer, Abridged) else answer
