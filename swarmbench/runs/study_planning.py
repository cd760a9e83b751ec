"""From a study file to its declaration. Every cell is planned and checked here, so that a fault costs nothing."""

import dataclasses
import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from swarmbench import bundled, canonical, files
from swarmbench.errors import InputError, SwarmbenchError
from swarmbench.members.callees import MODEL_PREFIXES
from swarmbench.plan.document import Document, MisfitError, nearest
from swarmbench.plan.plan import InStudy, Plan
from swarmbench.plan.split_file import load_split
from swarmbench.plan.study import (
    Declaration,
    DeclaredSplit,
    SeenItems,
    check_comparable,
    check_names,
    check_size,
    declared_digest,
)
from swarmbench.plan.study_file import SplitEntry, StudyFile, load_study
from swarmbench.plan.swarm_file import SwarmFile, load_swarm
from swarmbench.protocols.outsiders import Recorded
from swarmbench.runs.drafting import DEFAULT_SEED
from swarmbench.runs.options import Options
from swarmbench.runs.planning import Marking, Setup, prepare
from swarmbench.store.addresses import plan_digest


@dataclass(frozen=True)
class PlannedCell:
    split: str
    swarm: str
    options: Options
    marking: Marking | None

    def __str__(self) -> str:
        return f"{self.swarm} on {self.split}"

    @contextmanager
    def prepared(self, note: Callable[[str], None], study: InStudy | None = None) -> Iterator[Setup]:
        """Users' modules may have one name in two folders, so only one cell is open at a time."""
        try:
            with prepare(self.options, note, self.marking) as setup:
                yield dataclasses.replace(setup, plan=replace(setup.plan, study=study))
        except SwarmbenchError as error:
            error.args = (f"{self}: {error}",)
            raise


@dataclass(frozen=True)
class PlannedStudy:
    declaration: Declaration
    cells: list[PlannedCell]
    calls_anyone: bool
    attempt: str  # the same for every attempt at this study, even if prices or the user's code change in between

    def prepared(self, number: int) -> AbstractContextManager[Setup]:
        study = self.declaration.for_cells_of(self.declaration.cell(number)[0])
        return self.cells[number].prepared(lambda _: None, study)


def plan_study(
    path: Path, common: Options, note: Callable[[str], None], vet: Callable[[Setup, Options], None]
) -> PlannedStudy:
    """`common` holds the options of every cell. `vet` may refuse one, by raising."""
    study, document = load_study(path)
    try:
        return _Planner(study, document, common).plan(cache(note), vet)
    except MisfitError as misfit:
        raise document.error(misfit.location, str(misfit)) from None


def check_snapshot(setup: Setup, options: Options) -> None:
    """Whether the programs' folder can be copied, and the items' files fit in it."""
    if any(callee.script for callee in setup.callees.values()):
        from swarmbench.runs.calling import take_snapshot

        with ExitStack() as opened:
            take_snapshot(setup, options, opened)


