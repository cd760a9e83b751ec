"""Where every reply goes as it arrives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from swarmbench.evidence import Reply
from swarmbench.members.jobs import Job
from swarmbench.members.journal import Journal
from swarmbench.members.spending import SpendingCap


@dataclass(frozen=True)
class Ledger:
    journal: Journal
    cap: SpendingCap

    def keep(self, job: Job, replies: Sequence[tuple[int, Reply]]) -> None:
        if replies:
            self.journal.add((job.key(row), reply) for row, reply in replies)
        for row, reply in replies:
            self.cap.spent += job.accept(row, reply)


class Payment:
    """Holds a call's worst case against the cap for as long as the call is under way."""

    def __init__(self, ledger: Ledger, worst: float) -> None:
        self._ledger, self._worst = ledger, worst
        self._is_held = False

    async def __aenter__(self) -> Self:
        await self._ledger.cap.hold(self._worst)
        self._is_held = True
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._is_held:
            self._is_held = False
            self._ledger.cap.release(self._worst)

    async def write_off(self) -> None:
        """After a failed try that may be billed: charge it in full, and hold as much again."""
        self._ledger.journal.add_loss(self._worst)
        self._ledger.cap.spent += self._worst
        await self.__aexit__()
        await self.__aenter__()
