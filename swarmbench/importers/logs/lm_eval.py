"""lm-evaluation-harness's logs: one run is a results file and a samples file for each task."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any, NamedTuple

from swarmbench.errors import InputError
from swarmbench.importers import headings
from swarmbench.importers.gold import final_answer
from swarmbench.importers.headings import named
from swarmbench.importers.items.choices import read_choices
from swarmbench.importers.logs.lm_eval_format import (
    HARNESS,
    MetricConfig,
    ResultsFile,
    SampleRow,
    TaskConfig,
    read_results,
    read_rows,
    task_of,
)
from swarmbench.importers.logs.log import Log, Sample, check_mean, check_unique, fingerprint, fraction, pick
from swarmbench.importers.options import LogOptions

_USUAL_METRICS = ("acc", "exact_match", "acc_norm")  # right or wrong alike, however the answer is taken

# A stranger's pattern could run for ever, so only plain text, perhaps tied to the end, is applied.
_PLAIN_PATTERN = re.compile(r"(?:\\\W|[\w ,%]){1,20}\$?")
_MOST_PATTERNS = 20
_LENGTHS: dict[str, Callable[[str], int]] = {"acc_norm": len, "acc_bytes": lambda text: len(text.encode())}


class _Marking(NamedTuple):
    metric: str
    filter: str


def read_logs(runs: Mapping[Path, Sequence[Path]], options: LogOptions) -> list[Log]:
    """Read lm-eval runs, each from its results file and its samples files."""
    results = {path: read_results(path) for path in runs}
    logs = []
    for path, own in results.items():
        logs.append(log := Log(path, HARNESS, f"{own.model_name}/{path.name}", own.model_name, [], []))
        for samples_file in sorted(runs[path]):
            markings = _kindest_first(task_of(samples_file), list(results.values()), options)
            _add_task(log, samples_file, own, options, markings)
    return logs


def _kindest_first(task: str, results: Sequence[ResultsFile], options: LogOptions) -> list[_Marking]:
    """The markings that the options allow, by the best model's score. A harsh one would weaken the best single."""
    scores: dict[_Marking, list[float]] = defaultdict(list)
    for figures in (each.results.get(task, {}) for each in results):
        for name, figure in figures.items():
            marking = _Marking(*name.partition(",")[::2])
            is_allowed = options.metric in (None, marking.metric) and options.filter in (None, marking.filter)
            with suppress(TypeError, ValueError):  # a figure such as "N/A"
                if is_allowed and marking.filter and 0 <= (score := float(figure)) <= 1:
                    scores[marking].append(score)
    return sorted(scores, key=lambda marking: (-len(scores[marking]), -max(scores[marking]), -sum(scores[marking])))


def _add_task(log: Log, path: Path, results: ResultsFile, options: LogOptions, markings: Sequence[_Marking]) -> None:
    task, rows = task_of(path), list(read_rows(path))
    if not rows:
        raise InputError(f"{path}: is unfinished, for it holds no samples; run the task again")
    config, figures = results.configs.get(task, TaskConfig()), results.results.get(task, {})
    filters = list(dict.fromkeys(row.filter for _, row, _ in rows))
    metrics = _metrics(rows[0][1], config)
    alike = [options.metric] if options.metric else [name for name in metrics if name in _USUAL_METRICS] or metrics[:1]
    kindest = next((each for each in markings if each.metric in alike and each.filter in filters), None)
    chosen = pick(kindest.filter if kindest else options.filter, filters, "filter", path)
    rows = [each for each in rows if each[1].filter == chosen]
    metric = _metric_config(pick(kindest.metric if kindest else options.metric, metrics, "metric", path), config, path)
    samples = [_sample(task, row, fields, config, metric, f"{path}:{line}") for line, row, fields in rows]
    check_unique(samples, path)

    size, reported = results.sizes.get(task), figures.get(f"{metric.metric},{chosen}")
    if size and size.effective > len(samples):
        log.excerpts.append(f"{len(samples):,} of the {size.effective:,} samples of {task}")
    elif reported is not None and metric.aggregation in (None, "mean"):
        check_mean(samples, fraction(reported, metric.metric, "all", log.path), path, "import the log unedited")
    log.samples.extend(_settle_targets(samples) if config.is_ranked else samples)
    log.other_marks.extend(f"--filter {name}" for name in filters if name != chosen)
    log.other_marks.extend(f"--metric {name}" for name in metrics if name != metric.metric)


