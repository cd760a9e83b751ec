"""The Python API. Each function does what the command of the same name does, and prints nothing."""

import inspect
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from swarmbench.analysis import comparison
from swarmbench.analysis.comparison import Comparison
from swarmbench.analysis.outline import check_names
from swarmbench.analysis.requirements import Requirement, insist, judge, parse_requirements
from swarmbench.attest import keys, verification
from swarmbench.attest.verification import Verified
from swarmbench.errors import UnknownSignerError
from swarmbench.measure.report import Report
from swarmbench.plan import split_file
from swarmbench.protocols.conversation import Episode, Heard
from swarmbench.protocols.own import vote
from swarmbench.runs import running
from swarmbench.runs.options import Options, as_list, of_kind
from swarmbench.runs.progress import Watcher
from swarmbench.runs.running import Result

__all__ = ["Episode", "Heard", "compare", "freeze", "run", "verify", "vote"]

Place = str | os.PathLike[str]


def run(split: Place | None = None, **options: Any) -> Result:
    """Measure a swarm, and write its signed artefact. A RequirementError comes after that, and holds the `result`.

    The options are those of `swarmbench run`, with `models` for -m and `baselines` for --baseline.
    """
    asked = Options(split=None if split is None else os.fspath(split), **options)
    requirements = parse_requirements(asked.require, Report)
    result = running.run(asked, Watcher(), partial(check_names, requirements, asked))
    insist(judge(requirements, *result.reports), result.path, result)
    return result


# So that `help` and editors list the options.
_SPLIT, *_OPTIONS = inspect.signature(Options).parameters.values()
run.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [_SPLIT.replace(kind=_SPLIT.POSITIONAL_OR_KEYWORD), *_OPTIONS], return_annotation=Result
)


def verify(
    artefact: Place, *, trust: Place | Sequence[Place] = (), any_signer: bool = False, require: str | Sequence[str] = ()
) -> Verified:
    """Check an artefact in full. Its signer must be trusted, unless `any_signer` is set."""
    requirements = _requirements(require, Report)
    verified = verification.verify(Path(artefact))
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


def freeze(split: Place) -> str:
    """Check a split, write its digest into its file, and return the digest."""
    return str(split_file.freeze(Path(split)).digest)


def _requirements(texts: str | Sequence[str], record: type) -> list[Requirement]:
    return parse_requirements(as_list(texts), record)
