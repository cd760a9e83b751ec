"""One set of seeded resamples, and every column's sum over each of them.

A resample draws G + 1 units: the split's G, and a phantom of average size that later takes whatever value
is worst for the bound in hand. docs/statistics.md gives the draw exactly.
"""

import os
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from swarmbench import draws
from swarmbench.arrays import Floats, Ints, Mask
from swarmbench.memory import is_capped

RESAMPLES = 9_999
TAIL = 250  # the 250th value from either end bounds a 95% interval
STREAM = "bootstrap"

_EXACT_IN_FLOAT32 = 2**24
_DRAWS_IN_CACHE = 32_768
_UNITS_IN_CACHE = 2_048
_COUNTS_IN_MEMORY = 4_000_000
_SPARSE_SHARE = 0.025  # of the items, for each column; picking out more costs more than multiplying by the zeros

Table = NDArray[Any]
Stream = Callable[[], np.random.PCG64]


class Sums(NamedTuple):
    """Row 0 is the split itself, and rows 1 to 9,999 are the resamples."""

    of: Table  # [rows, columns]: each column's sum over the real items drawn
    phantoms: Floats  # [rows, 1]: how many phantom items were drawn
    drawn: Floats  # [rows, 1]: how many items were drawn in all
    tail: int = TAIL  # which value from either end bounds an interval

    def over(self, sums: Table) -> "Sums":
        return self._replace(of=sums)


class Sparse(NamedTuple):
    """Columns that are zero outside a few items, and so are quick to resample."""

    items: Ints
    table: Table  # [columns, those items]

    @classmethod
    def of(cls, columns: Table, where: Mask) -> "Sparse":
        return cls(np.flatnonzero(where), np.atleast_2d(columns)[:, where])


Columns = Table | Sparse  # a table is [columns, items], or [items] for one


def resample(
    columns: Mapping[Any, Columns], units: Ints, seed: int, tail: int = TAIL, stream: str = STREAM
) -> dict[Hashable, Sums]:
    """The sums of each named group of columns."""
    columns = {name: _in_quicker_form(group, len(units)) for name, group in columns.items()}
    sparse = {name: group for name, group in columns.items() if isinstance(group, Sparse)}
    unit_count = int(units.max()) + 1
    groups = {name: _by_unit(np.atleast_2d(group), units) for name, group in columns.items() if name not in sparse}
    sizes = np.bincount(units)
    whole = [name for name, group in groups.items() if _sums_exactly(group, unit_count + 1)]
    graded = [name for name in groups if name not in whole]
    tables = [
        np.concatenate([np.empty((0, unit_count)), *(groups[name] for name in names)], dtype=kind)
        for names, kind in ((whole, np.float32), (graded, np.float64))
    ]
    parts: list[tuple[slice | Ints, Table]] = [(slice(unit_count), table) for table in tables]
    for items, table in sparse.values():
        exact = _sums_exactly(table, (unit_count + 1) * int(sizes.max()))
        parts.append((units[items], table.astype(np.float32 if exact else np.float64)))
    sums, phantom_draws, real_items = _draw_all(parts, sizes, partial(draws.stream, stream, seed))
    phantoms = phantom_draws * float(-(-len(units) // unit_count))
    drawn = phantoms[:, None], (real_items + phantoms)[:, None], tail
    result: dict[Hashable, Sums] = {name: Sums(table, *drawn) for name, table in zip(sparse, sums[2:], strict=True)}
    for names, table in zip((whole, graded), sums, strict=False):
        ends = np.cumsum([len(groups[name]) for name in names], dtype=int)
        for name, part in zip(names, np.split(table, ends, axis=1), strict=False):
            result[name] = Sums(part, *drawn)
    return result


def _in_quicker_form(group: Columns, items: int) -> Columns:
    if not isinstance(group, Sparse) or len(group.items) <= items * len(group.table) * _SPARSE_SHARE:
        return group
    table = np.zeros((len(group.table), items), group.table.dtype)
    table[:, group.items] = group.table
    return table


def _by_unit(group: Table, units: Ints) -> Table:
    if units[-1] == len(units) - 1:  # units are numbered as they appear, so each item is its own
        return group
    summed = np.empty((len(group), units.max() + 1), np.int32 if group.itemsize == 1 else float)
    for column, totals in zip(group, summed, strict=True):
        totals[:] = np.bincount(units, column)
    return summed


def _sums_exactly(group: Table, most_draws: int) -> bool:
    """Whether float32, which multiplies twice as fast, holds every sum of these columns exactly."""
    largest = max(float(group.max(initial=0)), -float(group.min(initial=0)))
    fits = largest * most_draws < _EXACT_IN_FLOAT32
    return fits and (group.dtype.kind != "f" or bool((group == group.round()).all()))


def _draw_all(
    parts: list[tuple[slice | Ints, Table]], sizes: Ints, stream: Stream
) -> tuple[list[Table], Floats, Floats]:
    """Each table's sums, how often the phantom was drawn, and how many real items were. A part names its units."""
    units = len(sizes)
    sums = [np.empty((RESAMPLES + 1, len(table)), table.dtype) for _, table in parts]
    for (_, table), table_sums in zip(parts, sums, strict=True):
        table_sums[0] = table.sum(axis=1)
    phantom_draws = np.zeros(RESAMPLES + 1)
    real_items = np.full(RESAMPLES + 1, float(sizes.sum()))
    block = min(max(_COUNTS_IN_MEMORY // units, 128), 512)

    def draw_block(first: int) -> None:
        counts = _count_draws(units + 1, first, min(block, RESAMPLES - first), stream)
        rows = slice(first + 1, first + 1 + len(counts))
        phantom_draws[rows] = counts[:, units]
        real_items[rows] = counts[:, :units] @ sizes if sizes.max() > 1 else units + 1 - counts[:, units]
        for (these, table), table_sums in zip(parts, sums, strict=True):
            table_sums[rows] = _product(counts[:, these], table) if table.size else 0

    with threadpool_limits(1), ThreadPoolExecutor(1 if is_capped() else min(os.cpu_count() or 1, 4)) as pool:
        list(pool.map(draw_block, range(0, RESAMPLES, block)))
    return sums, phantom_draws, real_items


def _product(counts: Table, table: Table) -> Table:
    """A slice of units at a time, so that counts are never all held as float64."""
    sums = np.zeros((len(counts), len(table)), table.dtype)
    for start in range(0, table.shape[1], _UNITS_IN_CACHE):
        part = slice(start, start + _UNITS_IN_CACHE)
        sums += counts[:, part].astype(table.dtype, copy=False) @ table[:, part].T
    return sums


def _count_draws(n: int, first: int, resamples: int, stream: Stream) -> NDArray[np.float32]:
    """[resamples, n]: how often each of n units is drawn, starting at resample `first`."""
    words = (n + 1) // 2
    generator = stream().advance(first * words)
    counts = np.empty((resamples, n), np.float32)
    step = max(_DRAWS_IN_CACHE // n, 1)
    offsets = np.arange(step)[:, None] * n
    for start in range(0, resamples, step):
        rows = min(step, resamples - start)
        halves = generator.random_raw((rows, words)).astype("<u8", copy=False).view("<u4")[:, :n]
        drawn = np.multiply(halves, n, dtype=np.int64)
        drawn >>= 32
        if rows > 1:
            drawn += offsets[:rows]
        counts[start : start + rows] = np.bincount(drawn.ravel(), minlength=rows * n).reshape(rows, n)
    return counts
