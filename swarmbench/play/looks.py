"""The order in which a run that may stop early meets a split, and where it looks. docs/statistics.md gives both."""

from collections.abc import Sequence
from itertools import count, takewhile
from typing import Literal, NamedTuple

import numpy as np

from swarmbench import draws
from swarmbench.arrays import Ints
from swarmbench.plan.split import Split

Stop = Literal["benefit", "worse", "margin", "end"]

_FIRST_LOOK = 100  # units


class Look(NamedTuple):
    positions: list[int]  # all those seen by then, as the split lists them
    earlier: int  # how many looks came before
    is_last: bool


def looks(split: Split, measured: Sequence[int]) -> list[Look]:
    places, positions = _places_in_order(split, measured), np.asarray(measured)
    units = int(places.max()) + 1
    sizes = [*takewhile(lambda size: size <= 3 * units / 4, (_FIRST_LOOK << look for look in count())), units]
    return [Look(positions[places < size].tolist(), look, size == units) for look, size in enumerate(sizes)]


def first_items(split: Split, measured: Sequence[int], most: int) -> list[int]:
    """The positions of the first so many in that order, without their repeats."""
    in_order = np.asarray(measured)[_places_in_order(split, measured).argsort(kind="stable")].tolist()
    return sorted([position for position in in_order if not split.is_repeat(position)][:most])


def _places_in_order(split: Split, measured: Sequence[int]) -> Ints:
    """Of each item's unit. Only the split's digest has a say, so there is no order to shop for."""
    units = np.array(split.part(measured).units())
    words = draws.stream("order", str(split.digest)).random_raw(int(units.max()) + 1)
    places: Ints = words.argsort(kind="stable").argsort()[units]
    return places
