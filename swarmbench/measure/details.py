"""Method 2's figures beside the verdict: latency and cost, roles, and the score by samples, rounds and repeats."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from msgspec.structs import asdict, replace

from swarmbench.arrays import Codes, Floats
from swarmbench.measure import estimators, power
from swarmbench.measure.bootstrap import Columns, Sparse, Sums, resample
from swarmbench.measure.curve import curve
from swarmbench.measure.estimators import Interval, rounded
from swarmbench.measure.independence import Independence
from swarmbench.measure.leads import stream_for
from swarmbench.measure.repeats import all_pass
from swarmbench.measure.report import (
    AllPass,
    Cost,
    Costs,
    CurvePoint,
    FaultResult,
    Latency,
    MemberResult,
    Ratio,
    Repeats,
    Report,
    Role,
    Round,
    Without,
)
from swarmbench.measure.summary import Summary, mean_of
from swarmbench.plan.plan import Plan
from swarmbench.play.costs import telling_unit
from swarmbench.play.program import DIED_MEASURE
from swarmbench.play.results import Results, Rival, RoleArm, RoundArm, strongest_first
from swarmbench.protocols.budget import Bill

_Amounts = tuple[Sums, tuple[float, float]]  # with the least and the most that one item came to


class Details:
    """Its `columns` are resampled with a summary's, and `added_to` then makes figures of their sums."""

    def __init__(self, plan: Plan, results: Results) -> None:
        self._plan, self._results = plan, results
        self.columns = dict(self._list_columns())

    def _list_columns(self) -> Iterator[tuple[Hashable, Columns]]:
        results, swarm = self._results, self._results.swarm.scores
        yield "replies", results.swarm.meter.asks
        for role in results.roles:
            if role.overturned is not None and role.rescued is not None:
                turned = np.stack([role.overturned, role.rescued])
                yield ("turned", role.id), Sparse.of(turned, turned.sum(axis=0) > 0)
        for number, fault in enumerate(results.faults):
            if self._plan.outsider:
                died = [np.zeros_like(swarm), *(level[DIED_MEASURE].values for level in fault.measures[1:])]
                yield ("without crashes", number), np.where(died, swarm, fault.swarm)
        for fault in [each for each in results.faults if each.schedule.kind == "drop" and 1 in each.schedule.counts][
            :1
        ]:
            for target, alone in zip(self._plan.targets, fault.struck[0], strict=True):
                if alone.any() and len(self._plan.targets) > 1:
                    yield ("without", target), Sparse.of(np.stack([fault.swarm[1] - swarm, alone]), alone)
        if results.rounds:
            yield "rounds", np.stack([round.scores for round in results.rounds])
        if (
            sampled := next((rival for rival in strongest_first(results.rivals) if len(rival.seats) > 1), None)
        ) and not results.book.given_scores:
            yield "curve", curve(*self._ballots_and_marks(sampled))
        if self._plan.repeats:
            yield "all pass", self._all_pass([swarm])
            yield from (
                (("all pass", rival.id), self._all_pass([arm.scores for arm in rival.seats]))
                for rival in results.rivals
            )

    def _ballots_and_marks(self, rival: Rival) -> tuple[Codes, Floats]:
        ballots = np.stack([arm.ballots for arm in rival.seats])
        if self._results.takes_given_scores:
            return ballots, np.stack([arm.scores for arm in rival.seats])
        return ballots, self._results.marker.scores(ballots)

    def _all_pass(self, seats: Sequence[Floats]) -> Sparse:
        """An item's first repeat stands for them all."""
        repeats = self._plan.repeats or 1
        chances = np.mean([all_pass(scores.reshape(-1, repeats) == 1) for scores in seats], axis=0)
        return Sparse(np.arange(0, len(seats[0]), repeats), chances * repeats)

    def added_to(self, report: Report, summary: Summary) -> Report:
        self._summary, self._sums = summary, summary.sums
        results, sums = self._results, summary.sums
        columns = {rival.id: column for column, rival in enumerate(results.rivals)}
        members = [self._member(member, columns[member.id]) for member in report.members]
        best = results.rivals[columns[report.best_single.member]]
        control = report.control
        if control and results.control:
            cost = self._cost("control cost", results.control.arm.meter.spent, sums["control"])
            control = replace(control, cost=cost, matched_on=results.control.matched_on)
        return replace(
            report,
            members=members,
            control=control,
            cost=self._costs(best, next(member.cost for member in members if member.id == best.id)),
            faults=[self._fault(number, fault) for number, fault in enumerate(report.faults)],
            roles=list(map(self._role, results.roles)),
            without=[
                Without(target, estimators.mean(estimators.among(sums["without", target]), -1, 1))
                for target in self._plan.targets
                if ("without", target) in sums
            ],
            curve=[CurvePoint(*point) for point in self._numbered("curve")] or None,
            rounds=self._rounds() or None,
            all_pass=[AllPass(*point) for point in self._numbered("all pass")] or None,
            repeats=self._repeats(best, report.units),
        )

    def _numbered(self, columns: Hashable) -> list[tuple[int, Interval]]:
        return list(enumerate(estimators.means(self._sums[columns]), 1)) if columns in self._sums else []

    def _member(self, member: MemberResult, column: int) -> MemberResult:
        rival, scores = self._results.rivals[column], self._sums["members"]
        return replace(
            member,
            cost=self._cost(("cost", rival.id), rival.cost, scores.over(scores.of[:, [column]])),
            samples=len(rival.seats),
            all_pass=[AllPass(*point) for point in self._numbered(("all pass", rival.id))] or None,
        )

    def _costs(self, best: Rival, single: Cost) -> Costs:
        spent, groups = self._results.swarm.meter.spent, ("swarm cost", ("cost", best.id))
        unit, seconds = telling_unit(spent, best.cost), [self._amounts(group, "seconds") for group in groups]
        ratio = self._ratio(*(self._amounts(group, unit) for group in groups)) if unit else None
        swarm, replies = self._cost("swarm cost", spent, self._sums["swarm"]), self._results.swarm.meter.asks
        return Costs(
            swarm=replace(swarm, seconds=swarm.seconds and replace(swarm.seconds, ratio=self._ratio(*seconds))),
            best_single=single,
            ratio=Ratio(**asdict(ratio), unit=unit) if ratio and unit else None,
            replies=None
            if self._plan.outsider
            else estimators.mean(self._sums["replies"], replies.min(), replies.max()),
        )

    def _cost(self, group: Hashable, bill: Bill, scores: Sums | None) -> Cost:
        latency = per_right = None
        if seconds := self._summary.measures[group].get("seconds"):
            mean = mean_of(seconds, self._sums["measure", group, "seconds"])
            median, p95 = map(rounded, np.quantile(seconds.values, [0.5, 0.95]))
            latency = Latency(mean.value, mean.low, mean.high, median, p95)
        if (
            scores
            and (unit := telling_unit(bill))
            and (ratio := self._ratio(self._amounts(group, unit), (scores, (0, 1))))
        ):
            per_right = Ratio(**asdict(ratio), unit=unit)
        return replace(self._summary.cost(group), seconds=latency, per_right=per_right)

    def _amounts(self, group: Hashable, unit: str) -> _Amounts | None:
        if not (measure := self._summary.measures[group].get(unit)):
            return None
        return self._sums["measure", group, unit], (float(measure.values.min()), float(measure.values.max()))

    def _ratio(self, top: _Amounts | None, bottom: _Amounts | None) -> Interval | None:
        return estimators.ratio(*top, *bottom) if top and bottom and bottom[0].of[0, 0] > 0 else None

    def _role(self, role: RoleArm) -> Role:
        turned = self._sums.get(("turned", role.id))
        overturned, rescued = estimators.means(turned) if turned else (None, None)
        net = turned and estimators.difference(turned.over(turned.of[:, 1:]), turned.over(turned.of[:, :1]))
        return Role(role.id, self._cost(("role cost", role.id), role.cost, None), overturned, rescued, net)

    def _fault(self, number: int, fault: FaultResult) -> FaultResult:
        sums = self._sums.get(("without crashes", number))
        fractions = [level.count / len(self._plan.targets) for level in fault.levels]
        return replace(fault, slope_without_crashes=sums and estimators.slope(sums, fractions))

    def _rounds(self) -> list[Round]:
        scores = (score for _, score in self._numbered("rounds"))
        return [
            Round(arm.round, score, self._n_eff(arm)) for arm, score in zip(self._results.rounds, scores, strict=True)
        ]

    def _n_eff(self, round: RoundArm) -> Interval:
        """The first and last rounds' are mostly known already."""
        summary = self._summary
        for name, (marks, missing) in summary.marks.items():
            if np.array_equal(marks, round.marks) and np.array_equal(missing, round.missing):
                return summary.n_eff(name)
        seed, stream = self._plan.seed, stream_for(self._plan)
        independence = Independence(round.marks, summary.units, seed, round.missing, stream)
        sums = resample(independence.columns(), summary.units, seed, self._sums["swarm"].tail, stream)
        return independence.n_eff(sums)

    def _repeats(self, best: Rival, units: int) -> Repeats | None:
        if not (count := self._plan.repeats):
            return None
        return Repeats(count, *power.narrowing((self._results.swarm.scores - best.scores).reshape(-1, count), units))
