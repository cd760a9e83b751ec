"""Checking the names in requirements against a plan, before any call is paid for."""

from collections.abc import Iterable, Sequence
from typing import Any

from swarmbench.analysis.fields import ANYTHING, Outline, PathPart, follow
from swarmbench.analysis.requirements import Requirement, refusal
from swarmbench.plan.plan import Plan
from swarmbench.play.results import Results
from swarmbench.runs.forecast import rehearse
from swarmbench.runs.options import Options
from swarmbench.runs.planning import Setup

_NAMED_BY_THE_PROTOCOL = {PathPart("field", "measures"), PathPart("field", "learnt")}


def check_names(requirements: Sequence[Requirement], options: Options, setup: Setup) -> None:
    """Raise InputError for a requirement that names something which this plan's report cannot hold."""
    plan = setup.plan
    needs_rehearsal = any(_NAMED_BY_THE_PROTOCOL.intersection(requirement.steps) for requirement in requirements)
    outline = _outline(plan, rehearse(setup, options)[1] if needs_rehearsal else None)
    for requirement in requirements:
        part = requirement.steps[0].name
        if mend := _parts_left_out(plan).get(part):
            raise refusal(requirement.text, f"this plan measures no `{part}`; {mend}")
        for found in follow(requirement.steps, outline):
            if found.misnamed:
                raise refusal(requirement.text, found.absence)


def _parts_left_out(plan: Plan) -> dict[str, str]:
    parts = {
        "control": (plan.control, "add --control"),
        "all_pass": (plan.repeats, "add --repeats"),
        "calibration": (plan.protocol.held_out, "choose a protocol that learns"),
        "n_eff_ballots": (plan.protocol.revisers([member.id for member in plan.members]), "use `n_eff`"),
    }
    return {part: mend for part, (measured, mend) in parts.items() if not measured}


def _outline(plan: Plan, rehearsed: Results | None) -> dict[str, Any]:
    """The report's named entries, without their numbers."""
    faults = [
        Outline(kind=schedule.kind, levels=[Outline(count=count) for count in schedule.counts])
        for schedule in plan.faults
    ]
    outline = Outline(members=[Outline(id=name) for name in plan.rivals], faults=faults)
    if rehearsed:
        outline.update(measures=_named(rehearsed.swarm.measures), calibration=Outline(learnt=_named(rehearsed.learnt)))
        for fault, arms in zip(faults, rehearsed.faults, strict=True):
            for level, measures in zip(fault["levels"], arms.measures, strict=True):
                level["measures"] = _named(measures)
    return outline


def _named(names: Iterable[str]) -> dict[str, Any]:
    return dict.fromkeys(names, ANYTHING)
