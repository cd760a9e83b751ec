"""What surrounds the words of a reply: reasoning, chat tokens and a stated confidence."""

import re
from collections import deque

from swarmbench.reading.cues import FLAGS
from swarmbench.reading.reasoning import TAG_NAME

_TOKEN = re.compile(
    rf"""
    (?= [<\[◁] )
    (?: (?P<opening>
            < (?: \w{{1,8}} : )? {TAG_NAME} (?: [ ] \w{{1,20}} = [^<>\n]{{0,80}} )? >
          | <\| (?: begin_of_thought | start_thinking ) \|> | \[ (?-i: THINK ) \] | ◁think▷
          | <\|channel\|?> (?: analysis | commentary | thought ) )
      | (?P<closing>
            </ (?: \w{{1,8}} : )? {TAG_NAME} [ ]? >
          | <\| end_ (?: of_thought | thinking ) \|> | \[/ (?-i: THINK ) \] | ◁/think▷
          | <\|channel\|>final (?: [ ]? <\|constrain\|> \w{{1,20}} )? | <channel\|> )
      | (?P<turn_end>
            <[|\uff5c] (?: im_end | eo[tm]_id | eot | endoftext | end [_▁] of [_▁] (?: text | turn | sentence )
                         | return | end | user ) [|\uff5c]>
          | <end_of_turn> | <turn\|> | <eos> | </s> (?= \s*+ (?: <pad> | </s> | \Z ) ) )
      | <\| (?P<box> begin | end ) _of_box\|>
      | (?: <\| (?: im_start | start | start_header_id ) \|> | <start_of_turn> | <\|turn> ) (?: assistant | model ) \n?
      | <[|\uff5c] [\w▁]{{1,40}} [|\uff5c]> | <pad> | <bos> | \A <s> (?! [^\n]*? </s> [ ] ) )
    """,
    FLAGS,
)
_TOKEN_START = re.compile(r"<[^ \d=]|◁|\[/?THINK")
# What is left of the channels when a server skips special tokens.
_BARE_ANALYSIS = re.compile(r"\s*+analysis(?=(?:[A-Z][a-z'\u2019]*+|\d++)[,:]?\s++[\w\"“]|[^\x00-\u2fff])")
_BARE_FINAL = "assistantfinal"

_QUOTED = r"""
    (?<! [^\s(\[{=,:+] ) [rbf]{0,2}
    (?: " [^"]*+ " | ' [^']*+ ' | `[^`]++` | / [^/ ]++ (?: (?<= \\ ) / [^/ ]++ )* / )
"""
_STRING = re.compile(_QUOTED, FLAGS)
_CODE = re.compile(rf"{_QUOTED} | (?<! \S ) (?: \# | // ) [ ] .* | ^ (?: [ ]{{2,}}+ | \t++ ) < .*", FLAGS)
_BLOCK_QUOTE = re.compile("```|\"\"\"|'''")
_MENTION = re.compile(r" (?:tags?|blocks?|tokens?|and|or|is)\b|[.,]")  # as in "the <think> tag"
_REACH = 120  # characters either side of a token that can show it to be code

_CONFIDENCE = re.compile(
    r"""
    ^ [-*_#> ]{0,4} confidence (?: [ ] (?: level | score ) )? [*_ ]{0,4} [:\uff1a] [*_ ]{0,4}
    (?P<value> \d{1,3} (?: [.,] \d{1,17} )? | \. \d{1,17} ) [ ]?
    (?: (?P<percent> % ) | / [ ]? (?P<scale> 10{0,2} | 5 ) )?
    [*_. \t\r]*+ (?: \( [^()\n]{1,80} \) [*_. \r]*+ )? $
    """,
    FLAGS | re.MULTILINE,
)


