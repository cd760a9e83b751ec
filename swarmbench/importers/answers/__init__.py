"""Recorded answers, which make a member of each name."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from swarmbench.calls import SOLO
from swarmbench.errors import InputError
from swarmbench.evidence import Replies, Sheet, filled
from swarmbench.importers.answers.failures import Failures
from swarmbench.importers.answers.layouts import RowBlock, read_blocks, why_not_a_member
from swarmbench.importers.answers.replies import COLUMNS, RecordedReply, RowParser
from swarmbench.importers.answers.side_columns import SideColumn
from swarmbench.importers.limits import MAX_ANSWERS
from swarmbench.importers.tables import FileTable
from swarmbench.plan.split import Split
from swarmbench.play.sheets import SheetReader
from swarmbench.reading import newest_reader


class RecordedAnswers:
    """Every member's replies to a split, read row by row from the user's files."""

    def __init__(
        self, paths: Sequence[Path], split: Split, hide: Callable[[str], str] = str, repeats: int | None = None
    ) -> None:
        """`hide` takes the secrets out of a cell. `repeats` is how many trials the user asked for."""
        self._split = split
        self._positions = {item.id: position for position, item in enumerate(split.items)}
        self._replies: dict[str, list[RecordedReply | None]] = {}
        self._found_in: dict[str, RowBlock] = {}
        self._side_columns: dict[tuple[Path, str], tuple[int, SideColumn]] = {}  # each with its header's line
        self._failures = Failures(split)
        parser = RowParser(split, self._failures, hide)
        for path in paths:
            blocks = read_blocks(path, self._set_aside, wide_scores=split.scoring == "given")
            if not sum(self._read(block, parser) for block in blocks):
                raise InputError(f"{path}: has no rows; add the answers")
        for (path, name), (line, column) in self._side_columns.items():
            if doubt := column.doubt():
                raise InputError(
                    f"{path}:{line}: the column `{name}` may be a member, as it {doubt}; "
                    "if it is one, give it another name, such as `model-1`, and otherwise remove it"
                )

    @property
    def members(self) -> dict[str, str | None]:
        """Each one's id, and the model whose sample it is, if it is one."""
        return dict.fromkeys(self._replies)

    @property
    def repeats(self) -> int | None:
        """How many trials of each item the sheets hold; None for one."""
        return None

    def sheets(self, members: Sequence[str]) -> dict[str, Replies]:
        """These members' replies, with an answer read from each raw text."""
        unread = list(map(self._unread, members))
        unscored = [each._replace(sheet=replace(each.sheet, score=None)) for each in unread]
        read = SheetReader(self._split, newest_reader()).read_again(unscored)
        sheets = [_with_scores(each, sheet.score) for each, (sheet, _) in zip(read, unread, strict=True)]
        for sheet, _ in sheets:
            table, is_wide, _ = self._found_in[sheet.member]
            if is_wide and (why := why_not_a_member(sheet, table.header, self._split, self._gold)):
                raise InputError(
                    f"{table.path}:{table.line}: the column `{sheet.member}` {why}; "
                    "remove it, or if it is a member, give the answers as rows of item, member and answer"
                )
        return dict(zip(members, sheets, strict=True))

    def _unread(self, member: str) -> Replies:
        replies: list[Any] = self._replies[member]
        table = self._found_in[member].table
        if missing := replies.count(None):
            first = self._split.items[replies.index(None)].id
            more = f" or {missing - 1:,} more" if missing > 1 else ""
            raise InputError(
                f"{table.path}: `{member}` has no row for item `{first}`{more}; "
                "add the answers that it gave, or use a split of only the items that every member was asked"
            )
        columns = {name: list(map(attrgetter(name), replies)) for name in COLUMNS}
        if sentinel := self._failures.sentinel_among(columns["answer"]):
            raise InputError(
                f"{table.path}: `{member}` gives `{sentinel}` on {columns['answer'].count(sentinel):,} items, and no "
                "gold is negative; blank it where it stands for no answer, and otherwise give it in a `text` column"
            )
        has_texts = any(reply.has_texts for reply in set(replies))
        sheet = Sheet(member=member, step=SOLO, **filled(columns))
        return Replies(sheet, (lambda row: replies[row].texts()) if has_texts else None)

    @cached_property
    def _gold(self) -> list[str]:
        return self._split.gold()

    def _set_aside(self, table: FileTable, name: str, item: str, cell: str) -> None:
        if (key := (table.path, name)) not in self._side_columns:
            gold = [] if self._split.scoring == "given" else self._gold
            self._side_columns[key] = table.line, SideColumn(name, self._split, gold)
        if (position := self._positions.get(item, self._positions.get(item.strip()))) is not None:
            self._side_columns[key][1].add(position, cell)

    def _read(self, block: RowBlock, parser: RowParser) -> bool:
        """Take in a block's rows, and say whether there were any."""
        positions, members, read, line = self._positions, self._replies, parser.read, 0
        is_number = self._split.scoring == "number"
        try:
            for line, (item, name, answer, text, score, confidence, rating) in block.rows:
                if (position := positions.get(item)) is None and (position := positions.get(item.strip())) is None:
                    raise ValueError(f"item `{item[:80]}` is not in the split; correct it, or remove the row")
                replies = members.get(name) or self._add_member(unicodedata.normalize("NFC", name.strip()), block)
                if is_number and not answer.isdigit():
                    block.table.check_number(answer, line)
                reply = read(position, answer, text, score, confidence, rating)
                if (earlier := replies[position]) and not earlier.says_the_same(reply):
                    raise ValueError(f"`{name.strip()}` already has another answer to item `{item}`; keep one")
                replies[position] = reply
        except ValueError as error:
            raise InputError(f"{block.table.path}:{line}: {error}") from None
        return line > 0

    def _add_member(self, member: str, block: RowBlock) -> list[RecordedReply | None]:
        if not member:
            raise ValueError("the member's name is blank; fill it in")
        if member not in self._replies:
            if (len(self._replies) + 1) * len(self._split.items) > MAX_ANSWERS:
                raise ValueError(f"members times items pass the limit of {MAX_ANSWERS:,}; check the member column")
            self._replies[member] = [None] * len(self._split.items)
            self._found_in[member] = block
        return self._replies[member]


def _with_scores(replies: Replies, scores: list[float | None] | None) -> Replies:
    """A row that brings only a score lacks nothing, so it is no blank."""
    if not scores:
        return replies
    causes = zip(replies.sheet.column("why"), scores, strict=True)
    why = [None if cause == "blank" and score is not None else cause for cause, score in causes]
    return replies._replace(sheet=replace(replies.sheet, score=scores, why=why if any(why) else None))
