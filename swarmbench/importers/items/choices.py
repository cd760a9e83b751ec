"""An item's choices in their many layouts, and which of them its gold answer means."""

import ast
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any, NamedTuple

from swarmbench.importers import json_text
from swarmbench.importers.gold import doubt, normal_form
from swarmbench.importers.options import GoldForm
from swarmbench.importers.tables import as_text

_LONGEST_LIST = 100_000  # characters in one cell; Python's parser needs far more memory than its input
_LISTED_CHOICE = re.compile(r"\(([A-Z])\) (.+)")
_LABELLED = re.compile(r"[(\[\uff08]?([A-Za-z])\s?[)\].:\uff09\uff0e、]\s*(\S.*)", re.DOTALL)
_FORMS: dict[GoldForm, str] = {
    "letter": "a choice's letter",
    "text": "a choice's text",
    "index0": "a choice's position from 0",
    "index1": "a choice's position from 1",
}


class Choices(NamedTuple):
    texts: list[str]
    labels: Sequence[str] = LETTERS  # what the file calls each

    def drawn(self, prompt: str) -> "Choices":
        """In an order that depends on the item's words alone, and not on which is right."""

        def draw(text: str) -> bytes:
            return sha256(unicodedata.normalize("NFKC", f"{prompt}\0{text}").encode()).digest()

        return Choices(sorted(self.texts, key=draw))


def read_choices(cells: Sequence[Any]) -> Choices | None:
    """Read an item's choices from one cell that lists them, or a cell for each. Raises ValueError."""
    listing = cells[0] if len(cells) == 1 else list(cells)
    if isinstance(listing, str):
        listing = _parse_list(listing.strip())
    labels: Any = None
    match listing:
        case {"text": list(texts), "label": list(labels)}:
            pass
        case dict():
            labels, texts = list(listing), list(listing.values())
        case [{"text": _}, *_] if all(isinstance(choice, dict) for choice in listing):
            labels, texts = [choice.get("label") for choice in listing], [choice.get("text") for choice in listing]
        case _:
            texts = listing if isinstance(listing, list) else [listing]
    texts = [as_text(text).strip() for text in texts]
    while texts and not texts[-1]:
        texts.pop()
    if texts and (not all(texts) or not 2 <= len(texts) <= len(LETTERS)):
        raise ValueError("an item needs 2 to 26 choices with no blank among them; correct these")
    if labels and all(labels):
        return Choices(texts, [as_text(label).strip().upper() for label in labels]) if texts else None
    return Choices(texts) if texts else None


def _parse_list(cell: str) -> Any:
    listing = structure_in(cell) if cell.startswith(("[", "{")) else cell.split("|")
    if listing is None:
        raise ValueError('the choices are not a list; write ["a", "b"] or a|b, or give each its own column')
    return listing


def structure_in(cell: str) -> list[Any] | dict[Any, Any] | None:
    """The list or object in a cell, as JSON or as Python prints it."""
    found = None
    with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        if cell.startswith(("[", "{")) and len(cell) <= _LONGEST_LIST:
            found = json_text.parsed(cell) if json_text.is_whole(cell) else ast.literal_eval(cell)
    return found if isinstance(found, list | dict) else None


def without_labels(choices: Choices) -> Choices | None:
    """The choices, if each opens with its own letter, as in `A)7`."""
    found = map(_LABELLED.fullmatch, choices.texts)
    texts = [each[2] for letter, each in zip(LETTERS, found, strict=False) if each and each[1].upper() == letter]
    return Choices(texts, choices.labels) if len(texts) == len(choices.texts) else None


def choices_in_prompt(prompt: str) -> tuple[str, Choices] | None:
    """Part a question from the choices that end it, as BBH's do: `Options:`, then a line `(A) text` for each."""
    question, _, listing = prompt.rpartition("\nOptions:\n")
    lines = [_LISTED_CHOICE.fullmatch(line.strip()) for line in listing.split("\n")]
    found = {line[1]: line[2] for line in lines if line}
    is_listing = question and len(lines) > 1 and list(found) == list(LETTERS[: len(lines)])
    return (question, Choices(list(found.values()))) if is_listing else None


def gold_positions(golds: Sequence[str], choices: Sequence[Choices], form: GoldForm | None) -> tuple[list[int], str]:
    """Each gold answer's place among its choices, and how it was written. One form must fit every item.

    Raises MisfitError if none does, or if two do and they disagree.
    """
    readings = {each: list(map(_READERS[each], golds, choices)) for each in ([form] if form else _FORMS)}
    fitting = [each for each, positions in readings.items() if None not in positions]
    if not fitting:
        closest = min(readings, key=lambda each: readings[each].count(None))
        position = readings[closest].index(None)
        raise doubt(golds, position, f"is not among its choices as {_FORMS[closest]}; correct it")
    first, *others = fitting
    for other in others:
        for position, (one, another) in enumerate(zip(readings[first], readings[other], strict=True)):
            if one != another:
                mend = f"pass --gold-is {first} or --gold-is {other}"
                raise doubt(
                    golds, position, f"may be {_FORMS[first]} or {_FORMS[other]}, and so may all the others; {mend}"
                )
    return [position for position in readings[first] if position is not None], _FORMS[first]


def _by_letter(gold: str, choices: Choices) -> int | None:
    return _only_place(gold.strip("().").upper(), list(choices.labels[: len(choices.texts)]))


def _by_text(gold: str, choices: Choices) -> int | None:
    if gold in choices.texts:
        return _only_place(gold, choices.texts)
    return _only_place(gold.casefold(), [text.casefold() for text in choices.texts])


def _by_index(start: int) -> Callable[[str, Choices], int | None]:
    positions = {str(start + position): position for position in range(len(LETTERS))}

    def read(gold: str, choices: Choices) -> int | None:
        position = positions.get(normal_form(gold, "number", None) or "")
        is_counted = choices.labels is LETTERS or not choices.labels[0].isdigit()  # its own numbers say where it starts
        return position if is_counted and position is not None and position < len(choices.texts) else None

    return read


def _only_place(wanted: str, among: list[str]) -> int | None:
    return among.index(wanted) if among.count(wanted) == 1 else None


_READERS: dict[GoldForm, Callable[[str, Choices], int | None]] = {
    "letter": _by_letter,
    "text": _by_text,
    "index0": _by_index(0),
    "index1": _by_index(1),
}
