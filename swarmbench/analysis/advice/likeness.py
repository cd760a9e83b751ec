"""Near-duplicates: members that make the same mistakes. Agreement alone shows nothing, since good members agree."""

import numpy as np

from swarmbench.analysis.advice.halves import Half
from swarmbench.arrays import Mask
from swarmbench.measure.injection import strongest_first

# One model served by different hosts just passes these; different models seldom do.
_SAME_MISTAKES = 0.4
_LEAST_CORRELATION = 0.7
_FEWEST_MISTAKES = 10


def mistakes(half: Half, row: int, others: list[int]) -> tuple[Mask, Mask]:
    """[others, items]: where a member and another give the same wrong answer, and where either errs."""
    either_errs = (half.scores[others] < 1) | (half.scores[row] < 1)
    return either_errs & (half.answers[others] == half.answers[row]), either_errs


def near_duplicates(half: Half) -> list[tuple[str, str]]:
    """Each member that has one, with the stronger member that it is most like."""
    ranked = strongest_first(half.ids, half.scores)
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = np.atleast_2d(np.corrcoef(half.scores))  # NaN for a member whose score never varies
    pairs = []
    for place, row in enumerate(ranked[1:], 1):
        stronger = ranked[:place]
        same, either = (mask.sum(axis=1) for mask in mistakes(half, row, stronger))
        # Two weak members often fail alike by chance, so they must succeed alike too.
        in_step = (correlations[row, stronger] >= _LEAST_CORRELATION) | (same == either)
        shares = (in_step & (either >= _FEWEST_MISTAKES)) * same / np.maximum(either, 1)
        if shares.max() >= _SAME_MISTAKES:
            pairs.append((half.ids[row], half.ids[stronger[shares.argmax()]]))
    return pairs
