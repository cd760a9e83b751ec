"""`swarmbench compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from swarmbench.cli.opening import Trust, open_artefact
from swarmbench.cli.output import print_json
from swarmbench.errors import InputError, RequirementError


def compare(
    a: Annotated[Path, Argument(metavar="A", help="The earlier artefact, or the one to beat.")],
    b: Annotated[Path, Argument(metavar="B", help="The later artefact, on the same split.")],
    trust: Trust = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="EXPR", help="Exit with 4 unless a field of --json compares so with a number."),
    ] = None,
    not_a_rerun: Annotated[
        bool, Option("--not-a-rerun", help="Something changed that no plan shows, so intervals may lie apart.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the comparison as JSON.")] = False,
    as_markdown: Annotated[bool, Option("--markdown", help="Print it as Markdown, for a job summary.")] = False,
) -> None:
    """Show how B differs from A in score, cost and latency.

    A difference is B minus A, and a ratio is B over A. If both ran one plan, under any seed, it also says whether each
    metric's intervals overlap. It exits with 1 if any do not, unless that metric rests on a program, a url or a
    function, whose code may have changed unseen.

    \b
    Scores are fractions, and an unknown cost never passes. Some requirements:
      'difference.swarm.high >= 0'            no drop was shown
      'difference.swarm.low >= -0.15'         a 15-point drop is ruled out
      'difference.uplift.low > 0'             B gains more on its best member
      'difference.members[ID].score.high >= 0'
      'ratio.dollars.high <= 1.5'             also calls, tokens and seconds
      'ratio.per_right.high <= 1.5'           the cost of each right answer
      'difference.cost.dollars.high <= 0.01'  at most a cent more on an item
      'ratio.best_single.seconds.high <= 2'   the same for the best single
      'b.cost.swarm.seconds.p95 <= 30'        B's own figure; also median
    """
    import msgspec

    from swarmbench.analysis import comparison
    from swarmbench.analysis.requirements import judge, parse_requirements
    from swarmbench.present.comparison import comparison_markdown, show_comparison
    from swarmbench.present.screen import Screen
    from swarmbench.present.terminal import show_findings

    if as_json and as_markdown:
        raise InputError("--json and --markdown both print the comparison; choose one")
    requirements = parse_requirements(require or (), comparison.Comparison)
    (first, trusts_a), (second, trusts_b) = open_artefact(a, trust), open_artefact(b, trust)
    compared = comparison.compare(first, second, not_a_rerun=not_a_rerun)
    findings = judge(requirements, compared)
    if as_json:
        print_json({**msgspec.to_builtins(compared), "trusted": trusts_a and trusts_b, "requirements": findings})
    elif as_markdown:
        print(comparison_markdown(compared, findings, trusted=trusts_a and trusts_b))
    else:
        screen = Screen()
        show_comparison(screen, compared)
        print()
        show_findings(screen, findings)
    try:
        comparison.conclude(compared, findings)
    except RequirementError as error:
        if as_json or as_markdown:
            raise
        raise Exit(error.status) from None  # the table has said which, and by how much
