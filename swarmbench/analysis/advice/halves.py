"""The two halves of an artefact's split, and votes held on either by the code that `run` uses."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from swarmbench.analysis.advice.findings import Candidate, CostUnit
from swarmbench.analysis.items import solo_sheets
from swarmbench.arrays import NO_ANSWER, Floats
from swarmbench.attest.verification import Verified
from swarmbench.errors import InputError
from swarmbench.measure import calibration
from swarmbench.measure.marking import Marker
from swarmbench.measure.power import ENOUGH_UNITS, effective_units
from swarmbench.measure.stage import Stage
from swarmbench.measure.transcript import Transcript
from swarmbench.protocols import PROTOCOLS
from swarmbench.protocols.panel import Panel
from swarmbench.protocols.tally import tally
from swarmbench.protocols.votes import Weighted

_CHOOSING_SHARE = 0.5


class Outcome(NamedTuple):
    """Both are [items]."""

    scores: Floats
    cost: Floats


class Half:
    """Some of the items, with their gold. Arrays are [members and baselines, items], in the order of `ids`."""

    def __init__(self, verified: Verified, positions: Sequence[int], transcript: Transcript) -> None:
        self._plan, whole = verified.artefact.plan, verified.artefact.split
        self._positions, self._transcript = positions, transcript
        self._split = replace(whole, items=[whole.items[position] for position in positions])
        self.units = np.array(self._split.units())
        self.marker = Marker(self._split, transcript.book, transcript.allowance)
        self.ids = sorted(member.id for member in self._plan.everyone)
        # Given scores hide the answers behind them, and a baseline takes no part in a swarm.
        self.voters = [] if transcript.book.given_scores else sorted(member.id for member in self._plan.members)
        pages, columns = [transcript.solo[name] for name in self.ids], np.array(positions)
        self.answers = np.stack([page.answers[columns] for page in pages])
        self.scores = self.marker.scores(self.answers)
        self.cost_unit = _cost_unit([page.cost for page in pages])
        self.costs = np.stack([self._in_unit(np.ones(len(columns)), page.cost[:, columns]) for page in pages])
        swarm_scores = np.full(len(whole.items), np.nan)
        swarm_scores[verified.arms.positions] = verified.arms.swarm.scores
        self.swarm_scores: Floats = swarm_scores[columns]  # NaN on the items that the swarm learnt on

    def rows(self, members: Sequence[str]) -> list[int]:
        return list(map(self.ids.index, members))

    def outcome(self, candidate: Candidate) -> Outcome:
        if candidate.vote is None:
            (row,) = self.rows(candidate.members)
            return Outcome(self.scores[row], self.costs[row])
        panel = self._panel(candidate.members, candidate.weight_of)
        decision = PROTOCOLS[candidate.vote]().decide(panel)
        return Outcome(self.marker.tied_scores(decision.answers), self._in_unit(panel.meter.calls, panel.meter.spent))

    def plurality(self, members: Sequence[str]) -> Floats:
        """The scores of a plain vote, without the time that it takes to meter its calls."""
        return self.marker.tied_scores(tally(self.answers[self.rows(members)]).leaders())

    def learn_weights(self) -> dict[str, float]:
        return Weighted().learn(self._panel(self.voters, {}), self.marker.scores)

    def has_confidences(self, members: Sequence[str]) -> bool:
        """On the whole split, as `run` demands of an `evidence` vote."""
        pages = (self._transcript.solo[name] for name in members)
        return not any(np.isnan(page.confidence[page.answers != NO_ANSWER]).any() for page in pages)

    def _panel(self, members: Sequence[str], weights: Mapping[str, float]) -> Panel:
        plan = replace(self._plan, members=[self._transcript.solo[name].member for name in members])
        return Panel(Stage(plan, self._split, self._positions, self._transcript), None, None, weights)

    def _in_unit(self, calls: Floats, spent: Floats) -> Floats:
        amounts: dict[CostUnit, Floats] = {"calls": calls, "tokens": spent[0], "dollars": spent[1]}
        return amounts[self.cost_unit]


def halve(verified: Verified) -> tuple[Half, Half]:
    """The half to choose on, and the held-out half."""
    plan, split = verified.artefact.plan, verified.artefact.split
    # Items that the swarm learnt on come first in the same order, so none of them is ever held out here.
    parts = calibration.part(split, max(_CHOOSING_SHARE, plan.protocol.held_out))
    units = np.array(split.units())
    fewest = min(effective_units(units[list(positions)]) for positions in parts)
    if fewest < ENOUGH_UNITS:
        raise InputError(
            f"{verified.path}: too few items to advise on: one half counts as {int(fewest)} independent items, "
            f"and each needs {ENOUGH_UNITS}; run a larger split, or one with more clusters"
        )
    solo = solo_sheets(verified)
    transcript = Transcript(plan, split, lambda requests: [solo[request.member] for request in requests])
    return Half(verified, parts[0], transcript), Half(verified, parts[1], transcript)


def _cost_unit(costs: list[Floats]) -> CostUnit:
    """The most telling unit that is known for every call. An unknown price is never taken for zero."""
    tokens, dollars = np.sum([cost.sum(axis=1) for cost in costs], axis=0)
    return "dollars" if dollars > 0 else "tokens" if tokens > 0 else "calls"
