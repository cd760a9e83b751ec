"""One item's debate: who is still in it, the ballots that they share, and how it comes through a collapse."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from swarmbench.protocols.checkpoint import (
    Baseline,
    Checkpoint,
    Directive,
    QuorumView,
    Receipt,
    Ruling,
    State,
    chain,
    guard,
)
from swarmbench.protocols.faults import Fault
from swarmbench.protocols.seats import Heard, Seats


class _Side(NamedTuple):
    rows: list[int]
    received: dict[int, Heard]  # by its first member; by all of them, if their hashes agree
    checkpoint: Checkpoint
    ruling: Ruling


class Room:
    def __init__(self, seats: Seats, item: int) -> None:
        self.item = item
        self.speakers = list(range(len(seats.ids)))
        self.ballots: dict[int, Heard] = {}
        self.hashes = [chain(seats.task(item).posed, {})]  # round 0: everyone has the question, and no ballot
        self.ruling: Ruling | None = None
        self.checkpoints: list[dict[str, Any]] = []
        self._seats = seats

    def share(self, cast: Mapping[int, Heard]) -> None:
        """A whole round, in which every ballot reaches everyone."""
        self.ballots = dict(sorted(cast.items()))
        self.hashes.append(self._hash(cast))

    def collapse(self, cast: Mapping[int, Heard], fault: Fault, directive: Directive) -> None:
        """A round in which some members crash or are cut off. Each side asks the guard for itself."""
        lost = [row for row in self.speakers if fault.struck[row, self.item]]
        groups = [[row for row in self.speakers if row not in lost], lost * (fault.schedule.kind == "partition")]
        sides = [self._take_stock(rows, cast, fault, directive) for rows in groups if rows]
        self.checkpoints = [msgspec.to_builtins(side.checkpoint) | msgspec.to_builtins(side.ruling) for side in sides]
        side = min(sides, key=lambda side: side.ruling.verdict == "CHECKPOINT_INCOMPLETE", default=None)
        self.ruling, self.speakers = side.ruling if side else None, []
        if side is None or side.ruling.action == "halt":
            self.ballots = {}
        elif side.ruling.action == "continue":
            self.speakers = side.rows
            self.share(side.received)
        # To fall back is to stop here, with the ballots of the last whole round.

    def _take_stock(self, rows: list[int], cast: Mapping[int, Heard], fault: Fault, directive: Directive) -> _Side:
        ids, round, baseline = self._seats.ids, fault.schedule.round, self.hashes[-1]

        def received_by(receiver: int) -> dict[int, Heard]:
            return {
                sender: ballot
                for sender, ballot in cast.items()
                if sender in rows or (fault.reaches is not None and fault.reaches[sender, receiver, self.item])
            }

        others = [ids[row] for row in self.speakers if row not in rows]
        checkpoint = Checkpoint(
            Baseline(round - 1, baseline),
            QuorumView(round - 1, {ids[row]: baseline for row in self.speakers}),
            Receipt(
                round,
                heartbeats={ids[row]: round if row in rows else round - 1 for row in self.speakers},
                crashed=others if fault.schedule.kind == "drop" else [],
            ),
            directive,
        )
        states = [State(ids[row], round, baseline, self._hash(received_by(row))) for row in rows]
        return _Side(rows, received_by(rows[0]), checkpoint, guard(checkpoint, states))

    def _hash(self, ballots: Mapping[int, Heard]) -> str:
        seats = self._seats
        return chain(self.hashes[-1], {seats.ids[row]: seats.answer_text(ballots[row].answer) for row in ballots})
