"""Answers under `math`: LaTeX as the reply wrote it, less its delimiters. Nothing here judges equivalence."""

import re

from swarmbench.reading.cues import FLAGS, WITHHELD
from swarmbench.reading.free_text import BOLD_THEN_ASIDE, OWN_REFUSAL, without_full_stop
from swarmbench.reading.statements import Statement

_MOST_LAYERS = 8
_DELIMITER = re.compile(r"(\\[\\$])|\$|\\[()\[\]]")
_WRAPPED = re.compile(r"\*\*(.+)\*\*|`++([^`]++)`++|\\(?:boxed|fbox) ?\{(.+)\}|([^*]++)\*\*", re.DOTALL)
_BRACE = re.compile(r"\\[\\{}]|(\{|\\begin\b)|(\}|\\end\b)")
_SPAN = r"(?: \$\$? [^$]{1,500}+ \$\$? | \\[(\[] (?: (?! \\[)\]] ) . ){1,500}+ \\[)\]] | -? \d [\d.,/]*+ )"
_CONCLUDING_SPAN = re.compile(rf"\b (?: is | are | equals ) :? \s++ \** ({_SPAN}) [*.]*+ \Z", FLAGS | re.DOTALL)
_OPENING_SPAN = re.compile(
    rf"\** ({_SPAN}) \** (?: [ ] [a-z]{{3,}}+ (?! [ ] [$\\\d] ) | , [ ] [a-z]{{2}} | \Z )", FLAGS
)
_ONE_TERM = re.compile(rf"(?! .* = ) {_SPAN}", FLAGS)
_CLAUSE_END = re.compile(r"(?<! \\right ) \. [ ] | ,? [ ] (?: because | since | which | as ) [ ]", FLAGS)
_BINDING_WORD = re.compile(r"\b (?: or | not | million | billion | thousand | times | over | plus | minus ) \b", FLAGS)
_COMMAND = re.compile(r"\\(?:text[a-z]*+|mbox|mathrm|begin|end) ?\{[^{}]*+\}|\\[A-Za-z]++")
_WORD = re.compile(r"\b(?!sqrt|sin|cos|tan|log|exp|and)[^\W\d_]{3,}|\b(?:is|in|it|we)\b")
_MOST_WORDS = 2  # "no solution" is an answer, and a sentence is not


def normalise(answer: str) -> str | None:
    text = answer
    for _ in range(_MOST_LAYERS):
        bare = _DELIMITER.sub(r"\1", text).strip()
        if not bare.endswith(("\\right.", "\\.")):
            bare = without_full_stop(bare)
        if (wrapped := _WRAPPED.fullmatch(bare)) and _is_balanced(inside := wrapped[wrapped.lastindex or 0]):
            bare = inside
        if bare == text:
            return text if text and _is_balanced(text) else None
        text = bare
    return None


def _is_balanced(text: str) -> bool:
    depth = 0
    for opening, closing in _BRACE.findall(text):
        depth += bool(opening) - bool(closing)
        if depth < 0:
            return False
    return depth == 0


def _words(text: str) -> int:
    return len(_WORD.findall(_COMMAND.sub(" ", text)))


def read_statement(statement: Statement) -> str | None:
    body = statement.body
    if OWN_REFUSAL.match(body):
        return WITHHELD
    if statement.is_enclosed and "\\" in body:
        return body
    if bold := BOLD_THEN_ASIDE.match(body):
        return bold[1]
    clause = _CLAUSE_END.split(body, maxsplit=1)[0]
    if not _words(clause):
        return clause or None
    if (opening := _OPENING_SPAN.match(clause)) and not _BINDING_WORD.search(clause):
        return opening[1]
    return read_unmarked(body) if statement.is_formal else WITHHELD if opening else None


def read_alone(text: str) -> str | None:
    return text if _ONE_TERM.fullmatch(text) else None


def read_unmarked(reply: str) -> str | None:
    if OWN_REFUSAL.match(reply) or reply.endswith(":"):
        return WITHHELD
    if "\n" not in reply and _words(reply) <= _MOST_WORDS and not re.search(r"\b(?:is|are|equals)\b", reply):
        return reply
    concluding = _CONCLUDING_SPAN.search(reply, max(0, len(reply) - 600))
    return concluding[1] if concluding else None
