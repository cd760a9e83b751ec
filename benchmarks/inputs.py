"""Inputs drawn afresh on every run, so that nothing can be tuned to them."""

import json
import os
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import yaml

import swarmbench

_random = np.random.default_rng()
_WORDS = ["river", "stone", "light", "seven", "under", "market", "green", "slowly", "table", "winter", "bread"]


def scaled(size: int) -> int:
    return max(round(size * float(os.environ.get("BENCHMARK_SCALE", 1))), 2)


def chosen(names: Collection[str]) -> Collection[str]:
    only = os.environ.get("BENCHMARK_ONLY")
    if only and only not in names:
        raise SystemExit(f"BENCHMARK_ONLY: this suite has no `{only}`; choose among {', '.join(names)}")
    return [only] if only else names


def position_in(prompt: str) -> int:
    """Which of `items` a prompt is about. The question follows any replies that are quoted."""
    return int(re.findall(r"(?m)^(\d+): which ", prompt)[-1])


def items(count: int) -> list[dict[str, object]]:
    words = _random.choice(_WORDS, (count, 24)).tolist()
    return [
        {
            "id": f"q{number}",
            "prompt": f"{number}: which {' '.join(drawn[:16])}?",
            "choices": [f"{drawn[16 + place]} {drawn[20 + place]} {place}" for place in range(4)],
            "answer": "ABCD"[_random.integers(4)],
            "topic": drawn[0],
        }
        for number, drawn in enumerate(words)
    ]


def split(folder: Path, entries: list[dict[str, object]]) -> Path:
    """A frozen split in block style, as people write it."""
    path = folder / f"split-{len(entries)}.yaml"
    content = {"name": "drawn", "origin": "generated", "scoring": "choice", "items": entries}
    path.write_text(yaml.dump(content, Dumper=yaml.CSafeDumper, sort_keys=False, width=200))
    swarmbench.freeze(path)
    return path


def right_answers(members: int, count: int) -> np.ndarray:
    """Members of unequal skill, on items of unequal difficulty."""
    return _random.normal(size=(members, count)) + _random.normal(size=count) + _random.random((members, 1)) > 0


def answers(folder: Path, entries: list[dict[str, object]], members: int) -> Path:
    gold = np.array(["ABCD".index(str(entry["answer"])) for entry in entries])
    right = right_answers(members, len(entries))
    letters = np.where(right, gold, (gold + _random.integers(1, 4, right.shape)) % 4)
    path = folder / f"answers-{len(entries)}.csv"
    with path.open("w") as file:
        file.write("item,member,answer\n")
        for member, row in enumerate(letters.tolist()):
            file.writelines(f"q{item},model-{member},{'ABCD'[letter]}\n" for item, letter in enumerate(row))
    return path


def json_lines(path: Path, entries: list[dict[str, object]]) -> Path:
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return path
