"""A request that is being answered, and how far it has got."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from swarmbench.evidence import Question, Reply, Request, Sheet
from swarmbench.measure.costs import cost_of
from swarmbench.measure.sheets import read_replies
from swarmbench.plan.member import Member
from swarmbench.plan.split import Split


@dataclass
class Job:
    member: Member
    request: Request
    questions: Sequence[Question]
    replies: list[Reply | None]
    split: Split
    done: int = field(init=False)
    spent: float = 0.0

    def __post_init__(self) -> None:
        self.done = len(self.replies) - self.replies.count(None)

    def missing(self) -> list[int]:
        return [row for row, reply in enumerate(self.replies) if reply is None]

    def item_id(self, row: int) -> str:
        return self.split.items[self.request.items[row]].id

    def accept(self, row: int, reply: Reply) -> float:
        """Take a reply that this run paid for, and return what it cost: its worst case, if that is unknown."""
        cost = 0.0 if self.member.runs_program else cost_of(self.member, reply)  # the gateway charges call by call
        if cost is None:
            cost = self.member.most_dollars(self.questions[row])
        self.replies[row] = reply
        self.done += 1
        self.spent += cost
        return cost

    def sheet(self) -> Sheet:
        """Once no reply is missing."""
        return read_replies(self.request, list(filter(None, self.replies)), self.split)

    def key(self, row: int) -> bytes:
        """Names one call within a journal. Copies of a model differ by id, so each gets its own replies."""
        question = self.questions[row]
        call = self.member.id, self.member.revision, self.request.step, self.request.items[row], question.max_tokens
        return hashlib.sha256(f"{(*call, *question.down)!a}{question.prompt}".encode()).digest()[:16]


class Watcher:
    """Told how a run is going. This one shows nothing."""

    def note(self, message: str) -> None:
        pass

    @contextmanager
    def progress(self, jobs: Sequence[Job]) -> Iterator[None]:
        """Wraps one step's calls. The jobs change meanwhile, and may be looked at from another thread."""
        yield
