"""The members and items of an arm, as a protocol may see them: with no gold answers."""

import typing
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from swarmbench.arrays import Codes, Floats, Mask
from swarmbench.protocols.allowance import Allowance


class Ballots(NamedTuple):
    """Both arrays are [members, items]."""

    answers: Codes
    confidence: Floats  # NaN where there is none


class Task(NamedTuple):
    posed: str  # the prompt and its choices, with no word on how to reply
    choices: Mapping[int, str]  # each choice's text, by its answer's code
    meta: Mapping[str, Any]


class Ask(NamedTuple):
    row: int
    item: int
    step: str
    prompt: str
    max_tokens: int | None = None


class Heard(NamedTuple):
    text: str  # without private reasoning
    answer: int
    confidence: float  # NaN if there is none
    cut_off: bool = False


class Runs(NamedTuple):
    """A program's run on each item."""

    answers: Codes
    died: Mask
    calls: Floats  # [members, items]: those that reached the member
    cost: Floats


class Seats(typing.Protocol):
    """Rows are members in order of id, so that a place in the swarm file can change nothing by accident.

    A cost is tokens and dollars, as a Meter counts them.
    """

    ids: list[str]
    listed: list[int]  # the rows in the order of the swarm file
    weights: Floats
    solo: Ballots
    allowance: Allowance  # prompts are filled in through it

    def task(self, item: int) -> Task: ...

    def question(self, row: int, item: int) -> str:
        """All that the member is asked when alone."""

    def answer_text(self, answer: int) -> str | None: ...

    def solo_reply(self, row: int, item: int) -> Heard: ...

    def recorded_answers(self) -> Codes:
        """Those of a swarm that has already run."""

    def run_program(self, down: Mask) -> Runs:
        """Those of a swarm that is someone's program, which cannot reach the members that are `down`."""

    def solo_cost(self, row: int) -> Floats: ...

    def worst_solo_cost(self, row: int) -> Floats: ...

    def call(self, asks: Sequence[Ask]) -> tuple[list[Heard], Floats]: ...

    def worst_cost(self, ask: Ask) -> tuple[float, float]: ...


def listed_in(meta: Mapping[str, Any] | None, field: str) -> list[str]:
    """The distinct values of one field of an item's `meta`."""
    values = (meta or {}).get(field, [])
    return sorted({str(value).strip() for value in (values if isinstance(values, list | dict) else [values])} - {""})
