"""What a plan may demand. `run` checks it before any call, and `verify` before any work. See docs/limits.md."""

import math
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from swarmbench.errors import LimitError
from swarmbench.plan.member import Member
from swarmbench.plan.split import Split
from swarmbench.protocols.conversation import listed_in
from swarmbench.templates import fill, most_length

if TYPE_CHECKING:
    from swarmbench.plan.plan import Plan


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, count: int) -> None:
        if count > self.most:
            raise LimitError(f"{count:,} {self.what} are over the limit of {self.most:,}; use fewer")


MEMBERS = Limit(300, "members")
ITEMS = Limit(2_000_000, "items")
REPEATS = Limit(128, "repeats")
ROUNDS = Limit(60, "rounds")
FAULT_LEVELS = Limit(250, "fault levels")
PRICE_TIERS = Limit(20, "tiers in one price")
PHRASES = Limit(100, "phrases in one answer")
META = Limit(10_000, "characters read from one item's meta")

PAIRS = Limit(1_000_000_000, "pairs (members x members x items)")
BALLOTS = Limit(250_000_000, "ballots (members x items x passes)")
TURNS = Limit(10_000_000, "turns (members x rounds x items x passes)")
DELIVERIES = Limit(50_000_000, "deliveries (members x members x items x passes)")
LOOKUPS = Limit(10_000_000, "meta lookups (fields and values x passes)")

MOST_SAMPLES = 64  # of the control on one item, unless the swarm made more calls; a vote gains little beyond that

_FEWEST_MEMBERS = 10  # a level's own columns in the report cost about as much as this many members' ballots


FREE_CHARACTERS = 1_000_000_000
MAX_AMPLIFICATION = 200  # characters more, for each one in the items and the replies


class Allowance:
    """How much text a replay may write and search. It grows with the file, so a small one cannot demand much."""

    def __init__(self, split: Split, reply_characters: float = 0) -> None:
        self._spent = 0
        self._without_replies = FREE_CHARACTERS + MAX_AMPLIFICATION * _size(split.items)
        self._most = self._without_replies + MAX_AMPLIFICATION * reply_characters

    @classmethod
    def unlimited(cls, split: Split) -> "Allowance":
        """For a run, which only counts: `characters_needed` then says what its artefact must carry."""
        return cls(split, math.inf)

    def characters_needed(self) -> int:
        return max(math.ceil((self._spent - self._without_replies) / MAX_AMPLIFICATION), 0)

    def spend(self, characters: int) -> None:
        self._spent += characters
        if self._spent > self._most:
            raise _too_much_text()

    def fill(self, template: str, **values: str) -> str:
        length = most_length(template, **{name: len(value) for name, value in values.items()})
        if length > FREE_CHARACTERS:  # in one piece
            raise _too_much_text()
        self.spend(length)
        return fill(template, **values)


def _too_much_text() -> LimitError:
    return LimitError(
        f"the text to write and search is over the limit of {FREE_CHARACTERS:,} characters, and "
        f"{MAX_AMPLIFICATION} for each in the items and replies; shorten the templates, or use fewer faults"
    )


def check(plan: "Plan", split: Split) -> None:
    """Raise LimitError if the plan is too large. Sizes come first, so that counting the work is itself quick."""
    split = repeated(plan, split)
    _check_sizes(plan, split)
    members, items, passes = len(plan.members), len(split.items), plan.passes
    PAIRS.check(len(plan.sources) ** 2 * items)
    BALLOTS.check(max(members, _FEWEST_MEMBERS) * items * passes)
    if plan.protocol.talks:
        TURNS.check(members * plan.protocol.last_round * items * passes)
    if plan.protocol.has_checkpoints:
        DELIVERIES.check(members**2 * items * passes)
    _check_meta(plan, split)
    Allowance(split).spend(_text_to_mark(plan, split) + _text_to_ask(plan, split))


def repeated(plan: "Plan", split: Split) -> Split:
    """The frozen split as the plan plays it, unless that is too large."""
    REPEATS.check(plan.repeats or 1)
    ITEMS.check(len(split.items) * (plan.repeats or 1))
    return split.repeated(plan.repeats)


def _check_sizes(plan: "Plan", split: Split) -> None:
    MEMBERS.check(max(len(plan.sources), len(plan.roles)))
    ROUNDS.check(plan.protocol.last_round)
    FAULT_LEVELS.check(plan.passes - 1)
    PRICE_TIERS.check(max((len(member.price.tiers or ()) for member in plan.sources if member.price), default=0))
    PHRASES.check(max((len(item.answer) for item in split.items if isinstance(item.answer, list)), default=0))


def _check_meta(plan: "Plan", split: Split) -> None:
    fields = [*plan.protocol.meta_fields, *(plan.gate.at_least if plan.gate else ())]
    lookups = len(fields) * len(split.items)
    LOOKUPS.check(lookups * plan.passes)
    for meta in (item.meta for item in split.items if fields and item.meta):
        sizes = {name: _size(value) for name, value in meta.items()}
        META.check(sum(sizes.get(name, 0) for name in fields))
        lookups += sum(len(listed_in(meta, name)) for name in fields)
        LOOKUPS.check(lookups * plan.passes)


def _text_to_mark(plan: "Plan", split: Split) -> int:
    """Each member's reply is read against the choices, and has a row in a spreadsheet."""
    labels = _size([(item.id, item.topic, item.cluster, item.choices, item.answer) for item in split.items])
    if split.scoring != "contains":
        return labels * len(plan.sources)
    # The best constant is one item's answer, searched for every item's phrases.
    answers = [item.answer if isinstance(item.answer, list) else [item.answer] for item in split.items]
    return labels * len(plan.sources) + max(map(_size, answers), default=0) * sum(map(len, answers))


def _text_to_ask(plan: "Plan", split: Split) -> int:
    """The prompts that are written again to check a run, before any reply is quoted in them."""
    if not (plan.protocol.talks or plan.budget or plan.control):
        return 0
    items = len(split.items)
    posed = _size([(item.prompt, item.choices, *filter(None, [item.files])) for item in split.items])

    def questions(member: Member) -> int:
        template = member.prompt or "{prompt}"
        fixed = _size(member) if plan.budget else len(template)  # a budget weighs the whole request
        return fixed * items + max(template.count("{prompt}") + template.count("{choices}"), 1) * posed

    longest = max(map(questions, plan.sources), default=0)
    settings = msgspec.json.encode(plan.protocol).decode()
    own = len(settings) * items  # the templates, and the routes or roles that go into them
    call = own + most_length(settings, question=longest, hypothesis=posed, route=own, member=own, calls=own)
    return longest * len(plan.sources) + call * plan.protocol.most_calls(len(plan.members)) * plan.passes


def _size(value: object) -> int:
    return len(msgspec.json.encode(value))
