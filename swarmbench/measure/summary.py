"""What every method shares: list every column, resample them once, then estimate."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import Literal, get_args

import numpy as np
from msgspec.structs import asdict

from swarmbench.arrays import NO_ANSWER, Mask
from swarmbench.measure import estimators, power
from swarmbench.measure.bootstrap import TAIL, Columns, Sums, resample
from swarmbench.measure.estimators import Interval
from swarmbench.measure.independence import Independence
from swarmbench.measure.leads import credited, score_columns, silent_columns, stream_for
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
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play import calibration
from swarmbench.play.results import FaultArms, Results, Rival
from swarmbench.play.script import OWN_PROMPTS
from swarmbench.protocols.budget import UNITS, Bill
from swarmbench.protocols.poll import Measure

_HARDLY_EVER = 0.05
_NATURAL_BOUNDS = {"share": (0, 1), "difference": (-1, 1)}


class Summary:
    def __init__(
        self,
        plan: Plan,
        results: Results,
        outcomes: Mapping[str, Mask],
        more_columns: Mapping[Hashable, Columns],
        *,
        n_eff_skips_missing: bool,
        tail: int = TAIL,
    ) -> None:
        self.plan, self.results, self._outcomes = plan, results, outcomes
        self.ids = [rival.id for rival in results.rivals]
        self.units = np.array(results.measured.units())
        marks = self.marks = {
            "alone": (
                np.stack([arm.scores for arm in results.members]),
                np.stack([arm.missing for arm in results.members]),
            )
        }
        if results.last_ballots:
            marks["ballots"] = results.last_ballots
        self.headline_n_eff, stream = list(marks)[-1], stream_for(plan)
        self.independence = {
            name: Independence(scores, self.units, plan.seed, missing if n_eff_skips_missing else None, stream)
            for name, (scores, missing) in marks.items()
        }
        self.measures = self._list_measures()
        self.sums = resample({**self._list_columns(), **more_columns}, self.units, plan.seed, tail, stream)

    def _list_measures(self) -> dict[Hashable, dict[str, Measure]]:
        """Groups of plain means, without those that are unknown or apply to no item."""
        results = self.results
        groups: dict[Hashable, dict[str, Measure]] = {
            "swarm": results.swarm.measures,
            "swarm cost": _bill(results.swarm.meter.spent),
        }
        groups |= {("cost", rival.id): _bill(rival.cost) for rival in results.rivals}
        groups |= {("role cost", role.id): _bill(role.cost) for role in results.roles}
        for position, fault in enumerate(results.faults):
            groups |= {("level", position, level): measures for level, measures in enumerate(fault.measures)}
        if results.control:
            groups["control cost"] = _bill(results.control.arm.meter.spent)
        return {
            group: {name: measure for name, measure in measures.items() if _is_known(measure)}
            for group, measures in groups.items()
        }

    def _list_columns(self) -> dict[Hashable, Columns]:
        results = self.results
        columns = score_columns(results) | {"outcomes": np.stack(list(self._outcomes.values()))}
        for independence in self.independence.values():
            columns |= independence.columns()
        columns |= silent_columns(results)
        for position, fault in enumerate(results.faults):
            columns["faulted swarm", position] = fault.swarm
            columns["faulted single", position] = fault.single
        for group, measures in self.measures.items():
            for name, (values, _, where) in measures.items():
                columns["measure", group, name] = values if where is None else np.stack([values * where, where])
        return columns

    def report(
        self,
        split: Split,
        uplift: Interval,
        best: int,
        uplift_answered: Interval,
        holds: Mapping[Caveat, bool],
        lead: Callable[[str], Interval],
    ) -> Report:
        """All but the sentence, given what a method decides: uplift, its own caveats, and the lead over a rival."""
        plan, results, sums = self.plan, self.results, self.sums
        members = list(map(self._member, results.rivals, estimators.means(sums["members"])))
        verdict, n_eff = estimators.verdict(uplift), {name: self.n_eff(name) for name in self.independence}
        leads: dict[str, Interval] = {rival: lead(rival) for rival in ("constant", "control", "prior") if rival in sums}
        holds = {**self._caveats(leads), **holds}
        listed, repeats = list(plan.rivals), plan.repeats or 1
        items, held_out = len(self.units) // repeats, len(calibration.part(split, plan.protocol.held_out)[0]) // repeats
        return Report(
            verdict=verdict,
            sentence="",
            caveats=[caveat for caveat in get_args(Caveat) if holds.get(caveat)],
            items=items,
            units=int(self.units.max()) + 1,
            calibration=Calibration(held_out, results.learnt) if plan.protocol.held_out else None,
            swarm=estimators.mean(sums["swarm"]),
            best_single=BestSingle(**asdict(members[best].score), member=self.ids[best]),
            uplift=uplift,
            uplift_answered=uplift_answered,
            n_eff=n_eff[self.headline_n_eff],
            n_eff_alone=n_eff["alone"],
            n_eff_ballots=n_eff.get("ballots"),
            best_constant=results.constant
            and Constant(**asdict(estimators.mean(sums["constant"])), answer=results.constant[0]),
            control=results.control
            and Control(
                results.control.rival.id,
                estimators.mean(sums["control"]),
                leads["control"],
                self.cost("control cost"),
            ),
            prior_alone=estimators.mean(sums["prior"]) if "prior" in sums else None,
            outlook=power.outlook(uplift, items) if verdict == "no_benefit" else None,
            members=sorted(members, key=lambda member: listed.index(member.id)),
            outcomes=Outcomes(**dict(zip(self._outcomes, estimators.means(sums["outcomes"]), strict=True))),
            measures=self._means("swarm"),
            cost=Costs(self.cost("swarm cost"), members[best].cost),
            faults=[self._fault(position, fault) for position, fault in enumerate(results.faults)],
        )

    def n_eff(self, name: str, only: Mask | None = None) -> Interval:
        return self.independence[name].n_eff(self.sums, only)

    def uplift_answered(self, margin: float = 0) -> Interval:
        return estimators.uplift(self.sums["swarm"], credited(self.sums, self.results, "silent"), self.ids, margin)[0]

    def plain_lead(self, rival: str) -> Interval:
        return estimators.difference(self.sums["swarm"], self.sums[rival])

    def _caveats(self, leads: Mapping[str, Interval]) -> dict[Caveat, bool]:
        matched = {rival for rival, lead in leads.items() if lead.low <= 0}
        return {
            "no_better_than_constant": "constant" in matched,
            "no_better_than_control": "control" in matched,
            "no_better_than_prior": "prior" in matched,
            "quoted_phrases": self.plan.protocol.talks and self.results.measured.scoring == "contains",
            "few_units": power.effective_units(self.units) < power.ENOUGH_UNITS,
            "arms_may_differ": self._may_arms_differ(),
            "scores_as_given": bool(self.results.book.given_scores or self.results.takes_given_scores),
            "members_left_out": bool(self.plan.left_out),
            "exploratory": self.plan.exploratory,
        }

    def _may_arms_differ(self) -> bool:
        """A swarm from elsewhere may have prompts or tools that help, unless its models were tried alone with some."""
        plan = self.plan
        if not plan.outsider:
            own_prompts = self.results.swarm.measures.get(OWN_PROMPTS)
            return plan.coached or plan.protocol.guides_members or bool(own_prompts and own_prompts.values.any())
        if not plan.outsider.relays:
            return not (plan.outsider.runs_program and all(member.runs_program for member in plan.everyone))
        return not all(member.runs_program or member.id in self.results.tools_for for member in plan.everyone)

    def _member(self, rival: Rival, score: Interval) -> MemberResult:
        extreme: Literal["hardly ever right", "hardly ever wrong"] | None = None
        if not _HARDLY_EVER <= score.value <= 1 - _HARDLY_EVER:
            extreme = "hardly ever right" if score.value < _HARDLY_EVER else "hardly ever wrong"
        return MemberResult(
            id=rival.id,
            baseline=all(arm.member in self.plan.baselines for arm in rival.seats),
            source="called" if rival.member.model else "imported",
            score=score,
            no_answer=sum(int((arm.answers == NO_ANSWER).sum()) for arm in rival.seats),
            causes=dict(sorted(sum((Counter(arm.causes) for arm in rival.seats), Counter()).items())),
            extreme=extreme,
            cost=self.cost(("cost", rival.id)),
        )

    def _fault(self, position: int, fault: FaultArms) -> FaultResult:
        swarm, single = self.sums["faulted swarm", position], self.sums["faulted single", position]
        schedule = fault.schedule
        fractions = [count / len(self.plan.targets) for count in schedule.counts]
        measures = [self._means(("level", position, level)) for level in range(len(fractions))]
        return FaultResult(
            kind=schedule.kind,
            targets=schedule.targets,
            round=schedule.round,
            slope=estimators.slope(swarm, fractions),
            single_member=self.results.best_in_swarm.id,
            single_slope=estimators.slope(single, fractions),
            levels=list(map(Level, schedule.counts, estimators.means(swarm), estimators.means(single), measures)),
        )

    def cost(self, group: Hashable) -> Cost:
        means = {name: Interval(mean.value, mean.low, mean.high) for name, mean in self._means(group).items()}
        return Cost(means.get("calls"), means.get("tokens"), means.get("dollars"))

    def _means(self, group: Hashable) -> dict[str, Mean]:
        return {
            name: mean_of(measure, self.sums["measure", group, name]) for name, measure in self.measures[group].items()
        }


def mean_of(measure: Measure, sums: Sums) -> Mean:
    seen = measure.values if measure.where is None else measure.values[measure.where]
    # Where a mean has no natural bounds, the least and greatest values seen stand in.
    bounds = _NATURAL_BOUNDS.get(measure.unit) or (seen.min(), seen.max())
    mean = estimators.mean(sums if measure.where is None else estimators.among(sums), *bounds)
    return Mean(**asdict(mean), unit=measure.unit)


def _is_known(measure: Measure) -> bool:
    return not np.isnan(measure.values).any() and (measure.where is None or bool(measure.where.any()))


def _bill(cost: Bill) -> dict[str, Measure]:
    return {
        unit: Measure(amounts, "dollars" if unit == "dollars" else "number")
        for unit, amounts in zip(UNITS, cost, strict=True)
    }
