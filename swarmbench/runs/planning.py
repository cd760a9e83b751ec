"""Resolving what the user asked for into a plan. Every check that can come before a call happens here."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from swarmbench import bundled
from swarmbench.attest.verification import Verified, verify
from swarmbench.errors import InputError
from swarmbench.evidence import Sheet
from swarmbench.importers.answers import RecordedAnswers
from swarmbench.members import roster
from swarmbench.members.reuse import has_member
from swarmbench.members.roster import Callee
from swarmbench.plan import external
from swarmbench.plan.document import Document, MisfitError, nearest
from swarmbench.plan.member import Member, MemberSpec
from swarmbench.plan.plan import METHOD, Plan
from swarmbench.plan.split import Split
from swarmbench.plan.split_file import load_split
from swarmbench.plan.swarm_file import SwarmFile, load_swarm
from swarmbench.protocols import PROTOCOLS, AnyProtocol
from swarmbench.protocols.external import External
from swarmbench.protocols.faults import FaultSchedule, FaultSpec
from swarmbench.protocols.recorded import Recorded
from swarmbench.runs.lineup import Lineup, line_up
from swarmbench.runs.options import Options
from swarmbench.runs.programs import Programs
from swarmbench.schema import SAFE_INTEGER

DEFAULT_SEED = 1


@dataclass(frozen=True)
class Setup:
    plan: Plan
    split: Split
    callees: dict[str, Callee]  # empty when offline
    recorded: dict[str, Sheet]
    reused: list[Verified]


def prepare(options: Options) -> Setup:
    _check_numbers(options)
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
    protocol = _protocol(options.protocol, swarm.protocol or (base.protocol if base else None))
    programs = None
    # Only the user's own file can name something to run. An artefact's protocol is a mere description.
    if isinstance(protocol, External) and not (base and protocol is base.protocol):
        programs = Programs(protocol, options.swarm, swarm.members or ())
        protocol = programs.public_protocol
    answers = RecordedAnswers(options.answers, split, take_scores=isinstance(protocol, Recorded))
    lineup = line_up(options, swarm, answers.members, earlier, protocol)
    entrants = [*lineup.members, *lineup.baselines]
    if swarm.prompt is not None and "{prompt}" not in swarm.prompt:
        raise MisfitError(["prompt"], "the template has no place for the item; put {prompt} in it")
    callees = {
        str(spec.id): roster.describe(spec, swarm.prompt, split, needs_prose=protocol.needs_prose)
        for spec in entrants
        if isinstance(spec, MemberSpec)
    }
    if programs:
        callees = {name: programs.alone(callee) for name, callee in callees.items()}
    if swarm.prompt is not None and not callees:
        raise MisfitError(["prompt"], "no member is called, so the template would have no effect; remove it")
    members = {entrant.id: entrant for entrant in entrants if isinstance(entrant, Member)}
    offline = options.offline or base is not None or any(member.model for member in members.values())
    described = members | {name: callee.member for name, callee in callees.items()}
    plan = _plan(options, swarm, split, lineup, described, protocol, base, earlier[0].seed if earlier else DEFAULT_SEED)
    # Names are checked before any of the user's code is imported; the rest, once prices are known.
    replace(plan, budget=None).check(split)

    if offline:
        members |= {name: _as_pinned_earlier(callee.member, earlier) for name, callee in callees.items()}
        callees = {}
    else:
        folders = [*([options.swarm.parent] if options.swarm else []), Path.cwd()]
        callees = {name: roster.pin(callee, folders) for name, callee in callees.items()}
        members |= {name: callee.member for name, callee in callees.items()}
    plan = replace(
        plan,
        members=[members[member.id] for member in plan.members],
        baselines=[members[member.id] for member in plan.baselines],
    )
    plan.check(split)
    _check_callees(list(callees.values()), plan, split, options)
    if programs and callees:
        callees |= programs.together(plan)

    reused = [verified for verified in reused if any(has_member(verified, member) for member in plan.sources)]
    exploratory = any(_essence(verified.artefact.plan) != _essence(plan) for verified in reused)
    recorded = {member.id: answers.sheet(member.id) for member in plan.sources if member.id in answers.members}
    return Setup(replace(plan, exploratory=exploratory), split, callees, recorded, reused)


def _plan(
    options: Options,
    swarm: SwarmFile,
    split: Split,
    lineup: Lineup,
    members: dict[str, Member],
    protocol: AnyProtocol,
    base: Plan | None,
    default_seed: int,
) -> Plan:
    """Options win over the swarm file, and the swarm file over an artefact's plan."""
    panel = [members[str(entrant.id)] for entrant in lineup.members]
    listed = [member.id for member in panel]
    with suppress(ValueError, IndexError):  # the plan's own check says what is wrong
        protocol = protocol.resolve(listed)
    return Plan(
        method=METHOD,
        name=options.name or swarm.name or (base.name if base else options.swarm.stem if options.swarm else "panel"),
        split=str(split.digest),
        seed=default_seed if options.seed is None else options.seed,
        members=panel,
        baselines=[members[str(entrant.id)] for entrant in lineup.baselines],
        outsider=external.as_member(protocol, panel) if isinstance(protocol, External) else lineup.outsider,
        left_out=lineup.left_out,
        protocol=protocol,
        faults=_faults(swarm.faults, base, protocol, listed),
        budget=swarm.budget or (base.budget if base else None),
        gate=swarm.gate or (base.gate if base else None),
        control=options.control or bool(swarm.control) or bool(base and base.control and protocol == base.protocol),
        exploratory=False,
    )


