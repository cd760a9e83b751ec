"""Two artefacts on one split: how B differs from A, paired item by item. docs/ci.md derives the intervals."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from swarmbench.analysis.paired_costs import CostChanges, PairedCosts, Spending
from swarmbench.analysis.requirements import Finding, insist
from swarmbench.analysis.rerun import Overlap, overlaps, plan_changes
from swarmbench.arrays import Floats, Ints
from swarmbench.attest.verification import Verified
from swarmbench.errors import CheckFailedError, InputError
from swarmbench.measure import estimators
from swarmbench.measure.bootstrap import Sums, resample
from swarmbench.measure.estimators import CONTENDERS, NOISE, Interval
from swarmbench.measure.leads import margin_for, tail_for
from swarmbench.measure.report import BestSingle, Caveat, Cost, Costs
from swarmbench.play.looks import Stop
from swarmbench.protocols.budget import UNITS, Bill
from swarmbench.schema import Record

_SEED = 1  # neither run's own, so that swapping the two only changes the sign


class MemberDifference(Record, frozen=True):
    id: str
    score: Interval


class ScoreDifferences(Record, frozen=True):
    swarm: Interval
    best_single: Interval
    uplift: Interval
    members: list[MemberDifference]  # those with the same id in both


class Differences(ScoreDifferences, frozen=True):
    """B minus A."""

    cost: CostChanges


class RunScores(NamedTuple):
    swarm: Floats  # [items]
    members: dict[str, Floats]


class _Paired:
    """One run on the items that both measured. An item's figure is the mean of its repeats."""

    def __init__(self, verified: Verified, other: Verified) -> None:
        self._results, self._report = verified.results, verified.artefact.report
        self._repeats = verified.artefact.plan.repeats or 1
        self.places = np.flatnonzero(np.isin(_positions(verified), _positions(other)))

    def units(self) -> Ints:
        return np.array(self._results.measured.part((self.places * self._repeats).tolist()).units())

    def scores(self) -> RunScores:
        members = {rival.id: self._by_item(rival.scores) for rival in self._results.rivals}
        return RunScores(self._by_item(self._results.swarm.scores), members)

    def swarm(self) -> Spending:
        return self._spending(self._results.swarm.meter.spent, self._results.swarm.scores, self._report.cost.swarm)

    def best_single(self) -> Spending:
        best = next(rival for rival in self._results.rivals if rival.id == self._report.best_single.member)
        return self._spending(best.cost, best.scores, self._report.cost.best_single)

    def _spending(self, bill: Bill, scores: Floats, reported: Cost) -> Spending:
        is_known = np.array([[bool(getattr(reported, unit))] for unit in UNITS])
        return Spending(np.where(is_known, self._by_item(bill), np.nan), self._by_item(scores))

    def _by_item(self, rows: Floats) -> Floats:
        means: Floats = rows.reshape(*rows.shape[:-1], -1, self._repeats).mean(axis=-1)
        return means[..., self.places]


def _positions(verified: Verified) -> Ints:
    """Of its measured items, in the split without repeats."""
    repeats = verified.artefact.plan.repeats or 1
    positions: Ints = np.asarray(verified.results.positions)[::repeats] // repeats
    return positions


def differences(a: RunScores, b: RunScores, units: Ints) -> ScoreDifferences:
    """Estimate B minus A, paired on the same resamples."""
    return _differences(a, b, resample(_score_columns(a, b), units, _SEED))


def _score_columns(a: RunScores, b: RunScores) -> dict[Hashable, Floats]:
    return {name: np.stack([side.swarm, *side.members.values()]) for name, side in (("a", a), ("b", b))}


def _differences(a: RunScores, b: RunScores, sums: Mapping[Hashable, Sums], margin: float = 0) -> ScoreDifferences:
    (swarm_a, *members_a), (swarm_b, *members_b) = (sums[side].of.T.astype(float) for side in "ab")
    draws = sums["a"]
    best_a, best_b = (_contenders(np.array(members), draws.tail) for members in (members_a, members_b))
    by_id = dict(zip(a.members, members_a, strict=True))

    def paired(before: Floats, after: Floats) -> Interval:
        return estimators.difference(draws.over(after[:, None]), draws.over(before[:, None]), margin)

    return ScoreDifferences(
        swarm=paired(swarm_a, swarm_b),
        best_single=_whichever_is_best(best_a, best_b, draws, 1, margin),
        uplift=_whichever_is_best(swarm_a - best_a, swarm_b - best_b, draws, 2, margin),
        members=[
            MemberDifference(name, paired(by_id[name], member))
            for name, member in zip(b.members, members_b, strict=True)
            if name in by_id
        ],
    )


def _contenders(members: Floats, tail: int) -> Floats:
    """Of sums [members, resamples], the best member's first, and then those of any that sometimes matches it."""
    ranked = members[np.argsort(-members[:, 0], kind="stable")]
    contenders: Floats = ranked[(ranked[:, 1:] >= ranked[0, 1:] - NOISE).sum(axis=1) >= tail * CONTENDERS]
    return contenders


