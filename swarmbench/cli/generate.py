"""`swarmbench generate`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from swarmbench.present.text import inert


def generate(
    kind: Annotated[Literal["word-problems", "incidents"], Argument(help="Which split to make.")],
    output: Annotated[Path, Option("-o", "--output", metavar="FILE", help="Where to write it; a new file.")],
    seed: Annotated[int | None, Option(metavar="N", help="1 by default, which gives the bundled split.")] = None,
    items: Annotated[
        int | None, Option(metavar="N", help="How many; by default 1000 word problems or 500 incidents.")
    ] = None,
) -> None:
    """Make a frozen split of new items from a seed."""
    from swarmbench.generators import catalogue
    from swarmbench.measure.figures import counted

    split = catalogue.generate(kind, seed, items)
    catalogue.write(split, output)
    print(inert(f"Wrote {output}: {split.name}, {counted(len(split.items), 'item')}, {split.scoring} scoring, frozen"))
