"""A report on a terminal. Detail comes first and the verdict last, where it stays in view."""

from collections.abc import Iterator

from swarmbench.attest.artefact import Artefact
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import (
    STYLES,
    Style,
    bounds,
    counted,
    dollars,
    estimate,
    percent,
    plain,
    points,
    whole,
)
from swarmbench.measure.report import Cost, FaultResult, MemberResult, Report
from swarmbench.measure.sentence import CAVEATS, VERDICTS
from swarmbench.measure.sheets import commonest_unreadable
from swarmbench.present.screen import Row, Screen

_MOST_LEARNT_SHOWN = 8
VERDICT_STYLES = {"benefit": "bold green", "no_benefit": "bold yellow", "worse": "bold red"}


def show_report(screen: Screen, artefact: Artefact) -> None:
    report, plan = artefact.report, artefact.plan
    screen.say(
        f"{plan.name} on {artefact.split.name}: {counted(report.items, 'item')}, {len(plan.members)} members, "
        f"{plan.protocol.name}, seed {plan.seed}",
        style="bold",
    )
    screen.heading("Scores")
    screen.table(("", "score", "95% interval", "n_eff", "no answer"), _scores(report), "~>>>>")
    _show_missing_answers(screen, artefact)
    if report.faults:
        screen.heading(f"Faults (n_eff {plain(report.n_eff.value)} without them)")
        header = ("", "faulted", "swarm", f"{report.faults[0].single_member} alone")
        screen.table(header, (row for fault in report.faults for row in _fault(fault)), "~><~")
        screen.say("A slope is in points of score for the whole swarm faulted.", style="dim", indent=2)
    for fault in report.faults:
        if rows := list(_under_fault(fault)):
            screen.heading(f"Under {_fault_name(fault)}")
            screen.table(("faulted", "", "", ""), rows, ">~>>")
    if report.calibration and report.calibration.learnt:
        screen.heading(f"Learnt on {counted(report.calibration.items, 'other item')}")
        screen.table(("", ""), _learnt(report.calibration.learnt), "~>")
    screen.heading("The swarm's items")
    screen.table(("", "", ""), _outcomes(report, has_ballots=not plan.outsider), "~>>")
    screen.heading("Cost of an item")
    screen.table(("", "swarm", "best single"), _costs(report.cost.swarm, report.cost.best_single), "<~~")
    screen.heading(f"Result: {VERDICTS['benefit' if report.verdict == 'benefit' else 'no_benefit']}")
    screen.table(("", "", "", ""), _headline(report), "~>>~")
    for note in _notes(report):
        screen.say(note, indent=2)
    screen.console.print()
    screen.line(report.sentence, VERDICT_STYLES[report.verdict])


def _scores(report: Report) -> Iterator[Row]:
    def row(name: str, score: Interval, n_eff: str, no_answer: int, style: str = "") -> tuple[float, Row]:
        return score.value, Row((name, percent(score.value), bounds(score, percent), n_eff, whole(no_answer)), style)

    def label(member: MemberResult) -> str:
        roles = ["baseline"] * member.baseline + ["best"] * (member.id == report.best_single.member)
        return member.id + f" ({', '.join(roles)})" * bool(roles)

    unanswered = round(report.outcomes.no_answer.value * report.items)
    rows = [row(label(member), member.score, "1", member.no_answer) for member in report.members]
    rows.append(row("> the swarm", report.swarm, plain(report.n_eff.value), unanswered, "bold"))
    return (row for _, row in sorted(rows, key=lambda scored: -scored[0]))


def _show_missing_answers(screen: Screen, artefact: Artefact) -> None:
    rows = [
        Row(
            (
                member.id,
                ", ".join(f"{count:,} {cause.replace('_', ' ')}" for cause, count in member.causes.items()),
            )
        )
        for member in artefact.report.members
        if member.causes.keys() - {"blank"}
    ]
    if rows:
        screen.heading("Why members gave no answer")
        screen.table(("", ""), rows, "~~")
    if unreadable := commonest_unreadable(artefact.evidence.sheets):
        screen.heading("How the commonest unreadable replies end")
        screen.table(("", ""), (Row((f"{count:,} x", end)) for end, count in unreadable), ">~")


