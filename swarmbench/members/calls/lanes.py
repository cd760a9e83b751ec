"""What each call queues for, and how many may be under way there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from swarmbench.members.callables import Function
from swarmbench.members.jobs import Job
from swarmbench.members.roster import Callee

Call = tuple[Job, int]


class Batch(NamedTuple):
    """Some of a job's rows."""

    job: Job
    rows: Sequence[int]


class Widths(NamedTuple):
    waiting: int = 16  # for each endpoint, and for coroutines
    threads: int = 1  # a plain function may not be safe in threads, so it runs in parallel only on request
    programs: int = 8  # each is a process, often with a whole framework loaded

    @classmethod
    def of(cls, concurrency: int | None) -> "Widths":
        return cls(concurrency, concurrency, concurrency) if concurrency else cls()

    def for_function(self, function: Function) -> int:
        return self.waiting if function.is_async else self.threads


def lanes(
    batches: Iterable[Batch], callees: Mapping[str, Callee], widths: Widths
) -> Iterator[tuple[Iterator[Call], int]]:
    """Each lane's calls in their order, and its width."""
    queues: dict[tuple[object, int], list[list[Call]]] = defaultdict(list)
    for job, rows in batches:
        queues[_lane(callees[job.member.id], widths)].append([(job, row) for row in rows])
    for (name, width), by_job in queues.items():
        # A program's workers serve one job each, so its jobs go one after another.
        in_turn = chain.from_iterable(by_job if name == "programs" else zip_longest(*by_job))
        yield filter(None, in_turn), min(width, sum(map(len, by_job)))


def _lane(callee: Callee, widths: Widths) -> tuple[object, int]:
    if callee.program:
        return "programs", widths.programs
    if callee.endpoint:
        return callee.endpoint.account, widths.waiting
    assert callee.function
    return "coroutines" if callee.function.is_async else "threads", widths.for_function(callee.function)
