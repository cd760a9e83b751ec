"""A report, and the requirements put to it, on a terminal. The sentence comes last, where it stays in view."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from swarmbench.analysis.requirements import Finding
from swarmbench.attest.artefact import Artefact
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import bare_points, counted, estimate, percent, plain, points, whole
from swarmbench.measure.report import Cost, FaultResult, Report
from swarmbench.measure.wording import CAVEATS, VERDICTS
from swarmbench.plan.plan import Plan
from swarmbench.play.sheets import commonest_unreadable
from swarmbench.present import facts
from swarmbench.present.decision import decide
from swarmbench.present.facts import Estimate
from swarmbench.present.screen import Row, Screen

_RESULTS = VERDICTS | {"worse": f"worse than the best single; {VERDICTS['no_benefit']}"}
VERDICT_STYLES = {"benefit": "bold green", "no_benefit": "bold yellow", "worse": "bold red"}

_MORE = "For every member, role and fault level: swarmbench run --reuse ARTEFACT --details"

_ONE_SCREEN = 39  # lines, with one more for the artefact's name
_FEWEST_MEMBERS_SHOWN = 2
_MOST_NAMES_SHOWN = 3
_MOST_LEARNT_SHOWN = 8
_MOST_VALUES_SHOWN = 12


def show_report(screen: Screen, artefact: Artefact, *, details: bool = False) -> None:
    """Print an artefact's report. Without `details`, members get the lines that one screen has left."""
    if details:
        _show_details(screen, artefact)
    else:
        show = partial(_show_brief, artefact, list(_brief_notes(artefact)))
        spare = _ONE_SCREEN - screen.lines_taken(partial(show, _FEWEST_MEMBERS_SHOWN))
        show(_FEWEST_MEMBERS_SHOWN + max(spare, 0), screen)


def _show_decision(screen: Screen, artefact: Artefact) -> None:
    report, plan = artefact.report, artefact.plan
    make_up = "" if plan.outsider and not plan.outsider.relays else f"{counted(len(plan.members), 'member')}, "
    setting = f"{facts.setting(report, plan)}, {make_up}{plan.protocol.name}, seed {plan.seed}"
    screen.say(f"{plan.name} on {artefact.split.name}: {setting}", style="bold")
    screen.table(("", ""), map(Row, decide(report).titled.items()), "<~")


def _show_sentence(screen: Screen, report: Report) -> None:
    screen.console.print()
    screen.line(report.sentence, VERDICT_STYLES[report.verdict])


def _show_brief(artefact: Artefact, notes: Sequence[str], members: int, screen: Screen) -> None:
    report, plan = artefact.report, artefact.plan
    _show_decision(screen, artefact)
    screen.console.print()
    _show_scores(screen, report, plan, members)
    if report.faults:
        screen.console.print()
        _show_slopes(screen, report, plan)
    screen.console.print()
    for note in (*_cost_lines(report), *_course_lines(report), *notes, *_caveats(report)):
        screen.say(note, indent=2)
    screen.say(_MORE, "dim", 2)
    _show_sentence(screen, report)


def _show_details(screen: Screen, artefact: Artefact) -> None:
    report, plan = artefact.report, artefact.plan
    _show_decision(screen, artefact)
    screen.heading("Scores")
    _show_scores(screen, report, plan, len(report.members))
    _show_missing_answers(screen, artefact)
    _show_faults(screen, report, plan)
    if report.calibration and report.calibration.learnt:
        screen.heading(f"Learnt on {counted(report.calibration.items, 'other item')}")
        screen.table(("", ""), _learnt(report.calibration.learnt), "~>")
    screen.heading("The swarm's items")
    screen.table(("", "", ""), _rows(facts.outcomes(report) | facts.measures(report.measures)), "~>>")
    for table in (*facts.detail_tables(report), facts.cost_table(report)):
        screen.heading(table.title)
        screen.table(table.header, map(Row, table.rows), "~" * len(table.header))
    screen.heading(f"Result: {_RESULTS[report.verdict]}")
    leads = {f"{name}, in points": lead for name, lead in facts.leads(report).items()}
    screen.table(("", "", ""), _rows(leads | facts.independence(report)), "~>>")
    for note in (*_notes(report), *_caveats(report)):
        screen.say(note, indent=2)
    _show_sentence(screen, report)


