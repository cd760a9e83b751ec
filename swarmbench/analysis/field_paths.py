"""The name of a number in a record, such as `members[*].score.low`, checked against the record's type."""

import re
from typing import Literal, NamedTuple

from msgspec import inspect

from swarmbench.plan.document import nearest

EVERY = "*"
NAMED_BY = ("id", "kind", "count")  # an entry of a list goes by whichever of these fields it has

_WORD = re.compile(
    rf"""\[\s*(?:(?:{"|".join(NAMED_BY)})\s*==?\s*)?(?:"([^"]+)"|'([^']+)'|([^\]]*?))\s*\]
    | (?:^|\.)(?:"([^"]+)"|([^.\[\]"<>=!]+))""",
    re.VERBOSE,
)


class FieldError(ValueError):
    """The cause and the mend."""


class Step(NamedTuple):
    # An `entry` may be missing. A `tally` counts one of a fixed set of codes, so a missing one is zero.
    kind: Literal["field", "entry", "tally"]
    name: str


def parse_path(text: str, record: type) -> list[Step]:
    """Raises FieldError unless the text can name a number in such a record."""
    words, steps, shape = _words(text), list[Step](), inspect.type_info(record)
    while words:
        where = spell(steps)
        match shape:
            case inspect.StructType():
                step, shape = _field(words.pop(0), shape, where)
            case inspect.ListType(item_type=inspect.LiteralType() as codes):
                step, shape = _tally(words.pop(0), codes, where), inspect.IntType()
            case inspect.DictType(key_type=inspect.LiteralType() as codes):
                step, shape = _tally(words.pop(0), codes, where), inspect.IntType()
            case inspect.ListType(item_type=shape) | inspect.DictType(value_type=shape):
                step = Step("entry", _take_name(words, shape, where))
            case _:
                raise FieldError(f"`{where}` has no part called `{words[0]}`; end the field at `{where}`")
        steps.append(step)
    match shape:
        case inspect.IntType() | inspect.FloatType():
            return steps
        case inspect.ListType(item_type=inspect.LiteralType()) | inspect.DictType(key_type=inspect.LiteralType()):
            return [*steps, Step("tally", EVERY)]
    raise FieldError(f"`{spell(steps)}` is not a number; {_way_to_a_number(spell(steps), shape)}")


def spell(steps: list[Step]) -> str:
    return "".join(f"[{name}]" if kind == "entry" else f".{name}" for kind, name in steps).removeprefix(".")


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


def _field(name: str, shape: inspect.Type, where: str) -> tuple[Step, inspect.Type]:
    fields = _fields(shape)
    if name in fields:
        return Step("field", name), fields[name]
    deeper = [f"`{parent}.{name}`" for parent in fields if name in _fields(fields[parent])]
    mend = f"did you mean {' or '.join(deeper[:3])}?" if deeper else nearest(name, list(fields))
    raise FieldError(f"`{where}` has no field `{name}`; {mend}" if where else f"there is no field `{name}`; {mend}")


def _tally(name: str, codes: inspect.LiteralType, where: str) -> Step:
    if name != EVERY and name not in codes.values:
        raise FieldError(f"`{name}` is not among the `{where}`; {nearest(name, list(map(str, codes.values)))}")
    return Step("tally", name)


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
