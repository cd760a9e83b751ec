"""A study's signed index, and checking it: every cell in turn, and then every pooled number.

Only files that lie in the index's own folder are read, and one cell is in memory at a time.
"""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from swarmbench import files
from swarmbench.attest import envelope, json_file
from swarmbench.attest.envelope import STUDY_BLOCKS, Predicate
from swarmbench.attest.verification import Verified, check_equal, verify
from swarmbench.errors import CheckFailedError, InputError, LimitError, SwarmbenchError, WriteError
from swarmbench.measure.pooling import Pool
from swarmbench.measure.study_report import StudyReport
from swarmbench.memory import within_memory
from swarmbench.plan.document import MisfitError
from swarmbench.plan.limits import Limit
from swarmbench.plan.plan import Plan
from swarmbench.plan.study import Declaration, SeenItems, check_comparable, declared_digest
from swarmbench.schema import Record

FORMAT = "urn:swarmbench:study:v1"
INDEX = "study.json"
INDEX_BYTES = Limit(20_000_000, "bytes in a study's index")

_METHOD = 2  # of the cells; this format's pooling builds on it
_FIRST_KEY = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(\w+)"')


class Bound(Record, frozen=True):
    artefact: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*\.json$", max_length=120)]
    digest: str


class Index(Record, frozen=True):
    study: Declaration
    cells: list[Bound]  # in the declaration's order
    report: StudyReport


@dataclass(frozen=True)
class Study:
    """A sound study. Whether its signer is trusted is the caller's question."""

    path: Path  # of its index
    declaration: Declaration
    report: StudyReport
    digest: str
    signer: str
    remarked: StudyReport | None = None  # if math-verify marks any cell otherwise on this machine

    @property
    def reports(self) -> list[StudyReport]:
        """A gate must pass on each."""
        return [self.report, *filter(None, [self.remarked])]

    def located(self) -> StudyReport:
        """The report, with the full path of each cell's artefact."""
        folder, replace = self.path.parent.absolute(), msgspec.structs.replace
        return replace(self.report, cells=[replace(c, artefact=str(folder / c.artefact)) for c in self.report.cells])


def sign(index: Index, key: Ed25519PrivateKey) -> envelope.Sealed:
    return envelope.seal(msgspec.to_builtins(index), FORMAT, Predicate.now(key), key, STUDY_BLOCKS)


def is_study(path: Path) -> bool:
    """Whether this is a folder or looks like an index, so that `verify_study` is the one to open it."""
    try:
        return path.is_dir() or _first_key(path) in ("study", "cells")
    except OSError:  # whoever opens it next says why
        return False


def verify_study(path: Path) -> Study:
    """Check an index, or the folder that holds one. Raises as `verify` does for an artefact."""
    with files.reading(path):
        if path.is_dir() and not (path / INDEX).exists():
            raise InputError(f"{path}: is a folder with no {INDEX}; give an artefact's file, or finish the study")
        path = path / INDEX if path.is_dir() else path
    with within_memory(path):
        try:
            index, sealed = _open(path)
            signer = sealed.signatures[0].keyid
            report, remarked = _pool_again(path.parent, index, signer)
            check_equal(index.report, report, "report")
        except MisfitError as error:
            raise CheckFailedError(f"{path}: it is not a study that could be run: {error}") from None
        except SwarmbenchError as error:
            raise type(error)(f"{path}: {error}") from None
    return Study(path, index.study, report, sealed.digest, signer, remarked)


def _open(path: Path) -> tuple[Index, envelope.Envelope]:
    if not path.is_file():
        raise InputError("is not a plain file; give the index that `swarmbench study` wrote")
    INDEX_BYTES.check(path.stat().st_size)
    blocks, sealed, statement = envelope.unseal(*json_file.read(path), STUDY_BLOCKS)
    if statement.predicate_type != FORMAT:
        raise InputError(f"its format is `{statement.predicate_type[:80]}`, which is unknown; upgrade swarmbench")
    try:
        index = msgspec.convert(blocks, Index)
    except msgspec.ValidationError as error:
        raise CheckFailedError(f"it does not follow the format of a study: {str(error)[:200]}") from None
    index.study.check()
    if not len(index.cells) == len({cell.artefact for cell in index.cells}) == len(index.study.plans):
        raise CheckFailedError(f"it declares {len(index.study.plans):,} cells, and does not bind one file to each")
    _check_folder(path.parent, {cell.artefact for cell in index.cells})
    return index, sealed


def _check_folder(folder: Path, listed: set[str]) -> None:
    with files.reading(folder):
        for name in sorted(listed):
            if (folder / name).is_symlink() or not (folder / name).is_file():
                raise CheckFailedError(f"its cell {name} is withheld: no plain file of that name lies beside it")
        for other in sorted(folder.glob("*.json")):
            if other.name not in listed and not other.is_symlink() and _first_key(other) in envelope.BLOCKS:
                raise CheckFailedError(f"{other.name} was added to its folder, and is not one of its cells")


def _first_key(path: Path) -> str | None:
    if not path.is_file():  # a pipe can be read only once
        return None
    with path.open("rb") as file:
        found = _FIRST_KEY.match(file.read(200))
    return found[1].decode() if found else None


def _pool_again(folder: Path, index: Index, signer: str) -> tuple[StudyReport, StudyReport | None]:
    study, seen = index.study, SeenItems()
    pool, remarked = Pool(study), None
    for place, split in enumerate(study.splits):
        plans: list[Plan] = []
        for number in range(place * len(study.swarms), (place + 1) * len(study.swarms)):
            bound = index.cells[number]
            cell = _verified(folder, bound, signer)
            plan, report = cell.artefact.plan, cell.artefact.report
            declared = study.plans[number], study.swarms[len(plans)], split.digest, study.seed, _METHOD
            if (declared_digest(plan), plan.name, plan.split, plan.seed, plan.method) != declared:
                raise CheckFailedError(f"its cell {bound.artefact} does not follow the plan that was declared for it")
            if plan.study != study.for_cells_of(split):
                raise CheckFailedError(f"its cell {bound.artefact} was not run as part of this study")
            if not plans:
                seen.add(split.name, cell.artefact.split)
            plans.append(plan)
            if (again := cell.remarked) and again.report and again.results:
                remarked = remarked or deepcopy(pool)
                remarked.add(bound.artefact, plan, again.report, again.results)
            elif remarked:
                remarked.add(bound.artefact, plan, report, cell.results)
            pool.add(bound.artefact, plan, report, cell.results)
            del cell, again
        _check_split(plans, split.held_out, place)
    return pool.report(), remarked.report() if remarked else None


def _verified(folder: Path, bound: Bound, signer: str) -> Verified:
    try:
        cell = verify(folder / bound.artefact)
    except (LimitError, WriteError):
        raise
    except SwarmbenchError as error:
        raise CheckFailedError(f"a cell is unsound: {error}") from None
    if cell.digest != bound.digest:
        raise CheckFailedError(f"its cell {bound.artefact} was swapped: it is not the artefact that was signed for")
    if cell.signer != signer:
        raise CheckFailedError(f"its cell {bound.artefact} has another signer")
    return cell


def _check_split(plans: Sequence[Plan], held_out: float, place: int) -> None:
    check_comparable(plans, place)
    if held_out != max(plan.protocol.held_out for plan in plans):
        raise CheckFailedError("it leaves out other items than those that its swarms held out")
