"""Pooling a study's cells. docs/studies.md gives the estimators.

Resample b of the study joins resample b of each split. So a cell is reduced to a few curves over the resamples as it
comes, and only their running means are kept.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import get_args

import numpy as np
from msgspec.structs import asdict

from swarmbench.arrays import Floats
from swarmbench.measure import estimators, leads
from swarmbench.measure.bootstrap import RESAMPLES, resample
from swarmbench.measure.estimators import Interval, high, low
from swarmbench.measure.method_2 import caveats_on_a_benefit
from swarmbench.measure.report import Caveat, Ratio, Report
from swarmbench.measure.study_report import Cell, Difference, ItemCost, Pooled, StudyReport, Tails, sentence
from swarmbench.measure.wording_2 import on_trust
from swarmbench.plan.plan import Plan
from swarmbench.plan.study import Declaration
from swarmbench.play.results import Results


@dataclass
class _Swarm:
    """One swarm's cells so far. Each curve is a share of the mean over splits; its row 0 is the splits themselves."""

    curves: dict[str, Floats] = field(default_factory=lambda: defaultdict(lambda: np.zeros(RESAMPLES + 1)))
    cells: list[Cell] = field(default_factory=list)
    margins: list[float] = field(default_factory=list)  # by split, for its differences from other swarms
    if_ahead: set[Caveat] = field(default_factory=set)
    trust: dict[str, None] = field(default_factory=dict)
    runs_programs: bool = False


