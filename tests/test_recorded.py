import json

import pytest
from workspace import member

SCORES = {"team": [1, 0.5, 1, 0.5], "m": [0.5, 0.5, 1, None], "n": [0, 1, 0, 0]}


def scored(space, members=SCORES, **extra):
    rows = [
        json.dumps({"item": f"q{position}", "member": name, "score": score, **extra})
        for name, scores in members.items()
        for position, score in enumerate(scores)
    ]
    return "--answers", space.write("scores.jsonl", "\n".join(rows))


def as_swarm(space, **settings):
    return "--swarm", space.swarm(protocol={"name": "recorded", "member": "team"}, **settings)


def test_one_name_is_the_swarm_and_the_rest_are_single_agents(space):
    report = space.vote("abab", {"swarm": "abab", "solo": "aaaa"}, "--protocol", "recorded")
    assert (report["swarm"]["value"], report["uplift"]["value"], report["faults"]) == (1, 0.5, [])
    assert ([entry["id"] for entry in report["members"]], report["cost"]["swarm"]["calls"]) == (["solo"], None)
    assert "prompts or tools may differ; faults were not measured" in report["sentence"]
    assert space.run("--reuse", space.last) == report


def test_scores_are_taken_as_given_and_both_commands_say_so(space):
    report = space.run(space.split([None] * 4, "given"), *scored(space), *as_swarm(space))
    assert (report["swarm"]["value"], report["best_single"]["value"], report["best_constant"]) == (0.75, 0.5, None)
    assert (member(report, "m")["no_answer"], "scores_as_given" in report["caveats"]) == (1, True)
    shown = " ".join(space.cli("verify", space.last).out.split())
    assert "scores were taken as given" in shown
    assert "faults were not measured" in shown


def test_a_score_beside_an_answer_is_its_mark_under_any_protocol(space):
    members = {"team": [0.25], "m": [0.5], "n": [0]}
    arguments = space.split("a"), *scored(space, members, answer="a")
    assert (space.run(*arguments)["swarm"]["value"], space.run(*arguments, *as_swarm(space))["swarm"]["value"]) == (
        0.25,
        0.25,
    )


def test_scores_cannot_vote(space):
    space.cli("run", space.split("aaaa"), *scored(space)).fails(2, "scores cannot vote")


def test_both_arms_must_be_marked_alike(space):
    arguments = space.split("aaaa"), *scored(space), "--answers", space.answers({"o": "aaaa"}), *as_swarm(space)
    space.cli("run", *arguments).fails(2, "`o`", "no score")


@pytest.mark.parametrize(
    ("members", "settings", "words"),
    [
        ({"team": [7], "m": [1]}, {}, "from 0 to 1"),
        ({"teams": [1], "m": [1]}, {}, "did you mean `teams`"),
        ({"team": [1], "m": [1], "n": [1]}, {"faults": ["drop"]}, "not seen"),
    ],
)
def test_bad_input_for_a_recorded_swarm(space, members, settings, words):
    space.cli("run", space.split("a"), *scored(space, members), *as_swarm(space, **settings)).fails(2, words)


def test_a_called_member_cannot_be_given_scores_afterwards(space, script):
    space.run(space.split("a"), "--swarm", space.swarm(members=script(m=lambda _: "a", n=lambda _: "b")))
    forged = space.sign_again(lambda document: document["evidence"]["sheets"][0].update(score=[0], answer=[None]))
    space.cli("verify", forged).fails(1, "taken as given")


def test_a_recorded_swarm_does_not_join_a_what_if_vote(space):
    space.vote("ab", {"swarm": "ab", "m": "aa", "n": "bb"}, "--protocol", "recorded")
    report = space.run("--reuse", space.last, "--protocol", "plurality")
    assert [entry["id"] for entry in report["members"]] == ["m", "n"]
