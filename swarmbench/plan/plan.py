"""The plan: everything but the split and the replies that a report depends on."""

from msgspec.structs import asdict, replace

from swarmbench.plan import external, limits
from swarmbench.plan.document import MisfitError, nearest
from swarmbench.plan.member import Member
from swarmbench.plan.register import check_name
from swarmbench.plan.split import Split
from swarmbench.protocols import AnyProtocol
from swarmbench.protocols.budget import Budget, Gate
from swarmbench.protocols.faults import FaultSchedule
from swarmbench.protocols.outsiders import External, Recorded
from swarmbench.protocols.own import Own
from swarmbench.protocols.rules import Rules
from swarmbench.schema import Count, Fraction, PositiveCount, Record


class StopEarly(Record, frozen=True):
    margin: Fraction  # a gain that is ruled out ends the run too


class InStudy(Record, frozen=True):
    """What a cell knows of its study: enough to give the study's figures when it is shown by itself."""

    digest: str  # of the declaration
    swarms: PositiveCount
    splits: PositiveCount
    held_out: Fraction  # the largest share of this split on which any of the swarms learns

    @property
    def cells(self) -> int:
        return self.swarms * self.splits


class Plan(Record, frozen=True, omit_defaults=True):
    """What a run is to do, with every default filled in. Its digest can be announced before any call."""

    method: PositiveCount
    name: str
    split: str  # its digest
    seed: Count
    members: list[Member]
    baselines: list[Member]  # measured alone, outside the swarm
    outsider: Member | None  # the swarm itself, where it ran elsewhere and only its answers are known
    left_out: list[str]
    protocol: AnyProtocol
    faults: list[FaultSchedule]
    budget: Budget | None
    gate: Gate | None
    control: bool
    coached: bool  # its prompts tell members how to think; kept, since that turns on default prompts, which may change
    exploratory: bool  # chosen after seeing replies to this split
    rules: Rules | None = None
    late_baselines: list[str] | None = None  # added after the control or the stop, on which they must have no effect
    checker: Member | None = None  # under `checked`; its `revision` is the digest of its code
    grader: Member | None = None  # under `graded`
    repeats: PositiveCount | None = None  # of every item, in every arm; absent for one
    stop_early: StopEarly | None = None
    study: InStudy | None = None

    @property
    def unmeasured(self) -> float:
        """The share of the split that is held out, by this swarm or by another in its study."""
        return max(self.protocol.held_out, self.study.held_out if self.study else 0)

    @property
    def played_by(self) -> Rules:
        return self.rules or Rules()

    @property
    def everyone(self) -> list[Member]:
        return [*self.members, *self.baselines]

    @property
    def rivals(self) -> dict[str, list[Member]]:
        """What the swarm is held against, by name: each member or baseline, with one model's samples as one."""
        groups: dict[object, list[Member]] = {}
        for member in self.everyone:
            is_pooled = self.played_by.pools_samples and member.id not in (self.late_baselines or ())
            groups.setdefault(member.sameness if is_pooled else member.id, []).append(member)
        ids = {member.id for member in self.sources}
        named: dict[str, list[Member]] = {}
        for seats in groups.values():
            first = min(seat.id for seat in seats)
            model = first.rpartition("#")[0] if len(seats) > 1 else ""
            is_free = model not in ids and model not in named and all(seat.id.startswith(f"{model}#") for seat in seats)
            named[model if model and is_free else first] = seats
        return named

    @property
    def roles(self) -> list[str]:
        """Those that a program declares."""
        return sorted(self.protocol.roles or ()) if isinstance(self.protocol, External) else []

    @property
    def targets(self) -> list[str]:
        """What faults strike, in order."""
        return self.roles or sorted(member.id for member in self.members)

    @property
    def sources(self) -> list[Member]:
        """All who answer the items."""
        return [*self.everyone, *filter(None, [self.outsider])]

    @property
    def referee(self) -> Member | None:
        return self.checker or self.grader

    @property
    def author(self) -> Member | None:
        """A user's protocol, as the one who gives the scripts. They depend on all that it meets."""
        if not isinstance(protocol := self.protocol, Own):
            return None
        revision = external.revision([protocol, self.budget, self.seed], self.members)
        return Member(id="(protocol)", model=f"protocol/{protocol.function}", revision=revision, weight=1.0)

    @property
    def parties(self) -> list[Member]:
        """All whose replies are in the evidence."""
        return [*self.sources, *filter(None, [self.author, self.referee])]

    @property
    def passes(self) -> int:
        """The swarm goes over the split once, and again for each fault level, even if it makes no new call."""
        return 1 + sum(len(schedule.counts[1:]) for schedule in self.faults)

    def changes_from(self, other: "Plan") -> list[str]:
        """The parts that differ, leaving aside labels, list prices, its study, and a release's method and rules."""

        def design(plan: Plan) -> dict[str, object]:
            members = [replace(member, price=None) for member in plan.members]
            baselines = [replace(member, price=None) for member in plan.baselines]
            bare = replace(plan, members=members, baselines=baselines, grader=plan.grader and plan.grader.identity())
            bare = replace(bare, method=0, rules=None, late_baselines=None, study=None)
            return asdict(replace(bare, name="", exploratory=False))

        ours, theirs = design(self), design(other)
        return [part for part in ours if ours[part] != theirs[part]]

    def only_adds_rivals_to(self, other: "Plan") -> bool:
        """Whether it is that plan with a control or more baselines, which can only make a benefit harder to show."""
        identities = [member.identity() for member in self.baselines]
        return (
            set(self.changes_from(other)) <= {"control", "baselines", "left_out"}
            and self.control >= other.control
            and all(member.identity() in identities for member in other.baselines)
            and set(self.left_out) <= set(other.left_out)
        )

    def check(self, split: Split) -> None:
        """Raise MisfitError or LimitError unless the plan can be carried out. Both `run` and `verify` ask."""
        split = split.once()
        limits.check(self, split)
        check_name("split", split.name)
        check_name("swarm", self.name, ["name"])
        ids = [member.id for member in (*self.sources, *filter(None, [self.author]))]
        for member_id in ids:
            check_name("member", member_id, ["members"])
            if ids.count(member_id) > 1:
                raise MisfitError(["members"], f"two members have the id `{member_id}`; give each its own")
        check_name("protocol", self.protocol.name, ["protocol"])
        if any(member.sample_of and member.model for member in self.sources):
            raise MisfitError(["members"], "only recorded answers can say whose samples they are")
        for role in self.roles:
            check_name("role", role, ["protocol", "roles"])
        if self.outsider and not self.members:
            rival = (
                "list the models that it calls"
                if self.outsider.relays
                else "add a single agent's answers, model or program"
            )
            raise MisfitError(["members"], f"the swarm has no rival; {rival}")
        if len(self.members) + bool(self.outsider) < 2:
            raise MisfitError(
                ["members"],
                f"a swarm needs two or more members, and this has {len(self.members)}; "
                "add them with -m, --answers or --swarm, or give one `samples`",
            )
        self._check_protocol()
        external.check(self.protocol, self.members, self.baselines, self.outsider)
        self._check_marking(split)
        if self.gate:
            self._check_gate(self.gate, split)
        if not set(self.late_baselines or ()) <= {member.id for member in self.baselines}:
            raise MisfitError(["baselines"], "only a baseline can have joined after the control or the stop")
        if self.study and self.stop_early:
            raise MisfitError(["stop_early"], "a study's swarms meet the same items, so none may stop early; remove it")
        if self.control:
            self._check_control()
        for position, schedule in enumerate(self.faults):
            self._check_schedule(schedule, position)
        if self.budget:
            self._check_budget(self.budget)

    def _check_marking(self, split: Split) -> None:
        is_called = any(member.model for member in self.sources)
        if split.scoring == "given" and is_called:
            raise MisfitError(["members"], "a `given` split has no gold answers; use recorded answers, with scores")
        for role, scoring, referee in (("checker", "checked", self.checker), ("grader", "graded", self.grader)):
            if referee and split.scoring != scoring:
                raise MisfitError([role], f"a {role} has no effect under `{split.scoring}` scoring; remove it")
            if split.scoring == scoring and is_called and not referee:
                raise MisfitError([role], f"`{scoring}` scoring needs a {role}; name one with --{role}")
            if referee and (not referee.model or referee.id in [member.id for member in self.sources]):
                raise MisfitError([role], f"the {role} needs a model, and no member may have its id `{referee.id}`")

    def _check_protocol(self) -> None:
        protocol, listed = self.protocol, [member.id for member in self.members]
        if protocol.runs_elsewhere != bool(self.outsider):
            raise MisfitError(["protocol"], f"`{protocol.name}` needs the swarm's own answers; name its `member`")
        if protocol.runs_elsewhere and (self.budget or self.gate):
            raise MisfitError(["protocol"], f"`{protocol.name}` can have no budget or gate; remove them")
        if self.outsider and isinstance(protocol, Recorded) and protocol.member != self.outsider.id:
            raise MisfitError(["protocol"], "it names another member than the swarm whose answers were recorded")
        if self.control and self.outsider and not self.outsider.relays:
            raise MisfitError(["control"], "a control needs a swarm whose calls are made here; remove it")
        try:
            if protocol.resolve(listed) != protocol:
                raise ValueError("its settings are not all filled in")
        except ValueError as error:
            raise MisfitError(["protocol"], f"{protocol.name}: {error}") from None
        speakers = () if self.outsider else protocol.speakers(listed)
        for member in (member for member in self.members if member.id in speakers):
            if not member.model:
                problem = f"`{protocol.name}` must call `{member.id}`, whose answers are recorded; use a vote"
                raise MisfitError(["protocol"], problem)
            if member.scores_options and protocol.needs_prose:
                problem = f"`{protocol.name}` needs prose, and `{member.id}` only scores options; use mode: generate"
                raise MisfitError(["protocol"], problem)

    def _check_gate(self, gate: Gate, split: Split) -> None:
        listed = [member.id for member in self.members]
        if gate.member not in listed:
            raise MisfitError(
                ["gate"], f"the gate's `{gate.member}` is not in the swarm; {nearest(gate.member, listed)}"
            )
        if not any(name in (item.meta or ()) for item in split.items for name in gate.at_least):
            problem = f"no item's meta has {' or '.join(gate.at_least)}; name the gate's fields in `at_least`"
            raise MisfitError(["gate"], problem)

    def _check_control(self) -> None:
        late = set(self.late_baselines or ())
        can_be_sampled = [member.can_be_sampled and member.id not in late for member in self.everyone]
        if not (any if self.played_by.matches_control_on_cost else all)(can_be_sampled):
            raise MisfitError(
                ["control"],
                f"a matched control samples afresh, and `{self.everyone[can_be_sampled.index(False)].id}` is recorded "
                "or deterministic, like every other; use a called member with a temperature above 0",
            )

    def _check_schedule(self, schedule: FaultSchedule, position: int) -> None:
        ids = self.targets
        targets = schedule.targets if isinstance(schedule.targets, list) else ids
        for target in targets:
            if target not in ids or targets.count(target) > 1:
                problem = f"the fault target `{target}` is repeated or not in the swarm; {nearest(target, ids)}"
                raise MisfitError(["faults", position, "targets"], problem)
        protocol = self.protocol
        if isinstance(protocol, External) and schedule.kind not in ("drop", "garble", "stall"):
            problem = f"`{schedule.kind}` cannot strike a program; use `drop`, `garble` or `stall`"
            raise MisfitError(["faults", position], problem)
        if schedule.kind == "stall" and not isinstance(protocol, External):
            raise MisfitError(
                ["faults", position], "`stall` is for programs, which choose how long to wait; use `drop`"
            )
        if schedule.targets == "strongest" and self.roles:
            raise MisfitError(["faults", position, "targets"], "no role is measured alone; name the roles to strike")
        if (schedule.kind == "partition" or schedule.delivery != "none") and not protocol.has_checkpoints:
            raise MisfitError(["faults", position], "`partition` and `delivery` apply to `debate` only; remove this")
        if schedule.delivery != "none" and schedule.kind not in ("drop", "partition"):
            raise MisfitError(["faults", position], "`delivery` applies to `drop` and `partition` only; remove it")
        if not protocol.last_round:
            raise MisfitError(["faults", position], "no fault can strike a swarm whose calls are not seen; remove it")
        if schedule.round > protocol.last_round:
            problem = f"`{protocol.name}` ends with round {protocol.last_round}; strike in that round or before"
            raise MisfitError(["faults", position, "round"], problem)
        counts = schedule.counts
        if len(counts) < 2 or counts != sorted({0, *counts}) or counts[-1] > len(targets):
            problem = f"`{schedule.kind}` needs counts from 0 to its {len(targets)} targets, and one above 0"
            raise MisfitError(["faults", position, "counts"], problem)

    def _check_budget(self, budget: Budget) -> None:
        if budget.tokens is None and budget.dollars is None:
            raise MisfitError(["budget"], "the budget sets no limit; give `tokens` or `dollars`")
        for member in self.members:
            if budget.dollars is not None and member.price is None:
                problem = f"a dollar budget needs the price of `{member.id}`, which is unknown; give it a `price`"
                raise MisfitError(["budget"], problem)
            if not member.counts_tokens and (budget.tokens is not None or not member.is_free):
                problem = f"a budget cannot count the tokens of `{member.id}`; drop the budget or the member"
                raise MisfitError(["budget"], problem)
