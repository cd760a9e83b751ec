"""`swarmbench freeze` and `swarmbench import`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from swarmbench.present.text import inert


def freeze(split: Annotated[Path, Argument(metavar="SPLIT", help="A split's YAML file.")]) -> None:
    """Check a split, and write its digest into its file."""
    from swarmbench.measure.figures import counted
    from swarmbench.plan import split_file

    frozen = split_file.freeze(split)
    print(inert(f"Froze {split}: {counted(len(frozen.items), 'item')}, {frozen.digest}"))


def import_(
    tables: Annotated[list[Path], Argument(metavar="FILE...", help="Tables with the columns item and gold.")],
    output: Annotated[Path, Option("-o", "--output", metavar="FOLDER", help="Where to write split.yaml.")],
    scoring: Annotated[
        Literal["choice", "number", "text", "exact", "contains"],
        Option(help="How answers are compared with gold."),
    ] = "text",
    name: Annotated[str | None, Option("--name", metavar="NAME", help="The split's name.")] = None,
) -> None:
    """Make a frozen split from a table of gold answers."""
    from swarmbench.importers.gold import import_gold
    from swarmbench.measure.figures import counted

    split, path = import_gold(tables, output, scoring, name)
    print(inert(f"Wrote {path}: {counted(len(split.items), 'item')}, {scoring} scoring, frozen"))
