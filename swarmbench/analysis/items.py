"""What happened on each measured item."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from swarmbench.arrays import DECIMALS, NO_ANSWER, Codes, Floats, Mask
from swarmbench.attest.verification import Verified
from swarmbench.evidence import SOLO, Request, Sheet
from swarmbench.measure.arms import Arms, SoloArm, SwarmArm


class Answered(NamedTuple):
    """One arm, item by item."""

    name: str
    role: str  # swarm, member, baseline or control
    answers: list[str]  # blank where there is none, or only a score is known
    scores: Floats
    why_none: list[str]


class Calls(NamedTuple):
    """Some rows of a sheet."""

    request: Request
    sheet: Sheet
    rows: list[int]
    own: bool  # the swarm made them with no fault, rather than under one or for a comparison


def answers_by_arm(verified: Verified) -> Iterator[Answered]:
    arms, plan = verified.arms, verified.artefact.plan
    yield _together(arms, plan.name, "swarm", arms.swarm)
    sheets = solo_sheets(verified)
    for arm in arms.everyone:
        name, causes = arm.member.id, sheets[arm.member.id].column("why")
        role = "baseline" if arm.member in plan.baselines else "member"
        why_none = [causes[position] or "" for position in arms.positions]
        yield Answered(name, role, _texts(arms, arm.answers), arm.scores, why_none)
    if arms.control:
        yield _together(arms, arms.control[0].id, "control", arms.control[1])


def best_single(verified: Verified) -> SoloArm:
    return next(arm for arm in verified.arms.everyone if arm.member.id == verified.artefact.report.best_single.member)


def solo_sheets(verified: Verified) -> dict[str, Sheet]:
    return {sheet.member: sheet for sheet in verified.artefact.evidence.sheets if sheet.step == SOLO}


def notable(verified: Verified) -> dict[str, Mask]:
    """The items that a reader may want to single out. Fixed and broke are against the best single member."""
    swarm = verified.arms.swarm
    lead = (swarm.scores - best_single(verified).scores).round(DECIMALS)
    outcomes = {name: found for name, found in swarm.outcomes().items() if name in ("dissent", "no_answer")}
    return {"fixed": lead > 0, "broke": lead < 0, **outcomes}


def later_calls(verified: Verified) -> Iterator[Calls]:
    """Every call on a measured item after the solo step, in the order made."""
    later = [(place, *exchange) for place, exchange in enumerate(verified.exchanges) if exchange[1].step != SOLO]
    if not later:
        return
    faultless = verified.arms.faultless_sheets
    # A protocol makes its own calls before any that it makes for comparison, and meters only its own.
    metered = dict(
        zip(verified.arms.positions, np.nan_to_num(verified.arms.swarm.meter.calls, nan=np.inf), strict=True)
    )
    made: Counter[int] = Counter()
    for place, request, sheet in later:
        rows: dict[bool, list[int]] = {}
        for row, position in enumerate(request.items):
            if position in metered:
                made[position] += 1
                rows.setdefault(place < faultless and bool(made[position] <= metered[position]), []).append(row)
        yield from (Calls(request, sheet, found, own) for own, found in rows.items())


def _together(arms: Arms, name: str, role: str, arm: SwarmArm) -> Answered:
    tied = zip(*(_texts(arms, row) for row in arm.decision.answers), strict=True)
    answers = [" | ".join(sorted(filter(None, texts))) for texts in tied]
    silent = (arm.decision.answers == NO_ANSWER).all(axis=0)
    return Answered(name, role, answers, arm.scores, ["undecided" * none for none in silent.tolist()])


def _texts(arms: Arms, answers: Codes) -> list[str]:
    return [arms.book.text(code) or "" for code in answers.tolist()]
