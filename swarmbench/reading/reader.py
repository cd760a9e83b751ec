"""The one reader: drop the reasoning, find the last answer that stands, and normalise it."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from swarmbench.reading import choice, number, numerals
from swarmbench.reading import text as free_text
from swarmbench.reading.cues import CORRECTION, NEXT_QUESTION, WITHHELD
from swarmbench.reading.reasoning import without_reasoning
from swarmbench.reading.statements import Statement, statements

Scoring = Literal["choice", "number", "text", "exact", "contains"]

REVISION = 1
"""Recorded in artefacts. Raise it whenever any reply would be read differently."""


class _Kind(NamedTuple):
    statement: Callable[[Statement], str | None]
    unmarked: Callable[[str], str | None]
    alone: Callable[[str], str | None]


def normalise(answer: str, scoring: Scoring, choices: Sequence[str] | None) -> str | None:
    """The one normal form of an extracted or gold answer, or None if it has none. Idempotent."""
    match scoring:
        case "choice":
            return choice.normalise(answer, choices)
        case "number":
            return numerals.normalise(answer)
        case "text":
            return free_text.fold(answer) or None
        case "exact":
            return answer if answer.strip() else None
        case "contains":
            return answer.strip() or None


def read(text: str, scoring: Scoring, choices: Sequence[str] | None) -> str | None:
    """The normalised answer that a raw reply gives, or None if it gives no single answer."""
    reply = (without_reasoning(text) or "").strip()
    if not reply or scoring == "contains":
        return reply or None
    kind = _kind(scoring, choices)
    for part in _parts(reply):
        answer = _stated(part, kind, scoring)
        if answer is None and part is not reply:
            answer = kind.alone(part.strip())
        if answer is not None:
            break
    else:
        answer = kind.unmarked(reply)
    return normalise(answer, scoring, choices) if answer else None


def _kind(scoring: Scoring, choices: Sequence[str] | None) -> _Kind:
    if scoring == "choice":
        return _Kind(
            lambda s: choice.read_statement(s, choices),
            lambda s: choice.read_unmarked(s, choices),
            lambda s: choice.read_alone(s, choices),
        )
    if scoring == "number":
        return _Kind(number.read_statement, number.read_unmarked, number.read_alone)
    return _Kind(
        free_text.read_statement, free_text.read_unmarked if scoring == "text" else str, lambda _: None
    )


def _parts(reply: str) -> Iterator[str]:
    yield from NEXT_QUESTION.split(reply, maxsplit=3)


def _stated(reply: str, kind: _Kind, scoring: Scoring) -> str | None:
    for statement in statements(reply, has_letters=scoring == "choice"):
        answer = kind.statement(statement)
        if answer is not None:
            return answer
        if statement.is_formal:
            return WITHHELD
    return None
