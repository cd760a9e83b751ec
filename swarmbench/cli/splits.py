"""`swarmbench freeze` and `swarmbench import`."""

import csv
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from swarmbench.errors import InputError
from swarmbench.present.text import inert


def freeze(split: Annotated[Path, Argument(help="A split's YAML file.")]) -> None:
    """Check a split, and write its digest into its file."""
    from swarmbench.measure.figures import counted
    from swarmbench.plan import split_file

    frozen = split_file.freeze(split)
    print(inert(f"Froze {split}: {counted(len(frozen.items), 'item')}, {frozen.digest}"))


def _column(role: str, holds: str) -> Any:
    return Option(f"--{role}", metavar="COLUMN", help=f"The column of {holds}.")


def import_(
    sources: Annotated[
        list[Path],
        Argument(
            help="Items in CSV, TSV, JSON, JSON Lines (or their .gz), Parquet or .xlsx; or logs or results, or folders."
        ),
    ],
    output: Annotated[
        Path, Option("-o", "--output", metavar="FOLDER", help="Where to write split.yaml, and any answers.jsonl.")
    ],
    scoring: Annotated[
        Literal[
            "choice",
            "multi-choice",
            "number",
            "math",
            "text",
            "exact",
            "json",
            "contains",
            "checked",
            "graded",
            "given",
        ]
        | None,
        Option(help="How answers are compared with gold. Inferred if left out."),
    ] = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="The split's name; else the folder's.")] = None,
    id_: Annotated[str | None, _column("id", "item ids")] = None,
    prompt: Annotated[str | None, _column("prompt", "questions")] = None,
    gold: Annotated[str | None, _column("gold", "right answers")] = None,
    topic: Annotated[str | None, _column("topic", "topics, for breakdowns")] = None,
    cluster: Annotated[str | None, _column("cluster", "clusters, whose items are resampled together")] = None,
    choice_columns: Annotated[
        str | None, Option(metavar="A,B,...", help="A column for each choice, or one that lists them.")
    ] = None,
    choices: Annotated[str | None, Option(metavar="A,B,...", help="The same choices for every item.")] = None,
    gold_is: Annotated[
        Literal["letter", "text", "index0", "index1"] | None,
        Option(help="How gold names a choice, where several ways fit."),
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None, Option(help="The decimal mark in gold numbers, where 1,500 is in doubt.")
    ] = None,
    template: Annotated[
        str | None, Option(metavar="TEXT", help="Make each prompt by filling in the {column} places of this text.")
    ] = None,
    template_file: Annotated[Path | None, Option(metavar="FILE", help="The same, from a file.")] = None,
    header: Annotated[str | None, Option(metavar="A,B,...", help="Column names, for a table with no header.")] = None,
    rubric: Annotated[
        str | None, Option(metavar="TEXT_OR_FILE", help="What a grader goes by. It makes the scoring `graded`.")
    ] = None,
    metric: Annotated[
        str | None, Option("--metric", metavar="NAME", help="Which of a log's scorers, metrics or rewards to take.")
    ] = None,
    filter_: Annotated[
        str | None,
        Option("--filter", metavar="NAME", help="Which lm-eval filter to take; else the kindest to the best model."),
    ] = None,
    epochs: Annotated[
        Literal["items", "trials"] | None, Option(help="What Inspect's epochs become; items by default.")
    ] = None,
    tasks: Annotated[
        int | None,
        Option(metavar="N", min=1, max=100_000, help="How many tasks SWE-bench ran, where its files list only some."),
    ] = None,
) -> None:
    """Make a split from item files, or from evaluation logs or benchmark results."""
    from swarmbench import files
    from swarmbench.importers.importing import import_files, receipt
    from swarmbench.importers.options import ImportOptions, ItemOptions, LogOptions

    if template is not None and template_file:
        raise InputError("--template and --template-file: each gives the template; pass one")
    if choices and choice_columns:
        raise InputError("--choices and --choice-columns: each gives the choices; pass one")
    if rubric is not None:
        if scoring not in (None, "graded"):
            raise InputError(f"--rubric: has no meaning under `{scoring}` scoring; leave out one of them")
        # One word with a slash or a suffix is a file's name, even a mistyped one.
        is_file = re.fullmatch(r"\S*(?:/\S*|\.\w+)", rubric) or os.path.isfile(rubric)  # noqa: PTH113
        scoring, rubric = "graded", files.read_text(Path(rubric)) if is_file else rubric
        if not rubric.strip():
            raise InputError("--rubric: is blank; say what a good answer is, or leave it out for the default")
    items = ItemOptions(
        id=id_,
        prompt=prompt,
        gold=gold,
        topic=topic,
        cluster=cluster,
        choice_columns=_names(choice_columns),
        choices=_names(choices),
        template=files.read_text(template_file) if template_file else template,
        gold_is=gold_is,
        decimal=decimal,
        header=_names(header),
        rubric=rubric,
    )
    options = ImportOptions(name or output.resolve().name, scoring, items, LogOptions(metric, filter_, epochs, tasks))
    for label, line in receipt(import_files(sources, output, options), output):
        print(f"{label:<9}{inert(line)}")


def _names(listing: str | None) -> list[str] | None:
    """Names between commas. Quotes keep a comma inside one."""
    if listing is None:
        return None
    return [name.strip() for row in csv.reader(listing.splitlines(), skipinitialspace=True) for name in row]
