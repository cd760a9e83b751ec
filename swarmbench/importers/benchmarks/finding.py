"""The runs in a file or a folder."""

from collections.abc import Iterator
from pathlib import Path

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers.benchmarks import harbor, promptfoo, swe_bench, tau_bench, terminal_bench
from swarmbench.importers.benchmarks.run import Run, load
from swarmbench.importers.options import LogOptions

_READERS = (tau_bench.TAU, tau_bench.TAU2, harbor.READER, terminal_bench.READER, promptfoo.READER, swe_bench.READER)


def runs_in(source: Path, options: LogOptions) -> list[Run]:
    """Empty if it holds no benchmark's results."""
    with files.reading(source):
        if source.is_dir():
            return _distinct(list(_walk(source, options, set())))
        if source.suffix.lower() != ".json":
            return []
        content = files.read_bytes(source)
        if not any(f'"{key}"'.encode() in content for reader in _READERS for key in reader.keys):
            return []
        try:
            document = load(source)
        except InputError:  # It may be items in JSON Lines. If not, their reader says what is wrong.
            return []
        return list(_read(source, document, options))


def _walk(folder: Path, options: LogOptions, seen: set[Path]) -> Iterator[Run]:
    """A damaged file is an error, since it may be a run. A run's own folder is not searched: its agent wrote there."""
    seen.add(folder.resolve())
    if run := swe_bench.read_folder(folder):
        yield run
        return
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    paths = [entry for entry in entries if entry.suffix.lower() == ".json" and entry.is_file()]
    runs = [run for path in paths for run in _read(path, load(path), options)]
    yield from runs
    if not any(run.owns_folder for run in runs):
        if (folder / "run_metadata.json").exists() and not runs:
            raise InputError(f"{folder}: is unfinished, for it has no results.json; finish it with `tb runs resume`")
        for entry in entries:
            if entry.is_dir() and entry.resolve() not in seen:
                yield from _walk(entry, options, seen)


def _read(path: Path, document: object, options: LogOptions) -> Iterator[Run]:
    if reader := next((reader for reader in _READERS if reader.recognises(document)), None):
        run = reader.read(path, document, options)
        if not (run.trials or run.omits):
            raise InputError(f"{path}: holds no results; run {run.benchmark} again")
        yield run


def _distinct(runs: list[Run]) -> list[Run]:
    """SWE-bench's logs lead to their run report, which may have been found already."""
    first: dict[str, Run] = {}
    for run in runs:
        if (earlier := first.setdefault(run.id, run)).path.resolve() != run.path.resolve():
            raise InputError(
                f"{run.path}: is the same run as {earlier.path}, and would count twice; "
                "remove one, or name each file by itself to make it a member"
            )
    return list(first.values())
