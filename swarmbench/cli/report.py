"""`swarmbench report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swarmbench.cli.opening import Trust, tell_signer
from swarmbench.cli.output import tell


def report(
    artefact: Annotated[Path, Argument(metavar="ARTEFACT", help="A file that `run` wrote, or a study.")],
    name: Annotated[
        str, Option("--output", "-o", metavar="FILE", help="Ends in .html, .md, .csv, .svg or .tex; or is a folder.")
    ],
    force: Annotated[bool, Option("--force", help="Replace FILE even if it is not a report.")] = False,
    trust: Trust = None,
    items: Annotated[
        list[str] | None,
        Option("--item", metavar="ID", help="If a page has no room for every reply, keep this item's first."),
    ] = None,
) -> None:
    """Write up an artefact as HTML, Markdown, CSV or charts.

    \b
    .html  one offline page: figures, and a replay of the items
    .md    a summary and a citation, for a pull request or a job summary
    .csv   one row for each item and arm, safe to open in a spreadsheet
    .svg   the main chart, and the others beside it as FILE-curve.svg and so on
    DIR/   a folder with an SVG file for each chart

    For a study's folder or study.json, the first three hold its table of swarms by splits, and .tex is that table in
    LaTeX.

    The artefact is verified first. An unknown signer gets a banner, not a refusal. An earlier report is replaced, and
    any other file only with --force.

    Example: swarmbench report panel-on-quiz.json -o report.html
    """
    from swarmbench.attest import keys
    from swarmbench.present.writing import write_up

    trusted = keys.trusted_signers(trust or ())
    (first, *others), notes = write_up(
        artefact, name, lambda signer: tell_signer(artefact, signer, trusted), items=items or (), force=force
    )
    for note in notes:
        tell(note)
    beside = f", and beside it the other charts: {', '.join(path.name for path in others)}" if others else ""
    tell(f"Wrote {first}{beside}.")
