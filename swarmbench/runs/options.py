"""What the user asked of a run. Each option is spelled here once, for the command line and for Python."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin

from swarmbench.errors import InputError
from swarmbench.plan.providers import PROVIDERS


class Flag(NamedTuple):
    help: str
    metavar: str | None = None
    names: tuple[str, ...] = ()  # by default, the option's own name


def _flag(help: str, metavar: str | None = None, *names: str) -> dict[str, Flag]:
    return {"flag": Flag(help, metavar, names)}


def _one(help: str, metavar: str, *names: str) -> Any:
    return field(default=None, metadata=_flag(help, metavar, *names))


def _many(help: str, metavar: str, *names: str) -> Any:
    return field(default_factory=list, metadata=_flag(help, metavar, *names))


def _switch(help: str) -> Any:
    return field(default=False, metadata=_flag(help))


@dataclass(kw_only=True)
class Options:
    """From Python, a path may be text, and one value may stand for a list of it."""

    split: str | None = _one("A frozen split's file, or one of everyday, word-problems and incidents.", "SPLIT")
    swarm: Path | None = _one(
        "A swarm file: members, protocol, faults. Or which member of --answers is the swarm.", "FILE_OR_ID"
    )
    models: list[str] = _many(
        "Add a member; repeat for each: hf/NAME, python/MODULE:FUNCTION, or PROVIDER/NAME with one of "
        f"{', '.join(PROVIDERS)}.",
        "MODEL",
        "-m",
        "--model",
    )
    answers: list[Path] = _many("Recorded answers: CSV or JSON Lines of item, member, and answer or text.", "FILE")
    only: list[str] = _many("Keep this member; repeat for each.", "ID")
    protocol: str | None = _one(
        "plurality (the default), weighted, majority, unanimous, first-agreed, evidence, best-of, "
        "debate, judge, hypotheses, pool, handoff, recorded, external, or your own as python/MODULE:FUNCTION.",
        "NAME",
    )
    baselines: list[str] = _many(
        "Competes for best single, but takes no part in the swarm.", "MODEL_OR_ID", "--baseline"
    )
    control: bool = _switch("Also sample the best member for as much as the swarm spends, and vote.")
    repeats: int | None = _one("Run every arm so many times on each item, for a small split.", "K")
    stop_early: bool = _switch("Look at fixed points, and stop once the verdict is settled.")
    margin: float | None = _one("With --stop-early, also stop once this gain is ruled out; 0.02 is 2 points.", "SHARE")
    checker: str | None = _one("Marks each answer of a `checked` split: MODULE:FUNCTION, or a command.", "CHECKER")
    grader: str | None = _one("Grades each answer of a `graded` split.", "MODEL")
    seed: int | None = _one("Seeds resampling and faults; 1 by default.", "N")
    name: str | None = _one("The swarm's name in the report.", "NAME")
    output: Path | None = _one("Where to write; a new file here by default.", "ARTEFACT", "-o", "--output")
    force: bool = _switch(
        "Let -o destroy a file that exists. Without this, an earlier run of the same plan is moved aside, "
        "and any other file is refused."
    )
    key: Path | None = _one("Sign with this private key, not your own.", "FILE")
    reuse: list[Path] = _many("Keep its replies, and call only what is missing. Alone, replay its plan.", "ARTEFACT")
    offline: bool = _switch("Call no model; a missing reply is an error.")
    concurrency: int | None = _one("Calls at once: by default 16 to an endpoint, 1 to plain functions.", "N")
    scheduler: str | None = _one("Run hf/ and python/ members on this Dask cluster.", "ADDRESS")
    max_spend: float | None = _one("Stop, resumably, before the run's calls could cost more.", "USD")
    require: list[str] = _many("Exit with 4 unless the report meets this. The artefact is still written.", "EXPR")

    def __post_init__(self) -> None:
        for option in fields(self):
            value, (kind, *_) = getattr(self, option.name), get_args(option.type) or [bool]
            if get_origin(option.type) is list:
                setattr(self, option.name, [of_kind(option.name, each, kind) for each in as_list(value)])
            elif value is not None:
                setattr(self, option.name, of_kind(option.name, value, kind))

    @property
    def wants_example(self) -> bool:
        return not (self.split or self.swarm or self.models or self.answers or self.reuse)


def of_kind(option: str, value: Any, kind: type) -> Any:
    """Python would take the text "no" for true, and a list for its own spelling."""
    accepted: dict[type, Any] = {str: str | PathLike, Path: str | PathLike, int: Integral, float: Real}
    if not (value in (True, False) if kind is bool else isinstance(value, accepted[kind])):
        raise InputError(f"`{option}` takes {kind.__name__}, not {type(value).__name__}")
    return kind(value)


def as_list(values: Iterable[Any] | PathLike[str] | None) -> list[Any]:
    if values is None:
        return []
    return [values] if isinstance(values, str | PathLike) else list(values)
