"""Markdown, LaTeX, HTML and typography around an answer."""

import re
import unicodedata
from string import digits

_TO_ASCII = (
    {full_width: full_width - 0xFEE0 for full_width in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), "-")
    | dict.fromkeys(map(ord, "\u2018\u2019"), "'")
    | dict.fromkeys(map(ord, "“”「」"), '"')
    | dict.fromkeys(map(ord, "\u00a0\u2002\u2003\u2009\u202f\u3000"), " ")
    | dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufe0f\ufeff✅✓✔"), "")
    | {ord("。"): ". ", ord("、"): ",", ord("【"): "[", ord("】"): "]", ord("\u2044"): "/"}
    | dict.fromkeys(map(ord, "\u00d7·"), r"\times ")
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_STYLE = r"(?: boxed | fbox | mbox | text(?:bf|it|rm|tt|sf)? | math(?:bf|it|rm|tt|sf) | boldsymbol | underline )"

_MARKUP_START = re.compile(r"[\\{}*_`$<^¼-¾⅐-⅞⁰¹²³⁴-⁹⁻]")
_MARKUP = re.compile(
    rf"""
    (?= {_MARKUP_START.pattern} )
    (?:
      (?P<fraction> \\ [dtc]? frac [ ]?
          (?: \{{ [ ]? (?P<top> -? [\d.,]++ ) [ ]? \}} | (?P<top_digit> \d ) ) [ ]?
          (?: \{{ [ ]? (?P<bottom> -? [\d.,]++ ) [ ]? \}} | (?P<bottom_digit> \d ) )
        | [¼-¾⅐-⅞] )
    | (?P<power> [⁰¹²³⁴-⁹⁻]++ )
    | (?P<times> \\ (?: times | cdot ) (?! [a-z] )
        | (?<= [\d)] ) \*\*? (?= [\d(] ) | (?<= [ ] ) \* (?= [ ] ) )
    | (?P<degree> \^ \{{? \\circ \}}? )
    | (?P<approx> \\approx )
    | \{{ (?P<separator> [,.] ) \}}
    | \\ (?P<escaped> [%&#] )
    | (?P<gap> \\ (?: left | right | displaystyle | q?quad ) \b | \\ [,;:\\ ] | \}}
        | (?<= \w ) (?: \\ {_STYLE} )? \{{ )
    | \\ {_STYLE} \b [ ]? \{{? | \{{
    | \\ [$!()\[\]] | [*`$]++ | (?<! \w ) _++ | _{{1,3}} (?! \w )
    | << [^<>\n]{{0,200}} >>                                  # a calculator note, as in GSM8K
    | < [/|]? [a-zA-Z_]{{2,20}} [/|]? > | < [biups] > (?= [^<\n]{{1,200}} </ ) | </ [biups] >
    )
    """,
    re.VERBOSE | re.ASCII,
)
_SPACES = re.compile(r"[ \t\r]{2,}|[\t\r]")
_REPLACEMENTS = {"times": "*", "degree": "°", "approx": "≈", "gap": " "}


def plain(text: str) -> str:
    """The text without markup, in ASCII punctuation and single spaces. Lossy: for letters and numbers."""
    if not text.isascii():
        text = text.translate(_TO_ASCII)
    # Each test is several times quicker than the substitution that it may spare.
    if _MARKUP_START.search(text):
        text = _MARKUP.sub(_replacement, text)
    if "  " in text or "\t" in text or "\r" in text:
        text = _SPACES.sub(" ", text)
    return text.strip()


def _replacement(markup: re.Match[str]) -> str:
    match markup.lastgroup:
        case None:
            return ""
        case "fraction":
            return _fraction(markup)
        case "power":
            return "^" + markup[0].translate(_SUPERSCRIPTS)
        case "separator" | "escaped" as kind:
            return markup[kind]
        case kind:
            return _REPLACEMENTS[kind]


def _fraction(markup: re.Match[str]) -> str:
    top, bottom = markup["top"] or markup["top_digit"], markup["bottom"] or markup["bottom_digit"]
    if top is None:
        top, bottom = unicodedata.normalize("NFKD", markup[0]).split("\u2044")
    follows_whole_part = markup.string.endswith(tuple(digits), 0, markup.start())
    return f" {top}/{bottom}" if follows_whole_part else f"{top}/{bottom}"


_WRAPPED = re.compile(
    rf"""
      (\*{{1,3}}) ( [^*]++ (?: \* \w [^*]*+ )* ) \1
    | (_{{1,2}}) (?! [a-z_]++ \Z ) ( [^_]++ ) \3      # but __init__ is a name
    | (`{{1,3}}) ( [^`]++ ) \5
    | (\${{1,2}}) ( [^$]++ ) \7
    | " ( [^"]++ ) " | ' ( [^']++ ) ' | “ ( [^”]++ ) ” | \u2018 ( [^\u2019]++ ) \u2019 | 「 ( [^」]++ ) 」
    | \\\( ( .+ ) \\\) | \\\[ ( .+ ) \\\]
    | \\ {_STYLE} \{{ ( (?: [^{{}}]++ | \{{ [^{{}}]*+ \}} )+ ) \}}
    | < (b|i|u|em|strong|code) > ( [^<]++ ) </ \17 >
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_MOST_LAYERS = 6


def unwrap(text: str, layers: int = _MOST_LAYERS) -> str:
    """The text less any wrappers that enclose all of it. What is inside stays as written."""
    for _ in range(layers):
        text = text.strip()
        wrapped = _WRAPPED.fullmatch(text)
        if wrapped is None:
            break
        text = wrapped[wrapped.lastindex or 0]
    return text.strip()
