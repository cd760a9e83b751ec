"""One arm's decisions on every item, however they were reached, and their marking."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import msgspec
import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes, Floats, Mask
from swarmbench.evidence import Trace
from swarmbench.play.costs import amounts
from swarmbench.play.course import Course
from swarmbench.play.episode import SWARM, Arm, ItemEpisode
from swarmbench.play.part import Part
from swarmbench.play.results import SoloArm, SwarmArm, strongest_first
from swarmbench.protocols.budget import Meter
from swarmbench.protocols.conversation import Conversation, Decision
from swarmbench.protocols.poll import Decisions, Measure, Poll, Vote, Voters
from swarmbench.protocols.protocol import Unit
from swarmbench.scoring.answers import as_rows
from swarmbench.spool import Spool, Spooled


class Played:
    """An arm's episodes, gathered into arrays in whatever order they end."""

    def __init__(self, part: Part, arm: Arm, spool: Spool) -> None:
        self.arm, self.meter = arm, Meter(len(part))
        self.asked: set[str] = set()
        self.course = Course(part)
        self._part, self._spool = part, spool
        self._seats = {member: seat for seat, member in enumerate(part.ids)}
        self._answers: list[Sequence[int]] = [()] * len(part)
        self._ballots, self._revised = np.full((2, len(part.ids), len(part)), NO_ANSWER, np.int32)
        self._measures: dict[str, tuple[Floats, Unit, Mask]] = {}
        self.solo_measures: dict[str, Floats] = defaultdict(lambda: np.zeros(self._ballots.shape))
        self.scored_in: dict[str, Mask] = defaultdict(lambda: np.zeros(len(part), bool))
        self._traces: dict[str, dict[int, Spooled]] = defaultdict(dict)

    def add(self, episode: ItemEpisode, decision: Decision) -> None:
        number, code, seats, spent = episode.place, self._part.book.code, self._seats, episode.spent
        self._answers[number] = list(map(code, decision.answers))
        for array, answers in ((self._ballots, decision.ballots), (self._revised, decision.revised)):
            for member, answer in answers.items():
                array[seats[member], number] = code(answer)
        for name, (value, unit) in decision.measures.items():
            if name not in self._measures:
                self._measures[name] = np.zeros(len(self._part)), unit, np.zeros(len(self._part), bool)
            values, _, applies = self._measures[name]
            values[number], applies[number] = value or 0, value is not None
        for name, by_member in decision.solo_measures.items():
            self.solo_measures[name][:, number] = [by_member[member] for member in seats]
        for name, counts in decision.scored_in.items():
            self.scored_in[name][number] = counts
        for name, entry in decision.traces.items():
            if entry:
                self._traces[name][self._part.positions[number]] = self._spool.put(msgspec.json.encode(entry))
        self.meter.asks[number], self.meter.exhausted[number] = episode.asks, episode.is_exhausted
        self.meter.spent[:, number] = spent.amounts
        if self.arm.name == SWARM:
            self.asked |= episode.called
            self.course.add(episode, decision)

    def decisions(self, *, with_ballots: bool) -> Decisions:
        measures = {
            name: Measure(values, unit, None if applies.all() else applies)
            for name, (values, unit, applies) in self._measures.items()
        }
        return Decisions(as_rows(self._answers), self._ballots if with_ballots else None, measures)

    def revised(self, solo: Codes) -> Codes:
        """Each member's last readable answer."""
        return np.where(self._revised == NO_ANSWER, solo, self._revised)

    def traces(self) -> list[Trace]:
        return [Trace(self.arm.name, step, self._traces[step]) for step in sorted(self._traces)]


def admitted(part: Part) -> Mask:
    """The items that are the swarm's to answer."""
    gate = part.plan.gate
    return np.array([gate.admits(item.meta) for item in part.split.items]) if gate else np.ones(len(part), bool)


