"""The functions that plan and make calls."""

import inspect
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from swarmbench.analysis.outline import check_names
from swarmbench.analysis.requirements import insist, judge, parse_requirements
from swarmbench.api import Place
from swarmbench.api.results import Result, Study
from swarmbench.measure.report import Report
from swarmbench.measure.study_report import StudyReport
from swarmbench.runs import pilot as pilots
from swarmbench.runs import running
from swarmbench.runs.forecast import Forecast, rehearse
from swarmbench.runs.options import Options, as_list, of_kind
from swarmbench.runs.planning import prepare
from swarmbench.runs.progress import Watcher

if TYPE_CHECKING:
    from swarmbench.runs.starting import Started

Function = TypeVar("Function", bound=Callable[..., Any])


def _takes_options(function: Function) -> Function:
    """So that `help` and editors list them."""
    signature = inspect.signature(function)
    (*own, _), (_, *options) = signature.parameters.values(), inspect.signature(Options).parameters.values()
    function.__signature__ = signature.replace(parameters=[*own, *options])  # type: ignore[attr-defined]
    return function


@_takes_options
def run(split: Place | None = None, **options: Any) -> Result:
    """Measure a swarm, and write its signed artefact. A RequirementError comes after that, and holds the `result`.

    The options are those of `swarmbench run`, with `models` for -m and `baselines` for --baseline.
    """
    asked = _options(split, options)
    requirements = parse_requirements(asked.require, Report)
    result = Result(**vars(running.run(asked, Watcher(), partial(check_names, requirements, asked))))
    insist(judge(requirements, *result.reports), result.path, result)
    return result


@_takes_options
def dry_run(split: Place | None = None, **options: Any) -> Forecast:
    """The calls that `run` would make, and their cost. No member sees an item."""
    asked = _options(split, options)
    with prepare(asked, Watcher().note) as setup:
        check_names(parse_requirements(asked.require, Report), asked, setup)
        return rehearse(setup, asked)[0]


@_takes_options
def pilot(split: Place | None = None, *, items: int = 10, **options: Any) -> pilots.Pilot:
    """Try so many items, and project the whole run. It signs nothing, and `run` then takes its replies."""
    asked = _options(split, options)
    vet = partial(check_names, parse_requirements(asked.require, Report), asked)
    return pilots.pilot(asked, of_kind("items", items, int), Watcher(), vet)


def study(
    file: Place,
    output: Place,
    *,
    key: Place | None = None,
    offline: bool = False,
    concurrency: int | None = None,
    scheduler: str | None = None,
    max_spend: float | None = None,
    require: str | Sequence[str] = (),
) -> Study:
    """Run every swarm on every split, and sign the table. If it stops, the same call resumes."""
    from swarmbench.runs.study import run_study

    requirements = parse_requirements(as_list(require), StudyReport)
    given: dict[str, Any] = {"key": key, "offline": offline, "concurrency": concurrency, "scheduler": scheduler}
    common = Options(output=Path(output), max_spend=max_spend, **given)
    done = Study(**vars(run_study(Path(file), Path(output), common, Watcher())))
    insist(judge(requirements, *done.reports), done.path, done)
    return done


def study_dry_run(file: Place, *, offline: bool = False) -> Forecast:
    """The calls that `study` would make, and their cost."""
    from swarmbench.runs.study import forecast_study

    return forecast_study(Path(file), Options(offline=offline), Watcher().note)


def init(folder: Place, program: str | None = None) -> "Started":
    """Write a split and a swarm file that run. A `program` is run once, with real calls, to find its models."""
    from swarmbench.runs import starting

    return starting.init(Path(folder), program, Watcher().note)


def _options(split: Place | None, options: dict[str, Any]) -> Options:
    return Options(split=None if split is None else os.fspath(split), **options)
