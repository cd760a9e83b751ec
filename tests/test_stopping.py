"""Stopping early by plan, and pilots."""

import csv
import json
import random

import numpy as np
import pytest
from workspace import SHARED, member, needs_shared, position

from swarmbench import draws
from swarmbench.measure import estimators
from swarmbench.measure.bootstrap import resample

GOLD = list("abcd") * 150
PANELS = json.loads((SHARED / "expected-2.json").read_text()) if SHARED.is_dir() else [None]


def right_on(share, seed):
    draws = random.Random(seed)
    return [answer if draws.random() < share else "wrong" for answer in GOLD]


def saying(answers):
    return lambda prompt: answers[position(prompt)]


WORSE = {"a": right_on(0.98, 1), "b": right_on(0.3, 2), "c": right_on(0.3, 3)}


def live(space, script, answers=WORSE, **settings):
    members = script(**{name: saying(each) for name, each in answers.items()})
    return space.split(GOLD), "--swarm", space.swarm(members=members, **settings)


@needs_shared
@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel and panel["data"])
def test_published_panels_stop_where_they_should(space, monkeypatch, panel):
    stream = draws.stream
    monkeypatch.setattr(
        draws, "stream", lambda label, seed: stream(label, f"sha256:{'0' * 64}" if label == "order" else seed)
    )
    data = SHARED / panel["data"]
    assert space.cli("import", data / "gold.csv", "-o", "data", "--scoring", "text").status == 0
    swarm = space.swarm(faults=[], only=panel["only"])
    for key, margin in (("stop_early", 0), ("stop_early_margin_0.02", 0.02)):
        report = space.run(
            "data/split.yaml", "--answers", data / "answers.csv", "--swarm", swarm, "--stop-early", "--margin", margin
        )
        assert (report["stopped"], report["items"]) == (panel[key]["stopped"], panel[key]["items"])
        assert report["uplift"] == pytest.approx(panel[key]["uplift"], abs=1e-9)


@needs_shared
@pytest.mark.slow
def test_a_live_run_of_the_published_panel_makes_no_call_beyond_its_look(space, server):
    with (SHARED / "mmlu_pro/gold.csv").open() as gold, (SHARED / "mmlu_pro/answers.csv").open() as answers:
        golds = {row["item"]: row["gold"] for row in csv.DictReader(gold)}
        said = {(row["member"], row["item"]): row["answer"] for row in csv.DictReader(answers)}
    ids, models = list(golds), sorted({model for model, _ in said})
    server.respond = lambda request: said[request.model, ids[position(request.prompt)]]
    swarm = space.swarm(members=[f"openai/{model}" for model in models])
    report = space.run(space.split(golds.values()), "--swarm", swarm, "--stop-early")
    assert (report["stopped"], report["verdict"]) == ("worse", "worse")
    assert len(server.requests) == 12 * report["items"] <= 12 * 3200


@pytest.mark.parametrize(("protocol", "calls"), [("plurality", 3), ("debate", 6), ("pool", None)])
def test_no_call_is_made_beyond_the_look_or_twice(space, script, protocol, calls):
    report = space.run(*live(space, script, protocol=protocol, faults=[]), "--stop-early")
    assert (report["stopped"], report["items"], report["verdict"]) == ("worse", 100, "worse")
    calibration = report["calibration"]["items"] if report["calibration"] else 0
    assert f"stopped early by plan, after 100 of {600 - calibration} items" in report["sentence"]
    assert len({position(prompt) for _, prompt in script.prompts}) == 100 + calibration
    assert len(script.prompts) == len(set(script.prompts))
    assert calls is None or len(script.prompts) == 100 * calls
    assert len(space.read()["split"]["items"]) == 600


def test_later_looks_reuse_every_call_and_faults_wait_for_the_stop(space, script):
    equals = {name: right_on(0.6, 1) for name in "abc"}
    arguments = live(space, script, equals, protocol="pool")
    report = space.run(*arguments, "--stop-early")
    assert (report["stopped"], report["items"]) == ("end", 480)
    stopping, script.prompts[:] = sorted(script.prompts), []
    space.run(*arguments)
    assert stopping == sorted(script.prompts)


def test_a_margin_ends_a_run_that_shows_no_such_gain(space):
    equals = {name: right_on(0.6, 1) for name in "abc"}
    report = space.vote(GOLD, equals, "--stop-early", "--margin", 0.03)
    assert (report["stopped"], report["items"], report["verdict"]) == ("margin", 200, "no_benefit")
    assert "once a gain of 3.0 points was ruled out" in report["sentence"]
    space.cli("run", "split.yaml", "--answers", "answers.jsonl", "--margin", 0.03).fails(2, "add --stop-early")
    space.cli("run", "split.yaml", "--answers", "answers.jsonl", "--stop-early", "--margin", 2).fails(2, "0.02")


