"""A pydantic-ai program across two providers: a solver with a tool, and a reviewer whose reply is streamed."""

import math

from pydantic_ai import Agent

solver = Agent(
    "anthropic:claude-haiku-4-5",
    instructions="You are the solver. Work step by step, and use the tool for every product.",
)
reviewer = Agent(
    "google:gemini-3.5-flash",
    instructions="You are the reviewer. Check the draft, and give the final answer.",
)


@solver.tool_plain
def multiply(factors: list[float]) -> float:
    """Multiply numbers exactly."""
    return math.prod(factors)


async def answer(prompt: str) -> str:
    draft = (await solver.run(prompt)).output
    async with reviewer.run_stream(f"{prompt}\n\nDraft: {draft}") as review:
        return await review.get_output()
