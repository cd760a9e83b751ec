"""What a user can tell `import`, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from swarmbench.plan.split import Split
from swarmbench.reading import Scoring

GoldForm = Literal["letter", "text", "index0", "index1"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class ItemOptions:
    """Each field has the name of its option."""

    id: str | None = None
    prompt: str | None = None
    gold: str | None = None
    topic: str | None = None
    cluster: str | None = None
    choice_columns: Sequence[str] | None = None
    choices: Sequence[str] | None = None
    template: str | None = None
    gold_is: GoldForm | None = None
    decimal: DecimalMark | None = None
    header: Sequence[str] | None = None
    rubric: str | None = None


@dataclass(frozen=True)
class LogOptions:
    metric: str | None = None
    filter: str | None = None
    epochs: Literal["items", "trials"] | None = None
    tasks: int | None = None


@dataclass(frozen=True)
class ImportOptions:
    name: str
    scoring: Scoring | None = None
    items: ItemOptions = ItemOptions()
    logs: LogOptions = LogOptions()


@dataclass(frozen=True)
class Imported:
    split: Split
    notes: list[tuple[str, str]]  # how the files were read: a label and a line
    members: list[str] = field(default_factory=list)
    answers: list[dict[str, Any]] = field(default_factory=list)
    repeats: int | None = None  # for `run` to ask for, where the members' trials are uneven
