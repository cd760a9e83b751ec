"""`swarmbench compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from swarmbench.cli.opening import Trust, open_artefact
from swarmbench.cli.output import print_json
from swarmbench.errors import RequirementError


def compare(
    a: Annotated[Path, Argument(metavar="A", help="The earlier artefact, or the one to beat.")],
    b: Annotated[Path, Argument(metavar="B", help="The later artefact, on the same split.")],
    trust: Trust = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="EXPR", help="Exit with 4 unless a field of --json compares so with a number."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the comparison as JSON.")] = False,
) -> None:
    """Show how B differs from A on one split, item by item.

    Every difference is B minus A, so a negative one means that B scored lower. If both ran one plan, under any
    seed, it also says whether each metric's intervals overlap, and exits with 1 if any do not.

    \b
    Scores are fractions. Some requirements:
      'difference.swarm.low >= -0.02'      a drop of over 2 points is ruled out
      'difference.swarm.high >= 0'         no drop was shown; a weaker gate
      'difference.uplift.low > 0'          B gains more on its best member
      'difference.best_single.low > 0'     B has the better best member
      'difference.members[ID].score.low >= -0.02'
    """
    import msgspec

    from swarmbench.analysis import comparison
    from swarmbench.analysis.requirements import judge, parse_requirements
    from swarmbench.present.comparison import show_comparison
    from swarmbench.present.screen import Screen
    from swarmbench.present.terminal import show_findings

    requirements = parse_requirements(require or (), comparison.Comparison)
    (first, trusts_a), (second, trusts_b) = open_artefact(a, trust), open_artefact(b, trust)
    compared = comparison.compare(first, second)
    findings = judge(requirements, compared)
    if as_json:
        print_json({**msgspec.to_builtins(compared), "trusted": trusts_a and trusts_b, "requirements": findings})
    else:
        screen = Screen()
        show_comparison(screen, compared)
        print()
        show_findings(screen, findings)
    try:
        comparison.conclude(compared, findings)
    except RequirementError as error:
        if as_json:
            raise
        raise Exit(error.status) from None  # the table has said which, and by how much
