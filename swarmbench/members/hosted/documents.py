"""Reading JSON from a server that may send anything."""

import json
from typing import Any

import msgspec

Json = dict[str, Any]

_MOST_TOKENS = 100_000_000  # far beyond any context window
_decode = msgspec.json.Decoder().decode


def parse(body: bytes) -> Any:
    """None unless the body is JSON."""
    try:
        return _decode(body)
    except (ValueError, RecursionError):
        pass  # msgspec is the faster, but would refuse a paid reply for one lone surrogate
    try:
        return json.loads(body.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None


def dig(value: Any, *path: str | int) -> Any:
    """The value at a path, or None if any level is absent."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def as_text(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_tokens(value: Any) -> int | None:
    """An absurd count is as unknown as a missing one."""
    if type(value) in (int, float) and 0 <= value <= _MOST_TOKENS and value == int(value):
        return int(value)
    return None


def sum_tokens(*values: Any) -> int | None:
    """The sum of the counts that are given; unknown if there are none, or one is absurd."""
    counts = [as_tokens(value) for value in values if value is not None]
    return sum(filter(None, counts)) if counts and None not in counts else None
