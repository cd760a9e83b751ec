"""The three lines that open a report: what was found, what to use, and what each costs.

They keep the sentence's register. Only these templates make them, and the only names in them are those of members and
swarms, in double quotes. docs/reports.md gives the rules.
"""

from collections.abc import Sequence
from typing import NamedTuple, get_args

from swarmbench.analysis.caveats import UNBEATEN_RIVALS, undercutting
from swarmbench.measure.figures import bare_points, counted, dollars, estimate, joined, plain, points, whole
from swarmbench.measure.report import Cost, Report
from swarmbench.measure.study_report import Pooled, StudyReport
from swarmbench.measure.wording import CAVEATS
from swarmbench.play.costs import CostUnit
from swarmbench.present import facts

_UNTRIED = "; one member, sampled at that cost, was not tried and might do as well"
_MOST_SWARMS_NAMED = 4


class Decision(NamedTuple):
    found: str
    advice: str
    cost: str

    @property
    def titled(self) -> dict[str, str]:
        return {"Found": self.found, "Advice": self.advice, "Cost": self.cost}


def decide(report: Report) -> Decision:
    return Decision(_found(report), _advice(report), _cost(report))


def _found(report: Report) -> str:
    uplift = estimate(report.uplift, points, " points")
    best = f"the best single, {_single(report)}"
    if report.verdict == "worse":
        return f"The swarm did worse than {best}: {uplift}."
    if report.verdict == "no_benefit":
        return f"No benefit was shown over {best}: {uplift}."
    if undercutting(report.verdict, report.caveats):
        return f"The swarm scored above {best}, by {uplift}, but a caveat undercuts that."
    return f"A benefit on this split over {best}: {uplift}."


def _advice(report: Report) -> str:
    undercut, single = undercutting(report.verdict, report.caveats), _alone(report)
    if doubts := [caveat for caveat in undercut if caveat not in UNBEATEN_RIVALS]:
        return f"This run does not settle what to use, since {CAVEATS[doubts[0]]}."
    if _nobody_beats_a_constant(report):
        return f"Neither the swarm nor {_single(report)} is shown to beat a constant answer, so rely on neither."
    if control := _better_control(report):
        return f"Use {control} in the swarm's place: at the same cost, it scored higher."
    if undercut:
        return f"This run does not make the case for the swarm, since {CAVEATS[undercut[0]]}."
    if report.verdict == "benefit":
        return f"Keep the swarm if that gain is worth its cost{_UNTRIED * ('no_control' in report.caveats)}."
    saving, loss = _saving(report), f"up to {bare_points(abs(report.uplift.low))} points"
    if report.verdict == "worse":
        unless = f", unless the swarm's {saving} is worth that loss" if saving else ""
        return f"Use {single} in the swarm's place{unless}."
    if saving:
        return f"Keep the swarm only if its {saving} is worth a possible loss of {loss}; otherwise use {single}."
    if report.uplift.high > 0:
        gain = f"up to {bare_points(report.uplift.high)} points"
        return f"Nothing here favours the swarm over {single}, though a gain of {gain} is not ruled out."
    return f"Nothing here favours the swarm over {single}."


def _single(report: Report) -> str:
    return f'{"one sample of " * (facts.best_samples(report) > 1)}"{report.best_single.member}"'


def _alone(report: Report) -> str:
    return _single(report) + " alone" * (facts.best_samples(report) == 1)


def _nobody_beats_a_constant(report: Report) -> bool:
    if not (report.best_constant and "no_better_than_constant" in report.caveats):
        return False
    guessers = report.n_eff_informed.without if report.n_eff_informed else []
    return report.best_single.value <= report.best_constant.value or report.best_single.member in guessers


def _better_control(report: Report) -> str | None:
    """The control, where it beat the swarm and is the better thing to use in its place."""
    control = report.control
    if control and control.difference.high < 0 and control.score.value > report.best_single.value:
        return f'a vote of samples of "{control.member}"'
    return None


def _saving(report: Report) -> str:
    """What the swarm is shown to need less of than the best single."""
    cost, unit = report.cost, _unit(report.cost.swarm, report.cost.best_single)
    is_cheaper = unit and getattr(cost.swarm, unit).high < getattr(cost.best_single, unit).low
    if (cost.ratio.high < 1) if cost.ratio else is_cheaper:
        return f"lower cost in {unit}"
    return "shorter wait" if cost.latency_ratio and cost.latency_ratio.high < 1 else ""


