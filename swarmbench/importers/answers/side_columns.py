"""A wide file's columns whose names say that they describe the item. Each must show that it is no member."""

from swarmbench.importers import headings
from swarmbench.importers.answers.replies import fraction
from swarmbench.importers.gold import final_answer
from swarmbench.plan.split import Split
from swarmbench.reading import WHOLE_REPLY, normalise, read

TOO_MANY_FOR_CHANCE = 50  # items; on fewer, a real member may well get all or none right

_ALSO_SAID_OF_MODELS = ("reference", "target")
_BY_CHANCE = 0.1  # of items; a question or a note, read as a reply, is right on fewer


class SideColumn:
    """Takes in one column's cells, and keeps only counts."""

    def __init__(self, name: str, split: Split, gold: list[str]) -> None:
        self._name, self._split, self._gold, self._any_gold = headings.heading(name), split, gold, set(gold)
        self._is_gold_by_name = self._name in headings.GOLD
        self._cells = self._right = self._like_answers = self._other = 0
        self._offsets: set[int | None] = set()
        self._items: set[int] = set()  # as many as it takes to rule out chance

    def add(self, position: int, cell: str) -> None:
        item, cell = self._split.items[position], cell.strip()
        is_small_number = cell.isdecimal() and len(cell) < 10
        self._offsets.add(int(cell) - self._cells if is_small_number else None)
        self._cells += 1
        if len(self._items) < TOO_MANY_FOR_CHANCE:
            self._items.add(position)
        if not cell:
            return
        if self._split.scoring == "given":
            self._add_score(cell)
        elif self._is_gold_by_name and cell == item.answer:
            self._right += 1
        elif self._is_gold_by_name or cell not in (item.id, (item.prompt or "").strip(), item.topic, item.cluster):
            self._add_answer(position, cell)

    def doubt(self) -> str | None:
        """Why the column may be a member."""
        if self._offsets in ({0}, {1}) and self._cells > 2:  # it numbers the rows
            return None
        if self._split.scoring == "given":
            return "holds scores" if self._like_answers and self._other <= self._like_answers else None
        if self._is_gold_by_name and self._right == self._cells:
            is_sure = len(self._items) >= TOO_MANY_FOR_CHANCE or self._name not in _ALSO_SAID_OF_MODELS
            return None if is_sure else "equals the gold, on too few items to rule out a good member"
        if self._like_answers or self._right > (0 if self._is_gold_by_name else _BY_CHANCE * self._cells):
            return f"holds answers, which are right on {self._right:,} of {self._cells:,} items"
        return None

    def _add_score(self, cell: str) -> None:
        try:
            self._like_answers += fraction("score", cell) is not None
        except ValueError:
            self._other += 1

    def _add_answer(self, position: int, cell: str) -> None:
        scoring, gold, choices = self._split.scoring, self._gold[position], self._split.items[position].choices
        if scoring in WHOLE_REPLY:  # nothing here can mark it, so only its name speaks
            self._like_answers += self._is_gold_by_name
            return
        if scoring == "contains":
            found = [phrase.casefold() in cell.casefold() for phrase in gold.split("\n")]
            self._right += all(found) if self._is_gold_by_name else any(found)
            self._like_answers += self._is_gold_by_name and any(found)
            return
        bare = normalise(final_answer(cell), scoring, choices)
        self._like_answers += bare in self._any_gold
        self._right += bare == gold or read(cell, scoring, choices) == gold
