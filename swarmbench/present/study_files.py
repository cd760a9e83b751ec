"""A study's table as a file: HTML, Markdown, CSV or LaTeX."""

import csv
import io
from collections.abc import Callable, Iterator
from typing import NamedTuple

from swarmbench.attest.study import FORMAT, Study
from swarmbench.attest.verification import LIMITS
from swarmbench.measure.estimators import Interval
from swarmbench.measure.study_report import Cell, Pooled
from swarmbench.present import facts, markdown
from swarmbench.present import study as shown
from swarmbench.present.decision import decide_study
from swarmbench.present.latex import is_study_latex, study_latex
from swarmbench.present.markdown import literal
from swarmbench.present.pages.charts import pooled_against_cost
from swarmbench.present.pages.forests import uplifts
from swarmbench.present.pages.rendering import made_by, render
from swarmbench.present.spreadsheet import as_text

_FIGURES = ("uplift", "score", "best_single", "n_eff", "cost_ratio", "calls", "tokens", "dollars")
_HEADER = (
    *("row", "swarm", "split", "items", "verdict"),
    *(f"{name}{end}" for name in _FIGURES for end in ("", "_low", "_high")),
    *("cost_ratio_unit", "best_single_member", "caveats", "artefact", "signer"),
)


def study_html(study: Study, trusted: bool) -> str:
    return render(
        "study.html",
        ["study.css"],
        on_site=False,
        trusted=trusted,
        study=study,
        decision=decide_study(study.report),
        uplifts=uplifts(study.report),
        cost=pooled_against_cost(study.report.pooled),
        shown=shown,
        limits=LIMITS,
    )


def study_markdown(study: Study, trusted: bool) -> str:
    return "\n\n".join(_blocks(study, trusted)) + "\n"


def study_csv(study: Study, trusted: bool) -> str:
    """One row for each cell, and one for each swarm pooled. Numbers are fractions, as in the JSON."""
    table = io.StringIO()
    rows: list[Cell | Pooled] = [*study.report.cells, *study.report.pooled]
    csv.writer(table).writerows([_HEADER, *([*_row(row), "trusted" if trusted else "unknown"] for row in rows)])
    return table.getvalue()


class Format(NamedTuple):
    write: Callable[[Study, bool], str]  # given whether the signer is trusted
    is_ours: Callable[[bytes], bool]


FORMATS = {
    ".html": Format(study_html, lambda content: made_by("report", content)),
    ".md": Format(study_markdown, markdown.is_report_markdown),
    ".csv": Format(study_csv, lambda content: content.partition(b"\n")[0].rstrip() == ",".join(_HEADER).encode()),
    ".tex": Format(study_latex, is_study_latex),
}


def _blocks(study: Study, trusted: bool) -> Iterator[str]:
    report, table = study.report, shown.table(study.report)
    yield markdown.MARK
    yield f"## {literal(report.name)}: {shown.title(report)}"
    if not trusted:
        yield f"> [!CAUTION]\n> **Unknown signer.** {facts.UNKNOWN_SIGNER}"
    yield markdown.opening(decide_study(report))
    yield markdown.with_literal_names(report.sentence)
    if caveats := shown.caveats(report):
        lines = (f"{', '.join(map(literal, swarms))}: {words}" for words, swarms in caveats.items())
        yield "\n> - ".join(["> [!WARNING]\n> **Caveats**", *lines])
    rows = (
        ["" if place else literal(name), label, *(_escaped(f"{each.marked} {each.bounds}".strip()) for each in line)]
        for name, lines in table.swarms
        for place, (label, line) in enumerate(lines.items())
    )
    yield markdown.table(["Swarm", "", *map(literal, table.columns)], list(rows))
    yield _escaped(" ".join(shown.legend(report)))
    if differences := shown.differences(report):
        yield f"### {shown.differences_title(report)}"
        yield markdown.table(
            ["Swarm", "Less", "Difference", ""],
            [
                (literal(one), literal(other), f"{gap.value} {gap.bounds}", words)
                for one, other, gap, words in differences
            ],
        )
    yield (
        f"### Citation\n\n> swarmbench study `{study.digest}`, format `{FORMAT}`. "
        f"Signed by `{study.signer}`, {'a trusted' if trusted else 'an unknown'} signer."
    )
    yield LIMITS


def _escaped(own_words: str) -> str:
    return own_words.replace("*", r"\*").replace("$", r"\$")


def _row(row: Cell | Pooled) -> Iterator[object]:
    cell, cost = row if isinstance(row, Cell) else None, row.cost
    yield from ("cell" if cell else "pooled", as_text(row.swarm), cell and as_text(cell.split), row.items, row.verdict)
    figures: list[Interval | None] = [row.uplift, row.score, row.best_single, row.n_eff]
    for each in (*figures, cost.ratio, cost.calls, cost.tokens, cost.dollars):
        yield from (each.value, each.low, each.high) if each else (None,) * 3
    yield from (cost.ratio and cost.ratio.unit, cell and as_text(cell.best_single.member), " ".join(row.caveats))
    yield cell and cell.artefact
