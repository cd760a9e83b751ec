"""One model's several samples, and repeats of every arm."""

import random
from collections import Counter
from itertools import combinations, count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from workspace import SHARED, member, needs_shared, position

from swarmbench.arrays import NO_ANSWER
from swarmbench.measure import estimators
from swarmbench.measure.bootstrap import resample
from swarmbench.measure.curve import curve

GOLD = list("abcde") * 6


def half_right(seed=0):
    draws, calls = random.Random(seed), count()
    return lambda prompt: f"ANSWER: {GOLD[position(prompt)] if draws.random() < 0.5 else f'x{next(calls)}'}"


def scores(points):
    return [point["score"]["value"] for point in points]


def enumerated(ballots, marks):
    """The mean score of a plurality vote over every subset of each size."""

    def score(subset):
        votes = Counter(ballot for ballot in subset if ballot != NO_ANSWER)
        leaders = [marks[answer] for answer, support in votes.items() if support == max(votes.values())]
        return np.mean(leaders) if leaders else 0

    return [np.mean(list(map(score, combinations(ballots, size)))) for size in range(1, len(ballots) + 1)]


@given(
    st.lists(st.integers(NO_ANSWER, 3), min_size=2, max_size=8),
    st.lists(st.sampled_from([0, 0.3, 1]), min_size=4, max_size=4),
)
def test_the_curve_equals_enumeration(ballots, marks):
    earned = np.array([[0 if ballot == NO_ANSWER else marks[ballot]] for ballot in ballots], float)
    assert curve(np.array(ballots)[:, None], earned)[:, 0] == pytest.approx(enumerated(ballots, marks), abs=1e-12)


@pytest.mark.parametrize("listed", [False, True])
def test_the_rival_of_samples_is_their_mean(space, script, listed):
    (model,) = script(m=half_right())
    members = [{"model": model["model"]}] * 16 if listed else [model | {"samples": 16}]
    report = space.run(space.split(GOLD), "--swarm", space.swarm(members=members))
    right = [sheet["answer"][item] == GOLD[item] for sheet in space.read()["evidence"]["sheets"] for item in range(30)]
    (rival,) = report["members"]
    assert (rival["id"], rival["samples"], len(script.prompts)) == (model["model"] if listed else "m", 16, 480)
    assert report["best_single"]["value"] == pytest.approx(np.mean(right))
    assert (report["verdict"], report["cost"]["ratio"]["value"]) == ("benefit", 16)
    assert "16 samples of one model" in report["sentence"]
    assert "no_control" not in report["caveats"]
    assert [scores(report["curve"])[end] for end in (0, -1)] == pytest.approx(
        [np.mean(right), report["swarm"]["value"]]
    )
    assert report["faults"][0]["levels"][0]["single_score"]["value"] == pytest.approx(np.mean(right))


@pytest.mark.parametrize("heat", [{"temperature": 1.5}, {"extra": {"temperature": 1.5}}])
def test_samples_at_a_temperature_need_the_usual_answer_as_a_baseline(space, server, heat):
    sample = half_right()
    server.respond = lambda request: sample(request.prompt)
    swarm = space.swarm(members=[{"id": "hot", "model": "openai/m", "samples": 12, **heat}], faults=[])
    assert "hot_samples" in space.run(space.split(GOLD), "--swarm", swarm)["caveats"]
    report = space.run("split.yaml", "--swarm", swarm, "--baseline", "openai/m")
    assert "hot_samples" not in report["caveats"]
    assert [(each["id"], each["baseline"]) for each in report["members"]] == [("hot", False), ("openai/m", True)]


def test_different_members_cannot_be_passed_off_as_samples(space, script):
    space.run(space.split(GOLD), "--swarm", space.swarm(members=script(a=half_right(1), b=half_right(2))))

    def pool(document):
        for each in document["plan"]["members"]:
            each["sample_of"] = "one"

    space.cli("verify", space.sign_again(pool)).fails(1, "only recorded answers")


