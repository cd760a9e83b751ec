"""What method 2 adds to the public sentence."""

from collections.abc import Iterator

from swarmbench.measure.figures import bare_points, bounds, counted, estimate, percent, plain, points
from swarmbench.measure.report import Report
from swarmbench.measure.wording import CAVEATS, FEW_ITEMS, Wording
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split


def wording_for(plan: Plan, split: Split, report: Report) -> Wording:
    clauses = [*_on_stopping(plan, split, report), *_on_the_verdict(report), *_on_its_study(plan, report)]
    clauses += on_trust(plan)
    return Wording(clauses, _setting(plan), _make_up(plan), _figures(report))


def _setting(plan: Plan) -> str:
    setting = f", {plan.repeats} repeats of each" if plan.repeats else ""
    setting += ", the protocol's decisions attested" if plan.author else ""
    return f"{setting}, programs' answers attested" if any(each.runs_program for each in plan.sources) else setting


def _make_up(plan: Plan) -> str | None:
    if plan.outsider and not plan.outsider.relays:
        return ""  # the members are its rivals, and what it is made of is not known
    if plan.roles:
        return f"{counted(len(plan.roles), 'role')} on {counted(len(plan.members), 'model')}"
    models = sum(seats[0] in plan.members for seats in plan.rivals.values())
    if models == len(plan.members):
        return None
    programs = sum(member.runs_program for member in plan.members)
    noun = "model" if not programs else "program" if programs == len(plan.members) else "agent"
    return f"{len(plan.members)} samples of {f'one {noun}' if models == 1 else counted(models, noun)}"


def _figures(report: Report) -> str:
    figures = ""
    if informed := report.n_eff_informed:
        guessers = counted(len(informed.without), "member")
        figures += f", or {estimate(informed, plain)} without {guessers} not shown to beat a constant answer"
    if ratio := report.cost.ratio:  # latency stays out, so that the same replies always give the same sentence
        interval = "" if ratio.low == ratio.high else f" {bounds(ratio, plain)}"
        figures += f", at {plain(ratio.value)} times{interval} the cost in {ratio.unit}"
    return figures


def _on_stopping(plan: Plan, split: Split, report: Report) -> Iterator[str]:
    if report.stopped == "end":
        yield "it could have stopped early by plan, and the intervals allow for that"
    elif report.stopped and plan.stop_early:
        items = len(split.once().items) - (report.calibration.items if report.calibration else 0)
        ruled_out = f", once a gain of {bare_points(plan.stop_early.margin)} points was ruled out"
        yield f"it stopped early by plan, after {report.items:,} of {items:,} items" + ruled_out * (
            report.stopped == "margin"
        )


def _on_its_study(plan: Plan, report: Report) -> Iterator[str]:
    if not (study := plan.study):
        return
    cell = f"it is one of {study.cells:,} cells" if study.cells > 1 else "it is the only cell"
    widened = ", and its intervals allow for that" if study.cells > 1 and "pointwise" not in report.caveats else ""
    yield f"{cell} in a study of {counted(study.swarms, 'swarm')} on {counted(study.splits, 'split')}{widened}"
    if study.held_out > plan.protocol.held_out:
        yield "the items on which another of its swarms learnt are left out"


def _on_the_verdict(report: Report) -> Iterator[str]:
    if report.verdict == "no_benefit" and report.uplift.high > 0 and "pointwise" not in report.caveats:
        open_gain = f"a gain of up to {bare_points(report.uplift.high)} points is not ruled out"
        yield f"too few items to show a modest one, so {open_gain}" if report.items <= FEW_ITEMS else open_gain
    for caveat in report.caveats:
        if caveat == "missing_answers" and (missing := report.missing):
            yield (
                f'"{missing.member}" gave no answer to {counted(missing.items, "item")}, and only counting '
                f"missing answers as wrong would put the interval at {bounds(missing.uplift, points)}"
            )
        elif caveat == "worse_than_control" and (control := report.control):
            score = estimate(control.score, percent)
            yield f'"{control.member}" alone, sampled at the same cost, beat the swarm with {score}'
        elif not (caveat == "no_better_than_control" and "worse_than_control" in report.caveats):
            yield CAVEATS[caveat]


def on_trust(plan: Plan) -> Iterator[str]:
    if any(member.sample_of for member in plan.members):
        yield "recorded samples were compared with one such sample"
    if plan.outsider and plan.outsider.gateway is False:
        yield "the swarm's calls were not seen, so its cost is unknown"
    elif any(member.gateway is False for member in plan.everyone):
        yield "some programs' calls were not seen, so their cost is unknown and no faults struck inside them"
