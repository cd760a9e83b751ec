"""Which of the numbers in a reply is its answer."""

import re
from collections import deque

from swarmbench.reading.cues import FLAGS, NON_ANSWER, QUALIFIERS, REFUSAL, WITHHELD, skip
from swarmbench.reading.markup import plain
from swarmbench.reading.numerals import NUMERAL, canonical, normalise, with_digits
from swarmbench.reading.statements import Statement

_PUNCTUATION = re.compile(r"""(?: \.\.\. [ ] )? [:,"'(\[ ]{0,6}""", FLAGS)
_LEAD_IN = re.compile(
    r"""
    (?: [a-z] [ ]? (?= [=≈] ) )?
    (?: (?: about | approx (?: imately | \. )? | around | roughly | exactly | equal [ ] to ) [ ]
      | [~≈=] [ ]? )?
    """,
    FLAGS,
)
_UNIT = re.compile(r"[ ]? [%°€£]? (?: [ ]? [a-z/]{1,15}+ (?: [ ] per [ ] [a-z]++ )? )? [.!)]{0,2}", FLAGS)
_SENTENCE_END = re.compile(r"\n | [.!?] [ ] (?<! approx \. [ ] ) (?<! \b Rs \. [ ] )", FLAGS)
_CLAUSE_END = re.compile(
    r"""
      ; | , [ ] (?! \d | so \b )
    | [ ] (?: because | since | as | which | if | when | where | for [ ] . [ ]? = ) \b
    | [ ] \( (?<! [-+*/=] [ ] \( ) (?= [^()]*+ \) (?! [ ]? [-+*/=] ) )       # an aside, and not a factor
    """,
    FLAGS,
)
_RESULT_SIGN = re.compile(r"= | \b (?: so | therefore | thus | hence ) \b ,?", FLAGS)
_ASIDE = re.compile(r"[ ] \( (?<! [-+*/=] [ ] \( ) (?! or [ ] ) [^()]*+ \)", FLAGS)
_BOLD = re.compile(r"\*\*([^*\n]{1,40})\*\*")
_JSON_KEY = re.compile(r'"\w{1,20}": ?"')
_THROUGH_LAST_DIGIT = re.compile(r".*[0-9\uff10-\uff19¼-¾⅐-⅞]", re.DOTALL)
_UNFINISHED = re.compile(r"(?: [^.\n] | \. (?= \d ) )* [-+*/=?]", FLAGS)  # half a sum, or a question
_OR = re.compile(r"\b or \b", FLAGS)

# A number next to one of these is part of an expression, a time or a bound, and is not the value.
_BINDS_BEFORE = re.compile(
    r"""
    (?: [-+*/^÷√±<>≤≥] | \d (?: : | [ ] x ) | \\ [a-z]{2,12} | n't
      | \b (?: sqrt | log | ln | sin | cos | tan | not | step )
      | (?: more | less | fewer | greater ) [ ] than )
    [ (]{0,3} \Z
    """,
    FLAGS,
)
_BINDS_AFTER = re.compile(
    r"""
      [ )%]{0,3} (?: [+*^÷±√π] | \.? \\ (?! mu | omega ) [a-z] | pi \b | sqrt
                   | [-/] [ ]? (?: [\d(\\] | [a-z] \b (?<! [dghlms] ) ) )       # but 5/h is a rate
    | (?: [ ]? [a-z/]{1,15}+ ){0,2} [ ] [-+*x÷/] [ ] \d                         # 3 bags * 5
    | [ :(] \d | \.\.\. | … | _ | (?-i: [xyznKMB] ) \b
    | [- ] (?: and [ ] a [ ] )?
      (?: half | thirds? | fourths? | fifths? | squared | cubed | dozen | hundred ) \b
    """,
    FLAGS,
)
_JOINER = re.compile(
    r"""
      [ ]? %? (?: [ ] [a-z]{1,15}+ ){0,2}? [ ,(.]{1,3} (?: or | but | vs \.? | out [ ] of ) [ ]
    | %? (?: [ ] (?: to | & | (?: [a-z]{1,15}+ [ ] )? and ) | , | ; ) [ ]
    | %? , [ ] (?= maybe | perhaps | possibly )
    | [ ] (?: hours? | minutes? | feet | foot | dollars? | years? | pounds? ) ,? [ ] (?: and [ ] )?
      (?= \d{1,2} [ ] (?: min | sec | inch | cent | month | ounce ) )           # 7 hours 30 minutes is not 7
    """,
    FLAGS,
)


