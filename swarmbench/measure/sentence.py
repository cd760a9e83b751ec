"""The public sentence. Only these templates make it, and `plan.register` guards the names that it quotes."""

from swarmbench.measure.estimators import Verdict
from swarmbench.measure.figures import counted, estimate, percent, plain, points
from swarmbench.measure.report import Caveat, Report
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Origin, Split

_FEW_ITEMS = 100

VERDICTS: dict[Verdict, str] = {
    "benefit": "a measured collective benefit on this split",
    "no_benefit": "no measured collective benefit",
    "worse": "no measured collective benefit, and the swarm scored below its best member",
}
CAVEATS: dict[Caveat, str] = {
    "missing_answers": "the benefit rests on members' missing answers",
    "no_better_than_constant": "the swarm is not shown to beat the best constant answer",
    "no_better_than_control": "the swarm is not shown to beat its best member given as many calls",
    "no_better_than_prior": "the swarm is not shown to beat its learnt prior alone",
    "quoted_phrases": "phrases that members quote from each other count towards its score",
    "few_units": "there are too few independent units to rely on",
    "arms_may_differ": "the arms' prompts or tools may differ",
    "scores_as_given": "scores were taken as given",
    "members_left_out": "other members were left out",
    "members_unused": "the program never called some of its members",
    "exploratory": "the result is exploratory, as the plan was chosen after seeing replies",
}
_ITEMS: dict[Origin, str] = {
    "written": "item",
    "imported": "imported item",
    "model-written": "model-written item",
    "generated": "generated item",
}


def sentence(plan: Plan, split: Split, report: Report) -> str:
    best = next(member for member in report.members if member.id == report.best_single.member)
    clauses = [VERDICTS[report.verdict], *(CAVEATS[caveat] for caveat in report.caveats)]
    if report.outcomes.no_answer.value > 0.5:
        clauses.append("the swarm gave no answer to most items")
    if plan.outsider and not plan.faults:
        clauses.append("faults were not measured")
    if best.baseline:
        clauses[0] = clauses[0].replace("its best member", "the baseline")
    if report.verdict == "no_benefit" and report.items <= _FEW_ITEMS:
        clauses.insert(1, "too few items to show a modest one")
    limits = ["gated"] * bool(plan.gate) + ["on a budget"] * bool(plan.budget)
    make_up = ", ".join([counted(len(plan.members), "member"), plan.protocol.name, *limits])
    return (
        f'On "{split.name}" ({_setting(plan, split, report)}), '
        f'the swarm "{plan.name}" ({make_up}) '
        f"scored {estimate(report.swarm, percent)} "
        f'and the best single {"model, the baseline" if best.baseline else "member,"} "{best.id}", '
        f"{estimate(report.best_single, percent)}, "
        f"an uplift of {estimate(report.uplift, points, ' points')} "
        f"with n_eff {estimate(report.n_eff, plain)}{' for its final ballots' * bool(report.n_eff_ballots)} "
        f"(95% intervals): {'; '.join(clauses)}."
    )


def _setting(plan: Plan, split: Split, report: Report) -> str:
    setting = counted(report.items, _ITEMS[split.origin])
    if report.units < report.items:
        setting += f" in {counted(report.units, 'cluster')}"
    if report.calibration and report.calibration.items:
        setting += f", after {report.calibration.items:,} more for calibration"
    recorded = [not member.model for member in plan.sources]
    if any(recorded):
        setting += ", recorded replies" if all(recorded) else ", some replies recorded"
    return setting
