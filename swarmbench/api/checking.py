"""The functions that check artefacts."""

from collections.abc import Sequence
from pathlib import Path

from swarmbench.analysis import comparison
from swarmbench.analysis.comparison import Comparison
from swarmbench.analysis.requirements import Requirement, insist, judge, parse_requirements
from swarmbench.api import Place
from swarmbench.api.results import Study, Verified
from swarmbench.attest import keys, verification
from swarmbench.attest.study import is_study, verify_study
from swarmbench.errors import UnknownSignerError
from swarmbench.measure.report import Report
from swarmbench.measure.study_report import StudyReport
from swarmbench.runs.options import as_list, of_kind


def verify(
    artefact: Place, *, trust: Place | Sequence[Place] = (), any_signer: bool = False, require: str | Sequence[str] = ()
) -> Verified | Study:
    """Check an artefact or a study in full. Its signer must be trusted, unless `any_signer` is set."""
    of_study = is_study(path := Path(artefact))
    requirements = _requirements(require, StudyReport if of_study else Report)
    verified = Study(**vars(verify_study(path))) if of_study else Verified(**vars(verification.verify(path)))
    _check_signer(verified, trust, any_signer)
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
    first, second = (verification.verify(Path(side)) for side in (a, b))
    for side in (first, second):
        _check_signer(side, trust, any_signer)
    compared = comparison.compare(first, second, not_a_rerun=not_a_rerun)
    comparison.conclude(compared, judge(requirements, compared))
    return compared


def _check_signer(sound: verification.Verified | Study, trust: Place | Sequence[Place], any_signer: bool) -> None:
    if not of_kind("any_signer", any_signer, bool) and sound.signer not in keys.trusted_signers(as_list(trust)):
        raise UnknownSignerError(f"{sound.path}: is sound, but its signer {sound.signer} is unknown; pass `trust`")


def _requirements(texts: str | Sequence[str], record: type) -> list[Requirement]:
    return parse_requirements(as_list(texts), record)
