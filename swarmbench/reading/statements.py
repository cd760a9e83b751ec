"""The places where a reply states an answer: `ANSWER: B`, "the answer is 7", \\boxed{7}, JSON and tags."""

import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from swarmbench.reading.cues import FLAGS
from swarmbench.schema import storable

# A statement may run to the end of the reply, so a bound on their number keeps reading linear.
_MOST_STATEMENTS = 16
_LEAD_IN_LENGTH = 48


class Statement(NamedTuple):
    body: str
    sequel: int  # where in the reply a correction of it could start
    is_formal: bool  # a label, tag, key or box; in prose, "the answer is" may lead to anything
    is_enclosed: bool = False  # the reply marks where the body ends, so all of it is the answer


# Searched for in lower-cased text. Each branch starts with a literal, which lets `re` skip ahead.
_MARKER = re.compile(
    r"""
      answer (?:
          (?P<tag> > )
        | (?P<key> \\? ["'] [ ]*+ : )
          # Passes over the object's later strings, so that no marker in them counts.
          (?: \s*+ (?: " [^"]*+ " | [-\d.]++ )
              (?: , \s*+ " (?! answer | final ) \w++ ": \s*+ (?: " [^"]*+ " | [-\w.]++ ) )* )?
        | (?P<label> [*_}]{0,3} (?: [ ] \( [^()\n]{1,30} \) )? [ ]{0,3}
            (?: [:\uff1a] | = >? | [-\u2013—→] >? [ ] ) )
        | (?P<heading> [*_]{0,3} [ \r]*+ $ )
        | (?P<prose> [*_]{0,3}
            (?: [ ] (?: choice | option | here | then | therefore
                      | (?: to | for ) [ ] (?: the | this | your ) (?: [ ] [a-z]{1,15} ){1,2} ) )?
            [ ]{1,3} (?: is | remains
                       | (?: would | should | must | will | (?: has | seems | appears ) [ ] to ) [ ] be )
            \b ) )
    | option (?P<option> [ ] is \b | [*_"]{0,3} : )
    | choice (?P<choice> [ ] is \b | [*_"]{0,3} : )
    | \\ (?: boxed | fbox ) [ ]? (?P<box> \{ )
    | \#\#\# (?P<hashes> \# ) (?= [^\n]{1,80}+ \s*+ \Z | [-$\d., \r]++ $ )    # GSM8K's, and not a heading
    | a (?<! [^\n] a ) (?P<initial> : ) (?= [^\n]*+ \s*+ \Z )                 # "A:" on the last line
    | 答案 (?P<chinese> [是为:\uff1a] )
    """,
    re.VERBOSE | re.MULTILINE | re.ASCII,
)

# What comes just before a marker.
_OPENS_SENTENCE = re.compile(
    r"""
    (?: ^ | [.!?] [ ] ) (?: [^a-z\n]{0,8} | .* \\ text (?: bf )? \{ ) (?: (?: the | my | our ) [ ] )?
    (?: (?: final | correct | right | best | revised | corrected | updated ) [ _] )? \Z
    """,
    FLAGS | re.MULTILINE,
)
_ENDORSED = re.compile(
    r"""
    (?: \A | "
      | \b (?: correct | right | best | final | closest | my | appropriate | accurate | likely ) [ _] ) \Z
    """,
    FLAGS,
)
_DISOWNED = re.compile(
    r"""
    \b (?: (?: if | whether | unless | suppose | assume | assuming | otherwise ,?
             | (?: some | many | people | students | might | may | don't | not | initially ) [ ]
               (?: think | thought | say | believe | argue | claim | mean ) )
           [ ] (?: that [ ] )? (?: the | my | your ) [ ] (?: correct [ ] )?
         | (?: each | every | wrong | incorrect | tempting | common | other | another | neither | which
             | previous | their | his | her | this | that ) [ _] ) \Z
    """,
    FLAGS,
)
_OPENS_TAG = re.compile(r"< (?: final [-_]? )? \Z", FLAGS)
_OPENS_KEY = re.compile(r"""["'] (?: (?: final | correct | my | the ) [-_ ]? )? \Z""", FLAGS)
_SECOND_OF_TWO = re.compile(
    r"""
      boxed \{ .* \} [ $\\()]{0,6} (?: or | and | , | text \{ [ ]? or [ ]? \} ) [ $\\()]{0,6} \Z
    | answer [ ] is [ ] [^.\n]* [ ] or [ ] the [ ] \Z
    """,
    FLAGS,
)

