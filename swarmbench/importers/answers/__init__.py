"""Recorded answers, which make a member of each name."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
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
from swarmbench.importers.answers.trials import natural_order, who_has_how_many
from swarmbench.importers.answers.usage import USAGE
from swarmbench.importers.limits import MAX_ANSWERS
from swarmbench.importers.tables import FileTable
from swarmbench.plan.split import Split
from swarmbench.play.sheets import SheetReader
from swarmbench.reading import newest_reader

_NO_USAGE = (None,) * len(USAGE)


@dataclass(slots=True)
class _Rows:
    """One member's replies so far."""

    found_in: RowBlock
    sample_of: str | None
    replies: list[RecordedReply | None]  # by position, where no trial is named
    trials: dict[int, dict[str, RecordedReply]] = field(default_factory=dict)  # by position, and then by label

    def counts(self) -> list[int]:
        """Its trials of each item."""
        return [1 if reply else len(self.trials.get(position, ())) for position, reply in enumerate(self.replies)]

    def first(self, count: int) -> list[Any]:
        """So many trials of each item, which it must have."""
        if not self.trials:
            return self.replies
        replies = []
        for position, reply in enumerate(self.replies):
            trials = {"": reply} if reply else self.trials[position]
            replies += [trials[label] for label in sorted(trials, key=natural_order)[:count]]
        return replies