class _Planner:
    def __init__(self, study: StudyFile, document: Document, common: Options) -> None:
        check_size(len(study.splits), len(study.swarms))
        self._study, self._path, self._folder = study, document.path, document.path.parent
        self._name = study.name or self._path.stem
        self._seed = DEFAULT_SEED if study.seed is None else study.seed
        self._common = dataclasses.replace(common, seed=self._seed)
        self._swarms = [self._swarm(place, self._folder / name) for place, name in enumerate(study.swarms)]
        written = [entry.split for entry in study.splits]
        for split in (split for split in study.answers or () if split not in written):
            raise MisfitError(["answers", split], f"`{split}` is not among the `splits`; {nearest(split, written)}")

    def plan(self, note: Callable[[str], None], vet: Callable[[Setup, Options], None]) -> PlannedStudy:
        entries, swarms = self._study.splits, [name for name, _, _ in self._swarms]
        paths = [self._find_split(place, entry.split) for place, entry in enumerate(entries)]
        names, scorings = self._check_splits(paths, swarms)
        calls_anyone = False
        cells, splits, digests, attempts = [], [], list[str](), list[str]()
        for place, entry in enumerate(entries):
            answers = [self._folder / name for name in (*(entry.answers or ()), *self._shared_answers(entry))]
            repeats = entry.repeats or self._study.repeats
            options = dataclasses.replace(self._common, split=str(paths[place]), answers=answers, repeats=repeats)
            plans: list[Plan] = []
            for name, path, swarm in self._swarms:
                own = _for_swarm(dataclasses.replace(options, swarm=path), swarm)
                cells.append(PlannedCell(names[place], name, own, self._marking(entry, scorings[place])))
                with cells[-1].prepared(note) as setup:
                    vet(setup, own)
                    plans.append(setup.plan)
                    calls_anyone |= bool(setup.callees)
            check_comparable(plans, place)
            held_out = max(plan.protocol.held_out for plan in plans)
            splits.append(DeclaredSplit(names[place], plans[0].split, held_out, list(map(_digest_of, answers))))
            digests += map(declared_digest, plans)
            attempts += map(plan_digest, plans)
        declaration = Declaration(self._name, self._seed, splits, swarms, digests)
        return PlannedStudy(declaration, cells, calls_anyone, canonical.digest(attempts))

    def _swarm(self, place: int, path: Path) -> tuple[str, Path, SwarmFile]:
        if not path.is_file():
            raise MisfitError(["swarms", place], f"{path}: no such file; give its path from the study file's folder")
        swarm, document = load_swarm(path)
        if swarm.stop_early:
            raise document.error(["stop_early"], "a study's swarms meet the same items, so none may stop early")
        return swarm.name or path.stem, path, swarm

    def _find_split(self, place: int, name: str) -> Path:
        beside = self._folder / name
        try:
            found = bundled.find_split(beside if beside.is_file() or (beside / "split.yaml").is_file() else name)
        except InputError as error:
            raise MisfitError(["splits", place], f"{error}, by its path from the study file's folder") from None
        if not (found.is_absolute() or found.is_relative_to(beside)):
            raise MisfitError(["splits", place], f"{beside}: no such split; give its path from the study file's folder")
        return found

    def _check_splits(self, paths: Sequence[Path], swarms: Sequence[str]) -> tuple[list[str], list[str]]:
        """Their names and scorings."""
        seen, names, scorings = SeenItems(), [], []
        written = [entry.split.removesuffix(".yaml").removesuffix("/split") for entry in self._study.splits]
        for path, label in zip(paths, written, strict=True):
            seen.add(label, split := load_split(path))
            names.append(split.name)
            scorings.append(str(split.scoring))
        names = [label if names.count(name) > 1 else name for name, label in zip(names, written, strict=True)]
        check_names(self._name, names, swarms)
        for role, scoring in (("checker", "checked"), ("grader", "graded")):
            if getattr(self._study, role) and scoring not in scorings:
                raise MisfitError([role], f"no split has `{scoring}` scoring, so a {role} has no effect; remove it")
        return names, scorings

    def _shared_answers(self, entry: SplitEntry) -> list[str]:
        return (self._study.answers or {}).get(entry.split, [])

    def _marking(self, entry: SplitEntry, scoring: str) -> Marking | None:
        checker = entry.checker or (self._study.checker if scoring == "checked" else None)
        grader = entry.grader or (self._study.grader if scoring == "graded" else None)
        return Marking(self._path, SwarmFile(checker=checker, grader=grader)) if checker or grader else None


def _for_swarm(options: Options, swarm: SwarmFile) -> Options:
    """A split's recorded answers are there for all its swarms, so one that lists its members gets no others."""
    if not (options.answers and swarm.members):
        return options
    ids = [spec.id or spec.model for spec in swarm.members]
    others = {*(swarm.only or ()), *(swarm.baselines or ())}.difference(ids)
    names_recorded = any(not name.startswith(MODEL_PREFIXES) for name in others) or isinstance(swarm.protocol, Recorded)
    if all(spec.is_called for spec in swarm.members) and not names_recorded:
        return dataclasses.replace(options, answers=[])
    if not (swarm.only or all(spec.id for spec in swarm.members)):
        raise InputError(f"{options.swarm}: mixes recorded members with called ones; give each of them an `id`")
    return options if swarm.only else dataclasses.replace(options, only=list(map(str, ids)))


def _digest_of(path: Path) -> str:
    with files.reading(path), path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
