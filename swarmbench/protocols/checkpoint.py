"""Checkpoints for a swarm with no coordinator, and the guard that says whether survivors may go on.

The hashes show which survivors hold the same ballots. They are no defence against a member that lies.
"""

from collections.abc import Iterable, Mapping
from typing import Literal

import msgspec

from swarmbench import canonical
from swarmbench.schema import Record

Verdict = Literal["CHECKPOINT_COMPLETE", "CHECKPOINT_CONTRADICTORY", "CHECKPOINT_INCOMPLETE"]
Action = Literal["continue", "fall_back", "halt"]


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
    verdict: Verdict
    action: Action
    survivors: list[State]  # those that counted
    digest: str  # binds the checkpoint, its directive, and the survivors' states


def chain(parent: str, ballots: Mapping[str, str | None]) -> str:
    """The hash of a state after one more round's ballots."""
    return canonical.hex_digest([parent, dict(ballots)])


def guard(checkpoint: Checkpoint, states: Iterable[State]) -> Ruling:
    """Going on takes over half of the last quorum view, less the known dead: two sides cannot both have that."""
    baseline, view = checkpoint.survivor_hash_sync_manifest, checkpoint.last_known_quorum_view
    receipt, directive = checkpoint.collapse_detection_receipt, checkpoint.reconciliation_protocol_directive
    living = view.hashes.keys() - set(receipt.crashed) if view else set()
    survivors = sorted(
        {
            state
            for state in states
            if baseline
            and view
            and state.member in living
            and state.round == receipt.round
            and state.parent == baseline.hash == view.hashes[state.member]
        },
        key=msgspec.structs.astuple,
    )
    count = len({state.member for state in survivors})
    ruled: tuple[Verdict, Action] = "CHECKPOINT_COMPLETE", "continue"
    if 2 * count <= len(living) or count < directive.least_survivors:
        ruled = "CHECKPOINT_INCOMPLETE", "halt"
    elif len({state.hash for state in survivors}) > 1:
        ruled = "CHECKPOINT_CONTRADICTORY", directive.on_contradiction
    return Ruling(*ruled, survivors, canonical.digest(msgspec.to_builtins([checkpoint, survivors])))
