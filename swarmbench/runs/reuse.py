"""Replies from the artefacts that `--reuse` names: for the same member, the same code and the same question only."""

from collections.abc import Collection, Mapping, Sequence

import msgspec

from swarmbench.attest.verification import Verified
from swarmbench.calls import SCRIPT, SOLO, UNASKED, Call, Reply
from swarmbench.errors import InputError
from swarmbench.evidence import Replies, rows_with_texts
from swarmbench.members.callees import Callee
from swarmbench.members.redaction import Redactor
from swarmbench.plan.plan import Plan
from swarmbench.plan.prompts import solo_call
from swarmbench.plan.split import Split
from swarmbench.play.replay import Replay
from swarmbench.play.sheets import SheetReader
from swarmbench.reading import Reader
from swarmbench.scoring.referees import MARKING_STEPS


class Reusable:
    """One artefact, and those of a plan's members whose replies in it still stand."""

    def __init__(self, verified: Verified, plan: Plan, callees: Mapping[str, Callee]) -> None:
        self.verified, artefact = verified, verified.artefact
        theirs = [member.identity() for member in artefact.plan.parties]
        same = {member.id: member for member in plan.parties if member.identity() in theirs}
        if plan.checker and not artefact.plan.checker:  # what its programs wrote was not kept
            same = {name: member for name, member in same.items() if not member.runs_program}
        self.files = artefact.evidence.files
        self.stale = [name for name in same if name in callees and not callees[name].is_unchanged(self.files.get(name))]
        self.members = {name: member for name, member in same.items() if name not in self.stale}
        self._split, self._evidence = artefact.split, Replay(artefact.plan, artefact.evidence)
        self._repeats, their_repeats = plan.repeats or 1, artefact.plan.repeats or 1
        self._positions = {(item.id, place % their_repeats): place for place, item in enumerate(artefact.split.items)}

    def check_no_secret(self) -> None:
        """Hiding one now would change the prompts that quoted it, and so lose their replies."""
        redactor, sheets = Redactor([]), self.verified.artefact.evidence.replies
        sheets = [replies for replies in sheets if replies.sheet.member in self.members]
        for number, row in rows_with_texts(sheets):
            if secret := redactor.find(msgspec.json.encode(sheets[number].texts(row))):
                raise InputError(
                    f"{self.verified.path}: a reply of `{sheets[number].sheet.member}` holds {secret}, which the new "
                    "artefact would publish too; replace that secret, and then reuse the file"
                )

    def whole_sheets(self, split: Split, reader: Reader) -> dict[str, Replies]:
        """The members' solo sheets, if the split asks just what the artefact's did."""
        if _asked(split) != _asked(self._split):
            return {}
        evidence = self._evidence.evidence
        sheets = [replies for member, replies in evidence.solo().items() if member in self.members]
        if evidence.reader != reader.revision:
            sheets = SheetReader(split, reader).read_again(sheets)
        return {replies.sheet.member: replies for replies in sheets}

    def find(self, call: Call) -> Reply | None:
        position = self._positions.get((call.item, call.position % self._repeats))
        if call.member not in self.members or position is None:
            return None
        item, question = self._split.items[position], call.question
        if item.choices != question.choices and call.step not in (SCRIPT, *MARKING_STEPS):
            return None
        if call.step == SOLO and solo_call(self.members[call.member], self._split, position).question != question:
            return None
        place = self._evidence.locate(Call(call.member, call.step, call.item, position, question))
        reply = place and self._evidence.evidence.replies[place[0]].reply(place[1])
        return reply if reply and reply.why != UNASKED else None


def check_recorded_once(reused: Sequence[Verified], plan: Plan, given_anew: Collection[str]) -> None:
    """Recorded members have no settings to tell them apart, so only their answers can show a clash of ids."""
    for member in (member.id for member in plan.sources if not member.model and member.id not in given_anew):
        sheets = [solo[member].sheet for earlier in reused if member in (solo := earlier.artefact.evidence.solo())]
        if any(sheet != sheets[0] for sheet in sheets):
            raise InputError(f"the artefacts have different members called `{member}`; reuse one of them")


def _asked(split: Split) -> object:
    return split.scoring, [(item.id, item.prompt, item.choices, item.files) for item in split.items]
