"""Telling logs from other files, and reading each by its harness."""

import re
from collections.abc import Sequence
from pathlib import Path

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers.logs import inspect_ai, lm_eval
from swarmbench.importers.logs.lm_eval_format import RESULTS_NAME, SAMPLES_NAME, runs_among
from swarmbench.importers.logs.log import Log
from swarmbench.importers.options import LogOptions

_OPENS_INSPECT_LOG = re.compile(rb'[^\[{]*\{[^\[{]*"eval"\s*:\s*\{')


def is_log(path: Path) -> bool:
    if _is_lm_eval(path) or path.suffix.lower() == ".eval":
        return True
    with files.reading(path), path.open("rb") as file:
        return path.suffix.lower() == ".json" and bool(_OPENS_INSPECT_LOG.match(file.read(1000)))


def logs_in(folder: Path) -> list[Path]:
    with files.reading(folder):
        found = sorted(path for path in folder.rglob("*") if path.is_file() and is_log(path))
    if not found:
        raise InputError(f"{folder}: holds no logs of Inspect or lm-eval; to import items, name their files")
    return found


def read_logs(paths: Sequence[Path], options: LogOptions) -> list[Log]:
    """In an order that does not depend on the command line's."""
    runs = runs_among([path for path in paths if _is_lm_eval(path)])
    logs = [lm_eval.read_log(results, sorted(samples), options) for results, samples in runs.items()]
    logs += [inspect_ai.read_log(path, options) for path in paths if not _is_lm_eval(path)]
    return sorted(logs, key=lambda log: (log.model, log.samples[0].task, log.path.name, log.run))


def _is_lm_eval(path: Path) -> bool:
    return bool(SAMPLES_NAME.fullmatch(path.name) or RESULTS_NAME.fullmatch(path.name))
