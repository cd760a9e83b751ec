"""A split from a plain table of items and their gold answers."""

from collections.abc import Sequence
from pathlib import Path

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers.tables import Columns, read_rows
from swarmbench.plan.document import MisfitError
from swarmbench.plan.register import check_name
from swarmbench.plan.split import Item, Split
from swarmbench.plan.split_file import to_yaml
from swarmbench.reading import Scoring

_COLUMNS = Columns(required=("item",), one_of=("gold",), optional=("prompt", "topic", "cluster"))


def import_gold(paths: Sequence[Path], folder: Path, scoring: Scoring, name: str | None) -> tuple[Split, Path]:
    items, sources = [], []
    for path in paths:
        for line, (item, gold, prompt, topic, cluster) in read_rows(path, _COLUMNS):
            if not item.strip():
                raise InputError(f"{path}:{line}: the item's id is blank; fill it in")
            items.append(
                Item(
                    id=item.strip(),
                    prompt=prompt.strip() or None,
                    answer=gold.strip(),
                    topic=topic.strip() or None,
                    cluster=cluster.strip() or None,
                )
            )
            sources.append(f"{path}:{line}")
    split = Split(name or folder.resolve().name, "imported", scoring, items)
    try:
        check_name("split", split.name)
        split.gold()
    except MisfitError as misfit:
        where = sources[int(misfit.location[1])] if len(misfit.location) > 1 else paths[0]
        raise InputError(f"{where}: {misfit}") from None
    target, content = folder / "split.yaml", to_yaml(split)
    if not files.create(target, content.encode()) and files.read_text(target) != content:
        raise InputError(f"{target}: holds another split already; remove it, or import to another folder")
    return split, target
