"""Settling a run's checker or grader. As with members, one that only an artefact names is never called."""

from pathlib import Path

from msgspec.structs import replace

from swarmbench.errors import InputError
from swarmbench.members.callees import Callee, check_settings, describe, pin
from swarmbench.plan.document import MisfitError
from swarmbench.plan.member import Member, MemberSpec
from swarmbench.plan.plan import Plan
from swarmbench.plan.price import Price
from swarmbench.runs.membership import Wishes
from swarmbench.scoring.referees import GRADING_PROMPT

_CHECKER, _GRADER = "(checker)", "(grader)"


def with_referee(wishes: Wishes, plan: Plan) -> tuple[Plan, Callee | None]:
    """The plan with its checker or grader, and that as a callee if the user named it. Nothing is imported."""
    checker, grader = _checker(wishes), _grader(wishes)
    if checker or grader:
        return replace(plan, checker=checker and checker.member, grader=grader and grader.member), checker or grader
    for earlier in (each for each in wishes.earlier if each.split == plan.split):
        return replace(plan, checker=earlier.checker, grader=earlier.grader), None
    return plan, None


def pin_referee(
    wishes: Wishes, plan: Plan, referee: Callee | None, *, calls_members: bool
) -> tuple[Plan, Callee | None]:
    """The plan with the grader's revision and price, and the referee if it may be called."""
    if plan.referee and not referee and calls_members:
        role = "checker" if plan.checker else "grader"
        raise InputError(f"new answers must be marked, and a {role} is never taken from an artefact; add --{role}")
    if referee and plan.grader:
        referee = pin(referee, wishes.folders)
        plan = replace(plan, grader=referee.member)
    return plan, None if wishes.options.offline else referee


def _checker(wishes: Wishes) -> Callee | None:
    options = wishes.options
    if (command := options.checker or wishes.swarm.checker) is None:
        return None
    from swarmbench.members.checker import find_checker

    if options.checker:
        script = find_checker(command, Path.cwd().resolve(), "in the current folder")
    else:
        script = find_checker(command, wishes.folders[0].resolve())
    model, free = f"checker/{' '.join(script.label.split())[:80]}".strip(), Price(input=0, output=0)
    member = Member(id=_CHECKER, model=model, revision=script.digest, weight=1.0, price=free)
    return Callee(member, MemberSpec(id=_CHECKER), checker=script)


def _grader(wishes: Wishes) -> Callee | None:
    spec = MemberSpec(model=wishes.options.grader) if wishes.options.grader else wishes.swarm.grader
    if spec is None:
        return None
    if not spec.model or spec.id or spec.weight:
        raise MisfitError(["grader"], "a grader has a `model` and its settings, but no `id` or `weight`")
    spec = replace(spec, id=_GRADER)
    check_settings(spec)
    return describe(spec, GRADING_PROMPT, wishes.split, needs_prose=True)
