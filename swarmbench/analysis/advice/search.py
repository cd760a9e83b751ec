"""A quick search for promising panels. It only proposes: whatever is chosen is scored again by the real vote."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from swarmbench.analysis.advice.findings import Candidate
from swarmbench.analysis.advice.halves import Half
from swarmbench.arrays import DECIMALS, NO_ANSWER, Floats, Ints
from swarmbench.measure.estimators import rounded

_WEIGHT_STEPS = 100  # weights are whole hundredths, so that ties are exact here and survive in a swarm file
_PRICE_BANDS = (0.25, 0.5, 0.75, 1.0)


class Rated(NamedTuple):
    """A candidate's means on the choosing half. They are flattered by the search, and never reported."""

    candidate: Candidate
    score: float
    cost: float


def rated(candidate: Candidate, score: float, cost: float) -> Rated:
    return Rated(candidate, rounded(score), rounded(cost))


def propose(half: Half) -> list[Rated]:
    """Propose the panels that no cheaper one matches, from the cheapest up."""
    front: list[Rated] = []
    for proposal in sorted(_proposals(half), key=lambda proposal: (proposal.cost, -proposal.score)):
        if not front or proposal.score > front[-1].score:
            front.append(proposal)
    return front


class GrowingVote:
    """A vote that members join one at a time. Trying one more costs a pass over the items, not a new tally."""

    def __init__(self, slots: Ints, scores: Floats, weights: Ints) -> None:
        self._slots, self._scores, self._weights = slots, scores, weights
        self._support = np.zeros(slots.shape, np.intp)
        self._items = np.arange(slots.shape[1])
        self._most, self._leaders, self._leaders_score = np.zeros((3, slots.shape[1]))

    def scores_with(self, seats: list[int]) -> Floats:
        """The vote's mean score if any one of these members joined it."""
        return np.array([np.mean(total / np.maximum(leaders, 1)) for _, leaders, total in map(self._with, seats)])

    def join(self, seat: int) -> None:
        self._most, self._leaders, self._leaders_score = self._with(seat)
        self._support[self._slots[seat], self._items] += self._ballot_weights(seat)

    def _ballot_weights(self, seat: int) -> Ints:
        weight: Ints = self._weights[seat] * (self._slots[seat] != NO_ANSWER)
        return weight

    def _with(self, seat: int) -> tuple[Floats, Floats, Floats]:
        """For each item: the most support, how many answers have it, and the sum of their scores."""
        weight = self._ballot_weights(seat)
        support = (self._support[self._slots[seat], self._items] + weight) * (weight > 0)
        leads, others_lead = (support >= self._most) & (weight > 0), support <= self._most
        return (
            np.maximum(support, self._most),
            self._leaders * others_lead + leads,
            self._leaders_score * others_lead + self._scores[seat] * leads,
        )


def answer_slots(half: Half) -> Ints:
    """Each answer, numbered within its item by the first member who gave it."""
    first = np.stack([(half.answers == answers).argmax(axis=0) for answers in half.answers])
    return np.where(half.answers == NO_ANSWER, NO_ANSWER, first)


def _proposals(half: Half) -> Iterator[Rated]:
    slots, costs, learnt = answer_slots(half), half.costs.mean(axis=1), half.learn_weights()
    equal = np.ones(len(half.ids), np.intp)
    unequal = np.array([round(learnt.get(name, 0) * _WEIGHT_STEPS) for name in half.ids])
    for weights in (equal, unequal):  # of two that tie, the plainer vote comes first and is kept
        for eligible in _voters_by_price(half, costs):
            for greedy in (False, True):
                for seats, score in _grow(GrowingVote(slots, half.scores, weights), eligible, greedy):
                    members = tuple(half.ids[seat] for seat in seats)
                    candidate = Candidate(members, "plurality")
                    if weights is unequal:
                        candidate = Candidate(members, "weighted", tuple((weights[seats] / _WEIGHT_STEPS).tolist()))
                    yield rated(candidate, score, costs[seats].sum())


def _voters_by_price(half: Half, costs: Floats) -> list[tuple[int, ...]]:
    """The voters up to each of a few prices, strongest first, so that cheap panels get a search of their own."""
    voters = [seat for seat in half.strongest_first() if half.ids[seat] in half.voters]
    caps = np.quantile(costs[voters], _PRICE_BANDS, method="higher")
    return list(dict.fromkeys(tuple(seat for seat in voters if costs[seat] <= cap) for cap in caps))


def _grow(vote: GrowingVote, eligible: tuple[int, ...], greedy: bool) -> Iterator[tuple[list[int], float]]:
    """Ever larger panels and their scores. The next to join is the strongest left or, if greedy, the most helpful."""
    waiting, joined = list(eligible), []
    while waiting:
        scores = vote.scores_with(waiting if greedy else waiting[:1]).round(DECIMALS)
        joined.append(waiting.pop(int(scores.argmax())))
        vote.join(joined[-1])
        if len(joined) > 1:
            yield list(joined), scores.max()
