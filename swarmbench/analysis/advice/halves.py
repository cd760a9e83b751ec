"""The two halves of an artefact's split, and votes held on either by the code that `run` uses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swarmbench.analysis.advice.findings import Candidate, CostUnit, Doubt
from swarmbench.arrays import Floats
from swarmbench.attest.verification import Verified
from swarmbench.errors import InputError
from swarmbench.measure.power import ENOUGH_UNITS, effective_units
from swarmbench.plan.limits import Allowance
from swarmbench.play import calibration
from swarmbench.play.costs import amounts, telling_unit
from swarmbench.play.driver import finish
from swarmbench.play.part import Part
from swarmbench.play.results import Results, strongest_first
from swarmbench.play.solo import mark_solo
from swarmbench.protocols import PROTOCOLS
from swarmbench.protocols.budget import Bill
from swarmbench.protocols.poll import Poll, Vote
from swarmbench.protocols.tally import tally
from swarmbench.protocols.votes import Weighted
from swarmbench.reading import READERS

_CHOOSING_SHARE = 0.5


class Outcome(NamedTuple):
    """Both are [items]."""

    scores: Floats
    cost: Floats


class Half:
    """Some of the items, with their gold. Arrays are [members and baselines, items], in the order of `ids`."""

    def __init__(self, verified: Verified, positions: Sequence[int]) -> None:
        plan, whole, evidence = verified.artefact.plan, verified.artefact.split, verified.artefact.evidence
        scorer = verified.results.marker.scorer  # it already knows every solo answer
        self._part = Part(plan, whole, positions, READERS[evidence.reader], Allowance.unlimited(whole), scorer)
        self._solo, columns = evidence.solo(), np.array(positions)
        self.units, self.marker = np.array(self._part.split.units()), self._part.marker
        self.items = len(self._part.split.once().items)
        self.ids = sorted(member.id for member in plan.everyone)
        arms, _ = finish(mark_solo(self._part, self._solo))
        self._arms = {name: arms[name] for name in self.ids}
        # A vote says nothing of a swarm that ran elsewhere, and a baseline takes no part in a swarm.
        # A given score belongs to one member's reply, so a panel cannot borrow it.
        self.voters = [] if plan.outsider or self._part.takes_given_scores else self._part.ids

        self.answers = np.stack([arm.ballots for arm in self._arms.values()])
        self.scores = np.stack([arm.scores for arm in self._arms.values()])
        self.missing = np.stack([arm.missing for arm in self._arms.values()])
        self.cost_unit = _cost_unit(verified.results)
        self.costs = np.stack([self._in_unit(np.ones(len(columns)), arm.cost) for arm in self._arms.values()])

        def here(measured: Floats) -> Floats:
            """NaN on the items that the swarm learnt on."""
            scores: Floats = np.full(len(whole.items), np.nan)
            scores[results.positions] = measured
            return scores.take(columns)

        results = verified.results
        self.swarm_scores = here(results.swarm.scores)
        self._rivals: dict[Doubt, Floats] = {}
        # A scorer has marked only the whole split's constant.
        if constant := results.constant if scorer else finish(self.marker.best_constant()):
            self._rivals["no_better_than_constant"] = here(constant[1]) if scorer else constant[1]
        if results.prior_scores is not None:
            self._rivals["no_better_than_prior"] = here(results.prior_scores)
        if results.control:
            self._rivals["no_better_than_control"] = here(results.control.arm.scores)

    def rivals(self) -> dict[Doubt, Floats]:
        """The scores that a panel must beat besides the members', by the doubt that it earns if it does not."""
        return self._rivals

    def seats(self, members: Sequence[str]) -> list[int]:
        return list(map(self.ids.index, members))

    def strongest_first(self) -> list[int]:
        return self.seats([arm.member.id for arm in strongest_first(list(self._arms.values()))])

    def outcome(self, candidate: Candidate) -> Outcome:
        if candidate.vote is None:
            (seat,) = self.seats(candidate.members)
            return Outcome(self.scores[seat], self.costs[seat])
        poll, vote = self._poll(candidate.members), PROTOCOLS[candidate.vote]()
        assert isinstance(vote, Vote)
        answers = vote.decide(poll, candidate.weight_of).answers
        return Outcome(self.marker.tied_scores(answers), self._in_unit(poll.meter.asks, poll.meter.spent))

    def plurality(self, members: Sequence[str]) -> Floats:
        """The scores of a plain vote, without the time that it takes to meter its calls."""
        return self.marker.tied_scores(tally(self.answers[self.seats(members)]).leaders())

    def learn_weights(self) -> dict[str, float]:
        return Weighted().learn(self._poll(self.voters), self.marker.scores)

    def has_confidences(self, members: Sequence[str]) -> bool:
        """On the whole split, as `run` demands of an `evidence` vote."""
        sheets = (self._solo[name].sheet for name in members)
        rows = (row for sheet in sheets for row in zip(sheet.answer, sheet.column("confidence"), strict=True))
        return all(answer is None or confidence is not None for answer, confidence in rows)

    def _poll(self, members: Sequence[str]) -> Poll:
        return Poll(self._part.voters([self._arms[name] for name in members]))

    def _in_unit(self, replies: Floats, spent: Bill) -> Floats:
        return replies if self.cost_unit == "replies" else amounts(spent, self.cost_unit)


def halve(verified: Verified) -> tuple[Half, Half]:
    """The half to choose on, and the held-out half."""
    plan, split = verified.artefact.plan, verified.artefact.split
    # Items that the swarm learnt on come first in the same order, so none of them is ever held out here.
    parts = calibration.part(split, max(_CHOOSING_SHARE, plan.protocol.held_out))
    if plan.stop_early:
        seen = {*calibration.part(split, plan.protocol.held_out)[0], *verified.results.positions}
        parts = [each for each in parts[0] if each in seen], [each for each in parts[1] if each in seen]
    units = np.array(split.units())
    fewest = min(effective_units(units[list(positions)]) for positions in parts)
    if fewest < ENOUGH_UNITS:
        raise InputError(
            f"{verified.path}: too few items to advise on: one half counts as {int(fewest)} independent items, "
            f"and each needs {ENOUGH_UNITS}; run a larger split, or one with more clusters"
        )
    return Half(verified, parts[0]), Half(verified, parts[1])


def _cost_unit(results: Results) -> CostUnit:
    """The most telling unit that is known for every call. An unknown price is never taken for zero."""
    return telling_unit(np.sum([arm.cost for arm in results.everyone], axis=0)) or "replies"
