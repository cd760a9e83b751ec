"""What a published report says, whatever its format. Every string here is plain text, and may be a stranger's."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from swarmbench.attest.verification import Verified
from swarmbench.measure import figures
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import Style, bare_points, counted, percent, plain, points
from swarmbench.measure.report import AllPass, Cost, CurvePoint, FaultResult, Marking, Mean, Report, Role
from swarmbench.plan.plan import Plan
from swarmbench.play.program import DIED_MEASURE
from swarmbench.protocols.outsiders import Command, External
from swarmbench.protocols.own import Own

COST_STYLES: dict[str, Style] = {"calls": plain, "tokens": figures.whole, "dollars": figures.dollars, "seconds": plain}
UNKNOWN_SIGNER = (
    "The numbers follow from the evidence, but anyone could hold the key that signed it. "
    "Get the signer's public key from them, and pass it to --trust."
)

_MENDS = {
    "blank": "supply the answers that are blank",
    "unreadable": "change the prompt so that replies end with a readable answer",
    "truncated": "raise the member's max_tokens",
    "too_long": "shorten the prompts or give the member a longer context",
    "refused": "reword the items that were refused",
    "failed": "mend the calls that failed",
}
N_EFF_MEANING = "n_eff is the effective number of independent members: 1 if they all fail on the same items."
FAULT_MEANINGS = {
    "drop": "Under drop, a call fails.",
    "garble": "Under garble, a reply is taken from another item.",
    "stall": "Under stall, a call never returns.",
}
TURNS_MEANING = (
    "Overturned is the share of items on which it undid a right answer, and rescued the share on which it put a wrong "
    "one right."
)


class Estimate(NamedTuple):
    interval: Interval
    style: Style

    @property
    def value(self) -> str:
        return self.style(self.interval.value)

    @property
    def bounds(self) -> str:
        return figures.bounds(self.interval, self.style)

    def __str__(self) -> str:
        return figures.estimate(self.interval, self.style)


class Table(NamedTuple):
    """The first column may hold a stranger's names, and the others hold figures."""

    title: str
    header: list[str]
    rows: list[list[str]]


class ShownArm(NamedTuple):
    name: str
    kind: str  # swarm, best, control, constant or other
    role: str
    score: Interval
    n_eff: Estimate | str
    no_answer: int | None
    cost: Cost | None

    @property
    def title(self) -> str:
        return f"{self.name} ({self.role})" if self.role else self.name


def arms(report: Report, plan: Plan) -> list[ShownArm]:
    """Everything that was scored, best first. The swarm is never placed above an equal."""
    listed = []
    for member in report.members:
        best = member.id == report.best_single.member
        samples = member.samples or 1
        roles = ("best single", best), ("baseline", member.baseline), (f"mean of {samples} samples", samples > 1)
        role = ", ".join(name for name, holds in roles if holds)
        listed.append(
            ShownArm(member.id, "best" if best else "other", role, member.score, "1", member.no_answer, member.cost)
        )
    if control := report.control:
        listed.append(
            ShownArm(control.member, "control", "matched control", control.score, "not measured", None, control.cost)
        )
    if constant := report.best_constant:
        listed.append(ShownArm(f"always {constant.answer[:40]}", "constant", "best constant", constant, "1", 0, None))
    if prior := report.prior_alone:
        listed.append(ShownArm("the learnt prior", "constant", "no member asked", prior, "1", None, None))
    unanswered = round(report.outcomes.no_answer.value * report.items * (plan.repeats or 1))
    n_eff = Estimate(report.n_eff, plain)
    listed.append(ShownArm(plan.name, "swarm", "the swarm", report.swarm, n_eff, unanswered, report.cost.swarm))
    return sorted(listed, key=lambda arm: -arm.score.value)


def best_few(listed: Sequence[ShownArm], most: int) -> tuple[list[ShownArm], list[ShownArm]]:
    """The arms to show, with only the `most` best members, and the members that are left. One is never left alone."""
    rest = [arm for arm in listed if arm.kind == "other"][most - 1 :]
    rest = rest if len(rest) > 1 else []
    return [arm for arm in listed if arm not in rest], rest


def best_samples(report: Report) -> int:
    return next(member.samples or 1 for member in report.members if member.id == report.best_single.member)


def setting(report: Report, plan: Plan) -> str:
    """The items that were measured."""
    items = counted(report.items, "item") + (f" x {plan.repeats} repeats" if plan.repeats else "")
    return f"{items}, stopped early by plan" if report.stopped and report.stopped != "end" else items


