"""A write-up's paragraphs, as the rules of `lint` read them."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

from swarmbench.plan.register import folded

# Only fences make a block of code, since plain text is indented for many reasons.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable(["code", "inline"])
_CODE = re.compile(r"(?<![`\\])(`+)(?!`).+?(?<!`)\1(?!`)|<code>.*?</code>", re.DOTALL)
_MARKUP = re.compile(r"(?<=\])\([^\s()]*\)|https?://[^\s<>\"]+|</?[a-z][a-z0-9]*(?:\s+[\w-]+=[^<>]*)?/?>|[*\\]")


class Paragraph(NamedTuple):
    """A paragraph, heading, list item or table, folded as names are. Both texts keep its line breaks."""

    first_line: int
    prose: str
    with_code: str

    def line_of(self, offset: int) -> int:
        return self.first_line + self.prose.count("\n", 0, offset)


def paragraphs(text: str) -> Iterator[Paragraph]:
    for token in _MARKDOWN.parse(text):
        if token.type == "inline" and token.map:
            prose = _without(_CODE, token.content, "\N{OBJECT REPLACEMENT CHARACTER}")
            yield Paragraph(token.map[0] + 1, _as_read(prose), _as_read(token.content))


def _as_read(source: str) -> str:
    return folded(html.unescape(_without(_MARKUP, source))).replace("\N{MINUS SIGN}", "-")


def _without(pattern: re.Pattern[str], text: str, mark: str = "") -> str:
    return pattern.sub(lambda found: mark + "\n" * found[0].count("\n"), text)