def _cost(report: Report) -> str:
    arms = {"the swarm": report.cost.swarm, _single(report): report.cost.best_single}
    if report.control and (control := _better_control(report)):
        arms[control] = report.control.cost
    shared = _unit(*arms.values())
    spent = {name: _spent(cost, shared or _unit(cost)) for name, cost in arms.items()}
    if not any(spent.values()):
        return "Money and time are both unknown."
    each = "; ".join(f"{name} {text or 'unknown'}" for name, text in spent.items())
    known = {"money": any(cost.dollars for cost in arms.values()), "time": any(cost.seconds for cost in arms.values())}
    unknown = " and ".join(name for name, is_known in known.items() if not is_known)
    return f"For an average item: {each}.{f' Unknown: {unknown}.' if unknown else ''}"


def _unit(*costs: Cost) -> CostUnit | None:
    """The most telling one that is known for all of them, and is not nothing."""
    amounts = {unit: [getattr(cost, unit) for cost in costs] for unit in get_args(CostUnit)}
    return next((unit for unit, found in amounts.items() if all(each and each.value for each in found)), None)


def _spent(cost: Cost, unit: CostUnit | None) -> str:
    parts = [dollars(cost.dollars.value)] if cost.dollars else []
    if unit and unit != "dollars":
        amount = getattr(cost, unit).value
        count = whole(amount) if unit == "tokens" or amount == round(amount) else plain(amount)
        parts.append(f"{count} {unit.removesuffix('s') if count == '1' else unit}")
    if cost.seconds:
        parts.append(facts.wait(cost.seconds.value))
    return joined(parts)


def decide_study(report: StudyReport) -> Decision:
    """From the pooled verdicts alone."""
    above = [row for row in report.pooled if row.verdict == "benefit"]
    sound = [row for row in above if not undercutting("benefit", row.caveats)]
    return Decision(_found_in(report, above, sound), _advice_from(report, sound), _multiples(sound or report.pooled))


def _found_in(report: StudyReport, above: Sequence[Pooled], sound: Sequence[Pooled]) -> str:
    if report.pooled[0].verdict is None:
        return "The study has too many swarms for its intervals to hold together, so it gives no verdict."
    tried = f"Of {counted(len(report.pooled), 'swarm')}"
    clauses = [f"{tried}, {_names(sound) or 'none'} showed a pooled benefit over its own best single"]
    if undercut := [row for row in above if row not in sound]:
        clauses.append(f"{_names(undercut)} scored above it, but a caveat undercuts that")
    if worse := [row for row in report.pooled if row.verdict == "worse"]:
        clauses.append(f"{_names(worse)} did worse than it")
    return f"{'; '.join(clauses)}."


def _advice_from(report: StudyReport, sound: Sequence[Pooled]) -> str:
    if sound:
        beaten = {each.other for each in report.differences if each.verdict == "higher"}
        beaten |= {each.swarm for each in report.differences if each.verdict == "lower"}
        leaders = [row for row in sound if row.swarm not in beaten]
        if not leaders:
            others = [row for row in report.pooled if row.swarm not in beaten]
            return (
                f"Every swarm with a benefit scored below another, so start from {_names(others)} or its best single."
            )
        choice = f"Keep {_names(leaders)}" if len(leaders) == 1 else f"Keep one of {_names(leaders)}"
        untried = _UNTRIED * any("no_control" in row.caveats for row in leaders)
        return f"{choice} if the gain is worth its cost{untried}."
    if doubts := [code for row in report.pooled for code in undercutting(row.verdict or "benefit", row.caveats)]:
        return f"This study does not settle what to use, since for at least one swarm {CAVEATS[doubts[0]]}."
    most = max(row.uplift.high for row in report.pooled)
    open_gain = f", though a gain of up to {bare_points(most)} points is not ruled out" * (most > 0)
    return f"No score here favours a swarm over its own best single{open_gain}."


def _multiples(rows: Sequence[Pooled]) -> str:
    ratios = {row.swarm: row.cost.ratio for row in rows}
    if not any(ratios.values()):
        return "No multiple of the best single's cost is known."
    each = [
        f'"{name}" {f"{plain(ratio.value)} in {ratio.unit}" if ratio else "unknown"}' for name, ratio in ratios.items()
    ]
    rest = "; the table has the rest" * (len(each) > _MOST_SWARMS_NAMED)
    named = "; ".join(each[:_MOST_SWARMS_NAMED])
    return f"As multiples of the best single's cost: {named}{rest}. Each cell's report has its time."


def _names(rows: Sequence[Pooled]) -> str:
    names = [f'"{row.swarm}"' for row in rows]
    if len(names) > _MOST_SWARMS_NAMED:
        names[_MOST_SWARMS_NAMED - 1 :] = [f"{len(names) - _MOST_SWARMS_NAMED + 1:,} more"]
    return joined(names)
