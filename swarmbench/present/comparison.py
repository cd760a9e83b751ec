"""What `compare` prints, on a terminal or as Markdown. The paired scores come last, where they stay in view."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from swarmbench.analysis.comparison import Comparison, Side
from swarmbench.analysis.paired_costs import CostChange
from swarmbench.analysis.requirements import Finding
from swarmbench.analysis.rerun import Overlap
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import STYLES, Style, bounds, counted, estimate, percent, plain, points
from swarmbench.measure.report import Cost, Ratio
from swarmbench.measure.wording import CAVEATS
from swarmbench.present.facts import COST_STYLES, UNKNOWN_SIGNER, Estimate, brief
from swarmbench.present.markdown import literal
from swarmbench.present.screen import Row, Screen
from swarmbench.present.text import inert

Quote = Callable[[str], str]  # every name goes through it, since it may be a stranger's


class _Section(NamedTuple):
    title: str
    header: Sequence[str] = ()
    align: str = ""
    rows: Sequence[Row] = ()
    notes: Sequence[str] = ()


def show_comparison(screen: Screen, comparison: Comparison) -> None:
    """Print each run's own figures, and then their paired differences."""
    for line in _runs(comparison, str):
        screen.say(line, "bold")
    for section in _sections(comparison, str):
        screen.heading(section.title)
        if section.rows:
            screen.table(section.header, section.rows, section.align)
        for note in section.notes:
            screen.say(note, indent=2)


def comparison_markdown(comparison: Comparison, findings: Sequence[Finding], *, trusted: bool) -> str:
    """The same in GitHub-flavoured Markdown, which is read from the top, and so starts with the outcome."""
    blocks = [] if trusted else [f"> [!CAUTION]\n> **Unknown signer.** {UNKNOWN_SIGNER}"]
    blocks.append("\n".join(f"- {line}" for line in _runs(comparison, literal)))
    if findings:
        blocks.append(f"### Requirements: {sum(finding.met for finding in findings)} of {len(findings)} met")
        blocks.append("\n".join(f"    {line}" for finding in findings for line in _finding(finding)))
    for section in reversed(list(_sections(comparison, literal))):
        blocks.append(f"### {section.title}")
        if section.rows:
            rows = section.header, [":--"] * len(section.header), *(row.cells for row in section.rows)
            blocks.append("\n".join(f"| {' | '.join(cells)} |" for cells in rows))
        blocks += section.notes
    return "\n\n".join(blocks)


def _finding(finding: Finding) -> Iterator[str]:
    yield f"{'met' if finding.met else 'NOT MET':9}{inert(finding.requirement)}"
    for actual in (actual for actual in finding.actual if actual.met == finding.met):
        yield from (" " * 11 + line for line in textwrap.wrap(inert(finding.describe(actual)), 85))


def _sides(comparison: Comparison) -> dict[str, Side]:
    return {"A": comparison.a, "B": comparison.b}


def _runs(comparison: Comparison, quote: Quote) -> Iterator[str]:
    for letter, side in _sides(comparison).items():
        items = counted(side.items, "item") + (f" x {side.repeats} repeats" if side.repeats > 1 else "")
        yield f'{letter} is {quote(side.artefact)}: "{quote(side.name)}" on {items}'


def _sections(comparison: Comparison, quote: Quote) -> Iterator[_Section]:
    caveats = [
        f"Caveat on {letter}, {quote(caveat)}: {CAVEATS[caveat]}."
        for letter, side in _sides(comparison).items()
        for caveat in side.caveats
    ]
    own = list(_own_figures(comparison, quote))
    yield _Section("Each run's own figures, with 95% intervals", ("", "A", "B"), "<~~", own, caveats)
    if comparison.rerun is None:
        yield _Section(f"Not a rerun: the plans differ in {', '.join(comparison.plan_changes)}")
    else:
        yield _rerun(comparison.rerun, quote)
    yield from _costs(comparison)
    yield _Section(
        f"B minus A, in points, paired on {counted(comparison.items, 'item')}",
        ("", "B - A", "95% interval", ""),
        "~>><",
        list(_differences(comparison, quote)),
        list(_on_pairing(comparison)),
    )


def _own_figures(comparison: Comparison, quote: Quote) -> Iterator[Row]:
    sides = comparison.a, comparison.b
    yield Row(("swarm", *(estimate(side.swarm, percent) for side in sides)))
    yield Row(("best single", *(estimate(side.best_single, percent) for side in sides)))
    yield Row(("", *(quote(side.best_single.member) for side in sides)), "dim")
    yield Row(("uplift", *(estimate(side.uplift, points) for side in sides)))