async def mark_swarm(
    part: Part, arm: Arm, voters: Voters, played: Played | None, members: Sequence[SoloArm]
) -> SwarmArm:
    """One arm of the swarm: a vote is held here, and a conversation has been `played`."""
    plan, protocol = part.plan, part.plan.protocol
    poll, swarm_takes = Poll(voters, arm.budget, arm.fault), admitted(part)
    gate_seat = part.ids.index(plan.gate.member) if plan.gate else None
    alone = None if gate_seat is None else poll.ask(gate_seat, ~swarm_takes)
    poll.open = swarm_takes
    if played:
        decisions = played.decisions(with_ballots=isinstance(protocol, Conversation) and protocol.casts_ballots)
        poll.meter.absorb(played.meter)
    else:
        assert isinstance(protocol, Vote)
        decisions = protocol.decide(poll, arm.learnt)
    if gate_seat is not None and alone is not None:
        decisions = _behind_gate(decisions, alone, swarm_takes)
        if not arm.fault:
            decisions.measures.update(_savings(poll, gate_seat))

    scores, measures = await part.marker.mark_tied(decisions.answers), dict(decisions.measures)
    if part.takes_given_scores and not played:
        scores = await _as_given(part, decisions, members)
    for name, by_seat in played.solo_measures.items() if played else ():
        single = by_seat[members.index(strongest_first(members)[0])]
        measures[f"{name}_single"] = measures[name]._replace(values=single)
        measures[f"{name}_gain"] = measures[name]._replace(values=measures[name].values - single, unit="difference")
    for name, subset in played.scored_in.items() if played else ():
        measures[name] = Measure(scores, "share", subset)
    if arm.budget:
        measures["budget_exhausted"] = Measure(poll.meter.exhausted, "share")
    asked = {*compress(part.ids, map(np.any, poll.asked)), *(played.asked if played else ())}
    return SwarmArm(decisions.answers, decisions.ballots, scores, poll.meter, measures, asked, poll.asked)


async def _as_given(part: Part, decisions: Decisions, members: Sequence[SoloArm]) -> Floats:
    """One answer may have come with several scores. It earns the mean of those of the ballots that carried it."""
    assert decisions.ballots is not None
    ballots = (
        decisions.ballots if decisions.picked is None else np.where(decisions.picked, decisions.ballots, NO_ANSWER)
    )
    is_own = ballots == np.stack([arm.ballots for arm in members])
    marks = np.where(is_own, np.stack([arm.scores for arm in members]), await part.marker.mark(ballots))
    totals = np.zeros(len(part))
    for answers in decisions.answers:
        carried = (ballots == answers) & is_own & (answers != NO_ANSWER)
        carried |= (ballots == answers) & ~carried.any(axis=0) & (answers != NO_ANSWER)  # only a fault said it
        totals += (marks * carried).sum(axis=0) / np.maximum(carried.sum(axis=0), 1)
    scores: Floats = totals / np.maximum((decisions.answers != NO_ANSWER).sum(axis=0), 1)
    return scores


def _behind_gate(swarm: Decisions, alone: Codes, swarm_takes: Mask) -> Decisions:
    answers = np.where(swarm_takes, swarm.answers, NO_ANSWER)
    answers[0, ~swarm_takes] = alone[~swarm_takes]
    measures = {
        name: measure._replace(where=swarm_takes if measure.where is None else swarm_takes & measure.where)
        for name, measure in swarm.measures.items()
    }
    ballots = None if swarm.ballots is None else np.where(swarm_takes, swarm.ballots, alone)
    picked = None if swarm.picked is None else swarm.picked | ~swarm_takes
    return replace(swarm, answers=answers, ballots=ballots, measures=measures, picked=picked)


def _savings(poll: Poll, gate_seat: int) -> dict[str, Measure]:
    """The swarm never ran on the gated items, so it is taken to cost the same multiple of the member there."""
    kinds: dict[str, Unit] = {"calls": "number", "tokens": "number", "dollars": "dollars"}
    alone, together = (
        [amounts(bill, kind) for kind in kinds] for bill in (poll.voters.costs[gate_seat], poll.meter.spent)
    )
    ran = poll.open
    return {"gated": Measure(~ran, "share")} | {
        f"estimated_{kind}_saved": Measure(~ran * one * (swarm[ran].sum() / one[ran].sum() - 1), unit)
        for (kind, unit), one, swarm in zip(kinds.items(), alone, together, strict=True)
        if one[ran].sum() > 0
    }
