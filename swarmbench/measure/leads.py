"""Method 2's leads of the swarm over its rivals. A missing answer is unknown, so it cannot make a benefit."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np

from swarmbench.arrays import NO_ANSWER, Floats, Ints
from swarmbench.measure import estimators
from swarmbench.measure.bootstrap import STREAM, TAIL, Columns, Sparse, Sums, resample
from swarmbench.measure.estimators import Interval
from swarmbench.plan.plan import Plan
from swarmbench.play.looks import Stop
from swarmbench.play.results import Results

_TAIL_AT_A_LOOK = 10
_LEAST_TAIL = 10  # fewer resamples than this do not place a bound


def score_columns(results: Results) -> dict[Hashable, Columns]:
    """Every arm's marks."""
    columns: dict[Hashable, Columns] = {
        "swarm": results.swarm.scores,
        "members": np.stack([rival.scores for rival in results.rivals]),
    }
    if results.constant:
        columns["constant"] = results.constant[1]
    if results.prior_scores is not None:
        columns["prior"] = results.prior_scores
    if results.control:
        columns["control"] = results.control.arm.scores
    return columns


def credit_columns(results: Results) -> dict[Hashable, Columns]:
    """The swarm's marks on the items that each rival left unanswered."""
    shares: dict[Hashable, Floats] = {
        rival.id: rival.mean(lambda arm: arm.missing | results.only_swarm_writes) for rival in results.rivals
    }
    if results.control:
        shares[None] = (results.control.arm.answers == NO_ANSWER).all(axis=0).astype(float)
    return {("missing", name): Sparse.of(results.swarm.scores * share, share > 0) for name, share in shares.items()}


def silent_columns(results: Results) -> dict[Hashable, Columns]:
    """Likewise, with the failed attempts too."""
    shares = {rival.id: rival.mean(lambda arm: arm.answers == NO_ANSWER) for rival in results.rivals}
    return {("silent", name): Sparse.of(results.swarm.scores * share, share > 0) for name, share in shares.items()}


def credited(sums: Mapping[Hashable, Sums], results: Results, columns: str = "missing") -> Sums:
    """The rivals' sums, once each is given the swarm's score on its items in these columns."""
    credits = np.concatenate([sums[columns, rival.id].of for rival in results.rivals], axis=1)
    return sums["members"].over(np.add(sums["members"].of, credits, dtype=float))


def margin_for(results: Results, units: Ints) -> float:
    is_mean = any(len(rival.seats) > 1 for rival in results.rivals)
    return estimators.half_a_phantom(units) if is_mean or results.has_fractional_marks() else 0.0


def hold_together(intervals: int) -> bool:
    """Whether so many can share the 5%. If not, each is pointwise, and gives no verdict."""
    return intervals * _LEAST_TAIL <= TAIL


def shared_tail(intervals: int) -> int:
    return TAIL // max(intervals, 1) if hold_together(intervals) else TAIL


def stream_for(plan: Plan) -> str:
    """A study joins its splits' resamples, so each split needs draws of its own."""
    return f"{STREAM}/{plan.split}" if plan.study else STREAM


def tail_for(plan: Plan, results: Results) -> int:
    """A study's cells share the 5%. Each early look takes a little of it, and the last has what is left."""
    if plan.study:
        return shared_tail(plan.study.cells)
    if not (look := results.look):
        return TAIL
    return TAIL - _TAIL_AT_A_LOOK * look.earlier if look.is_last else _TAIL_AT_A_LOOK


class Found(NamedTuple):
    uplift: Interval
    best: int  # its place among the rivals
    as_wrong: Interval  # if every missing answer were counted as wrong
    lowest: int  # the rival whose lead has the lowest bound


class Leads:
    def __init__(self, results: Results, sums: Mapping[Hashable, Sums], units: Ints) -> None:
        """`sums` are those of `score_columns` and `credit_columns`."""
        self._results, self._sums, self.margin = results, sums, margin_for(results, units)

    def uplift(self) -> Found:
        swarm, ids = self._sums["swarm"], [rival.id for rival in self._results.rivals]
        as_wrong, best = estimators.uplift(swarm, self._sums["members"], ids, self.margin)
        lows = estimators.lowest_leads(swarm, credited(self._sums, self._results)) - self.margin
        return Found(estimators.with_low(as_wrong, lows.min()), best, as_wrong, int(lows.round(12).argmin()))

    def over(self, rival: str) -> Interval:
        """The paired lead over the constant, the prior or the control."""
        swarm, scores = self._sums["swarm"], self._sums[rival]
        lead = estimators.difference(swarm, scores, self.margin)
        if rival != "control":
            return lead
        with_credit = scores.over(np.add(scores.of, self._sums["missing", None].of, dtype=float))
        return estimators.with_low(lead, estimators.difference(swarm, with_credit, self.margin).low)


def stop_rule(plan: Plan, results: Results) -> Stop | None:
    """Why to stop at an early look, if at all."""
    assert plan.stop_early
    units = np.array(results.measured.units())
    sums = resample(score_columns(results) | credit_columns(results), units, plan.seed, tail_for(plan, results))
    leads = Leads(results, sums, units)
    uplift = leads.uplift().uplift
    if uplift.low > 0:
        return "benefit" if all(leads.over(rival).low > 0 for rival in ("constant", "prior") if rival in sums) else None
    return "worse" if uplift.high < 0 else "margin" if uplift.high < plan.stop_early.margin else None
