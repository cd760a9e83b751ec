"""Charts as SVG files for a paper. No browser lays out a file's title, legend, names and notes, so this does."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from swarmbench.attest.study import Study
from swarmbench.attest.verification import Verified
from swarmbench.measure.figures import estimate, plain, points
from swarmbench.measure.wording import CAVEATS
from swarmbench.present import facts
from swarmbench.present import study as shown
from swarmbench.present.pages.charts import Lines, Matrix, Scatter, pooled_against_cost, shortened
from swarmbench.present.pages.drawn import Drawn
from swarmbench.present.pages.forests import Forest, ForestRow, uplifts
from swarmbench.present.pages.rendering import MARKED_BYTES, render_file
from swarmbench.present.pages.surfaces import BLUE, INK, ORANGE, QUIET, Fixed
from swarmbench.present.text import inert

_MARK = "<!-- swarmbench chart -->"

# In pixels, of which there are 96 to the inch.
_COLUMN, _EDGE, _LINE = 336, 4, 12
_PLOT_LEFT, _PLOT_HEIGHT, _FOOT, _PLOT_RIGHT = 60, 160, 42, 18
_WIDEST_NAMES = 150
_NUMBERED_CELL, _DENSE_CELL = 28, 10
_MOST_ROWS_WITH_FIGURES = 30
_MOST_NAME_LINES = 2

_Style = Mapping[str, str]
_PLAIN: _Style = {}
_BOLD: _Style = {"font-weight": "bold"}
_SMALL: _Style = {"font-size": "9", "fill": QUIET}
_WARNING: _Style = {"font-weight": "bold", "fill": "#9c1c15"}

Chart = Forest | Lines | Scatter | Matrix
_INTERVALS = {Forest: "Bars are 95% intervals.", Scatter: "Bars are 95% intervals.", Lines: "Bands are 95% intervals."}


class Source(NamedTuple):
    """What every chart of a run or study says of it."""

    subject: str
    notes: Sequence[str]
    digest: str
    signer: str
    trusted: bool


def run_charts(verified: Verified, trusted: bool) -> dict[str, bytes]:
    """Each chart's file, by its name. The main one comes first."""
    report, plan, drawn = verified.artefact.report, verified.artefact.plan, Drawn.of(verified)
    notes = [f"{facts.setting(report, plan)}.", *(f"Caveat: {CAVEATS[code]}." for code in report.caveats)]
    subject = f"{plan.name} on {verified.artefact.split.name}"
    source = Source(subject, notes, verified.digest, verified.signer, trusted)
    uplift = f"Uplift {estimate(report.uplift, points, ' points')}; n_eff {estimate(report.n_eff, plain)}."
    charts: dict[str, tuple[Chart | None, str]] = {
        "scores": (drawn.scores, f"The dashed line is the best single score. {uplift}"),
        "uplift": (drawn.leads, f"The best single is {report.best_single.member}."),
        "cost": (drawn.cost, ""),
        "latency": (drawn.latency, ""),
        "roles": (drawn.roles, ""),
        "curve": (drawn.curve, ""),
        **{name: (chart, "") for name, chart in zip(("rounds", "rounds-n-eff"), drawn.rounds, strict=False)},
        "all-pass": (drawn.all_pass, ""),
        "correlation": (drawn.matrix, "Pearson's, of the members' scores alone. The HTML report has their intervals."),
        "topics": (drawn.topics, "The single arm is the one that is best on the whole split."),
        "recall": (drawn.recall, "The single arm is the one that is best on the whole split."),
    }
    seen: Counter[str] = Counter()
    for fault, chart in zip(report.faults, drawn.faults, strict=True):
        seen[fault.kind] += 1
        name = f"faults-{fault.kind}" + f"-{seen[fault.kind]}" * (seen[fault.kind] > 1)
        slopes = (estimate(slope, points) for slope in (fault.slope, fault.single_slope))
        charts[name] = (
            chart._replace(title=f"Faults ({chart.title})"),
            "Slopes, in points: swarm {}; single {}.".format(*slopes),
        )
    return {name: chart_file(chart, source, note) for name, (chart, note) in charts.items() if chart}