class RecordedAnswers:
    """Every member's replies to a split, read row by row from the user's files."""

    def __init__(
        self, paths: Sequence[Path], split: Split, hide: Callable[[str], str] = str, repeats: int | None = None
    ) -> None:
        """`hide` takes the secrets out of a cell. `repeats` is how many trials the user asked for."""
        self._split = split
        self._positions = {item.id: position for position, item in enumerate(split.items)}
        self._rows: dict[str, _Rows] = {}
        self._side_columns: dict[tuple[Path, str], tuple[int, SideColumn]] = {}  # each with its header's line
        self._failures, self._later_trials = Failures(split), 0
        parser, notes = RowParser(split, self._failures, hide), dict[str, None]()
        for path in paths:
            blocks = read_blocks(path, self._set_aside, notes.setdefault, wide_scores=split.scoring == "given")
            if not sum(self._read(block, parser) for block in blocks):
                raise InputError(f"{path}: has no rows; add the answers")
        for (path, name), (line, column) in self._side_columns.items():
            if doubt := column.doubt():
                raise InputError(
                    f"{path}:{line}: the column `{name}` may be a member, as it {doubt}; "
                    "if it is one, give it another name, such as `model-1`, and otherwise remove it"
                )
        self._rename_lone_samples()
        self._trials = repeats if repeats and paths else self._trials_of_all()
        self.notes = list(notes)  # on the columns of cost, tokens or time that could not be read

    @property
    def members(self) -> dict[str, str | None]:
        """Each one's id, and the model whose sample it is, if it is one."""
        return {member: rows.sample_of for member, rows in self._rows.items()}

    @property
    def repeats(self) -> int | None:
        """How many trials of each item the sheets hold; None for one."""
        return self._trials if self._trials > 1 else None

    def sheets(self, members: Sequence[str]) -> dict[str, Replies]:
        """These members' replies to the repeated split, with an answer read from each raw text."""
        if not members:
            return {}
        self._check_complete(members)
        split, unread = self._split.repeated(self.repeats), list(map(self._unread, members))
        unscored = [each._replace(sheet=replace(each.sheet, score=None)) for each in unread]
        read = SheetReader(split, newest_reader()).read_again(unscored)
        sheets = [_with_scores(each, sheet.score) for each, (sheet, _) in zip(read, unread, strict=True)]
        wide = [(sheet, block.table) for sheet, _ in sheets if (block := self._rows[sheet.member].found_in).is_wide]
        gold = [answer for answer in self._gold for _ in range(self._trials)] if wide else []
        for sheet, table in wide:
            if why := why_not_a_member(sheet, table.header, split, gold):
                raise InputError(
                    f"{table.path}:{table.line}: the column `{sheet.member}` {why}; "
                    "remove it, or if it is a member, give the answers as rows of item, member and answer"
                )
        return dict(zip(members, sheets, strict=True))

    def _rename_lone_samples(self) -> None:
        samples = Counter(rows.sample_of for rows in self._rows.values())
        lone = {model for model, count in samples.items() if model and count == 1 and model not in self._rows}
        self._rows = {rows.sample_of if rows.sample_of in lone else name: rows for name, rows in self._rows.items()}
        for model in lone:
            self._rows[model].sample_of = None

    def _trials_of_all(self) -> int:
        if not self._later_trials:
            return 1
        counts = {member: rows.counts() for member, rows in self._rows.items()}
        fewest, *others = sorted(set().union(*counts.values()) - {0})
        if others:
            raise self._too_few(counts, "every member needs as many trials of every item")
        return fewest

    def _check_complete(self, members: Sequence[str]) -> None:
        short = {}
        for member in members:
            rows = self._rows[member]
            if self._trials == 1 and all(rows.replies):
                continue
            if missing := (counts := rows.counts()).count(0):
                more = f" or {missing - 1:,} more" if missing > 1 else ""
                raise InputError(
                    f"{rows.found_in.table.path}: `{member}` has no row for item "
                    f"`{self._split.items[counts.index(0)].id}`{more}; "
                    "add the answers that it gave, or use a split of only the items that every member was asked"
                )
            if min(counts) < self._trials:
                short[member] = counts
        if short:
            raise self._too_few(
                short, f"{self._trials:,} repeats are asked for, and no recorded answer may count twice"
            )

    def _too_few(self, counts: dict[str, list[int]], need: str) -> InputError:
        fewest, member = min((min(filter(None, numbers)), member) for member, numbers in counts.items())
        return InputError(
            f"{self._rows[member].found_in.table.path}: {need}, but {who_has_how_many(counts, list(self._positions))}; "
            f"add rows with a `trial` column, or pass --repeats {fewest} to take the first {fewest} of each"
        )

    def _unread(self, member: str) -> Replies:
        replies, table = self._rows[member].first(self._trials), self._rows[member].found_in.table
        distinct = set(replies)
        given = [name for name in COLUMNS if name == "answer" or set(map(attrgetter(name), distinct)) != {None}]
        columns = {name: list(map(attrgetter(name), replies)) for name in given}
        if sentinel := self._failures.sentinel_among(columns["answer"]):
            raise InputError(
                f"{table.path}: `{member}` gives `{sentinel}` on {columns['answer'].count(sentinel):,} items, and no "
                "gold is negative; blank it where it stands for no answer, and otherwise give it in a `text` column"
            )
        if any(reply.usage for reply in distinct):
            usages = [reply.usage or _NO_USAGE for reply in replies]
            columns |= {name: [usage[slot] for usage in usages] for slot, name in enumerate(USAGE)}
        sheet = Sheet(member=member, step=SOLO, **filled(columns))
        has_texts = any(reply.has_texts for reply in distinct)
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
        positions, read, line = self._positions, parser.read, 0
        is_number = self._split.scoring == "number"
        members: dict[str | tuple[str, str], _Rows] = {}  # by their cells, as typed
        try:
            for line, (item, name, answer, text, score, confidence, rating), details in block.rows:
                if (position := positions.get(item)) is None and (position := positions.get(item.strip())) is None:
                    raise ValueError(f"item `{item[:80]}` is not in the split; correct it, or remove the row")
                if is_number and not answer.isdigit():
                    block.table.check_number(answer, line)
                reply = read(position, answer, text, score, confidence, rating)
                # Millions of rows may have no details, and no row before them in their place.
                if not details and (rows := members.get(name)) and not (rows.trials or rows.replies[position]):
                    rows.replies[position] = reply
                    continue
                sample, trial, usage = details or ("", "", None)
                if (rows := members.get(key := (name, sample) if sample else name)) is None:
                    rows = members[key] = self._rows_of(name, sample, block)
                if usage:
                    reply = RecordedReply(*reply[:-1], usage)
                if (earlier := self._put(rows, position, trial, reply)) and not earlier.says_the_same(reply):
                    other = "row for" if earlier[:-1] == reply[:-1] else "answer to"
                    raise ValueError(
                        f"`{name.strip()}` already has another {other} item `{item}`; "
                        "keep one, or give each its own `trial` or `sample`"
                    )
        except ValueError as error:
            raise InputError(f"{block.table.path}:{line}: {error}") from None
        return line > 0

    def _put(self, rows: _Rows, position: int, trial: str, reply: RecordedReply) -> RecordedReply | None:
        """Returns the reply that had its place."""
        if rows.replies[position] if trial else position in rows.trials:
            item = self._split.items[position].id
            raise ValueError(f"item `{item}` has rows of this member with a `trial` and without; give each row one")
        if not trial:
            earlier, rows.replies[position] = rows.replies[position], reply
            return earlier
        if trials := rows.trials.setdefault(position, {}):
            self._later_trials += 1
            self._check_room(len(self._rows))
        earlier, trials[trial] = trials.get(trial), reply
        return earlier

    def _rows_of(self, name: str, sample: str, block: RowBlock) -> _Rows:
        if not (name := unicodedata.normalize("NFC", name.strip())):
            raise ValueError("the member's name is blank; fill it in")
        member, model = (f"{name}#{sample}", name) if sample else (name, None)
        if member not in self._rows:
            self._check_room(len(self._rows) + 1)
            self._rows[member] = _Rows(block, model, [None] * len(self._split.items))
        if self._rows[member].sample_of != model:
            raise ValueError(f"`{member}` is both a member's name and a sample of another; rename the member")
        return self._rows[member]

    def _check_room(self, members: int) -> None:
        if members * len(self._split.items) + self._later_trials > MAX_ANSWERS:
            raise ValueError(f"members times items pass the limit of {MAX_ANSWERS:,}; check the member column")


def _with_scores(replies: Replies, scores: list[float | None] | None) -> Replies:
    """A row that brings only a score lacks nothing, so it is no blank."""
    if not scores:
        return replies
    causes = zip(replies.sheet.column("why"), scores, strict=True)
    why = [None if cause == "blank" and score is not None else cause for cause, score in causes]
    return replies._replace(sheet=replace(replies.sheet, score=scores, why=why if any(why) else None))
