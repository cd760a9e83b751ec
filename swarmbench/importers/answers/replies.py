"""One member's recorded reply to one item, from the cells that hold it."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from swarmbench.evidence import Abridged, Texts, abridge, whole
from swarmbench.importers.answers.failures import Failures, is_error_message, is_placeholder
from swarmbench.importers.answers.usage import Usage
from swarmbench.importers.tables import FORMULA_ERRORS
from swarmbench.plan.split import Split
from swarmbench.reading import normalise
from swarmbench.spool import Spool, Spooled

_Offered = tuple[str, ...] | None  # an item's choices

COLUMNS = ("answer", "score", "confidence", "rating")  # what a reply gives its sheet

_MAY_GROUP_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_LONGEST_CACHED = 200  # characters; longer replies seldom repeat, and a cache would hold them in memory
_SAME_VERDICT = {"true": "yes", "false": "no", "yes": "true", "no": "false"}


class RecordedReply(NamedTuple):
    """At most one of the first two is set."""

    answer: str | None
    text: Spooled | None
    unread_text: Spooled | None
    score: float | None
    confidence: float | None
    rating: float | None
    usage: Usage | None = None

    @property
    def has_texts(self) -> bool:
        return bool(self.text or self.unread_text or isinstance(self.answer, Abridged))

    def texts(self) -> Texts:
        text, unread_text = (spooled.read().decode() if spooled else None for spooled in (self.text, self.unread_text))
        answer = whole(self.answer) if isinstance(self.answer, Abridged) else None
        return Texts(text=text, unread_text=unread_text, answer=answer)

    def says_the_same(self, other: "RecordedReply") -> bool:
        short = all(getattr(self, name) == getattr(other, name) for name in (*COLUMNS, "usage"))
        return short and self.texts() == other.texts()


class RowParser:
    """Makes a reply of a row's cells. Equal short rows share one, which makes millions of them quick and small."""

    def __init__(self, split: Split, failures: Failures, hide: Callable[[str], str]) -> None:
        self._scoring, self._spool, self._hide = split.scoring, Spool(), hide
        self._failures = failures
        self._choices = [tuple(item.choices) if item.choices else None for item in split.items]
        by_choices: dict[_Offered, dict[str, RecordedReply]] = {}
        self._bare_answers = [by_choices.setdefault(choices, {}) for choices in self._choices]
        self._recent = lru_cache(maxsize=1 << 16)(self._new_reply)

    def read(self, position: int, answer: str, text: str, score: str, confidence: str, rating: str) -> RecordedReply:
        is_bare = not (text or score or confidence or rating)
        if is_bare and (known := self._bare_answers[position].get(answer)):
            return known
        cells = answer, text, score, confidence, rating, self._choices[position]
        if len(answer) + len(text) > _LONGEST_CACHED:
            return self._new_reply(*cells)
        if is_bare:
            return self._bare_answers[position].setdefault(answer, self._new_reply(*cells))
        return self._recent(*cells)

    def _new_reply(
        self, answer: str, text: str, score: str, confidence: str, rating: str, choices: _Offered
    ) -> RecordedReply:
        answer, text = self._hide(answer), self._hide(text)
        if answer in FORMULA_ERRORS:
            raise ValueError(f"`{answer}` is a spreadsheet's error; put the answer there, or a blank if there was none")
        if choices in (("yes", "no"), ("true", "false")) and (word := _SAME_VERDICT.get(answer.strip().lower())):
            answer = word if word in choices else answer
        numbers = fraction("score", score), fraction("confidence", confidence), _rating(rating)
        if not (reply := self._reply_among(answer, text)):
            behind_score = None if numbers[0] is None else self._kept(text or (answer.strip() and answer))
            return RecordedReply(None, None, behind_score, *numbers)
        if reply != answer or (given := normalise(answer, self._scoring, choices)) is None:
            return RecordedReply(None, self._kept(reply), None, *numbers)
        return RecordedReply(abridge(given, self._spool), None, self._kept(text), *numbers)

    def _reply_among(self, answer: str, text: str) -> str | None:
        """The cell to take the answer from, or None if the row records a failure."""
        if answer.strip() and not self._failures.is_failure(answer):
            # A script that takes the last number finds 429 in an error message.
            return None if text and self._failures.is_surely_an_error(text) else answer
        return text if text and not self._failures.is_failure(text) else None

    def _kept(self, text: str | None) -> Spooled | None:
        return self._spool.put(text.encode()) if text else None


def fraction(column: str, cell: str) -> float | None:
    """A score or a confidence, or None where there is none. Raises ValueError for anything else."""
    if not (cell := cell.strip()):
        return None
    try:
        # No fraction reaches a thousand, so a comma can only be a decimal one.
        value = float(cell.removesuffix("%").replace(",", ".")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        value = {"true": 1.0, "false": 0.0}.get(cell.casefold(), math.nan)
    if not 0 <= value <= 1:
        # Among scores, `failed` may be a mark.
        if (is_placeholder(cell) or is_error_message(cell)) and not cell.casefold().startswith("fail"):
            return None
        raise ValueError(f"the {column} `{cell[:80]}` is not a number from 0 to 1; correct it")
    return value


def _rating(cell: str) -> float | None:
    if not (cell := cell.strip()) or is_placeholder(cell):
        return None
    with suppress(ValueError):
        value = float(cell.replace(",", ".").replace("\u2212", "-"))
        if math.isfinite(value) and not _MAY_GROUP_THOUSANDS.fullmatch(cell):
            return value
    raise ValueError(f"the rating `{cell[:80]}` is not a finite number with a decimal point; correct it")
