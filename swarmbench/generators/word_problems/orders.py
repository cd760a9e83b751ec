"""Larger arithmetic: the bill for an order, from a price list with offers and with goods that are not wanted."""

from swarmbench.generators.randomness import SeededRandom
from swarmbench.generators.word_problems.wording import Problem, listed

_GOODS = (
    "lamp", "chair", "rug", "mirror", "vase", "clock", "kettle", "pillow", "blanket", "stool", "desk", "fan",
    "heater", "toaster", "curtain", "table", "radio", "cushion", "basket", "tray", "quilt", "cabinet", "sofa", "cot",
)  # fmt: skip
_ORDINALS = {3: "third", 4: "fourth", 5: "fifth", 6: "sixth", 7: "seventh", 8: "eighth", 9: "ninth"}

_Quote = tuple[str, int]  # the terms, to follow the goods' name, and the cost of the quantity


def _plain(random: SeededRandom, good: str, quantity: int, price: int) -> _Quote:
    return f"cost ${price} each", quantity * price


def _some_free(random: SeededRandom, good: str, quantity: int, price: int) -> _Quote:
    every = random.pick(list(_ORDINALS))
    return f"cost ${price} each, but every {_ORDINALS[every]} {good} is free", (quantity - quantity // every) * price


def _tiered(random: SeededRandom, good: str, quantity: int, price: int) -> _Quote:
    first, later = random.between(2, quantity), random.between(price // 2, price - 1)
    terms = f"cost ${price} each for the first {first} and ${later} each after that"
    return terms, first * price + (quantity - first) * later


def _crated(random: SeededRandom, good: str, quantity: int, price: int) -> _Quote:
    size = random.between(3, 19)
    crates, crate_price = (quantity + size - 1) // size, size * price - random.between(1, price)
    return f"are sold only in crates of {size}, at ${crate_price} a crate", crates * crate_price


_OFFERS = _some_free, _tiered, _crated
# The buyer, goods wanted, other goods, the largest quantity, the highest price, and the kinds of terms.
_GRADES = (
    ("guest house", 2, 0, 9, 16, (_plain,)),
    ("guest house", 3, 1, 20, 40, (_plain, _plain, _some_free)),
    ("hotel", 5, 3, 200, 90, (_plain, *_OFFERS)),
    ("hotel chain", 10, 4, 5000, 500, _OFFERS),
    ("wholesaler", 19, 5, 99_999, 999, _OFFERS),
)


def draw_problem(random: SeededRandom, grade: int) -> Problem:
    buyer, wanted, others, largest, highest, kinds = _GRADES[grade]
    goods = random.sample(_GOODS, wanted + others)
    quantities = {good: random.between(max(2, largest // 10), largest) for good in goods}
    quotes = {
        good: random.pick(kinds)(random, good, quantities[good], random.between(highest // 4, highest))
        for good in goods
    }
    order = goods[:wanted]
    sentences = [
        f"A {buyer} needs {listed(f'{quantities[good]} {good}s' for good in order)}.",
        *(f"{good.capitalize()}s {quotes[good][0]}." for good in random.shuffled(goods)),
        f"How many dollars must the {buyer} spend to get everything it needs?",
    ]
    return Problem(sentences, sum(quotes[good][1] for good in order))
