"""What `import` says that it did, so that a misreading is seen before anything is paid for."""

import shlex
from collections import Counter
from pathlib import Path

from swarmbench.importers.importing import ANSWERS, SPLIT
from swarmbench.importers.options import Imported
from swarmbench.measure.figures import counted
from swarmbench.plan.split import Item, Split


def receipt(imported: Imported, folder: Path) -> list[tuple[str, str]]:
    """Labels and lines."""
    written = f"{folder / SPLIT}, frozen" + f", and {folder / ANSWERS}" * bool(imported.answers)
    return [
        *imported.notes,
        ("Items", _counts(imported.split)),
        *_first(imported.split.items[0]),
        ("Wrote", written),
        *_next_steps(imported, folder),
    ]


def _counts(split: Split) -> str:
    units, topics = len(set(split.units())), len({item.topic for item in split.items} - {None})
    line = f"{len(split.items):,}" + f" in {counted(units, 'independent unit')}" * (units < len(split.items))
    line += f", {counted(topics, 'topic')}" * bool(topics)
    if split.scoring == "given":
        return line
    golds = Counter(str(item.answer) for item in split.items)
    commonest = ", ".join(f"{_short(gold, 20)} ({count:,})" for gold, count in golds.most_common(4))
    return f"{line}; gold answers: {commonest}" + f" and {len(golds) - 4:,} more" * (len(golds) > 4)


def _first(item: Item) -> list[tuple[str, str]]:
    fields = {
        "id": item.id,
        "prompt": item.prompt,
        "choices": " | ".join(item.choices or ()),
        "gold": str(item.answer or ""),
    }
    lines = [f"{name}: {_short(value, 200)}" for name, value in fields.items() if value]
    return [("" if place else "First", line) for place, line in enumerate(lines)]


def _next_steps(imported: Imported, folder: Path) -> list[tuple[str, str]]:
    command = f"swarmbench run {shlex.quote(str(folder / SPLIT))}"
    is_given = imported.split.scoring == "given"
    if imported.answers:
        command += f" --answers {shlex.quote(str(folder / ANSWERS))}"
    elif is_given or not all(item.prompt for item in imported.split.items):
        command += " --answers FILE"
    else:
        command += " -m MODEL -m MODEL -m MODEL"
    if len(imported.members) == 1:
        return [("Next", "one model is no swarm: import its log together with other models' logs")]
    if is_given:
        swarm = "where swarm.yaml names the member that is the swarm: `protocol: {name: recorded, member: NAME}`"
        return [("Next", f"{command} --swarm swarm.yaml"), ("", swarm)]
    return [("Next", command)]


def _short(text: str, most: int) -> str:
    words = " ".join(text[: 2 * most].split())
    return words if len(words) <= most and len(text) <= 2 * most else f"{words[: most - 3]}..."