def _whichever_is_best(a: Floats, b: Floats, sums: Sums, reach: float, margin: float) -> Interval:
    """The difference between the first rows, with bounds that allow for any pair of rows being the true one.

    Taking the winners as given would ignore that they were picked for their luck on these very items.
    """
    drawn = sums.drawn[:, 0]
    errors_a, errors_b = (side - side[:, :1] / drawn[0] * drawn for side in (a, b))
    expected = (b[0, 0] - a[0, 0]) / drawn[0] * drawn
    least = expected + errors_b.min(axis=0) - errors_a.max(axis=0)
    most = expected + errors_b.max(axis=0) - errors_a.min(axis=0)
    lower, upper = estimators.means(sums.over(np.stack([least, most], axis=1)), -reach, reach)
    return estimators.interval(lower.value, max(lower.low - margin, -reach), min(upper.high + margin, reach))


class Side(Record, frozen=True):
    """One artefact, with its own figures on all the items that it measured."""

    artefact: str
    name: str
    digest: str
    signer: str
    items: int
    units: int
    repeats: int
    stopped: Stop | None  # under --stop-early
    swarm: Interval
    best_single: BestSingle
    uplift: Interval
    uplift_answered: Interval
    cost: Costs
    caveats: list[Caveat]


class Comparison(Record, frozen=True):
    split: str
    items: int  # that both measured
    units: int
    stopped: Stop | None  # why the first to stop early did so
    a: Side
    b: Side
    direction: str
    difference: Differences
    ratio: CostChanges  # B over A
    plan_changes: list[str]
    rerun: list[Overlap] | None  # null unless both ran one plan


def compare(a: Verified, b: Verified, *, not_a_rerun: bool = False) -> Comparison:
    """Compare two verified artefacts on the items that both measured."""
    first, second = a.artefact, b.artefact
    if first.plan.split == second.plan.split and first.marked_by != second.marked_by:
        raise InputError(
            f"{a.path} and {b.path} were marked by different checkers or graders, so their scores cannot be compared; "
            "run one again with --reuse and the other's"
        )
    if first.plan.split != second.plan.split:
        raise InputError(
            f"{a.path} and {b.path} are on different splits ({first.plan.split[:19]} and {second.plan.split[:19]}), "
            "so their items cannot be paired; run both on one frozen split"
        )
    earlier, later = _Paired(a, b), _Paired(b, a)
    if not earlier.places.size:
        raise InputError(f"{a.path} and {b.path} measured no item in common; run both without --stop-early")
    units, scores = earlier.units(), (earlier.scores(), later.scores())
    swarm = PairedCosts("swarm", earlier.swarm(), later.swarm())
    single = PairedCosts("best single", earlier.best_single(), later.best_single())
    # A run stops where its luck is best or worst, so these items are held to the level of the look that chose them.
    tail = min(tail_for(first.plan, a.results), tail_for(second.plan, b.results))
    sums = resample(_score_columns(*scores) | swarm.columns | single.columns, units, _SEED, tail)
    cost, ratio = (
        CostChanges(**asdict(swarm.change(sums, as_ratio=way)), best_single=single.change(sums, as_ratio=way))
        for way in (False, True)
    )
    margin = max(margin_for(side.results, units) for side in (a, b))
    sides, changes = (_side(a), _side(b)), plan_changes(first, second)
    stops = (side.stopped for side in sorted(sides, key=lambda side: side.items) if side.stopped != "end")
    return Comparison(
        split=first.plan.split,
        items=len(units),
        units=int(units.max()) + 1,
        stopped=next(filter(None, stops), None),
        a=sides[0],
        b=sides[1],
        direction="b - a",
        difference=Differences(**asdict(_differences(*scores, sums, margin)), cost=cost),
        ratio=ratio,
        plan_changes=changes,
        rerun=None if changes else overlaps(first.report, second.report, first.plan, binding=not not_a_rerun),
    )


def conclude(comparison: Comparison, findings: Sequence[Finding]) -> None:
    """Raise if a rerun disagrees with the first run, or else if a requirement is not met."""
    a, b = comparison.a.artefact, comparison.b.artefact
    if apart := [metric.id for metric in comparison.rerun or () if metric.binding and not metric.overlap]:
        named = ", ".join(apart[:3])
        if len(apart) > 3:
            named += f" and {len(apart) - 3} more"
        raise CheckFailedError(
            f"{b}: reruns the plan of {a}, but their intervals do not overlap for {named}; "
            "look for a change in the models or their answers, or pass --not-a-rerun if you made one",
            comparison,
        )
    insist(findings, f"{b} against {a}", comparison)


def _side(verified: Verified) -> Side:
    report = verified.artefact.report
    return Side(
        artefact=str(verified.path),
        name=verified.artefact.plan.name,
        digest=verified.digest,
        signer=verified.signer,
        items=report.items,
        units=report.units,
        repeats=verified.artefact.plan.repeats or 1,
        stopped=report.stopped or None,
        swarm=report.swarm,
        best_single=report.best_single,
        uplift=report.uplift,
        uplift_answered=report.uplift_answered,
        cost=report.cost,
        caveats=report.caveats,
    )
