"""One written number, and its canonical decimal text."""

import re
from decimal import ROUND_HALF_EVEN, Context, Decimal, Inexact

from swarmbench.reading.cues import FLAGS
from swarmbench.reading.markup import plain

_SIGNIFICANT_DIGITS = 15  # of a fraction that never ends
_LARGEST_EXPONENT = 1000
_LONGEST_FRACTION = 1000  # characters; division is not linear

_SCALES = {"hundred": 2, "thousand": 3, "k": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
_DIGITS = r"(?: \d++ | \. (?= \d ) ) (?: (?: [,.] | (?<= \. ) ) \d++ )*"

# Takes in every separator, so that "1,5" is one malformed numeral and not two good ones.
NUMERAL = re.compile(
    rf"""
    (?: (?<! [\w)] ) (?P<sign> [-+] | minus [ ] | negative [ ] ) )?
    (?: (?: [€£¥₹] | \b (?-i: USD? | EUR | GBP | INR | Rs \.? ) ) [ ]? (?P<inner_sign> - )? | (?<! [\w.] ) )
    (?: (?: (?P<whole> \d++ ) [ ] )? (?P<top> {_DIGITS} ) [ ]? / [ ]? (?P<bottom> -? {_DIGITS} )
      | (?P<digits> [1-9] \d{{0,2}} (?: [ ] \d{{3}} (?! \d ) )+ (?: \. \d++ )? | {_DIGITS} )
        (?: (?: e | [ ]? [x*] [ ]? 10 [ ]? \^ [ ]? ) (?P<exponent> [-+]? \d++ ) )? )
    (?P<scale> (?: [ ] (?: hundred | thousand | [mb]illion | trillion ) \b ){{1,2}} | (?-i: k | bn ) \b )?
    """,
    FLAGS,
)
_WELL_GROUPED = re.compile(
    r"""
    (?: \d*+
      | [1-9] \d{0,2} (?: [, ] \d{3} )+
      | [1-9] \d? (?: , \d{2} )+ , \d{3} )    # lakhs and crores
    (?: \. \d++ )?
    """,
    FLAGS,
)


def normalise(answer: str) -> str | None:
    if answer.isascii() and answer.isdigit():
        return answer.lstrip("0") or "0"
    numeral = NUMERAL.match(plain(answer).replace("- ", "-", 1))
    if numeral is None or numeral.string[numeral.end() :].strip(" .") not in ("", "%", "€", "£"):
        return None
    return None if answer.endswith("..") else canonical(numeral)


def canonical(numeral: re.Match[str]) -> str | None:
    """The decimal text of a NUMERAL match, or None if it is malformed or out of bounds."""
    magnitude = _decimal(numeral["digits"]) if numeral["digits"] else _fraction(numeral)
    exponent = _exponent(numeral)
    if magnitude is None or exponent is None:
        return None
    text = format(Decimal(f"{magnitude:f}e{exponent}") if exponent else magnitude, "f")
    if "." in text:
        text = text.rstrip("0").removesuffix(".")
    signs = (numeral["sign"] not in (None, "+"), numeral["inner_sign"], "-" in (numeral["bottom"] or ""))
    return f"-{text}" if sum(map(bool, signs)) % 2 and text != "0" else text


def _decimal(digits: str) -> Decimal | None:
    return Decimal(digits.replace(",", "").replace(" ", "")) if _WELL_GROUPED.fullmatch(digits) else None


def _exponent(numeral: re.Match[str]) -> int | None:
    written = Decimal(numeral["exponent"] or 0)
    if written.copy_abs() > _LARGEST_EXPONENT:
        return None
    return int(written) + sum(_SCALES[word] for word in (numeral["scale"] or "").lower().split())


def _fraction(numeral: re.Match[str]) -> Decimal | None:
    top, bottom = _decimal(numeral["top"]), _decimal(numeral["bottom"].removeprefix("-"))
    if top is None or not bottom or len(numeral[0]) > _LONGEST_FRACTION:
        return None
    # Each digit of the divisor adds fewer than four to a quotient that ends.
    exact = _context(4 * len(numeral[0]))
    top = exact.fma(Decimal(numeral["whole"] or 0), bottom, top)
    quotient = exact.divide(top, bottom)
    return _context(_SIGNIFICANT_DIGITS).divide(top, bottom) if exact.flags[Inexact] else quotient


def _context(digits: int) -> Context:
    return Context(prec=digits, rounding=ROUND_HALF_EVEN, traps=[], flags=[])


_UNITS = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_UNITS.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_SPELLED = re.compile(
    rf"""
    \b (?: (?: {_TENS.replace(" ", "|")} ) (?: [- ] (?: {"|".join(_UNITS.split()[1:10])} ) )?
         | {_UNITS.replace(" ", "|")} ) \b
    """,
    FLAGS,
)


def with_digits(text: str) -> str:
    """The text with the number words from zero to ninety-nine written in digits."""
    return _SPELLED.sub(_in_digits, text)


def _in_digits(spelled: re.Match[str]) -> str:
    return str(sum(_WORDS[word] for word in spelled[0].lower().replace("-", " ").split()))
