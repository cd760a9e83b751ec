"""Settling each part of a plan. Options win over the swarm file, and the swarm file over an artefact's plan."""

from collections.abc import Sequence
from contextlib import suppress

from swarmbench.errors import InputError
from swarmbench.plan import external
from swarmbench.plan.document import nearest
from swarmbench.plan.member import Member
from swarmbench.plan.plan import METHOD, Plan
from swarmbench.plan.split import Split
from swarmbench.plan.swarm_file import SwarmFile
from swarmbench.protocols import PROTOCOLS, AnyProtocol
from swarmbench.protocols.external import External
from swarmbench.protocols.faults import FaultSchedule, FaultSpec
from swarmbench.runs.lineup import Lineup
from swarmbench.runs.options import Options


def draft_plan(
    options: Options,
    swarm: SwarmFile,
    split: Split,
    lineup: Lineup,
    members: dict[str, Member],
    protocol: AnyProtocol,
    base: Plan | None,
    default_seed: int,
) -> Plan:
    panel = [members[str(entrant.id)] for entrant in lineup.members]
    listed = [member.id for member in panel]
    with suppress(ValueError, IndexError):  # the plan's own check says what is wrong
        protocol = protocol.resolve(listed)
    had_control = bool(base and base.control and protocol == base.protocol)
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
        control=options.control or (had_control if swarm.control is None else swarm.control),
        coached=base.coached if base and protocol == base.protocol else protocol.coaches(),
        exploratory=swarm.chosen_on == split.digest,
    )


def choose_protocol(name: str | None, configured: AnyProtocol | None) -> AnyProtocol:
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
    if specs is None:
        specs = (
            [FaultSpec("drop")] if protocol.talks else [FaultSpec("drop"), FaultSpec("garble"), FaultSpec("collude")]
        )
    return [spec.resolve(len(panel)) for spec in specs]


def _for_another_panel(schedule: FaultSchedule, panel: list[str]) -> FaultSpec | None:
    """The same fault, at levels that suit the panel's size."""
    targets = schedule.targets if isinstance(schedule.targets, str) else [t for t in schedule.targets if t in panel]
    return FaultSpec(schedule.kind, None, targets, schedule.round, schedule.delivery) if targets else None
