"""Answers as integers, so that votes are array code."""

from collections.abc import Iterable, Sequence

import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes


class AnswerBook:
    """Numbers each distinct answer as it is first seen. The numbers' order must never decide anything."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.given_scores: dict[int, float] = {}
        self._codes: dict[str | None, int] = {None: NO_ANSWER}

    def codes(self, answers: Sequence[str | None]) -> Codes:
        self._enter(dict.fromkeys(answers))
        return np.fromiter(map(self._codes.__getitem__, answers), np.int32, len(answers))

    def code(self, answer: str | None) -> int:
        self._enter([answer])
        return self._codes[answer]

    def graded(self, score: float) -> int:
        """The code for an answer of which only the score is known."""
        code = self.code(f"\ud800{score}")  # no stored text holds a lone surrogate
        self.given_scores[code] = score
        return code

    def text(self, code: int) -> str | None:
        return None if code == NO_ANSWER or code in self.given_scores else self.texts[code]

    def alphabetical(self, codes: Codes) -> Codes:
        """Each answer's place in code-point order, with no answer last."""
        places = np.full(len(self.texts) + 1, len(self.texts), np.int32)
        places[sorted(range(len(self.texts)), key=self.texts.__getitem__)] = np.arange(len(self.texts))
        return places[codes]

    def _enter(self, answers: Iterable[str | None]) -> None:
        for answer in answers:
            if answer is not None and answer not in self._codes:
                self._codes[answer] = len(self.texts)
                self.texts.append(answer)
