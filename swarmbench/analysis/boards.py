"""Leaderboards: one for each split, ranked only as far as the intervals allow."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from swarmbench.analysis.entries import Entry, by_swarm
from swarmbench.measure.estimators import Interval

SWARMS_TO_OPEN = 3


class Standing(NamedTuple):
    rank: int | None
    entry: Entry
    reruns: list[Entry]  # shown, but never counted


class Board(NamedTuple):
    split: str  # its digest
    name: str
    standings: list[Standing]
    is_open: bool  # enough swarms have uplift intervals of which no two overlap
    strongest: Entry  # the run, counted or not, with the best single score


def build_boards(entries: Iterable[Entry]) -> list[Board]:
    """Make a leaderboard for each split among these runs, the open boards first."""
    by_split = defaultdict(list)
    for entry in entries:
        by_split[entry.plan.split].append(entry)
    return sorted(map(_board, by_split.values()), key=lambda board: (not board.is_open, board.name, board.split))


def most_apart(intervals: Iterable[Interval]) -> int:
    """The size of the largest set of which no two overlap. Intervals that touch overlap."""
    count, reach = 0, -math.inf
    for interval in sorted(intervals, key=lambda interval: interval.high):
        if interval.low > reach:
            count, reach = count + 1, interval.high
    return count


def ranks(intervals: Sequence[Interval]) -> list[int]:
    """Overlapping intervals share a rank, also through others, so each lies wholly above every lower rank."""
    found, rank, floor = {}, 0, math.inf
    for place, interval in enumerate(sorted(intervals, key=lambda interval: -interval.high), 1):
        if interval.high < floor:
            rank = place
        found[interval], floor = rank, min(floor, interval.low)
    return [found[interval] for interval in intervals]


def _board(entries: list[Entry]) -> Board:
    swarms = by_swarm(entries)
    uplifts = [runs[0].report.uplift for runs in swarms]
    is_open = most_apart(uplifts) >= SWARMS_TO_OPEN
    standings = [
        Standing(rank if is_open else None, runs[0], runs[1:])
        for rank, runs in zip(ranks(uplifts), swarms, strict=True)
    ]
    standings.sort(key=lambda standing: standing.rank or 0)  # equals stay in order of date, which claims nothing
    strongest = max((run for runs in swarms for run in runs), key=lambda run: run.report.best_single.value)
    return Board(strongest.plan.split, strongest.split_name, standings, is_open, strongest)
