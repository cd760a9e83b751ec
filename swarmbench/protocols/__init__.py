"""How members reach one answer, with and without faults. Pure, and blind to gold answers.

To add a protocol, subclass `Vote` or `Conversation` in a file of its own, and list it here.
"""

from typing import get_args

from swarmbench.protocols.debate import Debate
from swarmbench.protocols.handoff import Handoff
from swarmbench.protocols.hypotheses import Hypotheses
from swarmbench.protocols.judge import Judge
from swarmbench.protocols.outsiders import External, Recorded
from swarmbench.protocols.own import Own
from swarmbench.protocols.pool import Pool
from swarmbench.protocols.votes import BestOf, EvidenceVote, FirstAgreed, Majority, Plurality, Unanimous, Weighted

AnyProtocol = (
    Plurality
    | Weighted
    | Majority
    | Unanimous
    | FirstAgreed
    | EvidenceVote
    | BestOf
    | Debate
    | Judge
    | Hypotheses
    | Pool
    | Handoff
    | Own
    | Recorded
    | External
)

PROTOCOLS: dict[str, type[AnyProtocol]] = {
    kind.__struct_config__.tag: kind for kind in get_args(AnyProtocol) if kind is not Own
}
