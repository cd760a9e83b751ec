"""What the functions return: their figures, with rows for a data frame and a face for a notebook."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from swarmbench.analysis import items
from swarmbench.attest import verification
from swarmbench.measure.report import Report
from swarmbench.runs import running


class _Shown:
    def rows(self: items.Measured) -> list[dict[str, Any]]:
        """One for each item and arm, ready for `pandas.DataFrame` or `polars.DataFrame`. What is unknown is None."""
        return list(items.rows(self))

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