def read_statement(statement: Statement) -> str | None:
    if value := normalise(statement.body):
        return value
    body = plain(statement.body)
    sentence = _first(_SENTENCE_END, body)
    opening = _opening_numeral(body)
    if opening is not None:
        clause = _first(_CLAUSE_END, sentence)
        return ("=" in clause and not _has_rival(opening) and _result(clause)) or _value(opening)
    if NON_ANSWER.match(sentence) or REFUSAL.search(sentence):
        return WITHHELD
    if statement.is_enclosed and "\n" in body:
        return read_unmarked(statement.body)
    if spelled := read_alone(with_digits(sentence)):
        return spelled
    return _result(sentence) if statement.is_formal or "=" in sentence else None


def read_alone(text: str) -> str | None:
    """The number, if the text is that and at most its unit."""
    numeral = _opening_numeral(plain(text))
    if numeral is None or not _UNIT.fullmatch(numeral.string, numeral.end()):
        return None
    return _value(numeral) or None


def read_unmarked(reply: str) -> str | None:
    if value := normalise(reply):
        return value
    if reply.endswith(":") or (_JSON_KEY.search(reply) and not reply.rstrip("` \r\n").endswith("}")):
        return WITHHELD  # It stops short of its answer.
    if value := read_alone(reply.rpartition("\n")[2]) or read_alone(reply.partition("\n")[0]):
        return value
    numbered = _THROUGH_LAST_DIGIT.match(reply)
    text = plain(reply[reply.rfind("\n", 0, numbered.end()) + 1 :] if numbered else reply)
    last = deque(NUMERAL.finditer(text), 1)
    if not last:
        return WITHHELD if REFUSAL.search(text) else read_alone(with_digits(text))
    start = max(text.rfind(end, 0, last[0].start()) for end in ("\n", ". ")) + 1
    if REFUSAL.search(text, start) or _UNFINISHED.fullmatch(text, start):
        return WITHHELD
    sentence = _first(_SENTENCE_END, text[start:].strip())
    return _stressed(reply.rpartition("\n")[2], sentence) or _last_value(_ASIDE.sub("", sentence))


def _stressed(line: str, sentence: str) -> str | None:
    """The line's one phrase in bold, if that is a number in the sentence."""
    phrases = _BOLD.findall(line)
    if len(phrases) != 1 or plain(phrases[0]) not in sentence or "=" in sentence or _OR.search(sentence):
        return None
    return read_alone(phrases[0])


def _last_value(sentence: str) -> str | None:
    numerals = deque(NUMERAL.finditer(sentence), 2)
    if not numerals:
        return None
    return WITHHELD if _has_rival(numerals[0]) else _value(numerals[-1])


def _result(sentence: str) -> str | None:
    """The one number in a sentence, or the one that it works out to."""
    outcome = _RESULT_SIGN.split(sentence)[-1]
    numerals = NUMERAL.finditer(_first(_CLAUSE_END, outcome))
    numeral = next(numerals, None)
    if numeral is None or next(numerals, None) or _OR.search(sentence):
        return None
    return _value(numeral)


def _opening_numeral(text: str) -> re.Match[str] | None:
    return NUMERAL.match(skip(_LEAD_IN, skip(QUALIFIERS, skip(_PUNCTUATION, text))))


def _value(numeral: re.Match[str]) -> str:
    text, start = numeral.string, numeral.start()
    if _BINDS_BEFORE.search(text, max(0, start - 16), start) or _BINDS_AFTER.match(text, numeral.end()):
        return WITHHELD
    return WITHHELD if _has_rival(numeral) else canonical(numeral) or WITHHELD


def _has_rival(numeral: re.Match[str]) -> bool:
    """Whether a different number is offered alongside this one."""
    joiner = _JOINER.match(numeral.string, numeral.end())
    other = _opening_numeral(with_digits(numeral.string[joiner.end() :])) if joiner else None
    return other is not None and canonical(other) != canonical(numeral)


def _first(separator: re.Pattern[str], text: str) -> str:
    return separator.split(text, maxsplit=1)[0]
