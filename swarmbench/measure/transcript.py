"""Every reply of a run. The same call is made only once, however many arms need it."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from swarmbench.arrays import Floats
from swarmbench.evidence import SOLO, Question, Request, Serve, Sheet
from swarmbench.measure import costs
from swarmbench.plan.limits import allowance_for
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.protocols.answers import AnswerBook
from swarmbench.protocols.seats import Heard
from swarmbench.reading import without_reasoning


class Call(NamedTuple):
    member: str
    step: str
    position: int
    question: Question


class Page:
    """A sheet, with its columns as arrays."""

    def __init__(self, members: Mapping[str, Member], sheet: Sheet, book: AnswerBook) -> None:
        self.member, self.sheet = members[sheet.member], sheet
        self.answers = book.codes(sheet.answer)
        for row, score in enumerate(sheet.score or ()):
            if score is not None:
                self.answers[row] = book.graded(score)
        self.confidence = costs.numbers(sheet, "confidence")
        if sheet.relayed is None:
            self.calls: Floats = np.broadcast_to(1.0, len(sheet.answer))
            self.cost = costs.recorded_cost(self.member, sheet)
        else:
            self.calls = np.array([len(self.reached(row)) for row in range(len(sheet.answer))], float)
            self.cost = costs.relayed_cost(members, sheet.relayed)

    def reached(self, row: int) -> list[str]:
        """The member behind each call that a program's run got through."""
        assert self.sheet.relayed
        return [call.member for call in self.sheet.relayed[row] if not call.dropped]

    def heard(self, row: int) -> Heard:
        sheet = self.sheet
        text = (sheet.text and sheet.text[row]) or (f"ANSWER: {sheet.answer[row]}" if sheet.answer[row] else "")
        public = (without_reasoning(text) or "").strip()
        cut_off = sheet.why is not None and sheet.why[row] in ("truncated", "refused")
        return Heard(public, int(self.answers[row]), float(self.confidence[row]), cut_off)


class Transcript:
    def __init__(self, plan: Plan, split: Split, serve: Serve) -> None:
        self.book = AnswerBook()
        self.allowance = allowance_for(split)
        self.sheets_served = 0
        self._serve = serve
        self._members = {member.id: member for member in plan.sources}
        self._made: dict[object, tuple[Page, int]] = {}
        pages = self._request([Request(name, SOLO, range(len(split.items))) for name in self._members])
        self.solo = dict(zip(self._members, pages, strict=True))

    def call(self, calls: Sequence[Call]) -> tuple[list[Heard], Floats]:
        """Each call's reply, and their costs."""
        made = self.find(calls)
        return [page.heard(row) for page, row in made], cost_of_rows(made)

    def find(self, calls: Sequence[Call]) -> list[tuple[Page, int]]:
        """The page and row of each call's reply. Those that are new are asked for."""
        keys = [
            (*call[:3], call.question.down, hashlib.sha256(call.question.prompt.encode()).digest()) for call in calls
        ]
        new: dict[tuple[str, str], dict[object, Call]] = defaultdict(dict)
        for key, call in zip(keys, calls, strict=True):
            if key not in self._made:
                new[call.member, call.step][key] = call
        requests = [
            Request(
                member, step, [call.position for call in batch.values()], [call.question for call in batch.values()]
            )
            for (member, step), batch in new.items()
        ]
        for batch, page in zip(new.values(), self._request(requests), strict=True):
            self._made |= {key: (page, row) for row, key in enumerate(batch)}
        return [self._made[key] for key in keys]

    def _request(self, requests: Sequence[Request]) -> list[Page]:
        self.sheets_served += len(requests)
        sheets = self._serve(requests)
        self.allowance.earn(sum(sum(map(len, filter(None, sheet.text or sheet.answer))) for sheet in sheets))
        return [Page(self._members, sheet, self.book) for sheet in sheets]


def cost_of_rows(rows: Sequence[tuple[Page, int]]) -> Floats:
    return np.array([page.cost[:, row] for page, row in rows]).reshape(len(rows), 2).T
