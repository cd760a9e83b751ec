"""A study's table, as every surface shows it, and on a terminal."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from swarmbench import canonical
from swarmbench.attest.study import Study
from swarmbench.measure.estimators import Interval, Verdict
from swarmbench.measure.figures import Style, bounds, counted, dollars, percent, plain, points, whole
from swarmbench.measure.study_report import Cell, ItemCost, Pooled, StudyReport
from swarmbench.measure.wording import CAVEATS
from swarmbench.present import facts
from swarmbench.present.decision import decide_study
from swarmbench.present.screen import Row, Screen

MARKS: dict[Verdict | None, str] = {"benefit": "*", "worse": "\N{DAGGER}"}

_DIFFERENCES = {"higher": "higher", "lower": "lower", "no_difference": "no measured difference", None: "no verdict"}


class Figure(NamedTuple):
    value: str = ""
    bounds: str = ""
    verdict: Verdict | None = None

    @property
    def marked(self) -> str:
        return self.value + MARKS.get(self.verdict, "")


class SwarmRows(NamedTuple):
    name: str
    lines: dict[str, list[Figure]]  # its uplift and its score, with a figure for each column


class Table(NamedTuple):
    columns: list[str]  # the splits; then pooled, cost and n_eff
    swarms: list[SwarmRows]

    def parts(self, most: int) -> Iterator["Table"]:
        """Tables of about equal width, with at most so many columns each."""
        width = -(-len(self.columns) // -(-len(self.columns) // most))
        for part in (slice(start, start + width) for start in range(0, len(self.columns), width)):
            rows = (
                SwarmRows(name, {label: line[part] for label, line in lines.items()}) for name, lines in self.swarms
            )
            yield Table(self.columns[part], [SwarmRows(name, _filled(lines)) for name, lines in rows])


def table(report: StudyReport) -> Table:
    """Swarms by splits, as text. The numbers behind it are the report's `cells` and `pooled`."""
    swarms = []
    for pooled in report.pooled:
        found: list[Cell | Pooled] = [*(cell for cell in report.cells if cell.swarm == pooled.swarm), pooled]
        uplifts = [_figure(each.uplift, points)._replace(verdict=each.verdict) for each in found]
        ratio, n_eff = pooled.cost.ratio, _figure(pooled.n_eff, plain)
        uplifts += [
            _figure(ratio, plain, f"\N{MULTIPLICATION SIGN} {ratio.unit}") if ratio else Figure("unknown"),
            n_eff,
        ]
        scores = [*(_figure(each.score, percent) for each in found), _for_an_item(pooled.cost), Figure()]
        swarms.append(SwarmRows(pooled.swarm, {"uplift": uplifts, "score": scores}))
    return Table([*dict.fromkeys(cell.split for cell in report.cells), "pooled", "cost", "n_eff"], swarms)


def title(report: StudyReport) -> str:
    swarms, items = len(report.pooled), counted(report.pooled[0].items, "item")
    return f"{counted(swarms, 'swarm')} on {counted(len(report.cells) // swarms, 'split')}, {items}"


def legend(report: StudyReport) -> list[str]:
    """How to read the table. It holds no names."""
    return [
        "Uplift is in points over the swarm's own best single on that split; * marks a measured benefit, and "
        "\N{DAGGER} a swarm that is worse. Splits weigh equally. Cost is a multiple of the best single's, and then the "
        "cost of one item.",
        facts.N_EFF_MEANING,
        *families(report),
    ]


def families(report: StudyReport) -> Iterator[str]:
    for family, rows in (("cells'", report.cells), ("pooled", report.pooled)):
        kind = (
            "hold together"
            if rows[0].verdict
            else "are too many to hold together, so they are pointwise and give no verdict"
        )
        yield f"The 95% intervals of the {family} uplifts {kind}."


def caveats(report: StudyReport) -> dict[str, list[str]]:
    """Each caveat in words, and the swarms to which it applies."""
    return {CAVEATS[code]: [row.swarm for row in report.pooled if code in row.caveats] for code in report.caveats}