def _sample(
    task: str, row: SampleRow, fields: dict[str, Any], config: TaskConfig, metric: MetricConfig, where: str
) -> Sample:
    try:
        answers = _ranked(row, config, metric) if config.is_ranked else _generated(row, metric)
    except (ValueError, TypeError, LookupError):
        raise InputError(f"{where}: its replies are not as lm-eval writes them; import the log unedited") from None
    return Sample(
        task=task,
        id=row.doc_id,
        content=fingerprint([row.doc, sorted(answers.choices or ())]),
        prompt=_question_of(row),
        **answers._asdict(),
        mark=fraction(fields.get(metric.metric), metric.metric, row.doc_id, where),
        marked_by=metric.metric if row.filter == "none" else f"{metric.metric} after {row.filter}",
    )


def _metrics(row: SampleRow, config: TaskConfig) -> list[str]:
    names = row.metrics or [each.metric for each in config.metric_list if isinstance(each.metric, str)]
    return sorted(names, key=lambda name: name not in _USUAL_METRICS)


def _metric_config(name: str, config: TaskConfig, path: Path) -> MetricConfig:
    metric = next((each for each in config.metric_list if each.metric == name), MetricConfig(name))
    if metric.higher_is_better is False:
        raise InputError(f"{path}: under `{name}` lower is better; pick another with --metric")
    return metric


class _Answers(NamedTuple):
    choices: Sequence[str] | None
    gold: str | None
    reply: str | None
    extracted: str | None


def _question_of(row: SampleRow) -> str | None:
    """The document's own question, where one field holds it. The request has examples and chat markup around it."""
    found = [] if named(row.doc, headings.CONTEXT) else named(row.doc, headings.PROMPT)
    question = row.doc[found[0]] if len(found) == 1 else None
    return question.strip() or None if isinstance(question, str) else None


def _generated(row: SampleRow, metric: MetricConfig) -> _Answers:
    patterns = [each for each in (metric.regexes_to_ignore or [])[:_MOST_PATTERNS] if _PLAIN_PATTERN.fullmatch(each)]

    def as_compared(text: str) -> str:
        for pattern in patterns:
            text = re.sub(pattern, "", text)
        return text

    reply, answer = row.resps[0][0], row.filtered_resps[0]
    gold = as_compared(final_answer(row.target)) if isinstance(row.target, str) else None
    return _Answers(
        choices=_listed_choices(row) if gold and len(gold.strip("()")) == 1 and not gold.isdigit() else None,
        gold=gold or None,
        reply=reply if isinstance(reply, str) else None,
        extracted=as_compared(answer.replace("[invalid]", "")) if isinstance(answer, str) else None,
    )


def _ranked(row: SampleRow, config: TaskConfig, metric: MetricConfig) -> _Answers:
    """A log-likelihood task's answer is its likeliest choice. Its gold is left as logged, for `_settle_targets`."""
    requests = list(row.arguments.values())
    likelihoods = [float(likelihood) for likelihood, _ in row.filtered_resps]
    if "acc_mutual_info" in (row.metrics or ()):
        count = len(requests) // 2  # the second half asks for each choice with no question
        requests, likelihoods, alone = requests[:count], likelihoods[:count], likelihoods[count:]
        if metric.metric == "acc_mutual_info":
            likelihoods = [given - prior for given, prior in zip(likelihoods, alone, strict=True)]
    texts = [str(request["arg_1"]).removeprefix(config.target_delimiter) for request in requests]
    if len(texts) > len(LETTERS) or len(set(texts)) < 2:  # as in WinoGrande, where the contexts differ instead
        return _Answers(None, None, None, None)
    if measure := _LENGTHS.get(metric.metric):
        likelihoods = [each / max(measure(text), 1) for each, text in zip(likelihoods, texts, strict=True)]
    answer = LETTERS[likelihoods.index(max(likelihoods))]
    gold = row.target if isinstance(row.target, str) else None
    listed = _listed_choices(row)
    if listed and [text.strip("() ") for text in texts] == list(LETTERS[: len(listed)]):
        return _Answers(listed, str(texts.index(gold)) if gold in texts else gold, None, answer)
    return _Answers(texts, gold, None, answer)


def _settle_targets(samples: Sequence[Sample]) -> list[Sample]:
    """Give each gold as a letter. It is logged as a position or a text, alike in quotes, so the marks say which."""
    readings = [
        [replace(sample, gold=_letter(sample, by_position=by_position)) for sample in samples]
        for by_position in (True, False)
    ]
    return max(readings, key=lambda reading: sum(_fits_mark(sample) for sample in reading))


def _letter(sample: Sample, *, by_position: bool) -> str | None:
    choices = sample.choices or ()
    names = list(map(str, range(len(choices)))) if by_position else choices
    return LETTERS[names.index(sample.gold)] if sample.gold in names else None


def _fits_mark(sample: Sample) -> bool:
    return sample.gold is not None and (sample.gold == sample.extracted) == sample.mark


def _listed_choices(row: SampleRow) -> list[str] | None:
    with suppress(ValueError):
        for column in named(row.doc, headings.CHOICES):
            if choices := read_choices([row.doc[column]]):
                return choices.texts
    return None
