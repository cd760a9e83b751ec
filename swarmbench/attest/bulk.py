"""Limits on an artefact's JSON, checked on its bytes because parsing is what takes the memory."""

import re

from swarmbench.files import MAX_FILE_BYTES
from swarmbench.plan.limits import Limit
from swarmbench.protocols.allowance import LimitError

MAX_DEPTH = 64
BYTES = Limit(MAX_FILE_BYTES, "bytes")
CONTAINERS = Limit(10_000_000, "JSON lists and objects")
VALUES = Limit(100_000_000, "JSON values")

_BRACES_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_PUNCTUATION = bytes(set(range(256)) - set(b'"[]{},'))
_STRING = re.compile(rb'"[^"]*+"?')


def check_bulk(content: bytes) -> None:
    BYTES.check(len(content))
    skeleton = _skeleton(content)
    CONTAINERS.check(skeleton.count(b"["))
    VALUES.check(skeleton.count(b","))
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
