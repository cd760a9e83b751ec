"""Method 1, under which the first release's artefacts verify. This file is frozen, and nothing new builds on it."""

from msgspec.structs import replace

from swarmbench.measure import estimators, wording
from swarmbench.measure.report import Caveat, Report
from swarmbench.measure.summary import Summary
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play.results import Results

_CAVEATS = wording.CAVEATS | {
    "missing_answers": "the benefit rests on members' missing answers",
    "no_better_than_control": "the swarm is not shown to beat its best member given as many calls",
    "members_unused": "the program never called some of its members",
}


def measure(plan: Plan, split: Split, results: Results) -> Report:
    """A missing answer is a wrong one, and only a caveat says when a benefit rests on those."""
    outcomes = results.swarm.outcomes()
    outcomes["wrong"] |= outcomes.pop("partial")
    summary = Summary(plan, results, outcomes, {}, n_eff_skips_missing=False)
    uplift, best = estimators.uplift(summary.sums["swarm"], summary.sums["members"], summary.ids)
    answered = summary.uplift_answered()
    holds: dict[Caveat, bool] = {
        "missing_answers": answered.low <= 0 < uplift.low,
        "members_unused": bool(plan.outsider and results.unused),
    }
    report = summary.report(split, uplift, best, answered, holds, summary.plain_lead)

    clauses = [_CAVEATS[caveat] for caveat in report.caveats]
    if report.verdict == "no_benefit" and report.items <= wording.FEW_ITEMS:
        clauses.insert(0, "too few items to show a modest one")
    return replace(report, sentence=wording.sentence(plan, split, report, wording.Wording(clauses)))
