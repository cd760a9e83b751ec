"""Advice on a terminal. Detail comes first, so that the advice and what was written stay in view."""

from collections.abc import Iterator

from rich.text import Text

from swarmbench.analysis.advice.findings import Advice, Assessed, Contribution, CostUnit, Doubt, Holds, Written
from swarmbench.attest.artefact import Artefact
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import Style, bounds, counted, dollars, estimate, percent, plain, points, whole
from swarmbench.measure.wording import CAVEATS
from swarmbench.present.screen import Row, Screen
from swarmbench.present.text import inert

_COST_STYLES: dict[CostUnit, Style] = {"dollars": dollars, "tokens": whole, "calls": plain, "replies": plain}
_PANELS: dict[Holds, str] = {"best_panel": "best panel", "cheapest_good": "cheapest good panel"}
_CLAIMS: dict[Doubt | None, str] = {
    None: "a gain",
    "no_lead": "no gain shown",
    "missing_answers": "rests on missing answers",
    "no_better_than_constant": "not shown to beat a constant answer",
    "no_better_than_control": "not shown to beat the control",
    "no_better_than_prior": "not shown to beat the learnt prior",
    "best_panel_unproven": "not claimed, as the best panel's is not",
}


def show_advice(screen: Screen, artefact: Artefact, advice: Advice, holds: Holds, written: Written | None) -> None:
    """Print the advice, its grounds, and how to run the swarm file if one was written."""
    screen.say(f"Advice for {artefact.plan.name} on {artefact.split.name}", style="bold")
    screen.say(
        f"Chosen on {counted(advice.choosing_items, 'item')}; measured on the other {advice.held_out_items:,}, "
        "with 95% intervals."
    )
    _show_members(screen, advice)
    _show_near_duplicates(screen, advice)
    screen.heading("For comparison")
    screen.table(("", ""), _yardsticks(artefact, advice), "<~")
    for title, candidate in _candidates(advice):
        screen.heading(title)
        screen.table(("", ""), _assessment(candidate, advice), "<~")
    if notes := [*advice.notes, *(f"The artefact's caveat {code}: {CAVEATS[code]}." for code in advice.caveats)]:
        screen.heading("Notes")
        for note in notes:
            screen.say(note, indent=2)
    screen.heading("Advice")
    screen.line(advice.sentence, "bold green" if advice.action in ("use_panel", "keep_swarm") else "bold yellow")
    screen.console.print()
    if not written:
        screen.say(why_no_file(advice, holds), style="dim")
    elif written.advised:
        _show_next_steps(screen, written)
    else:
        _show_unadvised(screen, written, advice)


def why_no_file(advice: Advice, holds: Holds) -> str:
    if advice.best_panel is None or (choice := advice.choice(holds)) is None:
        return "No swarm file was written, as no panel was tried."
    if choice.vote:
        return f"No swarm file was written, as the {_PANELS[holds]} is {_CLAIMS[choice.doubt]}."
    return f'No swarm file was written, as the cheapest good choice is one model: "{choice.members[0]}".'


def _show_members(screen: Screen, advice: Advice) -> None:
    voted = advice.best_panel is not None

    def row(member: Contribution) -> Row:
        adds = member.adds_to_vote if voted else member.adds_to_ceiling
        name = f"{member.id} (baseline)" if member.baseline else member.id
        return Row((name, estimate(member.score, percent), estimate(adds, points) if adds else ""))

    screen.heading("Members" if voted else "Members, each alone")
    screen.table(("", "score", "adds, in points"), map(row, advice.members), "~>>")
    to_what = "a plurality vote of all members" if voted else "the ceiling"
    screen.say(f"Adds: what {to_what} loses without it.", style="dim", indent=2)
    screen.say("Each interval stands alone; of many, a few miss by chance.", style="dim", indent=2)


