from itertools import product

import pytest
from msgspec.structs import replace
from workspace import trace, values

from swarmbench.protocols.checkpoint import (
    Baseline,
    Checkpoint,
    Directive,
    QuorumView,
    Receipt,
    State,
    chain,
    guard,
)

COMPLETE, CONTRADICTORY, INCOMPLETE = (f"CHECKPOINT_{word}" for word in ("COMPLETE", "CONTRADICTORY", "INCOMPLETE"))


def checkpoint(crashed="", members="abcde"):
    view = QuorumView(1, dict.fromkeys(members, "base"))
    return Checkpoint(Baseline(1, "base"), view, Receipt(2, dict.fromkeys(members, 1), list(crashed)))


def states(members, hash="next"):
    return [State(member, 2, "base", hash) for member in members]


@pytest.mark.parametrize(
    ("point", "claimed", "verdict", "action"),
    [
        (checkpoint(), states("abc"), COMPLETE, "continue"),
        (checkpoint(), states("ab"), INCOMPLETE, "halt"),
        (checkpoint(), states("ab") + states("c", "other"), CONTRADICTORY, "fall_back"),
        (checkpoint(), states("abc") + states("c", "other"), CONTRADICTORY, "fall_back"),
        (checkpoint(), states("abb") + states("b", "other"), INCOMPLETE, "halt"),
        (checkpoint(), states("abz"), INCOMPLETE, "halt"),
        (checkpoint(), [*states("ab"), State("c", 1, "base", "next")], INCOMPLETE, "halt"),
        (checkpoint(), [*states("ab"), State("c", 2, "older", "next")], INCOMPLETE, "halt"),
        (checkpoint("de"), states("ab"), COMPLETE, "continue"),
        (checkpoint("de"), states("ade"), INCOMPLETE, "halt"),
        (checkpoint("cde"), states("a"), INCOMPLETE, "halt"),
        (checkpoint("bcde"), states("a"), COMPLETE, "continue"),
        (checkpoint("abcde"), [], INCOMPLETE, "halt"),
        (replace(checkpoint(), survivor_hash_sync_manifest=None), states("abcde"), INCOMPLETE, "halt"),
        (replace(checkpoint(), last_known_quorum_view=None), states("abcde"), INCOMPLETE, "halt"),
    ],
)
def test_guard(point, claimed, verdict, action):
    ruling = guard(point, claimed)
    assert (ruling.verdict, ruling.action) == (verdict, action)


def test_two_sides_of_a_partition_never_both_go_on():
    for fates in product("12x", repeat=5):
        first, second, dead = (
            [member for member, fate in zip("abcde", fates, strict=True) if fate == f] for f in "12x"
        )
        assert "halt" in {guard(checkpoint(dead), states(side)).action for side in (first, second)}


def test_the_digest_binds_the_state_and_the_policy():
    strict = replace(checkpoint(), reconciliation_protocol_directive=Directive("halt"))
    rulings = guard(checkpoint(), states("abc")), guard(strict, states("abc")), guard(checkpoint(), states("abc", "x"))
    assert len({ruling.digest for ruling in rulings}) == 3
    assert guard(checkpoint(), states("cbaa")) == rulings[0]


def collapse(space, script, fault, size=4, items=1, **settings):
    """Everyone is right in round 1 and wrong afterwards, so a score shows which round's ballots were used."""
    members = script(**dict.fromkeys("mnopq"[:size], lambda prompt: "x" if "debating" in prompt else "a"))
    swarm = space.swarm(members=members, protocol={"name": "debate", **settings}, faults=[fault])
    return space.run(space.split("a" * items), "--swarm", swarm)["faults"][0]["levels"][1:]


def test_the_larger_side_goes_on_and_an_even_split_halts(space, script):
    lopsided, even, reversed_ = collapse(space, script, {"kind": "partition", "counts": [1, 2, 3]})
    assert (
        values(lopsided["measures"])["checkpoint_complete"] == values(reversed_["measures"])["checkpoint_complete"] == 1
    )
    assert values(even["measures"])["checkpoint_incomplete"] == 1
    assert "score_after_recovery" not in even["measures"]
    sides = trace(space.read(), "checkpoints", "partition 1")[0]
    assert [(len(side["survivors"]), side["action"]) for side in sides] == [(3, "continue"), (1, "halt")]
    hashes = trace(space.read(), "state_hashes")[0]
    assert sides[0]["survivor_hash_sync_manifest"]["hash"] == hashes[1] == chain(hashes[0], dict.fromkeys("mnop", "a"))


def test_a_ballot_that_reaches_only_some_makes_survivors_fall_back(space, script):
    (level,) = collapse(space, script, {"kind": "drop", "counts": [1], "delivery": "some"}, items=200)
    measures = values(level["measures"])
    assert measures["checkpoint_contradictory"] == pytest.approx(0.75, abs=0.1)  # three coins differ
    assert measures["checkpoint_complete"] + measures["checkpoint_contradictory"] == pytest.approx(1)
    assert level["score"]["value"] == measures["score_after_recovery"] == measures["checkpoint_contradictory"]


def test_the_directive_may_be_to_halt(space, script):
    fault = {"kind": "drop", "counts": [1], "delivery": "some"}
    (level,) = collapse(space, script, fault, items=40, on_contradiction="halt")
    assert level["score"]["value"] == 0 < values(level["measures"])["checkpoint_contradictory"]


def test_total_collapse_has_no_checkpoint(space, script):
    lone, nobody = collapse(space, script, {"kind": "drop", "counts": [3, 4], "round": 2})
    assert (values(lone["measures"])["checkpoint_complete"], values(nobody["measures"])["total_collapse"]) == (1, 1)
    assert nobody["score"]["value"] == 0
    assert [each["arm"] for each in space.read()["evidence"]["traces"]] == ["swarm", "fault 1, drop 3"]
