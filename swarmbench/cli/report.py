"""`swarmbench report`."""

import glob
import os
import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swarmbench.cli.destination import check_is_report
from swarmbench.cli.opening import Trust, open_artefact, tell_signer
from swarmbench.cli.output import tell
from swarmbench.cli.study import write_up_study
from swarmbench.errors import InputError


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
    from swarmbench import files
    from swarmbench.attest.study import is_study
    from swarmbench.present.markdown import is_report_markdown, report_markdown
    from swarmbench.present.pages.report import is_report_html, report_html
    from swarmbench.present.spreadsheet import is_report_csv, report_csv

    output = Path(name)
    is_folder = _names_a_folder(name)
    if is_folder or output.suffix.lower() == ".svg":
        if items:
            raise InputError(f"{output}: holds no replies, so --item has no meaning; remove it, or write .html")
        _write_charts(artefact, output, trust, is_folder=is_folder, force=force)
        return
    if is_study(artefact):
        if items:
            raise InputError(f"{artefact}: a study's table holds no replies, so --item has no meaning; name a cell")
        write_up_study(artefact, output, trust, force=force)
        return
    ending, recognisers = (
        output.suffix.lower(),
        {".html": is_report_html, ".md": is_report_markdown, ".csv": is_report_csv},
    )
    if ending not in recognisers:
        mend = "give -o a file that ends in .html, .md or .csv; for charts, in .svg, or a folder that ends in /"
        raise InputError(f"{output}: its ending names no format; {mend}")
    if items and ending != ".html":
        raise InputError(f"{output}: holds no replies, so --item has no meaning; remove it, or write .html")
    files.check_output(output, artefact)
    check_is_report(output, recognisers[ending], force=force)
    verified, trusted = open_artefact(artefact, trust)
    if ending == ".html":
        page = report_html(verified, trusted, wanted=items or ())
        files.replace(output, page.content)
        if page.left_out:
            tell(f"{page.left_out} To see an item's replies, add --item ID.")
    else:
        files.replace(output, (report_markdown if ending == ".md" else report_csv)(verified, trusted).encode())
    tell(f"Wrote {output}.")


def _names_a_folder(name: str) -> bool:
    """Whoever types an ending such as .pdf wants a file of that kind, and would not look for a folder."""
    if name.endswith(("/", os.sep)):
        return True
    return name not in ("", "-") and not re.fullmatch(r"\.[A-Za-z]{2,5}", Path(name).suffix)


def _write_charts(source: Path, output: Path, trust: list[str] | None, *, is_folder: bool, force: bool) -> None:
    """None is written until every name is known to be free."""
    from swarmbench import files
    from swarmbench.attest import keys
    from swarmbench.attest.study import is_study, verify_study
    from swarmbench.present.pages.chart_files import is_chart, run_charts, study_charts

    with files.reading(output):
        if is_folder and output.exists() and not output.is_dir():
            raise InputError(f"{output}: is not a folder; give -o another name, or one that ends in .svg")
    if is_study(source):
        trusted, study = keys.trusted_signers(trust or ()), verify_study(source)
        charts = study_charts(study, tell_signer(source, study.signer, trusted))
    else:
        charts = run_charts(*open_artefact(source, trust))
    folder, prefix = (output, "") if is_folder else (output.parent, f"{output.stem}-")
    paths = [folder / f"{prefix}{name}.svg" for name in charts]
    paths[0] = paths[0] if is_folder else output
    for path in paths:
        files.check_output(path, source)
        check_is_report(path, is_chart, force=force)
    for path, content in zip(paths, charts.values(), strict=True):
        files.replace(path, content)
    for path in sorted(set(folder.glob(f"{glob.escape(prefix)}*.svg")) - set(paths)):
        if path.is_file() and os.access(path, os.R_OK) and is_chart(files.read_bytes(path)):
            tell(f"{path} is a chart from an earlier report, and was left as it is.")
    others = ", ".join(path.name for path in paths[1:])
    tell(f"Wrote {paths[0]}, and beside it the other charts: {others}." if others else f"Wrote {paths[0]}.")
