"""The results of tau-bench and tau2-bench."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from swarmbench import files
from swarmbench.importers.answers.trials import label
from swarmbench.importers.benchmarks.run import Reader, Run, Trial, check_finished, has, lists, load, total
from swarmbench.importers.logs.log import fingerprint, shaped
from swarmbench.importers.options import LogOptions
from swarmbench.schema import Amount, Count, Fraction

_OWN_NAME = re.compile(r"(.+)_range_-?\d+--?\d+_user-.*")  # opens with the strategy, the model and its temperature


class _Task(Struct):
    instruction: str | None = None


class _Info(Struct):
    task: _Task = field(default_factory=_Task)  # absent where the agent raised an error


class _Result(Struct):
    task_id: str
    reward: Fraction | None
    trial: str = ""
    info: _Info = field(default_factory=_Info)


def _read(path: Path, document: Any, _: LogOptions) -> Run:
    """It records no usage of the agent's: `user_cost` is the simulated user's."""
    agent = (("agent", _OWN_NAME.sub(r"\1", path.stem)),) if _OWN_NAME.fullmatch(path.stem) else ()
    trials = [
        Trial(
            task=label(each.task_id),
            score=each.reward,
            label=each.trial,
            agent=agent,
            prompt=each.info.task.instruction,
            content=each.info.task.instruction,
        )
        for each in shaped(document, list[_Result], path, "tau-bench")
    ]
    return Run(path, "tau-bench", fingerprint(document), trials, "reward")


class _Usage(Struct):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None


class _Message(Struct):
    role: str = ""
    usage: _Usage | None = None


class _Reward(Struct):
    reward: Fraction | None


class _Simulation(Struct):
    task_id: str
    trial: str | None = None
    termination_reason: str | None = None
    reward_info: _Reward | None = None
    agent_cost: Amount | None = None
    duration: Amount | None = None
    messages: list[_Message] | None = None


class _AgentInfo(Struct):
    implementation: str = ""
    llm: str | None = None
    llm_args: Any = None


class _Environment(Struct):
    domain_name: str | None = None


class _Settings(Struct):
    num_trials: Count = 1
    agent_info: _AgentInfo = field(default_factory=_AgentInfo)
    environment_info: _Environment = field(default_factory=_Environment)


class _Scenario(Struct):
    id: str
    user_scenario: Any = None


class _Results(Struct):
    info: _Settings
    tasks: list[_Scenario] = []
    simulations: list[_Simulation] = []


def _read_tau2(path: Path, document: Any, _: LogOptions) -> Run:
    results = shaped(document, _Results, path, "tau2-bench")
    with files.reading(path):
        apart = [] if results.simulations else sorted(path.parent.glob("simulations/*.json"))
    simulations = results.simulations or [shaped(load(each), _Simulation, each, "tau2-bench") for each in apart]
    check_finished(path, len(simulations), len(results.tasks) * results.info.num_trials, "resume it with `tau2 run`")
    contents = {task.id: fingerprint(task.user_scenario) for task in results.tasks}
    trials = [_trial(each, results.info, contents.get(each.task_id)) for each in simulations]
    return Run(path, "tau2-bench", fingerprint(document), trials, "reward", owns_folder=bool(apart))


def _trial(simulation: _Simulation, settings: _Settings, content: str | None) -> Trial:
    reward = None if simulation.termination_reason == "infrastructure_error" else simulation.reward_info
    # The agent's greeting is fixed, so it has no usage and is no call.
    calls = [each.usage for each in simulation.messages or () if each.role == "assistant" and each.usage]
    agent = settings.agent_info
    return Trial(
        task=simulation.task_id,
        score=reward.reward if reward else None,
        label=simulation.trial or "",
        agent=(("agent", agent.implementation), ("model", agent.llm or ""), ("settings", str(agent.llm_args or {}))),
        topic=settings.environment_info.domain_name,
        content=content,
        cost=simulation.agent_cost,
        calls=len(calls),
        input_tokens=total(call.prompt_tokens for call in calls),
        output_tokens=total(call.completion_tokens for call in calls),
        seconds=simulation.duration,
    )


def _is_tau(document: Any) -> bool:
    return lists(document, "task_id", "reward", "traj") or lists(document, "task_id", "reward", "trial")


def _is_tau2(document: Any) -> bool:
    return has(document, "info", "simulations") or has(document, "info", "simulation_index")


TAU = Reader(("reward",), _is_tau, _read)
TAU2 = Reader(("simulations", "simulation_index"), _is_tau2, _read_tau2)
