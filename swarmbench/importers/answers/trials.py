"""Trials: their order, how many of each item the members have, and what they score."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from swarmbench.importers.headings import listed
from swarmbench.measure.figures import counted, percent
from swarmbench.measure.repeats import all_pass

_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")


@lru_cache(maxsize=1 << 12)
def label(cell: str) -> str:
    """Of a trial, a sample or a task. pandas may write whole numbers as 1.0, 2.0 and so on."""
    return found[1] if (found := _WHOLE_NUMBER.fullmatch(cell := cell.strip())) else cell


@lru_cache(maxsize=1 << 12)
def natural_order(name: str) -> tuple[str, ...]:
    """A key under which `run-9` comes before `run-10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def trial_figures(scores: Sequence[float | None], trials: int) -> list[str]:
    """A member's score and, with several trials of each item in a row, pass^1 and on. No score counts as 0."""
    marks = np.array([score or 0.0 for score in scores]).reshape(-1, trials)
    score = f"{percent(marks.mean())} on {counted(len(marks), 'item')}"
    if trials == 1:
        return [score]
    passes = (f"pass^{k} {chance:.3f}" for k, chance in enumerate(all_pass(marks == 1).mean(axis=1), 1))
    return [f"{score} x {trials:,} trials", ", ".join(passes)]


def who_has_how_many(counts: Mapping[str, Sequence[int]], items: Sequence[str]) -> str:
    """`counts` are each member's trials of each item. An item of which it has none is another problem."""
    alike = defaultdict(list)
    for member, numbers in counts.items():
        fewest, most = min(filter(None, numbers)), max(numbers)
        said = counted(fewest, "trial")
        if fewest < most:
            said += f" of item `{items[numbers.index(fewest)]}` but {most:,} of `{items[numbers.index(most)]}`"
        alike[fewest, said].append(member)
    groups = [f"{listed(who, 3)} {'have' if who[1:] else 'has'} {said}" for (_, said), who in sorted(alike.items())]
    return ", and ".join(groups[:4]) + ", among others" * (len(groups) > 4)
