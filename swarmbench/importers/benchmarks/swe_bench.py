"""SWE-bench's results: the harness's run report and logs, and a submission in the experiments repository."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec import Struct

from swarmbench.errors import InputError
from swarmbench.importers.benchmarks.run import Reader, Run, Trial, has, load
from swarmbench.importers.logs.log import shaped
from swarmbench.importers.options import LogOptions
from swarmbench.schema import Amount, Count

NAME = "SWE-bench"

# The experiments repository files each submission as evaluation/SET/NAME.
_SIZES = {"lite": 300, "verified": 500, "bash-only": 500, "multilingual": 300, "test": 2294}
_SUBMITTED = ("per_instance_details.json", "results/results.json")
_LOGGED = ("report.json", "run_instance.log")


class _RunReport(Struct):
    total_instances: Count
    resolved_ids: list[str]
    unresolved_ids: list[str] = []
    error_ids: list[str] = []
    empty_patch_ids: list[str] = []
    incomplete_ids: list[str] = []  # which have no prediction


class _Instance(Struct):
    resolved: bool
    cost: Amount | None = None
    api_calls: Count | None = None


def read_folder(folder: Path) -> Run | None:
    """The run that a folder is, if it is a submission or one model's logs."""
    for path in (folder / name for name in _SUBMITTED):
        if path.is_file() and _recognises(document := load(path)):
            return _read(path, document, LogOptions())
    tasks = sorted({path.parent for name in _LOGGED for path in folder.glob(f"*/{name}")})
    reports = {task: load(path) for task in tasks if (path := task / _LOGGED[0]).is_file()}
    if not any(map(_is_by_instance, reports.values())):
        return None
    # The harness writes MODEL.RUN.json beside logs/run_evaluation/RUN/MODEL, and only that lists empty patches.
    model = folder.resolve()
    run, above = model.parent, model.parents[1:]
    if (
        above[2:]
        and (path := above[2] / f"{model.name}.{run.name}.json").is_file()
        and _recognises(found := load(path))
    ):
        return _read(path, found, LogOptions())
    trials = [Trial(task=task.name, score=0) for task in tasks if task not in reports]  # as when a patch does not apply
    trials += [trial for task, report in reports.items() for trial in _by_instance(task / _LOGGED[0], report)]
    return _run(folder, trials, model.name, omits="untested")


def _read(path: Path, document: Any, _: LogOptions) -> Run:
    whole = path.resolve()
    if "resolved_ids" in document:
        report = shaped(document, _RunReport, path, NAME)
        scores: dict[str, float | None] = dict.fromkeys(report.incomplete_ids)
        scores |= dict.fromkeys(report.resolved_ids, 1)
        scores |= dict.fromkeys([*report.unresolved_ids, *report.error_ids, *report.empty_patch_ids], 0)
        trials = [Trial(task=task, score=score) for task, score in scores.items()]
        run = _run(path, trials, path.stem.rpartition(".")[0], size=report.total_instances)
        return replace(run, omits="untested") if len(trials) != run.size else run
    if _is_by_instance(document):
        is_logged = path.name == _LOGGED[0]
        return _run(path, _by_instance(path, document), whole.parent.name, omits="untested" if is_logged else None)
    lists = shaped(document, dict[str, list[str]], path, NAME)
    scores = {task: 0 for tasks in lists.values() for task in tasks} | dict.fromkeys(lists["resolved"], 1)
    trials = [Trial(task=task, score=score) for task, score in scores.items()]
    submission = whole.parent.parent.name if whole.parent.name == "results" else ""
    return _run(path, trials, submission, omits="untested" if "generated" in lists else "unresolved")


def _run(path: Path, trials: list[Trial], model: str, **extent: Any) -> Run:
    parts = (whole := path.resolve()).parts[-5:]
    sizes = (_SIZES.get(name) for parent, name in pairwise(parts) if parent == "evaluation")
    extent.setdefault("size", next(filter(None, sizes), None))
    trials = [replace(trial, agent=(("model", model),) if model else ()) for trial in trials]
    return Run(path, NAME, str(whole), trials, "resolved", **extent)


def _by_instance(path: Path, document: Any) -> list[Trial]:
    return [
        Trial(task=task, score=float(each.resolved), cost=each.cost, calls=each.api_calls)
        for task, each in shaped(document, dict[str, _Instance], path, NAME).items()
    ]


def with_every_task(runs: Sequence[Run], asked: int | None) -> list[Run]:
    """Give each run the tasks that it does not list, as unresolved. Those that no run lists need only be counted."""
    sizes = {size: str(run.path) for run in runs if (size := run.size or (0 if run.omits else len(run.trials)))}
    if not (asked or any(run.omits or (run.size or 0) > len(run.trials) for run in runs)):
        return list(runs)
    sizes = {asked: "--tasks"} | {run.size: str(run.path) for run in runs if run.size} if asked else sizes
    if not sizes:
        for run in (run for run in runs if run.omits == "unresolved"):
            raise InputError(
                f"{run.path}: lists few of the unresolved tasks, so their number is unknown; "
                "pass --tasks 500 for Verified, 300 for Lite, 2294 for the full set, or the number that were run"
            )
        warning = "lists only tasks that had a patch, which flatters it; count the others too with --tasks N"
        return [replace(run, warnings=[warning]) for run in runs]
    (size, source), *others = sizes.items()
    for other, where in others:
        raise InputError(f"{where}: has {other:,} tasks, but {source} has {size:,}; import runs of the same tasks")
    tasks = {trial.task for run in runs for trial in run.trials}
    if len(tasks) > size:
        raise InputError(f"{source}: has {size:,} tasks, but the runs list {len(tasks):,}; import runs of those tasks")
    tasks |= {f"unlisted-{number + 1}" for number in range(size - len(tasks))}
    return [_with_unresolved(run, tasks) for run in runs]


def _with_unresolved(run: Run, tasks: set[str]) -> Run:
    agent = run.trials[0].agent if run.trials else ()
    added = [Trial(task=task, score=0, agent=agent) for task in tasks - {trial.task for trial in run.trials}]
    warnings = [f"does not list {len(added):,} of the {len(tasks):,} tasks, which count as unresolved"] if added else []
    return replace(run, trials=run.trials + added, omits=None, warnings=warnings)


def _is_by_instance(document: Any) -> bool:
    first = next(iter(document.values()), None) if isinstance(document, dict) else None
    marks = ("patch_exists", "patch_successfully_applied", "tests_status", "api_calls")
    return any(has(first, "resolved", key) for key in marks) or (has(first, "resolved") and len(first or ()) == 1)


def _recognises(document: Any) -> bool:
    is_submitted = any(has(document, "resolved", key) for key in ("no_generation", "no_logs", "generated"))
    return is_submitted or has(document, "resolved_ids", "total_instances") or _is_by_instance(document)


READER = Reader(("resolved", "resolved_ids"), _recognises, _read)
