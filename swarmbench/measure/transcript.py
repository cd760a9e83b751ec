"""Every reply of a run. The same call is made only once, however many arms need it."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swarmbench.arrays import Floats
from swarmbench.evidence import SOLO, Question, Request, Serve, Sheet
from swarmbench.measure import costs
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.protocols.answers import AnswerBook
from swarmbench.protocols.seats import Heard


class Call(NamedTuple):
    member: str
    step: str
    position: int
    question: Question


class Page:
    """A sheet, with its columns as arrays."""

    def __init__(self, member: Member, sheet: Sheet, book: AnswerBook) -> None:
        self.member, self.sheet = member, sheet
        self.answers = book.codes(sheet.answer)
        for row, score in enumerate(sheet.score or ()):
            if score is not None:
                self.answers[row] = book.graded(score)
        self.confidence = costs.numbers(sheet, "confidence")
        self.cost = costs.recorded_cost(member, sheet)

    def heard(self, row: int) -> Heard:
        sheet = self.sheet
        text = (sheet.text and sheet.text[row]) or (f"ANSWER: {sheet.answer[row]}" if sheet.answer[row] else "")
        public = text.rpartition("</think>")[2].partition("<think>")[0].strip()
        cut_off = sheet.why is not None and sheet.why[row] in ("truncated", "refused")
        return Heard(public, int(self.answers[row]), float(self.confidence[row]), cut_off)


class Transcript:
    def __init__(self, plan: Plan, split: Split, serve: Serve) -> None:
        self.book = AnswerBook()
        self._serve = serve
        self._members = {member.id: member for member in plan.sources}
        self._made: dict[object, tuple[Page, int]] = {}
        pages = self._request([Request(name, SOLO, range(len(split.items))) for name in self._members])
        self.solo = dict(zip(self._members, pages, strict=True))

    def call(self, calls: Sequence[Call]) -> tuple[list[Heard], Floats]:
        """Each call's reply, and their costs."""
        keys = [(*call[:3], hashlib.sha256(call.question.prompt.encode()).digest()) for call in calls]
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
        made = [self._made[key] for key in keys]
        cost = np.array([page.cost[:, row] for page, row in made]).reshape(len(made), 2).T
        return [page.heard(row) for page, row in made], cost

    def _request(self, requests: Sequence[Request]) -> list[Page]:
        return [Page(self._members[sheet.member], sheet, self.book) for sheet in self._serve(requests)]
