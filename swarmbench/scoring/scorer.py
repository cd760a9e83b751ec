"""What marks an answer where comparing strings will not do."""

import typing
from collections.abc import Coroutine, Iterable, Sequence
from typing import Any, ClassVar, Literal

from swarmbench.calls import Call, Reply
from swarmbench.evidence import Pair

Answered = tuple[int, str]  # an item's position in the split, and an answer to it, abridged if it is long


class Source(typing.Protocol):
    """Where a scorer gets what it cannot work out itself: live in a run, and from the evidence in a replay."""

    async def replies(self, calls: Sequence[Call]) -> list[Reply]:
        """Each call's reply, with its answer read. The same call always gets the same reply."""

    async def compare(self, pairs: Sequence[Pair]) -> list[bool | None]:
        """Whether each pair is the same mathematics; None where that took too long to tell."""

    async def each(self, episodes: Iterable[Coroutine[Any, Any, None]], count: int) -> None:
        """Do these pieces of work, beginning them in order."""


class Scorer:
    """It marks each distinct answer to an item once, and is never told which arm gave it."""

    name: ClassVar[Literal["math-verify", "checker", "grader"]]

    def __init__(self) -> None:
        self.marks: dict[Answered, float] = {}
        self.compared: dict[Pair, bool | None] = {}

    @property
    def timed_out(self) -> int:
        return sum(same is None for same in self.compared.values())

    async def mark_new(self, answers: Iterable[tuple[int, str | None]]) -> None:
        """Mark those that have no mark yet."""
        if new := {
            (position, answer) for position, answer in answers if answer and (position, answer) not in self.marks
        }:
            await self.mark(sorted(new))

    async def mark(self, answers: Sequence[Answered]) -> None:
        """Add these to `marks`. They are distinct, and none is there yet."""
        raise NotImplementedError

    async def group(self, answers: Sequence[Sequence[str]]) -> list[dict[str, str]]:
        """For each list of one item's distinct answers: those that vote with an earlier one, and with which."""
        return [{} for _ in answers]
