"""One model's run of another harness, in terms that no harness owns."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import msgspec

from swarmbench.errors import InputError
from swarmbench.importers.headings import listed
from swarmbench.plan.document import nearest

Shape = TypeVar("Shape")

_ROUNDING = 1e-4


@dataclass(frozen=True, slots=True, kw_only=True)
class Sample:
    task: str
    id: str
    epoch: int = 1
    content: str  # a fingerprint of the question, whatever its id and the order of its choices
    prompt: str | None
    choices: Sequence[str] | None
    gold: str | None  # None unless the log gives just one
    reply: str | None
    extracted: str | None  # the harness's answer, blank for none; None if it has none that is blind to gold
    mark: float | None  # None in a log that was never scored, and where the log has no mark that stands
    marked_by: str


@dataclass(frozen=True)
class Log:
    path: Path
    harness: str
    run: str  # the same in every copy of the log
    model: str
    samples: list[Sample]
    other_marks: list[str]  # the options that would pick other marks
    excerpts: list[str] = field(default_factory=list)  # what it says of each task whose samples are not all there


def fingerprint(question: Any) -> str:
    return sha256(json.dumps(question, sort_keys=True).encode()).hexdigest()


def shaped(value: Any, shape: type[Shape], where: Path | str, harness: str) -> Shape:
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{where}: is not as {harness} writes it ({error}); import the log unedited") from None


def pick(asked: str | None, offered: Sequence[str], option: str, path: Path) -> str:
    """The name that an option asks for, or else the first."""
    if not offered:
        raise InputError(f"{path}: has no {option} for its samples; score the run, and import it again")
    if asked and asked not in offered:
        raise InputError(f"{path}: has no {option} `{asked}`; {nearest(asked, offered)}")
    return asked or offered[0]


def fraction(value: Any, metric: str, item: str, where: Path | str) -> float:
    try:
        mark = float(value)
    except (TypeError, ValueError):
        mark = math.nan
    if not 0 <= mark <= 1:
        raise InputError(
            f"{where}: `{metric}` gives item `{item}` the mark `{str(value)[:40]}`, which is not from 0 to 1; "
            "pick another with --metric"
        )
    return mark


def check_mean(samples: Sequence[Sample], reported: float, path: Path, mend: str) -> None:
    """A member's score will be the mean of its marks, so that must be what the log reports of those that it marked."""
    epochs = defaultdict(list)
    for sample in samples:
        if sample.mark is not None:
            epochs[sample.id].append(sample.mark)
    mean = fmean(map(fmean, epochs.values()))
    if not abs(mean - reported) <= _ROUNDING:
        raise InputError(f"{path}: reports a score of {reported:.4f}, but its samples average {mean:.4f}; {mend}")


def check_unique(samples: Sequence[Sample], path: Path) -> None:
    seen: set[tuple[str, int]] = set()
    for sample in samples:
        if (sample.id, sample.epoch) in seen:
            raise InputError(f"{path}: has item {listed([sample.id])} twice; import the log unedited")
        seen.add((sample.id, sample.epoch))
