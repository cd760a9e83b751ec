"""Which of the numbers in a reply is its answer."""

import re
from collections import deque

from swarmbench.reading.cues import FLAGS, NON_ANSWER, QUALIFIERS, REFUSAL, WITHHELD
from swarmbench.reading.markup import plain
from swarmbench.reading.numerals import NUMERAL, canonical, normalise, with_digits
from swarmbench.reading.statements import Statement

_APPROXIMATELY = r"(?: (?: about | approx (?: imately | \. )? | around | roughly | exactly | equal [ ] to ) [ ] | [~≈=] [ ]? )?"
_CURRENCY = r"(?: (?-i: USD? | EUR | GBP | INR | Rs\.? ) [ ]? )?"
_LEAD_IN = re.compile(
    rf"""[:,>"'(\[ ]{{0,6}} {QUALIFIERS} (?: (?: either | between ) [ ] | [a-z] [ ]? = [ ]? )? {_APPROXIMATELY} {_CURRENCY}""",
    FLAGS,
)
_SENTENCE_END = re.compile(r"\n|(?<!approx)(?<!Rs)[.!?] ")
_CLAUSE_END = re.compile(
    r"; | , [ ] (?= [a-z] ) | [ ] (?: \( (?= [^()]*+ \) (?! [ ]? [-+*/=] ) ) | (?: because | since | as | which | if | when ) \b )",
    FLAGS,
)
_RESULT_SIGN = re.compile(r"[=≈]|\b(?:so|therefore|thus|hence)\b", FLAGS)
_ASIDE = re.compile(r" \([^()]*+\)")

# A number next to one of these is part of an expression, a time or a bound, and is not the value.
_BINDS_BEFORE = re.compile(
    r"""
    (?: [+*/^÷√±<>≤≥] | \d [ ]? - | \d : | \b [a-z] [ ] - | \\ (?! approx ) [a-z]{2,12} | \b (?: sqrt | log | ln | sin | cos | tan )
      | \b not | n't | \b (?: more | less | fewer | greater ) [ ] than | \b step | \d [ ] x ) [ (]{0,3} \Z
    """,
    FLAGS,
)
_BINDS_AFTER = re.compile(
    r"""
      [ )%]{0,3} (?: [+*^÷±√π=] | [-/] [ ]? (?: [\d(\\] | [a-z] \b (?<! [shlmgd] ) ) | \.? \\ (?! mu | Omega ) [a-z] | pi \b | sqrt )
    | [ ] x [ ] \d | [ ] \d | : \d | \.\.\. | … | _ | (?-i: [xyzn] | [KMB] ) \b | \( \d
    | [- ] (?: and [ ] a [ ] )? (?: half | thirds? | quarters? (?= [ ] of ) | fifths? | squared | cubed | dozen ) \b
    | [ ] (?: hundred | thousand )
    """,
    FLAGS,
)
_ALTERNATIVE = re.compile(
    rf"""
    (?: %? (?: [ ] [a-z]{{1,15}} ){{0,2}}? [ ,(.]{{1,3}} (?: or | but ) [ ] {QUALIFIERS}
      | %? (?: [ ] (?: to | and | & ) | , | ; ) [ ] {QUALIFIERS}
      | [ ] (?: hours? | minutes? | feet | foot | dollars? | years? | pounds? ) ,? [ ] (?: and [ ] )?
        (?= \d{{1,2}} [ ] (?: min | sec | inch | cent | month | ounce ) ) )
    {_APPROXIMATELY}
    """,
    FLAGS,
)


def read_statement(statement: Statement) -> str | None:
    if value := normalise(statement.body):
        return value
    body = plain(statement.body)
    sentence = _SENTENCE_END.split(body, maxsplit=1)[0]
    if NON_ANSWER.match(sentence):
        return WITHHELD
    if not NUMERAL.search(sentence) and not sentence.lower().startswith("one of"):
        body = sentence = with_digits(sentence)
    opening = _opening_numeral(body)
    value = _value(opening) if opening else None
    if value:
        return value
    if REFUSAL.search(sentence):
        return WITHHELD
    if opening is None and not statement.is_formal and "=" not in sentence:
        return None
    return _result(sentence) or value


def read_alone(text: str) -> str | None:
    """The number, if the text is that and at most its unit."""
    numeral = _opening_numeral(plain(text))
    return _value(numeral) if numeral and _UNIT.fullmatch(numeral.string, numeral.end()) else None


_UNIT = re.compile(r"%?(?: [a-zA-Z/]{1,15}){0,2}[.!)]{0,2}")
_BOLD = re.compile(r"\*\*([^*\n]{1,40})\*\*")
_OPENS_JSON = re.compile(r'\{\s*+"')


def read_unmarked(reply: str) -> str | None:
    if value := normalise(reply):
        return value
    if _OPENS_JSON.search(reply) and not reply.rstrip("` \r\n").endswith("}"):
        return WITHHELD  # Cut off before its "answer" key.
    text = plain(reply)
    if value := read_alone(text.rpartition("\n")[2]) or read_alone(text.partition("\n")[0]):
        return value
    last = deque(NUMERAL.finditer(text), 1)
    if not last:
        return WITHHELD if REFUSAL.search(text) else read_alone(with_digits(text))
    start = max(text.rfind(end, 0, last[0].start()) for end in ("\n", ". ")) + 1
    if REFUSAL.search(text, start):
        return WITHHELD
    sentence = _SENTENCE_END.split(text[start:].strip(), maxsplit=1)[0]
    stressed = [value for bold in _BOLD.findall(reply.rpartition("\n")[2]) if (value := read_alone(bold))]
    if len(stressed) == 1:
        return stressed[0]
    return _last_value(_ASIDE.sub("", sentence)) or None


def _last_value(sentence: str) -> str | None:
    numerals = deque(NUMERAL.finditer(sentence), 2)
    if not numerals:
        return None
    if len(numerals) == 2 and _alternative(numerals[0]):
        return WITHHELD
    return _value(numerals[-1])


def _result(sentence: str) -> str | None:
    """The one number in a sentence, or in what it works out to."""
    clause = _CLAUSE_END.split(_RESULT_SIGN.split(sentence)[-1], maxsplit=1)[0]
    numerals = NUMERAL.finditer(clause)
    first = next(numerals, None)
    if first is None or next(numerals, None) or re.search(r"\bor\b", sentence):
        return None
    return _value(first)


def _opening_numeral(text: str) -> re.Match[str] | None:
    lead_in = _LEAD_IN.match(text)
    return NUMERAL.match(text[lead_in.end() if lead_in else 0 :])


def _value(numeral: re.Match[str]) -> str:
    text, start = numeral.string, numeral.start()
    if _BINDS_BEFORE.search(text, max(0, start - 16), start) or _BINDS_AFTER.match(text, numeral.end()):
        return WITHHELD
    return WITHHELD if _alternative(numeral) else canonical(numeral) or WITHHELD


def _alternative(numeral: re.Match[str]) -> bool:
    """Whether a different number is offered alongside this one."""
    joiner = _ALTERNATIVE.match(numeral.string, numeral.end())
    other = NUMERAL.match(numeral.string, joiner.end()) if joiner else None
    return other is not None and canonical(other) != canonical(numeral)
