"""`math` scoring. Whether two answers are the same is math-verify's to say; see `swarmbench.maths`."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from swarmbench.evidence import Pair
from swarmbench.scoring.scorer import Answered, Scorer, Source


class MathScorer(Scorer):
    name = "math-verify"

    def __init__(self, accepted: Sequence[Sequence[str]], source: Source) -> None:
        """`accepted` holds each item's right answers."""
        super().__init__()
        self._accepted, self._source = accepted, source

    async def mark(self, answers: Sequence[Answered]) -> None:
        await self._compare((gold, answer) for position, answer in answers for gold in self._accepted[position])
        for position, answer in answers:
            self.marks[position, answer] = float(any(self._are_same(gold, answer) for gold in self._accepted[position]))

    async def group(self, answers: Sequence[Sequence[str]]) -> list[dict[str, str]]:
        """The library is more lenient one way round than the other, so a pair must be the same both ways."""
        pairs = [pair for each in answers for pair in combinations(each, 2)]
        await self._compare(pairs)
        await self._compare((second, first) for first, second in pairs if self._are_same(first, second))
        return list(map(self._followers, answers))

    def _followers(self, answers: Sequence[str]) -> dict[str, str]:
        leaders: list[str] = []
        followers = {}
        for answer in answers:
            alike = (each for each in leaders if self._are_same(each, answer) and self._are_same(answer, each))
            if (leader := next(alike, None)) is None:
                leaders.append(answer)
            else:
                followers[answer] = leader
        return followers

    def _are_same(self, first: str, second: str) -> bool | None:
        return first == second or self.compared[first, second]

    async def _compare(self, pairs: Iterable[Pair]) -> None:
        if new := [pair for pair in dict.fromkeys(pairs) if pair[0] != pair[1] and pair not in self.compared]:
            for pair, result in zip(new, await self._source.compare(new), strict=True):
                self.compared.setdefault(pair, result)  # another episode may have asked too, and met a time-out
