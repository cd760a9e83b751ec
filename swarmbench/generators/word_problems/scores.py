"""Shuffled clues, some of them irrelevant, each of which ties one more player's score to those before it."""

from fractions import Fraction
from typing import NamedTuple

from swarmbench.generators.randomness import SeededRandom
from swarmbench.generators.word_problems.wording import PEOPLE, Problem


class _Player(NamedTuple):
    name: str
    score: int
    slope: Fraction  # the score's change for each point of the first player's, were that left free


class _Grade(NamedTuple):
    links: int
    distractors: int
    scale: int
    kinds: int  # how many of the kinds of clue are used
    gives_a_score: bool  # if not, the whole chain must be solved as one equation


_Link = tuple[_Player, str]


def _gap(random: SeededRandom, name: str, chain: list[_Player], scale: int) -> _Link:
    known, gap = chain[-1], random.between(2, scale)
    new = _Player(name, known.score + (-gap if random.flip() and known.score > gap + 1 else gap), known.slope)
    low, high = sorted((known, new), key=lambda player: player.score)
    if random.flip():
        return new, f"{high.name} scored {gap} more points than {low.name}."
    return new, f"{low.name} scored {gap} fewer points than {high.name}."


def _multiple(random: SeededRandom, name: str, chain: list[_Player], scale: int) -> _Link:
    known, factor = chain[-1], random.between(2, 5)
    new = _Player(name, known.score * factor, known.slope * factor)
    return new, f"{name} scored {_times(factor)} as many points as {known.name}."


def _total(random: SeededRandom, name: str, chain: list[_Player], scale: int) -> _Link:
    known = chain[-1]
    new = _Player(name, random.between(2, known.score + scale), -known.slope)
    return new, _together(known, new)


def _multiple_and_gap(random: SeededRandom, name: str, chain: list[_Player], scale: int) -> _Link:
    known, factor, gap = chain[-1], random.between(2, 9), random.between(2, scale)
    if known.score > 20 * scale:  # work backwards, which keeps the scores in bounds
        new = _Player(name, (known.score - gap) // factor, known.slope / factor)
        low, high = new, known
    else:
        new = _Player(name, known.score * factor + gap, known.slope * factor)
        low, high = known, new
    return new, f"{high.name}'s score was {high.score - factor * low.score} more than {_times(factor)} {low.name}'s."


def _sum(random: SeededRandom, name: str, chain: list[_Player], scale: int) -> _Link:
    if len(chain) == 1:
        return _gap(random, name, chain, scale)
    known, other = chain[-1], random.pick(chain[-6:-1])
    new = _Player(name, known.score + other.score, known.slope + other.slope)
    return new, f"{name} scored as many points as {known.name} and {other.name} put together."


_KINDS = _gap, _multiple, _total, _multiple_and_gap, _sum, _multiple_and_gap
_GRADES = (
    _Grade(links=2, distractors=0, scale=20, kinds=2, gives_a_score=True),
    _Grade(links=4, distractors=1, scale=40, kinds=3, gives_a_score=True),
    _Grade(links=9, distractors=4, scale=90, kinds=5, gives_a_score=True),
    _Grade(links=12, distractors=8, scale=300, kinds=6, gives_a_score=False),
    _Grade(links=32, distractors=12, scale=3000, kinds=6, gives_a_score=False),
)


def draw_problem(random: SeededRandom, grade: int) -> Problem:
    links, distractors, scale, kinds, gives_a_score = _GRADES[grade]
    names = random.sample(PEOPLE, 1 + links + distractors)
    first = _Player(names.pop(), random.between(5, scale), Fraction(1))
    chain, clues = [first], []
    for _ in range(links):
        player, clue = random.pick(_KINDS[:kinds])(random, names.pop(), chain, scale)
        chain.append(player)
        clues.append(clue)
    clues += [random.pick(_KINDS[:kinds])(random, name, chain[: random.between(1, links)], scale)[1] for name in names]
    last = chain[-1]
    # Where the slopes cancel, the total would hold for any first score, and so fix none.
    if gives_a_score or first.slope + last.slope == 0:
        clues.insert(0, f"{first.name} scored {first.score} points.")
    else:
        clues.insert(0, _together(first, last))
    question = f"How many points did {last.name} score?"
    return Problem(["Some friends played a game.", *(random.shuffled(clues) if grade else clues), question], last.score)


def _together(one: _Player, other: _Player) -> str:
    return f"{one.name} and {other.name} scored a total of {one.score + other.score} points."


def _times(factor: int) -> str:
    return "twice" if factor == 2 else f"{factor} times"
