"""A file's gold answers: their normal forms, and what they say about how to score them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase as LETTERS  # noqa: N812

from swarmbench.importers.json_text import Numeral, parsed
from swarmbench.importers.options import DecimalMark
from swarmbench.plan.document import MisfitError
from swarmbench.reading import Scoring, normalise

# A file's answers repeat so often that most need no second look.
normal_form = lru_cache(maxsize=1 << 16)(normalise)

_LETTER = re.compile(r"\([A-Za-z]\)|[A-J]")
_LEADING_ZERO = re.compile(r"0\d")
_LONGEST_SHORT_ANSWER = 100
_LITERAL = re.compile(r"""[\[({]*b?["']|[A-Za-z]:\\""")  # a backslash in a string or a path is no LaTeX
_LATEX = re.compile(r"\\(?:[A-Za-z]{2}|[%$!,{(])|[\^_]\{|\{,\}|\A\$.+\$\Z")
_WORD = re.compile(r"[^\W\d]{3}")
_WITH_UNIT = re.compile(r"(\S*\d) *(?:(\([^\W\d][^\d()]*\))| [^\W\d][^\d()]*)")
_FIGURE = re.compile(r"([^\w.,]{0,2})(\d[\d., \xa0\u202f]*(?<=\d))(\W{0,2})")
_WRITTEN_WITH: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(r"(\d+|[1-9]\d{0,2}(?:(?:,\d\d)*[,\s]\d{3})+)(?:\.(\d+))?"),
    "comma": re.compile(r"(\d+|[1-9]\d{0,2}(?:[.\s]\d{3})+)(?:,(\d+))?"),
}


def final_answer(gold: str) -> str:
    """The gold answer without its working, which GSM8K puts before `####`."""
    working, mark, answer = gold.rpartition("####")
    is_last_line = mark and "\n" not in answer.strip() and not working.endswith("#")
    return (answer if is_last_line else gold).strip()


def boxed_answer(gold: str) -> str:
    """What the last box holds in a worked solution, as in MATH."""
    _, box, rest = gold.rpartition("\\boxed{")
    depth = 1
    for brace in re.finditer(r"\\.|[{}]", rest if box else ""):
        if not (depth := depth + (brace[0] == "{") - (brace[0] == "}")):
            return rest[: brace.start()].strip()
    return gold


def written_letter(position: int, choices: Sequence[str]) -> str:
    """A choice's letter, in brackets if it could be taken for the text of a choice."""
    letter = LETTERS[position]
    return f"({letter})" if any(choice.strip().upper() == letter for choice in choices) else letter


def doubt(golds: Sequence[str], position: int, problem: str) -> MisfitError:
    return MisfitError(["items", position], f"the gold answer `{golds[position][:60]}` {problem}")


def infer_scoring(golds: Sequence[str]) -> tuple[Scoring, str]:
    """The scoring for items with no choices, and why. Raises MisfitError at an item that leaves it in doubt."""
    if all(map(_LETTER.fullmatch, golds)):
        return "choice", "every gold answer is a letter"
    if all(gold.startswith(("{", "[")) for gold in golds):
        kinds = {type(parsed(gold)) for gold in golds}
        if dict in kinds and kinds <= {dict, list}:  # a list alone may be an interval, or Python
            return "json", "every gold answer is JSON"
    bare = [gold for gold in golds if not _LITERAL.match(gold)]
    is_maths = (_LATEX.search(gold) or not _WORD.search(gold) for gold in bare)
    if any(map(_LATEX.search, bare)) and 2 * sum(map(bool, is_maths)) > len(golds):
        return "math", "gold answers are in LaTeX"
    words = [position for position, gold in enumerate(golds) if normal_form(gold, "number", None) is None]
    if not words:
        for position, gold in enumerate(golds):
            if _LEADING_ZERO.match(gold):
                raise doubt(golds, position, "may be a code or a number; pass --scoring text or --scoring number")
        return "number", "every gold answer is a number"
    if all(_WITH_UNIT.fullmatch(golds[position]) for position in words):
        raise doubt(golds, words[0], "may end in a unit; pass --scoring number to drop units, or --scoring text")
    if 2 * sum(not _WITH_UNIT.fullmatch(golds[position]) for position in words) < len(golds):
        raise doubt(
            golds, words[0], "is not a plain number, though most are; correct it, or pass --scoring text or math"
        )
    long = [position for position, gold in enumerate(golds) if len(gold) > _LONGEST_SHORT_ANSWER]
    if 2 * len(long) > len(golds):
        mend = "name another column with --gold, or pass --scoring, such as graded"
        raise doubt(golds, long[0], f"is too long to match, as most are; {mend}")
    return "text", "the gold answers are neither all numbers nor all letters"


def plain_numbers(golds: list[str], mark: DecimalMark | None, *, is_asked: bool, is_foreign: bool) -> list[str]:
    """The gold answers with a decimal point and no unit, if they are all numbers or `number` scoring is asked for.

    `is_foreign` says that the file's delimiter leaves room for decimal commas. Raises MisfitError at a doubtful one.
    """

    def without_unit(gold: str) -> str:
        found = _WITH_UNIT.fullmatch(gold)
        is_unit = found and (found[2] or (is_asked and normal_form(gold, "number", None) is None))
        return found[1] if found and is_unit else gold

    def read(figure: re.Match[str], mark: DecimalMark) -> str | None:
        parts = _WRITTEN_WITH[mark].fullmatch(figure[2])
        return parts and figure[1] + ".".join(re.sub(r"\D", "", part) for part in parts.groups() if part) + figure[3]

    bare = list(map(without_unit, golds))
    if not is_asked and not all(_FIGURE.fullmatch(gold) or normal_form(gold, "number", None) for gold in bare):
        return golds
    typed = ((at, gold) for at, gold in enumerate(bare) if not isinstance(gold, Numeral) and not gold.isdigit())
    figures = {at: figure for at, gold in typed if (figure := _FIGURE.fullmatch(gold))}
    point, comma = ({at: read(figure, each) for at, figure in figures.items()} for each in _WRITTEN_WITH)
    if mark:
        read_so = point if mark == "point" else comma
        for at in (at for at, number in read_so.items() if not number):
            raise doubt(golds, at, f"is not a number with a decimal {mark}; correct it")
        return [read_so.get(at) or gold for at, gold in enumerate(bare)]
    if all(comma.values()):
        for at in (at for at in figures if not point[at] or (is_foreign and point[at] != comma[at])):
            mend = "pass --decimal comma or --decimal point, or --scoring text"
            raise doubt(golds, at, f"has a mark for decimals or thousands, and which is unknown; {mend}")
    return bare
