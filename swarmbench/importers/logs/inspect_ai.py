"""Inspect AI's logs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from swarmbench.errors import InputError
from swarmbench.importers.headings import listed
from swarmbench.importers.logs.inspect_format import HARNESS, LogHeader, Message, RawSample, Score, Scorer, read_file
from swarmbench.importers.logs.log import Log, Sample, check_mean, check_unique, fingerprint, fraction, pick
from swarmbench.importers.options import LogOptions

_GRADES = {"c": 1, "p": 0.5, "i": 0, "n": 0, "yes": 1, "true": 1, "no": 0, "false": 0}
_RETRY = "finish it with `inspect eval-retry`"


def read_log(path: Path, options: LogOptions) -> Log:
    """Read one finished Inspect log, and check its marks against the score that it reports."""
    header, raws = read_file(path)
    _check_finished(header, raws, path)
    scores = [_scores(raw) for raw in raws]
    offered = list(dict.fromkeys(name for each in scores for name, score in each.items() if score.value is not None))
    metric = pick(options.metric, offered, "metric", path) if offered or options.metric else None
    # A grader that fails gives NaN, in place of one value or of them all.
    is_nan = [any(score.value is None for score in each.values()) for each in scores]
    marks = [each.get(metric or "", Score() if nan else None) for each, nan in zip(scores, is_nan, strict=True)]
    if metric and (
        unscored := [raw.id for raw, mark in zip(raws, marks, strict=True) if not mark and raw.invalidation is None]
    ):
        raise InputError(f"{path}: `{metric}` did not score {listed(unscored)}; score them with `inspect score`")
    if not metric and any(is_nan):
        raise InputError(f"{path}: has only NaN for its marks; score it again with `inspect score`")
    scorers = [scorer for scorer in (header.results.scores if header.results else ()) if scorer.name == metric]
    is_blind = _extracts_blindly(
        metric, scorers[0].params if scorers else {}, [each for each in marks if each and each.value is not None]
    )
    samples = [
        _sample(raw, header.eval.task, metric, mark, path, is_blind=is_blind)
        for raw, mark in zip(raws, marks, strict=True)
    ]
    check_unique(samples, path)
    _check_reported(samples, scorers, header, path)
    for place, (raw, sample) in enumerate(zip(raws, samples, strict=True)):
        if raw.invalidation is not None or (metric and sample.mark is None):
            samples[place] = replace(sample, reply=None, extracted=sample.extracted and "", mark=None)
    others = [f"--metric {name}" for name in offered if name != metric]
    run = f"{header.eval.run_id}/{header.eval.task_id}".strip("/") or str(path.resolve())
    return Log(path, HARNESS, run, header.eval.model, samples, others)


def _check_finished(header: LogHeader, raws: Sequence[RawSample], path: Path) -> None:
    if header.status != "success":
        raise InputError(f"{path}: is unfinished, for its status is `{header.status}`; {_RETRY}")
    if not raws:
        raise InputError(f"{path}: holds no samples; run Inspect without --no-log-samples")
    if failed := [raw.id for raw in raws if raw.error and raw.invalidation is None]:
        raise InputError(f"{path}: is unfinished, for {listed(failed)} ended in an error; run the task again")
    if header.results and header.results.total_samples not in (None, len(raws)):
        raise InputError(
            f"{path}: is unfinished, with {len(raws):,} of {header.results.total_samples:,} samples; {_RETRY}"
        )


def _scores(raw: RawSample) -> dict[str, Score]:
    """A scorer that gives several values offers each under its own name, as the log's results do."""
    scores: dict[str, Score] = {}
    for name, score in (raw.scores or {}).items():
        values = score.value if isinstance(score.value, dict) else {name: score.value}
        scores |= {key: Score(value, score.answer, score.explanation) for key, value in values.items()}
    return scores


def _extracts_blindly(metric: str | None, params: dict[str, Any], scores: Sequence[Score]) -> bool:
    """Whether the scorer's answers owe nothing to gold.

    Many scorers search a reply for the target and record it only when found. Right answers would then
    always vote together and wrong ones never, so their replies are read afresh.
    """
    if metric in ("answer", "pattern"):
        return all(score.answer or "pattern not matched" in (score.explanation or "") for score in scores)
    if metric == "match":
        return params.get("numeric") is True and params.get("location") != "any"
    return metric == "choice"


def _sample(
    raw: RawSample, task: str, metric: str | None, score: Score | None, path: Path, *, is_blind: bool
) -> Sample:
    messages = [Message(content=raw.input)] if isinstance(raw.input, str) else raw.input
    targets = [raw.target] if isinstance(raw.target, str) else raw.target
    first = raw.output.choices[0] if raw.output.choices else None
    is_cut_off = not score and first and first.stop_reason in ("max_tokens", "model_length")
    grade = score and _GRADES.get(str(score.value).lower(), score.value)
    return Sample(
        task=task,
        id=raw.id,
        epoch=raw.epoch,
        content=fingerprint([[(each.role, each.content) for each in messages], sorted(raw.choices or ())]),
        prompt="\n\n".join(message.text for message in messages).strip() or None,
        choices=raw.choices or None,
        gold=targets[0].strip() or None if len(targets) == 1 else None,
        reply=None if is_cut_off else raw.output.completion or (first.message.text if first else None),
        extracted=(score and score.answer) or "" if is_blind else None,
        mark=fraction(grade, metric, raw.id, path) if metric and grade is not None else None,
        marked_by=metric or "nothing",
    )


def _check_reported(samples: Sequence[Sample], scorers: Sequence[Scorer], header: LogHeader, path: Path) -> None:
    if not scorers:
        return
    scorer = next((each for each in scorers if each.reducer == "mean"), scorers[0])
    reducer = scorer.reducer or (header.eval.config.epochs_reducer or ["mean"])[0]
    mend = "import the log unedited"
    if reducer != "mean":
        mend = f"its epochs were reduced by `{reducer}`, and here each counts, so run it with --epochs-reducer mean"
    if reported := scorer.metrics.get("accuracy") or scorer.metrics.get("mean"):
        check_mean(samples, fraction(reported.value, scorer.name, "all", path), path, mend)
