"""What several repeats of each item show."""

import math

import numpy as np

from swarmbench.arrays import Floats, Mask


def all_pass(passes: Mask) -> Floats:
    """[j, items], from [items, repeats]: the chance that j of an item's repeats all pass."""
    repeats = passes.shape[1]
    by_count = [
        [math.comb(count, j) / math.comb(repeats, j) for count in range(repeats + 1)] for j in range(1, repeats + 1)
    ]
    chances: Floats = np.array(by_count)[:, passes.sum(axis=1)]
    return chances
