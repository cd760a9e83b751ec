"""State tracking: people pass things around, in amounts that depend on what they hold at the time."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from swarmbench.generators.randomness import SeededRandom
from swarmbench.generators.word_problems.wording import PEOPLE, Problem, listed, possessive

_THINGS = "marbles", "stamps", "beads", "stickers", "tokens", "coins"
_SHARES = {2: "half", 3: "a third", 4: "a quarter", 5: "a fifth"}


class _Event(NamedTuple):
    sentence: str
    gains: dict[str, int]


@dataclass
class _Table:
    random: SeededRandom
    things: str
    held: Counter[str]

    def gift(self, giver: str, taker: str) -> _Event:
        amount = self._part_of(giver)
        return _Event(f"{giver} gives {taker} {amount} {self.things}.", {giver: -amount, taker: amount})

    def purchase(self, buyer: str, _: str) -> _Event:
        bags, each = self.random.between(2, 5), self.random.between(2, 9)
        return _Event(f"{buyer} buys {bags} bags with {each} {self.things} in each.", {buyer: bags * each})

    def share(self, giver: str, taker: str) -> _Event:
        parts = self.random.pick(list(_SHARES))
        amount, left_over = divmod(self.held[giver], parts)
        share = f"{_SHARES[parts]} of {possessive(giver)} {self.things}{', rounded down' if left_over else ''}"
        return _Event(f"{giver} gives {taker} {share}.", {giver: -amount, taker: amount})

    def doubling(self, giver: str, taker: str) -> _Event:
        amount = self.held[taker]
        sentence = f"{giver} gives {taker} as many {self.things} as {taker} already has."
        return _Event(sentence, {giver: -amount, taker: amount})

    def wager(self, first: str, second: str) -> _Event:
        if_even, if_odd = self._part_of(first), self._part_of(second)
        gain = if_odd if self.held[first] % 2 else -if_even
        return _Event(
            f"If {first} has an even number of {self.things}, {first} gives {second} {if_even}; "
            f"otherwise {second} gives {first} {if_odd}.",
            {first: gain, second: -gain},
        )

    def _part_of(self, person: str) -> int:
        return self.random.between(2, max(2, self.held[person] // 2))


_PLAIN = _Table.gift, _Table.purchase
_DEPENDENT = _Table.share, _Table.doubling, _Table.wager
# People, events, the most that anyone starts with, and the kinds of event.
_GRADES = (
    (2, 2, 40, _PLAIN),
    (3, 5, 90, (*_PLAIN, _Table.share)),
    (4, 10, 400, _PLAIN + _DEPENDENT),
    (5, 22, 3000, (_Table.gift, *_DEPENDENT)),
    (6, 48, 90_000, _DEPENDENT),
)
_FEWEST_HELD = 5


def draw_problem(random: SeededRandom, grade: int) -> Problem:
    size, length, most, kinds = _GRADES[grade]
    people, things = random.sample(PEOPLE, size), random.pick(_THINGS)
    held = Counter({person: random.between(most // 4, most) for person in people})
    opening = f"At first, {listed(f'{person} has {held[person]} {things}' for person in people)}."
    table, events = _Table(random, things, held), list[str]()
    # Each event touches whoever the story is following, so that the events form one chain.
    followed = random.pick(people)
    while len(events) < length:
        pair = random.shuffled([followed, random.pick([person for person in people if person != followed])])
        sentence, gains = random.pick(kinds)(table, *pair)
        if followed in gains and all(held[person] + gain >= _FEWEST_HELD for person, gain in gains.items()):
            held.update(gains)
            events.append(sentence)
            if len(gains) > 1 and kinds is not _PLAIN:
                followed = random.pick(pair)
    question = f"How many {things} does {followed} have at the end?"
    return Problem([opening, "Then the following things happen, in order.", *events, question], held[followed])
