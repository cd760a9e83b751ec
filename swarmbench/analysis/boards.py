"""Leaderboards: one for each split, ranked only as far as the intervals allow."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from swarmbench.analysis.caveats import UNBEATEN_RIVALS, undercutting
from swarmbench.analysis.entries import Entry, by_swarm
from swarmbench.measure.estimators import Interval
from swarmbench.measure.report import Report
from swarmbench.measure.wording import CAVEATS

SWARMS_TO_OPEN = 3
DOUBTS = {str(code): words for code, words in CAVEATS.items()} | {
    "stop_early": "it was allowed to stop early, so its items and its intervals are not like the others'"
}

_VERDICTS = ("worse", "no_benefit", "benefit")


class Standing(NamedTuple):
    """One swarm on a board."""

    entry: Entry  # the run whose figures are shown
    replaced: list[Entry]  # the earlier runs that counted before it
    reruns: list[Entry]  # later runs that never counted
    uplift: Interval  # what it is ranked by
    doubts: list[str]  # what keeps it from a rank: keys of `DOUBTS`
    rank: int | None = None


class Board(NamedTuple):
    split: str  # its digest
    name: str
    standings: list[Standing]
    is_open: bool  # enough swarms with no doubts have uplift intervals of which no two overlap
    strongest: Entry  # the run, counted or not, with the best single score


def build_boards(entries: Iterable[Entry]) -> list[Board]:
    """Make a leaderboard for each split and checker or grader among these runs, the open boards first."""
    by_split = defaultdict(list)
    for entry in entries:
        by_split[entry.plan.split, entry.marked_by].append(entry)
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
    standings = list(map(_standing, swarms))
    sound = [standing for standing in standings if not standing.doubts]
    uplifts = [standing.uplift for standing in sound]
    is_open = most_apart(uplifts) >= SWARMS_TO_OPEN
    if is_open:
        ranked = (standing._replace(rank=rank) for standing, rank in zip(sound, ranks(uplifts), strict=True))
        sound = sorted(ranked, key=lambda standing: standing.rank or 0)  # equals stay in order of date
    standings = [*sound, *(standing for standing in standings if standing.doubts)]
    every_run = (run for runs in swarms for run in runs)
    strongest = max(every_run, key=lambda run: (not run.plan.stop_early, run.report.best_single.value))
    name, referee = strongest.split_name, strongest.plan.referee
    if referee and strongest.marked_by:
        name += f", marked by {referee.model} ({strongest.marked_by.removeprefix('sha256:')[:8]})"
    return Board(strongest.plan.split, name, standings, is_open, strongest)


def _standing(runs: list[Entry]) -> Standing:
    """A later run can lower the earliest one's standing, and never raise it."""
    first, *later = runs
    counted = [first]
    for run in later:
        if _is_a_harder_test(run, counted[-1]) and not _flatters(run.report, counted[-1].report):
            counted.append(run)
    *replaced, entry = counted
    uplifts = [_without_credit_for_blanks(run.report) for run in counted]
    uplift = Interval(uplifts[-1].value, uplifts[-1].low, min(each.high for each in uplifts))

    tests = [run for run in later if run in counted or run.report.control]
    caveats = [
        *first.report.caveats,
        *(code for run in tests for code in run.report.caveats if code in UNBEATEN_RIVALS),
    ]
    if set(first.plan.left_out) <= {baseline.id for baseline in entry.plan.baselines}:
        caveats = [code for code in caveats if code != "members_left_out"]
    reruns = [run for run in later if run not in counted]
    doubts = [*undercutting(entry.report.verdict, caveats), *(["stop_early"] if entry.plan.stop_early else [])]
    return Standing(entry, replaced, reruns, uplift, doubts)


def _is_a_harder_test(run: Entry, earlier: Entry) -> bool:
    best = run.report.best_single
    is_baseline = any(baseline.id == best.member for baseline in run.plan.baselines)
    has_stronger_baseline = is_baseline and best.value > earlier.report.best_single.value
    return has_stronger_baseline or bool(run.report.control and not earlier.report.control)


def _flatters(report: Report, earlier: Report) -> bool:
    now, before = map(_without_credit_for_blanks, (report, earlier))
    has_better_verdict = _VERDICTS.index(report.verdict) > _VERDICTS.index(earlier.verdict)
    return now.value > before.value or now.low > before.low or has_better_verdict


def _without_credit_for_blanks(report: Report) -> Interval:
    """Method 1's lower bound counts missing answers as the swarm's gain. This puts every method on one footing."""
    uplift = report.uplift
    return Interval(uplift.value, min(uplift.low, report.uplift_answered.low), uplift.high)
