"""Answers as integers, so that votes are array code."""

from collections.abc import Sequence
from functools import cmp_to_key

import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes
from swarmbench.evidence import LONGEST_ANSWER, abridge, short_form, whole
from swarmbench.spool import Spool


class AnswerBook:
    """Numbers each distinct answer as it is first seen. The numbers' order must never decide anything."""

    def __init__(self) -> None:
        self.given_scores: dict[int, float] = {}
        self._answers: list[str] = []  # the long ones abridged
        self._codes: dict[str | None, int] = {None: NO_ANSWER}
        self._spool = Spool()

    def __len__(self) -> int:
        return len(self._answers)

    def code(self, answer: str | None) -> int:
        if answer is None:
            return NO_ANSWER
        if (code := self._codes.get(short_form(answer))) is None:
            self._answers.append(abridge(answer, self._spool))
            code = self._codes[self._answers[-1]] = len(self._answers) - 1
        return code

    def codes(self, answers: Sequence[str | None]) -> Codes:
        distinct = {answer: self.code(answer) for answer in dict.fromkeys(answers)}
        return np.fromiter(map(distinct.__getitem__, answers), np.int32, len(answers))

    def graded(self, score: float) -> int:
        """The code for an answer of which only the score is known."""
        code = self.code(f"\ud800{score}")  # no stored text holds a lone surrogate
        self.given_scores[code] = score
        return code

    def short(self, code: int) -> str | None:
        """Abridged, if it is long."""
        return None if code == NO_ANSWER or code in self.given_scores else self._answers[code]

    def text(self, code: int) -> str | None:
        return (answer := self.short(code)) and whole(answer)

    def alphabetical(self, codes: Codes) -> Codes:
        """Each answer's place in code-point order, with no answer last."""
        answers = self._answers
        in_full = cmp_to_key(_compare_whole)  # only where openings tie
        order = sorted(range(len(answers)), key=lambda code: (answers[code][:LONGEST_ANSWER], in_full(answers[code])))
        places = np.full(len(answers) + 1, len(answers), np.int32)
        places[order] = np.arange(len(answers))
        return places[codes]


def as_rows(tied: Sequence[Sequence[int]]) -> Codes:
    """Each item's codes, as an array [any, items] that NO_ANSWER fills out."""
    rows = np.full((max(1, max(map(len, tied), default=0)), len(tied)), NO_ANSWER, np.int32)
    for item, codes in enumerate(tied):
        rows[: len(codes), item] = codes
    return rows


def _compare_whole(one: str, other: str) -> int:
    return -1 if whole(one) < whole(other) else 1