def leads(report: Report) -> dict[str, Estimate]:
    found = {"Uplift": report.uplift, "Uplift where members answered": report.uplift_answered}
    if report.gain_on_unanswered and report.gain_on_unanswered.value:
        found["Gain where the best single gave no answer"] = report.gain_on_unanswered
    if report.control:
        found["Lead on the matched control"] = report.control.difference
    return {name: Estimate(lead, points) for name, lead in found.items()}


def independence(report: Report) -> dict[str, Estimate]:
    found = {
        "n_eff of the final ballots": report.n_eff_ballots,
        "n_eff of the members alone": report.n_eff_alone,
        "n_eff of those who beat a constant": report.n_eff_informed or None,
    }
    return {name: Estimate(n_eff, plain) for name, n_eff in found.items() if n_eff}


def outcomes(report: Report) -> dict[str, Estimate]:
    shares = asdict(report.outcomes)
    return {name.replace("_", " "): Estimate(share, percent) for name, share in shares.items() if share}


def measures(means: Mapping[str, Mean]) -> dict[str, Estimate]:
    def title(name: str, mean: Mean) -> str:
        words = name.replace("_", " ")
        return f"{words} (points)" if mean.unit == "difference" else words

    return {title(name, mean): Estimate(mean, figures.STYLES[mean.unit]) for name, mean in means.items()}


def bill(cost: Cost, units: Iterable[str] = COST_STYLES) -> list[Estimate | str]:
    return [Estimate(amount, COST_STYLES[unit]) if (amount := getattr(cost, unit)) else "unknown" for unit in units]


def cost_rows(report: Report) -> dict[str, list[Estimate | str]]:
    """The swarm's, the best single's and the multiple, on one item."""
    costs = report.cost.swarm, report.cost.best_single
    multiples = {"seconds": report.cost.latency_ratio} | ({ratio.unit: ratio} if (ratio := report.cost.ratio) else {})
    rows: dict[str, list[Estimate | str]] = {}
    for unit in COST_STYLES:
        multiple = multiples.get(unit)
        rows[unit] = [*(bill(cost, [unit])[0] for cost in costs), Estimate(multiple, plain) if multiple else ""]
    if any(cost.seconds for cost in costs):
        for title, name in (("seconds, median", "median"), ("seconds, 95th percentile", "p95")):
            rows[title] = [*(plain(getattr(cost.seconds, name)) if cost.seconds else "unknown" for cost in costs), ""]
    for unit in dict.fromkeys(cost.per_right.unit for cost in costs if cost.per_right):
        each = (cost.per_right if cost.per_right and cost.per_right.unit == unit else None for cost in costs)
        cells = (Estimate(amount, COST_STYLES[unit]) if amount else "unknown" for amount in each)
        rows[f"{unit} for each right answer"] = [*cells, ""]
    return rows


def cost_table(report: Report) -> Table:
    rows = [[title, *map(brief, cells)] for title, cells in cost_rows(report).items()]
    return Table("Cost of an item", ["", "swarm", "best single", "times"], rows)


def per_right(cost: Cost) -> str:
    if not (each := cost.per_right):
        return "unknown"
    return figures.estimate(each, COST_STYLES[each.unit], "" if each.unit == "dollars" else f" {each.unit}")


def wait(seconds: float) -> str:
    """Replies are timed too coarsely to say more of the shortest."""
    return figures.duration(seconds) if seconds >= 0.01 else "under 0.01 s"


def brief(amount: Estimate | str) -> str:
    """Without an interval of no width."""
    return amount.value if isinstance(amount, Estimate) and amount.interval.low == amount.interval.high else str(amount)


def detail_tables(report: Report) -> Iterator[Table]:
    """Those of the roles, the curve, the rounds and the repeats that the report has."""
    if roles := report.roles:
        units = role_units(roles)
        rows = [_role(role, units) for role in roles]
        yield Table("Who did what, on an item", ["", *units, "overturned", "rescued"], rows)
    if curve := report.curve:
        rows = [[str(each.n), _score(each.score)] for each in _doubling(curve)]
        yield Table("A vote of n samples", ["n", "score"], rows)
    if rounds := report.rounds:
        rows = [[str(each.round), _score(each.score), figures.estimate(each.n_eff, plain)] for each in rounds]
        yield Table("The vote after each round", ["round", "score", "n_eff"], rows)
    if swarm := report.all_pass:
        single = single_all_pass(report)
        rows = [
            [str(ours.k), _score(ours.score), _score(theirs.score)] for ours, theirs in zip(swarm, single, strict=True)
        ]
        yield Table("The chance that k repeats all pass", ["k", "swarm", "best single"], rows)


