"""From the arms' scores to the report: list every column, resample them once, then estimate."""

from collections.abc import Hashable
from typing import Literal

import numpy as np
from msgspec.structs import asdict, replace

from swarmbench.arrays import NO_ANSWER, Floats
from swarmbench.measure import estimators, power
from swarmbench.measure.arms import Arms, FaultArms, SoloArm
from swarmbench.measure.bootstrap import Table, resample
from swarmbench.measure.estimators import Independence, Interval
from swarmbench.measure.report import (
    BestSingle,
    Caveat,
    Constant,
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
from swarmbench.measure.sheets import count_causes
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.protocols.protocol import Measure

ENOUGH_UNITS = 30  # the fewest at which the intervals' coverage is known
_HARDLY_EVER = 0.05


def summarise(plan: Plan, split: Split, arms: Arms) -> Report:
    report = _Summary(plan, split, arms).report()
    return replace(report, sentence=sentence(plan, split, report))


class _Summary:
    def __init__(self, plan: Plan, split: Split, arms: Arms) -> None:
        self.plan, self.arms = plan, arms
        self.units = np.array(split.units())
        self.independence = Independence(np.stack([arm.scores for arm in arms.members]))
        self.measures = dict(arms.swarm.decision.measures)
        if plan.budget:
            self.measures["budget_exhausted"] = Measure(arms.swarm.meter.exhausted, is_share=True)
        self.columns = self._list_columns()
        self.sums = resample(self.columns, self.units, plan.seed)

    def _list_columns(self) -> dict[Hashable, Table]:
        arms, swarm = self.arms, self.arms.swarm
        columns: dict[Hashable, Table] = {
            "swarm": swarm.scores,
            "members": np.stack([arm.scores for arm in arms.everyone]),
            "independence": self.independence.columns(),
            "constant": arms.constant[1],
            "outcomes": self._outcomes(),
        }
        for arm in arms.everyone:
            if (silent := arm.answers == NO_ANSWER).any():
                columns["swarm where silent", arm.member.id] = swarm.scores * silent
        for position, fault in enumerate(arms.faults):
            columns["faulted swarm", position] = fault.swarm
            columns["faulted single", position] = fault.single
        amounts = {("measure", name): measure.values for name, measure in self.measures.items()}
        amounts["calls", ""] = swarm.meter.calls
        for owner, cost in [("", swarm.meter.spent), *((arm.member.id, arm.cost) for arm in arms.everyone)]:
            amounts["tokens", owner], amounts["dollars", owner] = cost
        return columns | {name: values for name, values in amounts.items() if not np.isnan(values).any()}

    def _outcomes(self) -> Table:
        decision, scores = self.arms.swarm.decision, self.arms.swarm.scores
        answers = (decision.answers != NO_ANSWER).sum(axis=0)
        ballots = decision.answers if decision.ballots is None else decision.ballots
        dissent = ((ballots != NO_ANSWER) & (ballots != ballots.max(axis=0))).any(axis=0)
        decided = answers == 1
        return np.stack([decided & (scores == 1), decided & (scores < 1), answers > 1, answers == 0, dissent])

    def report(self) -> Report:
        arms, sums = self.arms, self.sums
        ids = [arm.member.id for arm in arms.everyone]
        members = list(map(self._member, arms.everyone, estimators.means(sums["members"])))
        uplift, best = estimators.uplift(sums["swarm"], sums["members"], ids)
        uplift_answered = self._uplift_answered(ids)
        verdict = estimators.verdict(uplift)
        listed = [member.id for member in self.plan.everyone]
        return Report(
            verdict=verdict,
            sentence="",
            caveats=self._caveats(uplift, uplift_answered),
            items=len(self.units),
            units=int(self.units.max()) + 1,
            swarm=estimators.mean(sums["swarm"]),
            best_single=BestSingle(**asdict(members[best].score), member=ids[best]),
            uplift=uplift,
            uplift_answered=uplift_answered,
            n_eff=self.independence.n_eff(sums["independence"]),
            best_constant=Constant(**asdict(estimators.mean(sums["constant"])), answer=arms.constant[0]),
            outlook=power.outlook(uplift, len(self.units)) if verdict == "no_benefit" else None,
            members=sorted(members, key=lambda member: listed.index(member.id)),
            outcomes=Outcomes(*estimators.means(sums["outcomes"])),
            measures={name: self._measure(name, measure) for name, measure in self.measures.items()},
            cost=Costs(self._cost("", self._amount(("calls", ""))), members[best].cost),
            faults=[self._fault(position, fault) for position, fault in enumerate(arms.faults)],
        )

    def _uplift_answered(self, ids: list[str]) -> Interval:
        """Uplift once each member is given the swarm's score wherever it had no answer."""
        filled: Floats = self.sums["members"].of.astype(float)
        for column, member in enumerate(ids):
            if borrowed := self.sums.get(("swarm where silent", member)):
                filled[:, [column]] += borrowed.of
        return estimators.uplift(self.sums["swarm"], self.sums["members"].over(filled), ids)[0]

    def _caveats(self, uplift: Interval, uplift_answered: Interval) -> list[Caveat]:
        # A few large clusters count for less than their number.
        effective_units = len(self.units) ** 2 / (np.bincount(self.units) ** 2).sum()
        holds: dict[Caveat, bool] = {
            "missing_answers": uplift_answered.low <= 0 < uplift.low,
            "no_better_than_constant": estimators.difference(self.sums["swarm"], self.sums["constant"]).low <= 0,
            "few_units": effective_units < ENOUGH_UNITS,
            "members_left_out": bool(self.plan.left_out),
            "exploratory": self.plan.exploratory,
        }
        return [caveat for caveat in holds if holds[caveat]]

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
            causes=count_causes(arm.sheet),
            extreme=extreme,
            cost=self._cost(arm.member.id, calls=Interval(1.0, 1.0, 1.0)),
        )

    def _fault(self, position: int, fault: FaultArms) -> FaultResult:
        swarm, single = self.sums["faulted swarm", position], self.sums["faulted single", position]
        counts = fault.schedule.counts
        fractions = [count / len(self.plan.members) for count in counts]
        return FaultResult(
            kind=fault.schedule.kind,
            targets=fault.schedule.targets,
            slope=estimators.slope(swarm, fractions),
            single_member=self.arms.best_in_swarm.member.id,
            single_slope=estimators.slope(single, fractions),
            levels=list(map(Level, counts, estimators.means(swarm), estimators.means(single))),
        )

    def _cost(self, owner: str, calls: Interval) -> Cost:
        names = (("tokens", owner), ("dollars", owner))
        return Cost(calls, *(self._amount(name) if name in self.sums else None for name in names))

    def _measure(self, name: str, measure: Measure) -> Mean:
        key = "measure", name
        mean = estimators.mean(self.sums[key]) if measure.is_share else self._amount(key)
        return Mean(**asdict(mean), is_share=measure.is_share)

    def _amount(self, name: Hashable) -> Interval:
        """A mean with no natural bounds, for which the least and greatest values seen stand in."""
        return estimators.mean(self.sums[name], self.columns[name].min(), self.columns[name].max())
