"""The numbers that a field's path leads to. What is missing is reported as missing, and never passed over."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from swarmbench.analysis.field_paths import EVERY, NAMED_BY, Step
from swarmbench.plan.document import nearest

ANYTHING = ...  # in an outline of a record, a part that is not known yet


class Found(NamedTuple):
    field: str  # with each wildcard filled in
    value: float | None
    absence: str | None = None  # why there is no value
    misnamed: bool = False  # the path names an entry that is not there


def follow(steps: Sequence[Step], node: Any, where: str = "") -> Iterator[Found]:
    """At least one result for any record, in plain dicts and lists. None for what an outline leaves open."""
    if node is ANYTHING:
        return
    if node is None:
        yield Found(where, None, f"`{where}` is unknown, or was not measured")
    elif not steps:
        yield Found(where, node)
    elif steps[0].kind == "field":
        name = steps[0].name
        yield from follow(steps[1:], node.get(name, ANYTHING), f"{where}.{name}".removeprefix("."))
    elif steps[0].kind == "tally":
        yield _tally(steps[0].name, Counter(node), where)
    else:
        yield from _follow_entries(steps, node, where)


def _tally(code: str, counts: Counter[str], where: str) -> Found:
    if code != EVERY:
        return Found(f"{where}.{code}", counts[code])
    return Found(f"{where} ({', '.join(counts)})" if counts else where, counts.total())


def _follow_entries(steps: Sequence[Step], node: Any, where: str) -> Iterator[Found]:
    wanted = steps[0].name
    entries = list(node.values() if isinstance(node, dict) else node)
    names = list(node) if isinstance(node, dict) else list(map(_name, node))
    places = _places(wanted, names, ordered=isinstance(node, list))
    if not places and wanted == EVERY:
        yield Found(where, None, f"`{where}` is empty")
    elif not places:
        mend = nearest(wanted, list(dict.fromkeys(names))) if names else "it is empty under this plan"
        yield Found(where, None, f"`{where}` has no `{wanted}`; {mend}", misnamed=True)
    for place in places:
        label = names[place] if names.count(names[place]) == 1 else place
        yield from follow(
            steps[1:], entries[place], f"{where}.{label}" if isinstance(node, dict) else f"{where}[{label}]"
        )


def _name(entry: dict[str, Any]) -> str:
    return next(str(entry[field]) for field in NAMED_BY if field in entry)


def _places(wanted: str, names: list[str], *, ordered: bool) -> list[int]:
    named = [place for place, name in enumerate(names) if wanted in (name, EVERY)]
    # Where entries are named by numbers, reading a number as a position could gate the wrong one.
    if named or not ordered or any(map(str.isdecimal, names)):
        return named
    return [place for place in range(len(names)) if str(place) == wanted]