def without_reasoning(text: str, *, keep_boxes: bool = False) -> str | None:
    """The reply less its reasoning and chat tokens, or None if it ends inside its reasoning.

    With `keep_boxes`, the tokens that some models put around their answer become <answer> tags.
    """
    if text.startswith("thought\n"):
        text = text.removeprefix("thought\n")
    elif _BARE_FINAL in text and f'"{_BARE_FINAL}' not in text and f"'{_BARE_FINAL}" not in text:
        text = text.rpartition(_BARE_FINAL)[2]
    elif "analysis" in text[:20] and _BARE_ANALYSIS.match(text) and "<|" not in text:
        return None
    if "<" not in text and "THINK]" not in text and "◁" not in text:
        return text
    kept: list[str] = []
    resume_at, inside, has_spoken, code = 0, False, False, _Code(text)
    for start in _TOKEN_START.finditer(text):
        token = _TOKEN.match(text, start.start()) if start.start() >= resume_at else None
        if token is None:
            continue
        role = token.lastgroup
        if inside:
            if role == "closing" and not _is_within(_STRING, token):
                resume_at, inside, code = token.end(), False, _Code(text, token.end())
            continue
        if code.holds(token):
            continue
        said, resume_at = text[resume_at : token.start()], token.end()
        kept.append(said)
        has_spoken = has_spoken or bool(said.strip())
        inside = role == "opening"
        if role == "closing":  # The chat template opened this block, so everything so far was reasoning.
            kept, has_spoken = [], False
        elif role == "turn_end" and has_spoken and not text.startswith("<|start|>", resume_at):
            return "".join(kept)
        elif role == "box" and keep_boxes:
            kept.append("<answer>" if token["box"] == "begin" else "</answer>")
    return None if inside else "".join([*kept, text[resume_at:]])


def is_cut_off(text: str) -> bool:
    """Whether the reply ends inside its reasoning."""
    return without_reasoning(text) is None


class _Code:
    """Tells a token from the same characters in code or in a quotation. Ask about tokens in order."""

    def __init__(self, text: str, start: int = 0) -> None:
        self._text, self._start, self._seen_to = text, start, start
        self._last_word = len(text.rstrip())
        self._open_block: str | None = None

    def holds(self, token: re.Match[str]) -> bool:
        text, (start, end) = self._text, token.span()
        for quote in _BLOCK_QUOTE.findall(text, self._seen_to, start):
            self._open_block = None if quote == self._open_block else self._open_block or quote
        is_first = self._seen_to == self._start and not text[self._start : start].strip()
        self._seen_to = end
        if is_first or (token.lastgroup == "turn_end" and end >= self._last_word):
            return False
        is_mentioned = token.lastgroup == "opening" and text[start - 1] == " " and _MENTION.match(text, end)
        return bool(self._open_block or is_mentioned or _is_within(_CODE, token))


def _is_within(spans: re.Pattern[str], token: re.Match[str]) -> bool:
    start, end = token.span()
    before = token.string[max(0, start - _REACH) : start].rpartition("\n")[2]
    line = before + token.string[start : end + _REACH].partition("\n")[0]
    return bool(before) and any(span.start() < len(before) < span.end() for span in spans.finditer(line))


def confidence(text: str) -> float | None:
    """From 0 to 1, as the last line such as `CONFIDENCE: 0.8` or `Confidence: 80%` outside the reasoning states it."""
    lines = deque(_CONFIDENCE.finditer(without_reasoning(text) or ""), 1)
    if not lines:
        return None
    line = lines[0]
    value = float(line["value"].replace(",", "."))
    # A bare 80 is a percentage, but a bare 8 may be out of ten.
    scale = int(line["scale"] or (100 if line["percent"] or value > 10 else 1))
    return value / scale if value <= scale else None


def without_confidence(reply: str) -> str:
    return _CONFIDENCE.sub("", reply) if "onfidence" in reply or "ONFIDENCE" in reply else reply


def without_closing_confidence(reply: str) -> str:
    """Indented or in lower case, such a line is more likely to be code or YAML, and stays."""
    before, _, line = reply.rstrip().rpartition("\n")
    return before if line.lstrip("*_").startswith("C") and _CONFIDENCE.match(line) else reply
