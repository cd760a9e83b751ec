"""The files that lm-evaluation-harness writes under --log_samples, and the fields of them that matter here."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers import json_text, limits
from swarmbench.importers.formats import read_lines
from swarmbench.importers.logs.log import shaped

HARNESS = "lm-eval"

_TIME = r"(?P<time>\d{4}-\d\d-\d\dT[\d.-]*\d)"
_SAMPLES_NAME = re.compile(rf"samples_(?P<task>.+)_{_TIME}\.jsonl")
_RESULTS_NAME = re.compile(rf"(?P<stem>.+)_{_TIME}\.json")  # `--output_path run.json` gives the stem `run`


class MetricConfig(Struct):
    metric: Any = None
    aggregation: Any = None
    higher_is_better: Any = True
    regexes_to_ignore: list[str] | None = None


class TaskConfig(Struct):
    output_type: str = "generate_until"
    target_delimiter: str = " "
    metric_list: list[MetricConfig] = []

    @property
    def is_ranked(self) -> bool:
        return self.output_type == "multiple_choice"


class Size(Struct):
    effective: int


class ResultsFile(Struct):
    model_name: str
    results: dict[str, dict[str, Any]] = {}  # for each task, a figure under each "metric,filter"
    configs: dict[str, TaskConfig] = {}
    sizes: dict[str, Size] = field(default={}, name="n-samples")


class SampleRow(Struct):
    doc_id: str
    doc: dict[str, Any]
    resps: list[Any]
    filtered_resps: list[Any]
    target: Any = None
    arguments: dict[str, dict[str, Any]] = {}
    filter: str = "none"
    metrics: list[str] | None = None


def is_lm_eval(path: Path) -> bool:
    if name := _RESULTS_NAME.fullmatch(path.name):
        return name["stem"] == "results" or bool(_samples_beside(path, name["time"]))
    return bool(_SAMPLES_NAME.fullmatch(path.name))


def _samples_beside(results: Path, time: str) -> list[Path]:
    return sorted(results.parent.glob(f"samples_?*_{time}.jsonl"))


def runs_among(paths: list[Path]) -> dict[Path, list[Path]]:
    """Each run's results file and its samples files: those given, or all that lie beside results given alone."""
    runs: dict[Path, list[Path]] = {}
    for path in paths:
        if name := _SAMPLES_NAME.fullmatch(path.name):
            usual = path.with_name(f"results_{name['time']}.json")
            runs.setdefault(min(path.parent.glob(f"?*_{name['time']}.json"), default=usual), []).append(path)
    for path in paths:
        if (name := _RESULTS_NAME.fullmatch(path.name)) and path not in runs:
            runs[path] = _samples_beside(path, name["time"])
    for results, samples in runs.items():
        with files.reading(results):
            if samples and not results.exists():
                raise InputError(f"{samples[0]}: only {results.name} can name its model; put that file beside it")
        if not samples:
            raise InputError(f"{results}: has no samples file beside it; run lm-eval with --log_samples")
    return runs


def task_of(samples: Path) -> str:
    return _SAMPLES_NAME.sub(r"\g<task>", samples.name)


def read_results(path: Path) -> ResultsFile:
    return shaped(json_text.decode(files.read_text(path), path), ResultsFile, path, HARNESS)


def read_rows(path: Path) -> Iterator[tuple[int, SampleRow, dict[str, Any]]]:
    """Each row's line, its fixed fields, and all of them, since each metric is a field too."""
    limits.check_size(path)
    for line, fields in json_text.decode_lines(read_lines(path), path):
        yield line, shaped(fields, SampleRow, f"{path}:{line}", HARNESS), fields
