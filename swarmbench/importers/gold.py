"""A file's gold answers: their normal forms, and what they say about how to score them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase as LETTERS  # noqa: N812

from swarmbench.plan.document import MisfitError
from swarmbench.reading import Scoring, normalise

# A file's answers repeat so often that most need no second look.
normal_form = lru_cache(maxsize=1 << 16)(normalise)

_LETTER = re.compile(r"\([A-Za-z]\)|[A-J]")
_LEADING_ZERO = re.compile(r"0\d")
_LONGEST_SHORT_ANSWER = 100


def final_answer(gold: str) -> str:
    """The gold answer without its working, which GSM8K puts before `####`."""
    working, mark, answer = gold.rpartition("####")
    is_last_line = mark and "\n" not in answer.strip() and not working.endswith("#")
    return (answer if is_last_line else gold).strip()


def written_letter(position: int, choices: Sequence[str]) -> str:
    """A choice's letter, in brackets if it could be taken for the text of a choice."""
    letter = LETTERS[position]
    return f"({letter})" if any(choice.strip().upper() == letter for choice in choices) else letter


def infer_scoring(golds: Sequence[str]) -> tuple[Scoring, str]:
    """The scoring for items with no choices, and why. Raises MisfitError at an item that leaves it in doubt."""

    def doubt(position: int, problem: str) -> MisfitError:
        return MisfitError(["items", position], f"the gold answer `{golds[position][:60]}` {problem}")

    if all(map(_LETTER.fullmatch, golds)):
        return "choice", "every gold answer is a letter"
    words = [position for position, gold in enumerate(golds) if normal_form(gold, "number", None) is None]
    if not words:
        for position, gold in enumerate(golds):
            if _LEADING_ZERO.match(gold):
                raise doubt(position, "may be a code or a number; pass --scoring text or --scoring number")
        return "number", "every gold answer is a number"
    if 2 * len(words) < len(golds):
        raise doubt(words[0], "is not a plain number, though most are; correct it, or pass --scoring text")
    long = [position for position, gold in enumerate(golds) if len(gold) > _LONGEST_SHORT_ANSWER]
    if 2 * len(long) > len(golds):
        raise doubt(long[0], "is too long to match, as most are; name another column with --gold, or pass --scoring")
    return "text", "the gold answers are neither all numbers nor all letters"
