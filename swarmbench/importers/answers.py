"""Recorded answers: rows of item, member and answer, which make a member of each name."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from swarmbench.errors import InputError
from swarmbench.evidence import SOLO, Request, Sheet
from swarmbench.importers.tables import Columns, read_rows
from swarmbench.measure.sheets import normal_form, read_columns
from swarmbench.plan.split import Split

_COLUMNS = Columns(required=("item", "member"), one_of=("answer", "text", "score"), optional=("confidence",))


class Entry(NamedTuple):
    """At most one of the first three is set."""

    answer: str | None
    text: str | None
    score: float | None
    unread_text: str | None
    confidence: float | None


class RecordedAnswers:
    def __init__(self, paths: Sequence[Path], split: Split, *, take_scores: bool) -> None:
        """A score stands in for a missing answer. With `take_scores`, it does so for any answer."""
        self._split, self._take_scores = split, take_scores
        self._entries: dict[str, list[Entry | None]] = {}
        self._found_in: dict[str, Path] = {}
        for path in paths:
            self._read(path)

    @property
    def members(self) -> list[str]:
        return list(self._entries)

    def sheet(self, member: str) -> Sheet:
        entries: list[Any] = self._entries[member]
        if missing := entries.count(None):
            first = self._split.items[entries.index(None)].id
            raise InputError(
                f"{self._found_in[member]}: `{member}` has no row for item `{first}`"
                f"{f' or {missing - 1:,} more' * (missing > 1)}; add each, with a blank answer if it gave none"
            )
        columns = dict(zip(Entry._fields, map(list, zip(*entries, strict=True)), strict=True))
        request = Request(member, SOLO, range(len(entries)))
        return read_columns(request, columns.pop("answer"), columns, self._split)

    def _read(self, path: Path) -> None:
        items, scoring = self._split.items, self._split.scoring
        positions = {item.id: position for position, item in enumerate(items)}
        choices = [tuple(item.choices) if item.choices else None for item in items]
        shared: dict[Entry, Entry] = {}  # one object for each distinct entry keeps millions of rows small
        line = 0
        for line, (item, name, answer, text, score, confidence) in read_rows(path, _COLUMNS):
            if (position := positions.get(item, positions.get(item.strip()))) is None:
                raise InputError(f"{path}:{line}: item `{item}` is not in the split; correct it, or remove the row")
            if (entries := self._entries.get(member := name.strip())) is None:
                if not member:
                    raise InputError(f"{path}:{line}: the member's name is blank; fill it in")
                entries = self._entries[member] = [None] * len(items)
                self._found_in[member] = path
            given, reply = normal_form(answer, scoring, choices[position]), answer if answer.strip() else text or None
            sureness = _fraction("confidence", confidence, f"{path}:{line}") if confidence else None
            if score.strip() and (self._take_scores or reply is None):
                entry = Entry(None, None, _fraction("score", score, f"{path}:{line}"), text or reply, sureness)
            elif given is None:
                entry = Entry(None, reply, None, None, sureness)
            else:
                entry = Entry(given, None, None, text or None, sureness)
            if entries[position] not in (None, entry):
                raise InputError(f"{path}:{line}: `{member}` already has another answer to item `{item}`; keep one")
            entries[position] = shared.setdefault(entry, entry)
        if not line:
            raise InputError(f"{path}: has a header but no rows; add the answers")


def _fraction(column: str, cell: str, where: str) -> float | None:
    if not (cell := cell.strip()):
        return None
    try:
        # No fraction reaches a thousand, so a comma can only be a decimal one.
        fraction = float(cell.removesuffix("%").replace(",", ".")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        fraction = math.nan
    if not 0 <= fraction <= 1:
        raise InputError(f"{where}: the {column} `{cell}` is not a number from 0 to 1; correct it")
    return fraction
