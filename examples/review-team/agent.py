"""What the team and the single agent share: one model, the writer's brief, and the task with its file."""

import json
import os
import sys
import urllib.request
from pathlib import Path

MODEL = "gpt-5.4-mini"
WRITER = "You are the writer. Work out what is asked from the file, and reply with the number alone."


def read_task() -> str:
    """The prompt comes on standard input, and the item's files are in the current folder."""
    return f"{sys.stdin.read()}\n\norders.csv:\n{Path('orders.csv').read_text()}"


def ask(system: str, prompt: str) -> str:
    messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
    request = urllib.request.Request(
        f"{os.environ['OPENAI_BASE_URL']}/chat/completions",
        json.dumps({"model": MODEL, "messages": messages}).encode(),
        {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}", "Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request, timeout=60) as response:
        return json.load(response)["choices"][0]["message"]["content"]
