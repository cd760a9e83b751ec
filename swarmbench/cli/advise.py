"""`swarmbench advise`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swarmbench.cli.destination import check_output
from swarmbench.cli.opening import Trust, open_artefact
from swarmbench.cli.output import print_json, tell
from swarmbench.errors import InputError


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

    from swarmbench.analysis.advice import advising
    from swarmbench.analysis.advice.findings import Holds
    from swarmbench.analysis.advice.proposal import Proposal
    from swarmbench.present.advice import show_advice, why_no_file
    from swarmbench.present.screen import Screen

    if output:
        check_output(output, artefact)
    verified, trusted = open_artefact(artefact, trust)
    advice, written = advising.advise(verified), None
    holds: Holds = "cheapest_good" if cheapest else "best_panel"
    panel = advice.choice(holds)
    if panel and advising.is_worth_a_file(panel):
        proposal = Proposal(verified, advice, panel, trusted=trusted)
        content = proposal.text().encode()
        path = _write(output, content, force) if output else _write_new(Path(f"{artefact.stem}-advised.yaml"), content)
        written = proposal.written_to(path, holds)
    if as_json:
        if not written:
            tell(why_no_file(advice, holds))
        source = {"artefact": str(artefact), "digest": verified.digest, "signer": verified.signer, "trusted": trusted}
        print_json(source | asdict(advice) | {"swarm_file": written})
    else:
        show_advice(Screen(), verified.artefact, advice, holds, written)


def _write(path: Path, content: bytes, force: bool) -> Path:
    from swarmbench import files

    if force:
        files.replace(path, content)
    elif not _place(path, content):
        raise InputError(f"{path}: exists; choose another name, or pass --force")
    return path


def _write_new(path: Path, content: bytes) -> Path:
    from swarmbench import files

    return next(numbered for numbered in files.numbered(path) if _place(numbered, content))


def _place(path: Path, content: bytes) -> bool:
    """Whether the file now holds this content. The same advice, given twice, makes no second file."""
    from swarmbench import files

    with files.reading(path):
        return files.create(path, content) or (path.is_file() and path.read_bytes() == content)
