"""Method 2. A missing answer is unknown, so it can neither make a benefit nor pass for independence.

docs/statistics.md gives it exactly.
"""

from collections.abc import Hashable, Iterator

import numpy as np
from msgspec.structs import asdict, replace

from swarmbench.arrays import NO_ANSWER, Floats, Mask
from swarmbench.measure import estimators, wording
from swarmbench.measure.bootstrap import Sparse
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import bounds, counted, estimate, percent, plain, points
from swarmbench.measure.report import Caveat, Informed, Marking, Missing, Ratio, Report
from swarmbench.measure.summary import Summary
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play.costs import in_common_unit
from swarmbench.play.results import Results
from swarmbench.protocols.poll import Vote
from swarmbench.protocols.rules import TODAYS_RULES

_RULED = ("debate", "judge", "hypotheses", "handoff")  # the protocols that `Rules` bear on


def measure(plan: Plan, split: Split, results: Results) -> Report:
    report = _Method2(plan, results).report(split)
    return replace(
        report, sentence=wording.sentence(plan, split, report, _further_figures(report), list(_clauses(report)))
    )


class _Method2:
    def __init__(self, plan: Plan, results: Results) -> None:
        self.plan, self.results = plan, results
        swarm = results.swarm
        unanswered: dict[Hashable, Mask] = {("missing", arm.member.id): arm.missing for arm in results.everyone}
        if results.control:
            unanswered["missing", None] = (results.control.arm.answers == NO_ANSWER).all(axis=0)
        # The swarm's score on the items that a rival left unanswered.
        columns = {name: Sparse.of(swarm.scores, where) for name, where in unanswered.items()}
        self.summary = Summary(plan, results, swarm.outcomes(), columns, n_eff_skips_missing=True)
        self.sums = self.summary.sums
        self.margin = estimators.half_a_phantom(self.summary.units) if results.has_fractional_marks() else 0.0

    def report(self, split: Split) -> Report:
        plan, results, summary, swarm = self.plan, self.results, self.summary, self.sums["swarm"]
        as_wrong, best = estimators.uplift(swarm, self.sums["members"], summary.ids, self.margin)
        lows = estimators.lowest_leads(swarm, summary.credited("missing")) - self.margin
        uplift = estimators.with_low(as_wrong, lows.min())
        held_down_by = results.everyone[int(lows.round(12).argmin())] if uplift.low <= 0 < as_wrong.low else None

        control = self.lead("control") if results.control else None
        holds: dict[Caveat, bool] = {
            "missing_answers": held_down_by is not None,
            "worse_than_control": control is not None and control.high < 0,
            "no_control": uplift.low > 0 and self._wants_a_control(best),
            "grader_is_member": _grades_itself(plan),
            "members_unused": bool(results.unused),
            "earlier_rules": plan.played_by != TODAYS_RULES and (plan.control or plan.protocol.name in _RULED),
        }
        report = summary.report(split, uplift, best, summary.uplift_answered(self.margin), holds, self.lead)
        fails_over = plan.protocol.fails_over and plan.played_by.single_fails_over
        return replace(
            report,
            gain_on_unanswered=estimators.mean(self.sums["missing", summary.ids[best]]),
            missing=held_down_by and Missing(held_down_by.member.id, int(held_down_by.missing.sum()), as_wrong),
            n_eff_informed=self._n_eff_without_guessers(),
            unused_members=results.unused,
            marking=self._marking(),
            control=report.control
            and results.control
            and replace(report.control, matched_on=results.control.matched_on),
            cost=replace(report.cost, ratio=self._cost_ratio(best)),
            faults=[replace(fault, single_fails_over=fails_over and fault.kind == "drop") for fault in report.faults],
        )

    def lead(self, rival: str) -> Interval:
        """The swarm's paired lead over the constant, the prior or the control."""
        swarm, scores = self.sums["swarm"], self.sums[rival]
        lead = estimators.difference(swarm, scores, self.margin)
        if rival != "control":
            return lead
        credited = scores.over(np.add(scores.of, self.sums["missing", None].of, dtype=float))
        return estimators.with_low(lead, estimators.difference(swarm, credited, self.margin).low)

    def _wants_a_control(self, best: int) -> bool:
        plan, member = self.plan, self.results.everyone[best].member
        if plan.control or plan.outsider or not member.can_be_sampled:
            return False
        # A plain vote of that member's own samples is what the control would be.
        is_plain_vote = isinstance(plan.protocol, Vote) and not plan.gate
        return not (is_plain_vote and all(other.sameness == member.sameness for other in plan.members))

    def _n_eff_without_guessers(self) -> Informed | None:
        """Members who guess err independently of everyone, and so raise n_eff while they add nothing."""
        if "constant" not in self.sums:
            return None
        members, constant = self.sums["members"], self.sums["constant"]
        seats = {arm.member.id: seat for seat, arm in enumerate(self.results.members)}
        counted_in = self.plan.protocol.revisers(list(seats)) or list(seats)
        leads = (
            estimators.difference(members.over(members.of[:, [seats[name]]]), constant, self.margin)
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

    def _cost_ratio(self, best: int) -> Ratio | None:
        meter, single = self.results.swarm.meter, self.results.everyone[best]
        if not (common := in_common_unit(meter.calls, meter.spent, single.calls, single.cost)):
            return None
        unit, swarm_cost, single_cost = common
        ratio = estimators.ratio(
            self.sums["measure", "swarm cost", unit],
            _extremes(swarm_cost),
            self.sums["measure", ("cost", single.member.id), unit],
            _extremes(single_cost),
        )
        return Ratio(**asdict(ratio), unit=unit)


def _grades_itself(plan: Plan) -> bool:
    """One model may be reached through several providers, and a recorded member is known only by its id."""
    names = [(member.model or member.id).rpartition("/")[2].casefold() for member in plan.parties]
    return plan.grader is not None and names[-1] in names[:-1]


def _extremes(values: Floats) -> tuple[float, float]:
    return float(values.min()), float(values.max())


def _further_figures(report: Report) -> str:
    figures = ""
    if informed := report.n_eff_informed:
        guessers = counted(len(informed.without), "member")
        figures += f", or {estimate(informed, plain)} without {guessers} not shown to beat a constant answer"
    if ratio := report.cost.ratio:
        interval = "" if ratio.low == ratio.high else f" {bounds(ratio, plain)}"
        figures += f", at {plain(ratio.value)} times{interval} the cost in {ratio.unit}"
    return figures


def _clauses(report: Report) -> Iterator[str]:
    if report.verdict == "no_benefit" and report.uplift.high > 0:
        open_gain = f"a gain of up to {points(report.uplift.high).lstrip('+')} points is not ruled out"
        yield f"too few items to show a modest one, so {open_gain}" if report.items <= wording.FEW_ITEMS else open_gain
    for caveat in report.caveats:
        if caveat == "missing_answers" and (missing := report.missing):
            yield (
                f'"{missing.member}" gave no answer to {counted(missing.items, "item")}, and only counting '
                f"missing answers as wrong would put the interval at {bounds(missing.uplift, points)}"
            )
        elif caveat == "worse_than_control" and (control := report.control):
            score = estimate(control.score, percent)
            yield f'"{control.member}" alone, sampled at the same cost, beat the swarm with {score}'
        elif not (caveat == "no_better_than_control" and "worse_than_control" in report.caveats):
            yield wording.CAVEATS[caveat]
