"""Counting: the routes through a network of one-way roads, which is told in no order and has no loops."""

from swarmbench.generators.randomness import SeededRandom
from swarmbench.generators.word_problems.wording import Problem

_TOWNS = (
    "Ashby", "Barton", "Cray", "Dunmore", "Elford", "Fenwick", "Garth", "Holt", "Irby", "Jarrow", "Kelso", "Langley",
    "Marlow", "Norton", "Oakham", "Penrith", "Quorn", "Ripley", "Selby", "Thorne", "Upton", "Ventnor", "Whitby", "Yarm",
)  # fmt: skip
# Towns, how many at either end lie off every route, shortcuts, and the most roads between two towns.
_GRADES = (
    (3, 0, 1, 9),
    (4, 0, 2, 7),
    (9, 1, 6, 5),
    (15, 1, 15, 5),
    (24, 1, 40, 5),
)
_LONGEST_SHORTCUT = 6


def draw_problem(random: SeededRandom, grade: int) -> Problem:
    size, margin, shortcuts, most = _GRADES[grade]
    towns = random.sample(_TOWNS, size)
    pairs = [(start, end) for start in range(size) for end in range(start + 1, size)]
    links = [(start, end) for start, end in pairs if end == start + 1]
    links += random.sample([(start, end) for start, end in pairs if 2 <= end - start <= _LONGEST_SHORTCUT], shortcuts)
    roads = {(towns[start], towns[end]): random.between(1, most) for start, end in sorted(links)}
    origin, goal = towns[margin], towns[-1 - margin]
    ways = dict.fromkeys(towns, 0) | {origin: 1}
    for (source, target), count in roads.items():  # every road into a town comes before any road out of it
        ways[target] += ways[source] * count
    facts = [
        f"There {f'are {count} roads' if count > 1 else 'is 1 road'} from {source} to {target}."
        for (source, target), count in roads.items()
    ]
    sentences = [
        "The towns of an island are joined only by the following one-way roads, which meet only at their ends.",
        *(random.shuffled(facts) if grade else facts),
        "A route may pass through other towns, and two routes are different if they differ in any road.",
        f"How many different routes lead from {origin} to {goal}?",
    ]
    return Problem(sentences, ways[goal])
