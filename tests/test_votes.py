from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from workspace import member

from swarmbench.protocols.tally import tally


def score(report):
    return report["swarm"]["value"]


def one_item(answers):
    return {f"m{position}": [answer] for position, answer in enumerate(answers)}


@pytest.mark.parametrize(
    ("protocol", "answers", "expected", "outcome"),
    [
        ("plurality", "bbacd", 1, "right"),
        ("plurality", "bac", 1 / 3, "tied"),
        ("plurality", "b--", 1, "right"),
        ("plurality", "aab", 0, "wrong"),
        ("majority", "bbacd", 0, "no_answer"),
        ("majority", "bb--", 0, "no_answer"),
        ("majority", "bb-", 1, "right"),
        ("unanimous", "b--", 0, "no_answer"),
        ("unanimous", "bbb", 1, "right"),
        ("first-agreed", "abbaa", 1, "right"),
        ("first-agreed", "--b", 0, "no_answer"),
    ],
)
def test_vote(space, protocol, answers, expected, outcome):
    report = space.vote("b", one_item(answers), "--protocol", protocol)
    assert score(report) == pytest.approx(expected)
    assert report["outcomes"][outcome]["value"] == 1
    assert report["outcomes"]["dissent"]["value"] == (len(set(answers) - {"-"}) > 1)


def test_first_agreed_pays_only_for_the_calls_that_it_needs(space):
    report = space.vote("bb", {"z": "bb", "y": "ba", "x": "ab", "w": "aa"}, "--protocol", "first-agreed")
    assert (score(report), report["cost"]["replies"]["value"]) == (1, 2.5)


def test_weights_go_by_id_when_a_member_is_silent(space):
    members = {"a": "-", "b": "x", "c": "y", "d": "y"}
    assert score(space.vote("x", members, protocol="weighted", members=[{"id": "b", "weight": 3}])) == 1


def test_weights_that_add_up_alike_tie(space):
    weights = [{"id": name, "weight": weight} for name, weight in zip("abc", (0.1, 0.2, 0.3), strict=True)]
    assert score(space.vote("x", {"a": "x", "b": "x", "c": "y"}, protocol="weighted", members=weights)) == 0.5


def test_evidence_sums_confidences(space):
    signals = [("alpha", 0.31), ("beta", 0.33), ("beta", 0.34), ("gamma", 0.45)]
    report = space.vote(["beta"], one_item(signals), "--protocol", "evidence")
    assert score(report) == 1
    assert report["measures"]["winning_evidence"]["value"] == 0.67
    assert report["measures"]["strongest_signal"]["value"] == 0.45


def test_evidence_without_confidences_is_bad_input(space):
    answers = space.answers({"a": [("x", 0.5)], "b": ["x"]})
    space.cli("run", space.split("x"), "--answers", answers, "--protocol", "evidence").fails(2, "confidence", "`b`")


def test_votes_are_taken_over_normal_forms(space):
    assert score(space.vote(["18"], one_item(["18.0", "$18", "7"]), scoring="number")) == 1


def test_under_contains_only_identical_replies_vote_together(space):
    replies = ["red and blue", "blue and red", "Red, BLUE", "red", "red"]
    report = space.vote([["red", "blue"]], one_item(replies), scoring="contains")
    assert (score(report), member(report, "m2")["score"]["value"]) == (0.5, 1)


@pytest.mark.parametrize("protocol", ["plurality", "weighted", "majority", "unanimous", "evidence"])
def test_order_in_the_file_changes_no_number(space, protocol):
    random = np.random.default_rng(5)
    members = {
        name: [(answer, round(random.random(), 1)) for answer in random.choice(list("abc-"), 40).tolist()]
        for name in "pqrst"
    }
    gold = random.choice(list("abc"), 40).tolist()
    forwards = space.vote(gold, members, "--protocol", protocol)
    backwards = space.vote(gold, dict(reversed(members.items())), "--protocol", protocol)
    backwards["members"].reverse()
    assert forwards == backwards


def test_no_seed_moves_the_estimate(space):
    members = {"m": "abab", "n": "aabb"}
    assert {score(space.vote("aaaa", members, "--seed", seed)) for seed in range(3)} == {0.5}


@given(st.lists(st.lists(st.integers(-1, 3), min_size=4, max_size=4), min_size=1, max_size=9))
def test_tally_equals_a_plain_count(rows):
    ballots = np.array(rows, np.int32)
    for column, leaders in zip(ballots.T, tally(ballots).leaders().T, strict=True):
        counts = Counter(column[column >= 0].tolist())
        assert sorted(leaders[leaders >= 0]) == sorted(a for a in counts if counts[a] == max(counts.values()))