@needs_shared
def test_the_published_samples(space):
    data = SHARED / "qwen_math"
    assert space.cli("import", data / "items.jsonl", "-o", "data", "--scoring", "math").status == 0
    report = space.run("data/split.yaml", "--answers", data / "replies.jsonl")
    assert report["best_single"]["value"] == pytest.approx(0.91, abs=0.002)
    assert report["swarm"]["value"] == scores(report["curve"])[-1] == pytest.approx(0.925)
    assert "8 samples of one model" in report["sentence"]
    assert "compared with one such sample" in report["sentence"]
    # The publisher has 94%, since it marks one best-rated `10000` wrong against `10{,}000`.
    assert space.run("--reuse", space.last, "--protocol", "best-of")["swarm"]["value"] == pytest.approx(0.95)


def test_every_arm_is_repeated_afresh(space, script):
    members = script(a=half_right(1), b=half_right(2))
    swarm = space.swarm(members=members, protocol="debate", faults=[])
    report = space.run(space.split(GOLD), "--swarm", swarm, "--repeats", 4)
    assert (report["items"], report["units"], len(script.prompts)) == (30, 30, 30 * 4 * 4)
    assert len(space.read()["split"]["items"]) == 30
    assert "30 items, 4 repeats of each" in report["sentence"]
    passes = np.reshape(space.read()["evidence"]["sheets"][0]["answer"], (30, 4)) == np.array(GOLD)[:, None]
    expected = [np.mean([passes[:, each].all(axis=1) for each in combinations(range(4), k)]) for k in range(1, 5)]
    assert scores(member(report, "a")["all_pass"]) == pytest.approx(expected)
    assert "More repeats would help" in space.cli("run", "--reuse", space.last).out

    space.run("split.yaml", "--swarm", swarm, "--repeats", 5, "--reuse", space.last)
    assert len(script.prompts) == 30 * 5 * 4


def test_repeats_of_a_deterministic_swarm_narrow_nothing(space, script):
    members = script(**{name: lambda prompt, n=n: GOLD[position(prompt) // n * n] for n, name in enumerate("abc", 1)})
    once = space.run(space.split(GOLD), "--swarm", space.swarm(members=members))
    report = space.run("split.yaml", "--swarm", "swarm.yaml", "--repeats", 6)
    assert report["uplift"] == pytest.approx(once["uplift"])
    assert report["repeats"]["with_twice_the_repeats"] == 0
    assert "More items would help" in space.cli("run", "--reuse", space.last).out


def test_an_answer_is_checked_once_whichever_repeats_give_it(space, script):
    space.write("check.py", "def score(given):\n    return given['answer'] == 'a'")
    swarm = space.swarm(members=script(a=lambda _: "a", b=lambda _: "b"), checker="check:score", repeats=3)
    space.run(space.split(["a"] * 4, "checked"), "--swarm", swarm)
    assert [len(sheet["answer"]) for sheet in space.read()["evidence"]["sheets"] if sheet["step"] == "check"] == [8]


def test_repeats_make_no_false_benefits():
    """The swarm is better on some items and worse on others, and no better in all."""
    draws, benefits, trials = np.random.default_rng(5), 0, 300
    units = np.repeat(np.arange(30), 8)
    for seed in range(trials):
        swarm, single = draws.random((2, len(units))) < draws.beta(0.6, 0.6, (2, 30))[:, units]
        sums = resample({"swarm": swarm, "members": single}, units, seed)
        benefits += estimators.uplift(sums["swarm"], sums["members"], "a")[0].low > 0
    assert benefits / trials <= 0.03


@needs_shared
def test_the_published_trials(space):
    for name in ("team", "single"):
        (space.folder / f"{name}.json").symlink_to(SHARED / "tau_bench/gpt-4o-airline.json")
    assert space.cli("import", "team.json", "single.json", "-o", "data").status == 0
    (answers,) = space.folder.glob("data/answers.*")
    report = space.run("data/split.yaml", "--answers", answers, "--swarm", "team")
    assert (report["items"], report["cost"]["best_single"]["calls"]) == (50, None)
    for points in (report["all_pass"], member(report, "single")["all_pass"]):
        assert scores(points) == pytest.approx([0.420, 0.273, 0.220, 0.200], abs=5e-4)
