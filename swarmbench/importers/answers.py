"""Recorded answers: rows of item, member and answer, which make a member of each name."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from swarmbench.errors import InputError
from swarmbench.evidence import SOLO, Request, Sheet
from swarmbench.importers.tables import Columns, read_rows
from swarmbench.measure.sheets import normal_form, read_columns
from swarmbench.plan.split import Split

_COLUMNS = Columns(required=("item", "member"), one_of=("answer", "text"), optional=("confidence",))

Entry = tuple[str | None, str | None, float | None]  # an extracted answer, or else a raw reply; a confidence


class RecordedAnswers:
    def __init__(self, paths: Sequence[Path], split: Split) -> None:
        self._split = split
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
        answers, texts, confidences = ([entry[part] for entry in entries] for part in range(3))
        request = Request(member, SOLO, range(len(entries)))
        return read_columns(request, answers, {"text": texts, "confidence": confidences}, self._split)

    def _read(self, path: Path) -> None:
        items, scoring = self._split.items, self._split.scoring
        positions = {item.id: position for position, item in enumerate(items)}
        choices = [tuple(item.choices) if item.choices else None for item in items]
        shared: dict[Entry, Entry] = {}  # one object for each distinct entry keeps millions of rows small
        line = 0
        for line, (item, name, answer, text, confidence) in read_rows(path, _COLUMNS):
            if (position := positions.get(item, positions.get(item.strip()))) is None:
                raise InputError(f"{path}:{line}: item `{item}` is not in the split; correct it, or remove the row")
            if (entries := self._entries.get(member := name.strip())) is None:
                if not member:
                    raise InputError(f"{path}:{line}: the member's name is blank; fill it in")
                entries = self._entries[member] = [None] * len(items)
                self._found_in[member] = path
            given = normal_form(answer, scoring, choices[position])
            entry = (
                given,
                None if given is not None else answer if answer.strip() else text or None,
                _confidence(confidence, f"{path}:{line}") if confidence else None,
            )
            if entries[position] not in (None, entry):
                raise InputError(f"{path}:{line}: `{member}` already has another answer to item `{item}`; keep one")
            entries[position] = shared.setdefault(entry, entry)
        if not line:
            raise InputError(f"{path}: has a header but no rows; add the answers")


def _confidence(cell: str, where: str) -> float | None:
    if not (cell := cell.strip()):
        return None
    try:
        # No confidence reaches a thousand, so a comma can only be a decimal one.
        confidence = float(cell.removesuffix("%").replace(",", ".")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        confidence = math.nan
    if not 0 <= confidence <= 1:
        raise InputError(f"{where}: the confidence `{cell}` is not a number from 0 to 1; correct it")
    return confidence
