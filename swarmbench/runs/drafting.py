"""Settling each part of a plan. Options win over the swarm file, and the swarm file over an artefact's plan."""

from collections.abc import Sequence
from contextlib import suppress

from swarmbench.errors import InputError
from swarmbench.measure.methods import newest_method
from swarmbench.plan import external
from swarmbench.plan.document import nearest
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan, StopEarly
from swarmbench.plan.split import Split
from swarmbench.protocols import PROTOCOLS, AnyProtocol
from swarmbench.protocols.faults import FaultSchedule, FaultSpec
from swarmbench.protocols.outsiders import External
from swarmbench.protocols.own import PREFIX, Own
from swarmbench.protocols.rules import TODAYS_RULES, Rules
from swarmbench.reading import WHOLE_REPLY
from swarmbench.runs.membership import Membership, Wishes

DEFAULT_SEED = 1
_LONGEST_JOINED_NAME = 60


def choose_protocol(wishes: Wishes) -> AnyProtocol:
    name, configured = wishes.options.protocol, wishes.swarm.protocol or (wishes.base.protocol if wishes.base else None)
    if configured and name in (None, configured.name):
        return configured
    if name and name.startswith(PREFIX):
        return Own(name.removeprefix(PREFIX))
    if name is not None and name not in PROTOCOLS:
        raise InputError(f"--protocol {name}: there is no such protocol; {nearest(name, list(PROTOCOLS))}")
    return PROTOCOLS[name or "plurality"]()


def draft_plan(wishes: Wishes, membership: Membership, described: dict[str, Member], protocol: AnyProtocol) -> Plan:
    """`described` holds the members that were named by model. The plan is not checked yet."""
    options, swarm, base = wishes.options, wishes.swarm, wishes.base
    members, baselines = (
        [entry if isinstance(entry, Member) else described[str(entry.id)] for entry in side]
        for side in (membership.members, membership.baselines)
    )
    listed = [member.id for member in members]
    with suppress(ValueError, IndexError):  # the plan's own check says what is wrong
        protocol = protocol.resolve(listed)
    same_protocol = base if base and protocol == base.protocol else None
    default_seed = wishes.earlier[0].seed if wishes.earlier else DEFAULT_SEED
    had_control = bool(same_protocol and same_protocol.control)
    # A format 1 journal is found by its plan's digest, so a run that calls its members must keep that release's name.
    unnamed = "panel" if described or not options.answers else _named_after(sorted(listed))
    return Plan(
        method=newest_method(),
        name=options.name or swarm.name or (base.name if base else options.swarm.stem if options.swarm else unnamed),
        split=str(wishes.split.digest),
        seed=default_seed if options.seed is None else options.seed,
        members=members,
        baselines=baselines,
        outsider=external.as_member(protocol, members) if isinstance(protocol, External) else membership.outsider,
        left_out=membership.left_out,
        protocol=protocol,
        faults=_faults(swarm.faults, base, protocol, _targets(protocol, listed), wishes.split),
        budget=swarm.budget or (base.budget if base else None),
        gate=swarm.gate or (base.gate if base else None),
        control=options.control or (had_control if swarm.control is None else swarm.control),
        coached=same_protocol.coached if same_protocol else protocol.guides_members or protocol.has_custom_prompt(),
        exploratory=swarm.chosen_on == wishes.split.digest,
        rules=_rules(wishes, protocol),
        stop_early=_stop_early(wishes),
        repeats=None if wishes.repeats == 1 else wishes.repeats,
    )


def _stop_early(wishes: Wishes) -> StopEarly | None:
    options, swarm, inherited = wishes.options, wishes.swarm, wishes.base and wishes.base.stop_early
    margin = swarm.margin if options.margin is None else options.margin
    if options.stop_early or (inherited if swarm.stop_early is None else swarm.stop_early):
        return inherited if inherited and margin is None else StopEarly(margin or 0.0)
    if margin is not None:
        raise InputError("a margin has no effect unless the run may stop early; add --stop-early")
    return None


def _targets(protocol: AnyProtocol, listed: list[str]) -> list[str]:
    return list(protocol.roles) if isinstance(protocol, External) and protocol.roles else listed


def _named_after(members: Sequence[str]) -> str:
    joined = ", ".join(members)
    return (
        joined
        if len(joined) <= _LONGEST_JOINED_NAME or len(members) < 3
        else f"{members[0]} and {len(members) - 1} more"
    )


def _rules(wishes: Wishes, protocol: AnyProtocol) -> Rules | None:
    """A run that can make no call must ask what its artefact asked, if that was more than solo questions."""
    for earlier in wishes.earlier[:1] if wishes.base or wishes.options.offline else ():
        if earlier.protocol.name == protocol.name and (protocol.talks or earlier.control):
            return earlier.rules
    return TODAYS_RULES


def _faults(
    specs: Sequence[FaultSpec] | None, base: Plan | None, protocol: AnyProtocol, listed: list[str], split: Split
) -> list[FaultSchedule]:
    if specs is None and not protocol.last_round:
        return []
    if specs is None and base and not ((base.protocol.talks or base.outsider) and protocol != base.protocol):
        if set(base.targets) == set(listed):
            return base.faults
        specs = list(filter(None, (_for_other_members(schedule, listed) for schedule in base.faults)))
    if specs is None:
        costs_calls = protocol.talks or split.scoring in ("given", *WHOLE_REPLY)  # new answers would need marking
        specs = [FaultSpec("drop")] if costs_calls else [FaultSpec("drop"), FaultSpec("garble"), FaultSpec("collude")]
    return [spec.resolve(len(listed)) for spec in specs]


def _for_other_members(schedule: FaultSchedule, listed: list[str]) -> FaultSpec | None:
    """The same fault, at levels that suit their number."""
    targets = schedule.targets if isinstance(schedule.targets, str) else [t for t in schedule.targets if t in listed]
    return FaultSpec(schedule.kind, None, targets, schedule.round, schedule.delivery) if targets else None
