"""Marking arrays of answers: by matching them with gold, by a scorer, or as they were given."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import starmap
from string import ascii_uppercase as LETTERS  # noqa: N812

import numpy as np

from swarmbench.arrays import DECIMALS, NO_ANSWER, Codes, Floats
from swarmbench.plan.limits import Allowance
from swarmbench.plan.split import Split
from swarmbench.reading import WHOLE_REPLY, Reader
from swarmbench.scoring.answers import AnswerBook, as_rows
from swarmbench.scoring.scorer import Scorer


class Marker:
    """Marks answers to the items of a split, or of a part of one. Arrays are [any, items].

    Where there is a scorer, an answer has no score until `mark` has been awaited for it.
    """

    def __init__(
        self,
        split: Split,
        positions: Sequence[int],
        book: AnswerBook,
        reader: Reader,
        allowance: Allowance,
        scorer: Scorer | None,
    ) -> None:
        self._split, self._positions, self._book, self._allowance = split, positions, book, allowance
        self.scorer, self.gold = scorer, split.gold(reader)
        self.can_mark = scorer is not None or split.scoring not in ("given", *WHOLE_REPLY)
        accepted = [book.codes(self.gold)]
        if split.scoring == "text":  # the reader drops a closing full stop, as that of "Apple Inc."
            accepted.append(book.codes([gold.removesuffix(".") for gold in self.gold]))
        if any(item.also for item in split.items):
            others = as_rows([list(map(book.code, each)) for each in split.alternatives(reader)])
            accepted += list(np.where(others == NO_ANSWER, accepted[0], others))
        self._accepted = accepted
        self._share_found: Callable[[int, int], float] = cache(self._find_phrases)
        self._folded_answer = lru_cache(maxsize=1)(lambda answer: _folded(book.text(answer) or ""))
        self._folded_phrase = cache(_folded)

    async def mark(self, answers: Codes) -> Floats:
        if self.scorer:
            await self.mark_each(_given(answers))
        return self.scores(answers)

    async def mark_each(self, answers: Iterable[tuple[int, int]]) -> None:
        """Each is an item and an answer to it."""
        if self.scorer:
            await self.scorer.mark_new((self._positions[item], self._book.short(answer)) for item, answer in answers)

    async def group(self, answers: Codes) -> Codes:
        """The answers as they vote: each as the first, by code point, of those that are the same. Gold has no say."""
        if self._book.given_scores:  # a bare score would vote with every equal one
            answers = np.where(np.isin(answers, list(self._book.given_scores)), NO_ANSWER, answers)
        if not self.scorer:
            return answers
        distinct = [sorted(filter(None, map(self._book.short, set(codes)))) for codes in answers.T.tolist()]
        grouped = answers.copy()
        for item, followers in enumerate(await self.scorer.group(distinct)):
            for follower, leader in followers.items():
                grouped[answers[:, item] == self._book.code(follower), item] = self._book.code(leader)
        return grouped

    def scores(self, answers: Codes) -> Floats:
        if self._book.given_scores:
            return _each(self.score, answers)
        return self.own_scores(answers)

    def score(self, item: int, answer: int) -> float:
        """NaN for an answer that no arm needed marked."""
        given = self._book.given_scores.get(answer)
        return self._own_score(item, answer) if given is None else given

    def own_scores(self, answers: Codes) -> Floats:
        """By the split's own scoring, whatever scores were given."""
        if self.scorer or self._split.scoring == "contains" or not self.can_mark:
            return _each(self._own_score, answers)
        right: Floats = np.logical_or.reduce([answers == codes for codes in self._accepted]).astype(float)
        return right

    def _own_score(self, item: int, answer: int) -> float:
        if not (self.can_mark and (text := self._book.short(answer))):
            return 0.0
        if self.scorer:
            return self.scorer.marks.get((self._positions[item], text), np.nan)
        if self._split.scoring == "contains":
            return self._share_found(item, answer)
        return float(any(answer == codes[item] for codes in self._accepted))

    async def mark_tied(self, answers: Codes) -> Floats:
        if self.scorer:
            await self.mark_each(_given(answers))
        return self.tied_scores(answers)

    def tied_scores(self, answers: Codes) -> Floats:
        """Each item's mean over its tied answers: what breaking the tie at random earns on average."""
        scores: Floats = self.scores(answers).sum(axis=0) / np.maximum((answers != NO_ANSWER).sum(axis=0), 1)
        return scores

    async def best_constant(self) -> tuple[str, Floats] | None:
        """The one answer that scores most when given to every item, and its scores; unknown without gold to match."""
        if self._book.given_scores or self._split.scoring in ("given", *WHOLE_REPLY):
            return None
        ((commonest, _),) = Counter(self.gold).most_common(1)
        scores = await self.mark(np.full(len(self.gold), self._book.code(commonest), np.int32))
        return max([(commonest, scores), *self._constant_text()], key=lambda each: each[1].sum().round(DECIMALS))

    def _constant_text(self) -> Iterator[tuple[str, Floats]]:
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


def _given(answers: Codes) -> Iterator[tuple[int, int]]:
    """Each answer that there is, with its item."""
    where = np.nonzero(answers != NO_ANSWER)
    return zip(where[-1].tolist(), answers[where].tolist(), strict=True)


def _each(score: Callable[[int, int], float], answers: Codes) -> Floats:
    scores = np.zeros(answers.shape)
    scores[answers != NO_ANSWER] = list(starmap(score, _given(answers)))
    return scores


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())
