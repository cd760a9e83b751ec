"""Ways in which a swarm could look better than it is, each with the value that is right."""

import random
import re
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from workspace import position, trace

import swarmbench

GOLD = list("abcd") * 50
GATE = "--require", "uplift.low > 0"


def losing(share, answers, seed):
    draws = random.Random(seed)
    return ["-" if draws.random() < share else answer for answer in answers]


def right_on(share, seed, gold=GOLD):
    draws = random.Random(seed)
    return [answer if draws.random() < share else f"wrong-{seed}" for answer in gold]


def sampled(share, seed):
    """Each call is right by chance, and no two wrong answers agree."""
    draws, calls = random.Random(seed), count()
    return lambda prompt: f"ANSWER: {GOLD[position(prompt)] if draws.random() < share else f'x{seed}y{next(calls)}'}"


def run(space, *arguments, gold=GOLD, **settings):
    return space.run(space.split(gold), "--swarm", space.swarm(**settings), *arguments)


def test_lost_replies_make_no_benefit_and_raise_no_n_eff(space):
    answers = right_on(0.8, 0)
    report = space.vote(GOLD, {f"copy-{seed}": losing(0.3, answers, seed) for seed in range(3)})
    assert report["uplift"]["value"] > 0.15
    assert (report["verdict"], report["caveats"]) == ("no_benefit", ["missing_answers"])
    assert report["gain_on_unanswered"]["value"] == pytest.approx(report["uplift"]["value"])
    assert (report["n_eff"]["value"], report["n_eff"]["low"]) == (1, 1)
    assert report["missing"]["uplift"]["low"] > 0
    assert f'"{report["missing"]["member"]}" gave no answer to {report["missing"]["items"]} items' in report["sentence"]
    assert space.cli("verify", space.last, *GATE).status == 4
    assert "blank" in space.cli("run", "--reuse", space.last).out


def test_fractional_marks_widen_the_bounds_by_half_a_phantom(space):
    def uplift(mark):
        rows = (f"q{item},{name},{mark if item else 0}" for item in range(50) for name in ("swarm", "solo"))
        answers = space.write("scores.csv", "\n".join(["item,member,score", *rows]))
        return space.run(space.split([None] * 50, "given"), "--answers", answers, "--protocol", "recorded")

    whole, fractional = uplift(1), uplift(0.99)
    assert fractional["uplift"]["low"] == pytest.approx(whole["uplift"]["low"] - 1 / 100)
    assert fractional["uplift"]["high"] == pytest.approx(whole["uplift"]["high"] + 1 / 100)
    assert (fractional["outcomes"]["partial"]["value"], fractional["outcomes"]["wrong"]["value"]) == (0.98, 0.02)


def test_the_sentence_gives_the_cost_and_the_gain_that_is_not_ruled_out(space, script):
    answers = right_on(0.7, 1)
    report = run(space, members=script(**dict.fromkeys("mno", lambda prompt: answers[position(prompt)])))
    assert report["cost"]["ratio"] == {"value": 3, "low": 3, "high": 3, "unit": "calls"}
    assert "at 3.00 times the cost in calls" in report["sentence"]
    assert f"a gain of up to {report['uplift']['high'] * 100:.1f} points is not ruled out" in report["sentence"]


def test_a_benefit_without_a_control_says_how_to_add_one(space, script):
    members = script(m=sampled(0.7, 1), n=sampled(0.62, 2), o=sampled(0.62, 3))
    arguments = "run", space.split(GOLD), "--swarm", space.swarm(members=members), "-o", "first.json"
    first = space.cli(*arguments)
    assert space.read("first.json")["report"]["caveats"] == ["no_control"]
    assert "swarmbench run split.yaml --swarm swarm.yaml --control --reuse first.json" in first.err

    calls = len(script.prompts)
    report = space.run(*first.err.rpartition("swarmbench run ")[2].split())
    assert [name for name, _ in script.prompts[calls:]] == ["m"] * 600
    assert report["caveats"] in (["no_better_than_control"], ["no_better_than_control", "worse_than_control"])


def test_a_control_that_wins_is_said_to(space, script):
    report = run(space, "--control", members=script(m=sampled(0.75, 1), n=sampled(0.3, 2), o=sampled(0.3, 3)))
    assert report["control"]["difference"]["high"] < 0
    assert '"m" alone, sampled at the same cost, beat the swarm' in report["sentence"]


def test_a_vote_of_one_models_samples_needs_no_control(space, script):
    (only,) = script(m=sampled(0.6, 1))
    report = run(space, members=[{**only, "id": f"sample-{number}"} for number in range(5)])
    assert (report["verdict"], report["caveats"]) == ("benefit", [])


def test_the_control_is_matched_on_dollars(space, server):
    """The best member costs a quarter of what each other does, so the swarm's bill buys nine samples of it."""
    server.respond = lambda request: "ANSWER: " + ("a" if request.body["model"] == "cheap" else "b")
    prices = {"cheap": 1, "dear": 4, "dearer": 4}
    members = [{"model": f"openai/{name}", "price": {"input": p, "output": p}} for name, p in prices.items()]
    report = run(space, "--control", gold="a" * 10, members=members)
    assert (report["control"]["matched_on"], report["control"]["cost"]["calls"]["value"]) == ("dollars", 9)
    assert report["control"]["cost"]["dollars"]["value"] == pytest.approx(report["cost"]["swarm"]["dollars"]["value"])


