"""Checking that a program's recorded calls fit the plan. The program itself cannot be replayed."""

from swarmbench.errors import CheckFailedError
from swarmbench.evidence import DIED, Request, Sheet
from swarmbench.plan.plan import Plan


def check_relayed(plan: Plan, request: Request, sheet: Sheet) -> None:
    source = next(member for member in plan.sources if member.id == request.member)
    where = f"its evidence from `{request.member}` in step `{request.step}`"
    if source.runs_program != (sheet.relayed is not None):
        raise CheckFailedError(f"{where} must hold relayed calls if a program gave it, and none otherwise")
    reachable = {member.id for member in plan.members} if source == plan.outsider else {source.id}
    causes = sheet.column("why") if sheet.relayed else []
    for row, calls in enumerate(sheet.relayed or ()):
        down = request.questions[row].down if request.questions else ()
        if not calls and causes[row] not in DIED:
            raise CheckFailedError(f"{where} holds a run that made no call")
        if any(call.member not in reachable or bool(call.dropped) != (call.member in down) for call in calls):
            raise CheckFailedError(f"{where} holds a call that the plan's members and faults do not allow")