def _doubling(curve: Sequence[CurvePoint]) -> list[CurvePoint]:
    return [point for point in curve if len(curve) <= 8 or point.n == len(curve) or point.n.bit_count() == 1]


def sampled_model(report: Report) -> str:
    """Whose samples `curve` is of."""
    sampled = [member for member in report.members if (member.samples or 1) > 1]
    return min(sampled, key=lambda member: (-member.score.value, member.id)).id


def single_all_pass(report: Report) -> list[AllPass]:
    return next(member.all_pass or [] for member in report.members if member.id == report.best_single.member)


def role_units(roles: Sequence[Role]) -> list[str]:
    return [unit for unit in COST_STYLES if any(getattr(role.cost, unit) for role in roles)]


def _role(role: Role, units: list[str]) -> list[str]:
    amounts = (COST_STYLES[unit](amount.value) if (amount := getattr(role.cost, unit)) else "unknown" for unit in units)
    return [role.id, *amounts, *(_score(share) if share else "unknown" for share in (role.overturned, role.rescued))]


def _score(score: Interval) -> str:
    return figures.estimate(score, percent)


def fault_targets(plan: Plan) -> str:
    return "roles" if plan.roles else "members"


def fault_title(fault: FaultResult, plan: Plan) -> str:
    targets = (
        f"{fault.targets} {fault_targets(plan)}" if isinstance(fault.targets, str) else " then ".join(fault.targets)
    )
    title = f"{fault.kind} {targets}"
    return f"{title} from round {fault.round}" if fault.round > 1 else title


def single_title(fault: FaultResult) -> str:
    """What follows the single arm's name."""
    return "with failover" if fault.single_fails_over else "alone"


def slope_range(fault: FaultResult, plan: Plan) -> str:
    """A slope is scaled to the whole swarm, and says nothing of levels beyond these."""
    return f"up to {fault.levels[-1].count} of {len(plan.targets)} faulted"


def causes(report: Report) -> dict[str, str]:
    """By member: why it gave no answer."""
    return {
        member.id: ", ".join(f"{count:,} {why.replace('_', ' ')}" for why, count in member.causes.items())
        for member in report.members
        if member.causes
    }


def named_members(report: Report) -> dict[str, list[str]]:
    """Members whom a reader should know about, by what is to be said of them."""
    return harmful(report) | unusual(report)


def unusual(report: Report) -> dict[str, list[str]]:
    named = {
        "Not shown to beat a constant answer": report.n_eff_informed.without if report.n_eff_informed else [],
        "Never asked by the swarm, so that faulting them changes little": report.unused_members or [],
    }
    for extreme in ("hardly ever right", "hardly ever wrong"):
        names = [member.id for member in report.members if member.extreme == extreme and not member.baseline]
        named[f"Read n_eff with care. These are {extreme}"] = names
    return {title: names for title, names in named.items() if names}


def harmful(report: Report) -> dict[str, list[str]]:
    """In a vote every member overturns some items, so only those with a turn of their own are named for that."""
    roles = report.roles or [] if report.rounds or report.measures else []
    losing = sorted(
        ((role.net, role) for role in roles if role.net and role.net.value < 0), key=lambda each: each[0].value
    )
    named: dict[str, list[str]] = {}
    for net, role in [each for each in losing if each[0].high < 0] or losing[:1]:
        doubt = " (which may be chance)" * (net.high >= 0)
        named.setdefault(f"Overturned more right answers than it rescued wrong ones{doubt}", []).append(role.id)
    rises = (dropped for dropped in report.without or () if dropped.gain.low > 0)
    for dropped in sorted(rises, key=lambda dropped: -dropped.gain.value):
        named.setdefault(f"The score rose by {figures.estimate(dropped.gain, points, ' points')} without", []).append(
            dropped.id
        )
    return {title: names for title, names in named.items() if names}


def replies(report: Report, plan: Plan) -> str:
    sources = {member.source for member in report.members}
    if plan.outsider:
        sources.add("called" if plan.outsider.model else "imported")
    return " and ".join(sorted(sources))


