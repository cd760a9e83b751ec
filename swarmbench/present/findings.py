"""Each requirement, beside the value that it was held to."""

from collections.abc import Iterator, Sequence

from swarmbench.analysis.requirements import Finding
from swarmbench.present.screen import Row, Screen

_MOST_VALUES_SHOWN = 12


def show_findings(screen: Screen, findings: Sequence[Finding]) -> None:
    if findings:
        screen.say(f"Requirements: {sum(finding.met for finding in findings)} of {len(findings)} met", "bold")
        screen.table(("", ""), (row for finding in findings for row in _rows(finding)), "<~")
        screen.console.print()


def _rows(finding: Finding) -> Iterator[Row]:
    yield Row(("met", finding.requirement), "green") if finding.met else Row(("NOT MET", finding.requirement), "red")
    deciding = [actual for actual in finding.actual if actual.met == finding.met]
    for actual in deciding[:_MOST_VALUES_SHOWN]:
        yield Row(("", f"  {finding.describe(actual)}"))
    if len(deciding) > _MOST_VALUES_SHOWN:
        yield Row(("", f"  and {len(deciding) - _MOST_VALUES_SHOWN:,} more"), "dim")
