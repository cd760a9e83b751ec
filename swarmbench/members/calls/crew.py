"""Calls made side by side, which stop together."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from itertools import takewhile
from typing import TypeVar

from swarmbench.errors import SwarmbenchError

T = TypeVar("T")


class Crew:
    """After a failure nothing new starts. Calls that are under way are paid for, so they finish and are kept."""

    def __init__(self, on_failure: Callable[[], None] = lambda: None) -> None:
        self._on_failure = on_failure
        self._failure: SwarmbenchError | None = None

    @property
    def has_failed(self) -> bool:
        return self._failure is not None

    def until_failure(self, work: Iterable[T]) -> Iterator[T]:
        return takewhile(lambda _: not self.has_failed, work)

    async def attempt(self, work: Awaitable[None]) -> None:
        try:
            await work
        except SwarmbenchError as failure:
            self._failure = self._failure or failure
            self._on_failure()

    async def share(self, work: Iterable[T], do: Callable[[T], Awaitable[None]], width: int) -> None:
        """Do the work in order, `width` pieces at a time."""
        queue = self.until_failure(work)

        async def take_turns() -> None:
            for piece in queue:
                await do(piece)

        await asyncio.gather(*(self.attempt(take_turns()) for _ in range(width)))

    async def finish(self, *shares: Awaitable[None]) -> None:
        """Wait for every share, and then raise the first failure."""
        await asyncio.gather(*map(self.attempt, shares))
        if self._failure:
            raise self._failure
