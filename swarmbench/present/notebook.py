"""A report as a fragment of HTML, for a notebook. It has no script, and no style that could reach beyond it."""

from collections.abc import Iterable, Sequence
from html import escape

from swarmbench.attest.artefact import Artefact
from swarmbench.measure.figures import counted, estimate, percent
from swarmbench.measure.study_report import StudyReport
from swarmbench.measure.wording import CAVEATS
from swarmbench.present import facts, study
from swarmbench.present.decision import decide, decide_study
from swarmbench.present.text import inert

_MOST_MEMBERS = 8
# Without these, Jupyter sets what lies between two dollar signs as maths.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"


def html(artefact: Artefact) -> str:
    """The decision, the sentence, the scores and the cost."""
    report, plan = artefact.report, artefact.plan
    arms, others = facts.best_few(facts.arms(report, plan), _MOST_MEMBERS)
    scores = [[arm.title, estimate(arm.score, percent), str(arm.n_eff)] for arm in arms]
    scores += [[f"and {counted(len(others), 'weaker member')}", "", ""]] if others else []
    cost = facts.cost_table(report)
    blocks = [
        *(_paragraph(line, title) for title, line in decide(report).titled.items()),
        _paragraph(report.sentence),
        *(_paragraph(f"{CAVEATS[code]} ({code}).", "Caveat") for code in report.caveats),
        _table(["", "score [95% interval]", "n_eff"], scores),
        _paragraph(facts.N_EFF_MEANING),
        _table([cost.title, *cost.header[1:]], cost.rows),
    ]
    return _fragment(blocks)


def study_html(report: StudyReport) -> str:
    """The decision, the sentence, and the table of swarms by splits."""
    columns, swarms = study.table(report)
    rows = [
        [f"{name}: {label}", *(f"{figure.value} {figure.bounds}" for figure in line)]
        for name, lines in swarms
        for label, line in lines.items()
    ]
    decision = (_paragraph(line, title) for title, line in decide_study(report).titled.items())
    return _fragment(
        [*decision, _paragraph(report.sentence), _table(["", *columns], rows), *map(_paragraph, study.legend(report))]
    )


def _fragment(blocks: Iterable[str]) -> str:
    return f'<div class="swarmbench {_NO_MATHS}" style="max-width:60em">{"".join(blocks)}</div>'


def _paragraph(text: str, title: str = "") -> str:
    return f'<p style="margin:.4em 0">{f"<b>{title}:</b> " if title else ""}{_text(text)}</p>'


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        sides = ["left", *["right"] * (len(cells) - 1)]
        styled = (
            f'<{tag} style="padding:.15em .8em;text-align:{side}">{_text(cell)}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )
        return f"<tr>{''.join(styled)}</tr>"

    body = "".join(row("td", cells) for cells in rows)
    return f'<table style="margin:.8em 0"><thead>{row("th", header)}</thead><tbody>{body}</tbody></table>'


def _text(text: str) -> str:
    return escape(inert(text))
