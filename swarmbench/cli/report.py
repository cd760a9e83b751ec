"""`swarmbench report`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swarmbench.cli.opening import Trust, open_artefact, tell_signer
from swarmbench.cli.output import tell
from swarmbench.errors import InputError


def report(
    artefact: Annotated[Path, Argument(metavar="ARTEFACT", help="A file that `run` wrote, or a study.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="Ends in .html, .md, .csv or .tex.")],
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

    For a study's folder or study.json, each holds its table of swarms by splits, and .tex is that table in LaTeX.

    The artefact is verified first. An unknown signer gets a banner, not a refusal. An earlier report is replaced, and
    any other file only with --force.

    Example: swarmbench report panel-on-quiz.json -o report.html
    """
    from swarmbench import files
    from swarmbench.attest.study import is_study
    from swarmbench.present.markdown import is_report_markdown, report_markdown
    from swarmbench.present.pages.report import is_report_html, report_html
    from swarmbench.present.spreadsheet import is_report_csv, report_csv

    if is_study(artefact):
        if items:
            raise InputError(f"{artefact}: a study's table holds no replies, so --item has no meaning; name a cell")
        _write_up_study(artefact, output, trust, force=force)
        return
    ending, recognisers = (
        output.suffix.lower(),
        {".html": is_report_html, ".md": is_report_markdown, ".csv": is_report_csv},
    )
    if ending not in recognisers:
        raise InputError(f"{output}: its ending names no format; give -o a file that ends in .html, .md or .csv")
    if items and ending != ".html":
        raise InputError(f"{output}: holds no replies, so --item has no meaning; remove it, or write .html")
    _check_output(output, artefact, recognisers[ending], force=force)
    verified, trusted = open_artefact(artefact, trust)
    if ending == ".html":
        page = report_html(verified, trusted, wanted=items or ())
        files.replace(output, page.content)
        if page.left_out:
            tell(f"{page.left_out} To see an item's replies, add --item ID.")
    else:
        files.replace(output, (report_markdown if ending == ".md" else report_csv)(verified, trusted).encode())
    tell(f"Wrote {output}.")


def _write_up_study(path: Path, output: Path, trust: Sequence[str] | None, *, force: bool) -> None:
    from swarmbench import files
    from swarmbench.attest import keys
    from swarmbench.attest.study import verify_study
    from swarmbench.present.study_files import FORMATS

    if not (kind := FORMATS.get(output.suffix.lower())):
        raise InputError(f"{output}: its ending names no format; give -o a file that ends in {', '.join(FORMATS)}")
    _check_output(output, path, kind.is_ours, force=force)
    trusted, verified = keys.trusted_signers(trust or ()), verify_study(path)
    files.replace(output, kind.write(verified, tell_signer(path, verified.signer, trusted)).encode())
    tell(f"Wrote {output}.")


def _check_output(output: Path, source: Path, is_report: Callable[[bytes], bool], *, force: bool) -> None:
    from swarmbench import files

    files.check_output(output, source)
    with files.reading(output):
        if not force and output.exists() and not (output.is_file() and is_report(files.read_bytes(output))):
            raise InputError(
                f"{output}: exists, and is not a report as swarmbench wrote it; choose another name, or pass --force"
            )
