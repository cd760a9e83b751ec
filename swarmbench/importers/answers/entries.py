"""One member's answer to one item, from the cells that record it."""

import math
from functools import lru_cache
from typing import NamedTuple

from swarmbench.importers.tables import FORMULA_ERRORS
from swarmbench.plan.split import Split
from swarmbench.reading import normalise

Choices = tuple[str, ...] | None

# What R, pandas and databases write for a missing value. Taken for wrong answers, they would hide that it is missing.
_PLACEHOLDERS = ("NA", "<NA>", "NaN", "nan", "null", "NULL")


class Entry(NamedTuple):
    """At most one of the first three is set."""

    answer: str | None
    text: str | None
    score: float | None
    unread_text: str | None
    confidence: float | None


class EntryReader:
    """Rows repeat, so each distinct one is read once and kept once: that makes millions of them quick and small."""

    def __init__(self, split: Split, *, take_scores: bool) -> None:
        self._scoring, self._take_scores = split.scoring, take_scores
        answerable = {
            text.strip().casefold()
            for item in split.items
            for text in (item.answer, *(item.choices or ()))
            if isinstance(text, str)
        }
        self._placeholders = {word for word in _PLACEHOLDERS if word.casefold() not in answerable}
        self._choices = [tuple(item.choices) if item.choices else None for item in split.items]
        by_choices: dict[Choices, dict[str, Entry]] = {}
        self._bare_answers = [by_choices.setdefault(choices, {}) for choices in self._choices]
        self._recent = lru_cache(maxsize=1 << 16)(self._new_entry)

    def read(self, position: int, answer: str, text: str, score: str, confidence: str) -> Entry:
        if text or score or confidence:
            return self._recent(answer, text, score, confidence, self._choices[position])
        known = self._bare_answers[position]
        return known.get(answer) or known.setdefault(
            answer, self._new_entry(answer, "", "", "", self._choices[position])
        )

    def _new_entry(self, answer: str, text: str, score: str, confidence: str, choices: Choices) -> Entry:
        if answer in FORMULA_ERRORS:
            raise ValueError(f"`{answer}` is a spreadsheet's error; put the answer there, or a blank if there was none")
        answer, text = ("" if cell.strip() in self._placeholders else cell for cell in (answer, text))
        score, confidence = ("" if cell.strip() in _PLACEHOLDERS else cell for cell in (score, confidence))
        reply, sureness = answer if answer.strip() else text or None, _fraction("confidence", confidence)
        if score.strip() and (self._take_scores or reply is None):
            return Entry(None, None, _fraction("score", score), text or reply, sureness)
        if (given := normalise(answer, self._scoring, choices)) is None:
            return Entry(None, reply, None, None, sureness)
        return Entry(given, None, None, text or None, sureness)


def _fraction(column: str, cell: str) -> float | None:
    if not (cell := cell.strip()):
        return None
    try:
        # No fraction reaches a thousand, so a comma can only be a decimal one.
        fraction = float(cell.removesuffix("%").replace(",", ".")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        fraction = {"true": 1.0, "false": 0.0}.get(cell.casefold(), math.nan)
    if not 0 <= fraction <= 1:
        raise ValueError(f"the {column} `{cell[:80]}` is not a number from 0 to 1; correct it")
    return fraction
