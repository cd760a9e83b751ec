"""The driver that `verify` uses: every reply comes from the evidence, and all of the evidence must be used."""

from collections.abc import Sequence

from swarmbench.calls import DIED, SOLO, UNASKED, Call, CallKey, Reply
from swarmbench.errors import CheckFailedError
from swarmbench.evidence import Evidence, Pair, Replies
from swarmbench.plan.plan import Plan
from swarmbench.play.costs import relayed_tokens
from swarmbench.play.driver import InTurn
from swarmbench.reading import READERS

Place = tuple[int, int]  # a sheet's number in the evidence, and a row of it


class Replay(InTurn):
    """It takes the sheets' shapes and readings as checked."""

    def __init__(self, plan: Plan, evidence: Evidence) -> None:
        self.reader = READERS[evidence.reader]
        self.evidence, self._plan = evidence, plan
        self._solo = {sheet.member: number for number, sheet in enumerate(evidence.sheets) if sheet.step == SOLO}
        self.places: dict[CallKey, Place] = {
            sheet.key(row): (number, row)
            for number, sheet in enumerate(evidence.sheets)
            for row in range(len(sheet.asked or ()))
        }
        self._used: set[Place] = set()
        self._items_asked = 0
        try:
            self.compared = evidence.comparisons.by_pair() if evidence.comparisons else {}
        except (IndexError, ValueError):
            raise CheckFailedError("the columns of its comparisons do not fit together") from None
        self._pairs_used: set[Pair] = set()

    async def solo(self, positions: Sequence[int]) -> dict[str, Replies]:
        self._items_asked = len(positions)
        return self.evidence.solo()

    async def replies(self, calls: Sequence[Call]) -> list[Reply]:
        return list(map(self._reply, calls))

    def code_for(self, script: Call) -> None:
        """Nothing that an artefact names is run."""

    def attest(self, script: Call, reply: Reply) -> None:
        raise NotImplementedError

    async def compare(self, pairs: Sequence[Pair]) -> list[bool | None]:
        if not all(pair in self.compared for pair in pairs):
            raise CheckFailedError("its evidence lacks a comparison of answers that its marks or votes need")
        self._pairs_used.update(pairs)
        return list(map(self.compared.__getitem__, pairs))

    def check_all_used(self) -> None:
        if len(self._pairs_used) < len(self.evidence.comparisons.same if self.evidence.comparisons else ()):
            raise CheckFailedError("it holds unused evidence, among its comparisons of answers")
        for number, sheet in enumerate(self.evidence.sheets):
            if sheet.step == SOLO and len(sheet.answer) - (sheet.why or []).count(UNASKED) > self._items_asked:
                raise CheckFailedError(f"it holds replies of `{sheet.member[:120]}` from beyond where its plan stops")
            if sheet.step != SOLO and any((number, row) not in self._used for row in range(len(sheet.answer))):
                raise CheckFailedError(f"it holds unused evidence, from {where(sheet.member, sheet.step)}")

    def locate(self, call: Call) -> Place | None:
        return (self._solo[call.member], call.position) if call.step == SOLO else self.places.get(call.key)

    def _reply(self, call: Call) -> Reply:
        if (place := self.locate(call)) is None:
            raise CheckFailedError(
                f"its evidence from {where(call.member, call.step)} is missing, "
                "or answers other questions than the protocol asks"
            )
        reply = self.evidence.replies[place[0]].reply(place[1])
        if call.step != SOLO:
            self._used.add(place)
            check_relayed(self._plan, call.member, call.step, reply, call.question.down)
        return reply


def check_relayed(plan: Plan, member: str, step: str, reply: Reply, down: Sequence[str] = ()) -> None:
    """A program cannot be replayed, but its recorded calls must fit the plan."""
    if reply.relayed is None:
        return
    is_outsider = plan.outsider is not None and member == plan.outsider.id
    is_model = any(each.id == member and each.solo_program for each in plan.everyone)
    reachable = {member} if is_model else {each.id for each in (plan.members if is_outsider else plan.everyone)}
    if not reply.relayed and reply.why not in DIED:
        raise CheckFailedError(f"its evidence from {where(member, step)} holds a run that made no call")
    by_role = bool(plan.roles)
    if any(
        call.member not in reachable
        or bool(call.dropped) != (not call.embedding and (call.role if by_role else call.member) in down)
        for call in reply.relayed
    ):
        raise CheckFailedError(
            f"its evidence from {where(member, step)} holds a call that the plan's members and faults do not allow"
        )
    if (reply.input_tokens, reply.output_tokens) not in ((None, None), relayed_tokens(reply.relayed)):
        raise CheckFailedError(f"its evidence from {where(member, step)} holds a run whose tokens are not its calls'")


def where(member: str, step: str) -> str:
    return f"`{member[:120]}` in step `{step[:120]}`"
