"""What several plays of one item show."""

import numpy as np

from swarmbench.arrays import Floats, Mask


def all_pass(passes: Mask) -> Floats:
    """From items by repeats: for each j from 1 and each item, the chance that j of its repeats, drawn at random, pass.

    With c passes in k repeats that is C(c, j) / C(k, j), and its mean over items is pass^j.
    """
    repeats = passes.shape[1]
    drawn = np.arange(repeats)[:, None]
    return np.cumprod(np.maximum(passes.sum(axis=1) - drawn, 0) / (repeats - drawn), axis=0, dtype=np.float64)