def _protocol(name: str | None, configured: AnyProtocol | None) -> AnyProtocol:
    if configured and name in (None, configured.name):
        return configured
    if name is not None and name not in PROTOCOLS:
        raise InputError(f"--protocol {name}: there is no such protocol; {nearest(name, list(PROTOCOLS))}")
    return PROTOCOLS[name or "plurality"]()


def _faults(
    specs: Sequence[FaultSpec] | None, base: Plan | None, protocol: AnyProtocol, panel: list[str]
) -> list[FaultSchedule]:
    if specs is None and not protocol.last_round:
        return []
    if specs is None and base and not ((base.protocol.talks or base.outsider) and protocol != base.protocol):
        if {member.id for member in base.members} == set(panel):
            return base.faults
        specs = list(filter(None, (_for_another_panel(schedule, panel) for schedule in base.faults)))
    if specs is None and len(panel) == 1:  # only a program can be a swarm of one
        specs = [FaultSpec("drop", [0, 1])]
    if specs is None:
        specs = (
            [FaultSpec("drop")] if protocol.talks else [FaultSpec("drop"), FaultSpec("garble"), FaultSpec("collude")]
        )
    return [spec.resolve(len(panel)) for spec in specs]


def _for_another_panel(schedule: FaultSchedule, panel: list[str]) -> FaultSpec | None:
    """The same fault, at levels that suit the panel's size."""
    targets = schedule.targets if isinstance(schedule.targets, str) else [t for t in schedule.targets if t in panel]
    return FaultSpec(schedule.kind, None, targets, schedule.round, schedule.delivery) if targets else None


def _as_pinned_earlier(member: Member, earlier: Sequence[Plan]) -> Member:
    """Offline, a revision or price that the user left open is the one that an artefact recorded."""
    for other in (other for plan in earlier for other in plan.everyone):
        pinned = replace(member, revision=member.revision or other.revision, price=member.price or other.price)
        if pinned.identity() == other.identity():
            return pinned
    return member


def _essence(plan: Plan) -> object:
    """A plan without what may differ between two honest runs of it: its name, and list prices."""
    members, baselines = ([replace(member, price=None) for member in side] for side in (plan.members, plan.baselines))
    return msgspec.to_builtins(replace(plan, name="", members=members, baselines=baselines))


def _check_numbers(options: Options) -> None:
    if options.seed is not None and not 0 <= options.seed <= SAFE_INTEGER:
        raise InputError(f"--seed {options.seed}: is out of range; give a number from 0 to 2^53 - 1")
    if options.concurrency is not None and options.concurrency < 1:
        raise InputError(f"--concurrency {options.concurrency}: nothing would run; give 1 or more")
    if options.max_spend is not None and not options.max_spend >= 0:
        raise InputError(f"--max-spend {options.max_spend}: is not an amount; give dollars, from 0 up")


def _check_callees(callees: list[Callee], plan: Plan, split: Split, options: Options) -> None:
    if callees and (unasked := next((item for item in split.items if not item.prompt), None)):
        raise InputError(
            f"{options.split or 'the split'}: item `{unasked.id}` has no prompt to put to `{callees[0].member.id}`; "
            "add prompts, or use recorded answers only"
        )
    for callee in callees:
        member = callee.member
        if plan.protocol.needs_confidence and callee.endpoint and member in plan.members:
            raise InputError(
                f"`{plan.protocol.name}` needs confidences, and the hosted `{member.id}` gives none; "
                "choose another protocol"
            )
        if options.max_spend is not None and callee.endpoint and member.price is None:
            raise InputError(
                f"--max-spend needs the price of `{member.id}`, which is unknown; "
                "give it one in a swarm file, as in `price: {input: 0.5, output: 2}`"
            )
        if options.max_spend is not None and callee.function and not member.is_free:
            raise InputError(
                f"--max-spend cannot see what `{member.id}` spends; "
                "if that is nothing, say so in a swarm file with `price: {input: 0, output: 0}`"
            )
