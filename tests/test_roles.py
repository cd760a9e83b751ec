"""What each arm costs in money and time, and who overturned or rescued an answer."""

import time

import pytest
from workspace import member, position

import swarmbench

GOLD = list("abcd") * 10


def right_unless(is_wrong):
    return lambda prompt: "ANSWER: x" if is_wrong(position(prompt), prompt) else f"ANSWER: {GOLD[position(prompt)]}"


def turned(report):
    return {role["id"]: (role["overturned"]["value"], role["rescued"]["value"]) for role in report["roles"]}


def test_a_judge_that_overturns_its_proposers_is_named(space, script):
    proposer = right_unless(lambda item, _: item < 4)
    members = script(a=proposer, b=proposer, judge=right_unless(lambda item, _: item >= 20))
    report = space.run(space.split(GOLD), "--swarm", space.swarm(members=members, protocol="judge"))
    assert turned(report) == {"a": (0, 0), "b": (0, 0), "judge": (0.5, 0.1)}
    assert [role["cost"]["calls"]["value"] for role in report["roles"]] == [1, 1, 1]
    assert "Overturned more right answers than it rescued wrong ones: judge." in " ".join(
        space.cli("run", "--reuse", space.last).out.split()
    )


def test_in_a_debate_only_those_who_changed_their_minds_turn_an_item(space, script):
    members = script(
        firm=right_unless(lambda *_: False),
        swayed=right_unless(lambda item, prompt: item < 10 and "debating" in prompt),
        wrong=right_unless(lambda *_: True),
    )
    report = space.run(
        space.split(GOLD), "--swarm", space.swarm(members=members, protocol={"name": "debate", "rounds": 3})
    )
    assert turned(report) == {"firm": (0, 0), "swayed": (0.25, 0), "wrong": (0, 0)}
    assert [(each["round"], each["score"]["value"]) for each in report["rounds"]] == [(1, 1), (2, 0.75), (3, 0.75)]
    assert (report["rounds"][0]["n_eff"], report["rounds"][-1]["n_eff"]) == (report["n_eff_alone"], report["n_eff"])


def test_in_a_vote_the_best_singles_answer_is_on_the_table(space):
    best, others = ["x"] * 4 + GOLD[4:], GOLD[:30] + ["y"] * 10
    report = space.vote(GOLD, {"best": best, "b": others, "c": others})
    assert turned(report) == {"best": (0, 0), "b": (0.25, 0.1), "c": (0.25, 0.1)}
    assert report["uplift"]["value"] == pytest.approx(0.1 - 0.25)


def test_a_member_whose_loss_raises_the_score_is_named(space):
    report = space.vote(GOLD * 5, {"good": GOLD * 5, "bad": ["x"] * 200})
    assert {each["id"]: each["gain"]["value"] for each in report["without"]} == {"bad": 0.5, "good": -0.5}
    assert "without: bad." in " ".join(space.cli("run", "--reuse", space.last).out.split())


def recorded(space, rows, *arguments, header="item,member,answer,cost,calls,input_tokens,output_tokens,seconds"):
    lines = (f"q{item},{name},{cells(item)}" for name, cells in rows.items() for item in range(len(GOLD)))
    return space.run(space.split(GOLD), "--answers", space.write("a.csv", "\n".join([header, *lines])), *arguments)


def test_advice_weighs_recorded_calls_and_never_takes_a_reply_for_one(space):
    gold = GOLD * 3
    lines = [f"q{n},{name},{said},{calls}" for name, calls in {"a": 7, "b": 3}.items() for n, said in enumerate(gold)]
    for cells, expected in ((4, ("calls", 3)), (3, ("replies", 1))):
        text = "\n".join(",".join(line.split(",")[:cells]) for line in ["item,member,answer,calls", *lines])
        space.run(space.split(gold), "--answers", space.write("a.csv", text))
        advice = swarmbench.advise(space.last).advice
        assert (advice.cost_unit, advice.cheapest_good.cost.value) == expected


def test_recorded_costs_are_used(space):
    rows = {
        "team": lambda item: f"{GOLD[item]},0.06,13,900,100,{item + 1}",
        "one": lambda item: f"{GOLD[item // 2 * 2]},0.01,2,90,10,2",
    }
    cost = recorded(space, rows, "--swarm", "team")["cost"]
    assert [cost["swarm"][unit]["value"] for unit in ("calls", "tokens", "dollars", "seconds")] == [
        13,
        1000,
        0.06,
        20.5,
    ]
    assert (cost["swarm"]["seconds"]["median"], cost["swarm"]["seconds"]["p95"]) == (20.5, 38.05)
    assert (cost["ratio"]["value"], cost["ratio"]["unit"], cost["swarm"]["seconds"]["ratio"]["value"]) == (
        6,
        "dollars",
        10.25,
    )
    assert (cost["swarm"]["per_right"]["value"], cost["best_single"]["per_right"]["value"]) == (0.06, 0.02)
    assert "the latency" in " ".join(space.cli("run", "--reuse", space.last).out.split())
    assert space.cli("verify", space.last, "--require", "cost.swarm.seconds.p95 <= 30").status == 4
    assert space.cli("verify", space.last, "--require", "cost.ratio.high <= 6").status == 0


@pytest.mark.parametrize(("protocol", "seconds"), [("plurality", 4), ("first-agreed", 2)])
def test_a_vote_waits_for_its_slowest_member(space, protocol, seconds):
    rows = {name: lambda item, wait=wait: f"{GOLD[item]},{wait}" for name, wait in zip("abc", (1, 2, 4), strict=True)}
    report = recorded(space, rows, "--protocol", protocol, header="item,member,answer,seconds")
    assert report["cost"]["swarm"]["seconds"]["value"] == seconds


def test_what_is_not_recorded_is_unknown(space):
    report = space.vote(GOLD, {"a": GOLD, "b": GOLD})
    assert set(report["cost"]["swarm"].values()) == set(member(report, "a")["cost"].values()) == {None}
    assert (report["cost"]["ratio"], "times" in report["sentence"]) == (None, False)


def test_a_conversation_takes_the_sum_of_its_rounds_without_our_queues(space, script):
    def slow(prompt):
        time.sleep(0.003)
        return "a"

    report = space.run(
        space.split("a" * 6), "--swarm", space.swarm(members=script(a=slow, b=slow), protocol="debate", faults=[])
    )
    seconds = {(sheet["step"], sheet["member"]): sheet["seconds"] for sheet in space.read()["evidence"]["sheets"]}
    rounds = [list(map(max, seconds[step, "a"], seconds[step, "b"])) for step in ("solo", "round-2")]
    assert report["cost"]["swarm"]["seconds"]["value"] == pytest.approx(sum(map(sum, rounds)) / 6)


def test_a_model_is_shown_the_files_that_a_program_would_find(space, script):
    split = space.split("ab", files=lambda item: {"data.txt": f"cell {item}"})
    space.run(split, "--swarm", space.swarm(members=script(m=lambda _: "a", n=lambda _: "b")))
    assert all(f"--- data.txt ---\ncell {position(prompt)}\n" in prompt for _, prompt in script.prompts)
