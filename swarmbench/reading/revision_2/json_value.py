"""Answers under `json`: one value, written so that equal values are equal text."""

import json
import re
from collections import deque
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from swarmbench.reading.cues import CORRECTION, FLAGS
from swarmbench.schema import DuplicateKeyError, unique_keys

_DEEPEST = 64  # far from Python's own limit, which varies with the caller
_LONGEST_PLAIN_NUMBER = 30
_LABEL = re.compile(
    r"""
    (?: ^ [*#> ]{0,6} (?: final [ ] )? answer \** : | (?-i: (?<= [.!] [ ] ) ANSWER: )
      | ^ (?: the [ ] )? (?: final [ ] )? answer [ ] is \b :? | <answer> ) \**
    """,
    FLAGS | re.MULTILINE,
)
_FENCED = re.compile(r"```\w*+\s*+(.*?)(?:```[ \r]*+$|\Z)", re.DOTALL | re.MULTILINE)
_OPENING = re.compile(r"\{|(?:^|(?<=: )|(?<=is ))\[", re.MULTILINE)
_CLOSING = re.compile(r"[ *`.\r]*+(?:\n|\Z|</answer>)")


def _number(written: str) -> Decimal:
    context = Context(prec=len(written), Emax=MAX_EMAX, Emin=MIN_EMIN)
    return context.normalize(Decimal(written, context)) or Decimal(0)


_DECODER = json.JSONDecoder(parse_float=_number, parse_int=_number, object_pairs_hook=unique_keys)


def normalise(answer: str) -> str | None:
    text = answer.strip()
    value, end = _value_at(text, 0)
    return value if end == len(text) else None


def read(reply: str) -> str | None:
    """The whole reply; else what follows the last label; else the last code block; else the only value in prose."""
    if value := normalise(reply):
        return value
    if labels := deque(_LABEL.finditer(reply), 1):
        stated = reply[labels[0].end() :].lstrip()
        fenced = _FENCED.match(stated)
        return normalise(fenced[1]) if fenced else _standing(stated, len(stated) - len(stated.lstrip("*` ")))
    if blocks := deque(_FENCED.finditer(reply), 1):
        return normalise(blocks[0][1])
    opening = _OPENING.search(reply)
    return _standing(reply, opening.start()) if opening and "[" not in reply[: opening.start()] else None


def _standing(text: str, start: int) -> str | None:
    """The value at `start`, if it ends its line, and nothing later rivals it or takes it back."""
    value, end = _value_at(text, start)
    is_retracted = any(cue["retraction"] for cue in CORRECTION.finditer(text, end))
    return value if _CLOSING.match(text, end) and not _OPENING.search(text, end) and not is_retracted else None


def _value_at(text: str, start: int) -> tuple[str | None, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
        return _written(value, 0).encode(errors="backslashreplace").decode(), end  # A lone surrogate stays escaped.
    except (ValueError, ArithmeticError, RecursionError, DuplicateKeyError):
        return None, start


def _written(value: object, depth: int) -> str:
    if depth > _DEEPEST:
        raise ValueError("too deep")
    if isinstance(value, dict):
        return "{" + ",".join(f"{_written(key, 0)}:{_written(value[key], depth + 1)}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(_written(each, depth + 1) for each in value) + "]"
    if isinstance(value, Decimal):
        return format(value, "f" if abs(value.adjusted()) < _LONGEST_PLAIN_NUMBER else "e")
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
