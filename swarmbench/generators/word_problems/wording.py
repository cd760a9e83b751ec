"""What the families of problem share."""

from collections.abc import Iterable
from typing import NamedTuple

WOMEN = (
    "Aisha", "Alice", "Bianca", "Carmen", "Chloe", "Daria", "Elena", "Fatima", "Grace", "Hana", "Ingrid", "Julia",
    "Keiko", "Leila", "Maria", "Nadia", "Olga", "Priya", "Rosa", "Sofia", "Tara", "Vera", "Wendy", "Zoe",
)  # fmt: skip
MEN = (
    "Adam", "Ahmed", "Ben", "Bruno", "Colin", "David", "Diego", "Emil", "Felix", "George", "Hugo", "Ivan",
    "Jamal", "Kofi", "Liam", "Mateo", "Noah", "Omar", "Pavel", "Ravi", "Simon", "Tom", "Victor", "Yusuf",
)  # fmt: skip
PEOPLE = WOMEN + MEN


class Problem(NamedTuple):
    sentences: list[str]
    answer: int


def listed(things: Iterable[object]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    *others, last = map(str, things)
    return f"{', '.join(others)} and {last}" if others else last


def possessive(person: str) -> str:
    return "her" if person in WOMEN else "his"
