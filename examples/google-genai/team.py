"""A google-genai program: a solver with a tool, and a reviewer whose reply is streamed."""

import math
import sys

from google import genai

MODEL = "gemini-3.5-flash"


def multiply(factors: list[float]) -> float:
    """Multiply numbers exactly."""
    return float(math.prod(factors))


client, question = genai.Client(), sys.stdin.read()
solver = {
    "system_instruction": "You are the solver. Work step by step, and use the tool for every product.",
    "tools": [multiply],
}
draft = client.chats.create(model=MODEL, config=solver).send_message(question).text
review = client.models.generate_content_stream(
    model=MODEL,
    contents=f"{question}\n\nDraft: {draft}",
    config={"system_instruction": "You are the reviewer. Check the draft, and give the final answer."},
)
print("".join(chunk.text or "" for chunk in review))
