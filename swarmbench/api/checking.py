"""The functions that check artefacts."""

from collections.abc import Sequence
from pathlib import Path

from swarmbench.analysis import comparison
from swarmbench.analysis.comparison import Comparison
from swarmbench.analysis.requirements import Requirement, insist, judge, parse_requirements
from swarmbench.api import Place
from swarmbench.api.results import Verified
from swarmbench.attest import keys, verification
from swarmbench.errors import UnknownSignerError
from swarmbench.measure.report import Report
from swarmbench.runs.options import as_list, of_kind


def verify(
    artefact: Place, *, trust: Place | Sequence[Place] = (), any_signer: bool = False, require: str | Sequence[str] = ()
) -> Verified:
    """Check an artefact in full. Its signer must be trusted, unless `any_signer` is set."""
    requirements = _requirements(require, Report)
    verified = Verified(**vars(verification.verify(Path(artefact))))
    any_signer = of_kind("any_signer", any_signer, bool)
    if not any_signer and verified.signer not in keys.trusted_signers(as_list(trust)):
        raise UnknownSignerError(f"{artefact}: is sound, but its signer {verified.signer} is unknown; pass `trust`")
    insist(judge(requirements, *verified.reports), artefact, verified)
    return verified


def compare(
    a: Place,
    b: Place,
    *,
    trust: Place | Sequence[Place] = (),
    any_signer: bool = False,
    require: str | Sequence[str] = (),
    not_a_rerun: bool = False,
) -> Comparison:
    """B against A, once both pass `verify`. A rerun of models whose intervals lie apart raises CheckFailedError."""
    requirements, not_a_rerun = _requirements(require, Comparison), of_kind("not_a_rerun", not_a_rerun, bool)
    first, second = (verify(side, trust=trust, any_signer=any_signer) for side in (a, b))
    compared = comparison.compare(first, second, not_a_rerun=not_a_rerun)
    comparison.conclude(compared, judge(requirements, compared))
    return compared


def _requirements(texts: str | Sequence[str], record: type) -> list[Requirement]:
    return parse_requirements(as_list(texts), record)
