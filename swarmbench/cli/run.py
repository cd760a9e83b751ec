"""`swarmbench run`."""

import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from swarmbench.cli.output import print_json, tell
from swarmbench.errors import StoppedError

if TYPE_CHECKING:
    from swarmbench.analysis.requirements import Requirement
    from swarmbench.runs.options import Options

_NEXT_STEPS = """
That was a replay of calls to six small open models. To measure your own:
  swarmbench run everyday -m openai/gpt-5 -m anthropic/claude-opus-4-7 --dry-run
  swarmbench run SPLIT --swarm swarm.yaml
  swarmbench run SPLIT --answers answers.csv"""


def run(
    split: Annotated[
        str | None, Argument(help="A frozen split's file, or one of everyday, word-problems and incidents.")
    ] = None,
    swarm: Annotated[Path | None, Option(metavar="FILE", help="A swarm file: members, protocol, faults.")] = None,
    model: Annotated[
        list[str] | None,
        Option(
            "-m",
            "--model",
            metavar="MODEL",
            help="Add a member; repeat for each: "
            "openai/NAME, anthropic/NAME, gemini/NAME, hf/NAME or python/MODULE:FUNCTION.",
        ),
    ] = None,
    answers: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Recorded answers: CSV or JSON Lines of item, member, and answer or text."),
    ] = None,
    only: Annotated[list[str] | None, Option(metavar="ID", help="Keep this member; repeat for each.")] = None,
    protocol: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="plurality (the default), weighted, majority, unanimous, first-agreed, evidence, "
            "debate, judge, hypotheses, pool, handoff, recorded or external.",
        ),
    ] = None,
    baseline: Annotated[
        list[str] | None,
        Option(metavar="MODEL_OR_ID", help="Competes for best single, but takes no part in the swarm."),
    ] = None,
    control: Annotated[
        bool, Option("--control", help="Also sample the best member as often as the swarm calls, and vote.")
    ] = False,
    seed: Annotated[int | None, Option(metavar="N", help="Seeds resampling and faults; 1 by default.")] = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="The swarm's name in the report.")] = None,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="ARTEFACT", help="Where to write; a new file here by default."),
    ] = None,
    force: Annotated[
        bool,
        Option(
            "--force",
            help="Let -o destroy a file that exists. Without this, an earlier run of the same plan is moved aside, "
            "and any other file is refused.",
        ),
    ] = False,
    key: Annotated[Path | None, Option(metavar="FILE", help="Sign with this private key, not your own.")] = None,
    reuse: Annotated[
        list[Path] | None,
        Option(
            metavar="ARTEFACT",
            help="Keep its replies, and call only what is missing. Alone, replay its plan.",
        ),
    ] = None,
    offline: Annotated[bool, Option("--offline", help="Call no model; a missing reply is an error.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the first request, the calls and their cost.")] = False,
    concurrency: Annotated[
        int | None,
        Option(metavar="N", help="Calls at once: by default 16 to an endpoint, 1 to plain functions."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run hf/ and python/ members on this Dask cluster.")
    ] = None,
    max_spend: Annotated[
        float | None, Option(metavar="USD", help="Stop, resumably, before the run's calls could cost more.")
    ] = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="EXPR", help="Exit with 4 unless the report meets this. The artefact is still written."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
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
      'faults[drop].slope.low > -0.2'      by the kind of fault
      'measures.NAME.low > 0'              what the protocol counts
    """
    from swarmbench.analysis.requirements import parse_requirements
    from swarmbench.measure.report import Report
    from swarmbench.runs.options import Options

    requirements = parse_requirements(require or (), Report)
    options = Options(
        split=split,
        swarm=swarm,
        models=model or (),
        answers=answers or (),
        only=only or (),
        protocol=protocol,
        baselines=baseline or (),
        control=control,
        seed=seed,
        name=name,
        reuse=reuse or (),
        offline=offline,
        concurrency=concurrency,
        scheduler=scheduler,
        max_spend=max_spend,
        output=output,
        force=force,
        key=key,
    )
    try:
        (_forecast if dry_run else _measure)(options, requirements, as_json)
    except KeyboardInterrupt:
        raise StoppedError("interrupted") from None


def _measure(options: "Options", requirements: list["Requirement"], as_json: bool) -> None:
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
        show_report(Screen(), result.artefact)
    findings = judge(requirements, result.report)
    if findings and not as_json:
        print()
    show_findings(Screen(stderr=as_json), findings)
    sys.stdout.flush()
    tell(f"Wrote {result.path}, signed by {result.signer}.")
    if options.wants_example:
        print(_NEXT_STEPS, file=sys.stderr if as_json else sys.stdout)
    insist(findings, result.path)


def _forecast(options: "Options", requirements: list["Requirement"], as_json: bool) -> None:
    from swarmbench.analysis.outline import check_names
    from swarmbench.present.forecast import show_forecast
    from swarmbench.present.screen import Screen
    from swarmbench.runs.forecast import rehearse
    from swarmbench.runs.planning import prepare

    with redirect_stdout(sys.stderr):
        setup = prepare(options)
        check_names(requirements, options, setup)
        expected, _ = rehearse(setup, options)
    if as_json:
        print_json(expected)
    else:
        show_forecast(Screen(), expected)
    if requirements:
        tell("Each --require names a real field, but only a run can show whether it is met.")
