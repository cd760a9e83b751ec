"""A vote of n of one model's samples, for every n: its exact mean over all subsets. docs/statistics.md derives it."""

import math
from collections import Counter
from functools import lru_cache

import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes, Floats


def curve(ballots: Codes, marks: Floats) -> Floats:
    """[n, items], from [samples, items]. An answer earns the mean mark of the ballots for it."""
    samples, items = ballots.shape
    scores = np.zeros((items, samples))
    for item, (answers, earned) in enumerate(zip(ballots.T.tolist(), marks.T.tolist(), strict=True)):
        votes, totals = Counter(answers), dict.fromkeys(answers, 0.0)
        votes.pop(NO_ANSWER, None)
        for answer, mark in zip(answers, earned, strict=True):
            totals[answer] += mark
        for answer in (answer for answer in votes if totals[answer]):
            others = tuple(sorted(count for other, count in votes.items() if other != answer))
            scores[item] += totals[answer] / votes[answer] * _share_won(samples, votes[answer], others)
    return scores.T


@lru_cache(maxsize=1 << 14)
def _share_won(samples: int, own: int, others: tuple[int, ...]) -> Floats:
    """For each n: the chance that an answer with `own` ballots wins among n of them, with a tie shared out."""
    wins = np.zeros(samples + 1)
    for drawn in range(1, own + 1):
        rivals = [count for count in others if count >= drawn]
        harmless = samples - own - sum(rivals)
        # [rivals that tie, other ballots drawn]: the ways in which no rival gets more. No term is negative.
        ways = np.zeros((len(rivals) + 1, samples + 1 - drawn))
        ways[0, : harmless + 1] = [float(math.comb(harmless, taken)) for taken in range(harmless + 1)]
        for count in rivals:
            before, ways = ways, ways.copy()
            for taken in range(1, drawn):
                ways[:, taken:] += float(math.comb(count, taken)) * before[:, :-taken]
            ways[1:, drawn:] += float(math.comb(count, drawn)) * before[:-1, :-drawn]
        wins[drawn:] += float(math.comb(own, drawn)) * (ways / np.arange(1, len(ways) + 1)[:, None]).sum(axis=0)
    shares: Floats = wins[1:] / [float(math.comb(samples, n)) for n in range(1, samples + 1)]
    return shares
