"""Harbor's jobs, which run Terminal-Bench 2 among others: a result.json, and one in each trial's folder."""

from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers.benchmarks.run import Reader, Run, Trial, check_finished, has, load, seconds_between, total
from swarmbench.importers.headings import listed
from swarmbench.importers.logs.log import fingerprint, fraction, pick, shaped
from swarmbench.importers.options import LogOptions
from swarmbench.schema import Amount, Count

_NAME, _FILE = "Harbor", "result.json"


class _Timing(Struct):
    started_at: datetime | None = None
    finished_at: datetime | None = None


class _Usage(Struct):
    n_input_tokens: Count | None = None  # cached ones too
    n_output_tokens: Count | None = None
    cost_usd: Amount | None = None
    metadata: dict[str, Any] | None = None

    @property
    def calls(self) -> int | None:
        times = (self.metadata or {}).get("api_request_times_msec")
        return len(times) if isinstance(times, list) else None


class _Step(Struct, kw_only=True):
    agent_result: _Usage | None = None
    agent_execution: _Timing | None = None


class _Model(Struct):
    name: str = ""


class _AgentInfo(Struct):
    name: str = ""
    model_info: _Model | None = None


class _AgentConfig(Struct):
    kwargs: Any = None


class _Config(Struct):
    agent: _AgentConfig = field(default_factory=_AgentConfig)


class _Verdict(Struct):
    rewards: dict[str, Any] | None = None


class _Result(_Step):
    task_name: str
    trial_name: str
    source: str | None = None
    task_checksum: str | None = None
    agent_info: _AgentInfo = field(default_factory=_AgentInfo)
    config: _Config = field(default_factory=_Config)
    verifier_result: _Verdict | None = None
    reward_valid: bool = True  # false after an error that was not the agent's
    step_results: list[_Step] | None = None

    @property
    def rewards(self) -> dict[str, Any]:
        return (self.verifier_result.rewards if self.verifier_result and self.reward_valid else None) or {}


class _Job(Struct):
    n_total_trials: Count
    trial_results: list[_Result] = []


def _read(path: Path, document: Any, options: LogOptions) -> Run:
    is_job = "n_total_trials" in document
    results = _job_results(path, document) if is_job else [shaped(document, _Result, path, _NAME)]
    offered = sorted({name for result in results for name in result.rewards}) or [options.metric or "reward"]
    if offered[1:] and not (options.metric or "reward" in offered):
        raise InputError(f"{path}: has the rewards {listed(offered)}; pick one with --metric")
    metric = pick(options.metric or ("reward" if offered[1:] else None), offered, "reward", path)
    trials = [_trial(result, metric, path) for result in results]
    return Run(path, _NAME, fingerprint([document, repr(trials)]), trials, metric, owns_folder=path.name == _FILE)


def _job_results(path: Path, document: Any) -> list[_Result]:
    job = shaped(document, _Job, path, _NAME)
    with files.reading(path):
        apart = [] if job.trial_results else sorted(path.parent.glob(f"*/{_FILE}"))
    results = job.trial_results or [shaped(load(each), _Result, each, _NAME) for each in apart]
    mend = "put every trial's folder beside it, or finish it with `harbor job resume`"
    check_finished(path, len(results), job.n_total_trials, mend)
    return results


def _trial(result: _Result, metric: str, path: Path) -> Trial:
    steps = [result] if result.agent_result or not result.step_results else result.step_results
    usages, times = [step.agent_result or _Usage() for step in steps], [step.agent_execution for step in steps]
    info = result.agent_info
    return Trial(
        task=result.task_name,
        score=fraction(result.rewards.get(metric, 0), metric, result.task_name, path) if result.rewards else None,
        label=result.trial_name,
        agent=(
            ("agent", info.name),
            ("model", info.model_info.name if info.model_info else ""),
            ("settings", str(result.config.agent.kwargs or {})),
        ),
        topic=result.source,
        content=result.task_checksum,
        cost=total(usage.cost_usd for usage in usages),
        calls=total(usage.calls for usage in usages),
        input_tokens=total(usage.n_input_tokens for usage in usages),
        output_tokens=total(usage.n_output_tokens for usage in usages),
        seconds=total(time and seconds_between(time.started_at, time.finished_at) for time in times),
    )


def _recognises(document: Any) -> bool:
    return has(document, "n_total_trials") or has(document, "task_name", "trial_name")


READER = Reader(("n_total_trials", "trial_name"), _recognises, _read)
