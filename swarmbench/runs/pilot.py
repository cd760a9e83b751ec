"""A pilot: a few items for real, to read the replies and foresee the whole run. It signs nothing."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

import numpy as np

from swarmbench.arrays import NO_ANSWER
from swarmbench.calls import SOLO, UNASKED, Cause, Reply
from swarmbench.errors import InputError
from swarmbench.evidence import Evidence
from swarmbench.members.backend import Concurrency
from swarmbench.members.callees import Callee
from swarmbench.memory import within_memory
from swarmbench.play import calibration
from swarmbench.play.arms import try_out
from swarmbench.play.costs import Billing
from swarmbench.play.looks import first_items
from swarmbench.play.results import Results
from swarmbench.play.sheets import Recorder
from swarmbench.protocols.budget import CALLS, DOLLARS, SECONDS, UNITS, Bill
from swarmbench.runs.forecast import Forecast, rehearse
from swarmbench.runs.options import Options
from swarmbench.runs.planning import Setup, prepare
from swarmbench.runs.progress import Watcher
from swarmbench.runs.running import drive, stored_run
from swarmbench.schema import Record
from swarmbench.scoring.written import Work

MOST_ITEMS = 50


class PilotReply(Record, frozen=True):
    member: str
    text: str | None
    answer: str | None
    why: Cause | None
    mark: float


class PilotItem(Record, frozen=True):
    id: str
    gold: str | list[str] | None
    replies: list[PilotReply]  # of each member and baseline alone
    swarm: PilotReply


class Projection(Record, frozen=True):
    """Of the calls that the whole run has yet to make. Null is unknown."""

    calls: float | None
    dollars: float | None
    seconds: float


class Pilot(Record, frozen=True):
    items: list[PilotItem]
    dollars: float | None  # that these items' replies cost
    rest: Projection


def pilot(options: Options, items: int, watcher: Watcher, vet: Callable[[Setup], None] = lambda _: None) -> Pilot:
    """Its replies stay in the store, for the whole run to take."""
    if not 1 <= items <= MOST_ITEMS:
        raise InputError(f"--pilot {items}: is out of range; give from 1 to {MOST_ITEMS} items")
    with within_memory(), prepare(options, watcher.note) as setup:
        vet(setup)
        plan, split = setup.plan, setup.split
        if not setup.callees:
            raise InputError("--pilot: this run calls nobody, so there is nothing to try; leave it out")
        positions = first_items(split, calibration.part(split, plan.protocol.held_out)[1], items)
        recorder, began = Recorder(plan, split, setup.reader, setup.whole_sheets), time.monotonic()
        with stored_run(setup, watcher) as stored:
            assert stored
            try:
                playing = partial(try_out, plan, split, positions=positions)
                results = drive(setup, options, recorder, stored, watcher, playing, positions)
            finally:
                stored.mark_seen()
        evidence, seconds = recorder.evidence({}, None), time.monotonic() - began
        bills = _bills(setup, evidence)
        rest = _project(setup, options, bills, rehearse(setup, options)[0], seconds)
        dollars = sum(float(bill[DOLLARS].sum()) for bill in bills.values())
        return Pilot(list(_items(setup, results, evidence)), _known(dollars), rest)


def _items(setup: Setup, results: Results, evidence: Evidence) -> Iterator[PilotItem]:
    solo, outsider, swarm = evidence.solo(), setup.plan.outsider, results.swarm
    for number, (position, item) in enumerate(zip(results.positions, results.measured.items, strict=True)):
        replies = []
        for arm in results.everyone:
            reply, answer = solo[arm.id].reply(position), _shown(results, int(arm.answers[number]))
            replies.append(PilotReply(arm.id, reply.text, answer, reply.why, float(arm.scores[number])))
        tied = (_shown(results, code) for code in swarm.answers[:, number].tolist() if code != NO_ANSWER)
        own = solo[outsider.id].reply(position) if outsider else Reply()
        answer, mark = " | ".join(sorted(filter(None, tied))) or None, float(swarm.scores[number])
        yield PilotItem(item.id, item.answer, replies, PilotReply("the swarm", own.text, answer, own.why, mark))


def _shown(results: Results, code: int) -> str | None:
    return (answer := results.book.text(code)) and Work.of(answer).shown()


def _bills(setup: Setup, evidence: Evidence) -> dict[tuple[str, bool], Bill]:
    """Of each call that was made, by its member and whether it was a solo one."""
    billing, parts = Billing(setup.plan), defaultdict(list)
    for replies in (replies for replies in evidence.replies if replies.sheet.member in setup.callees):
        was_asked = np.array([cause != UNASKED for cause in replies.sheet.column("why")])
        parts[replies.sheet.member, replies.sheet.step == SOLO].append(billing.of_sheet(replies)[:, was_asked])
    return {kind: np.concatenate(bills, axis=1) for kind, bills in parts.items()}


def _project(
    setup: Setup, options: Options, bills: dict[tuple[str, bool], Bill], forecast: Forecast, took: float
) -> Projection:
    """Each call that a dry run foresees is taken to cost what its kind did here, in a lane that is kept full."""
    total, lanes = np.zeros(len(UNITS)), defaultdict[tuple[Hashable, int], float](float)
    for name, foreseen in forecast.members.items():
        kinds: Sequence[tuple[bool, int]] = (
            (True, foreseen.solo),
            (False, foreseen.calls + foreseen.program_runs - foreseen.solo),
        )
        for is_solo, count in (kind for kind in kinds if kind[1]):
            like = bills.get((name, is_solo), bills.get((name, not is_solo)))
            each = np.full(len(UNITS), np.nan) if like is None else like.mean(axis=1)
            total += 0 if setup.callees[name].checker else count * each
            if math.isnan(seconds := each[SECONDS]):  # untimed, as a local model's batches are
                seconds = took / sum(bill.shape[1] for bill in bills.values())
            lanes[_lane(setup.callees[name], Concurrency.of(options.concurrency))] += count * seconds
    longest = max((seconds / width for (_, width), seconds in lanes.items()), default=0.0)
    return Projection(_known(total[CALLS]), _known(total[DOLLARS]), float(longest))


def _lane(callee: Callee, concurrency: Concurrency) -> tuple[Hashable, int]:
    if callee.program:
        return "programs", concurrency.programs
    if callee.endpoint or (callee.function and callee.function.is_async):
        return callee.endpoint and callee.endpoint.account, concurrency.waiting
    return callee.member.kind, concurrency.threads if callee.function else 1


def _known(amount: float) -> float | None:
    return None if math.isnan(amount) else float(amount)
