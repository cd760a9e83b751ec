"""The fields of an Inspect AI log that matter here, from a .json or a .eval file."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers import json_text
from swarmbench.importers.logs.archive import read_documents
from swarmbench.importers.logs.log import shaped
from swarmbench.schema import PositiveCount

HARNESS = "Inspect"

# A sample is one entry or, if chunked, a folder whose long texts lie apart as attachments.
_ENTRY = re.compile(r"header\.json|samples/.+_epoch_\d+(?:/sample|/attachments/(?P<start>\d{1,12}))?\.json")


class Message(Struct):
    role: str = "user"
    content: str | list[dict[str, Any]] = ""

    @property
    def text(self) -> str:
        if isinstance(self.content, str):
            return self.content
        return "\n".join(str(part.get("text", "")) for part in self.content if part.get("type") == "text")


class OutputChoice(Struct):
    message: Message
    stop_reason: str | None = None


class Output(Struct):
    completion: str = ""
    choices: list[OutputChoice] = []


class Score(Struct):
    value: Any = None
    answer: str | None = None
    explanation: str | None = None


class RawSample(Struct):
    id: str
    input: str | list[Message]
    epoch: PositiveCount = 1
    choices: list[str] | None = None
    target: str | list[str] = ""
    output: Output = field(default_factory=Output)
    scores: dict[str, Score] | None = None
    error: Any = None
    invalidation: Any = None


class Metric(Struct):
    value: Any = None


class Scorer(Struct):
    name: str
    reducer: str | None = None
    params: dict[str, Any] = {}
    metrics: dict[str, Metric] = {}


class InspectResults(Struct):
    total_samples: int | None = None
    scores: list[Scorer] = []


class Config(Struct):
    epochs_reducer: list[str] | None = None


class Spec(Struct):
    task: str
    model: str
    run_id: str = ""
    task_id: str = ""
    config: Config = field(default_factory=Config)


class LogHeader(Struct):
    eval: Spec
    status: str = "started"
    results: InspectResults | None = None


def read_file(path: Path) -> tuple[LogHeader, list[RawSample]]:
    if path.suffix.lower() != ".eval":
        document = json_text.decode(files.read_text(path), path)
        return shaped(document, LogHeader, path, HARNESS), shaped(
            document.get("samples") or [], list[RawSample], path, HARNESS
        )
    header, samples = None, []
    attachments: dict[str, str] = {}

    def attached(leaf: Any) -> Any:
        return attachments.get(leaf, leaf)

    for name, document in read_documents(path, _ENTRY):
        where = f"{path}:{name}"
        if name == "header.json":
            header = shaped(document, LogHeader, where, HARNESS)
        elif start := _ENTRY.sub(r"\g<start>", name):  # by their names, these come just before their sample
            texts = enumerate(shaped(document, list[str], where, HARNESS), int(start))
            attachments |= {f"attachment://{number}": text for number, text in texts}
        else:
            whole = json_text.mapped(document, attached) if attachments else document
            samples.append(shaped(whole, RawSample, where, HARNESS))
            attachments.clear()
    if header is None:
        raise InputError(f"{path}: is unfinished, for it has no header.json; finish it with `inspect eval-retry`")
    return header, samples
