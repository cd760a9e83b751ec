"""An Anthropic SDK program: a solver with a tool, and a reviewer whose reply is streamed."""

import math
import sys

from anthropic import Anthropic, beta_tool

SETTINGS = {"model": "claude-haiku-4-5", "max_tokens": 2000}


@beta_tool
def multiply(factors: list[float]) -> str:
    """Multiply numbers exactly."""
    return str(math.prod(factors))


client, question = Anthropic(), sys.stdin.read()
solved = client.beta.messages.tool_runner(
    system="You are the solver. Work step by step, and use the tool for every product.",
    messages=[{"role": "user", "content": question}],
    tools=[multiply],
    **SETTINGS,
).until_done()
draft = "".join(block.text for block in solved.content if block.type == "text")
with client.messages.stream(
    system="You are the reviewer. Check the draft, and give the final answer.",
    messages=[{"role": "user", "content": f"{question}\n\nDraft: {draft}"}],
    **SETTINGS,
) as review:
    print("".join(review.text_stream))
