"""Tracking an order: a row of numbered cards is rearranged, by their positions and by what they show."""

from swarmbench.generators.randomness import SeededRandom
from swarmbench.generators.word_problems.wording import PEOPLE, Problem, listed

# Each move rearranges the row in place, and says what it did.


def _swap(random: SeededRandom, row: list[int]) -> str:
    left, right = sorted(random.sample(range(len(row)), 2))
    row[left], row[right] = row[right], row[left]
    return f"swaps the cards in positions {left + 1} and {right + 1}"


def _cut(random: SeededRandom, row: list[int]) -> str:
    count = random.between(2, len(row) - 2)
    row[:] = row[count:] + row[:count]
    return f"moves the {count} leftmost cards to the right end, keeping their order"


def _reverse(random: SeededRandom, row: list[int]) -> str:
    start = random.between(0, len(row) - 3)
    stop = random.between(start + 3, len(row))
    row[start:stop] = reversed(row[start:stop])
    return f"reverses the order of the cards in positions {start + 1} to {stop}"


def _fetch(random: SeededRandom, row: list[int]) -> str:
    row.insert(0, row.pop(random.between(1, len(row) - 1)))
    return f"moves the card showing {row[0]} to the left end"


# Cards, moves, cards to add up, the highest number, and the kinds of move.
_GRADES = (
    (4, 2, 2, 40, (_swap,)),
    (5, 4, 2, 99, (_swap, _cut)),
    (8, 10, 3, 99, (_swap, _cut, _reverse, _fetch)),
    (13, 22, 4, 999, (_swap, _cut, _reverse, _fetch)),
    (24, 48, 6, 999, (_cut, _reverse, _reverse, _fetch)),
)


def draw_problem(random: SeededRandom, grade: int) -> Problem:
    size, length, summed, highest, kinds = _GRADES[grade]
    person, dealt = random.pick(PEOPLE), random.sample(range(highest // 8, highest + 1), size)
    places = sorted(random.sample(range(size), summed))
    row = dealt
    while sum(row[place] for place in places) == sum(dealt[place] for place in places):  # the moves must matter
        row = list(dealt)
        moves = [random.pick(kinds)(random, row) for _ in range(length)]
    sentences = [
        f"{person} lays out a row of cards that show, from left to right, {listed(dealt)}.",
        "Positions are always counted from the left of the row as it stands, starting at 1.",
        *(f"{'Then' if done else 'First'} {person} {move}." for done, move in enumerate(moves)),
        f"What is the sum of the numbers now in positions {listed(place + 1 for place in places)}?",
    ]
    return Problem(sentences, sum(row[place] for place in places))
