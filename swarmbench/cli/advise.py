"""`swarmbench advise`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swarmbench.cli.opening import Trust, open_artefact
from swarmbench.cli.output import print_json, tell


def advise(
    artefact: Annotated[Path, Argument(metavar="ARTEFACT", help="A file that `run` wrote, with 60 or more items.")],
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="The swarm file to write; by default NAME-advised.yaml here."),
    ] = None,
    force: Annotated[bool, Option("--force", help="Let -o replace a file that exists.")] = False,
    cheapest: Annotated[bool, Option("--cheapest", help="Write the cheapest good panel, not the best one.")] = False,
    trust: Trust = None,
    as_json: Annotated[bool, Option("--json", help="Print the advice as JSON.")] = False,
) -> None:
    """Find a smaller, better swarm, or one model to use.

    Calls no model. From the recorded answers, it shows what each member adds, which are near-duplicates, the
    ceiling for any chooser, and the best and the cheapest good panel. It chooses on one half of the items and
    reports on the other, and claims a gain only if a panel beats every single model there, and any control.

    It writes the panel as a swarm file and, if it advises that panel, prints the commands that run it.
    """
    from msgspec.structs import asdict

    from swarmbench import files
    from swarmbench.analysis.advice import advising
    from swarmbench.analysis.advice.findings import Holds
    from swarmbench.analysis.advice.proposal import propose
    from swarmbench.present.advice import show_advice, why_no_file
    from swarmbench.present.screen import Screen

    if output:
        files.check_output(output, artefact)
    verified, trusted = open_artefact(artefact, trust)
    advice = advising.advise(verified)
    holds: Holds = "cheapest_good" if cheapest else "best_panel"
    written = propose(verified, advice, holds, output, force=force, trusted=trusted)
    if as_json:
        if not written:
            tell(why_no_file(advice, holds))
        source = {"artefact": str(artefact), "digest": verified.digest, "signer": verified.signer, "trusted": trusted}
        print_json(source | asdict(advice) | {"swarm_file": written})
    else:
        show_advice(Screen(), verified.artefact, advice, holds, written)
