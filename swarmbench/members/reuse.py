"""Replies from earlier artefacts, for the same member and the same question only."""

from collections.abc import Iterator, Sequence

from swarmbench.attest.verification import Verified
from swarmbench.evidence import Question, Reply, Request, Sheet
from swarmbench.measure.sheets import replies_in
from swarmbench.plan.member import Member
from swarmbench.plan.prompts import questions_of
from swarmbench.plan.split import Split


class EarlierReplies:
    def __init__(self, artefacts: Sequence[Verified], split: Split) -> None:
        self._artefacts = artefacts
        self._split = split
        self._asks_alike = [_asked(earlier.artefact.split) == _asked(split) for earlier in artefacts]

    def whole_sheet(self, member: Member, request: Request) -> Sheet | None:
        """The sheet of this very request, with its readings as they were recorded."""
        for position, earlier_request, sheet in self._exchanges(member, request.step):
            if self._asks_alike[position] and earlier_request == request:
                return sheet
        return None

    def replies(self, member: Member, request: Request, questions: Sequence[Question]) -> list[Reply | None]:
        known: dict[tuple[object, ...], Reply] = {}
        for position, earlier_request, sheet in self._exchanges(member, request.step):
            split = self._artefacts[position].artefact.split
            keys = _keys(split, earlier_request, questions_of(earlier_request, member, split))
            known = dict(zip(keys, replies_in(sheet), strict=True)) | known
        return list(map(known.get, _keys(self._split, request, questions))) if known else [None] * len(questions)

    def _exchanges(self, member: Member, step: str) -> Iterator[tuple[int, Request, Sheet]]:
        for position, earlier in enumerate(self._artefacts):
            if has_member(earlier, member):
                for request, sheet in earlier.exchanges:
                    if (request.member, request.step) == (member.id, step):
                        yield position, request, sheet


def has_member(earlier: Verified, member: Member) -> bool:
    return member.identity() in [other.identity() for other in earlier.artefact.plan.sources]


def _asked(split: Split) -> object:
    return split.scoring, [(item.id, item.prompt, item.choices) for item in split.items]


def _keys(split: Split, request: Request, questions: Sequence[Question]) -> Iterator[tuple[object, ...]]:
    for position, question in zip(request.items, questions, strict=True):
        yield split.items[position].id, tuple(question.terms()), *(question.choices or ())
