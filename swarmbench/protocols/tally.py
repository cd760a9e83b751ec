"""Counting ballots. Every array is [members, items]."""

from typing import NamedTuple

import numpy as np

from swarmbench.arrays import DECIMALS, NO_ANSWER, Codes, Floats


class Tally(NamedTuple):
    """Each distinct answer's support, held in the seat of the first member who gave it."""

    answers: Codes  # NO_ANSWER in every other seat
    support: Floats

    def most(self) -> Floats:
        most: Floats = self.support.max(axis=0)
        return most

    def leaders(self) -> Codes:
        return np.where(self.support == self.most(), self.answers, NO_ANSWER)

    def reaching(self, support: float) -> Codes:
        return np.where(self.support >= support, self.answers, NO_ANSWER)


def tally(ballots: Codes, weights: Floats | None = None) -> Tally:
    members, items = ballots.shape
    # Counting down from the last seat leaves each ballot marked with the first seat that matches it.
    distance = np.zeros(ballots.shape, np.uint16)
    for seat in range(members):
        np.maximum(distance[seat:], (ballots[seat:] == ballots[seat]) * np.uint16(members - seat), out=distance[seat:])
    cells = (members - distance).astype(np.intp) * items + np.arange(items)
    cast = ballots != NO_ANSWER
    each = cast if weights is None else np.where(cast, weights, 0.0)
    support = np.bincount(cells.ravel(), each.ravel(), ballots.size).reshape(ballots.shape).astype(float, copy=False)
    first = cast & (distance == np.arange(members, 0, -1)[:, None])
    return Tally(np.where(first, ballots, NO_ANSWER), support if weights is None else support.round(DECIMALS))
