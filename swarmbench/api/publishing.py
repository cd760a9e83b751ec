"""The functions that write about artefacts."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from swarmbench import files
from swarmbench.analysis.advice import advising
from swarmbench.analysis.advice.findings import Advice, Holds, Written
from swarmbench.analysis.advice.proposal import propose
from swarmbench.analysis.boards import Board
from swarmbench.analysis.claims import Claim, find_claims
from swarmbench.api import Place
from swarmbench.attest import keys, verification
from swarmbench.present.leaderboard import publish
from swarmbench.present.writing import write_up
from swarmbench.runs.options import as_list, of_kind


class Advised(NamedTuple):
    advice: Advice
    swarm_file: Written | None


class Leaderboard(NamedTuple):
    page: Path  # the first
    boards: list[Board]
    notes: list[str]  # on each artefact: entered, skipped, replaced or not ranked


def report(
    artefact: Place,
    output: Place,
    *,
    force: bool = False,
    trust: Place | Sequence[Place] = (),
    items: str | Sequence[str] = (),
) -> list[Path]:
    """Write up a run or a study, in the format that `output` names. Returns the files written."""
    is_trusted = keys.trusted_signers(as_list(trust)).__contains__
    force = of_kind("force", force, bool)
    return write_up(Path(artefact), os.fspath(output), is_trusted, items=as_list(items), force=force).paths


def advise(
    artefact: Place,
    output: Place | None = None,
    *,
    cheapest: bool = False,
    force: bool = False,
    trust: Place | Sequence[Place] = (),
) -> Advised:
    """Find a smaller, better swarm, or one model to use. A panel that is worth testing is written as a swarm file."""
    path = None if output is None else files.check_output(Path(output), Path(artefact))
    verified = verification.verify(Path(artefact))
    advice, trusted = advising.advise(verified), verified.signer in keys.trusted_signers(as_list(trust))
    holds: Holds = "cheapest_good" if cheapest else "best_panel"
    return Advised(advice, propose(verified, advice, holds, path, force=of_kind("force", force, bool), trusted=trusted))


def leaderboard(
    folder: Place, output: Place, *, trust: Place | Sequence[Place] = (), install: str | None = None
) -> Leaderboard:
    """Build a static site that ranks the swarms of trusted signers by uplift."""
    notes: list[str] = []
    return Leaderboard(*publish(Path(folder), Path(output), as_list(trust), install, notes.append), notes)


def lint(write_up: Place) -> list[Claim]:
    """The claims in a write-up that no run measures, or that lack an interval."""
    return find_claims(files.read_text(Path(write_up)))