def _show_scores(screen: Screen, report: Report, plan: Plan, members: int) -> None:
    shown, rest = facts.best_few(facts.arms(report, plan), members)
    rows = list(map(_score, shown))
    if rest:
        span = f"{percent(rest[-1].score.value)} to {percent(rest[0].score.value)}"
        rows.append(Row((f"and {len(rest):,} more, from {span}", "", "", "", ""), "dim"))
    screen.table(("", "score", "95% interval", "n_eff", "no answer"), rows, "~>>>>")
    screen.say(facts.N_EFF_MEANING, "dim", 2)
    if report.n_eff_ballots:
        screen.say(f"That is of the final ballots; alone, it is {estimate(report.n_eff_alone, plain)}.", "dim", 2)


def _score(arm: facts.ShownArm) -> Row:
    is_swarm, score = arm.kind == "swarm", Estimate(arm.score, percent)
    n_eff = "-" if arm.kind == "control" else str(arm.n_eff)
    no_answer = "-" if arm.no_answer is None else whole(arm.no_answer)
    style = "bold" if is_swarm else "dim" if arm.kind == "constant" else ""
    return Row(("> the swarm" if is_swarm else arm.title, score.value, score.bounds, n_eff, no_answer), style)


def _show_slopes(screen: Screen, report: Report, plan: Plan) -> None:
    """A range that they share is said once."""
    ranges, rows = [facts.slope_range(fault, plan) for fault in report.faults], []
    is_shared = len(set(ranges)) == 1
    for fault, reach in zip(report.faults, ranges, strict=True):
        single = estimate(fault.single_slope, points) + " with failover" * bool(fault.single_fails_over)
        rows.append(Row((_fault_name(fault) + f", {reach}" * (not is_shared), estimate(fault.slope, points), single)))
    title = f"slope, {ranges[0]}" if is_shared else "slope under faults"
    screen.table((title, "swarm, in points", f"{report.faults[0].single_member} alone"), rows, "~~~")


def _cost_lines(report: Report) -> Iterator[str]:
    cost = report.cost
    multiples: dict[str, Interval] = {f"the cost in {cost.ratio.unit}": cost.ratio} if cost.ratio else {}
    multiples |= {"the latency": cost.latency_ratio} if cost.latency_ratio else {}
    if multiples:
        times = (f"{facts.brief(Estimate(ratio, plain))} times {what}" for what, ratio in multiples.items())
        yield f"The swarm has {' and '.join(times)}."
    if cost.swarm.seconds or cost.best_single.seconds:
        waits = f"the swarm {_latency(cost.swarm)}; best single {_latency(cost.best_single)}"
        yield f"Latency, median and 95th percentile: {waits}."


def _latency(cost: Cost) -> str:
    return f"{facts.wait(cost.seconds.median)} and {facts.wait(cost.seconds.p95)}" if cost.seconds else "unknown"


def _course_lines(report: Report) -> Iterator[str]:
    """The ends of the curve, of the rounds and of all_pass."""
    if curve := report.curve:
        first, last = (estimate(point.score, percent) for point in (curve[0], curve[-1]))
        yield f"Samples: one scores {first}, and a vote of {curve[-1].n} scores {last}."
    if rounds := report.rounds:
        after = (f"{estimate(each.score, percent)} after round {each.round}" for each in (rounds[0], rounds[-1]))
        yield f"Rounds: a vote scores {', and '.join(after)}."
    if swarm := report.all_pass:
        ours, theirs = (estimate(each[-1].score, percent) for each in (swarm, facts.single_all_pass(report)))
        yield f"All {swarm[-1].k} repeats pass: the swarm {ours}; best single {theirs}."


def _show_missing_answers(screen: Screen, artefact: Artefact) -> None:
    if causes := facts.causes(artefact.report):
        screen.heading("Why members gave no answer")
        screen.table(("", ""), map(Row, causes.items()), "~~")
    if unreadable := commonest_unreadable(list(artefact.evidence.solo().values())):
        screen.heading("How the commonest unreadable replies end")
        screen.table(("", ""), (Row((f"{count:,} x", end)) for end, count in unreadable), ">~")


