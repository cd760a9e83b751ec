"""An artefact's JSON, read and written a piece at a time. Its chunks go to and from a spool, never whole into memory.

The limits are checked on the bytes, because parsing is what takes the memory.
"""

import io
import json
import re
from collections.abc import Iterator, Set
from pathlib import Path
from typing import Any

import msgspec

from swarmbench import files
from swarmbench.errors import CheckFailedError, InputError, LimitError
from swarmbench.plan.limits import Limit
from swarmbench.schema import DuplicateKeyError, as_stored, unique_keys
from swarmbench.spool import Spool, Spooled

MAX_DEPTH = 64
BYTES = Limit(files.MAX_FILE_BYTES, "bytes")
CONTAINERS = Limit(10_000_000, "JSON lists and objects")
VALUES = Limit(100_000_000, "JSON values")

_BRACES_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_PUNCTUATION = bytes(set(range(256)) - set(b'"[]{},'))
_STRING = re.compile(rb'"[^"]*+"?')

# A chunk's data, or as much of it as has been read. Quotes inside a string are escaped, so this can only be a key.
_CHUNK_DATA = re.compile(rb'"zstd"(?<=[{,\s]"zstd")\s{0,50}:\s{0,50}"(?P<data>[^"\\]*+)(?P<end>"|\Z)')
_LONGEST_OPENING = 110
_STAND_IN = b'"zstd":Infinity'  # no valid JSON holds that word, and the parser reports each in order


def read(path: Path) -> tuple[bytes, list[Spooled]]:
    """The file without its chunks' data, and that data. Give both to `parse`."""
    spool, rest, unscanned, total = Spool(), io.BytesIO(), b"", 0
    lifted = []
    with files.reading(path), path.open("rb") as file:
        while block := file.read(max(files.BLOCK_BYTES, len(unscanned))):
            total += len(block)
            content, start = unscanned + block, 0
            end = len(content) - _LONGEST_OPENING
            for found in _CHUNK_DATA.finditer(content):
                if not found["end"]:
                    end = found.start() - 1
                    break
                rest.write(content[start : found.start()] + _STAND_IN)
                lifted.append(spool.put(found["data"]))
                start = found.end()
            rest.write(content[start : max(start, end)])
            unscanned = content[max(start, end) :]
            # Chunks do not count, unless they come through a pipe, which may have no end.
            files.check_size(path, rest.tell() + len(unscanned) if file.seekable() else total)
    rest.write(unscanned)
    return rest.getvalue(), lifted


def parse(content: bytes, lifted: list[Spooled]) -> Any:
    """Strict JSON, in which each chunk's data is a `Spooled`."""
    check_bulk(content)
    waiting = iter(lifted)

    def constant(name: str) -> Spooled:
        if name != "Infinity" or (data := next(waiting, None)) is None:
            raise CheckFailedError(f"it holds {name}, which is not a JSON number")
        return data

    try:
        text = content.decode("utf-8-sig")
        document = json.loads(text, object_pairs_hook=unique_keys, parse_constant=constant, parse_float=as_stored)
    except DuplicateKeyError as error:
        problem = f"it holds the duplicate key `{error.key[:60]}`, which readers may take in different ways"
        raise CheckFailedError(problem) from None
    except ValueError as error:
        raise InputError(f"is not valid JSON ({error}); give a whole artefact, as `swarmbench run` wrote it") from None
    match document:
        case {"evidence": {"chunks": [*chunks]}} if all(isinstance(chunk, dict) for chunk in chunks):
            ours = {chunk["zstd"] for chunk in chunks if isinstance(chunk.get("zstd"), Spooled)}
        case _:
            ours = set()
    return document if len(ours) == len(lifted) else _put_back(document, ours)


def _put_back(value: Any, chunks: Set[Spooled] = frozenset()) -> Any:
    """The value with plain text again wherever something only looked like a chunk, as an item's meta may."""
    if isinstance(value, dict):
        return {key: _put_back(part, chunks) for key, part in value.items()}
    if isinstance(value, list):
        return [_put_back(part, chunks) for part in value]
    return value.read().decode(errors="replace") if isinstance(value, Spooled) and value not in chunks else value


def lay_out(value: Any, newline: bytes = b"\n") -> Iterator[bytes]:
    """Indented JSON that keeps each column, interval, item and chunk on a line of its own."""
    inner = newline + b"  "
    if isinstance(value, dict) and any(isinstance(part, dict | list) for part in value.values()):
        for place, (key, part) in enumerate(value.items()):
            yield (b"," if place else b"{") + inner + _encode(key) + b": "
            yield from lay_out(part, inner)
        yield newline + b"}"
    elif isinstance(value, list) and value and all(isinstance(part, dict) for part in value):
        for place, part in enumerate(value):
            yield (b"," if place else b"[") + inner
            yield from [_encode(part)] if "id" in part else lay_out(part, inner)
        yield newline + b"]"
    else:
        yield _encode(value)


_encode = msgspec.json.Encoder(enc_hook=_put_back).encode


def check_bulk(content: bytes, more_containers: int = 0, more_values: int = 0) -> None:
    """Raise LimitError if this JSON, with so much more, is too much to parse."""
    BYTES.check(len(content))
    skeleton = _skeleton(content)
    CONTAINERS.check(skeleton.count(b"[") + more_containers)
    VALUES.check(skeleton.count(b",") + more_values)
    brackets = skeleton.replace(b",", b"")
    for _ in range(MAX_DEPTH):
        brackets = brackets.replace(b"[]", b"")  # the innermost level
    if b"[]" in brackets or b"[" * MAX_DEPTH in brackets:
        raise LimitError(f"its JSON is nested over the limit of {MAX_DEPTH} levels; flatten it")


def _skeleton(content: bytes) -> bytes:
    """The brackets and commas outside strings."""
    unescaped = content.replace(rb"\\", b"").replace(rb"\"", b"")
    punctuation = unescaped.translate(_BRACES_AS_BRACKETS, _NOT_PUNCTUATION)
    # Most strings are empty by now, and those need no pattern.
    return _STRING.sub(b"", punctuation.replace(b'""', b""))
