"""The public sentence. Only these templates make it, and `plan.register` guards the names that it quotes."""

from collections.abc import Sequence
from typing import NamedTuple

from swarmbench.measure.estimators import Verdict
from swarmbench.measure.figures import counted, estimate, percent, plain, points
from swarmbench.measure.report import Caveat, Report
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Origin, Split

FEW_ITEMS = 100

VERDICTS: dict[Verdict, str] = {
    "benefit": "a measured collective benefit on this split",
    "no_benefit": "no measured collective benefit",
    "worse": "no measured collective benefit, and the swarm scored below its best member",
}
CAVEATS: dict[Caveat, str] = {
    "missing_answers": "a gain rests on members' missing answers",
    "no_better_than_constant": "the swarm is not shown to beat the best constant answer",
    "no_better_than_control": "the swarm is not shown to beat one member sampled as much",
    "worse_than_control": "one member, sampled at the same cost, beat the swarm",
    "no_control": "the best single was not sampled at the same cost, which might do as well",
    "no_better_than_prior": "the swarm is not shown to beat its learnt prior alone",
    "single_crashed": "the gain rests on a single program's crashes, time-outs or empty results",
    "single_wrote_nothing": "the checker wants files, and no rival is a program that could write them",
    "hot_samples": "the samples' temperature may weaken them, and no baseline gives the model's usual answer",
    "quoted_phrases": "phrases that members quote from each other count towards its score",
    "few_units": "there are too few independent units to rely on",
    "arms_may_differ": "the arms' prompts or tools may differ",
    "scores_as_given": "scores were taken as given",
    "grader_is_member": "the grader's model is also among those graded, and may favour its own answers",
    "members_left_out": "other members were left out",
    "members_unused": "some members were never asked",
    "earlier_rules": "it was played by an earlier release's rules",
    "pointwise": "the study has too many intervals to hold together, so they are pointwise and give no verdict",
    "exploratory": "the result is exploratory, as the plan was chosen after seeing replies",
}
_ITEMS: dict[Origin, str] = {
    "written": "item",
    "imported": "imported item",
    "model-written": "model-written item",
    "generated": "generated item",
}


class Wording(NamedTuple):
    """What a method adds to the sentence."""

    clauses: Sequence[str]  # after the verdict
    setting: str = ""
    make_up: str | None = None  # in place of the number of members
    figures: str = ""  # after n_eff


def sentence(plan: Plan, split: Split, report: Report, own: Wording) -> str:
    best = next(member for member in report.members if member.id == report.best_single.member)
    verdict = VERDICTS[report.verdict]
    clauses = [verdict.replace("its best member", "the baseline") if best.baseline else verdict, *own.clauses]
    if report.outcomes.no_answer.value > 0.5:
        clauses.append("the swarm gave no answer to most items")
    if plan.outsider and not plan.faults:
        clauses.append("faults were not measured")
    limits = (words for words, applies in (("gated", plan.gate), ("on a budget", plan.budget)) if applies)
    make_up = counted(len(plan.members), "member") if own.make_up is None else own.make_up
    make_up = ", ".join(filter(None, [make_up, plan.protocol.name, *limits]))
    noun = (
        "agent" if any(each.id == best.id and each.kind in ("program", "url") for each in plan.baselines) else "model"
    )
    single = f"{noun}, the baseline" if best.baseline else "member,"
    return (
        f'On "{split.name}" ({_setting(plan, split, report)}{own.setting}), '
        f'the swarm "{plan.name}" ({make_up}) '
        f"scored {estimate(report.swarm, percent)} "
        f'and {"the mean sample of" if (best.samples or 1) > 1 else f"the best single {single}"} "{best.id}", '
        f"{estimate(report.best_single, percent)}, "
        f"an uplift of {estimate(report.uplift, points, ' points')} "
        f"with n_eff {estimate(report.n_eff, plain)}{' for its final ballots' if report.n_eff_ballots else ''}"
        f"{own.figures} (95% intervals): {'; '.join(clauses)}."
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
    if plan.referee:
        setting += ", marks attested from a checker" if plan.checker else ", graded by a model"
    return setting
