"""Free-text answers. Any character may be part of one, so only what surrounds it is removed."""

import re
import unicodedata

from swarmbench.reading.cues import FLAGS, WITHHELD
from swarmbench.reading.markup import unwrap
from swarmbench.reading.statements import Statement

# Only in the first person: "unknown" and "cannot be determined" are gold answers in some splits.
_REFUSAL = re.compile(
    r"""
    (?: (?: I ['\u2019] m [ ] | I [ ] am [ ] )? sorry ,? [ ] (?: but [ ] )? )?
    I (?: [ ] (?: do [ ] not | don ['\u2019] t ) [ ] know
        | (?: [ ] cannot | [ ] can ['\u2019] t | (?: ['\u2019] m | [ ] am ) [ ] unable [ ] to )
          [ ] (?: say | tell | answer | determine | provide | assist | help [ ] (?: with | you ) )
        | (?: ['\u2019] m | [ ] am ) [ ] not [ ] sure ) \b
    """,
    FLAGS,
)
_COMMENT = re.compile(
    r"(?: not | based | correct | wrong | incorrect | because | supported | derived | as [ ] follows ) \b",
    FLAGS,
)
_EXPLANATION = re.compile(
    r"""
      ,? [ ] (?: because | since ) [ ] | , [ ] (?: which | as ) [ ]
    | (?<! \b [A-Z] ) (?<! \b (?: St | Mt | Dr | Mr | Ms | Jr | Sr | vs | No | Ft ) ) (?<! \b Mrs ) \. [ ] (?= [A-Z] )
    """,
    re.VERBOSE | re.ASCII,
)
_ABBREVIATION = re.compile(r"(?:\.[A-Za-z]|\.)\.\Z")


def fold(answer: str) -> str:
    # Case folding can undo NFC, and the normal form must be its own normal form.
    return unicodedata.normalize("NFC", unicodedata.normalize("NFC", answer).strip().casefold())


def read_statement(statement: Statement) -> str | None:
    body = statement.body
    if _REFUSAL.match(body):
        return WITHHELD
    if statement.is_enclosed:
        return unwrap(body)
    if not statement.is_formal:
        if _COMMENT.match(body):
            return None
        body = _EXPLANATION.split(body, maxsplit=1)[0]
    return _bare(body) or None


def read_unmarked(reply: str) -> str:
    return WITHHELD if _REFUSAL.match(reply) else _bare(reply)


def _bare(text: str) -> str:
    text = _without_full_stop(text)
    if text.endswith("**") and text.count("**") == 1:  # The bold began before the marker.
        text = text[:-2] or text
    return unwrap(_without_full_stop(unwrap(text)))


def _without_full_stop(text: str) -> str:
    if len(text) > 1 and text.endswith((".", "。")) and not _ABBREVIATION.search(text[-3:]):
        return text[:-1]
    return text