# What comes just after one.
_LINE = re.compile(
    r"""
    (?: [*_]{1,3} (?= [\s:] ) )? [ ]? [:\uff1a]? (?: (?<= [:\uff1a] ) (?: [*_]{1,3} (?= \s ) | [ ]? \} ) )?
    (?P<gap> (?: \s*+ (?: \$\$ | \\\[ | ``` \w*+ ) (?= [ \r]*+ \n ) )? \s*+ )
    (?: (?<= \n ) [->] [ ] )?
    (?P<body> [^\n]*+ (?: \n or [ ] [^\n]*+ )? )
    """,
    FLAGS,
)
_LIST = re.compile(
    r"[-*( ]{0,5} (?: [A-Z] [.):] [^\n]*+ \s++ [-*( ]{0,5} [A-Z] [.):] | 1 [.)] [ ] | Step [ ] 1 )",
    re.VERBOSE,
)
_NO_ANSWER_YET = re.compile(
    r"""
      (?: the [ ] answer [ ] is )? [.…(\s]*+ \Z
    | (?: < | \[ | \$ ) (?: your [ _] )? (?: final [ _] )? (?: answer | letter | number | choice )
      (?: [ ] here )? (?! > . ) [>\]\s"']                                      # the prompt's placeholder
    | X ["'`]                                                                  # the prompt, quoted
    | (?: let's | let [ ] (?: me | us ) ) [ ] (?: think | work | solve | break | calculate | start | check )
    | to [ ] (?: find | solve | determine | calculate ) [ ] .*+ \n
    """,
    FLAGS,
)
_JSON_VALUE = re.compile(
    r"""
    \s*+ (?: " (?P<string> (?: [^"\\]++ | \\. )* ) " | \\" ( [^"\\]*+ ) \\" | ' ( [^']*+ ) '
           | \[ ( [^\[\]]*+ ) \]
           | (?! null | None ) ( (?: [^\n"'{},]++ | , (?= \d ) )+ ) )
    """,
    FLAGS | re.DOTALL,
)
_UNDOUBLED_LATEX = re.compile(r"(?<! \\ ) \\ (?: boxed | frac | text | times )", FLAGS)
_CLOSING_TAG = re.compile(r"</ (?: final [-_]? )? answer > | \Z", FLAGS)
_BRACE = re.compile(r"[{}]")
_FIRST_OF_TWO = re.compile(r"[ $\\)]{0,6} or [ ]", FLAGS)


def statements(reply: str, *, has_letters: bool) -> Iterator[Statement]:
    """The reply's statements, last first. Where choices have letters, `A:` is a choice and no marker."""
    ignored = ("initial",) if has_letters else ("option", "choice")
    later = len(reply)
    for marker in _markers(_ascii_lower(reply)):
        if marker.lastgroup in ignored or (statement := _statement(reply, marker)) is None:
            continue
        if not statement.is_formal:  # What follows the later marker has been read already.
            statement = statement._replace(body=statement.body[: max(0, later - statement.sequel)])
        later = marker.start()
        yield statement


def _ascii_lower(text: str) -> str:
    """Unlike `str.lower`, this keeps every offset."""
    return text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")


def _markers(lowered: str) -> Iterator[re.Match[str]]:
    # Most replies end with their answer, and then only their last line is searched.
    last_line = lowered.rfind("\n") + 1
    yield from reversed(deque(_MARKER.finditer(lowered, last_line), _MOST_STATEMENTS))
    if last_line:
        earlier = (marker for marker in _MARKER.finditer(lowered) if marker.start() < last_line)
        yield from reversed(deque(earlier, _MOST_STATEMENTS))


def _statement(reply: str, marker: re.Match[str]) -> Statement | None:
    start = marker.end()
    lead_in = marker.string[max(0, marker.start() - _LEAD_IN_LENGTH) : marker.start()]
    if ("boxed" in lead_in or "answer" in lead_in) and _SECOND_OF_TWO.search(lead_in):
        return _unreadable(start)
    match marker.lastgroup:
        case "box":
            return _boxed(reply, start)
        case "tag" if _OPENS_TAG.search(lead_in):
            return _tagged(reply, start)
        case "key" if _OPENS_KEY.search(lead_in):
            return _json_value(reply, marker.end("key"))
        case "label" if reply.startswith("ANSWER:", marker.start()):
            return _line(reply, start, is_formal=True)
        case "label" | "heading" if _OPENS_SENTENCE.search(lead_in):
            return _line(reply, start, is_formal=marker.lastgroup == "label")
        case "label" | "prose" if not _DISOWNED.search(lead_in):
            return _line(reply, start, is_formal=False)
        case "option" | "choice" if _ENDORSED.search(lead_in):
            return _line(reply, start, is_formal=False)
        case "hashes" | "chinese" | "initial":
            return _line(reply, start, is_formal=marker.lastgroup == "initial")
    return None


def _unreadable(start: int) -> Statement:
    return Statement("", start, is_formal=True)


def _enclosed(body: str, end: int) -> Statement:
    return Statement(body.strip(), end, is_formal=True, is_enclosed=True)


def _line(reply: str, start: int, *, is_formal: bool) -> Statement | None:
    """The rest of the line, or the next line if that is blank."""
    line = _LINE.match(reply, start)
    assert line is not None  # Every part of the pattern is optional.
    start = line.start("body")
    heads_a_list = "\n" in line["gap"] and _LIST.match(reply, line.end("gap"))
    if heads_a_list or _NO_ANSWER_YET.match(reply, start):
        return None
    return Statement(line["body"].replace("\n", " ").rstrip(), start, is_formal)


def _boxed(reply: str, start: int) -> Statement | None:
    depth = 1
    for brace in _BRACE.finditer(reply, start):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            if _FIRST_OF_TWO.match(reply, brace.end()):
                break
            return _enclosed(reply[start : brace.start()], brace.end()) if brace.start() > start else None
    return _unreadable(start)


def _tagged(reply: str, start: int) -> Statement:
    closing = _CLOSING_TAG.search(reply, start)
    assert closing is not None  # The end of the reply will do: the closing tag is often a stop sequence.
    return _enclosed(reply[start : closing.start()], closing.end())


def _json_value(reply: str, start: int) -> Statement:
    """Reads one value without parsing the object, because models often write invalid JSON around it."""
    value = _JSON_VALUE.match(reply, start)
    if value is None:
        return _unreadable(start)
    body = value[value.lastindex or 0]
    # To JSON, an undoubled \boxed or \frac starts with a control character.
    if value["string"] and "\\" in body and not _UNDOUBLED_LATEX.search(body):
        with suppress(ValueError):
            body = storable(json.loads(f'"{body}"', strict=False))
    return _enclosed(body, len(reply))  # Later keys explain the answer and do not correct it.
