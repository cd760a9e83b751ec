"""Who takes part in a run, gathered from the swarm file, the options, recorded answers and old artefacts."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from swarmbench.errors import InputError
from swarmbench.members.callees import MODEL_PREFIXES, check_settings, public_model
from swarmbench.plan.document import MisfitError, nearest
from swarmbench.plan.limits import MEMBERS
from swarmbench.plan.member import Member, MemberSpec
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.plan.swarm_file import SwarmFile
from swarmbench.protocols import AnyProtocol
from swarmbench.protocols.outsiders import External, Recorded
from swarmbench.runs.options import Options

# A MemberSpec names a model to call. A Member's replies exist already: recorded, or in an artefact.
Entrant = MemberSpec | Member


_REPEAT = "give the option once for each member"


@dataclass(frozen=True)
class Wishes:
    """All that has a say in a plan."""

    options: Options
    swarm: SwarmFile
    split: Split
    earlier: list[Plan]  # of the artefacts to reuse
    trials: int | None = None  # of each item, in the recorded answers

    @property
    def repeats(self) -> int | None:
        """Of each item: None if nothing says."""
        inherited = self.earlier[0].repeats if self.earlier else None
        return self.options.repeats or self.swarm.repeats or self.trials or inherited

    @property
    def folders(self) -> list[Path]:
        """Where the user's modules are looked for."""
        return [self.options.swarm.parent, Path.cwd()] if self.options.swarm else [Path.cwd()]

    @property
    def base(self) -> Plan | None:
        """With no member named, the plan itself comes from the first artefact."""
        return self.earlier[0] if self.earlier and not (self.swarm.members or self.options.models) else None


@dataclass(frozen=True)
class Membership:
    members: list[Entrant]
    baselines: list[Entrant]
    outsider: Member | None
    left_out: list[str]

    @property
    def everyone(self) -> list[Entrant]:
        return [*self.members, *self.baselines]

    @property
    def dialects(self) -> list[str | None]:
        """Those that the swarm speaks."""
        return [entry.dialect for entry in self.members]


def choose_members(wishes: Wishes, recorded: Mapping[str, str | None], protocol: AnyProtocol) -> Membership:
    """Who is in the swarm, who is a baseline, and who is left out.

    `recorded` are the members in --answers, each with the model whose sample it is, if it is one.
    """
    options, swarm, earlier = wishes.options, wishes.swarm, wishes.earlier
    known = {member.id: member for plan in reversed(earlier) for member in plan.sources if member.kind != "external"}
    known |= {name: Member(id=name, weight=1.0, sample_of=model) for name, model in recorded.items()}
    entrants: dict[str, Entrant] = {}
    for position, spec in enumerate(swarm.members or ()):
        try:
            _enter(spec, entrants, known, recorded)
        except InputError as error:
            raise MisfitError(["members", position], str(error)) from None
    for model in options.models:
        if any(f",{prefix}" in model.replace(" ", "") for prefix in MODEL_PREFIXES):
            raise InputError(f"-m {model}: names several models; {_REPEAT}")
        _enter(MemberSpec(model=model), entrants, known, recorded)
    inherited = bool(earlier) and not entrants
    for member in (member for plan in earlier for member in plan.everyone if inherited and member.id not in recorded):
        if member.identity() != known[member.id].identity():
            raise InputError(
                f"the artefacts have different members called `{member.id}`; reuse one, or name the members"
            )
    singles = [member.id for plan in earlier for member in plan.everyone] * inherited
    entrants |= {name: known[name] for name in (*singles, *recorded) if name not in entrants}

    outsider = None
    if isinstance(protocol, Recorded):
        if protocol.member not in known:
            problem = f"no recorded answers are those of `{protocol.member}`; {nearest(protocol.member, list(known))}"
            raise MisfitError(["protocol"], problem)
        outsider = known.pop(protocol.member)
        entrants.pop(outsider.id, None)

    baselines = [member.id for plan in earlier for member in plan.baselines] if inherited else []
    for name in (*(swarm.baselines or ()), *options.baselines):
        found = _seats(name, entrants)
        if name.startswith(MODEL_PREFIXES) and name not in entrants:  # a model's samples stay in the swarm
            found = [key for key, entrant in entrants.items() if entrant.model == name and "#" not in key][:1]
        if not (found or _seats(name, known) or name.startswith(MODEL_PREFIXES)):
            raise InputError(f"--baseline {name}: is neither a model nor a member; {nearest(name, list(entrants))}")
        spec = MemberSpec(model=name) if name.startswith(MODEL_PREFIXES) else MemberSpec(id=name)
        baselines += found or _enter(spec, entrants, known, recorded)

    kept: list[str] = []
    for name in (name for name in options.only or swarm.only or entrants if not (outsider and name == outsider.id)):
        if not (seats := _seats(name, entrants)):
            raise InputError(
                f"--only {name}: there is no such member; {_REPEAT if ',' in name else nearest(name, list(entrants))}"
            )
        kept += seats
    if isinstance(protocol, External) and not protocol.is_unseen:  # the swarm calls models, so a program is a rival
        baselines += [name for name in kept if entrants[name].kind in ("program", "url")]
    elif protocol.runs_elsewhere and set(kept) <= set(baselines):  # all are mere rivals, and a plan needs a member
        kept, baselines = baselines, []
    members = [name for name in entrants if name in kept and name not in baselines]
    seen = {*entrants, *known, *(name for plan in earlier for name in plan.left_out)}
    return Membership(
        members=[entrants[name] for name in members],
        baselines=[entrants[name] for name in dict.fromkeys(baselines)],
        outsider=outsider,
        left_out=sorted(seen - {*members, *baselines}),
    )


def _seats(name: str, entrants: Mapping[str, Entrant]) -> list[str]:
    """The member with this id, or else the samples of the model that has it."""
    numbered = re.compile(rf"{re.escape(name)}#\d+")
    seats = [
        seat
        for seat, entrant in entrants.items()
        if numbered.fullmatch(seat) or getattr(entrant, "sample_of", None) == name
    ]
    return [name] if name in entrants else seats


def _enter(
    spec: MemberSpec, entrants: dict[str, Entrant], known: dict[str, Member], recorded: Collection[str]
) -> list[str]:
    """Add an entry's seats, and return their ids."""
    name = spec.id or _free_name(spec, entrants)
    check_settings(replace(spec, id=name))
    MEMBERS.check(samples := spec.samples or 1)
    if spec.is_called:
        seats = [f"{name}#{number + 1}" for number in range(samples)] if samples > 1 else [name]
    elif not (seats := _seats(name, known)):
        raise InputError(f"`{name}` has no model and no recorded answers; give it a `model`, or pass --answers")
    for seat in seats:
        if seat in entrants or (spec.is_called and seat in recorded):
            raise InputError(f"two members have the id `{seat}`; give each its own")
        entrants[seat] = (
            replace(spec, id=seat, samples=None) if spec.is_called else replace(known[seat], weight=spec.weight or 1.0)
        )
    return seats


def _free_name(spec: MemberSpec, entrants: dict[str, Entrant]) -> str:
    if spec.kind in ("program", "url"):
        raise InputError("a program needs a name; give it an `id`")
    if not (model := public_model(spec)):
        raise InputError("a member needs a `model`, or the `id` of recorded answers; add one")
    names = (model if copy == 1 else f"{model}#{copy}" for copy in count(1))
    return next(name for name in names if name not in entrants)
