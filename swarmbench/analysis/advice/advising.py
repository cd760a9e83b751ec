"""From an artefact to advice: choose, assess, and say what follows."""

from collections.abc import Iterator

from msgspec.structs import replace

from swarmbench.analysis.advice.assessing import Assessor
from swarmbench.analysis.advice.choosing import choose
from swarmbench.analysis.advice.findings import Advice, AdvisedAction, Assessed, Doubt
from swarmbench.analysis.advice.halves import halve
from swarmbench.analysis.caveats import UNBEATEN_RIVALS, undercutting
from swarmbench.attest.artefact import Artefact
from swarmbench.attest.verification import Verified
from swarmbench.measure.figures import counted, estimate, percent, plain, points
from swarmbench.measure.report import Caveat, Report
from swarmbench.measure.wording import CAVEATS
from swarmbench.plan.plan import Plan
from swarmbench.reading import WHOLE_REPLY

_DOUBTS: dict[Doubt, str] = {
    "no_lead": "shows no gain over the best single model",
    "missing_answers": "leads only by filling in members' missing answers, so mend those first",
    "no_better_than_constant": "is not shown to beat the best constant answer",
    "no_better_than_control": "is not shown to beat the control",
    "no_better_than_prior": "is not shown to beat the learnt prior alone",
}
# These leave a benefit open, where the other caveats that undercut it deny it.
_RETESTS: dict[Caveat, str] = {
    "single_crashed": "once the single program no longer fails",
    "hot_samples": "with the model's usual answer as a baseline",
    "quoted_phrases": "under a scoring other than `contains`",
    "arms_may_differ": "against single models that have the same prompts and tools",
    "members_left_out": "with the members that were left out as baselines",
    "exploratory": "on fresh items",
}
# These reach the held-out items too, whatever is chosen.
_INHERITED: dict[Caveat, str] = {
    "members_left_out": "The artefact left members out, and one of them may be better.",
    "exploratory": "The artefact is exploratory: its members may have been picked on the held-out items too.",
    "scores_as_given": "Scores were taken as given.",
}


def advise(verified: Verified) -> Advice:
    """Advise what to run next: choose on one half of the artefact's items, and measure on the other."""
    plan, report = verified.artefact.plan, verified.artefact.report
    choosing, held_out = halve(verified)
    selection = choose(choosing)
    assessor = Assessor(held_out, selection, plan.seed)
    panel = assessor.assess(selection.best_panel) if selection.best_panel else None
    gain = panel is not None and panel.gain
    action = _action(report, gain, selection.swarm_leads)
    advice = Advice(
        action=action,
        gain=action == "use_panel",
        sentence="",
        caveats=report.caveats,
        notes=list(_notes(verified.artefact)),
        choosing_items=choosing.items,
        held_out_items=held_out.items,
        cost_unit=held_out.cost_unit,
        members=assessor.contributions({member.id for member in plan.baselines}),
        near_duplicates=assessor.near_duplicates(),
        ceiling=assessor.ceiling(),
        best_single=assessor.best_single(),
        one_model=assessor.assess(selection.one_model),
        best_panel=panel,
        # Tested in a fixed order, two panels have no more chance of a false claim than one.
        cheapest_good=assessor.assess(selection.cheapest_good, may_claim=gain),
    )
    warnings = [_INHERITED[caveat] for caveat in report.caveats if caveat in _INHERITED]
    return replace(advice, sentence=" ".join([_sentence(advice, report, plan), *warnings]))


def is_worth_a_file(panel: Assessed) -> bool:
    """A panel with no proven gain may yet be tested, but not one that something simpler matches."""
    return panel.vote is not None and panel.doubt not in UNBEATEN_RIVALS


def _action(report: Report, gain: bool, swarm_leads: bool) -> AdvisedAction:
    """Half the items can miss a benefit that all of them showed, and no vote stands in for a conversation."""
    doubts = undercutting(report.verdict, report.caveats)
    if report.verdict == "benefit" and _RETESTS.keys() >= set(doubts) and (swarm_leads or not gain):
        return "retest_swarm" if doubts else "keep_swarm"
    return "use_panel" if gain else "use_one_model"


def _sentence(advice: Advice, report: Report, plan: Plan) -> str:
    panel, single, items = advice.best_panel, advice.one_model, counted(advice.held_out_items, "held-out item")
    doubts, uplift = undercutting(report.verdict, report.caveats), estimate(report.uplift, points, " points")
    if advice.action == "keep_swarm":
        return (
            f"Keep the swarm as it ran: its signed report has an uplift of {uplift}"
            + "".join(f" ({CAVEATS[caveat]})" for caveat in report.caveats if caveat not in _INHERITED)
            + (", and no panel was shown to do better." if panel else ".")
        )
    but = f"an uplift of {uplift}, but {', and '.join(CAVEATS[caveat] for caveat in doubts)}"
    if advice.action == "retest_swarm":
        retests = ", and ".join(_RETESTS[caveat] for caveat in doubts)
        return f"Test the swarm again before you rely on it, {retests}. Its signed report has {but}."
    if panel and advice.action == "use_panel":
        return (
            f"Use the best panel ({len(panel.members)} members, {panel.vote} vote). "
            f"On {items} it scored {_figures(panel)}, a measured gain over every single model."
        )
    (name,) = single.members
    how = ", through the solo program" if any(each.solo_program for each in plan.everyone if each.id == name) else ""
    sentence = f'Use this one model{how}: "{name}". On {items} it scored {estimate(single.score, percent)}.'
    if (best := advice.best_single).value > single.score.value:
        sentence += f' The pick is uncertain: "{best.member}" scored {estimate(best, percent)} there.'
    if single.doubt in ("no_better_than_constant", "no_better_than_prior"):
        sentence += f" Even so, it {_DOUBTS[single.doubt]}."
    if report.verdict == "benefit":
        sentence += f" The swarm as it ran has {but}."
    if control := report.control:
        scored = estimate(control.score, percent)
        sentence += f' The run\'s control, a vote of samples of "{control.member}", scored {scored}.'
    if panel and panel.doubt:
        sentence += f" The best panel {_DOUBTS[panel.doubt]}: it scored {_figures(panel)}."
    return sentence


def _figures(panel: Assessed) -> str:
    return (
        f"{estimate(panel.score, percent)} with n_eff {estimate(panel.n_eff, plain)} "
        f"and an uplift of {estimate(panel.uplift, points, ' points')}"
    )


def _notes(artefact: Artefact) -> Iterator[str]:
    plan = artefact.plan
    if "scores_as_given" in artefact.report.caveats:
        yield "The scores were given, so no panel was tried."
    elif plan.outsider:
        yield (
            "The swarm ran elsewhere, and solo answers do not show what a member does inside it, so no panel was "
            "tried. To weigh a vote in its place, run these members under `--protocol plurality`."
        )
    elif plan.protocol.talks:
        yield f"Panels are votes on solo answers. How they would do under `{plan.protocol.name}` is not known."
    if any(member.solo_program for member in plan.everyone):
        yield "Solo answers came through the solo program, with its prompts and tools. Plain calls may differ."
    if plan.gate or plan.budget:
        yield "The swarm ran with a gate or a budget; the panels have neither."
    if artefact.split.scoring in ("contains", *WHOLE_REPLY):
        yield f"Under `{artefact.split.scoring}` scoring only identical replies agree, so a vote can add little."
    if any(len(seats) > 1 for seats in plan.rivals.values()):
        yield "Each sample of a model is weighed as a member. Samples differ by chance, so read the report's curve."
    if plan.baselines:
        yield "A baseline can be the one model, but takes no part in a panel."
