"""`import`: from other people's files to a folder that `run` can use."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import msgspec

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers.items import import_items
from swarmbench.importers.logs import import_logs
from swarmbench.importers.logs.finding import is_log, logs_in
from swarmbench.importers.options import Imported, ItemOptions, LogOptions, Options
from swarmbench.plan.document import MisfitError
from swarmbench.plan.register import check_name
from swarmbench.plan.split_file import to_yaml

SPLIT, ANSWERS = "split.yaml", "answers.jsonl"

_NOT_TEXT = (".xlsx", ".xls", ".ods", ".numbers", ".parquet", ".arrow", ".gz", ".zip")


def import_files(sources: Sequence[Path], folder: Path, options: Options) -> Imported:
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
    if not source.is_file() or source.suffix.lower() in _NOT_TEXT:
        raise InputError(f"{source}: is not a text file or a log; save it as CSV or JSON Lines, in UTF-8")
    return [source]


def _read(paths: Sequence[Path], options: Options) -> Imported:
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
