"""Holding a write-up to the register of the public sentence. docs/lint.md states the rules."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

from swarmbench.plan.register import HYPE, INFALLIBLE, PERCENT, RESULT_WORDS, folded

_GAP = r"[\s_\u2010-\u2014-]*"
_HYPE = re.compile(rf"(?P<verdict>measured\s+collective\s+benefit)|(?<![a-z])(?:{HYPE.replace(' ', _GAP)})[a-z]*")

_NUMBER = r"(?<![\w.])\d+(?:\.\d+)?"
_LEVEL = r"[\s-]*(?:(?:paired|bootstrap|credible)\s+)?(?:intervals?|ci|confidence|level|coverage|power)\b"
_PERCENTAGE = rf"{_NUMBER}\s*(?:{PERCENT})(?!{_LEVEL})"
_RIGHT = r"correct(?:ly)?|solve[sd]|(?<!the\s)right"
_RESULT = rf"{RESULT_WORDS}|accurate|accuracies|score|scoring|achiev\w+|f1|pass@\d+|(?:pass|success|error)\s+rate"
_LINK = r"of|is|was|at|to|by|from|an?|about|around|over|nearly|only|rose|fell|reache[sd]|improve[sd]"

# A sentence states an accuracy if it has both a figure and a cue from one of these pairs.
_ACCURACY_RULES = [
    (re.compile(figure), re.compile(rf"(?<![a-z])(?:{cue})(?![a-z])" if cue else ""))
    for figure, cue in [
        (rf"{_PERCENTAGE}(?!(?:\s+or\s+\w+)?\s+of\b)", f"{_RESULT}|{_RIGHT}"),
        (rf"{_PERCENTAGE}\s+of\s+(?:\w+\s+){{0,2}}(?:items|questions|problems|cases|tasks|answers|time)\b", _RIGHT),
        (rf"{_NUMBER}\s*(?:out\s+of|of|/)\s*\d+", rf"{_RIGHT}|scored|accuracy"),
        (rf"{_NUMBER}(?:\s+percentage)?[\s-]+points?\b", r"accuracy|scored|beats|better|ahead"),
        (r"(?<=\|)\s*[-+]?\d+\.\d+\s*(?=\|)", _RESULT),
        (rf"\b(?:{RESULT_WORDS}|score)[\s:=]+(?:(?:{_LINK})\s+)*[-+]?(?:\d*\.\d+|\d+\s+points)(?!\d|\s*%)", ""),
        (rf"\baccuracy[\s:=]+(?:(?:{_LINK})\s+)*\d+\b(?![.,]\d|\s*%|\s+[a-z])|{_NUMBER}\s+accuracy\b", ""),
        (rf"\b(?:gets?|got|hits?|reach\w*)\s+{_PERCENTAGE}\s+on\b", ""),
        (rf"\b(?:{INFALLIBLE})\b", ""),
    ]
]
_SENTENCE = re.compile(r".+?(?:[.!?](?=\s)|\Z)", re.DOTALL)

_SIGNED = r"[-+]?\d*\.?\d+"
_RANGE = rf"({_SIGNED})\s*%?\s*(?:,|to|and|[\u2013\u2014-])\s*({_SIGNED})\s*%?"
_BOUNDS = re.compile(rf"[\[(]\s*{_RANGE}(?:\s*points)?\s*[\])]|\b(?:interval|ci)\b[^\d.]{{0,20}}?{_RANGE}")
_MARGIN = re.compile(r"(?:±|\+/?-)\s*\.?\d")

# Only fences make a block of code, since plain text is indented for many reasons.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable(["code", "inline"])
_CODE = re.compile(r"(?<![`\\])(`+)(?!`).+?(?<!`)\1(?!`)|<code>.*?</code>", re.DOTALL)
_MARKUP = re.compile(r"(?<=\])\([^\s()]*\)|https?://[^\s<>\"]+|</?[a-z][a-z0-9]*(?:\s+[\w-]+=[^<>]*)?/?>|[*\\]")


class Claim(NamedTuple):
    line: int
    cause: str
    mend: str


class _Paragraph(NamedTuple):
    """A paragraph, heading, list item or table, folded as names are. Both texts keep its line breaks."""

    first_line: int
    prose: str
    with_code: str

    def line_of(self, offset: int) -> int:
        return self.first_line + self.prose.count("\n", 0, offset)


def find_claims(text: str) -> list[Claim]:
    """Find the hype, and the results with no interval, in a write-up."""
    return sorted(claim for each in _paragraphs(text) for rule in (_hype, _bare_accuracy) for claim in rule(each))


def _hype(paragraph: _Paragraph) -> Iterator[Claim]:
    for found in _HYPE.finditer(paragraph.prose):
        if not found["verdict"]:
            yield Claim(
                paragraph.line_of(found.start()),
                f"{_quoted(found)} claims what no run measures",
                "give the uplift and its interval, or put the term in code marks",
            )


def _bare_accuracy(paragraph: _Paragraph) -> Iterator[Claim]:
    found = min(_accuracies(paragraph.prose), key=re.Match.start, default=None)
    if found and not _has_interval(paragraph.with_code):
        yield Claim(
            paragraph.line_of(found.start()),
            f"{_quoted(found)} states a result with no interval",
            "add one to the paragraph, as in 81.0% [78.2%, 83.6%]",
        )


def _accuracies(prose: str) -> Iterator[re.Match[str]]:
    # A bound is no claim. Blanks of the same length keep each finding on its line.
    prose = re.sub(rf"\[{_RANGE}\]", lambda bounds: " " * len(bounds[0]), prose)
    for sentence in _SENTENCE.finditer(prose):
        for figure, cue in _ACCURACY_RULES:
            if cue.search(prose, *sentence.span()) and (found := figure.search(prose, *sentence.span())):
                yield found


def _has_interval(text: str) -> bool:
    """Bounds must hold one of the paragraph's figures, so that a citation such as [3, 4] is not taken for them."""
    figures = [float(number) * scale for number in re.findall(_SIGNED, _BOUNDS.sub(" ", text)) for scale in (1, 0.01)]
    ranges = ([float(end) for end in ends if end] for ends in _BOUNDS.findall(text))
    return bool(_MARGIN.search(text)) or any(low <= figure <= high for low, high in ranges for figure in figures)


def _quoted(found: re.Match[str]) -> str:
    return f"`{' '.join(found[0].split())}`"


def _paragraphs(text: str) -> Iterator[_Paragraph]:
    for token in _MARKDOWN.parse(text):
        if token.type == "inline" and token.map:
            prose = _without(_CODE, token.content, "\N{OBJECT REPLACEMENT CHARACTER}")
            yield _Paragraph(token.map[0] + 1, _as_read(prose), _as_read(token.content))


def _as_read(source: str) -> str:
    return folded(html.unescape(_without(_MARKUP, source))).replace("\N{MINUS SIGN}", "-")


def _without(pattern: re.Pattern[str], text: str, mark: str = "") -> str:
    return pattern.sub(lambda found: mark + "\n" * found[0].count("\n"), text)
