"""Scoring answers against gold."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from string import ascii_uppercase as LETTERS  # noqa: N812

import numpy as np

from swarmbench.arrays import DECIMALS, NO_ANSWER, Codes, Floats
from swarmbench.plan.limits import Allowance
from swarmbench.plan.split import Split
from swarmbench.reading import Reader
from swarmbench.scoring.answers import AnswerBook


class Marker:
    """Marks answers to the items of a split, or of a part of one."""

    def __init__(self, split: Split, book: AnswerBook, reader: Reader, allowance: Allowance) -> None:
        self._split = split
        self._book = book
        self._allowance = allowance
        self.gold = split.gold(reader)
        self._gold_codes = book.codes(self.gold)
        # The reader drops a closing full stop, so a gold answer such as "Apple Inc." is also right without it.
        unstopped = [gold.removesuffix(".") for gold in self.gold] if split.scoring == "text" else self.gold
        self._unstopped_codes = book.codes(unstopped)
        self._share_found: Callable[[int, int], float] = cache(self._find_phrases)
        self._folded_answer = lru_cache(maxsize=1)(lambda answer: _folded(book.text(answer) or ""))
        self._folded_phrase = cache(_folded)

    def scores(self, answers: Codes) -> Floats:
        """The score of each answer in an array [any, items]."""
        scores = self._against_gold(answers)
        if given := self._book.given_scores:
            by_code = np.full(len(self._book) + 1, np.nan)
            by_code[list(given)] = list(given.values())
            graded = by_code[answers]
            return np.where(np.isnan(graded), scores, graded)
        return scores

    def score(self, item: int, answer: int) -> float:
        """Of one answer that came as text."""
        if self._split.scoring == "contains":
            return 0.0 if answer == NO_ANSWER else self._share_found(item, answer)
        return float(answer in (self._gold_codes[item], self._unstopped_codes[item]))

    def _against_gold(self, answers: Codes) -> Floats:
        if self._split.scoring != "contains":
            right: Floats = ((answers == self._gold_codes) | (answers == self._unstopped_codes)).astype(float)
            return right
        scores = np.zeros(answers.shape)
        given = np.nonzero(answers != NO_ANSWER)
        scores[given] = list(map(self._share_found, given[-1].tolist(), answers[given].tolist()))
        return scores

    def tied_scores(self, answers: Codes) -> Floats:
        """Each item's mean over its tied answers: what breaking the tie at random earns on average."""
        scores: Floats = self.scores(answers).sum(axis=0) / np.maximum((answers != NO_ANSWER).sum(axis=0), 1)
        return scores

    def best_constant(self) -> tuple[str, Floats] | None:
        """The one answer that scores most when given to every item, and its scores; unknown if a grader gave those."""
        if self._book.given_scores or self._split.scoring == "given":
            return None
        return max(self._constants(), key=lambda constant: constant[1].sum().round(DECIMALS))

    def _constants(self) -> Iterator[tuple[str, Floats]]:
        ((commonest, _),) = Counter(self.gold).most_common(1)
        yield commonest, self.scores(np.full(len(self.gold), self._book.code(commonest), np.int32))
        if self._split.scoring == "choice" and all(item.choices for item in self._split.items):
            # Shuffled choices hide a lopsided label from a count of letters.
            right = [
                (item.choices or "")[LETTERS.index(gold)]
                for item, gold in zip(self._split.items, self.gold, strict=True)
            ]
            ((commonest, _),) = Counter(right).most_common(1)
            yield commonest, np.array([text == commonest for text in right], float)

    def _find_phrases(self, item: int, answer: int) -> float:
        reply = self._folded_answer(answer)
        phrases = self.gold[item].split("\n")
        self._allowance.spend(len(phrases) * len(reply))
        return sum(self._folded_phrase(phrase) in reply for phrase in phrases) / len(phrases)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())