def _rerun(metrics: list[Overlap], quote: Quote) -> _Section:
    notes = ["Overlap can hide a real change. The paired figures show it sooner."]
    if any(not (metric.overlap or metric.binding) for metric in metrics):
        notes = [
            'What is marked "apart" does not fail the comparison: something may have changed that no plan shows, '
            "such as a service, an installed package or the environment."
        ]
    kind = "A rerun of one plan" if all(metric.binding for metric in metrics) else "One plan, as far as can be seen"
    title = f"{kind}: {sum(each.overlap for each in metrics)} of {len(metrics)} intervals overlap"
    return _Section(title, ("", "A", "B", ""), "~>><", [_overlap(metric, quote) for metric in metrics], notes)


def _overlap(metric: Overlap, quote: Quote) -> Row:
    spans = (bounds(side, STYLES[metric.unit]) for side in (metric.a, metric.b))
    name = quote(re.sub(r"^members\[(.*)\]\.score$", r"\1 alone", metric.id))
    word, style = ("overlap", "") if metric.overlap else ("APART", "red") if metric.binding else ("apart", "yellow")
    return Row((name, *spans, word), style)


def _costs(comparison: Comparison) -> Iterator[_Section]:
    a, b, difference, ratio = comparison.a.cost, comparison.b.cost, comparison.difference.cost, comparison.ratio
    arms = {
        "best single": (a.best_single, b.best_single, difference.best_single, ratio.best_single),
        "swarm": (a.swarm, b.swarm, difference, ratio),
    }
    for arm, costs in arms.items():
        rows = list(_cost_rows(*costs))
        unknown = [unit for unit in COST_STYLES if not any(getattr(cost, unit) for cost in costs)]
        notes = [f"Unknown in both runs: {', '.join(unknown)}."] if rows and unknown else []
        title = f"The {arm}'s cost of an item" + ("" if rows else " is unknown")
        yield _Section(title, ("", "A", "B", "B - A", "B / A"), "~~~~~", rows, notes)


def _cost_rows(a: Cost, b: Cost, difference: CostChange, ratio: CostChange) -> Iterator[Row]:
    for field in (field for field in (*COST_STYLES, "per_right") if getattr(a, field) or getattr(b, field)):
        change, multiple = getattr(difference, field), getattr(ratio, field)
        yield Row(
            (
                field.replace("per_right", "a right answer"),
                *(_amount(getattr(cost, field), field) for cost in (a, b)),
                _amount(change, field, is_change=True),
                brief(Estimate(multiple, plain)) if multiple else "" if change else "unknown",
            )
        )
        if field == "seconds":
            for title, name in (("median seconds", "median"), ("p95 seconds", "p95")):
                waits = (plain(getattr(cost.seconds, name)) if cost.seconds else "unknown" for cost in (a, b))
                yield Row((title, *waits, "", ""))


def _amount(amount: Interval | None, field: str, *, is_change: bool = False) -> str:
    if not amount:
        return "unknown"
    unit = amount.unit if isinstance(amount, Ratio) else field
    shown = brief(Estimate(amount, _signed(COST_STYLES[unit]))) if is_change else COST_STYLES[unit](amount.value)
    return shown if unit in (field, "dollars") else f"{shown} {unit}"


def _signed(style: Style) -> Style:
    return lambda number: ("+" if number > 0 else "-" if number < 0 else "") + style(abs(number))


def _differences(comparison: Comparison, quote: Quote) -> Iterator[Row]:
    difference = comparison.difference
    for member in difference.members:
        yield _difference(f"{quote(member.id)} alone", member.score)
    yield _difference("best single", difference.best_single, "bold")
    yield _difference("swarm", difference.swarm, "bold")
    yield _difference("uplift", difference.uplift, "bold")


def _difference(name: str, change: Interval, style: str = "") -> Row:
    reading = "B is higher" if change.low > 0 else "B is lower" if change.high < 0 else "no measured change"
    return Row((name, points(change.value), bounds(change, points), reading), style)


def _on_pairing(comparison: Comparison) -> Iterator[str]:
    sides = _sides(comparison)
    if comparison.a.repeats != comparison.b.repeats:
        yield "Each item counts once, with the mean of its repeats."
    if early := [letter for letter, side in sides.items() if side.stopped not in (None, "end")]:
        yield (
            f"{' and '.join(early)} stopped early, so only the items that both saw are paired. A run tends to stop "
            "where its luck is best or worst: the estimates may lean that way, and the intervals are widened for it."
        )
    elif comparison.items < max(side.items for side in sides.values()):
        yield "Items that either run held out for calibration are left out of both."
