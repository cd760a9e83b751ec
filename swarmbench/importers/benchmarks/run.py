"""One run of an agent benchmark, in terms that no benchmark owns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers import json_text
from swarmbench.importers.options import LogOptions

Agent = tuple[tuple[str, str], ...]  # what tells one agent from another, such as its model: each kind and value


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    """One attempt at one task. The tools write 0 for what they do not track, so a usage of 0 is unknown too."""

    task: str
    score: float | None  # None where the benchmark itself failed
    label: str = ""  # orders a task's trials, as the order in a file may follow their outcomes
    agent: Agent = ()
    topic: str | None = None
    prompt: str | None = None
    content: str | None = None  # the same wherever the task is
    text: str | None = None
    is_cached: bool = False
    cost: float | None = None
    calls: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Run:
    path: Path
    benchmark: str
    id: str  # the same in every copy
    trials: list[Trial]
    marked_by: str
    owns_folder: bool = False  # what lies beside and below its file is its own, and no other run
    omits: Literal["untested", "unresolved"] | None = None  # the tasks that it may not list
    size: int | None = None  # how many tasks it had, those too
    warnings: list[str] = field(default_factory=list)


class Reader(NamedTuple):
    """`recognises` looks at little, so that `read` can say what is wrong with the rest."""

    keys: tuple[str, ...]  # its files hold one of these, so a file that holds none is not decoded
    recognises: Callable[[Any], bool]
    read: Callable[[Path, Any, LogOptions], Run]


def load(path: Path) -> Any:
    return json_text.decode(files.read_text(path), path)


def has(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and all(key in value for key in keys)


def lists(value: Any, *keys: str) -> bool:
    """Whether it is a list in which some object has these keys."""
    return isinstance(value, list) and any(has(each, *keys) for each in value)


def total(amounts: Iterable[Any]) -> Any:
    """Unknown if any part is."""
    parts = list(amounts)
    return sum(parts) if parts and None not in parts else None


def seconds_between(start: datetime | None, end: datetime | None) -> float | None:
    if start and end and (start.tzinfo is None) == (end.tzinfo is None) and end > start:
        return (end - start).total_seconds()
    return None


def check_finished(path: Path, found: int, planned: int | None, mend: str) -> None:
    """The trials that are missing may well be the slow and the failed ones."""
    if planned and found < planned:
        raise InputError(f"{path}: is unfinished, with {found:,} of {planned:,} trials; {mend}")
