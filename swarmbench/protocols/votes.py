"""Votes over the members' solo answers. They cost no further call."""

from typing import ClassVar

import numpy as np

from swarmbench.arrays import NO_ANSWER
from swarmbench.protocols.panel import Panel
from swarmbench.protocols.protocol import Decision, Measure, Protocol
from swarmbench.protocols.tally import tally


class Plurality(Protocol, frozen=True, tag="plurality"):
    """The answer that most members give."""

    def decide(self, panel: Panel) -> Decision:
        ballots = panel.solo().answers
        return Decision(tally(ballots).leaders(), ballots)


class Weighted(Protocol, frozen=True, tag="weighted"):
    """The answer with the most weight behind it."""

    def decide(self, panel: Panel) -> Decision:
        ballots, weights = panel.solo().answers, panel.seats.weights
        # A power of two scales exactly, so that ties survive and the weights' unit does not matter.
        scaled = np.ldexp(weights, -np.frexp(weights.max())[1])
        return Decision(tally(ballots, scaled[:, None]).leaders(), ballots)


class Majority(Protocol, frozen=True, tag="majority"):
    """The answer of more than half of the whole panel, silent members included."""

    def decide(self, panel: Panel) -> Decision:
        ballots = panel.solo().answers
        return Decision(tally(ballots).reaching(panel.size // 2 + 1), ballots)


class Unanimous(Protocol, frozen=True, tag="unanimous"):
    """The answer of the whole panel, silent members included."""

    def decide(self, panel: Panel) -> Decision:
        ballots = panel.solo().answers
        return Decision(tally(ballots).reaching(panel.size), ballots)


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
            "strongest_signal": Measure(signals.max(axis=0), is_share=True),
        }
        return Decision(counted.leaders(), ballots, measures)
