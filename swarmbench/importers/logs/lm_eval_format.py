"""The files that lm-evaluation-harness writes under --log_samples, and the fields of them that matter here."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers import json_text, limits
from swarmbench.importers.logs.log import shaped
from swarmbench.importers.tables import read_lines

HARNESS = "lm-eval"

_TIME = r"(?P<time>\d{4}-\d\d-\d\dT[\d.-]*\d)"
SAMPLES_NAME = re.compile(rf"samples_(?P<task>.+)_{_TIME}\.jsonl")
RESULTS_NAME = re.compile(rf"results_{_TIME}\.json")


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


def runs_among(paths: list[Path]) -> dict[Path, list[Path]]:
    """Each run's results file and its samples files: those given, or all that lie beside results given alone."""
    runs: dict[Path, list[Path]] = {}
    for path in paths:
        if name := SAMPLES_NAME.fullmatch(path.name):
            runs.setdefault(path.with_name(f"results_{name['time']}.json"), []).append(path)
    for path in paths:
        if (name := RESULTS_NAME.fullmatch(path.name)) and path not in runs:
            runs[path] = sorted(path.parent.glob(f"samples_?*_{name['time']}.jsonl"))
    for results, samples in runs.items():
        with files.reading(results):
            if samples and not results.exists():
                raise InputError(f"{samples[0]}: only {results.name} can name its model; put that file beside it")
        if not samples:
            raise InputError(f"{results}: has no samples file beside it; run lm-eval with --log_samples")
    return runs


def task_of(samples: Path) -> str:
    return SAMPLES_NAME.sub(r"\g<task>", samples.name)


def read_results(path: Path) -> ResultsFile:
    return shaped(json_text.decode(files.read_text(path), path), ResultsFile, path, HARNESS)


def read_rows(path: Path) -> Iterator[tuple[int, SampleRow, dict[str, Any]]]:
    """Each row's line, its fixed fields, and all of them, since each metric is a field too."""
    limits.check_size(path)
    for line, fields in json_text.decode_lines(read_lines(path), path):
        yield line, shaped(fields, SampleRow, f"{path}:{line}", HARNESS), fields