def study_charts(study: Study, trusted: bool) -> dict[str, bytes]:
    """Likewise."""
    report = study.report
    notes = [f"{shown.title(report)}, each split weighing equally."]
    notes += [f"Caveat for {', '.join(swarms)}: {words}." for words, swarms in shown.caveats(report).items()]
    source = Source(report.name, notes, study.digest, study.signer, trusted)
    drawn = {"uplift": chart_file(uplifts(report), source, " ".join(shown.families(report)))}
    cost = pooled_against_cost(report.pooled)
    return drawn | ({"cost": chart_file(cost, source)} if cost else {})


def is_chart(content: bytes) -> bool:
    """An editor that saves the file puts its own lines before the mark, or drops it."""
    return content[:MARKED_BYTES].splitlines()[:2] == [b'<?xml version="1.0" encoding="utf-8"?>', _MARK.encode()]


def chart_file(chart: Chart, source: Source, note: str = "") -> bytes:
    title = "Error correlation" if isinstance(chart, Matrix) else chart.title
    sheet, plot = _Sheet(max(_COLUMN, _matrix_width(chart)) if isinstance(chart, Matrix) else _COLUMN), None
    if not source.trusted:
        sheet.paragraph("Unknown signer: anyone could hold the signing key.", _WARNING)
    sheet.paragraph(f"{title}: {source.subject}", _BOLD)
    if isinstance(chart, Matrix):
        _place_matrix(sheet, chart)
    else:
        sheet.legend(chart.legend)
        plot = _place_forest(sheet, chart) if isinstance(chart, Forest) else sheet.plot(_PLOT_LEFT, _PLOT_HEIGHT)
    sheet.paragraph(" ".join(filter(None, [note, _INTERVALS.get(type(chart)), *source.notes])), _SMALL)
    sheet.height += _EDGE + 2
    return render_file(
        "chart.svg",
        mark=_MARK,
        ink=INK,
        title=f"{title}: {source.subject}",
        source=f"From swarmbench's signed results {source.digest}, signed by {source.signer}.",
        sheet=sheet,
        shape=type(chart).__name__.lower(),
        chart=chart,
        plot=plot,
    )


class _Sheet:
    """Filled from the top down. `height` is how far it has got."""

    def __init__(self, width: float) -> None:
        self.width, self.height = width, 0.0
        self.texts: list[tuple[float, float, str, _Style]] = []
        self.keys: list[tuple[Fixed, str]] = []
        self.rows: list[tuple[Fixed, ForestRow]] = []
        self.squares: list[tuple[float, float, float, str]] = []

    def paragraph(self, text: str, style: _Style) -> None:
        for line in _wrapped(text, self.width - 2 * _EDGE, style):
            self.height += _LINE
            self.texts.append((_EDGE, self.height, line, style))

    def legend(self, names: Mapping[str, str]) -> None:
        mark, left = 22, self.width
        self.height += 4
        for kind, name in names.items():
            for line, text in enumerate(_wrapped(name, self.width - 2 * _EDGE - mark)):
                if line or left + mark + _width(text) > self.width - _EDGE:
                    left, self.height = _EDGE, self.height + _LINE + 1
                if not line:
                    self.keys.append((Fixed(left, self.height - 8.5, mark - 4, 10), kind))
                self.texts.append((left + mark, self.height, text, _PLAIN))
                left += mark + _width(text) + 10

    def plot(self, left: float, height: float) -> Fixed:
        """With room for the axis below it."""
        plot = Fixed(left, self.height + _LINE, self.width - left - _PLOT_RIGHT, height)
        self.height = plot.top + height + _FOOT
        return plot


def _place_forest(sheet: _Sheet, chart: Forest) -> Fixed:
    names = list(dict.fromkeys(row.name for row in chart.rows))
    short = dict(zip(names, shortened(names), strict=True))
    labels = [list(_label(row, short[row.name], len(chart.rows))) for row in chart.rows]
    widest = max(_width(*line) for label in labels for line in label)
    heights = [
        max(_LINE * len(label), 10 * len(row.intervals)) + 3 for row, label in zip(chart.rows, labels, strict=True)
    ]
    plot = sheet.plot(_EDGE + widest + 10, sum(heights))
    top = plot.top
    for row, label, height in zip(chart.rows, labels, heights, strict=True):
        first = top + (height - _LINE * len(label)) / 2 + 9.5
        sheet.texts += [(_EDGE, first + _LINE * line, text, style) for line, (text, style) in enumerate(label)]
        sheet.rows.append((Fixed(plot.left, top, plot.width, height), row))
        top += height
    return plot


