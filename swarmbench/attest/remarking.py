"""Marking `math` answers again. The library may have changed, and a time-out depends on the machine.

So small differences are allowed, and shown. No claim about the library's version excuses a larger one.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from swarmbench.attest.artefact import Artefact
from swarmbench.errors import CheckFailedError
from swarmbench.evidence import Evidence, Pair, whole
from swarmbench.maths import MathWorkers
from swarmbench.measure.estimators import NOISE, Interval
from swarmbench.measure.methods import measure, stop_rule
from swarmbench.measure.report import Report
from swarmbench.plan.limits import Allowance
from swarmbench.play.arms import play
from swarmbench.play.driver import finish
from swarmbench.play.replay import Replay
from swarmbench.play.results import Results

MOST_MOVEMENT = 0.005


class Remarked(NamedTuple):
    compared: dict[Pair, bool | None]  # as this machine finds them
    differences: int
    report: Report | None  # what follows from those, if there is any difference
    results: Results | None = None  # likewise


def mark_again(artefact: Artefact, evidence: Evidence, report: Report, allowance: Allowance) -> Remarked:
    """`evidence` and `report` are the artefact's, and follow from the comparisons that it records."""
    with MathWorkers() as workers:
        replay = _FreshReplay(artefact, evidence, workers)
        try:
            results = finish(play(artefact.plan, artefact.split, replay, allowance, stop_rule))
        except CheckFailedError:
            raise CheckFailedError("its answers, when marked again, would have led to other calls") from None
    fresh = replay.fresh
    if not (differences := sum(fresh[pair] is not same for pair, same in replay.compared.items() if pair in fresh)):
        return Remarked(fresh, 0, None)
    again = measure(artefact.plan, artefact.split, results)
    cause = f"math-verify differs from its evidence on {differences:,} of the comparisons, which"
    if again.verdict != report.verdict:
        raise CheckFailedError(f"{cause} changes the verdict to `{again.verdict}`")
    for (name, was), (_, now) in zip(_scores(report), _scores(again), strict=True):
        moved = max(abs(was.value - now.value), abs(was.low - now.low), abs(was.high - now.high))
        if moved > MOST_MOVEMENT + NOISE:
            raise CheckFailedError(f"{cause} moves {name} by {100 * moved:.1f} points")
    return Remarked(fresh, differences, again, results)


class _FreshReplay(Replay):
    def __init__(self, artefact: Artefact, evidence: Evidence, workers: MathWorkers) -> None:
        super().__init__(artefact.plan, evidence)
        self.fresh: dict[Pair, bool | None] = {}
        self._workers = workers

    async def compare(self, pairs: Sequence[Pair]) -> list[bool | None]:
        found = self._workers.compare([(whole(first), whole(second)) for first, second in pairs])
        self.fresh |= zip(pairs, found, strict=True)
        return found


def _scores(report: Report) -> Iterator[tuple[str, Interval]]:
    yield from (("the swarm's score", report.swarm), ("uplift", report.uplift), ("uplift", report.uplift_answered))
    yield from ((f"the score of `{member.id}`", member.score) for member in report.members)
    rivals = report.best_constant, report.prior_alone, report.control and report.control.score
    yield from (("a rival's score", rival) for rival in rivals if rival)
    if report.control:
        yield "the lead over the control", report.control.difference
    for level in (level for fault in report.faults for level in fault.levels):
        yield from (("a score under faults", score) for score in (level.score, level.single_score))
