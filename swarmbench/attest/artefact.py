"""An artefact: a report, with everything that is needed to compute it again."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from swarmbench import canonical
from swarmbench.evidence import Evidence, Trace
from swarmbench.measure.report import Report
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play.replay import Replay
from swarmbench.schema import Count, Record


@dataclass(frozen=True)
class Artefact:
    """As it is in memory, whatever its format."""

    report: Report
    plan: Plan
    split: Split  # with its repeats
    evidence: Evidence

    @property
    def marked_by(self) -> str | None:
        """The digest of its checker or grader. Marks can be compared only where this is the same."""
        referee = self.plan.referee
        return canonical.digest([referee.identity(), self.evidence.files.get(referee.id)]) if referee else None


class StoredTrace(Record, frozen=True):
    arm: str
    step: str
    items: list[Count]
    entries: list[Any]

    @classmethod
    def of(cls, trace: Trace) -> "StoredTrace":
        entries = trace.loaded()
        return cls(trace.arm, trace.step, list(entries), list(entries.values()))


class Opened(NamedTuple):
    """What a format makes of a file's blocks. Nothing in it has been checked but its types."""

    artefact: Artefact
    traces: list[StoredTrace] | None  # None if the file leaves them to be derived
    reply_characters: int  # what the file's size entitles its replay to; see `Allowance`
    replay: type[Replay] = Replay
