"""What `play` asks of whatever supplies its replies."""

import typing
from collections.abc import Awaitable, Coroutine, Generator, Iterable, Sequence
from typing import Any, Generic, TypeVar

from swarmbench.calls import Call, Reply
from swarmbench.evidence import Replies
from swarmbench.reading import Reader

T = TypeVar("T")
Work = Coroutine[Any, Any, T]


class Driver(typing.Protocol):
    """The live driver overlaps all the work that it is given. Timing must therefore never change a result."""

    reader: Reader

    async def solo(self) -> dict[str, Replies]:
        """Every member's replies to every item."""

    async def replies(self, calls: Sequence[Call]) -> list[Reply]:
        """Each call's reply, with its answer read. The same call always gets the same reply."""

    def start(self, work: Work[T]) -> Awaitable[T]:
        """Begin work whose result is needed later."""

    async def each(self, episodes: Iterable[Work[None]], count: int) -> None:
        """Play these episodes, beginning them in order."""


class InTurn:
    """The scheduling of a driver that never has to wait: one thing after another, with no event loop."""

    def start(self, work: Work[T]) -> Awaitable[T]:
        return _Finished(finish(work))

    async def each(self, episodes: Iterable[Work[None]], count: int) -> None:
        for episode in episodes:
            await episode


def finish(work: Work[T]) -> T:
    """The result of work that awaits nothing but an `InTurn` driver."""
    try:
        work.send(None)
    except StopIteration as done:
        return typing.cast(T, done.value)
    raise RuntimeError("a protocol awaited something other than its episode")


class _Finished(Generic[T]):
    def __init__(self, result: T) -> None:
        self._result = result

    def __await__(self) -> Generator[None, None, T]:
        yield from ()
        return self._result
