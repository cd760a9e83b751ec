"""What the types of every stored file share."""

from collections import Counter
from typing import Annotated, Any

import msgspec

SAFE_INTEGER = 2**53 - 1  # RFC 8785 cannot write a larger one

Count = Annotated[int, msgspec.Meta(ge=0, le=SAFE_INTEGER)]
PositiveCount = Annotated[int, msgspec.Meta(gt=0, le=SAFE_INTEGER)]
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e12)]
PositiveAmount = Annotated[float, msgspec.Meta(gt=0, le=1e12)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
Name = Annotated[str, msgspec.Meta(min_length=1)]


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Written with every field, so that no later change of a default alters its meaning."""


class SparseRecord(Record, omit_defaults=True, frozen=True):
    """Written without the fields that are absent. Only `None` may be a default."""


def storable(text: str) -> str:
    """The text without lone surrogates, which RFC 8785 cannot write."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def as_stored(numeral: str) -> float:
    """A number as an artefact gives it back: to RFC 8785, 1.0 is 1."""
    number = float(numeral)
    return int(number) if number.is_integer() and abs(number) <= SAFE_INTEGER else number


class DuplicateKeyError(Exception):
    def __init__(self, key: str) -> None:
        self.key = key


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook` for JSON that must mean the same to every reader."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise DuplicateKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return mapping