def _show_near_duplicates(screen: Screen, advice: Advice) -> None:
    screen.heading("Near-duplicates" if advice.near_duplicates else "Near-duplicates: none found")
    rows = [
        Row((pair.member, pair.of, estimate(pair.same_mistakes, percent) if pair.same_mistakes else "neither errs"))
        for pair in advice.near_duplicates
    ]
    if rows:
        screen.table(("", "is like", "same mistakes"), rows, "~~>")


def _yardsticks(artefact: Artefact, advice: Advice) -> Iterator[Row]:
    report = artefact.report
    yield Row(("ceiling", f"{estimate(advice.ceiling, percent)}, for a chooser that knows the gold"))
    yield Row(("", "a bound with lucky guesses in it, not a score to expect"), "dim")
    yield Row(("best single", f"{estimate(advice.best_single, percent)}, {advice.best_single.member}"))
    yield Row(("as it ran", f"{estimate(report.swarm, percent)}, n_eff {estimate(report.n_eff, plain)}"))
    yield Row(("", f"uplift {estimate(report.uplift, points)}, as signed, on {counted(report.items, 'item')}"))


def _candidates(advice: Advice) -> Iterator[tuple[str, Assessed]]:
    """Each distinct candidate once, under all its titles."""
    roles = {"one model": advice.one_model, "best panel": advice.best_panel, "cheapest good": advice.cheapest_good}
    for candidate in dict.fromkeys(filter(None, roles.values())):
        titles = ", and ".join(role for role in roles if roles[role] == candidate).capitalize()
        make_up = f"{len(candidate.members)} members, {candidate.vote}" if candidate.vote else candidate.members[0]
        yield f"{titles}: {make_up}", candidate


def _assessment(candidate: Assessed, advice: Advice) -> Iterator[Row]:
    score = estimate(candidate.score, percent)
    if candidate.vote:
        yield Row(("members", ", ".join(candidate.members)))
        score += f", n_eff {estimate(candidate.n_eff, plain)}"
    yield Row(("score", score))
    if candidate.members != (advice.best_single.member,):
        yield Row(
            ("vs best single", f"{estimate(candidate.uplift, points, ' points')}: {_CLAIMS[candidate.doubt]}"), "bold"
        )
        if candidate.vote and candidate.uplift_answered != candidate.uplift:
            yield Row(("  where answered", estimate(candidate.uplift_answered, points, " points")))
    yield Row(("vs as it ran", estimate(candidate.lead_on_swarm, points, " points")))
    yield Row(("cost of an item", _cost(candidate.cost, advice.cost_unit)))


def _cost(cost: Interval, unit: CostUnit) -> str:
    style = _COST_STYLES[unit]
    amount = style(cost.value) if unit == "dollars" else f"{style(cost.value)} {unit}"
    return amount if cost.low == cost.high else f"{amount} {bounds(cost, style)}"


def _show_unadvised(screen: Screen, written: Written, advice: Advice) -> None:
    why = "was not shown to beat the swarm" if advice.action in ("keep_swarm", "retest_swarm") else "has no proven gain"
    screen.say(
        f"The {_PANELS[written.holds]} {why}, so it is not advised. "
        f"It is in {written.path} only in case you want to test it on fresh items.",
        style="dim",
    )
    _show_cautions(screen, written)


def _show_next_steps(screen: Screen, written: Written) -> None:
    screen.say(f"Wrote the {_PANELS[written.holds]} to {written.path}.")
    screen.say("A rerun on this split is exploratory, as half its items made the choice:", indent=2)
    _show_command(screen, written.replay)
    _show_cautions(screen, written)
    screen.say("Only fresh items can confirm it:", indent=2)
    _show_command(screen, written.confirm)


def _show_cautions(screen: Screen, written: Written) -> None:
    style = "yellow" if written.advised else "dim"
    for risk in written.a_live_run:
        screen.say(f"A live run {risk}.", style, indent=2)
    if written.settings_withheld:
        screen.say("To call its members, first read their settings in the file and uncomment them.", style, indent=2)


def _show_command(screen: Screen, command: str) -> None:
    """Never folded, so that it can be copied whole."""
    screen.console.print(Text(f"    {inert(command)}"), soft_wrap=True)
