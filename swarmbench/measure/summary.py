"""From the arms' scores to the report: list every column, resample them once, then estimate."""

from collections.abc import Hashable
from typing import Literal

import numpy as np
from msgspec.structs import asdict, replace

from swarmbench.arrays import NO_ANSWER, Floats
from swarmbench.measure import estimators, power
from swarmbench.measure.bootstrap import Sums, Table, resample
from swarmbench.measure.estimators import Interval
from swarmbench.measure.independence import Independence
from swarmbench.measure.report import (
    BestSingle,
    Calibration,
    Caveat,
    Constant,
    Control,
    Cost,
    Costs,
    FaultResult,
    Level,
    Mean,
    MemberResult,
    Outcomes,
    Report,
)
from swarmbench.measure.sentence import sentence
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play.results import FaultArms, Results, SoloArm
from swarmbench.protocols.poll import Measure

_HARDLY_EVER = 0.05
_NATURAL_BOUNDS = {"share": (0, 1), "difference": (-1, 1)}


def summarise(plan: Plan, split: Split, results: Results) -> Report:
    report = _Summary(plan, results).report(held_out=len(split.items) - len(results.positions))
    return replace(report, sentence=sentence(plan, split, report))


class _Summary:
    def __init__(self, plan: Plan, results: Results) -> None:
        self.plan, self.results = plan, results
        self.units = np.array(results.measured.units())
        alone = np.stack([arm.scores for arm in results.members])
        self.independence = {"alone": Independence(alone, self.units, plan.seed)}
        if results.ballot_scores is not None:
            self.independence["ballots"] = Independence(results.ballot_scores, self.units, plan.seed)
        self.measures = self._list_measures()
        self.sums = resample(self._list_columns(), self.units, plan.seed)

    def _list_measures(self) -> dict[Hashable, dict[str, Measure]]:
        """Groups of plain means, without those that are unknown or apply to no item."""
        results = self.results
        groups: dict[Hashable, dict[str, Measure]] = {
            "swarm": results.swarm.measures,
            "swarm cost": _bill(results.swarm.meter.calls, results.swarm.meter.spent),
        }
        groups |= {("cost", arm.member.id): _bill(arm.calls, arm.cost) for arm in results.everyone}
        for position, fault in enumerate(results.faults):
            groups |= {("level", position, level): measures for level, measures in enumerate(fault.measures)}
        if results.control:
            groups["control cost"] = _bill(results.control[1].meter.calls, results.control[1].meter.spent)
        return {
            group: {name: measure for name, measure in measures.items() if _is_known(measure)}
            for group, measures in groups.items()
        }

    def _list_columns(self) -> dict[Hashable, Table]:
        results, swarm = self.results, self.results.swarm
        columns: dict[Hashable, Table] = {
            "swarm": swarm.scores,
            "members": np.stack([arm.scores for arm in results.everyone]),
            "outcomes": np.stack(list(swarm.outcomes().values())),
        }
        columns |= {("n_eff", name): independence.columns() for name, independence in self.independence.items()}
        if results.constant:
            columns["constant"] = results.constant[1]
        if results.prior_scores is not None:
            columns["prior"] = results.prior_scores
        if results.control:
            columns["control"] = results.control[1].scores
        for arm in results.everyone:
            if (silent := arm.answers == NO_ANSWER).any():
                columns["swarm where silent", arm.member.id] = swarm.scores * silent
        for position, fault in enumerate(results.faults):
            columns["faulted swarm", position] = fault.swarm
            columns["faulted single", position] = fault.single
        for group, measures in self.measures.items():
            for name, (values, _, where) in measures.items():
                columns["measure", group, name] = values if where is None else np.stack([values * where, where])
        return columns

    def report(self, held_out: int) -> Report:
        results, sums = self.results, self.sums
        ids = [arm.member.id for arm in results.everyone]
        members = list(map(self._member, results.everyone, estimators.means(sums["members"])))
        uplift, best = estimators.uplift(sums["swarm"], sums["members"], ids)
        uplift_answered = self._uplift_answered(ids)
        verdict, control = estimators.verdict(uplift), self._control()
        n_eff = {name: independence.n_eff(sums["n_eff", name]) for name, independence in self.independence.items()}
        listed = [member.id for member in self.plan.everyone]
        return Report(
            verdict=verdict,
            sentence="",
            caveats=self._caveats(uplift, uplift_answered),
            items=len(self.units),
            units=int(self.units.max()) + 1,
            calibration=Calibration(held_out, results.learnt) if self.plan.protocol.held_out else None,
            swarm=estimators.mean(sums["swarm"]),
            best_single=BestSingle(**asdict(members[best].score), member=ids[best]),
            uplift=uplift,
            uplift_answered=uplift_answered,
            n_eff=n_eff.get("ballots", n_eff["alone"]),
            n_eff_alone=n_eff["alone"],
            n_eff_ballots=n_eff.get("ballots"),
            best_constant=results.constant
            and Constant(**asdict(estimators.mean(sums["constant"])), answer=results.constant[0]),
            control=control,
            prior_alone=estimators.mean(sums["prior"]) if "prior" in sums else None,
            outlook=power.outlook(uplift, len(self.units)) if verdict == "no_benefit" else None,
            members=sorted(members, key=lambda member: listed.index(member.id)),
            outcomes=Outcomes(*estimators.means(sums["outcomes"])),
            measures=self._means("swarm"),
            cost=Costs(self._cost("swarm cost"), members[best].cost),
            faults=[self._fault(position, fault) for position, fault in enumerate(results.faults)],
        )

    def _uplift_answered(self, ids: list[str]) -> Interval:
        """Uplift once each member is given the swarm's score wherever it had no answer."""
        filled: Floats = self.sums["members"].of.astype(float)
        for column, member in enumerate(ids):
            if borrowed := self.sums.get(("swarm where silent", member)):
                filled[:, [column]] += borrowed.of
        return estimators.uplift(self.sums["swarm"], self.sums["members"].over(filled), ids)[0]

    def _caveats(self, uplift: Interval, uplift_answered: Interval) -> list[Caveat]:
        holds: dict[Caveat, bool] = {
            "missing_answers": uplift_answered.low <= 0 < uplift.low,
            "no_better_than_constant": self._is_matched_by("constant"),
            "no_better_than_control": self._is_matched_by("control"),
            "no_better_than_prior": self._is_matched_by("prior"),
            "quoted_phrases": self.plan.protocol.talks and self.results.measured.scoring == "contains",
            "few_units": power.effective_units(self.units) < power.ENOUGH_UNITS,
            "arms_may_differ": self.plan.arms_may_differ,
            "scores_as_given": bool(self.results.book.given_scores),
            "members_left_out": bool(self.plan.left_out),
            "members_unused": self.results.members_unused,
            "exploratory": self.plan.exploratory,
        }
        return [caveat for caveat in holds if holds[caveat]]

    def _is_matched_by(self, rival: str) -> bool:
        return rival in self.sums and estimators.difference(self.sums["swarm"], self.sums[rival]).low <= 0

    def _member(self, arm: SoloArm, score: Interval) -> MemberResult:
        extreme: Literal["hardly ever right", "hardly ever wrong"] | None = None
        if not _HARDLY_EVER <= score.value <= 1 - _HARDLY_EVER:
            extreme = "hardly ever right" if score.value < _HARDLY_EVER else "hardly ever wrong"
        return MemberResult(
            id=arm.member.id,
            baseline=arm.member in self.plan.baselines,
            source="called" if arm.member.model else "imported",
            score=score,
            no_answer=int((arm.answers == NO_ANSWER).sum()),
            causes=arm.causes,
            extreme=extreme,
            cost=self._cost(("cost", arm.member.id)),
        )

    def _control(self) -> Control | None:
        if self.results.control is None:
            return None
        return Control(
            member=self.results.control[0].id,
            score=estimators.mean(self.sums["control"]),
            difference=estimators.difference(self.sums["swarm"], self.sums["control"]),
            cost=self._cost("control cost"),
        )

    def _fault(self, position: int, fault: FaultArms) -> FaultResult:
        swarm, single = self.sums["faulted swarm", position], self.sums["faulted single", position]
        schedule = fault.schedule
        fractions = [count / len(self.plan.members) for count in schedule.counts]
        measures = [self._means(("level", position, level)) for level in range(len(fractions))]
        return FaultResult(
            kind=schedule.kind,
            targets=schedule.targets,
            round=schedule.round,
            slope=estimators.slope(swarm, fractions),
            single_member=self.results.best_in_swarm.member.id,
            single_slope=estimators.slope(single, fractions),
            levels=list(map(Level, schedule.counts, estimators.means(swarm), estimators.means(single), measures)),
        )

    def _cost(self, group: Hashable) -> Cost:
        means = {name: Interval(mean.value, mean.low, mean.high) for name, mean in self._means(group).items()}
        return Cost(means.get("calls"), means.get("tokens"), means.get("dollars"))

    def _means(self, group: Hashable) -> dict[str, Mean]:
        return {
            name: _mean(measure, self.sums["measure", group, name]) for name, measure in self.measures[group].items()
        }


def _mean(measure: Measure, sums: Sums) -> Mean:
    seen = measure.values if measure.where is None else measure.values[measure.where]
    # Where a mean has no natural bounds, the least and greatest values seen stand in.
    bounds = _NATURAL_BOUNDS.get(measure.unit) or (seen.min(), seen.max())
    mean = estimators.mean(sums if measure.where is None else estimators.among(sums), *bounds)
    return Mean(**asdict(mean), unit=measure.unit)


def _is_known(measure: Measure) -> bool:
    return not np.isnan(measure.values).any() and (measure.where is None or bool(measure.where.any()))


def _bill(calls: Floats, cost: Floats) -> dict[str, Measure]:
    return {"calls": Measure(calls), "tokens": Measure(cost[0]), "dollars": Measure(cost[1], "dollars")}
