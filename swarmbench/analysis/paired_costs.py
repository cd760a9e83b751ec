"""How B's cost and latency differ from A's, paired item by item. docs/ci.md derives the intervals."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from swarmbench.arrays import Floats
from swarmbench.measure import estimators
from swarmbench.measure.bootstrap import Sums
from swarmbench.measure.estimators import Interval
from swarmbench.measure.report import Ratio
from swarmbench.play.costs import amounts, telling_unit
from swarmbench.protocols.budget import UNITS, Bill
from swarmbench.schema import Record


class CostChange(Record, frozen=True):
    """Null is unknown, in either run; and a ratio to nothing is null too."""

    calls: Interval | None
    tokens: Interval | None
    dollars: Interval | None
    seconds: Interval | None
    per_right: Ratio | None


class CostChanges(CostChange, frozen=True):
    """The swarm's, with those from A's best single to B's."""

    best_single: CostChange


class Spending(NamedTuple):
    """One arm's."""

    bill: Bill
    scores: Floats


class PairedCosts:
    """One arm in two runs. Its `columns` are resampled with the scores, and `change` then makes figures of the sums."""

    def __init__(self, arm: str, a: Spending, b: Spending) -> None:
        self._arm, self._per_right = arm, telling_unit(a.bill, b.bill)
        pairs = {unit: np.stack([amounts(a.bill, unit), amounts(b.bill, unit)]) for unit in UNITS}
        self.columns: dict[Hashable, Floats] = {
            (arm, unit): pair for unit, pair in pairs.items() if not np.isnan(pair).any()
        }
        if self._per_right:
            self.columns[arm, "marks"] = np.stack([a.scores, b.scores])

    def change(self, sums: Mapping[Hashable, Sums], *, as_ratio: bool) -> CostChange:
        def estimate(unit: str, marks: Sums | None = None) -> Interval | None:
            key = self._arm, unit
            return _change(self.columns[key], sums[key], marks, as_ratio) if key in sums else None

        per_right, unit = None, self._per_right
        if unit and (marks := sums[self._arm, "marks"]).of[0].all() and (found := estimate(unit, marks)):
            per_right = Ratio(**asdict(found), unit=unit)
        return CostChange(**{unit: estimate(unit) for unit in UNITS}, per_right=per_right)


def _change(spent: Floats, sums: Sums, marks: Sums | None, as_ratio: bool) -> Interval | None:
    """From [A and B, items]: the change in the cost of an item or, given marks, of a right answer."""
    totals, items = spent.sum(axis=1), spent.shape[1]
    if as_ratio and not totals[0]:
        return None
    # Costs have no natural bounds, so the phantom copies the item that pulls the figure furthest either way.
    scale = np.where(totals, totals, 1) if as_ratio else marks.of[0] if marks else np.ones(2)
    pull = spent[1] / scale[1] - spent[0] / scale[0]

    def resampled(phantom: int, earns: tuple[int, int]) -> Floats:
        # A resample can miss every item that earned or cost anything, and must still give a number.
        count = np.maximum(marks.of + sums.phantoms * earns, marks.of[0] / items) if marks else sums.drawn
        a, b = ((sums.of + sums.phantoms * spent[:, phantom]) / count).T
        change: Floats = b / np.maximum(a, a[0] / items) if as_ratio else b - a
        return change

    return estimators.between(resampled(int(pull.argmin()), (0, 1)), resampled(int(pull.argmax()), (1, 0)), sums.tail)
