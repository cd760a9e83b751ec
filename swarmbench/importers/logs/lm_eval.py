"""lm-evaluation-harness's logs: one run is a results file and a samples file for each task."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from swarmbench.errors import InputError
from swarmbench.importers.logs.lm_eval_format import (
    HARNESS,
    MetricConfig,
    Results,
    Row,
    TaskConfig,
    read_results,
    read_rows,
    task_of,
)
from swarmbench.importers.logs.lm_eval_rows import generated, question_of, ranked, settle_targets
from swarmbench.importers.logs.log import Log, Sample, check_mean, check_unique, fingerprint, fraction, pick
from swarmbench.importers.options import LogOptions

_USUAL_METRICS = ("acc", "exact_match")


def read_log(path: Path, samples_files: Sequence[Path], options: LogOptions) -> Log:
    results = read_results(path)
    log = Log(path, HARNESS, f"{results.model_name}/{path.name}", results.model_name, [], [])
    for samples_file in samples_files:
        _add_task(log, samples_file, results, options)
    return log


def _add_task(log: Log, path: Path, results: Results, options: LogOptions) -> None:
    task, rows = task_of(path), list(read_rows(path))
    if not rows:
        raise InputError(f"{path}: is unfinished, for it holds no samples; run the task again")
    config, figures = results.configs.get(task, TaskConfig()), results.results.get(task, {})
    filters = list(dict.fromkeys(row.filter for _, row, _ in rows))
    chosen = pick(options.filter, filters, "filter", path)
    rows = [each for each in rows if each[1].filter == chosen]
    metrics = _metrics(rows[0][1], config)
    metric = _metric_config(pick(options.metric, metrics, "metric", path), config, path)
    samples = [_sample(task, row, fields, config, metric, f"{path}:{line}") for line, row, fields in rows]
    check_unique(samples, path)

    size, reported = results.sizes.get(task), figures.get(f"{metric.metric},{chosen}")
    if size and size.effective > len(samples):
        log.excerpts.append(f"{len(samples):,} of the {size.effective:,} samples of {task}")
    elif reported is not None and metric.aggregation in (None, "mean"):
        check_mean(samples, fraction(reported, metric.metric, "all", log.path), path, "import the log unedited")
    log.samples.extend(settle_targets(samples) if config.is_ranked else samples)
    log.other_marks.extend(f"--filter {name}" for name in filters if name != chosen)
    log.other_marks.extend(f"--metric {name}" for name in metrics if name != metric.metric)


def _sample(
    task: str, row: Row, fields: dict[str, Any], config: TaskConfig, metric: MetricConfig, where: str
) -> Sample:
    try:
        outcome = ranked(row, config, metric) if config.is_ranked else generated(row, metric)
    except (ValueError, TypeError, LookupError):
        raise InputError(f"{where}: its replies are not as lm-eval writes them; import the log unedited") from None
    return Sample(
        task=task,
        id=row.doc_id,
        content=fingerprint([row.doc, sorted(outcome.choices or ())]),
        prompt=question_of(row),
        **outcome._asdict(),
        mark=fraction(fields.get(metric.metric), metric.metric, row.doc_id, where),
        marked_by=metric.metric + f" after {row.filter}" * (row.filter != "none"),
    )


def _metrics(row: Row, config: TaskConfig) -> list[str]:
    names = row.metrics or [each.metric for each in config.metric_list if isinstance(each.metric, str)]
    return sorted(names, key=lambda name: name not in _USUAL_METRICS)


def _metric_config(name: str, config: TaskConfig, path: Path) -> MetricConfig:
    metric = next((each for each in config.metric_list if each.metric == name), MetricConfig(name))
    if metric.higher_is_better is False:
        raise InputError(f"{path}: under `{name}` lower is better; pick another with --metric")
    return metric
