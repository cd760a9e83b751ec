"""Reading replies, and laying them out as sheets of evidence."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from operator import attrgetter
from string import ascii_uppercase as LETTERS  # noqa: N812

import msgspec
from msgspec.structs import replace

from swarmbench.calls import CUT_SHORT, DIED, FAILED, SCRIPT, SOLO, UNASKED, CallKey, Cause, Reply, Written
from swarmbench.evidence import (
    NO_TEXTS,
    REPLY_COLUMNS,
    Comparisons,
    Evidence,
    Replies,
    Sheet,
    Texts,
    abridge,
    filled,
    rows_with_texts,
)
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.reading import Reader
from swarmbench.scoring.referees import MARKING_STEPS, read_mark
from swarmbench.scoring.written import handed_in
from swarmbench.spool import Spool, Spooled

Reading = tuple[str | None, Cause | None]  # an answer, or why there is none

_DECIDED_BY_THE_CALL = (*CUT_SHORT, *DIED, FAILED, UNASKED)
_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(Texts).decode


class SheetReader:
    """Takes the answers from replies to one split."""

    def __init__(self, split: Split, reader: Reader) -> None:
        self._split, self._reader, self._spool = split, reader, Spool()
        self._stored_form = cache(self._find_stored_form)

    def read(self, step: str, position: int, text: str | None, cause: Cause | None, written: Written | None) -> Reading:
        if cause in _DECIDED_BY_THE_CALL:
            return None, cause
        if written is not None:
            said = self._reader.read(text or "", self._split.scoring, None)
            return abridge(handed_in(said, written, self._split.items[position]), self._spool), None
        if not text or text.isspace():
            return None, "unreadable" if cause == "unreadable" else "blank"
        if step == SCRIPT:
            return None, None
        if step in MARKING_STEPS:
            answer = read_mark(self._reader.without_reasoning(text) or "")
        else:
            answer = self._reader.read(text, self._split.scoring, self._split.items[position].choices)
        if answer is None:
            return None, "truncated" if self._reader.is_cut_off(text) else "unreadable"
        return abridge(answer, self._spool), None

    def read_again(self, sheets: Sequence[Replies]) -> list[Replies]:
        """The sheets, with each `answer` and `why` as this reader finds them. Texts are loaded once, in order."""
        readings: list[list[Reading]] = [[(None, None)] * len(sheet.answer) for sheet, _ in sheets]
        for number, row in rows_with_texts(sheets):
            readings[number][row] = self._read_row(sheets[number].sheet, row, sheets[number].texts(row))
        again = []
        for (sheet, load), found in zip(sheets, readings, strict=True):
            if not load:
                found = [self._read_row(sheet, row, NO_TEXTS) for row in range(len(found))]
            columns = filled({"answer": [answer for answer, _ in found], "why": [cause for _, cause in found]})
            again.append(Replies(replace(sheet, **{"why": None, **columns}), load))
        return again

    def _read_row(self, sheet: Sheet, row: int, texts: Texts) -> Reading:
        position = row if sheet.items is None else sheet.items[row]
        if sheet.score and sheet.score[row] is not None and texts.text is None and sheet.answer[row] is None:
            return None, None
        if texts.answer is not None:
            return self._find_stored_form(texts.answer, choices=0)
        if texts.text is None and (imported := sheet.answer[row]) is not None:
            return self._stored_form(imported, len(self._split.items[position].choices or ()))
        return self.read(sheet.step, position, texts.text, sheet.why[row] if sheet.why else None, texts.written)

    def _find_stored_form(self, answer: str, choices: int) -> Reading:
        """A stored choice is a letter, so only the number of choices matters, and answers seldom need a second look."""
        normal = self._reader.normalise(answer, self._split.scoring, LETTERS[:choices] or None)
        return normal and abridge(normal, self._spool), None


class Recorder:
    """A run's replies. They arrive in any order, and leave as evidence in a fixed one."""

    def __init__(self, plan: Plan, split: Split, reader: Reader, whole_sheets: dict[str, Replies]) -> None:
        """`whole_sheets` are the solo replies that exist already."""
        self._plan, self._reader = plan, reader
        self._read, self._spool = SheetReader(split, reader).read, Spool()
        self._solo = dict(whole_sheets)
        self._rows: dict[CallKey, tuple[Reply, Spooled]] = {}
        self._items, self._keeps_written = len(split.items), split.scoring == "checked"
        self._asked: Sequence[int] = ()
        self._unasked = Reply(why=UNASKED), self._spool.put(_encode(NO_TEXTS))

    def __contains__(self, key: CallKey) -> bool:
        return key in self._rows or (key.step == SOLO and key.member in self._solo)

    def __getitem__(self, key: CallKey) -> Reply:
        if key.step == SOLO and key.member in self._solo:
            return self._solo[key.member].reply(key.position)
        reply, spooled = self._rows[key]
        texts = _decode(spooled.read())
        return replace(reply, text=texts.text, relayed=texts.relayed, written=texts.written)

    def add(self, key: CallKey, reply: Reply) -> None:
        written = reply.written if self._keeps_written else None
        answer, why = self._read(key.step, key.position, reply.text, reply.why, written)
        spooled = self._spool.put(_encode(Texts(reply.text, reply.relayed, written=written)))
        self._rows[key] = replace(reply, answer=answer, why=why, text=None, relayed=None, written=None), spooled

    def solo(self, positions: Sequence[int]) -> dict[str, Replies]:
        """Every member's solo sheet. Call it only when no reply to these items is missing."""
        sheets = {}
        for member in self._plan.sources:
            if (replies := self._solo.get(member.id)) is None:
                keys = [CallKey(member.id, SOLO, position, None) for position in range(self._items)]
                replies = self._sheet(keys)
                if len(positions) == self._items:
                    self._solo[member.id] = replies
                    for key in keys:
                        del self._rows[key]
            sheets[member.id] = replies
        self._asked = positions
        return sheets

    def evidence(self, files: dict[str, dict[str, str]], comparisons: Comparisons | None) -> Evidence:
        """All that was recorded, once the last reply is in."""
        solo = [replies.only(self._asked) for replies in self.solo(self._asked).values()]
        later: dict[tuple[str, str], list[CallKey]] = defaultdict(list)
        for key in sorted(key for key in self._rows if key.step != SOLO):
            later[key.step, key.member].append(key)
        sheets = [*solo, *(self._sheet(later[each]) for each in sorted(later))]
        return Evidence(self._reader.revision, sheets, files, comparisons)

    def _sheet(self, keys: Sequence[CallKey]) -> Replies:
        replies, texts = zip(*(self._rows.get(key, self._unasked) for key in keys), strict=True)
        columns = {name: list(map(attrgetter(name), replies)) for name in REPLY_COLUMNS}
        if keys[0].step != SOLO:
            columns |= {"items": [key.position for key in keys], "asked": [key.asked for key in keys]}
        sheet = Sheet(member=keys[0].member, step=keys[0].step, **filled(columns))
        return Replies(sheet, lambda row: _decode(texts[row].read()))


def count_causes(sheet: Sheet, rows: Sequence[int]) -> dict[Cause, int]:
    causes = map(sheet.why.__getitem__, rows) if sheet.why else ()
    return dict(sorted(Counter(filter(None, causes)).items()))


def commonest_unreadable(sheets: Sequence[Replies], most: int = 3) -> list[tuple[str, int]]:
    """The ends of the replies that could not be read, since an answer belongs there, and their counts."""
    sheets = [replies for replies in sheets if "unreadable" in (replies.sheet.why or ())]
    ends: Counter[str] = Counter()
    for number, row in rows_with_texts(sheets):
        if sheets[number].sheet.column("why")[row] == "unreadable" and (text := sheets[number].texts(row).text):
            ends[end_of(text)] += 1
    return ends.most_common(most)


def end_of(text: str) -> str:
    return " ".join(text[-200:].split())[-60:]
