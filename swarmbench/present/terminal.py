"""A report, and the requirements put to it, on a terminal. The verdict comes last, where it stays in view."""

from collections.abc import Iterator, Mapping, Sequence

from swarmbench.analysis.requirements import Finding
from swarmbench.attest.artefact import Artefact
from swarmbench.measure.figures import counted, estimate, percent, plain, points, whole
from swarmbench.measure.report import FaultResult, Report
from swarmbench.measure.wording import CAVEATS, VERDICTS
from swarmbench.plan.plan import Plan
from swarmbench.play.sheets import commonest_unreadable
from swarmbench.present import facts
from swarmbench.present.facts import Estimate
from swarmbench.present.screen import Row, Screen

_MOST_LEARNT_SHOWN = 8
_RESULTS = VERDICTS | {"worse": f"worse than the best single; {VERDICTS['no_benefit']}"}
VERDICT_STYLES = {"benefit": "bold green", "no_benefit": "bold yellow", "worse": "bold red"}

_MOST_VALUES_SHOWN = 12


def show_report(screen: Screen, artefact: Artefact) -> None:
    """Print an artefact's report."""
    report, plan = artefact.report, artefact.plan
    items = counted(report.items, "item") + (f" x {plan.repeats} repeats" if plan.repeats else "")
    setting = f"{items}, {counted(len(plan.members), 'member')}, {plan.protocol.name}"
    screen.say(f"{plan.name} on {artefact.split.name}: {setting}, seed {plan.seed}", style="bold")
    screen.heading("Scores")
    screen.table(("", "score", "95% interval", "n_eff", "no answer"), _scores(report, plan), "~>>>>")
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
    for note in _notes(report):
        screen.say(note, indent=2)
    screen.console.print()
    screen.line(report.sentence, VERDICT_STYLES[report.verdict])


def _scores(report: Report, plan: Plan) -> Iterator[Row]:
    for arm in facts.arms(report, plan):
        is_swarm, score = arm.kind == "swarm", Estimate(arm.score, percent)
        name = "> the swarm" if is_swarm else f"{arm.name} ({arm.role})" if arm.role else arm.name
        n_eff = arm.n_eff.value if isinstance(arm.n_eff, Estimate) else "-" if arm.kind == "control" else arm.n_eff
        no_answer = "-" if arm.no_answer is None else whole(arm.no_answer)
        style = "bold" if is_swarm else "dim" if arm.kind == "constant" else ""
        yield Row((name, score.value, score.bounds, n_eff, no_answer), style)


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
    screen.heading(f"Faults (n_eff {plain(report.n_eff.value)} without them)")
    header = ("", "faulted", "swarm", f"{report.faults[0].single_member} alone")
    screen.table(header, (row for fault in report.faults for row in _levels(fault, plan)), "~><~")
    screen.say("A slope is in points of score, scaled to the whole swarm faulted.", style="dim", indent=2)
    for fault in (fault for fault in report.faults if any(level.measures for level in fault.levels)):
        screen.heading(f"Under faults: {facts.fault_title(fault)}")
        rows = (
            Row(("" if place else str(level.count), *row.cells))
            for level in fault.levels
            for place, row in enumerate(_rows(facts.measures(level.measures)))
        )
        screen.table(("faulted", "", "", ""), rows, ">~>>")


def _levels(fault: FaultResult, plan: Plan) -> Iterator[Row]:
    labels = [fault.kind, fault.targets if isinstance(fault.targets, str) else "named"]
    if fault.round > 1:
        labels.append(f"round {fault.round}")
    name = ", ".join(labels)
    for level in fault.levels:
        scores = estimate(level.score, percent), estimate(level.single_score, percent)
        yield Row(("" if level.count else name, str(level.count), *scores))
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
        yield f"The interval still allows a gain of up to {points(report.uplift.high).lstrip('+')} points."
    yield from facts.remarks(report)
    yield from (f"{title}: {', '.join(names)}." for title, names in facts.named_members(report).items())
    for caveat in report.caveats:
        yield f"Caveat {caveat}: {CAVEATS[caveat]}."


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
