"""The Python API. Each function does what the command of the same name does, and prints nothing."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from swarmbench.attest import keys, verification
from swarmbench.attest.verification import Verified
from swarmbench.errors import UnknownSignerError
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
    max_spend: float | None = None,
    output: Place | None = None,
    force: bool = False,
    key: Place | None = None,
) -> Result:
    """Measure a swarm, and write its signed artefact."""
    options = Options(
        split=_path(split),
        swarm=_path(swarm),
        models=[models] if isinstance(models, str) else models,
        answers=_paths(answers),
        only=only,
        protocol=protocol,
        baselines=[baselines] if isinstance(baselines, str) else baselines,
        control=control,
        seed=seed,
        name=name,
        reuse=_paths(reuse),
        offline=offline,
        concurrency=concurrency,
        max_spend=max_spend,
        output=_path(output),
        force=force,
        key=_path(key),
    )
    return running.run(options, Watcher())


def verify(artefact: Place, *, trust: Place | Sequence[Place] = (), any_signer: bool = False) -> Verified:
    """Check an artefact in full. Its signer must be trusted, unless `any_signer` is set."""
    verified = verification.verify(Path(artefact))
    if not any_signer and verified.signer not in keys.trusted_signers(_paths(trust)):
        raise UnknownSignerError(f"{artefact}: is sound, but its signer {verified.signer} is unknown; pass `trust`")
    return verified


def freeze(split: Place) -> str:
    """Check a split, write its digest into its file, and return the digest."""
    return str(split_file.freeze(Path(split)).digest)


def _path(place: Place | None) -> Path | None:
    return None if place is None else Path(place)


def _paths(places: Place | Sequence[Place]) -> list[Path]:
    return [Path(places)] if isinstance(places, str | PathLike) else list(map(Path, places))