def test_verify_replays_every_look(space):
    equals = {name: right_on(0.6, 1) for name in "abc"}
    space.vote(GOLD, equals, "--stop-early", "--margin", 0.03)

    def margin(share):
        return space.sign_again(lambda document: document["plan"]["stop_early"].update(margin=share))

    space.cli("verify", margin(0.2)).fails(1, "beyond where its plan stops")
    space.cli("verify", margin(0)).fails(1, "was not asked every item")
    space.cli("verify", space.sign_again(lambda document: document["plan"].pop("stop_early"))).fails(1, "not asked")

    def move_a_reply(document):
        for sheet in document["evidence"]["sheets"]:
            unseen, seen = sheet["why"].index("unasked"), sheet["why"].index(None)
            for column in (sheet["why"], sheet["answer"]):
                column[seen], column[unseen] = column[unseen], column[seen]

    space.cli("verify", space.sign_again(move_a_reply)).fails(1, "was not asked every item")


def test_the_order_follows_no_seed(space):
    def seen(seed):
        space.vote(GOLD, WORSE, "--stop-early", "--seed", seed)
        return space.read()["evidence"]["sheets"][0]["why"]

    assert seen(1) == seen(2)


def test_a_late_baseline_keeps_the_items_and_going_on_is_exploratory(space, script):
    panel = {
        name: [gold if random.Random(f"{name}{n}").random() < 0.6 else name for n, gold in enumerate(GOLD)]
        for name in "vwxyz"
    }
    arguments = live(space, script, panel)
    first = space.run(*arguments, "--stop-early")
    stopped, calls = space.last, len(script.prompts)
    assert first["stopped"] == "benefit"
    (big,) = script(big=saying(right_on(0.97, 9)))
    report = space.run("--reuse", stopped, "--baseline", big["model"])
    assert (report["items"], report["swarm"], report["verdict"]) == (first["items"], first["swarm"], "no_benefit")
    assert len(script.prompts) == calls + first["items"]

    report = space.run(*arguments, "--reuse", stopped)
    assert (report["items"], "exploratory" in report["caveats"]) == (600, True)
    assert len(script.prompts) == 5 * 600 + first["items"]


def test_a_dry_run_gives_the_cost_at_each_look(space, script):
    forecast = json.loads(space.cli("run", *live(space, script), "--stop-early", "--dry-run", "--json").out)
    assert [(look["items"], look["calls"]) for look in forecast["looks"]] == [(100, 300), (200, 600), (400, 1200)]
    assert (forecast["calls"], script.prompts) == (1800, [])


def test_stopping_makes_no_false_benefits():
    """One rival is the worst case: there is no best of several to pull the estimate down."""
    generator, benefits, trials = np.random.default_rng(8), 0, 200
    for seed in range(trials):
        swarm, single = generator.random((2, 600)) < 0.6
        for items, tail in ((100, 10), (200, 10), (400, 10), (600, 220)):
            sums = resample({"swarm": swarm[:items], "members": single[:items]}, np.arange(items), seed, tail)
            if (
                verdict := estimators.verdict(estimators.uplift(sums["swarm"], sums["members"], "a")[0])
            ) != "no_benefit":
                break
        benefits += verdict == "benefit"
    assert benefits / trials <= 0.03


def test_a_pilot_signs_nothing_projects_the_rest_and_is_not_paid_for_twice(space, server):
    server.respond = lambda request: "Hmm." if request.model == "n" and position(request.prompt) % 2 else "ANSWER: 1"
    members = [{"id": name, "model": f"openai/{name}", "price": {"input": 100, "output": 0}} for name in "mn"]
    arguments = space.split(["1"] * 60, "number"), "--swarm", space.swarm(members=members, protocol="debate", faults=[])
    pilot = json.loads(space.cli("run", *arguments, "--pilot", 8, "--json").out)
    assert (len(pilot["items"]), len(server.requests), list(space.folder.glob("*.json"))) == (8, 32, [])
    assert (pilot["rest"]["calls"], pilot["rest"]["dollars"]) == (208, pytest.approx(0.208))
    shown = space.cli("run", *arguments, "--pilot", 8).out
    assert "unreadable" in shown
    assert "Hmm." in shown
    report = space.run(*arguments)
    assert (len(server.requests), "exploratory" in report["caveats"]) == (240, False)
    assert member(report, "n")["causes"] == {"unreadable": 30}


@pytest.mark.parametrize(("items", "is_exploratory"), [(8, False), (9, True)])
def test_a_plan_changed_after_a_large_pilot_is_exploratory(space, script, items, is_exploratory):
    members = script(a=saying(GOLD), b=saying(GOLD))
    arguments = space.split(GOLD[:40]), "--swarm", space.swarm(members=members)
    assert space.cli("run", *arguments, "--pilot", items).status == 0
    assert ("exploratory" in space.run(*arguments, "--protocol", "majority")["caveats"]) == is_exploratory


def test_a_pilot_is_small_and_makes_calls(space, script):
    space.cli("run", *live(space, script), "--pilot", 51).fails(2, "1 to 50")
    space.cli("run", "split.yaml", "--answers", space.answers(WORSE), "--pilot", 5).fails(2, "calls nobody")


def test_a_run_that_may_stop_early_is_not_ranked(space):
    space.vote(GOLD, WORSE, "--stop-early")
    built = space.cli("leaderboard", ".", "-o", "site")
    assert "Not ranked run-1.json: it was allowed to stop early" in built.err
    assert "Not ranked: it was allowed to stop early" in (space.folder / "site/index.html").read_text()
    assert space.cli("advise", space.last).status == 0
