"""`import`: from other people's files to a folder that `run` can use, and an account of how they were read."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import msgspec

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers.benchmarks import import_results
from swarmbench.importers.benchmarks.finding import runs_in
from swarmbench.importers.benchmarks.run import load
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
    """Import item files, logs or results, and write the frozen split, with any answers, to a folder."""
    imported = _read(sources, options)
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


def _read(sources: Sequence[Path], options: ImportOptions) -> Imported:
    paths = {source: _files_of(source) for source in sources}
    logs = [path for own in paths.values() for path in own if is_log(path)]
    # Options for items say that a file is one of items, whatever else it could be.
    may_be_results = [source for source in paths if not logs and (source.is_dir() or options.items == ItemOptions())]
    results = {source: runs for source in may_be_results if (runs := runs_in(source, options.logs))}
    for source in (source for source, own in paths.items() if not own and source not in results):
        kinds = "Inspect or lm-eval" + ", nor any benchmark's results" * (not logs)
        raise InputError(f"{source}: holds no logs of {kinds}; to import items, name their files")
    tables = [source for source in paths if source not in results and source not in logs and not source.is_dir()]
    if tables and not (logs or results):
        _refuse_unused(options.logs, "files of items")
        return import_items(tables, options)
    for table in tables:
        if results and table.suffix.lower() == ".json":
            load(table)  # a damaged file of results gets its own message
        kind = "a log" if logs else "a benchmark's results"
        raise InputError(f"{table}: is not {kind}, though other files are; import each kind apart")
    _refuse_unused(options.items, "logs" if logs else "results")
    if results:
        return import_results(results, options)
    _refuse_unused(LogOptions(tasks=options.logs.tasks), "these logs")
    return import_logs(list(dict.fromkeys(logs)), options)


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
    if imported.split.scoring == "graded":
        command += " --grader MODEL"
    if imported.split.scoring == "checked":
        command += " --checker CHECKER"
    if imported.repeats:
        command += f" --repeats {imported.repeats}"
    if len(imported.members) == 1:
        return [("Next", "one member is no swarm: import it together with others, with a file or a folder for each")]
    if is_given:
        swarm = shlex.quote(imported.members[0]) if imported.members else "MEMBER"
        return [("Next", f"{command} --swarm {swarm}"), ("", "--swarm names the member that is held against the rest")]
    return [("Next", command)]


def _short(text: str, most: int) -> str:
    words = " ".join(text[: 2 * most].split())
    return words if len(words) <= most and len(text) <= 2 * most else f"{words[: most - 3]}..."
