"""Parting a split into items to learn on and items to measure on."""

import math
from collections.abc import Sequence

import numpy as np

from swarmbench import canonical
from swarmbench.plan.split import Split

_LARGE = 0.05  # of the split


def part(split: Split, share: float) -> tuple[Sequence[int], Sequence[int]]:
    """The positions held out, and the rest.

    Whole units are held out in order of their content's digest, for as long as they fit in the share.
    So no seed, order of items or gold answer has any say, and there is nothing to shop for.
    """
    if not share:
        return [], range(len(split.items))
    units = np.array(split.units())
    order: dict[int, str] = {}
    for unit, item in zip(units.tolist(), split.items, strict=True):
        digest = canonical.digest([item.prompt or item.id, item.choices, *filter(None, [item.files])])
        order[unit] = min(order.get(unit, digest), digest)
    sizes = np.bincount(units)
    # One large cluster must not stop the count early, so the largest come last.
    ranked = np.array(sorted(order, key=lambda unit: (sizes[unit] > max(_LARGE * len(units), 1), order[unit])))
    fits = sizes[ranked].cumsum() <= math.floor(round(share * len(units), 9))
    held_out = np.isin(units, ranked[fits])
    return np.flatnonzero(held_out).tolist(), np.flatnonzero(~held_out).tolist()
