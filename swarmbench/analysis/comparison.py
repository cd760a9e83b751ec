"""Two artefacts on one split: how B differs from A."""

from collections.abc import Sequence

from swarmbench.analysis.paired import Differences, differences, on_shared_items
from swarmbench.analysis.requirements import Finding, insist
from swarmbench.analysis.rerun import Overlap, overlaps, plan_changes
from swarmbench.attest.verification import Verified
from swarmbench.errors import CheckFailedError, InputError
from swarmbench.measure.estimators import Interval
from swarmbench.measure.report import BestSingle, Caveat
from swarmbench.schema import Record


class Side(Record, frozen=True):
    """One artefact, with its own figures on all the items that it measured."""

    artefact: str
    name: str
    digest: str
    signer: str
    items: int
    swarm: Interval
    best_single: BestSingle
    uplift: Interval
    caveats: list[Caveat]


class Comparison(Record, frozen=True):
    split: str
    items: int  # that both measured
    units: int
    a: Side
    b: Side
    direction: str
    difference: Differences
    plan_changes: list[str]
    rerun: list[Overlap] | None  # null unless both ran one plan


def compare(a: Verified, b: Verified) -> Comparison:
    first, second = a.artefact, b.artefact
    if first.plan.split != second.plan.split:
        raise InputError(
            f"{a.path} and {b.path} are on different splits ({first.plan.split[:19]} and {second.plan.split[:19]}), "
            "so their items cannot be paired; run both on one frozen split"
        )
    scores_a, scores_b, units = on_shared_items(a.arms, b.arms)
    changes = plan_changes(first.plan, second.plan)
    return Comparison(
        split=first.plan.split,
        items=len(units),
        units=int(units.max()) + 1,
        a=_side(a),
        b=_side(b),
        direction="b - a",
        difference=differences(scores_a, scores_b, units),
        plan_changes=changes,
        rerun=None if changes else overlaps(first.report, second.report),
    )


def conclude(comparison: Comparison, findings: Sequence[Finding]) -> None:
    """Raise if a rerun disagrees with the first run, or else if a requirement is not met."""
    a, b = comparison.a.artefact, comparison.b.artefact
    if apart := [metric.id for metric in comparison.rerun or () if not metric.overlap]:
        named = ", ".join(apart[:3]) + f" and {len(apart) - 3} more" * (len(apart) > 3)
        raise CheckFailedError(
            f"{b}: reruns the plan of {a}, but their intervals do not overlap for {named}; "
            "look for a change in the models or their answers",
            comparison,
        )
    insist(findings, f"{b} against {a}", comparison)


def _side(verified: Verified) -> Side:
    report = verified.artefact.report
    return Side(
        artefact=str(verified.path),
        name=verified.artefact.plan.name,
        digest=verified.digest,
        signer=verified.signer,
        items=report.items,
        swarm=report.swarm,
        best_single=report.best_single,
        uplift=report.uplift,
        caveats=report.caveats,
    )
