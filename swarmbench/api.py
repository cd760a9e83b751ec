"""The Python API. Each function does what the command of the same name does, and prints nothing."""

from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from swarmbench.analysis import comparison
from swarmbench.analysis.comparison import Comparison
from swarmbench.analysis.outline import check_names
from swarmbench.analysis.requirements import Requirement, insist, judge, parse_requirements
from swarmbench.attest import keys, verification
from swarmbench.attest.verification import Verified
from swarmbench.errors import UnknownSignerError
from swarmbench.measure.report import Report
from swarmbench.members.jobs import Watcher
from swarmbench.plan import split_file
from swarmbench.runs import running
from swarmbench.runs.options import Options
from swarmbench.runs.running import Result

Place = str | PathLike[str]


def run(
    split: Place | None = None,
    *,
    swarm: Place | None = None,
    models: Sequence[str] = (),
    answers: Place | Sequence[Place] = (),
    only: Sequence[str] = (),
    protocol: str | None = None,
    baselines: str | Sequence[str] = (),
    control: bool = False,
    seed: int | None = None,
    name: str | None = None,
    reuse: Place | Sequence[Place] = (),
    offline: bool = False,
    concurrency: int | None = None,
    scheduler: str | None = None,
    max_spend: float | None = None,
    output: Place | None = None,
    force: bool = False,
    key: Place | None = None,
    require: str | Sequence[str] = (),
) -> Result:
    """Measure a swarm, and write its signed artefact. A RequirementError comes after that, and holds the `result`."""
    requirements = _requirements(require, Report)
    options = Options(
        split=_path(split),
        swarm=_path(swarm),
        models=_texts(models),
        answers=_paths(answers),
        only=only,
        protocol=protocol,
        baselines=_texts(baselines),
        control=control,
        seed=seed,
        name=name,
        reuse=_paths(reuse),
        offline=offline,
        concurrency=concurrency,
        scheduler=scheduler,
        max_spend=max_spend,
        output=_path(output),
        force=force,
        key=_path(key),
    )
    result = running.run(options, Watcher(), partial(check_names, requirements, options))
    insist(judge(requirements, result.report), result.path, result)
    return result


def verify(
    artefact: Place, *, trust: Place | Sequence[Place] = (), any_signer: bool = False, require: str | Sequence[str] = ()
) -> Verified:
    """Check an artefact in full. Its signer must be trusted, unless `any_signer` is set."""
    requirements = _requirements(require, Report)
    verified = verification.verify(Path(artefact))
    if not any_signer and verified.signer not in keys.trusted_signers(_paths(trust)):
        raise UnknownSignerError(f"{artefact}: is sound, but its signer {verified.signer} is unknown; pass `trust`")
    insist(judge(requirements, verified.artefact.report), artefact, verified)
    return verified


def compare(
    a: Place,
    b: Place,
    *,
    trust: Place | Sequence[Place] = (),
    any_signer: bool = False,
    require: str | Sequence[str] = (),
) -> Comparison:
    """B minus A, once both pass `verify`. A rerun whose intervals lie apart raises CheckFailedError."""
    requirements = _requirements(require, Comparison)
    compared = comparison.compare(*(verify(side, trust=trust, any_signer=any_signer) for side in (a, b)))
    comparison.conclude(compared, judge(requirements, compared))
    return compared


def freeze(split: Place) -> str:
    """Check a split, write its digest into its file, and return the digest."""
    return str(split_file.freeze(Path(split)).digest)


def _requirements(texts: str | Sequence[str], record: type) -> list[Requirement]:
    return parse_requirements(_texts(texts), record)


def _path(place: Place | None) -> Path | None:
    return None if place is None else Path(place)


def _texts(texts: str | Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


def _paths(places: Place | Sequence[Place]) -> list[Path]:
    return [Path(places)] if isinstance(places, str | PathLike) else list(map(Path, places))
