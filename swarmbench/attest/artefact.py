"""An artefact: a report, with everything that is needed to compute it again."""

from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from swarmbench.attest import envelope
from swarmbench.attest.bulk import check_bulk
from swarmbench.evidence import Evidence
from swarmbench.measure.report import Report
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.schema import Record
from swarmbench.version import __version__


class Artefact(Record, frozen=True):
    report: Report
    plan: Plan
    split: Split
    evidence: Evidence

    def signed(self, key: Ed25519PrivateKey, reused: Sequence[envelope.Reused] = ()) -> bytes:
        predicate = envelope.Predicate(
            public_key=key.public_key().public_bytes_raw(),
            created=datetime.now(UTC).isoformat(timespec="milliseconds"),
            tool=f"swarmbench {__version__}",
            reused=list(reused),
        )
        content = envelope.seal(msgspec.to_builtins(self), predicate, key)
        check_bulk(content)  # nobody could verify it
        return content
