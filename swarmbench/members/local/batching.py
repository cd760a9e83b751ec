"""Grouping questions of like length, and padding them into rectangles."""

from collections.abc import Iterator, Mapping, Sequence

import torch

from swarmbench.members.local.model import Model
from swarmbench.members.local.prompts import Tokens


def batches(sizes: Mapping[int, int], budget: int) -> Iterator[list[int]]:
    """The keys of `sizes`, in batches whose count times largest size is within budget, or else alone.

    The largest come first, so that a run with too little memory stops at once.
    """
    order = sorted(sizes, key=sizes.__getitem__, reverse=True)
    start = 0
    while start < len(order):
        count = max(1, budget // sizes[order[start]])
        yield order[start : start + count]
        start += count


def padded(model: Model, rows: Sequence[Tokens], *, left: bool = False) -> dict[str, torch.Tensor]:
    width = max(map(len, rows))

    def pad(row: Tokens) -> Tokens:
        filler = (0,) * (width - len(row))
        return filler + row if left else row + filler

    return {
        "input_ids": model.tensor([pad(row) for row in rows]),
        "attention_mask": model.tensor([pad((1,) * len(row)) for row in rows]),
    }
