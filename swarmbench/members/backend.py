"""What the live driver asks of each kind of member."""

import os
import typing
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import msgspec

from swarmbench.calls import Call, Question, Reply
from swarmbench.plan.member import MemberSpec


class Concurrency(NamedTuple):
    waiting: int = 16  # for each endpoint, and for coroutines
    threads: int = 1  # a plain function may not be safe in threads, so it runs in parallel only on request
    programs: int = 8  # each is a process, often with a whole framework loaded
    checks: int = os.cpu_count() or 1  # more would slow each, and a checker may have a time limit of its own

    @classmethod
    def of(cls, option: int | None) -> "Concurrency":
        return cls(option, option, option, min(option, cls().checks)) if option else cls()


class Backend(typing.Protocol):
    """Makes one member's calls. An outage or a bug is never a reply: it raises, and stops the run."""

    lane: Hashable  # backends with the same lane share its `width`
    width: int  # how many calls may be under way

    async def call(self, call: Call) -> Reply: ...


class Batch(msgspec.Struct, frozen=True):
    """Questions that are computed together, with all that is needed to answer them anywhere."""

    spec: MemberSpec
    questions: list[Question]
    seeds: list[int]


# Takes a batch's number, and some of its replies, each with its question's place in the batch.
KeepReplies = Callable[[int, Sequence[tuple[int, Reply]]], None]


class BatchBackend(typing.Protocol):
    """Answers for the local models."""

    async def answer(self, batches: Sequence[Batch], keep: KeepReplies) -> None:
        """The batches come a model at a time. Each reply is kept as soon as it is known."""
