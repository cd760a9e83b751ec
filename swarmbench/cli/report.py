"""`swarmbench report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swarmbench.cli.opening import Trust, open_artefact
from swarmbench.cli.output import tell
from swarmbench.errors import InputError


def report(
    artefact: Annotated[Path, Argument(metavar="ARTEFACT", help="A file that `run` wrote.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="Ends in .html, .md or .csv.")],
    trust: Trust = None,
) -> None:
    """Verify an artefact, and write it up as HTML, Markdown or CSV.

    \b
    .html  one offline page: figures, and a replay of every item and reply
    .md    a summary and a citation, for a pull request or a job summary
    .csv   one row for each item and arm, safe to open in a spreadsheet

    An earlier FILE is replaced. An unknown signer gets a banner, not a refusal.

    Example: swarmbench report panel-on-quiz.json -o report.html
    """
    from swarmbench import files
    from swarmbench.present.markdown import report_markdown
    from swarmbench.present.pages.report import report_html
    from swarmbench.present.spreadsheet import report_csv

    write_up = {".html": report_html, ".md": report_markdown, ".csv": report_csv}.get(output.suffix.lower())
    if write_up is None:
        raise InputError(f"{output}: its ending names no format; give -o a file that ends in .html, .md or .csv")
    with files.reading(artefact):
        if output.exists() and output.samefile(artefact):
            raise InputError(f"{output}: is the artefact itself; give -o another name")
    files.replace(output, write_up(*open_artefact(artefact, trust)).encode())
    tell(f"Wrote {output}.")
