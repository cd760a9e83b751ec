"""Columns that pass for members by their names, but whose content gives them away."""

from collections.abc import Sequence
from string import ascii_uppercase as LETTERS  # noqa: N812

from swarmbench.evidence import Sheet
from swarmbench.importers.forms import normal_form
from swarmbench.importers.headings import choice_columns
from swarmbench.plan.split import Split

_TOO_MANY_FOR_CHANCE = 50  # items; on fewer, a real member may well get all or none right


def suspicion(sheet: Sheet, columns: Sequence[str], split: Split, gold: Sequence[str]) -> str | None:
    """Why this one of a wide file's columns seems not to be a member, if it does."""
    if split.scoring == "given":
        return None
    if not any(sheet.answer):
        return "holds no readable answer"
    for field in ("prompt", "topic", "cluster"):
        cells = (normal_form(getattr(item, field) or "", split.scoring, None) for item in split.items)
        if all(answer and answer == cell for answer, cell in zip(sheet.answer, cells, strict=True)):
            return f"repeats each item's {field}"
    letter = dict(zip(choice_columns(columns), LETTERS, strict=False)).get(sheet.member)
    if split.scoring == "choice" and letter and set(sheet.answer) <= {letter, None}:
        return f"repeats each item's choice {letter}"
    if len(split.items) < _TOO_MANY_FOR_CHANCE or split.scoring == "contains":
        return None
    if sheet.answer == gold:
        return "equals the gold on every item"
    return "never holds any item's gold answer" if set(gold).isdisjoint(sheet.answer) else None
