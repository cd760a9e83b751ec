"""From a model's reply to its answer. Pure, linear in the reply's length, and blind to gold."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from swarmbench.reading import reader, reasoning
from swarmbench.reading.reader import Scoring
from swarmbench.reading.revision_2 import WHOLE_REPLY, normalise, read
from swarmbench.reading.revision_2.chat import confidence, is_cut_off, without_reasoning

__all__ = [
    "LETTERED",
    "READERS",
    "WHOLE_REPLY",
    "Reader",
    "Scoring",
    "is_cut_off",
    "newest_reader",
    "normalise",
    "read",
    "without_reasoning",
]

LETTERED = ("choice", "multi-choice")  # scorings under which choices are shown, and answered, by letter


class Reader(NamedTuple):
    """One revision of the reader. An artefact is always checked by the revision that it names."""

    revision: int
    read: Callable[[str, Scoring, Sequence[str] | None], str | None]
    normalise: Callable[[str, Scoring, Sequence[str] | None], str | None]
    without_reasoning: Callable[[str], str | None]
    is_cut_off: Callable[[str], bool]
    confidence: Callable[[str], float | None]


# Add a revision whenever any reply would be read differently, and keep the earlier ones as they are.
READERS = {
    1: Reader(1, reader.read, reader.normalise, reasoning.without_reasoning, reasoning.is_cut_off, lambda _: None),
    2: Reader(2, read, normalise, without_reasoning, is_cut_off, confidence),
}


def newest_reader() -> Reader:
    return READERS[max(READERS)]
