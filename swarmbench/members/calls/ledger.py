"""Where every reply goes as it arrives."""

from collections.abc import Sequence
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