class Pool:
    def __init__(self, declaration: Declaration) -> None:
        self._declaration, self._cells = declaration, list[Cell]()
        self._swarms = {name: _Swarm() for name in declaration.swarms}
        count = len(self._swarms)
        self._sizes = {"cells": len(declaration.plans), "pooled": count, "differences": count * (count - 1) // 2}
        self._tails = Tails(**{family: leads.shared_tail(size) for family, size in self._sizes.items()})

    def add(self, artefact: str, plan: Plan, report: Report, results: Results) -> None:
        """The next cell, in the declaration's order."""
        split, name = self._declaration.cell(len(self._cells))
        swarm, cost, units = self._swarms[name], report.cost.swarm, np.array(results.measured.units())
        cell = Cell(
            split=split.name,
            swarm=name,
            artefact=artefact,
            items=report.items,
            verdict=report.verdict if leads.hold_together(self._sizes["cells"]) else None,
            uplift=report.uplift,
            score=report.swarm,
            best_single=report.best_single,
            n_eff=report.n_eff,
            cost=ItemCost(cost.calls, cost.tokens, cost.dollars, report.cost.ratio or None),
            caveats=report.caveats,
        )
        self._cells.append(cell)
        swarm.cells.append(cell)
        for curve, values in _curves(plan, results, self._tails.pooled):
            swarm.curves[curve] += values / len(self._declaration.splits)
        swarm.margins.append(estimators.half_a_phantom(units) if results.has_fractional_marks() else 0.0)
        best = next(rival for rival in results.rivals if rival.id == report.best_single.member)
        swarm.if_ahead.update(caveats_on_a_benefit(plan, results, best))
        swarm.trust |= dict.fromkeys(_on_trust(plan))
        swarm.runs_programs |= any(member.runs_program for member in plan.everyone)

    def report(self) -> StudyReport:
        """Once every cell has been added."""
        assert len(self._cells) == self._sizes["cells"]
        name, splits = self._declaration.name, [split.name for split in self._declaration.splits]
        pooled = [self._pooled(name, swarm) for name, swarm in self._swarms.items()]
        return StudyReport(
            name=name,
            sentence=sentence(name, splits, pooled, {name: list(each.trust) for name, each in self._swarms.items()}),
            caveats=_in_order({caveat for row in pooled for caveat in row.caveats}),
            tails=self._tails,
            cells=self._cells,
            pooled=pooled,
            differences=[self._difference(*pair) for pair in combinations(self._swarms, 2)],
        )

    def _pooled(self, name: str, swarm: _Swarm) -> Pooled:
        curves, cells, tail = swarm.curves, swarm.cells, self._tails.pooled
        value = curves["score"][0] - curves["best single"][0]
        uplift = _within(-1, value, low(curves["lead"], tail), value + high(curves["error"], tail))
        as_wrong, answered = (estimators.rounded(float(low(curves[lead], tail))) for lead in ("as wrong", "answered"))
        has_verdict = leads.hold_together(self._sizes["pooled"])
        holds: dict[Caveat, bool] = {
            "missing_answers": uplift.low <= 0 < as_wrong,
            "single_crashed": answered <= 0 < uplift.low and swarm.runs_programs,
            "pointwise": not has_verdict,
            **dict.fromkeys(swarm.if_ahead, uplift.low > 0),
        }
        carried = {caveat for cell in cells for caveat in cell.caveats} - {"pointwise"}
        score, best_single = (
            _within(0, each[0], low(each, tail), high(each + curves["phantom"], tail))
            for each in (curves["score"], curves["best single"])
        )
        return Pooled(
            swarm=name,
            items=sum(cell.items for cell in cells),
            verdict=estimators.verdict(uplift) if has_verdict else None,
            uplift=uplift,
            score=score,
            best_single=best_single,
            n_eff=_mean([cell.n_eff for cell in cells]),
            cost=_mean_cost([cell.cost for cell in cells]),
            caveats=_in_order(carried | {caveat for caveat in holds if holds[caveat]}),
        )

    def _difference(self, name: str, other: str) -> Difference:
        first, second, tail = self._swarms[name], self._swarms[other], self._tails.differences
        gap = first.curves["score"] - second.curves["score"]
        reach = first.curves["phantom"] + np.maximum(first.margins, second.margins).mean()
        found = _within(-1, gap[0], low(gap - reach, tail), high(gap + reach, tail))
        if not leads.hold_together(self._sizes["differences"]):
            return Difference(name, other, None, found)
        return Difference(
            name, other, "higher" if found.low > 0 else "lower" if found.high < 0 else "no_difference", found
        )


def _curves(plan: Plan, results: Results, tail: int) -> Iterator[tuple[str, Floats]]:
    """A cell's part in each pooled figure. The draws are those of its own report, and of its split's other cells."""
    units = np.array(results.measured.units())
    columns = leads.score_columns(results) | leads.credit_columns(results) | leads.silent_columns(results)
    sums = resample(columns, units, plan.seed, tail, leads.stream_for(plan))
    swarm, rivals, margin = sums["swarm"], sums["members"], leads.margin_for(results, units)
    uplift = estimators.resampled_uplift(swarm, rivals, [rival.id for rival in results.rivals])
    drawn = swarm.drawn[:, 0]
    score, phantom = swarm.of[:, 0] / drawn, swarm.phantoms[:, 0] / drawn
    yield from {"score": score, "phantom": phantom, "best single": rivals.of[:, uplift.best] / drawn}.items()
    yield "error", uplift.errors + margin
    credits = {"lead": leads.credited(sums, results), "answered": leads.credited(sums, results, "silent")}
    for name, credited in (credits | {"as wrong": rivals}).items():
        yield name, score - credited.of.max(axis=1) / drawn - phantom - margin


def _on_trust(plan: Plan) -> Iterator[str]:
    if any(not member.model for member in plan.sources):
        yield "recorded replies were used"
    if plan.author:
        yield "the protocol's decisions are attested"
    if any(member.runs_program for member in plan.sources):
        yield "programs' answers are attested"
    if plan.referee:
        yield "some marks are attested from a checker" if plan.checker else "some answers were graded by a model"
    yield from on_trust(plan)


def _within(least: float, value: float, bottom: Floats, top: Floats) -> Interval:
    return estimators.interval(value, max(float(bottom), least), min(float(top), 1))


def _mean(intervals: Sequence[Interval]) -> Interval:
    """It holds whenever all of these do."""
    return estimators.interval(*np.mean([(each.value, each.low, each.high) for each in intervals], axis=0))


def _mean_cost(costs: Sequence[ItemCost]) -> ItemCost:
    amounts = zip(*((cost.calls, cost.tokens, cost.dollars) for cost in costs), strict=True)
    calls, tokens, dollars = (_mean(each) if all(each) else None for each in amounts)
    ratios = [cost.ratio for cost in costs if cost.ratio]
    is_known = len(ratios) == len(costs) and len({ratio.unit for ratio in ratios}) == 1
    return ItemCost(calls, tokens, dollars, Ratio(**asdict(_mean(ratios)), unit=ratios[0].unit) if is_known else None)


def _in_order(caveats: set[Caveat]) -> list[Caveat]:
    return [caveat for caveat in get_args(Caveat) if caveat in caveats]
