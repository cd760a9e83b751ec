"""`swarmbench run`."""

import inspect
import shlex
import sys
from contextlib import redirect_stdout
from dataclasses import Field, fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from swarmbench.cli.output import print_json, tell
from swarmbench.errors import InputError, StoppedError
from swarmbench.runs.options import Options

if TYPE_CHECKING:
    from swarmbench.analysis.requirements import Requirement

_NEXT_STEPS = """
That was a replay of calls to six small open models. To measure your own:
  swarmbench run everyday -m openai/gpt-6.2-sol -m anthropic/claude-opus-5-6 --dry-run
  swarmbench run SPLIT --swarm swarm.yaml
  swarmbench run SPLIT --answers answers.csv"""


def run(
    dry_run: Annotated[bool, Option("--dry-run", help="Show the first request, the calls and their cost.")] = False,
    pilot: Annotated[
        int | None,
        Option(metavar="N", help="Try N items (at most 50): show replies, and the whole run's cost and time."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    details: Annotated[
        bool, Option("--details", help="Print every member, role and fault level, and not one screen.")
    ] = False,
    **given: Any,
) -> None:
    """Measure a swarm against its best member, and sign the result.

    With no arguments, replays a measured swarm offline.

    \b
    --require compares a field of --json with a number. Scores are fractions:
      'uplift.low >= 0.1'                  10 points over the best member
      'n_eff.low > 2'                      members fail on different items
      'members[*].score.value == 1'        every member passes every item
      'members[ID].no_answer == 0'         one member, by its id
      'caveats == 0'                       or one: 'caveats.few_units == 0'
      'cost.swarm.dollars.high <= 0.01'    for one item; unknown never passes
      'cost.ratio.high <= 3'               times the best single's cost
      'cost.swarm.seconds.ratio.high <= 2' and its latency
      'cost.swarm.seconds.p95 <= 30'       or median, or a bound of the mean
      'faults[drop].slope.low > -0.2'      by the kind of fault
      'measures.NAME.low > 0'              what the protocol counts
    """
    from swarmbench.analysis.requirements import parse_requirements
    from swarmbench.measure.report import Report

    options = Options(**given)
    requirements = parse_requirements(options.require, Report)
    try:
        if pilot is not None and dry_run:
            raise InputError("--pilot makes calls, and --dry-run makes none; choose one")
        action = _forecast if dry_run else partial(_measure, details) if pilot is None else partial(_pilot, pilot)
        action(options, requirements, as_json)
    except KeyboardInterrupt:
        raise StoppedError("interrupted") from None


def _names(option: Field[Any]) -> tuple[str, ...]:
    return tuple(option.metadata["flag"].names) or (f"--{option.name.replace('_', '-')}",)


def _parameter(option: Field[Any]) -> inspect.Parameter:
    """One of `Options`, as typer wants it."""
    help, metavar, _ = option.metadata["flag"]
    flag = Argument(help=help) if option.name == "split" else Option(*_names(option), metavar=metavar, help=help)
    default, annotation = False if option.type is bool else None, Annotated[option.type, flag]
    return inspect.Parameter(
        option.name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=annotation
    )


*_OWN, _ = inspect.signature(run).parameters.values()
run.__signature__ = inspect.Signature([*map(_parameter, fields(Options)), *_OWN])  # type: ignore[attr-defined]


def _measure(details: bool, options: Options, requirements: list["Requirement"], as_json: bool) -> None:
    from swarmbench.analysis.outline import check_names
    from swarmbench.analysis.requirements import insist, judge
    from swarmbench.present.progress import TerminalWatcher
    from swarmbench.present.screen import Screen
    from swarmbench.present.terminal import show_findings, show_report
    from swarmbench.runs import running

    with redirect_stdout(sys.stderr):  # a member's own printing must not spoil the result
        result = running.run(options, TerminalWatcher(), partial(check_names, requirements, options))
    if as_json:
        print_json(result.report)
    else:
        show_report(Screen(), result.artefact, details=details)
    findings = judge(requirements, *result.reports)
    if findings and not as_json:
        print()
    show_findings(Screen(stderr=as_json), findings)
    sys.stdout.flush()
    tell(f"Wrote {result.path}, signed by {result.signer}.")
    if "no_control" in result.report.caveats and (options.models or options.swarm):
        tell(f"To add the control, paying only for its samples: {_with_control(options, result.path)}")
    if options.wants_example:
        print(_NEXT_STEPS, file=sys.stderr if as_json else sys.stdout)
    insist(findings, result.path)


def _with_control(options: Options, artefact: Path) -> str:
    """The same command, with a control and the replies that it has just got."""
    again = replace(options, control=True, reuse=[artefact], output=None, force=False, offline=False)
    words = ["swarmbench", "run"]
    for option in fields(again):
        value, flag = getattr(again, option.name), _names(option)[0]
        for each in value if isinstance(value, list) else [value]:
            if each is not None and each is not False:
                words += [flag] if each is True else [str(each)] if option.name == "split" else [flag, str(each)]
    return shlex.join(words)


def _pilot(items: int, options: Options, requirements: list["Requirement"], as_json: bool) -> None:
    from swarmbench.analysis.outline import check_names
    from swarmbench.present.pilot import show_pilot
    from swarmbench.present.progress import TerminalWatcher
    from swarmbench.present.screen import Screen
    from swarmbench.runs.pilot import pilot

    with redirect_stdout(sys.stderr):
        tried = pilot(options, items, TerminalWatcher(), partial(check_names, requirements, options))
    if as_json:
        print_json(tried)
    else:
        show_pilot(Screen(), tried)


def _forecast(options: Options, requirements: list["Requirement"], as_json: bool) -> None:
    from swarmbench.analysis.outline import check_names
    from swarmbench.present.forecast import show_forecast
    from swarmbench.present.screen import Screen
    from swarmbench.runs.forecast import rehearse
    from swarmbench.runs.planning import prepare

    with redirect_stdout(sys.stderr), prepare(options, tell) as setup:
        check_names(requirements, options, setup)
        expected, _ = rehearse(setup, options)
    if as_json:
        print_json(expected)
    else:
        show_forecast(Screen(), expected)
    if requirements:
        tell("Each --require names a real field, but only a run can show whether it is met.")