def test_a_baseline_added_later_is_called_alone_and_is_not_exploratory(space, script):
    *members, big = script(m=sampled(0.6, 1), n=sampled(0.6, 2), big=sampled(0.99, 3))
    run(space, members=members)
    calls = len(script.prompts)
    report = space.run("--reuse", space.last, "--baseline", big["model"])
    assert [name for name, _ in script.prompts[calls:]] == ["big"] * len(GOLD)
    assert (report["verdict"], report["caveats"]) == ("worse", [])


def test_a_baseline_added_later_does_not_take_over_the_control(space, script):
    steady = right_on(0.8, 4)
    *members, late = script(
        m=sampled(0.7, 1), n=sampled(0.6, 2), o=sampled(0.6, 3), late=lambda prompt: steady[position(prompt)]
    )
    before = run(space, "--control", members=members)
    after = space.run("--reuse", space.last, "--baseline", late["model"])
    assert (after["best_single"]["member"], after["control"]) == (late["model"], before["control"])
    assert after["caveats"] == before["caveats"]
    assert space.run("--reuse", space.last) == after


def test_the_single_arm_fails_over_where_the_swarm_does(space, script):
    members = script(**dict.fromkeys("mnopq", lambda prompt: f"ANSWER: {GOLD[position(prompt)]}"))
    report = run(space, members=members, protocol="handoff", faults=[{"kind": "drop", "counts": [1, 2]}])
    (fault,) = report["faults"]
    assert (fault["slope"]["value"], fault["single_slope"]["value"]) == (0, 0)
    assert (report["unused_members"], report["caveats"]) == (list("nopq"), ["members_unused"])
    assert "up to 2 of 5 faulted" in space.cli("run", "--reuse", space.last).out


def test_n_eff_is_also_given_without_guessers(space):
    guesses = {f"guesser-{seed}": random.Random(seed).choices("abcd", k=len(GOLD)) for seed in range(2)}
    report = space.vote(GOLD, {**dict.fromkeys("mno", right_on(0.7, 9)), **guesses})
    assert report["n_eff"]["value"] > 2
    assert (report["n_eff_informed"]["value"], report["n_eff_informed"]["without"]) == (1, list(guesses))
    assert "without 2 members not shown to beat a constant answer" in report["sentence"]


@pytest.mark.parametrize("protocol", ["judge", "debate"])
def test_no_name_moves_a_reader_who_favours_the_last_reply(space, script, protocol):
    def last_heard(alone):
        return lambda prompt: (re.findall(r"ANSWER: [ab]\b", prompt) or [alone])[-1]

    functions = script(right=last_heard("ANSWER: a"), wrong=last_heard("ANSWER: b"), reader=last_heard("ANSWER: b"))

    def score(*ids):
        members = [{**function, "id": name} for function, name in zip(functions, ids, strict=True)]
        settings = {"name": "judge", "judge": ids[2]} if protocol == "judge" else protocol
        return run(space, gold="a" * 100, members=members, protocol=settings)["swarm"]

    first, last = score("aaa", "mmm", "reader"), score("zzz", "mmm", "reader")
    assert first == last
    assert 0.1 < first["value"] < 0.7


@pytest.mark.parametrize(
    ("call", "hop"),
    [
        *(
            (f"{spelling} over to you", {"active": "ann", "transfer_to": "bob", "payload": "over to you"})
            for spelling in ("Transfer_to_bob", r"transfer\_to\_bob", "TRANSFER_TO_BOB:", "transfer to Bob")
        ),
        ("Transfer_to_nobody", {"active": "ann", "botched_call": True}),
        (r"transfer\_to\_nobody", {"active": "ann", "botched_call": True}),
        ("Make a transfer to savings", {"active": "ann"}),
    ],
)
def test_a_transfer_is_never_graded_as_an_answer(space, script, call, hop):
    run(space, gold="a", members=script(ann=lambda _: call, bob=lambda _: "ANSWER: a"), protocol="handoff")
    assert trace(space.read(), "handoffs")[0][0] == hop


def test_a_figure_that_an_older_artefact_lacks_passes_no_gate(space):
    frozen = Path(__file__).parent / "format-1"
    old = frozen / "baseline.json"
    assert space.cli("verify", old, "--trust", frozen, "--require", "cost.ratio.high < 100").status == 4


def tied_marks(kind, draws, items):
    """A swarm and three members, none of whom it truly beats."""
    if kind == "slivers":  # it gains a little nearly everywhere, and now and then loses it all
        return np.vstack([np.where(draws.random(items) < 0.04, 0, 0.9375), np.full((3, items), 0.9)])
    marks = 1.0 * (draws.random((4, items)) < 0.7)
    return np.where(draws.random((4, items)) < [[0], [0.3], [0.3], [0.3]], np.nan, marks) if kind == "blanks" else marks


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["ties", "blanks", "slivers"])
def test_false_benefits_are_rare(space, kind):
    draws, items, trials, benefits = np.random.default_rng(7), 100, 200, 0
    split, names = space.split([None] * items, "given"), ["swarm", *"mno"]
    for seed in range(trials):
        marks = tied_marks(kind, draws, items)
        rows = (
            f"q{item},{names[seat]},{'' if np.isnan(mark) else mark}" for (seat, item), mark in np.ndenumerate(marks)
        )
        answers = space.write("scores.csv", "\n".join(["item,member,score", *rows]))
        result = swarmbench.run(split, answers=answers, protocol="recorded", seed=seed)
        benefits += result.report.verdict == "benefit"
    assert benefits / trials <= 0.03
