"""A run as a leaderboard sees it, and which runs are of one swarm. docs/leaderboard.md gives the reasons."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from swarmbench import canonical
from swarmbench.analysis.items import solo_sheets
from swarmbench.attest.verification import Verified
from swarmbench.measure.report import Report
from swarmbench.plan.plan import Plan

_UNDATED = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True, eq=False)
class Entry:
    """Small, so that a folder of large artefacts need not fit in memory."""

    digest: str
    signer: str
    created: datetime | None
    reused: frozenset[str]  # the digests of the artefacts whose replies it took
    split_name: str
    marked_by: str | None
    plan: Plan
    report: Report
    traits: frozenset[str]  # runs that share one are of the same swarm


def enter(verified: Verified) -> Entry:
    artefact = verified.artefact
    return Entry(
        digest=verified.digest,
        signer=verified.signer,
        created=_moment(verified.predicate.created),
        reused=frozenset(reused.artefact for reused in verified.predicate.reused),
        split_name=artefact.split.name,
        marked_by=artefact.marked_by,
        plan=artefact.plan,
        report=artefact.report,
        traits=_traits(verified),
    )


def by_swarm(entries: Iterable[Entry]) -> list[list[Entry]]:
    """Each swarm's runs, earliest first. A chain of shared traits joins runs that share none themselves."""
    swarms: list[list[Entry]] = []
    for entry in entries:
        related = [runs for runs in swarms if any(entry.traits & run.traits for run in runs)]
        swarms = [runs for runs in swarms if runs not in related]
        swarms.append([entry, *(run for runs in related for run in runs)])
    return sorted(map(_earliest_first, swarms), key=lambda runs: _date(runs[0]))


def _earliest_first(runs: list[Entry]) -> list[Entry]:
    """A replay holds its source's digest, so it came later whatever its clock says."""
    digests = {run.digest for run in runs}
    return sorted(runs, key=lambda run: (bool(run.reused & digests), _date(run)))


def _date(entry: Entry) -> tuple[datetime, str]:
    return entry.created or _UNDATED, entry.digest


def _traits(verified: Verified) -> frozenset[str]:
    """Who took part, and what they answered. Names, order, seed, settings and baselines are in neither."""
    plan, sheets = verified.artefact.plan, solo_sheets(verified)
    cast = [member.model or f"recorded/{member.id}" for member in plan.sources if member not in plan.baselines]
    # A swarm that ran elsewhere is known by its own answers, whichever single agents it is set against.
    speakers = [sheets[plan.outsider.id]] if plan.outsider else [sheets[member.id] for member in plan.members]
    answers = [canonical.digest([sheet.answer, sheet.score]) for sheet in speakers]
    return frozenset(canonical.digest([plan.protocol.name, sorted(parts)]) for parts in (cast, answers))


def _moment(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else None
    except (ValueError, OverflowError):
        return None
