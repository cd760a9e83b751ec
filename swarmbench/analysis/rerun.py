"""Whether two runs are of one plan and, if so, whether their intervals overlap."""

from swarmbench.attest.artefact import Artefact
from swarmbench.measure.estimators import Interval
from swarmbench.measure.report import Report
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan
from swarmbench.protocols.protocol import Unit
from swarmbench.schema import Record


class Overlap(Record, frozen=True):
    id: str  # the metric's field in a report
    unit: Unit
    a: Interval
    b: Interval
    overlap: bool
    binding: bool  # whether lying apart fails the comparison


def plan_changes(a: Artefact, b: Artefact) -> list[str]:
    """With none, B is a rerun of A. The seed is not one: a finding should survive another."""
    changes = b.plan.changes_from(a.plan)
    parts = [part for part in changes if part not in ("seed", "outsider")]
    # No user writes an outsider. The protocol names it, and a program's follows its members too.
    if "outsider" in changes and not {"protocol", "members"}.intersection(parts):
        parts.append("protocol")
    if (a.plan.method, a.plan.rules) != (b.plan.method, b.plan.rules):
        parts.append("method")
    ours, theirs = a.evidence.files, b.evidence.files
    if any(ours[who] != theirs[who] for who in ours.keys() & theirs.keys()):
        parts.append("files")
    return parts


def overlaps(a: Report, b: Report, plan: Plan, *, binding: bool) -> list[Overlap]:
    """Of two runs of this plan. Unless `binding`, none is held to overlap."""
    earlier, later, found = _metrics(a), _metrics(b), []
    for name in filter(later.__contains__, earlier):
        (unit, first), (_, second) = earlier[name], later[name]
        overlap = first.low <= second.high and second.low <= first.high
        found.append(Overlap(name, unit, first, second, overlap, binding and not _rests_on_users_code(name, plan)))
    return found


def _rests_on_users_code(metric: str, plan: Plan) -> bool:
    """No digest covers a service, an installed package or the environment, so such code may always have changed."""
    for name, seats in plan.rivals.items():
        if metric == f"members[{name}].score":
            return _is_code(seats[0])
    has_baselines = metric.startswith(("best_single", "uplift", "control"))
    return bool(plan.outsider or plan.author) or any(map(_is_code, plan.everyone if has_baselines else plan.members))


def _is_code(member: Member) -> bool:
    return member.runs_program or member.kind == "python"


def _metrics(report: Report) -> dict[str, tuple[Unit, Interval]]:
    metrics: dict[str, tuple[Unit, Interval]] = {
        "swarm": ("share", report.swarm),
        "best_single": ("share", report.best_single),
        "uplift": ("difference", report.uplift),
        "uplift_answered": ("difference", report.uplift_answered),
        "n_eff": ("number", report.n_eff),
    }
    metrics |= {f"members[{member.id}].score": ("share", member.score) for member in report.members}
    kinds = [fault.kind for fault in report.faults]
    for place, fault in enumerate(report.faults):
        metrics[f"faults[{fault.kind if kinds.count(fault.kind) == 1 else place}].slope"] = "difference", fault.slope
    if report.control:
        metrics["control.score"] = "share", report.control.score
    # Dollars follow list prices, which a rerun may change.
    return metrics | {
        f"measures.{name}": (mean.unit, mean) for name, mean in report.measures.items() if mean.unit != "dollars"
    }
