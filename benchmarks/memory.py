"""Peak memory of `run` and `verify` with long replies, and with many members. Each is timed once.

A long reply is a stretch of one ring of text, and then a line with its answer. The ring holds distinct real replies,
once each and shuffled, or else generated prose. Each sheet reads on round the ring from a place of its own, and those
places are evenly spaced. So a passage recurs about one ring later, both in a sheet and in the order of arrival.
Only a compressor whose window is as long as the ring gains by that, or one that spans the seam between two sheets.
"""

import json
import os
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase

from benchmarks import inputs, loopback
from benchmarks.timing import SWARMBENCH, Row, process

_MB = 1_000_000
_MEMBERS = "mno"
_LEAST_RING = 5 * _MB
# The reader stops where a model goes on to a question of its own, which would spare it the rest of a long reply.
_NEXT_QUESTION = re.compile(r"(?mi)^\W*(question|problem|q)\W{0,2}\d*\s*:")
# Megabytes of replies, the least and most kilobytes in one, and rounds.
_RUNS = {
    "vote": (200, (5, 30), 1),
    "debate": (200, (5, 30), 2),
    "recorded": (200, (5, 30), 1),
    "large-vote": (2000, (30, 30), 1),
}


class _Replies:
    """Every reply of one run. The same sizes give the same texts."""

    def __init__(self, ring: bytes, items: int, kilobytes: tuple[int, int], rounds: int) -> None:
        self._ring, self._asked, self.bytes_given = ring, Counter[tuple[str, int]](), 0
        sheets, dice = [(member, step) for step in range(rounds) for member in _MEMBERS], random.Random(items)
        self._edges = {
            sheet: list(
                accumulate(
                    (dice.randint(kilobytes[0] * 1000, kilobytes[1] * 1000) for _ in range(items)),
                    initial=place * len(ring) // len(sheets),
                )
            )
            for place, sheet in enumerate(sheets)
        }

    def next(self, member: str, item: int) -> str:
        start, end = self._edges[member, self._asked[member, item]][item : item + 2]
        self._asked[member, item] += 1
        offset, size = start % len(self._ring), end - start
        stretch = self._ring[offset : offset + size]
        stretch += self._ring[: size - len(stretch)]
        self.bytes_given += size
        return f"{stretch.decode(errors='ignore')}\n\nANSWER: {'ABCD'[size % 4]}"

    async def respond(self, body: bytes) -> str:
        model, prompt = loopback.model_and_prompt(body)
        return self.next(model, inputs.position_in(prompt))


def long_replies(folder: Path) -> Iterator[Row]:
    real = os.environ.get("BENCHMARK_REPLIES")
    ring = _real_replies(Path(real)) if real else _generated_prose()
    source = f"{'real replies' if real else 'generated prose'}, in a ring of {len(ring) / _MB:.0f} MB"
    yield "Work", "Replies", "Made from", "`run`", "`verify`", "Artefact"
    for name in inputs.chosen(_RUNS):
        megabytes, kilobytes, rounds = _RUNS[name]
        count = inputs.scaled(megabytes * 2000 // (sum(kilobytes) * len(_MEMBERS) * rounds))
        entries, replies = inputs.items(count), _Replies(ring, count, kilobytes, rounds)
        options = _recorded(folder, entries, replies) if name == "recorded" else _hosted(folder, rounds)
        with loopback.answering(replies.respond) as url:
            figures = _run_and_verify(folder, [inputs.split(folder, entries), *options], {"OPENAI_BASE_URL": url})
        yield name, f"{count * len(_MEMBERS) * rounds:,}, {replies.bytes_given / _MB:,.0f} MB", source, *figures


def many_members(folder: Path) -> Iterator[Row]:
    members, entries = inputs.scaled(300), inputs.items(100)
    arguments = [inputs.split(folder, entries), "--answers", inputs.answers(folder, entries, members)]
    yield "Members x items", "`run`", "`verify`", "Artefact"
    yield f"{members} x {len(entries)}", *_run_and_verify(folder, arguments, {})


def _hosted(folder: Path, rounds: int) -> list[object]:
    """The debate has no faults, whose calls would add to its size."""
    debate = {"protocol": {"name": "debate", "rounds": rounds}, "faults": []} if rounds > 1 else {}
    (folder / "swarm.yaml").write_text(json.dumps({"members": [f"openai/{name}" for name in _MEMBERS], **debate}))
    return ["--swarm", folder / "swarm.yaml"]


def _recorded(folder: Path, entries: list[dict[str, object]], replies: _Replies) -> list[object]:
    with (folder / "answers.jsonl").open("w") as file:
        for position, entry in enumerate(entries):
            for member in _MEMBERS:
                row = {"item": entry["id"], "member": member, "text": replies.next(member, position)}
                print(json.dumps(row), file=file)
    return ["--answers", folder / "answers.jsonl"]


def _run_and_verify(folder: Path, arguments: list[object], env: dict[str, str]) -> Row:
    with tempfile.TemporaryDirectory(dir=folder) as name:
        place = Path(name)
        ran = process([SWARMBENCH, "run", *arguments], place, 1, env)
        (artefact,) = place.iterdir()
        verified = process([SWARMBENCH, "verify", artefact], place, 1)
        size = artefact.stat().st_size
    return str(ran), str(verified), f"{size / _MB:,.1f} MB" if size >= _MB else f"{size / 1000:.0f} KB"


def _real_replies(folder: Path) -> bytes:
    rows = (json.loads(line) for path in folder.rglob("*.jsonl") for line in path.read_bytes().splitlines() if line)
    distinct = {row["text"] for row in rows if isinstance(row.get("text"), str)}
    texts = [text for text in distinct if not _NEXT_QUESTION.search(text)]
    random.shuffle(texts)
    ring = "\n\n".join(texts).encode(errors="ignore")
    if len(ring) < _LEAST_RING:
        raise SystemExit(
            f"{folder}: its JSON Lines files hold {len(ring) / _MB:.1f} MB of distinct `text`; "
            f"with under {_LEAST_RING // _MB} MB, repeats would flatter compression"
        )
    return ring


def _generated_prose() -> bytes:
    """Sentences of made-up words, whose frequencies follow Zipf's law."""
    ranks = range(1, 20_001)
    words = ["".join(random.choices(ascii_lowercase, k=1 + rank.bit_length() // 2)) for rank in ranks]
    weights = list(accumulate(1 / rank for rank in ranks))
    sentences = (random.choices(words, cum_weights=weights, k=random.randint(5, 25)) for _ in range(150_000))
    return "".join(" ".join(each).capitalize() + random.choice([". ", ". ", ".\n\n"]) for each in sentences).encode()
