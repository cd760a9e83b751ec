"""`swarmbench freeze` and `swarmbench import`."""

import csv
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
            help="Items in CSV, TSV, JSON, JSON Lines (or their .gz), Parquet or .xlsx; or logs, or folders of them."
        ),
    ],
    output: Annotated[
        Path, Option("-o", "--output", metavar="FOLDER", help="Where to write split.yaml, and answers.jsonl from logs.")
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
    metric: Annotated[
        str | None, Option("--metric", metavar="NAME", help="Which of a log's scorers or metrics to take.")
    ] = None,
    filter_: Annotated[
        str | None,
        Option("--filter", metavar="NAME", help="Which lm-eval filter to take; else the kindest to the best model."),
    ] = None,
) -> None:
    """Make a split from item files, or Inspect or lm-eval logs."""
    from swarmbench import files
    from swarmbench.importers.importing import import_files, receipt
    from swarmbench.importers.options import ImportOptions, ItemOptions, LogOptions

    if template is not None and template_file:
        raise InputError("--template and --template-file: each gives the template; pass one")
    if choices and choice_columns:
        raise InputError("--choices and --choice-columns: each gives the choices; pass one")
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
    )
    options = ImportOptions(name or output.resolve().name, scoring, items, LogOptions(metric, filter_))
    for label, line in receipt(import_files(sources, output, options), output):
        print(f"{label:<9}{inert(line)}")


def _names(listing: str | None) -> list[str] | None:
    """Names between commas. Quotes keep a comma inside one."""
    if listing is None:
        return None
    return [name.strip() for row in csv.reader(listing.splitlines(), skipinitialspace=True) for name in row]
