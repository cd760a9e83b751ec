"""What `play` asks of whatever supplies its replies."""

import typing
from collections.abc import Awaitable, Coroutine, Generator, Iterable, Sequence
from typing import Any, Generic, TypeVar

from swarmbench.calls import Call, Reply
from swarmbench.errors import InputError
from swarmbench.evidence import Replies
from swarmbench.protocols.own import Code
from swarmbench.reading import Reader
from swarmbench.scoring.scorer import Source

T = TypeVar("T")
Work = Coroutine[Any, Any, T]


class Driver(Source, typing.Protocol):
    """The live driver overlaps all the work that it is given. Timing must therefore never change a result."""

    reader: Reader

    async def solo(self, positions: Sequence[int]) -> dict[str, Replies]:
        """Every member's sheet, with replies to these items at least. Each call's positions hold the last one's."""

    def code_for(self, script: Call) -> Code | None:
        """The user's protocol, if it is at hand and has yet to write this script."""

    def attest(self, script: Call, reply: Reply) -> None:
        """Keep the script that it wrote."""

    def start(self, work: Work[T]) -> Awaitable[T]:
        """Begin work whose result is needed later."""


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
    raise InputError("the protocol awaited something other than its episode; let a member do that work")


class _Finished(Generic[T]):
    def __init__(self, result: T) -> None:
        self._result = result

    def __await__(self) -> Generator[None, None, T]:
        yield from ()
        return self._result
