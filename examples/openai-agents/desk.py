"""An OpenAI Agents SDK program: a front desk that hands arithmetic to an accountant. Both use one model."""

import math
import os

from agents import Agent, Runner, function_tool

MODEL = "gpt-6-luna"


@function_tool
def multiply(factors: list[float]) -> float:
    """Multiply numbers exactly."""
    return math.prod(factors)


accountant = Agent(
    name="accountant",
    model=MODEL,
    instructions="You are the accountant. Work step by step, and use the tool for every product.",
    tools=[multiply],
)
front_desk = Agent(
    name="front_desk",
    model=MODEL,
    instructions="You are the front desk. Answer questions of fact, and hand over any that needs arithmetic.",
    handoffs=[accountant],
)


async def answer(prompt: str) -> str:
    return (await Runner.run(front_desk, prompt)).final_output


async def answer_alone(prompt: str) -> str:
    agent = {"accountant": accountant, "front-desk": front_desk}[os.environ["SWARMBENCH_MEMBER"]]
    return (await Runner.run(agent.clone(handoffs=[], tools=[multiply]), prompt)).final_output
