"""Writing up a run or a study, in the format that the output's name asks for. No other file is lost by it."""

import glob
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from swarmbench import files
from swarmbench.attest.study import is_study, verify_study
from swarmbench.attest.verification import verify
from swarmbench.errors import InputError
from swarmbench.present.markdown import is_report_markdown, report_markdown
from swarmbench.present.pages.chart_files import is_chart, run_charts, study_charts
from swarmbench.present.pages.report import is_report_html, report_html
from swarmbench.present.spreadsheet import is_report_csv, report_csv
from swarmbench.present.study_files import FORMATS

_IS_OURS = {".html": is_report_html, ".md": is_report_markdown, ".csv": is_report_csv}


class WrittenUp(NamedTuple):
    paths: list[Path]  # of charts, the main one first
    notes: list[str]


def write_up(
    source: Path, name: str, is_trusted: Callable[[str], bool], *, items: Sequence[str] = (), force: bool = False
) -> WrittenUp:
    """`name` is as typed, since a path forgets a closing slash. `is_trusted` is asked of the signer, once verified."""
    output, of_study = Path(name), is_study(source)
    ending = "/" if _names_a_folder(name) else output.suffix.lower()
    recognisers = {ending: kind.is_ours for ending, kind in FORMATS.items()} if of_study else _IS_OURS
    if ending not in ("/", ".svg", *recognisers):
        *others, last = recognisers
        mend = f"give -o a file that ends in {', '.join(others)} or {last}; for charts, in .svg, or a folder with its /"
        raise InputError(f"{output}: its ending names no format; {mend}")
    if items and of_study:
        raise InputError(f"{source}: a study's table holds no replies, so --item has no meaning; name a cell")
    if items and ending != ".html":
        raise InputError(f"{output}: holds no replies, so --item has no meaning; remove it, or write .html")
    with files.reading(output):
        if ending == "/" and output.exists() and not output.is_dir():
            raise InputError(f"{output}: is not a folder; give -o another name, or one that ends in .svg")
    if ending in recognisers:
        _check_free(output, source, recognisers[ending], force=force)

    content: files.Content
    notes = []
    if of_study:
        study = verify_study(source)
        trusted = is_trusted(study.signer)
        if ending not in recognisers:
            return _write_charts(study_charts(study, trusted), source, output, is_folder=ending == "/", force=force)
        content = FORMATS[ending].write(study, trusted).encode()
    else:
        run = verify(source)
        trusted = is_trusted(run.signer)
        if ending not in recognisers:
            return _write_charts(run_charts(run, trusted), source, output, is_folder=ending == "/", force=force)
        if ending == ".html":
            content, left_out = report_html(run, trusted, wanted=items)
            notes = [f"{left_out} To see an item's replies, add --item ID."] if left_out else []
        else:
            content = (report_markdown if ending == ".md" else report_csv)(run, trusted).encode()
    files.replace(output, content)
    return WrittenUp([output], notes)


def _names_a_folder(name: str) -> bool:
    """Whoever types an ending such as .pdf wants a file of that kind, and would not look for a folder."""
    if name.endswith(("/", os.sep)):
        return True
    return name not in ("", "-") and not re.fullmatch(r"\.[A-Za-z]{2,5}", Path(name).suffix)


def _check_free(output: Path, source: Path, is_ours: Callable[[bytes], bool], *, force: bool) -> None:
    files.check_output(output, source)
    with files.reading(output):
        if not force and output.exists() and not (output.is_file() and is_ours(files.read_bytes(output))):
            raise InputError(
                f"{output}: exists, and is not a report as swarmbench wrote it; choose another name, or pass --force"
            )


def _write_charts(
    charts: Mapping[str, bytes], source: Path, output: Path, *, is_folder: bool, force: bool
) -> WrittenUp:
    """None is written until every name is known to be free."""
    folder, prefix = (output, "") if is_folder else (output.parent, f"{output.stem}-")
    paths = [folder / f"{prefix}{name}.svg" for name in charts]
    paths[0] = paths[0] if is_folder else output
    for path in paths:
        _check_free(path, source, is_chart, force=force)
    for path, content in zip(paths, charts.values(), strict=True):
        files.replace(path, content)
    notes = [
        f"{path} is a chart from an earlier report, and was left as it is."
        for path in sorted(set(folder.glob(f"{glob.escape(prefix)}*.svg")) - set(paths))
        if path.is_file() and os.access(path, os.R_OK) and is_chart(files.read_bytes(path))
    ]
    return WrittenUp(paths, notes)
