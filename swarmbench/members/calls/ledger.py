"""Where every reply goes as it arrives."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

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

    @asynccontextmanager
    async def paying(self, worst: float) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        """Holds a call's worst case. Gives a function to await after a try that timed out, and may be billed."""
        await self.cap.hold(worst)
        held = True

        async def write_off() -> None:
            nonlocal held
            self.journal.add_loss(worst)
            self.cap.spent += worst
            self.cap.release(worst)
            held = False
            await self.cap.hold(worst)
            held = True

        try:
            yield write_off
        finally:
            if held:
                self.cap.release(worst)
