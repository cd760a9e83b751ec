"""Inspect AI makes the calls of a run of ours. It runs in Inspect's own environment.

python inspect_replay.py CALLS.json SLOTS

Each item is a sample, whose solver makes a call as soon as those that it quotes are done. Inspect limits each model
by itself, so the calls also share one limit of SLOTS. Twice as many samples are open, so that those that wait for
a slow call do not leave slots idle. The log is written as usual, and there is no display.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import concurrency

calls, slots = json.loads(Path(sys.argv[1]).read_text()), int(sys.argv[2])
by_item: dict[int, list[int]] = {}
for number, call in enumerate(calls):
    by_item.setdefault(call["item"], []).append(number)
server = {
    "base_url": os.environ["OPENAI_BASE_URL"],
    "api_key": "EMPTY",
    "config": GenerateConfig(max_connections=slots),
}
models = {name: get_model(f"openai-api/loopback/{name}", **server) for name in {call["model"] for call in calls}}


@solver
def replay() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        done = {number: asyncio.Event() for number in by_item[state.metadata["item"]]}

        async def make(number: int) -> None:
            for earlier in calls[number]["after"]:
                await done[earlier].wait()
            async with concurrency("calls", slots):
                state.output = await models[calls[number]["model"]].generate(calls[number]["prompt"])
            done[number].set()

        await asyncio.gather(*map(make, done))
        return state

    return solve


samples = [
    Sample(calls[by_item[item][0]]["prompt"], target="ANSWER: A", metadata={"item": item}) for item in sorted(by_item)
]
task = inspect_ai.Task(samples, solver=replay(), scorer=includes())
(log,) = inspect_ai.eval(task, models["m"], max_samples=2 * slots, display="none", ctl_server=False)
sys.exit(0 if log.status == "success" else f"Inspect failed: {log.error}")
