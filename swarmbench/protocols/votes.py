"""Votes over the members' solo answers. They cost no further call."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import ClassVar, Literal

import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes, Floats
from swarmbench.protocols.poll import Decisions, Measure, Poll, Vote
from swarmbench.protocols.protocol import HeldOut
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


def vote(rule: Rule, answers: Sequence[str | None], weights: Sequence[float]) -> list[str]:
    """The winners of a vote on one item. There is an answer, or None, for every member of the swarm."""
    distinct = [answer for answer in dict.fromkeys(answers) if answer is not None]
    ballots = tuple(NO_ANSWER if answer is None else distinct.index(answer) for answer in answers)
    return [distinct[code] for code in _winners(rule, ballots, tuple(weights))]


@lru_cache(maxsize=1 << 12)  # few patterns of agreement occur, and array code is slow on a single item
def _winners(rule: Rule, ballots: tuple[int, ...], weights: tuple[float, ...]) -> list[int]:
    winners = RULES[rule](np.array(ballots, np.int32)[:, None], np.array(weights, float))
    return [code for code in winners[:, 0].tolist() if code != NO_ANSWER]


def _decide(rule: Rule, poll: Poll, learnt: Mapping[str, float]) -> Decisions:
    ballots, voters = poll.ballots(), poll.voters
    weights = np.array([learnt.get(name, given) for name, given in zip(voters.ids, voters.weights, strict=True)])
    return Decisions(RULES[rule](ballots, weights), ballots)


class Plurality(Vote, frozen=True, tag="plurality"):
    """The answer that most members give."""

    def decide(self, poll: Poll, learnt: Mapping[str, float]) -> Decisions:
        return _decide("plurality", poll, learnt)


class Majority(Vote, frozen=True, tag="majority"):
    """The answer of more than half of the whole swarm, silent members included."""

    def decide(self, poll: Poll, learnt: Mapping[str, float]) -> Decisions:
        return _decide("majority", poll, learnt)


class Unanimous(Vote, frozen=True, tag="unanimous"):
    """The answer of the whole swarm, silent members included."""

    def decide(self, poll: Poll, learnt: Mapping[str, float]) -> Decisions:
        return _decide("unanimous", poll, learnt)


class Weighted(Vote, frozen=True, tag="weighted"):
    """The answer with the most weight behind it. Weights are given, or learnt on a `calibration` share."""

    calibration: HeldOut = 0.0

    def decide(self, poll: Poll, learnt: Mapping[str, float]) -> Decisions:
        return _decide("weighted", poll, learnt)

    def learn(self, poll: Poll, mark: Callable[[Codes], Floats]) -> dict[str, float]:
        """Each member's log-likelihood ratio: the best weights for members whose errors are independent."""
        ballots = poll.ballots()
        scores, answered = mark(ballots), ballots != NO_ANSWER
        accuracy = (scores.sum(axis=1) + 1) / (answered.sum(axis=1) + 2)
        wrong = np.where(scores < 1, ballots, NO_ANSWER)
        support, erring = tally(wrong).support, (wrong != NO_ANSWER).sum(axis=0)
        # How often two wrong answers coincide says among how many answers errors are spread.
        coincide = ((support * (support - 1)).sum() + 1) / ((erring * (erring - 1)).sum() + 1)
        ratios = accuracy / (1 - accuracy) / coincide
        return {
            name: max(math.log(ratio), _LEAST_LEARNT_WEIGHT)
            for name, ratio in zip(poll.voters.ids, ratios, strict=True)
        }


class FirstAgreed(Vote, frozen=True, tag="first-agreed"):
    """Ask in the order of the swarm file until two members agree."""

    def decide(self, poll: Poll, learnt: Mapping[str, float]) -> Decisions:
        ballots = np.full((poll.size, poll.items), NO_ANSWER, np.int32)
        agreed = np.full(poll.items, NO_ANSWER, np.int32)
        for seat in poll.voters.listed:
            answers = poll.ask(seat, agreed == NO_ANSWER, in_turn=seat not in poll.voters.listed[:2])
            agreed = np.where((answers != NO_ANSWER) & (ballots == answers).any(axis=0), answers, agreed)
            ballots[seat] = answers
        return Decisions(agreed[None], ballots)


class EvidenceVote(Vote, frozen=True, tag="evidence"):
    """The answer whose members' confidences have the greatest sum."""

    needs_confidence: ClassVar[bool] = True

    def decide(self, poll: Poll, learnt: Mapping[str, float]) -> Decisions:
        ballots = poll.ballots()
        signals = np.where(ballots == NO_ANSWER, 0.0, poll.confidence)
        counted = tally(ballots, signals)
        measures = {
            "winning_evidence": Measure(counted.most()),
            "strongest_signal": Measure(signals.max(axis=0), "share"),
        }
        return Decisions(counted.leaders(), ballots, measures=measures)


class BestOf(Vote, frozen=True, tag="best-of"):
    """The answer with the highest rating or, where none is rated, the highest confidence."""

    needs_confidence: ClassVar[bool] = True

    def decide(self, poll: Poll, learnt: Mapping[str, float]) -> Decisions:
        ballots, ratings = poll.ballots(), poll.voters.rating
        # Only a faulted member has an answer with no rating, and it is taken to be the most persuasive.
        signals = poll.confidence if np.isnan(ratings).all() else np.where(np.isnan(ratings), np.inf, ratings)
        signals = np.where(ballots == NO_ANSWER, -np.inf, signals)
        picked = signals == signals.max(axis=0)
        return Decisions(tally(np.where(picked, ballots, NO_ANSWER)).answers, ballots, picked=picked)
