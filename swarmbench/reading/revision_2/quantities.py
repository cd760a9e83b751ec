"""Numbers as other scripts and languages write them, put into the digits that reader 1 knows."""

import re
from fractions import Fraction

from swarmbench.reading import number, numerals
from swarmbench.reading.cues import WITHHELD
from swarmbench.reading.revision_2.languages import EITHER, NO_VALUE
from swarmbench.reading.statements import Statement

_SCALES = {
    2: "百|백|सौ|ร้อย",
    3: "千(?![克米瓦卡焦帕赫伏])|천|tausend|mila|mille|тыс(?:яч[аи]?)?|ribu|हज़ार|हजार|হাজার|ألف|آلاف|พัน|వేలు|వేల",
    4: "万|萬|만(?![큼이])|หมื่น",
    5: "lakhs?|lacs?|लाख|লাখ|লক্ষ|లక్షలు|లక్షల|แสน",
    6: "million(?:en|s)|mio|mill[oó]n(?:es)?|milh(?:ão|ões)|milion[ei]|миллион\\w{0,2}|млн|juta|مليون|ملايين|ล้าน",
    7: "crores?|करोड़|কোটি|కోట్లు",
    8: "億|亿|억",
    9: "milliard(?:en?|s)?|mrd|miliard[oi]|bilh(?:ão|ões)|миллиард\\w{0,2}|млрд|miliar|مليار",
}
_SCALE = re.compile("|".join(f"(?P<e{power}>{words})" for power, words in _SCALES.items()), re.IGNORECASE)
_DIGITS = r"[0-9]++(?:[.,][0-9]++)*+"
_WORD = rf"(?:[ ]?(?:{'|'.join(_SCALES.values())})(?![a-zà-ÿа-я]))"
_TERM = re.compile(rf"({_DIGITS})({_WORD}*+)", re.IGNORECASE)
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_OTHER_MARKS = str.maketrans("\u066b\u066c", ".,")
# Each branch starts where a run of digits does, so that none is scanned twice.
_WRITTEN = re.compile(
    rf"""
    (?=[0-9]) (?<![0-9]) (?<![0-9][.,])
    (?: (?P<grouped> [0-9]{{1,3}}
          (?: (?: ['\u2019][0-9]{{3}} )++ | (?: \.[0-9]{{3}} ){{2,}}+ | \.[0-9]{{3}} (?=,[0-9]) ) )
        (?: , (?P<decimals> [0-9]++ ) )? (?![0-9'])
      | (?P<scaled> (?: {_DIGITS} {_WORD}++ (?: [ ]? (?=[0-9]) )? )++ (?: {_DIGITS} )? )
      | {_DIGITS}
        (?: (?: [^\s0-9.,;:]{{0,3}} (?: [ ][^\s0-9.,;:]{{1,12}} )?? [ ,(]{{0,2}} (?<![a-zà-ÿа-я]) (?:{EITHER})
              | [ ]? (?: bis | à | до | 至 | 到 | 〜 | \uff5e | 分之 | 分の ) | ['\u2019] ) [ ]? -? {_DIGITS}
          | (?-i: i ) \b | ! (?= [}}$\\.] | [ ]? [=/] )
          | [ ]? (?: mil | bill[oó]n (?:e[ns])? | billionen ) \b | [ ]? [兆十] ) )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MINUS = re.compile(r"(?:负|負|零下|マイナス|마이너스|минус|ऋण|سالب|ติดลบ) ?(?=[0-9])", re.IGNORECASE)
# Also "less", as in "au moins 5"; and Swahili puts the scale first.
_DOUBTFUL = re.compile(rf" (?:moins|menos?|elfu|laki|milioni|hasi) {_DIGITS}", re.IGNORECASE)
_UNIT_POWER = re.compile(
    r"""
    (?<= [0-9 {/] )
    ( (?: [kcmd]?m | ft | in | yd | mi | s | sec | units? | inches | feet | met(?:er|re)s | [кс]?м ) \}? )
    (?: \^ (?: -?[1-4] | \{ -?[1-4] \} ) | ⁻?[¹²³] )
    """,
    re.VERBOSE,
)
_FACTORIAL = re.compile(r"\W*+[0-9]++!\W*+")  # or a cheer
_THROUGH_LAST_DIGIT = re.compile(r".*\d", re.DOTALL)
_LONGEST_LONE_NUMBER = 50  # characters, with its unit


def in_plain_digits(text: str) -> str:
    if not text.isascii():
        text = _MINUS.sub("-", _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text).translate(_OTHER_MARKS))
    if "^" in text or not text.isascii():
        text = _UNIT_POWER.sub(r"\1", text)
    return _WRITTEN.sub(_rewritten, _DOUBTFUL.sub(f" {NO_VALUE}", f" {text}"))[1:]


def _rewritten(written: re.Match[str]) -> str:
    if written["grouped"]:
        return re.sub(r"\D", "", written["grouped"]) + (f".{written['decimals']}" if written["decimals"] else "")
    return _scaled(written[0]) if written["scaled"] and len(written[0]) <= _LONGEST_LONE_NUMBER else NO_VALUE


def _scaled(written: str) -> str:
    """A sum such as 2万5000, in which each term is less than one of the scale before it."""
    total, bound = Fraction(0), None
    for digits, words in _TERM.findall(written):
        scale = 10 ** sum(int(str(word.lastgroup)[1:]) for word in _SCALE.finditer(words))
        value = numerals.normalise(digits)
        is_clipped = not words and len(digits) == 1  # 2万5 is often 25000
        if value is None or is_clipped or (bound and Fraction(value) * scale >= bound):
            return NO_VALUE
        total, bound = total + Fraction(value) * scale, scale
    return str(total)


def read_statement(statement: Statement) -> str | None:
    if value := numerals.normalise(statement.body):
        return value
    if statement.is_formal and _FACTORIAL.fullmatch(statement.body):
        return WITHHELD
    return number.read_statement(statement._replace(body=in_plain_digits(statement.body)))


def read_alone(text: str) -> str | None:
    return number.read_alone(in_plain_digits(text))


def read_unmarked(reply: str) -> str | None:
    """Reader 1 looks only at the first line, and from the last line with a digit on, so the rest is left as it is."""
    first, newline, rest = reply.partition("\n")
    numbered = _THROUGH_LAST_DIGIT.match(rest)
    ending = rest.rfind("\n", 0, numbered.end()) + 1 if numbered else len(rest)
    if not numbered or len(first) < _LONGEST_LONE_NUMBER:
        first = in_plain_digits(first)
    return number.read_unmarked(f"{first}{newline}{rest[:ending]}{in_plain_digits(rest[ending:])}")
