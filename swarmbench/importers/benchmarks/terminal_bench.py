"""The results.json of Terminal-Bench's own harness, for a run or for one trial."""

from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from swarmbench.importers.benchmarks.run import (
    Agent,
    Reader,
    Run,
    Trial,
    check_finished,
    has,
    lists,
    load,
    seconds_between,
)
from swarmbench.importers.logs.log import fingerprint, shaped
from swarmbench.importers.options import LogOptions
from swarmbench.schema import Count

_NAME = "Terminal-Bench"


class _Result(Struct):
    task_id: str
    is_resolved: bool | None
    trial_name: str = ""
    instruction: str | None = None
    failure_mode: str | None = None
    total_input_tokens: Count | None = None
    total_output_tokens: Count | None = None
    agent_started_at: datetime | None = None
    agent_ended_at: datetime | None = None

    @property
    def score(self) -> float | None:
        """The harness has `unknown_agent_error` even for a container that did not start."""
        never_ran = self.failure_mode == "agent_installation_failed" or (
            self.failure_mode == "unknown_agent_error" and not self.agent_started_at
        )
        return None if self.is_resolved is None and never_ran else float(bool(self.is_resolved))


class _Results(Struct):
    results: list[_Result]


class _Metadata(Struct):
    agent_name: str = ""
    model_name: str | None = None
    agent_kwargs: Any = None
    dataset_size: Count = 0
    n_attempts: Count = 1


def _read(path: Path, document: Any, _: LogOptions) -> Run:
    is_whole_run, beside = "results" in document, path.with_name("run_metadata.json")
    results = shaped(document if is_whole_run else {"results": [document]}, _Results, path, _NAME).results
    agent: Agent = ()
    if is_whole_run and beside.is_file():
        run = shaped(load(beside), _Metadata, beside, _NAME)
        check_finished(path, len(results), run.dataset_size * run.n_attempts, "finish it with `tb runs resume`")
        agent = ("agent", run.agent_name), ("model", run.model_name or ""), ("settings", str(run.agent_kwargs or {}))
    trials = [
        Trial(
            task=each.task_id,
            score=each.score,
            label=each.trial_name,
            agent=agent,
            prompt=each.instruction,
            content=each.instruction,
            input_tokens=each.total_input_tokens,
            output_tokens=each.total_output_tokens,
            seconds=seconds_between(each.agent_started_at, each.agent_ended_at),
        )
        for each in results
    ]
    return Run(path, _NAME, fingerprint(document), trials, "is_resolved", owns_folder=path.name == "results.json")


def _recognises(document: Any) -> bool:
    results = document["results"] if has(document, "results") else [document]
    return lists(results, "task_id", "is_resolved") or has(document, "results", "n_resolved")


READER = Reader(("is_resolved", "n_resolved"), _recognises, _read)
