"""Checkpoints for a swarm with no coordinator, and the guard that says whether survivors may go on.

The hashes show which survivors hold the same ballots. They are no defence against a member that lies.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

import msgspec

from swarmbench import canonical
from swarmbench.protocols.conversation import Heard, InnerEpisode
from swarmbench.protocols.faults import Collapse
from swarmbench.schema import Record

CheckpointVerdict = Literal["CHECKPOINT_COMPLETE", "CHECKPOINT_CONTRADICTORY", "CHECKPOINT_INCOMPLETE"]
Recovery = Literal["continue", "fall_back", "halt"]


class Baseline(Record, frozen=True):
    """The last state that everyone shared."""

    round: int
    hash: str


class QuorumView(Record, frozen=True):
    """The members, and their hashes, at the last whole round."""

    round: int
    hashes: dict[str, str]


class Receipt(Record, frozen=True):
    round: int  # in which the collapse was seen
    heartbeats: dict[str, int]  # the last round in which each member was heard
    crashed: list[str] = []  # known to be dead, as opposed to out of reach


class Directive(Record, frozen=True):
    on_contradiction: Literal["fall_back", "halt"] = "fall_back"
    least_survivors: int = 1


class Checkpoint(Record, frozen=True):
    survivor_hash_sync_manifest: Baseline | None
    last_known_quorum_view: QuorumView | None
    collapse_detection_receipt: Receipt
    reconciliation_protocol_directive: Directive = Directive()


class State(Record, frozen=True):
    """What one member claims to hold."""

    member: str
    round: int
    parent: str
    hash: str


class Ruling(Record, frozen=True):
    verdict: CheckpointVerdict
    action: Recovery
    survivors: list[State]  # those that counted
    digest: str  # binds the checkpoint, its directive, and the survivors' states


def chain(parent: str, ballots: Mapping[str, str | None]) -> str:
    """The hash of a state after one more round's ballots."""
    return canonical.hex_digest([parent, dict(ballots)])


def guard(checkpoint: Checkpoint, states: Iterable[State]) -> Ruling:
    """Going on takes over half of the last quorum view, less the known dead: two sides cannot both have that."""
    shared, view = checkpoint.survivor_hash_sync_manifest, checkpoint.last_known_quorum_view
    receipt, directive = checkpoint.collapse_detection_receipt, checkpoint.reconciliation_protocol_directive
    living = view.hashes.keys() - set(receipt.crashed) if view else set()
    survivors = sorted(
        {
            state
            for state in states
            if shared
            and view
            and state.member in living
            and state.round == receipt.round
            and state.parent == shared.hash == view.hashes[state.member]
        },
        key=msgspec.structs.astuple,
    )
    count = len({state.member for state in survivors})
    ruled: tuple[CheckpointVerdict, Recovery] = "CHECKPOINT_COMPLETE", "continue"
    if 2 * count <= len(living) or count < directive.least_survivors:
        ruled = "CHECKPOINT_INCOMPLETE", "halt"
    elif len({state.hash for state in survivors}) > 1:
        ruled = "CHECKPOINT_CONTRADICTORY", directive.on_contradiction
    return Ruling(*ruled, survivors, canonical.digest(msgspec.to_builtins([checkpoint, survivors])))


class _Side(NamedTuple):
    members: list[str]
    received: dict[str, Heard]  # by its first member; by all of them, if their hashes agree
    checkpoint: Checkpoint
    ruling: Ruling


class SharedBallots:
    """One item's debate: who is still in it, the ballots that they share, and how it comes through a collapse."""

    def __init__(self, episode: InnerEpisode, directive: Directive) -> None:
        self.speakers = list(episode.members)
        self.ballots: dict[str, Heard] = {}
        self.hashes = [chain(episode.task.posed, {})]  # round 0: everyone has the question, and no ballot
        self.collapse = episode.collapse()
        self.ruling: Ruling | None = None
        self.checkpoints: list[dict[str, Any]] = []
        self._episode, self._directive = episode, directive

    def end_round(self, cast: Mapping[str, Heard]) -> None:
        if self.collapse and self.collapse.round == len(self.hashes):
            self._come_through(self.collapse, cast)
        else:
            self._share(cast)

    def _share(self, cast: Mapping[str, Heard]) -> None:
        """A whole round, in which every ballot reaches everyone."""
        self.ballots = dict(sorted(cast.items()))
        self.hashes.append(self._hash(cast))

    def _come_through(self, collapse: Collapse, cast: Mapping[str, Heard]) -> None:
        """A round in which some members crash or are cut off. Each side asks the guard for itself."""
        lost = [member for member in self.speakers if member in collapse.lost]
        groups = [[member for member in self.speakers if member not in lost], [] if collapse.crashed else lost]
        sides = [self._take_stock(members, cast, collapse) for members in groups if members]
        self.checkpoints = [msgspec.to_builtins(side.checkpoint) | msgspec.to_builtins(side.ruling) for side in sides]
        side = min(sides, key=lambda side: side.ruling.verdict == "CHECKPOINT_INCOMPLETE", default=None)
        self.ruling, self.speakers = side.ruling if side else None, []
        if side is None or side.ruling.action == "halt":
            self.ballots = {}
        elif side.ruling.action == "continue":
            self.speakers = side.members
            self._share(side.received)
        # To fall back is to stop here, with the ballots of the last whole round.

    def _take_stock(self, members: list[str], cast: Mapping[str, Heard], collapse: Collapse) -> _Side:
        round, parent, present = collapse.round, self.hashes[-1], set(members)

        def received_by(receiver: str) -> dict[str, Heard]:
            return {
                sender: ballot
                for sender, ballot in cast.items()
                if sender in present or (sender, receiver) in collapse.delivered
            }

        checkpoint = Checkpoint(
            Baseline(round - 1, parent),
            QuorumView(round - 1, dict.fromkeys(self.speakers, parent)),
            Receipt(
                round,
                heartbeats={member: round if member in present else round - 1 for member in self.speakers},
                crashed=[member for member in self.speakers if collapse.crashed and member not in present],
            ),
            self._directive,
        )
        states = [State(member, round, parent, self._hash(received_by(member))) for member in members]
        return _Side(members, received_by(members[0]), checkpoint, guard(checkpoint, states))

    def _hash(self, ballots: Mapping[str, Heard]) -> str:
        self._episode.count_text(sum(len(ballot.answer or "") for ballot in ballots.values()))
        return chain(self.hashes[-1], {member: ballot.answer for member, ballot in ballots.items()})
