"""Wall time when a few calls are very slow, beside the ideal schedule of the same calls.

Three members share one loopback server, under the default faults. A call takes 0.1 s, but one in a hundred takes
10 s. A hash of its model and prompt decides which, so it is as slow whoever makes it, and whenever.

The ideal is simulated from the calls that the server saw in that very run. There are so many slots, and no overhead.
A call is ready once those that it depends on are done, and a free slot takes the ready call of the earliest item.
It cannot foresee which calls are slow, so a lucky run can beat it. Each reply holds a tag, and a call depends on
those whose tags its prompt quotes. `pool`'s calibration items come first, and its routes on the measured items wait
for all its routes on those.

Inspect AI is given the debate's calls, with the same prompts and dependencies: see inspect_replay.py.
Both tools are timed once, as whole processes.
"""

import asyncio
import csv
import hashlib
import heapq
import json
import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import inputs, loopback
from benchmarks.timing import PEERS, SWARMBENCH, Row, process

_USUAL_SECONDS, _SLOW_SECONDS = 0.1, 10.0
_SLOTS = 16, 128
_ROUTES = [{"id": f"way{number}", "approach": f"Take way{number}."} for number in range(4)]
# Items for about 2,400 calls in the debate, and 1,200 in each of the others.
_RUNS = {
    "vote": (400, {"name": "plurality"}),
    "debate": (185, {"name": "debate", "rounds": 3}),
    "judge": (260, {"name": "judge"}),
    "hypotheses": (170, {"name": "hypotheses"}),
    "pool": (110, {"name": "pool", "routes": _ROUTES}),
    "handoff": (180, {"name": "handoff"}),
}


class Call(NamedTuple):
    model: str
    prompt: str
    item: int
    seconds: float
    tag: str  # what shows that a later prompt quotes its reply
    is_route: bool


class _Members:
    """The server's side of a run."""

    def __init__(self) -> None:
        self.calls: list[Call] = []  # in order of arrival
        self.under_way = self.most_at_once = 0

    async def respond(self, body: bytes) -> str:
        model, prompt = loopback.model_and_prompt(body)
        dice = random.Random(hashlib.sha256(f"{model} {prompt}".encode()).digest())
        seconds = _SLOW_SECONDS if dice.random() < 0.01 else _USUAL_SECONDS
        tag, letter = f"note-{dice.getrandbits(48):012x}", dice.choice("ABCD")
        reply = f"FOR: {tag} fits.\nANSWER: {letter}"
        if route := re.search(r"Take (way\d)", prompt):  # a pool quotes only the route, answer and confidence
            confidence = f"0.{dice.randrange(10, 100)}"
            tag, reply = f"{route[1]}: {letter} ({confidence})", f"CONFIDENCE: {confidence}\nANSWER: {letter}"
        elif (transfers := re.findall(r"transfer_to_\w+", prompt)) and dice.random() < 0.6:
            reply = f"{dice.choice(transfers)} See {tag}."
        self.calls.append(Call(model, prompt, inputs.position_in(prompt), seconds, tag, bool(route)))
        self.under_way += 1
        self.most_at_once = max(self.most_at_once, self.under_way)
        await asyncio.sleep(seconds)
        self.under_way -= 1
        return reply


def by_protocol(folder: Path) -> Iterator[Row]:
    yield "Work", "At once", "Calls (slow ones)", "Time", "The ideal", ""
    members = [{"id": name, "model": f"openai/{name}"} for name in "mno"]
    for name in inputs.chosen(_RUNS):
        count, protocol = _RUNS[name]
        entries = inputs.items(inputs.scaled(count))
        (folder / "swarm.yaml").write_text(json.dumps({"members": members, "protocol": protocol}))
        run = [SWARMBENCH, "run", inputs.split(folder, entries), "--swarm", "swarm.yaml", "-o", "a.json", "--force"]
        for slots in _SLOTS:
            calls, seconds = _time([*run, "--concurrency", slots], folder, slots)
            yield _row(name, slots, calls, seconds, _held_out(folder, entries))
            if name == "debate":
                yield _row("debate, by Inspect AI", slots, calls, _time_inspect(calls, folder, slots), ())


def _time(command: list[object], folder: Path, slots: int) -> tuple[list[Call], float]:
    members = _Members()
    with loopback.answering(members.respond) as url:
        env = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "EMPTY", "XDG_DATA_HOME": str(folder), "INSPECT_TELEMETRY": ""}
        seconds = process(command, folder, 1, env).seconds
    if members.most_at_once > slots:
        raise SystemExit(f"{command[0]} had {members.most_at_once} calls under way, and was allowed {slots}")
    return members.calls, seconds


def _time_inspect(calls: list[Call], folder: Path, slots: int) -> float:
    script = [{**call._asdict(), "after": after} for call, after in zip(calls, _quoted(calls), strict=True)]
    (folder / "calls.json").write_text(json.dumps(script))
    command = [PEERS / "inspect/bin/python", "-P", Path(__file__).with_name("inspect_replay.py"), "calls.json", slots]
    made, seconds = _time(command, folder, slots)
    if sorted(made) != sorted(calls):
        raise SystemExit(f"Inspect's {len(made):,} calls are not the debate's {len(calls):,}")
    return seconds


def _held_out(folder: Path, entries: list[dict[str, object]]) -> set[int]:
    """The calibration items, which a report leaves out."""
    process([SWARMBENCH, "report", "a.json", "-o", "a.csv"], folder, 1)
    with (folder / "a.csv").open(encoding="utf-8-sig") as table:
        measured = {row["item"] for row in csv.DictReader(table)}
    (folder / "a.csv").unlink()
    return {position for position, entry in enumerate(entries) if entry["id"] not in measured}


def _quoted(calls: list[Call]) -> list[list[int]]:
    """For each call, the earlier ones that it quotes."""
    tags: dict[int, dict[str, int]] = defaultdict(dict)
    quoted = []
    for number, call in enumerate(calls):
        quoted.append([earlier for tag, earlier in tags[call.item].items() if tag in call.prompt])
        tags[call.item].setdefault(call.tag, number)
    return quoted


def _ideal_seconds(calls: list[Call], slots: int, held_out: Collection[int]) -> float:
    calibration = {number for number, call in enumerate(calls) if call.is_route and call.item in held_out}
    waiting = {
        number: set(quoted) | (calibration if call.is_route and call.item not in held_out else set())
        for number, (call, quoted) in enumerate(zip(calls, _quoted(calls), strict=True))
    }
    in_order = sorted(
        waiting, key=lambda number: (bool(calibration) and calls[number].item not in held_out, calls[number].item)
    )
    now, done = 0.0, set[int]()
    running: list[tuple[float, int]] = []
    while in_order or running:
        for number in [number for number in in_order if waiting[number] <= done][: slots - len(running)]:
            in_order.remove(number)
            heapq.heappush(running, (round(now + calls[number].seconds, 6), number))
        now = running[0][0]
        while running and running[0][0] == now:
            done.add(heapq.heappop(running)[1])
    return now


def _row(work: str, slots: int, calls: list[Call], seconds: float, held_out: Collection[int]) -> Row:
    ideal, slow = _ideal_seconds(calls, slots, held_out), sum(call.seconds == _SLOW_SECONDS for call in calls)
    ratio = f"{seconds / ideal:.2f} times as long"
    return work, str(slots), f"{len(calls):,} ({slow})", f"{seconds:.1f} s", f"{ideal:.1f} s", ratio
