"""Method 2. A missing answer is unknown, so it can neither make a benefit nor pass for independence.

docs/statistics.md gives it exactly.
"""

import numpy as np
from msgspec.structs import asdict, replace

from swarmbench.measure import estimators, wording
from swarmbench.measure.details import Details
from swarmbench.measure.estimators import Interval
from swarmbench.measure.leads import Leads, credit_columns, hold_together, tail_for
from swarmbench.measure.report import Caveat, Informed, Marking, Missing, Report
from swarmbench.measure.summary import Summary
from swarmbench.measure.wording_2 import wording_for
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play.results import Results, Rival
from swarmbench.protocols.poll import Vote
from swarmbench.protocols.rules import TODAYS_RULES

_RULED = ("debate", "judge", "hypotheses", "handoff")  # the protocols that `Rules` bear on


def measure(plan: Plan, split: Split, results: Results) -> Report:
    report = _Method2(plan, results).report(split)
    return replace(report, sentence=wording.sentence(plan, split, report, wording_for(plan, split, report)))


class _Method2:
    def __init__(self, plan: Plan, results: Results) -> None:
        self.plan, self.results, self.details = plan, results, Details(plan, results)
        columns = credit_columns(results) | self.details.columns
        outcomes, tail = results.swarm.outcomes(), tail_for(plan, results)
        self.summary = Summary(plan, results, outcomes, columns, n_eff_skips_missing=True, tail=tail)
        self.sums = self.summary.sums
        self.leads = Leads(results, self.sums, self.summary.units)

    def report(self, split: Split) -> Report:
        plan, results, summary = self.plan, self.results, self.summary
        uplift, best, as_wrong, lowest = self.leads.uplift()
        single, answered = results.rivals[best], summary.uplift_answered(self.leads.margin)
        control = self.leads.over("control") if results.control else None
        holds: dict[Caveat, bool] = {
            "missing_answers": uplift.low <= 0 < as_wrong.low and not results.only_swarm_writes,
            "single_wrote_nothing": results.only_swarm_writes,
            "single_crashed": answered.low <= 0 < uplift.low and any(each.runs_program for each in plan.everyone),
            "worse_than_control": control is not None and control.high < 0,
            **dict.fromkeys(caveats_on_a_benefit(plan, results, single), uplift.low > 0),
            "grader_is_member": _grades_itself(plan),
            "members_unused": bool(results.unused),
            "earlier_rules": plan.played_by != TODAYS_RULES and (plan.control or plan.protocol.name in _RULED),
            "pointwise": plan.study is not None and not hold_together(plan.study.cells),
        }
        report = summary.report(split, uplift, best, answered, holds, self.leads.over)
        fails_over = plan.protocol.fails_over and plan.played_by.single_fails_over
        report = replace(
            report,
            verdict="no_benefit" if holds["pointwise"] else report.verdict,
            gain_on_unanswered=estimators.mean(self.sums["missing", single.id]),
            missing=_missing(results.rivals[lowest], as_wrong) if holds["missing_answers"] else None,
            n_eff_informed=self._n_eff_without_guessers(),
            unused_members=results.unused,
            marking=self._marking(),
            faults=[replace(fault, single_fails_over=fails_over and fault.kind == "drop") for fault in report.faults],
            stopped=results.stopped,
        )
        return self.details.added_to(report, summary)

    def _n_eff_without_guessers(self) -> Informed | None:
        """Members who guess err independently of everyone, and so raise n_eff while they add nothing."""
        if "constant" not in self.sums:
            return None
        members, constant = self.sums["members"], self.sums["constant"]
        columns = {arm.id: column for column, rival in enumerate(self.results.rivals) for arm in rival.seats}
        seats = [arm.id for arm in self.results.members]
        counted_in = self.plan.protocol.revisers(seats) or seats
        leads = (
            estimators.difference(members.over(members.of[:, [columns[name]]]), constant, self.leads.margin)
            for name in counted_in
        )
        informed = np.array([lead.low > 0 for lead in leads])
        if informed.all():
            return None
        without = [name for name, is_informed in zip(counted_in, informed, strict=True) if not is_informed]
        return Informed(**asdict(self.summary.n_eff(self.summary.headline_n_eff, only=informed)), without=without)

    def _marking(self) -> Marking | None:
        scorer, given = self.results.marker.scorer, self.results.given
        if not (scorer or given):
            return None
        own = scorer.name if scorer else "matching"
        return Marking(
            by="given scores" if self.results.takes_given_scores else own,
            answers=len(scorer.marks) if scorer else 0,
            timed_out=scorer.timed_out if scorer else 0,
            given_scores=given.scores if given else 0,
            disagreeing=given.disagreeing if given else None,
        )


def caveats_on_a_benefit(plan: Plan, results: Results, best: Rival) -> list[Caveat]:
    """Those that follow from the plan, and matter only if the swarm is ahead."""
    holds: dict[Caveat, bool] = {
        "hot_samples": any(_is_weakened(plan, rival) for rival in results.rivals),
        "no_control": _wants_a_control(plan, best.member),
    }
    return [caveat for caveat in holds if holds[caveat]]


def _wants_a_control(plan: Plan, best: Member) -> bool:
    if plan.control or (plan.outsider and not plan.outsider.relays) or not best.can_be_sampled:
        return False
    # A plain vote of that member's own samples is what the control would be.
    is_plain_vote = isinstance(plan.protocol, Vote) and not plan.gate
    return not (is_plain_vote and all(other.sameness == best.sameness for other in plan.members))


def _is_weakened(plan: Plan, rival: Rival) -> bool:
    """Whether it is samples at a temperature, and nobody gives that model's greedy or default answer."""
    model = rival.member
    alike = (each for each in plan.everyone if (each.model, each.system) == (model.model, model.system))
    return len(rival.seats) > 1 and all(each.temperature_sent for each in alike)


def _missing(rival: Rival, as_wrong: Interval) -> Missing:
    return Missing(rival.id, int(np.count_nonzero(rival.mean(lambda arm: arm.missing))), as_wrong)


def _grades_itself(plan: Plan) -> bool:
    """One model may be reached through several providers, and a recorded member is known only by its id."""
    names = [(each.model or each.sample_of or each.id).rpartition("/")[2].casefold() for each in plan.parties]
    return plan.grader is not None and names[-1] in names[:-1]
