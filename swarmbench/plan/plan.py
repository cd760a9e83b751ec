"""The plan: everything but the split and the replies that a report depends on."""

from swarmbench.plan.document import MisfitError, nearest
from swarmbench.plan.member import Member
from swarmbench.plan.register import check_name
from swarmbench.plan.split import Split
from swarmbench.protocols import AnyProtocol
from swarmbench.protocols.budget import Budget
from swarmbench.protocols.faults import FaultSchedule
from swarmbench.schema import Count, PositiveCount, Record

METHOD = 1  # rises when the same evidence would give another number or sentence


class Plan(Record, frozen=True):
    method: PositiveCount
    name: str
    split: str  # its digest
    seed: Count
    members: list[Member]
    baselines: list[Member]  # measured alone, outside the swarm
    left_out: list[str]
    protocol: AnyProtocol
    faults: list[FaultSchedule]
    budget: Budget | None
    exploratory: bool  # replies were reused under a changed plan

    @property
    def everyone(self) -> list[Member]:
        return [*self.members, *self.baselines]

    def check(self, split: Split) -> None:
        """Raise MisfitError unless the plan can be carried out. Both `run` and `verify` hold it to this."""
        check_name("split", split.name)
        check_name("swarm", self.name, ["name"])
        ids = [member.id for member in self.everyone]
        for member_id in ids:
            check_name("member", member_id, ["members"])
            if ids.count(member_id) > 1:
                raise MisfitError(["members"], f"two members have the id `{member_id}`; give each its own")
        if len(self.members) < 2:
            raise MisfitError(
                ["members"],
                f"a swarm needs two or more members, and this has {len(self.members)}; "
                "add them with -m, --answers or --swarm",
            )
        for position, schedule in enumerate(self.faults):
            self._check_schedule(schedule, position)
        if self.budget:
            self._check_budget(self.budget)

    def _check_schedule(self, schedule: FaultSchedule, position: int) -> None:
        panel = [member.id for member in self.members]
        targets = schedule.targets if isinstance(schedule.targets, list) else panel
        for target in targets:
            if target not in panel or targets.count(target) > 1:
                problem = f"the fault target `{target}` is repeated or not in the swarm; {nearest(target, panel)}"
                raise MisfitError(["faults", position, "targets"], problem)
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
            if member.most_output_tokens is None and (budget.tokens is not None or not member.is_free):
                problem = f"a budget cannot count the tokens of `{member.id}`; drop the budget or the member"
                raise MisfitError(["budget"], problem)
