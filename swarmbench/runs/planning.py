"""Resolving what the user asked for into a plan. Every check that can come before a call happens here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from swarmbench import bundled
from swarmbench.attest.verification import Verified, verify
from swarmbench.errors import InputError
from swarmbench.evidence import Sheet
from swarmbench.importers.answers import RecordedAnswers
from swarmbench.members import roster
from swarmbench.members.reuse import has_member
from swarmbench.members.roster import Callee
from swarmbench.plan.document import Document, MisfitError
from swarmbench.plan.member import Member, MemberSpec
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.plan.split_file import load_split
from swarmbench.plan.swarm_file import SwarmFile, load_swarm
from swarmbench.protocols import AnyProtocol
from swarmbench.protocols.external import External
from swarmbench.protocols.recorded import Recorded
from swarmbench.runs.drafting import choose_protocol, draft_plan
from swarmbench.runs.lineup import Entrant, line_up
from swarmbench.runs.options import Options
from swarmbench.runs.programs import Programs
from swarmbench.runs.vetting import check_budget, check_callees, check_numbers, check_recorded_once

DEFAULT_SEED = 1


@dataclass(frozen=True)
class Setup:
    plan: Plan
    split: Split
    callees: dict[str, Callee]  # empty when offline
    recorded: dict[str, Sheet]
    reused: list[Verified]


def prepare(options: Options) -> Setup:
    check_numbers(options)
    reused = list(map(verify, [bundled.EXAMPLE_ARTEFACT] if options.wants_example else options.reuse))
    if not (options.split or reused):
        raise InputError("no split is given; name one, as in `swarmbench run everyday -m MODEL -m MODEL`")
    split = load_split(bundled.find_split(options.split)) if options.split else reused[0].artefact.split
    document: Document | None = None
    swarm = SwarmFile()
    if options.swarm:
        swarm, document = load_swarm(options.swarm)
    try:
        return _prepare(options, swarm, split, reused)
    except MisfitError as misfit:
        if document and misfit.location and getattr(swarm, str(misfit.location[0])) is not None:
            raise document.error(misfit.location, str(misfit)) from None
        raise InputError(str(misfit)) from None


def _prepare(options: Options, swarm: SwarmFile, split: Split, reused: list[Verified]) -> Setup:
    earlier = [verified.artefact.plan for verified in reused]
    # With no member named, the plan itself comes from the artefact.
    base = earlier[0] if earlier and not (swarm.members or options.models) else None
    protocol = choose_protocol(options.protocol, swarm.protocol or (base.protocol if base else None))
    programs = None
    # Only the user's own file can name something to run. An artefact's protocol is a mere description.
    if isinstance(protocol, External) and not (base and protocol is base.protocol):
        programs = Programs(protocol, options.swarm, swarm.members or ())
        protocol = programs.public_protocol
    answers = RecordedAnswers(options.answers, split, take_scores=isinstance(protocol, Recorded), keep=str)
    lineup = line_up(options, swarm, answers.members, earlier, protocol)
    entrants = [*lineup.members, *lineup.baselines]
    callees = _describe(entrants, swarm.prompt, split, protocol)
    if programs:
        callees = {name: programs.alone(callee) for name, callee in callees.items()}
    members = {entrant.id: entrant for entrant in entrants if isinstance(entrant, Member)}
    offline = options.offline or base is not None or any(member.model for member in members.values())
    described = members | {name: callee.member for name, callee in callees.items()}
    plan = draft_plan(
        options, swarm, split, lineup, described, protocol, base, earlier[0].seed if earlier else DEFAULT_SEED
    )
    # Names are checked before any of the user's code is imported; the rest, once prices are known.
    replace(plan, budget=None).check(split)

    if offline:
        pinned, callees = {name: _as_pinned_earlier(callee.member, earlier) for name, callee in callees.items()}, {}
    else:
        folders = [*([options.swarm.parent] if options.swarm else []), Path.cwd()]
        callees = {name: roster.pin(callee, folders) for name, callee in callees.items()}
        pinned = {name: callee.member for name, callee in callees.items()}
    plan = _with_members(plan, pinned)
    plan.check(split)
    check_callees(list(callees.values()), plan, split, options)
    check_budget(plan, [str(entrant.id) for entrant in lineup.members if not entrant.max_tokens])
    if programs and callees:
        callees |= programs.together(plan)
    return _with_known_replies(plan, split, callees, answers, reused)


def _with_members(plan: Plan, pinned: dict[str, Member]) -> Plan:
    members, baselines = ([pinned.get(each.id, each) for each in side] for side in (plan.members, plan.baselines))
    return replace(plan, members=members, baselines=baselines)


def _with_known_replies(
    plan: Plan, split: Split, callees: dict[str, Callee], answers: RecordedAnswers[str], reused: list[Verified]
) -> Setup:
    check_recorded_once(reused, plan, answers.members)
    reused = [verified for verified in reused if any(has_member(verified, member) for member in plan.sources)]
    before = [verified.artefact.plan for verified in reused]
    exploratory = plan.exploratory or any(other.exploratory or plan.changes_from(other) for other in before)
    recorded = {member.id: answers.sheet(member.id) for member in plan.sources if member.id in answers.members}
    return Setup(replace(plan, exploratory=exploratory), split, callees, recorded, reused)


def _describe(entrants: list[Entrant], template: str | None, split: Split, protocol: AnyProtocol) -> dict[str, Callee]:
    specs = [entrant for entrant in entrants if isinstance(entrant, MemberSpec)]
    if template is not None and "{prompt}" not in template:
        raise MisfitError(["prompt"], "the template has no place for the item; put {prompt} in it")
    if template is not None and not specs:
        raise MisfitError(["prompt"], "no member is called, so the template would have no effect; remove it")
    return {str(spec.id): roster.describe(spec, template, split, needs_prose=protocol.needs_prose) for spec in specs}


def _as_pinned_earlier(member: Member, earlier: Sequence[Plan]) -> Member:
    """Offline, a revision or price that the user left open is the one that an artefact recorded."""
    for other in (other for plan in earlier for other in plan.everyone):
        pinned = replace(member, revision=member.revision or other.revision, price=member.price or other.price)
        if pinned.identity() == other.identity():
            return pinned
    return member
