"""Members answer, read the others' replies, and answer again; then they vote."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self, get_args

import numpy as np
from msgspec import Meta

from swarmbench.arrays import NO_ANSWER, Mask
from swarmbench.protocols.checkpoint import Directive, Verdict
from swarmbench.protocols.panel import SILENCE, Panel
from swarmbench.protocols.protocol import Decision, Measure, Protocol, as_ballots, revise
from swarmbench.protocols.quoting import quote, quote_all
from swarmbench.protocols.room import Room
from swarmbench.protocols.seats import Ask, Heard
from swarmbench.protocols.votes import RULES, Rule
from swarmbench.schema import PositiveCount
from swarmbench.templates import require_places

_PROMPT = """You are on a panel that is debating the question below.

Your last reply:
{own}

The other members' replies:

{replies}

Weigh their reasoning against your own, then answer again.

{question}"""


class Debate(Protocol, frozen=True, tag="debate"):
    talks: ClassVar[bool] = True
    has_checkpoints: ClassVar[bool] = True

    rounds: Annotated[int, Meta(ge=2)] = 2  # the first is the members' solo replies
    vote: Rule = "plurality"
    on_contradiction: Literal["fall_back", "halt"] = "fall_back"
    least_survivors: PositiveCount = 1
    prompt: str = _PROMPT

    @property
    def last_round(self) -> int:
        return self.rounds

    @property
    def revises_ballots(self) -> bool:
        return True

    def resolve(self, listed: Sequence[str]) -> Self:
        require_places(self.prompt, "question", "replies")
        return self

    def coaches(self) -> bool:
        return self.prompt != _PROMPT

    def decide(self, panel: Panel) -> Decision:
        rooms = [Room(panel.seats, item) for item in np.flatnonzero(panel.open).tolist()]
        fault = panel.fault if panel.fault and panel.fault.collapses else None
        revised = panel.seats.solo.answers
        for round in range(1, self.rounds + 1):
            cast = panel.solo_replies(range(panel.size)) if round == 1 else self._argue(panel, rooms, round)
            revised = revise(revised, cast)
            for room in rooms:
                if fault and round == fault.schedule.round:
                    room.collapse(cast[room.item], fault, Directive(self.on_contradiction, self.least_survivors))
                elif room.speakers:
                    room.share(cast[room.item])
        final = {room.item: room.ballots for room in rooms}
        ballots = as_ballots([final.get(item, {}) for item in range(panel.items)], panel.size)
        answers = RULES[self.vote](ballots, panel.seats.weights)
        if not fault:
            measures = {
                "ballots_changed": Measure((revised != panel.seats.solo.answers).mean(axis=0), "share"),
                "ballots_missing": Measure((ballots == NO_ANSWER).mean(axis=0), "share"),
            }
            hashes = {room.item: room.hashes for room in rooms}
            return Decision(answers, ballots, revised, measures=measures, traces={"state_hashes": hashes})
        shares = {verdict.lower(): _ruled(panel, rooms, verdict) for verdict in get_args(Verdict)}
        shares["total_collapse"] = ~np.any(list(shares.values()), axis=0)
        return Decision(
            answers,
            ballots,
            measures={name: Measure(share, "share") for name, share in shares.items()},
            scored_where={"score_after_recovery": _ruled(panel, rooms, "continue", "fall_back")},
            traces={"checkpoints": {room.item: room.checkpoints for room in rooms if room.checkpoints}},
        )

    def _argue(self, panel: Panel, rooms: list[Room], round: int) -> list[dict[int, Heard]]:
        """Each item's ballots after one more round. A member whom the budget leaves unasked keeps its last."""
        cast: list[dict[int, Heard]] = [{} for _ in range(panel.items)]
        asks = []
        for room in rooms:
            cast[room.item] = {row: room.ballots[row] for row in room.speakers if row in room.ballots}
            for row in room.speakers:
                prompt = panel.seats.allowance.fill(
                    self.prompt,
                    own=quote(room.ballots.get(row)),
                    replies=quote_all(ballot for other, ballot in room.ballots.items() if other != row),
                    question=panel.seats.question(row, room.item),
                )
                asks.append(Ask(row, room.item, f"round-{round}", prompt))
        for ask, reply in panel.ask(round, asks).items():
            cast[ask.item][ask.row] = reply
            if reply is SILENCE:
                del cast[ask.item][ask.row]
        return cast


def _ruled(panel: Panel, rooms: list[Room], *rulings: str) -> Mask:
    """The items on which the guard gave any of these verdicts or actions."""
    found = np.zeros(panel.items, bool)
    for room in rooms:
        found[room.item] = room.ruling is not None and (room.ruling.verdict in rulings or room.ruling.action in rulings)
    return found