def _label(row: ForestRow, short: str, rows: int) -> Iterator[tuple[str, _Style]]:
    """The row's name, and below it, where rows are few, its figure or its note."""
    style = _BOLD if row.note and list(row.intervals) == ["swarm"] else _PLAIN
    is_dense = rows > _MOST_ROWS_WITH_FIGURES
    style = {**style, "font-size": "9"} if is_dense else style
    is_too_long = len(_wrapped(row.name, _WIDEST_NAMES, style)) > (1 if is_dense else _MOST_NAME_LINES)
    name = (short if is_too_long else row.name) + ", sampled" * ("control" in row.intervals)
    yield from ((line, style) for line in _wrapped(name, _WIDEST_NAMES, style))
    below = str(row.cells[0]) if len(row.intervals) == 1 else row.note
    if not is_dense or len(row.intervals) > 1:
        yield from ((line, _SMALL) for line in _wrapped(below, _WIDEST_NAMES, _SMALL))


def _cell(chart: Matrix) -> int:
    return _NUMBERED_CELL if chart.numbered else _DENSE_CELL


def _matrix_names(chart: Matrix) -> float:
    return _EDGE + max(_width(f"{label} ({len(chart.labels)})", _SMALL) for label in chart.labels) + 4


def _matrix_width(chart: Matrix) -> float:
    return round(_matrix_names(chart) + _cell(chart) * len(chart.labels) + _EDGE)


def _place_matrix(sheet: _Sheet, chart: Matrix) -> None:
    cell, left, middle = _cell(chart), _matrix_names(chart), {"text-anchor": "middle", "font-size": "9"}
    sheet.height += _LINE + 4
    sheet.texts.append((_EDGE, sheet.height, "correlation", _PLAIN))
    for place, (label, shade) in enumerate(chart.key().items()):
        sheet.squares.append((64 + 48 * place, sheet.height - 9, 11, _tint(BLUE, shade)))
        sheet.texts.append((78 + 48 * place, sheet.height, label, _PLAIN))
    sheet.height += 8
    for number, (label, pairs) in enumerate(zip(chart.labels, chart.rows, strict=True), 1):
        top, y = sheet.height, sheet.height + cell / 2 + 3
        sheet.texts.append((left - 4, y, f"{label} ({number})", {"text-anchor": "end", "font-size": "9"}))
        for pair in pairs:
            value, x = pair.correlation.value, left + cell * pair.first
            shade = chart.shade(value)
            sheet.squares.append((round(x, 2), top, cell, _tint(ORANGE if value < 0 else BLUE, shade)))
            if text := f"{value:.2f}" if chart.numbered else "-" * (value < 0):  # so that greyscale keeps the sign
                sheet.texts.append(
                    (x + cell / 2, y, text, middle | {"fill": "#ffffff" if shade > 5 and value > 0 else INK})
                )
        if number < len(chart.labels):
            sheet.texts.append(
                (left + cell * len(pairs) + 1 + 10 * chart.numbered, top + cell - 2, str(number), _SMALL)
            )
        sheet.height += cell
    sheet.height += 4


def _tint(colour: str, shade: int) -> str:
    strength = max(shade / 10, 0.05)
    return "#" + "".join(f"{round(255 - (255 - level) * strength):02x}" for level in bytes.fromhex(colour[1:]))


def _width(text: Iterable[str], style: _Style = _PLAIN) -> float:
    """A little more than it takes in Helvetica or Arial."""
    size = float(style.get("font-size", 10)) * (1.08 if "font-weight" in style else 1)
    return size * sum(map(_ems, text))


def _ems(letter: str) -> float:
    if letter in "mwMW%@…" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    return 0.32 if letter in " .,:;'[]()/-fijlrtI" else 0.74 if letter.isupper() else 0.58


def _wrapped(text: str, room: float, style: _Style = _PLAIN) -> list[str]:
    """Broken after spaces, but not within an interval; and inside a word only if it is too long for a line."""
    lines = [""]
    for word in re.findall(r"(?:\[[^\]]{1,24}\]|\S)+ *", inert(text)):
        for piece in re.findall(r"[^-/@_]{1,12}[-/@_]?|.", word) if _width(word.rstrip(), style) > room else [word]:
            if _width((lines[-1] + piece).rstrip(), style) > room:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines if line.strip()]
