"""The one place where an artefact's format is looked up, and the writing of the newest."""

from collections.abc import Callable
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from swarmbench.attest import envelope, format_1, format_2
from swarmbench.attest.artefact import Artefact, Opened
from swarmbench.plan.limits import Allowance
from swarmbench.play.results import Results

NEWEST_FORMAT = "urn:swarmbench:run:v2"

# By the statement's predicateType.
FORMATS: dict[str, Callable[[dict[str, Any]], Opened]] = {
    "urn:swarmbench:run:v1": format_1.open_blocks,
    NEWEST_FORMAT: format_2.open_blocks,
}

check_room = format_2.check_room


def sign(
    artefact: Artefact, results: Results, allowance: Allowance, predicate: envelope.Predicate, key: Ed25519PrivateKey
) -> envelope.Sealed:
    blocks = format_2.to_blocks(artefact, results.traces, allowance.characters_needed())
    return envelope.seal(blocks, NEWEST_FORMAT, predicate, key)
