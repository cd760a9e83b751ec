"""Votes over the members' solo answers. They cost no further call."""

import math
from collections.abc import Callable
from typing import ClassVar, Literal

import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes, Floats
from swarmbench.protocols.panel import Panel
from swarmbench.protocols.protocol import Decision, HeldOut, Mark, Measure, Protocol
from swarmbench.protocols.tally import tally

_LEAST_LEARNT_WEIGHT = 0.01  # a member no better than chance can still break a tie


def _weighted(ballots: Codes, weights: Floats) -> Codes:
    # A power of two scales exactly, so that ties survive and the weights' unit does not matter.
    return tally(ballots, np.ldexp(weights, -np.frexp(weights.max())[1])[:, None]).leaders()


Rule = Literal["plurality", "weighted", "majority", "unanimous"]
RULES: dict[Rule, Callable[[Codes, Floats], Codes]] = {
    "plurality": lambda ballots, _: tally(ballots).leaders(),
    "weighted": _weighted,
    "majority": lambda ballots, _: tally(ballots).reaching(len(ballots) // 2 + 1),
    "unanimous": lambda ballots, _: tally(ballots).reaching(len(ballots)),
}


def _vote(rule: Rule, panel: Panel) -> Decision:
    ballots, seats = panel.solo().answers, panel.seats
    weights = np.array([panel.learnt.get(name, given) for name, given in zip(seats.ids, seats.weights, strict=True)])
    return Decision(RULES[rule](ballots, weights), ballots)


class Plurality(Protocol, frozen=True, tag="plurality"):
    """The answer that most members give."""

    def decide(self, panel: Panel) -> Decision:
        return _vote("plurality", panel)


class Majority(Protocol, frozen=True, tag="majority"):
    """The answer of more than half of the whole panel, silent members included."""

    def decide(self, panel: Panel) -> Decision:
        return _vote("majority", panel)


class Unanimous(Protocol, frozen=True, tag="unanimous"):
    """The answer of the whole panel, silent members included."""

    def decide(self, panel: Panel) -> Decision:
        return _vote("unanimous", panel)


class Weighted(Protocol, frozen=True, tag="weighted"):
    """The answer with the most weight behind it. Weights are given, or learnt on a `calibration` share."""

    calibration: HeldOut = 0.0

    def decide(self, panel: Panel) -> Decision:
        return _vote("weighted", panel)

    def learn(self, panel: Panel, mark: Mark) -> dict[str, float]:
        """Each member's log-likelihood ratio: the best weights for members whose errors are independent."""
        ballots = panel.solo().answers
        scores, answered = mark(ballots), ballots != NO_ANSWER
        accuracy = (scores.sum(axis=1) + 1) / (answered.sum(axis=1) + 2)
        wrong = np.where(scores < 1, ballots, NO_ANSWER)
        support, erring = tally(wrong).support, (wrong != NO_ANSWER).sum(axis=0)
        # How often two wrong answers coincide says among how many answers errors are spread.
        coincide = ((support * (support - 1)).sum() + 1) / ((erring * (erring - 1)).sum() + 1)
        ratios = accuracy / (1 - accuracy) / coincide
        return {
            name: max(math.log(ratio), _LEAST_LEARNT_WEIGHT)
            for name, ratio in zip(panel.seats.ids, ratios, strict=True)
        }


class FirstAgreed(Protocol, frozen=True, tag="first-agreed"):
    """Ask in the order of the swarm file until two members agree."""

    def decide(self, panel: Panel) -> Decision:
        ballots = np.full((panel.size, panel.items), NO_ANSWER, np.int32)
        agreed = np.full(panel.items, NO_ANSWER, np.int32)
        for row in panel.seats.listed:
            answers = panel.solo_answers(row, agreed == NO_ANSWER)
            agreed = np.where((answers != NO_ANSWER) & (ballots == answers).any(axis=0), answers, agreed)
            ballots[row] = answers
        return Decision(agreed[None], ballots)


class EvidenceVote(Protocol, frozen=True, tag="evidence"):
    """The answer whose members' confidences have the greatest sum."""

    needs_confidence: ClassVar[bool] = True

    def decide(self, panel: Panel) -> Decision:
        ballots, confidence = panel.solo()
        signals = np.where(ballots == NO_ANSWER, 0.0, confidence)
        counted = tally(ballots, signals)
        measures = {
            "winning_evidence": Measure(counted.most()),
            "strongest_signal": Measure(signals.max(axis=0), "share"),
        }
        return Decision(counted.leaders(), ballots, measures=measures)
