"""Free-text answers. Any character may be part of one, so only what surrounds it is removed."""

import re
import unicodedata
from itertools import groupby

from swarmbench.reading.cues import FLAGS, WITHHELD
from swarmbench.reading.markup import unwrap
from swarmbench.reading.statements import Statement

# Only in the first person: "unknown" and "cannot be determined" are gold answers in some splits.
OWN_REFUSAL = re.compile(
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
    | (?<! \b [A-Z] ) (?<! \b (?: St | Mt | Dr | Mr | Ms | Jr | Sr | vs | No | Ft ) ) (?<! \b Mrs )
      \. [ ] (?= [A-Z] )
    """,
    re.VERBOSE | re.ASCII,
)
_NAME = re.compile(r"(?!(?:I|No|Yes|Wait)\b)[A-Z0-9][^\s:,?]*+(?: [A-Z][^\s:,?]*+){0,2}", re.ASCII)
BOLD_THEN_ASIDE = re.compile(r"(\*\*[^*]++\*\*)(?:\. | \(| [-—] |,? (?:because|since|which) )")
_EMPTY_LABEL = re.compile(r"\** (?: final [ ] )? answer \** : \**", FLAGS)
_LONG_NON_ASCII_RUN = re.compile(r"[^\x00-\x7f]{200,}")
_ABBREVIATION = re.compile(r"(?:\.[A-Za-z]|\.)\.\Z")


def fold(answer: str) -> str:
    # Case folding can undo NFC, and the normal form must be its own normal form.
    return _nfc(_nfc(answer).strip().casefold())


def _nfc(text: str) -> str:
    """NFC. `unicodedata` orders a run of accents in quadratic time, so long runs are ordered here first."""
    if not text.isascii():
        text = _LONG_NON_ASCII_RUN.sub(_in_canonical_order, text)
    return unicodedata.normalize("NFC", text)


def _in_canonical_order(run: re.Match[str]) -> str:
    decomposed = "".join(unicodedata.normalize("NFD", character) for character in run[0])
    groups = groupby(decomposed, key=lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(group, key=unicodedata.combining)) for _, group in groups)


def read_statement(statement: Statement) -> str | None:
    body = statement.body
    if OWN_REFUSAL.match(body):
        return WITHHELD
    if statement.is_enclosed:
        return unwrap(body)
    if bold := BOLD_THEN_ASIDE.match(body):
        return _bare(bold[1])
    if not statement.is_formal:
        if _COMMENT.match(body):
            return None
        body = _EXPLANATION.split(body, maxsplit=1)[0]
    return _bare(body) or None


def read_alone(text: str) -> str | None:
    """Any text could be an answer, so only what looks like a name counts as one."""
    name = unwrap(text)
    return name if _NAME.fullmatch(name) else None


def read_unmarked(reply: str) -> str:
    return WITHHELD if OWN_REFUSAL.match(reply) or _EMPTY_LABEL.fullmatch(reply) else _bare(reply)


def _bare(text: str) -> str:
    text = without_full_stop(text)
    if text.endswith("**") and text.count("**") == 1:  # The bold began before the marker.
        text = text[:-2] or text
    return unwrap(without_full_stop(unwrap(text)))


def without_full_stop(text: str) -> str:
    if len(text) > 1 and text.endswith((".", "。")) and not _ABBREVIATION.search(text[-3:]):
        return text[:-1]
    return text
