"""Whether a bound missed its limit for want of items, and roughly how many it needs. docs/ci.md gives the model."""

import bisect
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from swarmbench.measure.figures import counted
from swarmbench.schema import Record

_PHANTOMS = 3  # in the resample that bounds a 95% interval, where the items do not vary at all
_Z_95 = 1.96
_POWER = 0.84 / _Z_95  # the share of an interval's reach that must be spare, to pass four times in five
_MOST_UNITS = 10**9
_SCORES = ("swarm", "best_single", "best_constant", "score", "single_score")
_LEADS = ("uplift", "uplift_answered", "difference")


class Sizing(Record, frozen=True):
    estimate: float
    estimate_meets: bool  # so that only the interval's width fails it
    too_few_items: bool  # it would have failed even with no difference on any item
    items_needed: int | None
    note: str


class _Figure(NamedTuple):
    """What is known of one kind of figure."""

    level: float | None = None  # its value where there is no difference
    pull: float = 0  # how far off the phantom lies, if its worth is fixed


def sizing(
    fields: Sequence[str],
    interval: Mapping[str, Any],
    record: Mapping[str, Any],
    meets: Callable[[float], bool],
    limit: float,
) -> Sizing | None:
    """For an unmet requirement on the last of these fields. None unless the number of items has a part in it."""
    *path, end = fields
    outward = {"low": -1, "high": 1}.get(end)
    if not outward or meets(outward * math.inf) or not meets(-outward * math.inf):
        return None  # a narrower interval would not help
    if path[0] in ("a", "b"):
        record, path = record[path[0]], path[1:]
    if "units" not in record:
        return None
    estimate = _bounded(path, end, interval, record)
    if estimate is None:
        return None
    level, pull = _kind(path, end, estimate)
    items, units, reach = record["items"], record["units"], abs(interval[end] - estimate)
    room = 0 if level is None else outward * (limit - level)
    too_few = level is not None and room > 0 and not meets(level + outward * min(_PHANTOMS / (units + 1), 1) * pull)
    # A gate against getting worse must pass when nothing changed, so that is what to size it for.
    may_be_level = room > 0 and interval["low"] <= level <= interval["high"]
    if not (meets(estimate) or too_few or (may_be_level and reach > room)):
        return None

    def needed(reach: float, room: float) -> int | None:
        enough = _units_needed(reach, room, pull, units)
        return enough and _rounded_up(math.ceil(enough * items / units))

    named = "the estimate" if estimate == interval["value"] else "the estimate where members answered"
    notes = [
        f"{named}, {estimate:.4g}, meets it, and only the interval's width fails it"
        if meets(estimate)
        else f"{named}, {estimate:.4g}, misses it too"
    ]
    if too_few:
        notes.append(f"on {counted(items, 'item')} it could not have passed even with no difference at all")
    count = None
    if record.get("stopped") not in (None, "end"):
        notes.append("stopping early widened the interval, so run without --stop-early")
    elif may_be_level:
        count = needed(max(reach, _PHANTOMS * pull / (units + 1)), room)
        notes.append(_needs(count, "with no true difference"))
    elif meets(estimate):
        outlook = record.get("outlook") if (path, limit) == (["uplift"], 0) else None
        is_told = outlook and outlook["difference"] == abs(estimate)  # the report has a figure for this very question
        count = outlook["items"] if outlook and is_told else needed(reach, abs(limit - estimate))
        notes.append(_needs(count, "if that estimate holds"))
    else:
        count = needed(_PHANTOMS * pull / (units + 1), room)
        notes.append(_needs(count, "even then"))
    return Sizing(estimate, meets(estimate), too_few, count, "; ".join(notes))


def _bounded(path: list[str], end: str, interval: Mapping[str, Any], record: Mapping[str, Any]) -> float | None:
    """What the bound closes in on. A lead's lower one credits missing answers, which no number of items undoes."""
    value: float = interval["value"]
    if end == "low" and path == ["uplift"] and (answered := record["uplift_answered"]["value"]) < value:
        is_credited = "gain_on_unanswered" in record and answered > interval["low"]
        return answered if is_credited else None
    if end == "low" and path == ["control", "difference"]:
        sampled = next(member for member in record["members"] if member["id"] == record["control"]["member"])
        return None if sampled["no_answer"] else value
    return value


def _kind(path: list[str], end: str, estimate: float) -> _Figure:
    if path[0] == "ratio":
        return _Figure(level=1)
    if path[0] == "difference":
        return _Figure(level=0, pull=0 if path[1] == "cost" else 2 if path[1] == "uplift" else 1)
    if path[-1] in _LEADS:
        return _Figure(level=0, pull=1)
    if path[-1] in _SCORES or path[0] == "outcomes":
        return _Figure(pull=estimate if end == "low" else 1 - estimate)
    return _Figure()


def _units_needed(reach: float, room: float, pull: float, units: int) -> int | None:
    """The part of the reach that is the phantom's shrinks with the units, and the rest with their root."""
    phantom = min(pull / (units + 1), reach / _PHANTOMS)
    noise = math.sqrt(max((reach - phantom) ** 2 - ((_PHANTOMS - 1) * phantom) ** 2, 0))
    if noise > phantom:  # a small run tends to understate it, so allow for one more item that differs
        noise = math.hypot(noise, _Z_95 * phantom)

    def is_enough(more: int) -> bool:
        share = (units + 1) / (more + 1)
        spread = noise * math.sqrt(share)
        return phantom * share + math.hypot(spread, (_PHANTOMS - 1) * phantom * share) + _POWER * spread < room

    enough = bisect.bisect_left(range(_MOST_UNITS), True, lo=min(units + 1, _MOST_UNITS), key=is_enough)
    return enough if enough < _MOST_UNITS else None


def _rounded_up(count: int) -> int:
    step: int = 10 ** max(len(str(count)) - 2, 0)
    return -(-count // step) * step


def _needs(count: int | None, supposing: str) -> str:
    return f"{supposing}, " + (f"it needs roughly {count:,} items" if count else "no number of items would be enough")
