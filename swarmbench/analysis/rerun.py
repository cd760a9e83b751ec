"""Whether two runs are of one plan and, if so, whether their intervals overlap."""

from swarmbench.attest.artefact import Artefact
from swarmbench.measure.estimators import Interval
from swarmbench.measure.report import Report
from swarmbench.protocols.protocol import Unit
from swarmbench.schema import Record


class Overlap(Record, frozen=True):
    id: str  # the metric's field in a report
    unit: Unit
    a: Interval
    b: Interval
    overlap: bool


def plan_changes(a: Artefact, b: Artefact) -> list[str]:
    """With none, B is a rerun of A. The seed is not one: a finding should survive another."""
    changes = b.plan.changes_from(a.plan)
    parts = [part for part in changes if part not in ("seed", "outsider")]
    # No user writes an outsider. The protocol names it, and a program's follows its members too.
    if "outsider" in changes and not {"protocol", "members"}.intersection(parts):
        parts.append("protocol")
    if (a.plan.method, a.plan.rules) != (b.plan.method, b.plan.rules):
        parts.append("method")
    ours, theirs = (
        {(who, name): digest for who, read in each.evidence.files.items() for name, digest in read.items()}
        for each in (a, b)
    )
    if any(ours[file] != theirs[file] for file in ours.keys() & theirs.keys()):
        parts.append("files")
    return parts


def overlaps(a: Report, b: Report) -> list[Overlap]:
    later = _metrics(b)
    return [_overlap(name, unit, first, later[name][1]) for name, (unit, first) in _metrics(a).items() if name in later]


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


def _overlap(name: str, unit: Unit, a: Interval, b: Interval) -> Overlap:
    return Overlap(name, unit, a, b, a.low <= b.high and b.low <= a.high)
