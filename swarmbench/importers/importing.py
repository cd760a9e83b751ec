"""`import`: from other people's files to a folder that `run` can use, and an account of how they were read."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import msgspec

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers.items import import_items
from swarmbench.importers.logs import import_logs, is_log, logs_in
from swarmbench.importers.options import Imported, ImportOptions, ItemOptions, LogOptions
from swarmbench.measure.figures import counted
from swarmbench.plan.document import MisfitError
from swarmbench.plan.register import check_name
from swarmbench.plan.split import Item, Split
from swarmbench.plan.split_file import to_yaml

SPLIT, ANSWERS = "split.yaml", "answers.jsonl"


def import_files(sources: Sequence[Path], folder: Path, options: ImportOptions) -> Imported:
    """Import item files or logs, and write the frozen split, with any answers, to a folder."""
    imported = _read([path for source in sources for path in _files_of(source)], options)
    try:
        check_name("split", imported.split.name)
    except MisfitError as misfit:
        raise InputError(f"{folder}: {misfit} with --name") from None
    contents = {folder / SPLIT: to_yaml(imported.split).encode()}
    if imported.answers:
        contents[folder / ANSWERS] = msgspec.json.Encoder().encode_lines(imported.answers)
    _write_all_or_none(contents)
    return imported


def _files_of(source: Path) -> list[Path]:
    with files.reading(source):
        source.stat()
    if source.is_dir():
        return logs_in(source)
    if not source.is_file():
        raise InputError(f"{source}: is not a regular file; save it as one")
    return [source]


def _read(paths: Sequence[Path], options: ImportOptions) -> Imported:
    paths = list(dict.fromkeys(paths))
    tables = [path for path in paths if not is_log(path)]
    if not tables:
        _refuse_unused(options.items, "logs")
        return import_logs(paths, options)
    if len(tables) < len(paths):
        raise InputError(f"{tables[0]}: is not a log, though other files are; import items and logs apart")
    _refuse_unused(options.logs, "files of items")
    return import_items(paths, options)


def _refuse_unused(options: ItemOptions | LogOptions, kind: str) -> None:
    for name, value in asdict(options).items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')}: does not apply to {kind}; leave it out")


def _write_all_or_none(contents: dict[Path, bytes]) -> None:
    written = []
    try:
        for path, content in contents.items():
            if files.create(path, content):
                written.append(path)
                continue
            with files.reading(path):
                if path.read_bytes() != content:
                    raise InputError(f"{path}: holds something else already; remove it, or import to another folder")
    except BaseException:
        for path in written:
            path.unlink()
        raise


def receipt(imported: Imported, folder: Path) -> list[tuple[str, str]]:
    """Say what was imported, as labels and lines, so that a misreading is seen before anything is paid for."""
    written = f"{folder / SPLIT}, frozen"
    if imported.answers:
        written += f", and {folder / ANSWERS}"
    return [
        *imported.notes,
        ("Items", _counts(imported.split)),
        *_first(imported.split.items[0]),
        ("Wrote", written),
        *_next_steps(imported, folder),
    ]


def _counts(split: Split) -> str:
    units, topics = len(set(split.units())), len({item.topic for item in split.items} - {None})
    line = f"{len(split.items):,}"
    if units < len(split.items):
        line += f" in {counted(units, 'independent unit')}"
    if topics:
        line += f", {counted(topics, 'topic')}"
    if not (golds := Counter(str(item.answer) for item in split.items if item.answer)):
        return line
    commonest = ", ".join(f"{_short(gold, 20)} ({count:,})" for gold, count in golds.most_common(4))
    more = f" and {len(golds) - 4:,} more" if len(golds) > 4 else ""
    return f"{line}; gold answers: {commonest}{more}"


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
