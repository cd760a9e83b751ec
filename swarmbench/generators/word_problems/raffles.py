"""Counting: how many numbers in a range meet conditions on their divisors and digits."""

from collections.abc import Callable
from itertools import pairwise

from swarmbench.generators.randomness import SeededRandom
from swarmbench.generators.word_problems.wording import PEOPLE, Problem, listed

_Rule = tuple[str, Callable[[int], bool]]


def _not_a_multiple(random: SeededRandom) -> _Rule:
    divisor = random.between(2, 11)
    return f"is not a multiple of {divisor}", lambda number: number % divisor != 0


def _lacks_a_digit(random: SeededRandom) -> _Rule:
    digit = str(random.between(1, 9))
    return f"does not contain the digit {digit}", lambda number: digit not in str(number)


def _digit_sum(random: SeededRandom) -> _Rule:
    divisor = random.pick((4, 5, 7))
    rule = f"has digits that add up to a multiple of {divisor}"
    return rule, lambda number: sum(map(int, str(number))) % divisor == 0


def _no_twins(random: SeededRandom) -> _Rule:
    return "has no two equal digits next to each other", lambda number: all(a != b for a, b in pairwise(str(number)))


# The highest ticket, what a winning number may be a multiple of, and the other rules.
_GRADES = (
    (200, (2, 3, 4, 5, 10), ()),
    (900, (3, 4, 5, 6, 7, 8), (_not_a_multiple,)),
    (990, (3, 4, 6, 7, 8), (_not_a_multiple, _lacks_a_digit)),
    (6000, (3, 4, 7, 11), (_lacks_a_digit, _digit_sum)),
    (70_000, (7, 11, 13), (_lacks_a_digit, _digit_sum, _no_twins)),
)
_FEWEST_WINNERS = 8


def draw_problem(random: SeededRandom, grade: int) -> Problem:
    highest, divisors, kinds = _GRADES[grade]
    winners: list[int] = []
    while len(winners) < _FEWEST_WINNERS:
        first, last = random.between(1, highest // 5), random.between(highest // 2, highest)
        divisor, rules = random.pick(divisors), [kind(random) for kind in kinds]
        multiples = range(first + -first % divisor, last + 1, divisor)
        winners = [number for number in multiples if all(holds(number) for _, holds in rules)]
    conditions = [f"is a multiple of {divisor}", *(rule for rule, _ in rules)]
    sentences = [
        f"{random.pick(PEOPLE)} prints one raffle ticket for each whole number from {first} to {last}, inclusive.",
        f"A ticket wins if its number {listed(conditions)}.",
        "All the other tickets lose.",
        "How many tickets win?",
    ]
    return Problem(sentences, len(winners))
