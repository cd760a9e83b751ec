"""Opening format 1, which is no longer written. This file is frozen, and nothing new builds on it.

Its texts are columns of its sheets. One step may have several sheets, in the order in which arms first needed
them, and each has a single digest of all its questions.
"""

from collections import defaultdict, deque
from typing import Any, Literal

import msgspec

from swarmbench import canonical
from swarmbench.attest.artefact import Artefact, Opened, StoredTrace
from swarmbench.calls import SOLO, Call, Cause, Relayed
from swarmbench.errors import CheckFailedError
from swarmbench.evidence import Evidence, Replies, Sheet, Texts, short_form
from swarmbench.measure.report import Report
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play.replay import Place, Replay, where
from swarmbench.schema import Count, Fraction, Record, SparseRecord


class Format1Sheet(SparseRecord, frozen=True, kw_only=True):
    member: str
    step: str
    items: list[Count] | None = None
    asked: str | None = None
    reader: Literal[1]  # no other wrote this format
    answer: list[str | None]
    why: list[Cause | None] | None = None
    text: list[str | None] | None = None
    score: list[Fraction | None] | None = None
    unread_text: list[str | None] | None = None
    confidence: list[Fraction | None] | None = None
    input_tokens: list[Count | None] | None = None
    output_tokens: list[Count | None] | None = None
    cache_read_tokens: list[Count | None] | None = None
    cache_write_tokens: list[Count | None] | None = None
    finish: list[str | None] | None = None
    served_by: list[str | None] | None = None
    relayed: list[list[Relayed]] | None = None


class Format1Evidence(Record, frozen=True):
    sheets: list[Format1Sheet]
    traces: list[StoredTrace]


class Format1Blocks(Record, frozen=True):
    report: Report
    plan: Plan
    split: Split
    evidence: Format1Evidence


def open_blocks(document: dict[str, Any]) -> Opened:
    blocks = msgspec.convert(document, Format1Blocks)
    sheets = blocks.evidence.sheets

    class ReplayInOrder(_ReplayInOrder):
        digests = [sheet.asked for sheet in sheets]

    artefact = Artefact(blocks.report, blocks.plan, blocks.split, Evidence(1, list(map(_replies, sheets))))
    characters = sum(sum(map(len, filter(None, sheet.text or sheet.answer))) for sheet in sheets)
    return Opened(
        artefact, list(filter(None, map(_without_empty_entries, blocks.evidence.traces))), characters, ReplayInOrder
    )


def _replies(sheet: Format1Sheet) -> Replies:
    rows, columns = len(sheet.answer), msgspec.structs.asdict(sheet)
    long = {name: columns.pop(name) for name in ("text", "relayed", "unread_text")}
    if any(cells is not None and len(cells) != rows for cells in long.values()):
        raise CheckFailedError(f"its evidence from {where(sheet.member, sheet.step)} has columns of unequal length")
    answers = [answer and short_form(answer) for answer in sheet.answer]

    def load(row: int) -> Texts:
        cells = {name: column[row] for name, column in long.items() if column}
        is_imported_and_long = cells.get("text") is None and answers[row] != sheet.answer[row]
        return Texts(**cells, answer=sheet.answer[row] if is_imported_and_long else None)

    del columns["reader"]
    # The replay finds out each row's question.
    columns |= {"answer": answers, "asked": None if sheet.asked is None else [""] * rows}
    return Replies(Sheet(**columns), load if any(long.values()) or answers != sheet.answer else None)


def _without_empty_entries(trace: StoredTrace) -> StoredTrace | None:
    kept = [(item, entry) for item, entry in zip(trace.items, trace.entries, strict=False) if entry]
    if len(trace.items) != len(trace.entries):
        return trace
    return (
        StoredTrace(trace.arm, trace.step, [item for item, _ in kept], [entry for _, entry in kept]) if kept else None
    )


class _ReplayInOrder(Replay):
    """A new call gets the next row for its member, step and item. The digests then show that it was the right one."""

    digests: list[str | None]

    def __init__(self, plan: Plan, evidence: Evidence) -> None:
        super().__init__(plan, evidence)
        self._unclaimed: dict[tuple[str, str, int], deque[Place]] = defaultdict(deque)
        self._terms: dict[Place, list[Any]] = {}
        for number, sheet in enumerate(evidence.sheets):
            for row, position in enumerate(sheet.items or ()):
                self._unclaimed[sheet.member, sheet.step, position].append((number, row))

    def locate(self, call: Call) -> Place | None:
        place = super().locate(call)
        if place is None and (unclaimed := self._unclaimed.get((call.member, call.step, call.position))):
            number, row = place = self.places[call.key] = unclaimed.popleft()
            asked = self.evidence.replies[number].sheet.asked
            assert asked
            asked[row], self._terms[place] = str(call.key.asked), call.question.terms()
        return place

    def check_all_used(self) -> None:
        super().check_all_used()
        for number, sheet in enumerate(self.evidence.sheets):
            if sheet.step == SOLO:
                continue
            if canonical.digest([self._terms[number, row] for row in range(len(sheet.answer))]) != self.digests[number]:
                problem = "answers other questions than the protocol asks"
                raise CheckFailedError(f"its evidence from {where(sheet.member, sheet.step)} {problem}")
