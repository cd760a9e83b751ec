"""A study's declaration, which is made before any call, and what its cells must have in common."""

import hashlib
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import msgspec
from msgspec.structs import replace

from swarmbench import canonical
from swarmbench.plan.document import MisfitError
from swarmbench.plan.limits import Limit
from swarmbench.plan.plan import InStudy, Plan
from swarmbench.plan.register import check_name
from swarmbench.plan.split import Split
from swarmbench.schema import Count, Fraction, Record

SWARMS = Limit(100, "swarms in a study")
SPLITS = Limit(100, "splits in a study")
CELLS = Limit(1_000, "cells in a study")
ITEMS = Limit(2_000_000, "items in a study's splits")

_NOT_EMPTY = msgspec.Meta(min_length=1)


class DeclaredSplit(Record, frozen=True):
    name: str  # its own, or its file's where two splits have one name
    digest: str
    held_out: Fraction  # the largest share on which any swarm learns
    answers: list[str]  # the digests of its files of recorded answers


class Declaration(Record, frozen=True):
    """All that a study will do. Its digest can be announced before any call."""

    name: str
    seed: Count
    splits: Annotated[list[DeclaredSplit], _NOT_EMPTY]
    swarms: Annotated[list[str], _NOT_EMPTY]
    plans: list[str]  # each cell's `declared_digest`, split by split

    def cell(self, number: int) -> tuple[DeclaredSplit, str]:
        split, swarm = divmod(number, len(self.swarms))
        return self.splits[split], self.swarms[swarm]

    def for_cells_of(self, split: DeclaredSplit) -> InStudy:
        return InStudy(canonical.digest(self), len(self.swarms), len(self.splits), split.held_out)

    def check(self) -> None:
        """Raise MisfitError or LimitError. Both `study` and `verify` ask."""
        check_names(self.name, [split.name for split in self.splits], self.swarms)
        if len(self.plans) != len(self.splits) * len(self.swarms):
            raise MisfitError([], "it does not have one plan for each swarm on each split")


def declared_digest(plan: Plan) -> str:
    """Of what is settled before the declaration. The store may yet find a plan exploratory."""
    return canonical.digest(replace(plan, study=None, exploratory=False))


def check_size(splits: int, swarms: int) -> None:
    SPLITS.check(splits)
    SWARMS.check(swarms)
    CELLS.check(splits * swarms)


def check_names(study: str, splits: Sequence[str], swarms: Sequence[str]) -> None:
    check_size(len(splits), len(swarms))
    check_name("study", study, ["name"])
    for role, names in (("split", splits), ("swarm", swarms)):
        for place, name in enumerate(names):
            check_name(role, name, [f"{role}s", place])
            if name in names[:place]:
                problem = f"two {role}s are called `{name}`; list each once, and give each its own `name`"
                raise MisfitError([f"{role}s", place], problem)


def check_comparable(plans: Sequence[Plan], place: int) -> None:
    """The swarms on the split at this place are compared row by row, so their rows and marking must be the same."""
    repeats = {plan.repeats: f"`{plan.name}`" for plan in plans}
    referees = {canonical.digest(plan.referee.identity()): f"`{plan.name}`" for plan in plans if plan.referee}
    for swarms, problem in (
        (repeats, "repeat this split's items unequally; give the split its `repeats`"),
        (referees, "mark this split differently; give the split its `checker` or `grader`"),
    ):
        if len(swarms) > 1:
            raise MisfitError(["splits", place], f"{' and '.join(swarms.values())} {problem}")


class _Ids(NamedTuple):
    split: str
    gold: dict[str, bytes]  # a digest, by id
    without_prompts: set[str]


class SeenItems:
    """Refuses a split that shares an item with an earlier one, since the item would count twice.

    An item is known by its question. Where that was not recorded, only ids and gold can tell: two such splits share
    their items if every id that they have in common has the same gold in both.
    """

    def __init__(self) -> None:
        self._questions: dict[bytes, int] = {}  # the place of each one's split
        self._earlier: list[_Ids] = []

    def add(self, name: str, split: Split) -> None:
        items, location = split.once().items, ("splits", len(self._earlier))
        ITEMS.check(len(items) + sum(len(earlier.gold) for earlier in self._earlier))
        for item in (item for item in items if item.prompt):
            question = _digest(str(item.prompt).split(), item.choices, sorted((item.files or {}).items()))
            if (place := self._questions.setdefault(question, len(self._earlier))) < len(self._earlier):
                first = self._earlier[place].split
                problem = f"item `{item.id}` of `{name}` is also in `{first}`, and would count twice; keep it in one"
                raise MisfitError(location, problem)
        ids = _Ids(name, {item.id: _digest(item.answer) for item in items}, {i.id for i in items if not i.prompt})
        for earlier in self._earlier:
            common = (ids.gold.keys() & earlier.without_prompts) | (earlier.gold.keys() & ids.without_prompts)
            if common and all(ids.gold[item] == earlier.gold[item] for item in common):
                raise MisfitError(
                    location,
                    f"`{name}` and `{earlier.split}` have the same gold under the same ids, such as `{min(common)}`, "
                    "and no prompts tell the items apart; keep them in one split or, if they differ, give other ids",
                )
        self._earlier.append(ids)


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(msgspec.json.encode(parts)).digest()[:16]
