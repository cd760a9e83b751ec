"""The places where a reply states an answer: `ANSWER: B`, "the answer is 7", \\boxed{7}, JSON and tags."""

import json
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

# A statement may run to the end of the reply, so a bound on their number keeps reading linear.
_MOST_STATEMENTS = 24
_LEAD_IN_LENGTH = 48


class Statement(NamedTuple):
    body: str
    start: int  # where the body starts in the reply
    is_formal: bool  # a label, tag, key or box; in prose, "the answer is" may lead to anything
    is_enclosed: bool = False  # the reply marks where the body ends, so all of it is the answer


# Searched for in lower-cased text. Each branch starts with a literal, which lets `re` skip ahead.
_MARKER = re.compile(
    r"""
      answer (?:
          (?P<tag> > )
        | (?P<key> \\? ["'] [ ]*+ : )
        | (?P<label> [*_}]{0,3} (?: [ ] \( [^()\n]{1,30} \) )? [ ]{0,3} (?: [:\uff1a] | = >? | [-\u2013—→] >? [ ] ) )
        | (?P<heading> [*_]{0,3} [ \r]*+ $ )
        | (?P<prose> [*_]{0,3} (?: [ ] (?: choice | option | here | then | therefore
                                      | (?: to | for ) [ ] (?: the | this | your ) (?: [ ] [a-z]{1,15} ){1,2} ) )?
            [ ]{1,3} (?: is | (?: would | should | must | will | has [ ] to | (?: seem | appear )s [ ] to ) [ ] be
                    | remains ) \b ) )
    | option (?P<option> [ ] is \b | [*_]{0,3} : )
    | choice (?P<choice> [ ] is \b | [*_]{0,3} : | (?P<choice_key> " [ ]? : ) )
    | \\ (?: boxed | fbox ) [ ]? (?P<box> \{ )
    | \#\#\# (?P<hashes> \# ) (?= [ ]* [^\n]{1,80} \s*+ \Z | [ ]* [-$\d.,]++ [ \r]* $ )
    | a (?<! [^\n] a ) (?P<initial> : ) (?= [^\n]*+ \s*+ \Z )
    | 答案 (?P<chinese> [是为] | [:\uff1a] )
    """.replace("[ ]* ", "[ ]{0,3} "),
    re.VERBOSE | re.MULTILINE | re.ASCII,
)
_OWN_ANSWER = (
    r"(?: (?: the | my | our ) [ ] )? (?: (?: final | correct | right | best | revised | corrected ) [ _] )?"
)
_OPENS_SENTENCE = re.compile(
    rf"(?: ^ | [.!?] [ ] ) [^a-z\n]{{0,8}} {_OWN_ANSWER} \Z", re.VERBOSE | re.MULTILINE
)
_ENDORSED = re.compile(r"\b(?:correct|right|best|final|closest|my|appropriate|accurate|likely) \Z")
_DISOWNED = re.compile(
    r"""
    \b (?: if | whether | unless | suppose | assum(?:e|ing) | otherwise,?
         | (?: some | many | people | students | might | may | could | n't | not | initially ) [ ]
           (?: think | thought | say | believe | argue | claim | mean ) )
       [ ] (?: that [ ] )? (?: the | my | your ) [ ] (?: correct [ ] )? \Z
    | \b (?: each | every | wrong | incorrect | tempting | common | other | another | neither | which
           | previous | original | their | his | her ) [ _] \Z
    | [a-z] (?<! final ) \Z
    """,
    re.VERBOSE | re.ASCII,
)
_LINE = re.compile(
    r"""
    (?: [*_]{1,3} (?= [\s:] ) )? [ ]? [:\uff1a]?          # what is left of the marker
    (?P<gap> (?: \s*+ (?: [*_]{1,3} | \$\$ | \\\[ | ``` \w*+ ) (?= [ \r]*+ \n ) ){0,3} \s*+ )
    (?P<body> [^\n]*+ )
    """,
    re.VERBOSE | re.ASCII,
)
_LIST = re.compile(
    r"""
      [-*( ]{0,5} (?: [A-Z] [.):] [^\n]*+ \s++ [-*( ]{0,5} [A-Z] [.):] | 1 [.)] [ ] | Step [ ] 1 )
    """,
    re.VERBOSE,
)
_JSON_VALUE = re.compile(
    r"""
    \s*+ (?: " (?P<string> (?: [^"\\]++ | \\. )* ) " | \\" (?P<escaped> [^"\\]*+ ) \\" | ' (?P<single> [^']*+ ) '
           | \[ (?P<list> [^\[\]]*+ ) \]
           | (?P<bare> (?: [^\s"'{},]++ | , (?= \d ) | [ ] )+ ) )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_BRACE = re.compile(r"[{}]")
_BOX_ALTERNATIVE = re.compile(r"\}[ $\\()]{0,6}(?:or|and|,|\\text\{ ?or ?\})[ $\\()]{0,6}\Z")
_PLACEHOLDER = re.compile(r"(?:<[a-z_ ]{3,30}>|\[(?:your )?(?:answer|letter|number)\]|\$?LETTER\b|\.\.\.\Z)")


def statements(reply: str, *, has_letters: bool) -> Iterator[Statement]:
    """The reply's statements, last first. Where choices have letters, `A:` is a choice and no marker."""
    # `str.lower` would change the length of text with a dotted capital I, and so every offset.
    lowered = (
        reply.lower()
        if reply.isascii()
        else reply.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
    )
    for marker in _markers(lowered):
        if marker.lastgroup in (("initial",) if has_letters else ("option", "choice")):
            continue
        statement = _statement(reply, marker)
        if statement is not None and not _PLACEHOLDER.match(statement.body):
            yield statement


def _markers(lowered: str) -> Iterator[re.Match[str]]:
    # Most replies end with their answer, and then only their last line is searched.
    last_line = lowered.rstrip().rfind("\n") + 1
    yield from reversed(deque(_MARKER.finditer(lowered, last_line), _MOST_STATEMENTS))
    earlier = (marker for marker in _MARKER.finditer(lowered) if marker.start() < last_line)
    yield from reversed(deque(earlier, _MOST_STATEMENTS))


def _statement(reply: str, marker: re.Match[str]) -> Statement | None:
    kind, start = marker.lastgroup, marker.end()
    lead_in = marker.string[max(0, marker.start() - _LEAD_IN_LENGTH) : marker.start()]
    if kind == "box":
        return _boxed(reply, start, lead_in)
    if kind == "tag":
        return _tagged(reply, marker) if lead_in.endswith(("<", "<final_", "<final-", "<final")) else None
    if kind == "key" or marker["choice_key"]:
        return _json_value(reply, start) if lead_in.removesuffix("_").endswith(_KEY_OPENINGS) else None
    if kind in ("option", "choice"):
        is_endorsed = _ENDORSED.search(lead_in) or (not lead_in and marker[0].endswith(":"))
        return _line(reply, start, is_formal=False) if is_endorsed else None
    if kind in ("hashes", "initial", "chinese"):
        return _line(reply, start, is_formal=kind == "initial")
    if kind != "prose" and (reply.startswith("ANSWER:", marker.start()) or _OPENS_SENTENCE.search(lead_in)):
        return _line(reply, start, is_formal=kind == "label")
    if kind == "heading" or _DISOWNED.search(lead_in):
        return None
    return _line(reply, start, is_formal=False)


_KEY_OPENINGS = ('"', "'", "final", "final ", "correct")


def _line(reply: str, start: int, *, is_formal: bool) -> Statement | None:
    line = _LINE.match(reply, start)
    assert line is not None  # Every part of the pattern is optional.
    start = line.start("body")
    if "\n" in line["gap"] and _LIST.match(reply, start):
        return None  # A heading over the working, or over a review of each choice.
    return Statement(line["body"].rstrip(), start, is_formal)


def _boxed(reply: str, start: int, lead_in: str) -> Statement:
    if _BOX_ALTERNATIVE.search(lead_in):
        return Statement("", start, is_formal=True)
    depth = 1
    for brace in _BRACE.finditer(reply, start, start + _LONGEST_BOX):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return Statement(reply[start : brace.start()], start, is_formal=True, is_enclosed=True)
    return Statement("", start, is_formal=True)


_LONGEST_BOX = 20_000


def _tagged(reply: str, marker: re.Match[str]) -> Statement:
    start = marker.end()
    end = marker.string.find("</answer", start)
    if end < 0:
        end = marker.string.find("</final", start)
    return Statement(
        reply[start : end if end >= 0 else None].strip(), start, is_formal=True, is_enclosed=True
    )


def _json_value(reply: str, start: int) -> Statement:
    """Reads one value without parsing the object, because models often write invalid JSON around it."""
    value = _JSON_VALUE.match(reply, start)
    if value is None or value["bare"] and value["bare"].strip() in ("null", "None"):
        return Statement("", start, is_formal=True)
    body = value[value.lastindex or 0]
    if value["string"] and "\\" in body:
        body = _unescaped(body)
    return Statement(body.strip(), start, is_formal=True, is_enclosed=True)


def _unescaped(string: str) -> str:
    # In JSON, an undoubled \boxed, \frac or \text would start with a control character.
    if re.search(r"(?<!\\)\\(?:boxed|frac|text|times)", string):
        return string
    try:
        return str(json.loads(f'"{string}"', strict=False))
    except ValueError:
        return string
