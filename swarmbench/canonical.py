"""SHA-256 digests of RFC 8785 canonical JSON.

msgspec writes strings, ASCII keys and numbers of usual size exactly as the RFC does, and a hundred times faster
than the `rfc8785` package. So whole runs of such values go to msgspec, and only the rest to `rfc8785`.
"""

import hashlib
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec
import rfc8785

from swarmbench.schema import SAFE_INTEGER
from swarmbench.spool import Spooled

_encode = msgspec.json.Encoder(order="sorted").encode


def digest(value: Any) -> str:
    """The digest, as `sha256:HEX`, of JSON data or of a record."""
    return f"sha256:{hex_digest(value)}"


def hex_digest(value: Any) -> str:
    if isinstance(value, msgspec.Struct):
        value = msgspec.to_builtins(value)
    hashed = hashlib.sha256()
    for piece in _pieces(value):
        hashed.update(piece)
    return hashed.hexdigest()


def _pieces(value: Any) -> Iterator[bytes]:
    if isinstance(value, dict):
        yield b"{"
        for position, key in enumerate(sorted(value, key=lambda key: key.encode("utf-16-be"))):
            yield (b",%b:" if position else b"%b:") % _encode(key)
            yield from _pieces(value[key])
        yield b"}"
    elif isinstance(value, Spooled):  # a chunk's data, which needs no escapes
        yield b'"%b"' % value.read()
    elif not isinstance(value, list):
        yield rfc8785.dumps(value) if isinstance(value, int | float) else _encode(value)
    elif _is_plain(value):
        yield _encode(value)
    elif all(number is None or (type(number) is float and (not number or 1e-3 <= number < 1e15)) for number in value):
        yield _encode([int(number) if number is not None and number.is_integer() else number for number in value])
    else:
        yield b"["
        for position, element in enumerate(value):
            if position:
                yield b","
            yield from _pieces(element)
        yield b"]"


def _is_plain(values: list[Any]) -> bool:
    """Whether nothing at any depth is a float, a chunk, a huge integer or a key outside ASCII."""
    while values:
        kinds = set(map(type, values))
        if float in kinds or Spooled in kinds:
            return False
        if int in kinds and any(abs(value) > SAFE_INTEGER for value in values if type(value) is int):
            return False
        mappings = [value for value in values if type(value) is dict] if dict in kinds else []
        lists = [value for value in values if type(value) is list] if list in kinds else []
        if not all(map(str.isascii, set(chain.from_iterable(mappings)))):
            return False
        values = [*chain.from_iterable(lists), *chain.from_iterable(map(dict.values, mappings))]
    return True
