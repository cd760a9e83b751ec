"""Rough sample sizes: 80% power in a two-sided 5% test, with error shrinking as the root of the items."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from swarmbench.arrays import Floats, Ints
from swarmbench.measure.bootstrap import RESAMPLES
from swarmbench.measure.estimators import Interval, rounded
from swarmbench.measure.report import Outlook

ENOUGH_UNITS = 30  # the fewest at which the intervals' coverage is known

_Z_95 = 1.96
_Z_POWER = 2.80  # 1.96, and 0.84 more for 80% power
_NEGLIGIBLE = 0.001
_ONE_POINT = 0.01
_USUAL_DISAGREEMENT = 0.15


def effective_units(units: Ints) -> float:
    """A few large clusters count for less than their number."""
    return float(len(units) ** 2 / (np.bincount(units) ** 2).sum()) if len(units) else 0.0


def outlook(uplift: Interval, items: int) -> Outlook:
    """How many items would settle the estimated uplift or, if that is next to nothing, a small one."""
    reach = uplift.value - uplift.low if uplift.value >= 0 else uplift.high - uplift.value
    difference = abs(uplift.value)
    if difference < _NEGLIGIBLE:
        difference = max(min(_ONE_POINT, reach / 2), 1e-6)
    needed = max(math.ceil(items * (reach / difference * _Z_POWER / _Z_95) ** 2), items + 1)
    step = 10 ** max(len(str(needed)) - 2, 0)
    return Outlook(rounded(difference), -(-needed // step) * step)


def narrowing(leads: Floats, units: int) -> tuple[float, float]:
    """From [items, repeats]: the shares by which twice the repeats, and twice the items, would narrow an interval."""
    items, repeats = leads.shape
    within = float(leads.var(axis=1, ddof=1).mean()) / repeats
    between = max(float(leads.mean(axis=1).var()) - within, 0.0)

    def reach(variance: float, times: int = 1) -> float:
        return _Z_95 * math.sqrt(variance / (items * times)) + 1 / (units * times)

    now = reach(between + within)
    return rounded(1 - reach(between + within / 2) / now), rounded(1 - reach(between + within, 2) / now)


def smallest_visible_uplift(units: int) -> float:
    """Before any call: supposes that the swarm and its best member differ on a usual share of items."""
    return min(1.0, _Z_POWER * math.sqrt(_USUAL_DISAGREEMENT / units) + 1 / units)


def smallest_pooled_uplift(by_split: Sequence[float], tail: int) -> float:
    """From what each split could show in a plain run, what their mean can show at a study's tail."""
    widening = (NormalDist().inv_cdf(1 - tail / RESAMPLES) + _Z_POWER - _Z_95) / _Z_POWER
    return min(1.0, widening * math.hypot(*by_split) / len(by_split))
