"""What a published report says of an `external` run's programs. Commands and digests may be a stranger's text."""

import shlex

from swarmbench.plan.plan import Plan
from swarmbench.protocols.external import Command, External

NOT_REPLAYED = "The program was not replayed: the numbers follow from its recorded final answers."


def programs(plan: Plan) -> dict[str, str]:
    """Each command and its digest, by title. Empty under any other protocol."""
    protocol = plan.protocol
    if not isinstance(protocol, External):
        return {}
    named = {"Program": _line(protocol.command), "Program digest": protocol.digest or "none"}
    if protocol.solo:
        named |= {"Solo program": _line(protocol.solo), "Solo program digest": protocol.solo_digest or "none"}
    return named


def _line(command: Command | None) -> str:
    return shlex.join(command) if isinstance(command, list) else command or "unnamed"
