"""What `compare` prints. The paired figures come last, where they stay in view."""

import re
from collections.abc import Iterator

from swarmbench.analysis.comparison import Comparison
from swarmbench.analysis.rerun import Overlap
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import STYLES, bounds, counted, estimate, percent, points
from swarmbench.measure.wording import CAVEATS
from swarmbench.present.screen import Row, Screen


def show_comparison(screen: Screen, comparison: Comparison) -> None:
    """Print each run's own figures, and then their paired differences."""
    sides = {"A": comparison.a, "B": comparison.b}
    for letter, side in sides.items():
        screen.say(f'{letter} is {side.artefact}: "{side.name}" on {counted(side.items, "item")}', "bold")
    screen.heading("Each run's own figures, with 95% intervals")
    screen.table(("", "A", "B"), _own_figures(comparison), "<~~")
    for letter, side in sides.items():
        for caveat in side.caveats:
            screen.say(f"Caveat on {letter}, {caveat}: {CAVEATS[caveat]}.", indent=2)
    if comparison.rerun is None:
        screen.heading(f"Not a rerun: the plans differ in {', '.join(comparison.plan_changes)}")
    else:
        _show_rerun(screen, comparison.rerun)
    screen.heading(f"B minus A, in points, paired on {counted(comparison.items, 'item')}")
    screen.table(("", "B - A", "95% interval", ""), _differences(comparison), "~>><")
    if comparison.items < max(comparison.a.items, comparison.b.items):
        screen.say("Items that either run held out for calibration are left out of both.", "dim", 2)


def _own_figures(comparison: Comparison) -> Iterator[Row]:
    sides = comparison.a, comparison.b
    yield Row(("swarm", *(estimate(side.swarm, percent) for side in sides)))
    yield Row(("best single", *(estimate(side.best_single, percent) for side in sides)))
    yield Row(("", *(side.best_single.member for side in sides)), "dim")
    yield Row(("uplift", *(estimate(side.uplift, points) for side in sides)))


def _show_rerun(screen: Screen, metrics: list[Overlap]) -> None:
    screen.heading(f"A rerun of one plan: {sum(each.overlap for each in metrics)} of {len(metrics)} intervals overlap")
    screen.table(("", "A", "B", ""), map(_overlap, metrics), "~>><")
    screen.say("Overlap can hide a real change. The paired figures show it sooner.", "dim", 2)


def _overlap(metric: Overlap) -> Row:
    spans = (bounds(side, STYLES[metric.unit]) for side in (metric.a, metric.b))
    name = re.sub(r"^members\[(.*)\]\.score$", r"\1 alone", metric.id)
    return Row((name, *spans, "overlap" if metric.overlap else "APART"), "" if metric.overlap else "red")


def _differences(comparison: Comparison) -> Iterator[Row]:
    difference = comparison.difference
    for member in difference.members:
        yield _difference(f"{member.id} alone", member.score)
    yield _difference("best single", difference.best_single, "bold")
    yield _difference("swarm", difference.swarm, "bold")
    yield _difference("uplift", difference.uplift, "bold")


def _difference(name: str, change: Interval, style: str = "") -> Row:
    reading = "B is higher" if change.low > 0 else "B is lower" if change.high < 0 else "no measured change"
    return Row((name, points(change.value), bounds(change, points), reading), style)
