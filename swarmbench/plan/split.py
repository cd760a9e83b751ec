"""A split: the items that every arm is measured on."""

from collections.abc import Sequence
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any, Literal

import msgspec

from swarmbench import canonical
from swarmbench.plan.document import MisfitError
from swarmbench.reading import WHOLE_REPLY, Reader, Scoring, newest_reader
from swarmbench.schema import Name, SparseRecord

Origin = Literal["written", "imported", "model-written", "generated"]


class Item(SparseRecord, frozen=True, kw_only=True):
    id: Name
    prompt: str | None = None
    choices: list[str] | None = None
    answer: str | list[str] | None = None  # under `contains`, the phrases to find; under `given`, absent
    also: list[str] | None = None  # other answers that are as right
    topic: str | None = None
    cluster: str | None = None
    meta: dict[str, Any] | None = None


class Split(SparseRecord, frozen=True):
    name: Name
    origin: Origin
    scoring: Scoring
    items: list[Item]
    digest: str | None = None
    rubric: str | None = None  # for a grader

    def content_digest(self) -> str:
        return canonical.digest(msgspec.structs.replace(self, digest=None))

    def part(self, positions: Sequence[int]) -> "Split":
        return msgspec.structs.replace(self, items=[self.items[position] for position in positions])

    def gold(self, reader: Reader | None = None) -> list[str]:
        """Each item's right answer in normal form; under `contains`, its phrases, one to a line.

        Raises MisfitError for the first item that cannot be scored.
        """
        if not self.items:
            raise MisfitError(["items"], "there are no items; add some")
        reader = reader or newest_reader()
        seen: set[str] = set()
        gold = []
        for position, item in enumerate(self.items):
            if item.id in seen:
                raise MisfitError(["items", position, "id"], f"id `{item.id}` is used twice; make it unique")
            seen.add(item.id)
            if item.choices is not None and not (2 <= len(item.choices) <= len(LETTERS)):
                raise MisfitError(["items", position, "choices"], f"item `{item.id}` needs 2 to 26 choices")
            try:
                gold.append(_read_gold(item, self.scoring, reader))
            except ValueError as error:
                raise MisfitError(["items", position, "answer"], f"item `{item.id}`: {error}") from None
        return gold

    def alternatives(self, reader: Reader) -> list[list[str]]:
        """Each item's other right answers, in normal form."""
        return [
            [_read_gold(msgspec.structs.replace(item, answer=other), self.scoring, reader) for other in item.also or ()]
            for item in self.items
        ]

    def units(self) -> list[int]:
        """Each item's resampling unit, numbered by first appearance.

        Items are one unit if they share a cluster or a question, directly or through other items.
        """
        leader = list(range(len(self.items)))

        def find(position: int) -> int:
            while leader[position] != position:
                leader[position] = position = leader[leader[position]]
            return position

        first_with: dict[object, int] = {}
        for position, item in enumerate(self.items):
            question = item.prompt and (item.prompt, *(item.choices or ()))
            for bond in filter(None, (item.cluster, question)):
                if (first := first_with.setdefault(bond, position)) != position:
                    leader[find(position)] = find(first)
        numbers: dict[int, int] = {}
        return [numbers.setdefault(find(position), len(numbers)) for position in range(len(leader))]


def _read_gold(item: Item, scoring: Scoring, reader: Reader) -> str:
    if scoring == "given" or scoring in WHOLE_REPLY:
        return ""
    if item.answer is None:
        raise ValueError("`answer` is missing; add it")
    phrases = item.answer if isinstance(item.answer, list) else [item.answer]
    if not phrases or not all(map(str.strip, phrases)):
        raise ValueError("the answer is blank; fill it in")
    if scoring == "contains":
        return "\n".join(" ".join(phrase.split()) for phrase in phrases)
    if isinstance(item.answer, list):
        raise ValueError("only `contains` scoring takes a list of answers; give one")
    if scoring == "exact" and item.answer != item.answer.strip():
        raise ValueError("the answer has outer space, which no reply can match; remove it")
    gold = reader.normalise(item.answer, scoring, item.choices)
    if gold is None and scoring == "choice":
        raise ValueError(f"`{item.answer}` is not among its choices; give one choice's letter or text")
    if gold is None:
        raise ValueError(f"`{item.answer}` is not one number; correct it, or use `text` scoring")
    if item.choices and scoring == "choice":
        _check_unambiguous(item.answer, gold, item.choices)
    elif item.choices and gold not in (reader.normalise(choice, scoring, None) for choice in item.choices):
        raise ValueError(f"`{item.answer}` is not among its choices; give one's text, or use `choice` scoring")
    return gold


def _check_unambiguous(answer: str, letter: str, choices: list[str]) -> None:
    if answer.strip().upper() != letter:
        return
    by_text = [LETTERS[place] for place, choice in enumerate(choices) if choice.strip().upper() == letter]
    if by_text and letter not in by_text:
        raise ValueError(
            f'`{answer}` is both a letter and the text of choice {by_text[0]}; write "({letter})" or "({by_text[0]})"'
        )
