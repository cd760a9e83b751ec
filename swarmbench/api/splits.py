"""The functions that make splits."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from swarmbench.api import Place
from swarmbench.errors import InputError
from swarmbench.generators import catalogue
from swarmbench.importers.importing import import_files
from swarmbench.importers.options import Imported, ImportOptions, ItemOptions, LogOptions
from swarmbench.plan import split_file
from swarmbench.plan.document import nearest
from swarmbench.plan.split import Split
from swarmbench.reading import Scoring


def freeze(split: Place) -> str:
    """Check a split, write its digest into its file, and return the digest."""
    return str(split_file.freeze(Path(split)).digest)


def import_(
    *sources: Place, output: Place, scoring: Scoring | None = None, name: str | None = None, **options: Any
) -> Imported:
    """Write `split.yaml`, and any `answers.jsonl`, to a folder. The options are the command's, with lists as lists."""
    items, logs = (
        {each.name: options.pop(each.name, None) for each in fields(kind)} for kind in (ItemOptions, LogOptions)
    )
    for unknown in options:
        raise InputError(f"`{unknown}` is no option of `import`; {nearest(unknown, [*items, *logs])}")
    for option in (option for option in ("choices", "choice_columns", "header") if isinstance(items[option], str)):
        raise InputError(f"`{option}` takes a list, not str")
    name, scoring = name or Path(output).resolve().name, scoring or ("graded" if items["rubric"] else None)
    asked = ImportOptions(name, scoring, ItemOptions(**items), LogOptions(**logs))
    return import_files(list(map(Path, sources)), Path(output), asked)


def generate(kind: str, output: Place, *, seed: int | None = None, items: int | None = None) -> Split:
    """Write a frozen split of new `word-problems` or `incidents`."""
    split = catalogue.generate(kind, seed, items)
    catalogue.write(split, Path(output))
    return split
