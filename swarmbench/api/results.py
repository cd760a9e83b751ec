"""What the functions return: their figures, with rows for a data frame and a face for a notebook."""

from dataclasses import dataclass
from typing import Any

from swarmbench.analysis import items
from swarmbench.attest import study, verification
from swarmbench.measure.estimators import Interval
from swarmbench.measure.report import Report
from swarmbench.runs import running


class _Shown:
    def rows(self: items.Measured) -> list[dict[str, Any]]:
        """One for each item and arm, ready for `pandas.DataFrame` or `polars.DataFrame`. What is unknown is None."""
        return [dict(zip(items.COLUMNS, row, strict=True)) for row in items.rows(self)]

    def _repr_html_(self: items.Measured) -> str:
        from swarmbench.present.notebook import html

        return html(self.artefact)

    def __repr__(self: items.Measured) -> str:
        return self.artefact.report.sentence


@dataclass(frozen=True, repr=False)
class Result(_Shown, running.Result):
    """A run that has just been signed."""


@dataclass(frozen=True, repr=False)
class Verified(_Shown, verification.Verified):
    """A sound artefact."""

    @property
    def report(self) -> Report:
        return self.artefact.report


@dataclass(frozen=True, repr=False)
class Study(study.Study):
    """A study, just signed or verified."""

    def rows(self) -> list[dict[str, Any]]:
        """One for each cell, with each interval as three numbers, such as `uplift`, `uplift_low` and `uplift_high`."""
        return [
            {"split": cell.split, "swarm": cell.swarm, "artefact": cell.artefact, "items": cell.items}
            | {"verdict": cell.verdict, "best_member": cell.best_single.member}
            | _ends(uplift=cell.uplift, score=cell.score, best_single=cell.best_single, n_eff=cell.n_eff)
            | _ends(calls=cell.cost.calls, tokens=cell.cost.tokens, dollars=cell.cost.dollars)
            for cell in self.located().cells
        ]

    def _repr_html_(self) -> str:
        from swarmbench.present.notebook import study_html

        return study_html(self.report)

    def __repr__(self) -> str:
        return self.report.sentence


def _ends(**intervals: Interval | None) -> dict[str, float | None]:
    suffixes = {"value": "", "low": "_low", "high": "_high"}
    return {name + suffixes[end]: getattr(found, end, None) for name, found in intervals.items() for end in suffixes}
