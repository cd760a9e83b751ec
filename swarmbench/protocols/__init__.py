"""How members reach one answer, with and without faults. Pure, and blind to gold answers."""

from typing import get_args

from swarmbench.protocols.votes import EvidenceVote, FirstAgreed, Majority, Plurality, Unanimous, Weighted

AnyProtocol = Plurality | Weighted | Majority | Unanimous | FirstAgreed | EvidenceVote

PROTOCOLS: dict[str, type[AnyProtocol]] = {kind.__struct_config__.tag: kind for kind in get_args(AnyProtocol)}
