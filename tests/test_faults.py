import numpy as np
import pytest

from swarmbench import draws

GOLD = list("abcd") * 100


def scores(fault, arm="score"):
    return [level[arm]["value"] for level in fault["levels"]]


def only_fault(space, members, gold=GOLD, **schedule):
    (fault,) = space.vote(gold, members, faults=[schedule])["faults"]
    return fault


def perfect(count):
    return {f"m{number}": GOLD for number in range(count)}


@pytest.mark.parametrize(("size", "counts"), [(2, [0, 1]), (3, [0, 1]), (6, [0, 1, 2, 3]), (12, [0, 2, 3, 5, 6])])
def test_all_three_kinds_run_by_default_up_to_half_the_panel(space, size, counts):
    faults = space.vote(GOLD, perfect(size))["faults"]
    assert [fault["kind"] for fault in faults] == ["drop", "garble", "collude"]
    assert all([level["count"] for level in fault["levels"]] == counts for fault in faults)


def test_healthy_peers_carry_a_dropped_member(space):
    fault = only_fault(space, perfect(3), kind="drop", counts=[1, 2, 3], targets="strongest")
    assert scores(fault) == [1, 1, 1, 0]
    assert scores(fault, "single_score") == [1, 0, 0, 0]
    assert fault["slope"]["value"] == pytest.approx(np.polyfit([0, 1 / 3, 2 / 3, 1], [1, 1, 1, 0], 1)[0])


def test_random_targets_are_drawn_for_each_item(space):
    fault = only_fault(space, perfect(4), kind="drop")
    assert scores(fault, "single_score") == pytest.approx([1, 0.75, 0.5], abs=0.07)
    assert fault["single_slope"]["low"] < -1 < fault["single_slope"]["high"]


def test_each_member_has_one_place_in_an_items_order():
    assert (np.sort(draws.ranks("drop/targets", 1, 5, 50), axis=0) == np.arange(5)[:, None]).all()


def test_named_targets_are_struck_in_the_order_given(space):
    members = {"good": GOLD, "bad": ["x"] * 400, "worse": ["x"] * 400}
    assert scores(only_fault(space, members, kind="drop", targets=["worse", "bad"])) == [0, 0.5, 1]


def test_colluders_join_the_most_popular_wrong_answer(space):
    members = {name: [answer] for name, answer in zip("abcdefg", "rrrrxxy", strict=True)}
    assert scores(only_fault(space, members, "r", kind="collude", targets=["a"])) == [1, 0.5]


def test_colluders_agree_on_a_wrong_answer_when_nobody_gave_one(space):
    assert scores(only_fault(space, perfect(4), kind="collude", counts=[1, 2, 3])) == [1, 1, 0.5, 0]


def test_garble_picks_among_the_choices(space):
    split = space.split(["A"] * 400, "choice", choices=lambda _: list("wxyz"))
    answers = space.answers({"m": "A" * 400, "n": "A" * 400})
    report = space.run(split, "--answers", answers, "--swarm", space.swarm(faults=[{"kind": "garble", "counts": [2]}]))
    assert scores(report["faults"][0], "single_score") == pytest.approx([1, 0.25], abs=0.06)


def test_garble_without_choices_takes_another_items_answer(space):
    gold = [str(number) for number in range(50)]
    report = space.vote(gold, {"m": gold, "n": gold}, faults=[{"kind": "garble", "targets": "n"}])
    assert scores(report["faults"][0]) == [1, 0.5]


def test_faults_leave_n_eff_alone(space):
    members = {"m": "aab" * 20, "n": "aab" * 20}
    assert space.vote("a" * 60, members)["n_eff"] == space.vote("a" * 60, members, faults=[])["n_eff"]


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        ("{kind: drop, counts: [0, 3]}", "counts"),
        ("{kind: drop, counts: [0]}", "counts"),
        ("{kind: drop, targets: [z]}", "`z`"),
    ],
)
def test_a_schedule_that_cannot_run_is_named_with_its_line(space, schedule, words):
    swarm = space.write("swarm.yaml", f"name: mine\nfaults:\n  - {schedule}\n")
    ran = space.cli("run", space.split("a"), "--answers", space.answers({"m": "a", "n": "a"}), "--swarm", swarm)
    ran.fails(2, "swarm.yaml:3", words)