def _show_faults(screen: Screen, report: Report, plan: Plan) -> None:
    if not report.faults:
        return
    screen.heading(f"Faults (n_eff {estimate(report.n_eff, plain)} without them)")
    header = ("", "faulted", "swarm", f"{report.faults[0].single_member} alone")
    screen.table(header, (row for fault in report.faults for row in _levels(fault, plan)), "~><~")
    screen.say("A slope is in points of score, scaled to the whole swarm faulted.", style="dim", indent=2)
    for fault in (fault for fault in report.faults if any(level.measures for level in fault.levels)):
        screen.heading(f"Under faults: {facts.fault_title(fault, plan)}")
        rows = (
            Row(("" if place else str(level.count), *row.cells))
            for level in fault.levels
            for place, row in enumerate(_rows(facts.measures(level.measures)))
        )
        screen.table(("faulted", "", "", ""), rows, ">~>>")


def _fault_name(fault: FaultResult) -> str:
    name = f"{fault.kind}, {fault.targets if isinstance(fault.targets, str) else 'named'}"
    return f"{name}, round {fault.round}" if fault.round > 1 else name


def _levels(fault: FaultResult, plan: Plan) -> Iterator[Row]:
    for level in fault.levels:
        scores = estimate(level.score, percent), estimate(level.single_score, percent)
        yield Row(("" if level.count else _fault_name(fault), str(level.count), *scores))
    yield Row(("", "slope", estimate(fault.slope, points), estimate(fault.single_slope, points)), "bold")
    yield Row(
        ("", "", facts.slope_range(fault, plan), facts.single_title(fault) if fault.single_fails_over else ""), "dim"
    )


def _learnt(learnt: dict[str, float]) -> Iterator[Row]:
    for name in sorted(learnt, key=lambda name: -learnt[name])[:_MOST_LEARNT_SHOWN]:
        yield Row((name, plain(learnt[name])))
    if len(learnt) > _MOST_LEARNT_SHOWN:
        yield Row((f"and {len(learnt) - _MOST_LEARNT_SHOWN:,} more, in the artefact", ""), "dim")


def _notes(report: Report) -> Iterator[str]:
    if report.outlook and report.uplift.high > 0:
        yield f"The interval still allows a gain of up to {bare_points(report.uplift.high)} points."
    yield from facts.remarks(report)
    yield from (f"{title}: {', '.join(names)}." for title, names in facts.named_members(report).items())


def _brief_notes(artefact: Artefact) -> Iterator[str]:
    report = artefact.report
    yield from facts.remarks(report)
    harmful = list(facts.harmful(report).items())
    yield from (f"{title}: {_few(names, _MOST_NAMES_SHOWN)}." for title, names in harmful[:_MOST_NAMES_SHOWN])
    if rest := [name for _, names in harmful[_MOST_NAMES_SHOWN:] for name in names]:
        yield f"It also rose without each of: {_few(rest, _MOST_NAMES_SHOWN)}."
    yield from (f"{title}: {_few(names, 1)}." for title, names in facts.unusual(report).items())
    if causes := facts.causes(report):
        silent = sorted(report.members, key=lambda member: -member.no_answer)
        yield f"Gave no answer: {_few([f'{each.id} ({causes[each.id]})' for each in silent if each.id in causes], 1)}."
    for end, _ in commonest_unreadable(list(artefact.evidence.solo().values()), most=1):
        yield f"The commonest unreadable reply ends: {end}"


def _few(names: Sequence[str], most: int) -> str:
    return ", ".join(names) if len(names) <= most + 1 else f"{', '.join(names[:most])} and {len(names) - most:,} more"


def _caveats(report: Report) -> Iterator[str]:
    return (f"Caveat {caveat}: {CAVEATS[caveat]}." for caveat in report.caveats)


def _rows(estimates: Mapping[str, Estimate]) -> Iterator[Row]:
    return (Row((name, found.value, found.bounds)) for name, found in estimates.items())


def show_findings(screen: Screen, findings: Sequence[Finding]) -> None:
    """Print each requirement beside the values that it was held to."""
    if findings:
        screen.say(f"Requirements: {sum(finding.met for finding in findings)} of {len(findings)} met", "bold")
        screen.table(("", ""), (row for finding in findings for row in _finding_rows(finding)), "<~")
        screen.console.print()


def _finding_rows(finding: Finding) -> Iterator[Row]:
    yield Row(("met", finding.requirement), "green") if finding.met else Row(("NOT MET", finding.requirement), "red")
    deciding = [actual for actual in finding.actual if actual.met == finding.met]
    for actual in deciding[:_MOST_VALUES_SHOWN]:
        yield Row(("", f"  {finding.describe(actual)}"))
    if len(deciding) > _MOST_VALUES_SHOWN:
        yield Row(("", f"  and {len(deciding) - _MOST_VALUES_SHOWN:,} more"), "dim")
