"""`swarmbench study`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from swarmbench.cli.output import print_json, tell
from swarmbench.errors import InputError, StoppedError
from swarmbench.runs.options import Options

if TYPE_CHECKING:
    from swarmbench.analysis.requirements import Requirement


def study(
    file: Annotated[Path, Argument(metavar="STUDY", help="A YAML file of name, splits and swarms.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="A new folder, or the one of a stopped study.")
    ] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="Sign with this private key, not your own.")] = None,
    offline: Annotated[bool, Option("--offline", help="Call no model; a missing reply is an error.")] = False,
    concurrency: Annotated[int | None, Option(metavar="N", help="Calls at once, as for `run`.")] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run hf/ and python/ members on this Dask cluster.")
    ] = None,
    max_spend: Annotated[
        float | None, Option(metavar="USD", help="Stop, resumably, before all the cells' calls could cost more.")
    ] = None,
    require: Annotated[
        list[str] | None, Option(metavar="EXPR", help="Exit with 4 unless, say, 'pooled[debate].uplift.low > 0'.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show every cell's calls and their cost.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Run every swarm on every split, and sign the table.

    \b
    name: rounds
    splits: [everyday, {split: quiz.yaml, answers: [quiz.csv]}]
    swarms: [vote.yaml, debate-2.yaml, debate-4.yaml]

    Every cell is checked before any call, and a call that several cells need is made once. The intervals hold
    together, so trying many swarms cannot buy a benefit. FOLDER gets an artefact for each cell and study.json, which
    `verify` and `report` take. If it stops, the same command resumes.
    """
    from swarmbench.analysis.requirements import parse_requirements
    from swarmbench.measure.study_report import StudyReport

    requirements = parse_requirements(require or (), StudyReport)
    common = Options(
        output=output, key=key, offline=offline, concurrency=concurrency, scheduler=scheduler, max_spend=max_spend
    )
    try:
        if dry_run:
            _forecast(file, common, as_json)
        elif output:
            _measure(file, output, common, requirements, as_json)
        else:
            raise InputError("a study writes a folder; name one with -o")
    except KeyboardInterrupt:
        raise StoppedError("interrupted") from None


def _measure(file: Path, output: Path, common: Options, requirements: list["Requirement"], as_json: bool) -> None:
    from swarmbench.analysis.requirements import insist, judge
    from swarmbench.present.progress import TerminalWatcher
    from swarmbench.present.screen import Screen
    from swarmbench.present.study import show_study
    from swarmbench.present.terminal import show_findings
    from swarmbench.runs.study import run_study

    with redirect_stdout(sys.stderr):  # a member's own printing must not spoil the result
        done = run_study(file, output, common, TerminalWatcher())
    if as_json:
        print_json(done.located())
    else:
        show_study(Screen(), done)
    findings = judge(requirements, *done.reports)
    show_findings(Screen(stderr=as_json), findings)
    sys.stdout.flush()
    tell(f"The study is in {done.path}, signed by {done.signer}.")
    insist(findings, done.path)


def _forecast(file: Path, common: Options, as_json: bool) -> None:
    from swarmbench.present.forecast import show_forecast
    from swarmbench.present.screen import Screen
    from swarmbench.runs.study import forecast_study

    with redirect_stdout(sys.stderr):
        expected = forecast_study(file, common, tell)
    if as_json:
        print_json(expected)
    else:
        show_forecast(Screen(), expected)
        tell("A solo call that several cells share is counted once, in the first of them. That uplift is a pooled one.")