def remarks(report: Report) -> Iterator[str]:
    """Our own words only: no name goes into these."""
    if outlook := report.outlook:
        size = bare_points(outlook.difference)
        yield f"It would take roughly {outlook.items:,} items to settle a difference of {size} points."
    if missing := report.missing:
        causes = next(member.causes for member in report.members if member.id == missing.member)
        mend = _MENDS.get(max(causes, key=causes.__getitem__), "find out why")
        yield f"Missing answers cannot make a benefit. To measure this one, {mend}, and run again."
    if marking := report.marking:
        yield from _on_marking(marking, report)
    for fault in report.faults:
        died = fault.levels[-1].measures.get(DIED_MEASURE)
        if died and died.value and (rest := fault.slope_without_crashes) and fault.slope.value < 0 <= rest.high:
            others = "" if died.value == 1 else ", and no fall is shown in the others"
            yield (
                f"The fall under `{fault.kind}` is only the program crashing or timing out: "
                f"{percent(died.value)} of its runs died at the last level{others}."
            )
    if report.faults and report.faults[0].single_member != report.best_single.member:
        yield "No fault strikes a baseline, so the faults' single arm is the best of the swarm's own members."
    if repeats := report.repeats:
        by_repeats, by_items = repeats.with_twice_the_repeats, repeats.with_twice_the_items
        advice = (
            "More repeats would help, as would more items"
            if by_repeats > by_items / 3
            else "More items would help, and more repeats little"
        )
        yield (
            f"{advice}: twice the repeats would narrow uplift's interval "
            f"by about {by_repeats:.0%}, and twice the items by {by_items:.0%}."
        )
    if "no_control" in report.caveats:
        yield "To test the benefit against one member at the same cost, run again with --control --reuse ARTEFACT."


def _on_marking(marking: Marking, report: Report) -> Iterator[str]:
    if marking.timed_out:
        yield f"math-verify ran out of time or memory on {counted(marking.timed_out, 'comparison')}, taken as unequal."
    if marking.disagreeing is not None:
        used = "The given scores" if marking.by == "given scores" else "The split's own marks"
        differ = f"{marking.disagreeing:,} of {counted(marking.given_scores, 'given score')}"
        yield f"The split's own scoring disagrees with {differ}. {used} are used."
    if marking.by in ("checker", "grader", "given scores") and report.outcomes.tied.value > 0.5:
        yield (
            "Only identical answers vote together, and most items ended in a tie, which amounts to picking a member "
            "at random. The protocol `judge` would choose among them."
        )


def provenance(verified: Verified) -> dict[str, str]:
    plan, predicate = verified.artefact.plan, verified.predicate
    sources = replies(verified.artefact.report, plan)
    return {
        "Artefact digest": verified.digest,
        "Format": f"{verified.format}, method {plan.method}",
        "Split": verified.artefact.split.name,
        "Split digest": plan.split,
        **_marked_by(verified),
        "Seed": str(plan.seed),
        "Replies": f"{sources}, reused from an earlier run" if predicate.reused else sources,
        **({"Left out": ", ".join(plan.left_out)} if plan.left_out else {}),
        "Signer": verified.signer,
        "Signed": f"{predicate.created[:40] or 'undated'}, with {predicate.tool[:40] or 'an unnamed tool'}",
    }


def _marked_by(verified: Verified) -> dict[str, str]:
    referee, comparisons = verified.artefact.plan.referee, verified.artefact.evidence.comparisons
    if referee:
        return {"Marked by": " ".join(filter(None, (referee.model, referee.revision)))}
    return {"Marked by": f"math-verify {comparisons.library[:40]}"} if comparisons else {}


def programs(plan: Plan) -> dict[str, str]:
    """Each program's command and digest, by title."""
    protocol = plan.protocol
    named = {
        f"Program of {member.id}": f"{member.model_name} ({member.revision})"
        for member in plan.everyone
        if member.kind in ("program", "url")
    }
    if isinstance(protocol, Own):
        return named | {"Protocol": protocol.name, "Protocol digest": protocol.digest or "none"}
    if not isinstance(protocol, External):
        return named
    named |= {"Program": protocol.url or _command_line(protocol.command), "Program digest": protocol.digest or "none"}
    if protocol.solo:
        named |= {"Solo program": _command_line(protocol.solo), "Solo program digest": protocol.solo_digest or "none"}
    return named


def not_replayed(plan: Plan) -> str:
    """Of the code that `programs` lists."""
    if isinstance(plan.protocol, External):
        return "The program was not replayed: the numbers follow from its recorded final answers."
    notes = {
        "The protocol's code was not run again: the numbers follow from its recorded calls and decisions.": plan.author,
        "The members that are programs were not replayed: the numbers follow from their recorded answers.": any(
            member.runs_program for member in plan.everyone
        ),
    }
    return " ".join(note for note, holds in notes.items() if holds)


def _command_line(command: Command | None) -> str:
    return shlex.join(command) if isinstance(command, list) else command or "unnamed"
