"""Recorded answers, which make a member of each name."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Generic

from swarmbench.errors import InputError
from swarmbench.evidence import SOLO, Request, Sheet
from swarmbench.importers.answers.entries import Entry, EntryReader, Kept
from swarmbench.importers.answers.impostors import suspicion
from swarmbench.importers.answers.layouts import Run, read_runs
from swarmbench.importers.limits import MAX_ANSWERS
from swarmbench.measure.sheets import read_columns
from swarmbench.plan.split import Split


class RecordedAnswers(Generic[Kept]):
    """Every member's replies to a split, read row by row from the user's files.

    Each raw text passes through `keep` as its row is read, and only the result is held; equal texts must give equal
    results. A score stands in for a missing answer. With `take_scores`, it does so for any answer.
    """

    def __init__(self, paths: Sequence[Path], split: Split, *, take_scores: bool, keep: Callable[[str], Kept]) -> None:
        self._split = split
        self._positions = {item.id: position for position, item in enumerate(split.items)}
        self._entries: dict[str, list[Entry[Kept] | None]] = {}
        self._found_in: dict[str, Run] = {}
        reader = EntryReader(split, take_scores=take_scores, keep=keep)
        for path in paths:
            runs = read_runs(path, wide_scores=split.scoring == "given")
            if not sum(self._read(run, reader) for run in runs):
                raise InputError(f"{path}: has no rows; add the answers")

    @property
    def members(self) -> list[str]:
        return list(self._entries)

    def sheet(self, member: str) -> Sheet:
        entries: list[Any] = self._entries[member]
        table, is_wide, _ = self._found_in[member]
        if missing := entries.count(None):
            first = self._split.items[entries.index(None)].id
            raise InputError(
                f"{table.path}: `{member}` has no row for item `{first}`"
                f"{f' or {missing - 1:,} more' * (missing > 1)}; add each, with a blank answer if it gave none"
            )
        columns = {name: [entry[place] for entry in entries] for place, name in enumerate(Entry._fields)}
        sheet = read_columns(Request(member, SOLO, range(len(entries))), columns.pop("answer"), columns, self._split)
        if is_wide and (why := suspicion(sheet, table.header, self._split, self._gold)):
            raise InputError(
                f"{table.path}:{table.line}: the column `{member}` {why}; "
                "remove it, or if it is a member, give the answers as rows of item, member and answer"
            )
        return sheet

    @cached_property
    def _gold(self) -> list[str]:
        return self._split.gold()

    def _read(self, run: Run, reader: EntryReader[Kept]) -> bool:
        """Says whether there were any rows."""
        positions, members, read, line = self._positions, self._entries, reader.read, 0
        is_number = self._split.scoring == "number"
        try:
            for line, (item, name, answer, text, score, confidence) in run.rows:
                if (position := positions.get(item)) is None and (position := positions.get(item.strip())) is None:
                    raise ValueError(f"item `{item[:80]}` is not in the split; correct it, or remove the row")
                entries = members.get(name) or self._enrol(unicodedata.normalize("NFC", name.strip()), run)
                if is_number and not answer.isdigit():
                    run.table.check_number(answer, line)
                entry = read(position, answer, text, score, confidence)
                if entries[position] is not None and entries[position] != entry:
                    raise ValueError(f"`{name.strip()}` already has another answer to item `{item}`; keep one")
                entries[position] = entry
        except ValueError as error:
            raise InputError(f"{run.table.path}:{line}: {error}") from None
        return line > 0

    def _enrol(self, member: str, run: Run) -> list[Entry[Kept] | None]:
        if not member:
            raise ValueError("the member's name is blank; fill it in")
        if member not in self._entries:
            if (len(self._entries) + 1) * len(self._split.items) > MAX_ANSWERS:
                raise ValueError(f"members times items pass the limit of {MAX_ANSWERS:,}; check the member column")
            self._entries[member] = [None] * len(self._split.items)
            self._found_in[member] = run
        return self._entries[member]
