"""Paths to the numbers in a record, such as `members[*].score.low`.

A path is checked against the record's type, and then followed. What is missing is reported, and never passed over.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import inspect

from swarmbench.plan.document import nearest

EVERY = "*"
NAMED_BY = (
    "id",
    "kind",
    "count",
    "k",
    "n",
    "round",
    "swarm",
)  # an entry of a list goes by the first of these that it has

_WORD = re.compile(
    rf"""\[\s*(?:(?:{"|".join(NAMED_BY)})\s*==?\s*)?(?:"([^"]+)"|'([^']+)'|([^\]]*?))\s*\]
    | (?:^|\.)(?:"([^"]+)"|([^.\[\]"<>=!]+))""",
    re.VERBOSE,
)

ANYTHING = ...  # in an outline of a record, a part that is not known yet


class Outline(dict[str, Any]):
    """A record in which a field that is absent is not known yet. In any other, it was not measured."""


class FieldError(ValueError):
    """The cause and the mend."""


class PathPart(NamedTuple):
    # An `entry` may be missing. A `tally` counts one of a fixed set of codes, so a missing one is zero.
    kind: Literal["field", "entry", "tally"]
    name: str


def parse_path(text: str, record: type) -> list[PathPart]:
    """Parse the path to a number in a record of this type. Raises FieldError if it can name none."""
    words, path, shape = _words(text), list[PathPart](), inspect.type_info(record)
    while words:
        where = _spell(path)
        match shape:
            case inspect.StructType():
                part, shape = _field(words.pop(0), shape, where)
            case inspect.ListType(item_type=inspect.LiteralType() as codes):
                part, shape = _tally(words.pop(0), codes, where), inspect.IntType()
            case inspect.DictType(key_type=inspect.LiteralType() as codes):
                part, shape = _tally(words.pop(0), codes, where), inspect.IntType()
            case inspect.ListType(item_type=shape) | inspect.DictType(value_type=shape):
                part = PathPart("entry", _take_name(words, shape, where))
            case _:
                raise FieldError(f"`{where}` has no part called `{words[0]}`; end the field at `{where}`")
        path.append(part)
    match shape:
        case inspect.IntType() | inspect.FloatType():
            return path
        case inspect.ListType(item_type=inspect.LiteralType()) | inspect.DictType(key_type=inspect.LiteralType()):
            return [*path, PathPart("tally", EVERY)]
    raise FieldError(f"`{_spell(path)}` is not a number; {_way_to_a_number(_spell(path), shape)}")


def _spell(path: list[PathPart]) -> str:
    return "".join(f"[{name}]" if kind == "entry" else f".{name}" for kind, name in path).removeprefix(".")


def _words(text: str) -> list[str]:
    found = list(_WORD.finditer(text))
    if not found or "".join(word[0] for word in found) != text:
        raise FieldError("that is not one field; write one comparison for each --require, as in `uplift.low >= 0.1`")
    return [next(filter(None, word.groups()), EVERY) for word in found]


def _fields(shape: inspect.Type) -> dict[str, inspect.Type]:
    fields = shape.fields if isinstance(shape, inspect.StructType) else ()
    return {field.name: _when_present(field.type) for field in fields}


def _when_present(shape: inspect.Type) -> inspect.Type:
    return shape.types[0] if isinstance(shape, inspect.UnionType) else shape


def _field(name: str, shape: inspect.Type, where: str) -> tuple[PathPart, inspect.Type]:
    fields = _fields(shape)
    if name in fields:
        return PathPart("field", name), fields[name]
    deeper = [f"`{parent}.{name}`" for parent in fields if name in _fields(fields[parent])]
    mend = f"did you mean {' or '.join(deeper[:3])}?" if deeper else nearest(name, list(fields))
    raise FieldError(f"`{where}` has no field `{name}`; {mend}" if where else f"there is no field `{name}`; {mend}")


def _tally(name: str, codes: inspect.LiteralType, where: str) -> PathPart:
    if name != EVERY and name not in codes.values:
        raise FieldError(f"`{name}` is not among the `{where}`; {nearest(name, list(map(str, codes.values)))}")
    return PathPart("tally", name)


def _take_name(words: list[str], entry: inspect.Type, where: str) -> str:
    """A name outside brackets may hold dots, so it runs up to the first of the entry's own fields."""
    fields = _fields(entry)
    length = next((place for place, word in enumerate(words) if place and word in fields), 1)
    if words[0] in fields and length == 1 and fields.keys().isdisjoint(words[1:2]) and words[1:]:
        raise FieldError(f"`{where}` has many entries; name one, or all with `{where}[*].{'.'.join(words)}`")
    name = ".".join(words[:length])
    del words[:length]
    return name


def _way_to_a_number(where: str, shape: inspect.Type) -> str:
    if "low" in _fields(shape):
        return f"name its estimate or a bound: `{where}.value`, `{where}.low` or `{where}.high`"
    if fields := _fields(shape):
        return f"go on to one of {', '.join(fields)}"
    if isinstance(shape, inspect.ListType | inspect.DictType):
        return f"name an entry with `{where}[NAME]` or all with `{where}[*]`, and then a field"
    return "compare a number instead, as `uplift.low > 0` does for the verdict `benefit`"


class Found(NamedTuple):
    field: str  # with each wildcard filled in
    value: float | None
    absence: str | None = None  # why there is no value
    misnamed: bool = False  # the path names an entry that is not there
    interval: Mapping[str, Any] | None = None  # of which it is a bound


def follow(path: Sequence[PathPart], node: Any, where: str = "") -> Iterator[Found]:
    """Find the numbers at a path in plain dicts and lists: at least one result, unless an outline leaves it open."""
    if node is ANYTHING:
        return
    if node is None:
        yield Found(where, None, f"`{where}` is unknown, or was not measured")
    elif not path:
        yield Found(where, node)
    elif path[0].kind == "field":
        name = path[0].name
        for found in follow(
            path[1:],
            node.get(name, ANYTHING if isinstance(node, Outline) else None),
            f"{where}.{name}".removeprefix("."),
        ):
            yield found._replace(interval=node) if name in ("low", "high") else found
    elif path[0].kind == "tally":
        yield _count(path[0].name, Counter(node), where)
    else:
        yield from _follow_entries(path, node, where)


def _count(code: str, counts: Counter[str], where: str) -> Found:
    if code != EVERY:
        return Found(f"{where}.{code}", counts[code])
    return Found(f"{where} ({', '.join(counts)})" if counts else where, counts.total())


def _follow_entries(path: Sequence[PathPart], node: Any, where: str) -> Iterator[Found]:
    wanted = path[0].name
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
            path[1:], entries[place], f"{where}.{label}" if isinstance(node, dict) else f"{where}[{label}]"
        )


def _name(entry: dict[str, Any]) -> str:
    return next(str(entry[field]) for field in NAMED_BY if field in entry)


def _places(wanted: str, names: list[str], *, ordered: bool) -> list[int]:
    named = [place for place, name in enumerate(names) if wanted in (name, EVERY)]
    # Where entries are named by numbers, reading a number as a position could gate the wrong one.
    if named or not ordered or any(map(str.isdecimal, names)):
        return named
    return [place for place in range(len(names)) if str(place) == wanted]