def _fault(fault: FaultResult) -> Iterator[Row]:
    for level in fault.levels:
        name = _fault_name(fault) if level is fault.levels[0] else ""
        yield Row((name, str(level.count), estimate(level.score, percent), estimate(level.single_score, percent)))
    yield Row(("", "slope", estimate(fault.slope, points), estimate(fault.single_slope, points)), "bold")


def _fault_name(fault: FaultResult) -> str:
    targets = fault.targets if isinstance(fault.targets, str) else "named"
    return f"{fault.kind}, {targets}" + f", round {fault.round}" * (fault.round > 1)


def _under_fault(fault: FaultResult) -> Iterator[Row]:
    for level in fault.levels:
        for place, (name, measure) in enumerate(level.measures.items()):
            cells = _cells(name.replace("_", " "), measure, STYLES[measure.unit])
            yield Row(("" if place else str(level.count), *cells))


def _learnt(learnt: dict[str, float]) -> Iterator[Row]:
    for name in sorted(learnt, key=lambda name: -learnt[name])[:_MOST_LEARNT_SHOWN]:
        yield Row((name, plain(learnt[name])))
    if len(learnt) > _MOST_LEARNT_SHOWN:
        yield Row((f"and {len(learnt) - _MOST_LEARNT_SHOWN:,} more, in the artefact", ""), "dim")


def _outcomes(report: Report, *, has_ballots: bool) -> Iterator[Row]:
    shares = {
        "right": report.outcomes.right,
        "wrong": report.outcomes.wrong,
        "tied (scored as the mean of the tied answers)": report.outcomes.tied,
        "no answer": report.outcomes.no_answer,
    }
    if has_ballots:
        shares["members dissented"] = report.outcomes.dissent
    for name, share in shares.items():
        yield Row(_cells(name, share, percent))
    for name, measure in report.measures.items():
        yield Row(_cells(name.replace("_", " "), measure, STYLES[measure.unit]))


def _costs(swarm: Cost, single: Cost) -> Iterator[Row]:
    def cell(amount: Interval | None, style: Style) -> str:
        if amount is None:
            return "unknown"
        return style(amount.value) if amount.low == amount.high else estimate(amount, style)

    for name, style in (("calls", plain), ("tokens", whole), ("dollars", dollars)):
        yield Row((name, cell(getattr(swarm, name), style), cell(getattr(single, name), style)))


def _headline(report: Report) -> Iterator[Row]:
    yield Row((*_cells("uplift, in points", report.uplift, points), ""), "bold")
    yield Row((*_cells("  where members answered", report.uplift_answered, points), ""))
    panel = sum(not member.baseline for member in report.members)
    if report.n_eff_ballots:
        yield Row((*_cells("n_eff, final ballots", report.n_eff_ballots, plain), f"of {panel} members"), "bold")
        yield Row((*_cells("  members alone", report.n_eff_alone, plain), ""))
    else:
        yield Row((*_cells("n_eff", report.n_eff, plain), f"of {panel} members"), "bold")
    if control := report.control:
        yield Row((*_cells("matched control", control.score, percent), f"{control.member}, resampled"))
        yield Row((*_cells("  the swarm's lead on it", control.difference, points), ""))
    if constant := report.best_constant:
        yield Row((*_cells("best constant answer", constant, percent), f"always `{constant.answer[:20]}`"))


def _notes(report: Report) -> Iterator[str]:
    if outlook := report.outlook:
        yield (
            f"The interval still allows a gain of up to {points(report.uplift.high).lstrip('+')} points. "
            f"Roughly {outlook.items:,} items would settle a difference of {points(outlook.difference).lstrip('+')}."
        )
    for extreme in ("hardly ever right", "hardly ever wrong"):
        if names := [member.id for member in report.members if member.extreme == extreme and not member.baseline]:
            yield f"Read n_eff with care. These are {extreme}: {', '.join(names)}."
    for caveat in report.caveats:
        yield f"Caveat {caveat}: {CAVEATS[caveat]}."


def _cells(name: str, interval: Interval, style: Style) -> tuple[str, str, str]:
    return name, style(interval.value), bounds(interval, style)
