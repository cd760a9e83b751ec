"""JSON from other people. Numbers stay as typed, NaN is null, and a repeated key is an error."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from swarmbench.errors import InputError
from swarmbench.importers.limits import MAX_DEPTH
from swarmbench.schema import DuplicateKeyError, storable, unique_keys

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")


class Numeral(str):
    """A value that its file holds as a number, where that matters."""

    __slots__ = ()


@cache
def _decoder(number: type[str] = str) -> json.JSONDecoder:
    return json.JSONDecoder(
        object_pairs_hook=unique_keys,
        parse_float=number,
        parse_int=number,
        parse_constant=lambda name: None if name == "NaN" else name,
    )


def decode(text: str, path: Path | str, line: int = 1, number: type[str] = str) -> Any:
    """The value of `text`, which starts on that line of the file."""
    try:
        value = _decoder(number).decode(text)
        if text.count("[") + text.count("{") > MAX_DEPTH and _is_too_deep(value):
            raise RecursionError
    except json.JSONDecodeError as error:
        line += text.count("\n", 0, min(error.pos, len(text.rstrip())))
        raise InputError(f"{path}:{line}: is not valid JSON ({error.msg}); mend it, or save it again") from None
    except DuplicateKeyError as error:
        raise InputError(f"{path}:{line}: an object has the key `{error.key}` twice; keep one") from None
    except RecursionError:
        raise InputError(f"{path}:{line}: is nested deeper than the limit of {MAX_DEPTH} levels; flatten it") from None
    if "\\u" in text and _SURROGATE.search(text):
        return mapped(value, lambda leaf: storable(leaf) if type(leaf) is str else leaf)
    return value


def decode_lines(lines: Iterable[str], path: Path, number: type[str] = str) -> Iterator[tuple[int, Any]]:
    return ((line, decode(text, path, line, number)) for line, text in enumerate(lines, 1) if text.strip())


def parsed(text: str) -> Any:
    """The value of a cell that holds JSON, or else None."""
    try:
        return decode(text, "", number=Numeral)
    except InputError:
        return None


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """The value with each key and leaf changed."""
    if isinstance(value, dict):
        return {str(change(key)): mapped(inner, change) for key, inner in value.items()}
    return [mapped(inner, change) for inner in value] if isinstance(value, list) else change(value)


def encode(value: Any) -> str:
    """JSON, with numbers as typed."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{encode(key)}: {encode(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(encode, value))}]"
    return str(value) if isinstance(value, Numeral) else json.dumps(value, ensure_ascii=False)


def is_whole(text: str) -> bool:
    try:
        _decoder().decode(text)
    except (ValueError, DuplicateKeyError, RecursionError) as error:
        return not isinstance(error, json.JSONDecodeError)
    return True


def element_lines(text: str, field: int | None) -> Iterator[int]:
    """The line on which each element starts, in valid JSON or in its nth field. Keys count as elements."""
    start = len(text) - len(text.lstrip())
    if field is not None:
        start = list(_children(text, start))[2 * field + 1]
    line, counted = 1, 0
    for position in _children(text, start):
        line, counted = line + text.count("\n", counted, position), position
        yield line


def _children(text: str, start: int) -> Iterator[int]:
    end = start + 1
    while (gap := _BETWEEN_VALUES.match(text, end)) and text[gap.end()] not in "]}":
        yield gap.end()
        _, end = _decoder().raw_decode(text, gap.end())


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nests = [each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)]
        if not nests:
            return False
        level = list(chain.from_iterable(nests))
    return True
