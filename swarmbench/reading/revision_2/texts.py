"""Answers under `text`, which loses its wrappers in the normal form, and under `exact`, which keeps them."""

import re

from swarmbench.reading import cues, free_text
from swarmbench.reading.cues import FLAGS, WITHHELD
from swarmbench.reading.free_text import BOLD_THEN_ASIDE, OWN_REFUSAL, fold, without_full_stop
from swarmbench.reading.markup import unwrap
from swarmbench.reading.statements import Statement

# A capital within a sentence is a title's, as in "Heaven Can Wait 2".
CORRECTION = re.compile(rf"\b (?! (?<= [\w,] [ ] ) (?-i: [A-HJ-Z] ) ) (?: {cues.CORRECTION.pattern} )", FLAGS)

_MOST_LAYERS = 12
_SPACE_IN_QUOTES = re.compile(r"""(["'])((?:\s.*|.*\s)?)\1""", re.DOTALL)
_MARKDOWN = re.compile(r"(?:\*\*([^*](?:.*[^*])?)\*\*|`([^`]++)`)\.?")


def normalise(answer: str) -> str | None:
    text = answer.strip()
    for _ in range(_MOST_LAYERS):
        if text.isascii() and text[-1:].isalnum():  # Nothing wraps it.
            return text.lower()
        if quoted := _SPACE_IN_QUOTES.fullmatch(text):  # Only its quotes show that space, so they stay.
            return fold(f"'{quoted[2]}'")
        bare = without_full_stop(text).strip()
        if bare == text and (bare := unwrap(text, 1) or text) == text and (bare := fold(text)) == text:
            return text or None
        text = bare
    return fold(answer)


class Text:
    def read_statement(self, statement: Statement) -> str | None:
        body = statement.body
        if not statement.is_formal or OWN_REFUSAL.match(body) or BOLD_THEN_ASIDE.match(body):
            return free_text.read_statement(statement)
        if not statement.is_enclosed and body.count("**") == 1 and body.endswith(("**", "**.")):
            return body.rpartition("**")[0] or body  # The bold began before the marker.
        return body

    def read_alone(self, text: str) -> str | None:
        return free_text.read_alone(text)

    def read_unmarked(self, reply: str) -> str | None:
        return reply if free_text.read_unmarked(reply) or _SPACE_IN_QUOTES.fullmatch(reply) else WITHHELD


class ExactText(Text):
    def read_statement(self, statement: Statement) -> str | None:
        answer = super().read_statement(statement)
        marked = _MARKDOWN.fullmatch(answer) if answer and not statement.is_enclosed else None
        return marked[1] or marked[2] if marked else answer
