"""Modular arithmetic: a machine's buttons change the number that it shows, and one slip spoils all that follows."""

from collections.abc import Callable
from itertools import count
from math import isqrt

from swarmbench.generators.randomness import SeededRandom
from swarmbench.generators.word_problems.wording import PEOPLE, Problem, listed

_COLORS = "red", "green", "blue", "yellow", "white", "black"

_Button = tuple[str, Callable[[int], int]]


def _add(random: SeededRandom, scale: int) -> _Button:
    term = random.between(2, 3 * scale)
    return f"adds {term} to the number", lambda shown: shown + term


def _multiply(random: SeededRandom, scale: int) -> _Button:
    factor = random.between(2, scale)
    return f"multiplies the number by {factor}", lambda shown: shown * factor


def _branch(random: SeededRandom, scale: int) -> _Button:
    factor = random.between(3, scale)
    effect = f"halves the number if it is even, and multiplies it by {factor} if it is odd"
    return effect, lambda shown: shown * factor if shown % 2 else shown // 2


def _add_digits(random: SeededRandom, scale: int) -> _Button:
    return "increases the number by the sum of its digits", lambda shown: shown + sum(map(int, str(shown)))


def _square(random: SeededRandom, scale: int) -> _Button:
    return "squares the number", lambda shown: shown * shown


# Presses, the size of the constants, the least modulus if there is one, and the buttons.
_GRADES = (
    (2, 9, None, (_add, _multiply)),
    (5, 7, None, (_add, _multiply, _add_digits)),
    (10, 30, 200, (_add, _multiply, _branch)),
    (20, 300, 3000, (_add, _multiply, _branch, _add_digits, _square)),
    (45, 9000, 300_000, (_multiply, _branch, _add_digits, _square, _multiply)),
)


def draw_problem(random: SeededRandom, grade: int) -> Problem:
    length, scale, least_modulus, kinds = _GRADES[grade]
    colors = random.sample(_COLORS, len(kinds))
    buttons = {color: kind(random, scale) for color, kind in zip(colors, kinds, strict=True)}
    presses = random.shuffled(colors + [random.pick(colors) for _ in range(length - len(colors))])
    shown = random.between(3, 3 * scale)
    sentences = [f"A machine shows the number {shown}."]
    sentences += [f"Its {color} button {effect}." for color, (effect, _) in buttons.items()]
    # Under a prime modulus, multiplying loses nothing of the steps before.
    modulus = least_modulus and _next_prime(random.between(least_modulus, 3 * least_modulus))
    if modulus:
        sentences.append(f"After every press, the result is replaced by its remainder when divided by {modulus}.")
    for color in presses:
        shown = buttons[color][1](shown)
        if modulus:
            shown %= modulus
    sentences.append(f"{random.pick(PEOPLE)} presses {listed(presses)}, in that order.")
    return Problem([*sentences, "What number does the machine show at the end?"], shown)


def _next_prime(start: int) -> int:
    return next(number for number in count(start) if all(number % divisor for divisor in range(2, isqrt(number) + 1)))
