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
    force: Annotated[bool, Option("--force", help="Replace FILE even if it is not a report.")] = False,
    trust: Trust = None,
    items: Annotated[
        list[str] | None,
        Option("--item", metavar="ID", help="If a page has no room for every reply, keep this item's first."),
    ] = None,
) -> None:
    """Write up an artefact as HTML, Markdown or CSV.

    \b
    .html  one offline page: figures, and a replay of the items
    .md    a summary and a citation, for a pull request or a job summary
    .csv   one row for each item and arm, safe to open in a spreadsheet

    The artefact is verified first. An unknown signer gets a banner, not a refusal. An earlier report is replaced, and
    any other file only with --force.

    Example: swarmbench report panel-on-quiz.json -o report.html
    """
    from swarmbench import files
    from swarmbench.present.markdown import is_report_markdown, report_markdown
    from swarmbench.present.pages.report import is_report_html, report_html
    from swarmbench.present.spreadsheet import is_report_csv, report_csv

    ending, recognisers = (
        output.suffix.lower(),
        {".html": is_report_html, ".md": is_report_markdown, ".csv": is_report_csv},
    )
    if ending not in recognisers:
        raise InputError(f"{output}: its ending names no format; give -o a file that ends in .html, .md or .csv")
    if items and ending != ".html":
        raise InputError(f"{output}: holds no replies, so --item has no meaning; remove it, or write .html")
    is_report = recognisers[ending]
    files.check_output(output, artefact)
    with files.reading(output):
        if not force and output.exists() and not (output.is_file() and is_report(files.read_bytes(output))):
            raise InputError(
                f"{output}: exists, and is not a report as swarmbench wrote it; choose another name, or pass --force"
            )
    verified, trusted = open_artefact(artefact, trust)
    if ending == ".html":
        page = report_html(verified, trusted, wanted=items or ())
        files.replace(output, page.content)
        if page.left_out:
            tell(f"{page.left_out} To see an item's replies, add --item ID.")
    else:
        files.replace(output, (report_markdown if ending == ".md" else report_csv)(verified, trusted).encode())
    tell(f"Wrote {output}.")
