"""Every command and the Python API, on small inputs, usual ones, and ten times those."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import swarmbench
from benchmarks import inputs, loopback
from benchmarks.timing import SWARMBENCH, Row, process, seconds
from swarmbench.protocols import PROTOCOLS

_AGENTS = """
def plain(prompt): return f"ANSWER: {'ABCD'[len(prompt) % 4]}", 0.5
async def waiting(prompt): return plain(prompt)
"""
_PROGRAM = """
import json, os, sys, urllib.request
def answer(prompt):
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": prompt}]}).encode()
    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]
if __name__ == "__main__":
    print(answer(sys.stdin.read()))
"""


def on_recorded_answers(folder: Path) -> Iterator[Row]:
    sizes = (3, 100), (12, 12_000), (12, 120_000)
    table: dict[str, list[str]] = defaultdict(list)
    for members, count in sizes:
        place = folder / str(count)
        place.mkdir()
        entries = inputs.items(count)
        split, answers = inputs.split(place, entries), inputs.answers(place, entries, members)
        (place / "notes.md").write_text("The panel scored 61.3% [57.5%, 65.0%] on these items.\n\n" * count)
        commands: dict[str, list[object]] = {
            "import": ["import", inputs.json_lines(place / "items.jsonl", entries), "-o", "imported"],
            "freeze": ["freeze", split],
            "generate": ["generate", "word-problems", "--items", min(count, 20_000) // 10, "-o", "fresh.yaml"],
            "run": ["run", split, "--answers", answers, "-o", "runs/a.json"],
            "run --reuse": ["run", "--reuse", "runs/a.json", "--protocol", "majority", "-o", "b.json"],
            "verify": ["verify", "runs/a.json"],
            **{f"report .{kind}": ["report", "runs/a.json", "-o", f"a.{kind}"] for kind in ("html", "md", "csv")},
            "compare": ["compare", "runs/a.json", "b.json"],
            "advise": ["advise", "runs/a.json"],
            "leaderboard": ["leaderboard", "runs", "-o", "site"],
            "lint": ["lint", "notes.md"],
        }
        for name, words in commands.items():
            table[name].append(str(process([SWARMBENCH, *words], place, runs=1)))
        with chdir(place):
            calls = {
                "swarmbench.run()": lambda split=split, answers=answers: swarmbench.run(split, answers=answers),
                "swarmbench.verify()": lambda: swarmbench.verify("b.json"),
            }
            for name, call in calls.items():
                table[name].append(f"{seconds(call, runs=1):.2f} s")
    yield "Members x items", *(f"{members} x {count:,}" for members, count in sizes)
    yield from ((f"`{name}`", *cells) for name, cells in table.items())


def by_protocol(folder: Path) -> Iterator[Row]:
    """Three members that answer at once, under the default faults."""
    (folder / "agents.py").write_text(_AGENTS)
    (folder / "program.py").write_text(_PROGRAM)
    hosted = [f"openai/{name}" for name in "mno"]
    swarms: dict[str, dict[str, object]] = {
        f"`{name}`, hosted": {"members": hosted, "protocol": name}
        for name, protocol in PROTOCOLS.items()
        if not (protocol.runs_elsewhere or protocol.needs_confidence)
    }
    for function in ("plain", "waiting"):
        swarms[f"`evidence`, {function} functions"] = {
            "members": [f"python/agents:{function}"] * 3,
            "protocol": "evidence",
        }
    for label, program in (
        ("command", {"command": [sys.executable, "program.py"]}),
        ("entry point", {"command": "program:answer"}),
    ):
        swarms[f"`external`, {label}"] = {"members": hosted, "protocol": {"name": "external", **program}}
    splits = [inputs.split(folder, inputs.items(count)) for count in (50, 500, 5000)]
    yield "Items: run, then verify", "50", "500", "5,000"
    with loopback.serving() as url:
        for label, swarm in swarms.items():
            (folder / "swarm.yaml").write_text(json.dumps(swarm))
            # A command's time is nearly all its own start-up, which is the same at any size.
            timed = splits[:2] if "command" in label else splits
            yield label, *(_run_and_verify(folder, split, url) for split in timed), *["not run"] * (3 - len(timed))


def _run_and_verify(folder: Path, split: Path, url: str) -> str:
    run = [SWARMBENCH, "run", split, "--swarm", "swarm.yaml", "-o", "a.json", "--force"]
    ran, verified = (
        process(words, folder, 1, {"OPENAI_BASE_URL": url}) for words in (run, [SWARMBENCH, "verify", "a.json"])
    )
    return f"{ran.seconds:.2f} s, {verified.seconds:.2f} s"