def differences(report: StudyReport) -> list[tuple[str, str, Figure, str]]:
    return [
        (each.swarm, each.other, _figure(each.difference, points), _DIFFERENCES[each.verdict])
        for each in report.differences
    ]


def differences_title(report: StudyReport) -> str:
    kind = "which hold together" if report.differences and report.differences[0].verdict else "pointwise"
    return f"Differences in pooled score, in points (95% intervals, {kind})"


def _figure(interval: Interval, style: Style, unit: str = "") -> Figure:
    return Figure(style(interval.value) + unit, "" if interval.low == interval.high else bounds(interval, style))


def _for_an_item(cost: ItemCost) -> Figure:
    if cost.dollars and cost.dollars.value:
        return _figure(cost.dollars, dollars)
    if cost.tokens:
        return _figure(cost.tokens, whole, " tokens")
    return _figure(cost.calls, plain, " calls") if cost.calls else Figure()


def _filled(lines: dict[str, list[Figure]]) -> dict[str, list[Figure]]:
    return {label: line for label, line in lines.items() if any(figure.value for figure in line)}


def show_study(screen: Screen, study: Study) -> None:
    report = study.report
    screen.say(f"{report.name}: {title(report)}, seed {study.declaration.seed}", style="bold")
    screen.table(("", ""), map(Row, decide_study(report).titled.items()), "<~")
    for part in _fitted(table(report), screen.console.width):
        screen.console.print()
        screen.table(("", "", *part.columns), _rows(part.swarms), "~<" + ">" * len(part.columns))
    screen.console.print()
    screen.say(" ".join(legend(report)), "dim", indent=2)
    if report.differences:
        screen.heading(differences_title(report))
        rows = (Row((f"{one} - {other}", *gap[:2], words)) for one, other, gap, words in differences(report))
        screen.table(("", "", "", ""), rows, "~>><")
    screen.console.print()
    for words, swarms in caveats(report).items():
        screen.say(f"Caveat for {', '.join(swarms)}: {words}.", indent=2)
    screen.line(report.sentence, "bold")


def show_study_checks(screen: Screen, study: Study, why_trusted: str | None) -> None:
    if why_trusted:
        screen.line(f"{study.path}: verified", "bold green")
    else:
        screen.line(f"{study.path}: sound, but from an unknown signer", "bold yellow")
    checks = [
        ("signer", study.signer),
        ("", why_trusted or "unknown: get the signer's public key from them, and pass it to --trust"),
        ("signature", "valid, over the declaration, every cell's digest and the report"),
        ("study", canonical.hex_digest(study.declaration)),
        ("cells", f"{len(study.report.cells):,}, each verified in full; none withheld, swapped or added"),
        ("report", "every pooled number, the verdicts and the sentence computed again"),
        *(
            [("marks", "math-verify differs here, so a gate must pass on both sets of figures")]
            if study.remarked
            else []
        ),
        *(("caveat", f"{code}: {CAVEATS[code]}") for code in study.report.caveats),
    ]
    screen.table(("", ""), map(Row, checks), "<~")
    screen.line(study.report.sentence, "bold")
    screen.console.print()


def _fitted(whole_table: Table, width: int) -> list[Table]:
    """The fewest parts that fit. A swarm's name may be folded, but no figure is."""
    names = min(max(len(swarm.name) for swarm in whole_table.swarms), 20) + len("  " + "  uplift")
    for most in range(len(whole_table.columns), 0, -1):
        parts = list(whole_table.parts(most))
        if all(names + _width(part) <= width for part in parts):
            break
    return parts


def _width(part: Table) -> int:
    texts = zip(part.columns, *(row.cells[2:] for row in _rows(part.swarms)), strict=True)
    return sum(2 + max(map(len, column)) for column in texts)


def _rows(swarms: Sequence[SwarmRows]) -> Iterator[Row]:
    for name, lines in swarms:
        for place, (label, line) in enumerate(lines.items()):
            yield Row(("" if place else name, label, *(figure.marked for figure in line)), "" if place else "bold")
            yield Row(("", "", *(figure.bounds for figure in line)), "dim")
