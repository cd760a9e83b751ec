"""The question, gold and answer in a row of lm-eval's samples."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import NamedTuple

from swarmbench.importers import headings
from swarmbench.importers.gold import final_answer
from swarmbench.importers.headings import named
from swarmbench.importers.items.choices import read_choices
from swarmbench.importers.logs.lm_eval_format import MetricConfig, Row, TaskConfig
from swarmbench.importers.logs.log import Sample

# A stranger's pattern could run for ever, so only plain text, perhaps tied to the end, is applied.
_PLAIN_PATTERN = re.compile(r"(?:\\\W|[\w ,%]){1,20}\$?")
_MOST_PATTERNS = 20
_LENGTHS: dict[str, Callable[[str], int]] = {"acc_norm": len, "acc_bytes": lambda text: len(text.encode())}


class Outcome(NamedTuple):
    choices: Sequence[str] | None
    gold: str | None
    reply: str | None
    extracted: str | None


def question_of(row: Row) -> str | None:
    """The document's own question, where one field holds it. The request has examples and chat markup around it."""
    found = [] if named(row.doc, headings.CONTEXT) else named(row.doc, headings.PROMPT)
    question = row.doc[found[0]] if len(found) == 1 else None
    return question.strip() or None if isinstance(question, str) else None


def generated(row: Row, metric: MetricConfig) -> Outcome:
    patterns = [each for each in (metric.regexes_to_ignore or [])[:_MOST_PATTERNS] if _PLAIN_PATTERN.fullmatch(each)]

    def as_compared(text: str) -> str:
        for pattern in patterns:
            text = re.sub(pattern, "", text)
        return text

    reply, answer = row.resps[0][0], row.filtered_resps[0]
    gold = as_compared(final_answer(row.target)) if isinstance(row.target, str) else None
    return Outcome(
        choices=_listed_choices(row) if gold and len(gold.strip("()")) == 1 and not gold.isdigit() else None,
        gold=gold or None,
        reply=reply if isinstance(reply, str) else None,
        extracted=as_compared(answer.replace("[invalid]", "")) if isinstance(answer, str) else None,
    )


def ranked(row: Row, config: TaskConfig, metric: MetricConfig) -> Outcome:
    """A log-likelihood task's answer is its likeliest choice. Its gold is left as logged, for `settle_targets`."""
    requests = list(row.arguments.values())
    likelihoods = [float(likelihood) for likelihood, _ in row.filtered_resps]
    if "acc_mutual_info" in (row.metrics or ()):
        count = len(requests) // 2  # the second half asks for each choice with no question
        requests, likelihoods, alone = requests[:count], likelihoods[:count], likelihoods[count:]
        if metric.metric == "acc_mutual_info":
            likelihoods = [given - prior for given, prior in zip(likelihoods, alone, strict=True)]
    texts = [str(request["arg_1"]).removeprefix(config.target_delimiter) for request in requests]
    if len(texts) > len(LETTERS) or len(set(texts)) < 2:  # as in WinoGrande, where the contexts differ instead
        return Outcome(None, None, None, None)
    if measure := _LENGTHS.get(metric.metric):
        likelihoods = [each / max(measure(text), 1) for each, text in zip(likelihoods, texts, strict=True)]
    answer = LETTERS[likelihoods.index(max(likelihoods))]
    gold = row.target if isinstance(row.target, str) else None
    listed = _listed_choices(row)
    if listed and [text.strip("() ") for text in texts] == list(LETTERS[: len(listed)]):
        return Outcome(listed, str(texts.index(gold)) if gold in texts else gold, None, answer)
    return Outcome(texts, gold, None, answer)


def settle_targets(samples: Sequence[Sample]) -> list[Sample]:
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


def _listed_choices(row: Row) -> list[str] | None:
    with suppress(ValueError):
        for column in named(row.doc, headings.CHOICES):
            if choices := read_choices([row.doc[column]]):
                return choices.texts
    return None
