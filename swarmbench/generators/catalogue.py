"""The generators by name, and writing what they make."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.generators import incidents, word_problems
from swarmbench.generators.randomness import SeededRandom
from swarmbench.plan.split import Item, Split
from swarmbench.plan.split_file import to_yaml
from swarmbench.reading import Scoring
from swarmbench.schema import SAFE_INTEGER

BUNDLED_SEED = 1
MAX_ITEMS = 20_000


class _Generator(NamedTuple):
    draw: Callable[[SeededRandom, int], Item]  # an item for a position, counted from 0
    scoring: Scoring
    bundled_size: int


_GENERATORS = {
    "word-problems": _Generator(word_problems.draw, "number", 1000),
    "incidents": _Generator(incidents.draw, "choice", 500),
}


def generate(kind: str, seed: int | None = None, size: int | None = None) -> Split:
    """Generate a split of distinct items. Only the bundled one has no seed in its name."""
    if kind not in _GENERATORS:
        raise InputError(f"{kind}: cannot be generated; use one of {', '.join(_GENERATORS)}")
    draw, scoring, bundled_size = _GENERATORS[kind]
    seed = BUNDLED_SEED if seed is None else seed
    size = bundled_size if size is None else size
    if not 0 <= seed <= SAFE_INTEGER:
        raise InputError(f"--seed {seed}: is out of range; give a number from 0 to 2^53 - 1")
    if not 1 <= size <= MAX_ITEMS:
        raise InputError(f"--items {size}: is out of range; give a number from 1 to {MAX_ITEMS}")
    random = SeededRandom(kind, seed)
    by_prompt: dict[str | None, Item] = {}
    while len(by_prompt) < size:
        item = draw(random, len(by_prompt))
        by_prompt.setdefault(item.prompt, item)
    name = kind if (seed, size) == (BUNDLED_SEED, bundled_size) else f"{kind}-seed-{seed}"
    return Split(name, "generated", scoring, list(by_prompt.values()))


def write(split: Split, path: Path) -> None:
    """Write a split to a new file, and never over an old one."""
    if path.exists() or not files.create(path, to_yaml(split).encode()):
        raise InputError(f"{path}: exists already; remove it, or write to another file")
