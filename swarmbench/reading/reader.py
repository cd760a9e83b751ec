"""Reader 1, and the search for the last answer that stands, which later revisions use too."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Literal, NamedTuple, Protocol

from swarmbench.reading import free_text, number, numerals
from swarmbench.reading.choice import ChoiceReader
from swarmbench.reading.choices import Choices
from swarmbench.reading.cues import CORRECTION, FLAGS, NEXT_QUESTION, RECAP, WITHHELD
from swarmbench.reading.reasoning import without_reasoning
from swarmbench.reading.statements import Statement, statements

Scoring = Literal[
    "choice", "multi-choice", "number", "math", "text", "exact", "json", "contains", "given", "checked", "graded"
]

# Each costs up to one pass over the reply, so these bounds keep reading linear.
_MOST_QUESTIONS = 4
_MOST_CORRECTIONS = 16

_REQUESTED_FORM = re.compile(r"ANSWER: ([A-Z]|[0-9]+)")
_CONFIDENCE_LINE = re.compile(r"(?im)^[ *]{0,4}confidence[ *]{0,4}:[ *]{0,4}[0-9.][0-9.,%/ *]{0,15}$")
_PHRASE = re.compile(r"(?:(?!,? (?:not|because|since) )[^\n.;!]|\.(?=\d)){0,200}")
_CONCLUSION = re.compile(r"(?: so | therefore | thus | hence ) \b", FLAGS)
_PREAMBLE = re.compile(
    r"""
      ^ (?: [-#] | \* [ ] | \d [.)] [ ] ) | : \** $
    | \b (?: given | let's | let [ ] (?: me | us ) | we [ ] (?: know | need ) | step | sure | okay | here )
      \b
    """,
    FLAGS | re.MULTILINE,
)


class Kind(Protocol):
    """Reads one kind of answer. Each method gives an answer, WITHHELD or None."""

    def read_statement(self, statement: Statement) -> str | None:
        """What follows an answer marker."""

    def read_unmarked(self, reply: str) -> str | None:
        """A whole reply that has no readable statement."""

    def read_alone(self, text: str) -> str | None:
        """A text that is an answer and no more."""


class Search(NamedTuple):
    """How to look for one kind of answer."""

    kind: Kind
    like: Scoring  # the scoring of reader 1 whose replies are laid out the same way
    correction: re.Pattern[str] = CORRECTION

    @property
    def takes_any_text(self) -> bool:
        return self.like in ("text", "exact")


def normalise(answer: str, scoring: Scoring, choices: Sequence[str] | None) -> str | None:
    """The one normal form of an extracted or gold answer, or None if it has none. Idempotent."""
    match scoring:
        case "choice":
            return Choices(choices).normalise(answer)
        case "number":
            return numerals.normalise(answer)
        case "text":
            return free_text.fold(answer) or None
        case "exact":
            return answer if answer.strip() else None
    return answer.strip() or None


def read(text: str, scoring: Scoring, choices: Sequence[str] | None) -> str | None:
    """The normalised answer that a raw reply gives, or None if it gives no single answer."""
    reply = (without_reasoning(text) or "").strip()
    if not reply or scoring in ("contains", "given"):
        return reply or None
    if scoring != "exact" and "confidence" in reply.lower():
        reply = _CONFIDENCE_LINE.sub("", reply).strip()
    parts = by_question(reply)
    if (requested := as_requested(parts[0])) and (answer := normalise(requested, scoring, choices)):
        return answer  # Only a short cut: the general path gives the same.
    kind: Kind = ChoiceReader(choices) if scoring == "choice" else number if scoring == "number" else free_text
    answer = find_answer(reply, parts, Search(kind, scoring))
    return normalise(answer, scoring, choices) if answer else None


def by_question(reply: str) -> list[str]:
    return NEXT_QUESTION.split(reply, maxsplit=_MOST_QUESTIONS)


def as_requested(part: str) -> str | None:
    """The letter or whole number in a last line `ANSWER: X`."""
    requested = _REQUESTED_FORM.fullmatch(part, part.rfind("\n") + 1)
    return requested[1] if requested else None


def find_answer(reply: str, parts: list[str], search: Search) -> str | None:
    """The first part's answer: later parts answer questions that the model made up.

    A part with no answer is passed over, because the next heading may only restate the real question.
    """
    scoring = search.like
    if scoring == "choice" and "ANSWER:" not in reply:  # Numbers can be combined; letters cannot.
        parts = [*RECAP.split(parts[0], maxsplit=1), *parts[1:]]
    *earlier, last = (part.strip() for part in parts)
    for part in earlier:
        answer = _stated(part, search)
        if answer is None and _is_complete(part, scoring):
            answer = _unmarked(part, search)
        if answer is not None:
            return answer
    answer = _stated(last, search)
    if answer is not None:
        return answer
    if scoring == "exact":
        return reply
    return _unmarked(reply if scoring == "text" else last, search)


def _is_complete(part: str, scoring: Scoring) -> bool:
    """Whether text with no statement, ahead of a question heading, is a reply rather than a preamble."""
    last_line = part.rpartition("\n")[2]
    match scoring:
        case "choice":
            return True
        case "number":
            return bool(_CONCLUSION.match(last_line) or not _PREAMBLE.search(part))
        case "text":
            return last_line == part and not _PREAMBLE.search(part)
    return False


def _stated(reply: str, search: Search) -> str | None:
    for statement in statements(reply, has_letters=search.like == "choice"):
        answer = search.kind.read_statement(statement)
        if answer is not None or statement.is_formal:
            return _corrected(answer or WITHHELD, reply[statement.sequel :], search)
    return None


def _unmarked(reply: str, search: Search) -> str | None:
    answer = search.kind.read_unmarked(reply)
    opens_with_it = answer and answer == search.kind.read_alone(_phrase_at(reply, 0))
    return _corrected(answer, reply, search) if answer and opens_with_it else answer


def _corrected(answer: str, sequel: str, search: Search) -> str:
    """The answer, after any second thoughts in the text that follows it."""
    retracted_at = None
    for cue in islice(search.correction.finditer(sequel), _MOST_CORRECTIONS):
        if search.takes_any_text and not cue.start():  # the answer's own first word, as in "Wait Until Dark"
            continue
        if replacement := search.kind.read_alone(_phrase_at(sequel, cue.end())):
            answer, retracted_at = replacement, None
        elif cue["retraction"]:
            retracted_at = cue.end()
    if retracted_at is None:
        return answer
    # Any text at all would pass for a free-text answer.
    return WITHHELD if search.takes_any_text else search.kind.read_unmarked(sequel[retracted_at:]) or WITHHELD


def _phrase_at(text: str, start: int) -> str:
    phrase = _PHRASE.match(text, start)
    return phrase[0] if phrase else ""
