"""What the user asked of a run, on the command line or in Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Options:
    split: str | Path | None = None
    swarm: Path | None = None
    models: Sequence[str] = ()
    answers: Sequence[Path] = ()
    only: Sequence[str] = ()
    protocol: str | None = None
    baselines: Sequence[str] = ()
    control: bool = False
    seed: int | None = None
    name: str | None = None
    reuse: Sequence[Path] = ()
    offline: bool = False
    concurrency: int | None = None
    scheduler: str | None = None
    max_spend: float | None = None
    output: Path | None = None
    force: bool = False
    key: Path | None = None

    @property
    def wants_example(self) -> bool:
        return not (self.split or self.swarm or self.models or self.answers or self.reuse)
