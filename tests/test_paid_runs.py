"""Whole runs against a loopback server: what they cost, and what survives when they are stopped."""

import hashlib
import json
import os
import random
import resource
import signal
import threading
from collections import Counter
from pathlib import Path

import pytest
from provider_server import KEYS, Delay, Raw, Reset, Text
from workspace import member, untimed

from swarmbench import canonical

THREE = "-m", "openai/gpt-5", "-m", "anthropic/claude-opus-4-7", "-m", "gemini/gemini-2.0-flash"
NO_QUOTA = Raw(429, {"error": {"type": "insufficient_quota", "message": "No credit."}})
A_DOLLAR_A_TOKEN_OUT = {"price": {"input": 0, "output": 1e6}, "max_tokens": 10}


def steady(request):
    return f"ANSWER: {'ab'[hashlib.sha256((request.model + request.prompt).encode()).digest()[0] % 2]}"


def pair(**settings):
    return [{"id": name, "model": f"openai/{name}", **settings} for name in "mn"]


def test_three_model_names_are_all_that_it_takes(space, server):
    server.respond = lambda _: Text("ANSWER: a", input_tokens=1000, output_tokens=100)
    report = space.run(space.split("ab"), *THREE)
    prices = [entry["price"] for entry in space.read()["plan"]["members"]]
    dollars = sum(1000 * price["input"] + 100 * price["output"] for price in prices) / 1e6
    assert Counter(request.dialect for request in server.requests) == {"openai": 2, "anthropic": 2, "gemini": 2}
    assert [report["cost"]["swarm"][name]["value"] for name in ("calls", "tokens", "dollars")] == pytest.approx(
        [3, 3300, dollars]
    )
    assert report["cost"]["best_single"]["tokens"]["value"] == 1100


def test_an_unknown_price_is_unknown(space, server):
    report = space.run(space.split("a"), "-m", "openai/gpt-5", "-m", "openai/homemade")
    assert (report["cost"]["swarm"]["dollars"], report["cost"]["swarm"]["tokens"]["value"]) == (None, 30)
    space.cli("run", "split.yaml", "-m", "openai/gpt-5", "-m", "openai/homemade", "--max-spend", 5).fails(2, "price")


def test_a_long_call_is_charged_at_its_tier(space, server):
    server.respond = lambda request: Text("a", input_tokens=101 if request.model == "m" else 100, output_tokens=1)
    price = {
        "input": 1e6,
        "output": 0,
        "tiers": [{"above": 100, "input": 2e6, "output": 0}, {"above": 50, "input": 1e6, "output": 0}],
    }
    report = space.run(space.split("a"), "--swarm", space.swarm(members=pair(price=price)))
    assert [entry["cost"]["dollars"]["value"] for entry in report["members"]] == [202, 100]


def test_copies_of_a_model_get_their_own_replies(space, server):
    server.respond = lambda request: f"ANSWER: {request.number}"
    swarm = "members:\n  - openai/x\n  - {model: openai/x, system: null}\n  - {model: openai/x, system: Be strict.}\n"
    space.run(space.split("0"), "--swarm", space.write("swarm.yaml", swarm))
    assert sorted(sheet["answer"] for sheet in space.read()["evidence"]["sheets"]) == [["0"], ["1"], ["2"]]
    assert Counter(request.system for request in server.requests) == {None: 2, "Be strict.": 1}


def test_extras_keep_their_types(space, server):
    swarm = "members:\n  - openai/n\n  - {model: openai/m, extra: {seed: 7, top_p: 0.5, store: false, user: '7'}}\n"
    space.run(space.split("a"), "--swarm", space.write("swarm.yaml", swarm))
    (body,) = (request.body for request in server.requests if request.model == "m")
    assert [body[key] for key in ("seed", "top_p", "store", "user")] == [7, 0.5, False, "7"]


def test_non_answers_are_counted_by_cause_and_the_unreadable_are_shown(space, server):
    def chat(message):
        return Raw(200, {"choices": [{"message": message, "finish_reason": "stop"}]})

    replies = [
        Text("ANSWER: 1", truncated=True),
        chat({"content": None, "refusal": "No."}),
        chat({"content": None}),
        Raw(400, {"error": {"code": "context_length_exceeded", "message": "Too long."}}),
        "Who can say?",
    ]
    server.respond = lambda request: replies[int(request.prompt[9])] if request.model == "m" else "1"
    arguments = space.split("11111", "number"), "--swarm", space.swarm(members=pair())
    causes = member(space.run(*arguments), "m")["causes"]
    assert causes == {"blank": 1, "refused": 1, "too_long": 1, "truncated": 1, "unreadable": 1}
    assert "Who can say?" in space.cli("run", *arguments).out


def test_a_wrong_key_costs_one_call_for_each_member_and_shows_nowhere(space, server):
    echo = Raw(401, {"error": {"message": f"Bad key {KEYS['anthropic']}"}})
    server.respond = lambda request: echo if request.dialect == "anthropic" else f"a {KEYS[request.dialect]}"
    stopped = space.cli("run", space.split("a" * 50), *THREE)
    stopped.fails(5, "claude", "ANTHROPIC_API_KEY")
    assert len(server.requests) <= 3
    assert f"OPENAI_API_KEY goes to {server.url.removeprefix('http://')}" in stopped.err
    kept = b"".join(path.read_bytes() for path in Path(os.environ["SWARMBENCH_HOME"], "replies").iterdir())
    server.respond = lambda request: f"a {KEYS[request.dialect]}"
    space.run("split.yaml", *THREE)
    everything = stopped.err + stopped.out + kept.decode("latin-1") + json.dumps(space.read())
    assert not any(key in everything for key in KEYS.values())


def test_a_swarm_files_address_gets_no_standard_key_and_its_secrets_are_not_recorded(space, server):
    url = server.url.replace("//", "//me:pass-word-1@") + "/v1?token=abc123xyz"
    members = [{"model": "openai/m", "base_url": url}, {"model": "openai/n", "base_url": server.url}]
    space.run(space.split("a"), "--swarm", space.swarm(members=members))
    assert not any(KEYS["openai"] in str(dict(request.headers)) for request in server.requests)
    assert [entry["base_url"] for entry in space.read()["plan"]["members"]] == [f"{server.url}/v1"] * 2


def stop_midway(space, server, *arguments):
    server.respond = lambda request: NO_QUOTA if request.number >= 20 else steady(request)
    space.cli("run", *arguments).fails(5, "resumes")
    server.requests.clear()
    server.respond = steady


def test_an_exhausted_quota_stops_and_the_same_command_resumes(space, server):
    arguments = space.split("ab" * 15), "--swarm", space.swarm(members=pair())
    stop_midway(space, server, *arguments)
    assert not list(space.folder.glob("*.json"))
    resumed = space.run(*arguments)
    assert (len(server.requests), space.held) == (40, 0)
    assert untimed(resumed) == untimed(space.run(*arguments))


def test_twenty_kills_amid_failing_calls_change_nothing(space, server):
    arguments = space.split("ab" * 150), *THREE, "--concurrency", 4
    server.respond = steady
    undisturbed = space.run(*arguments)
    chance, served, kill_at = random.Random(1), [], None

    def unreliable(request):
        if chance.random() < 0.2:
            return chance.choice([Raw(429), Raw(500), Reset()])
        served.append(request)
        if len(served) == kill_at:
            threading.Timer(chance.random() / 200, process.kill).start()
        return steady(request)

    server.respond = unreliable
    for _ in range(20):
        kill_at = len(served) + chance.randrange(1, 30)
        process = space.start("run", *arguments)
        process.communicate()
        assert process.returncode == -signal.SIGKILL
    kill_at = None
    assert untimed(space.run(*arguments)) == untimed(undisturbed)
    assert len(served) <= 900 + 20 * 12  # only calls in flight are repeated: four to each of three endpoints


def test_ctrl_c_stops_with_status_5_and_keeps_the_replies(space, server):
    def hang_after_ten(request):
        if request.number == 10:
            process.send_signal(signal.SIGINT)
        return steady(request) if request.number < 10 else Delay(60, "a")

    arguments = space.split("ab" * 10), "--swarm", space.swarm(members=pair()), "--concurrency", 1
    server.respond = hang_after_ten
    process = space.start("run", *arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    message = process.communicate(timeout=30)[1]
    assert (process.returncode, "Traceback" in message) == (5, False)
    server.requests.clear()
    server.respond = steady
    space.run(*arguments)
    assert len(server.requests) == 30


def test_a_full_disk_stops_the_run_and_loses_nothing_written(space, server):
    server.respond = lambda request: "Well. " * 300 + steady(request)
    arguments = space.split("ab" * 50), "--swarm", space.swarm(members=pair()), "--concurrency", 1
    process = space.start("run", *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**5,) * 2))
    message = process.communicate()[1]
    assert process.returncode == 5
    assert "store cannot be written" in message
    space.run(*arguments)
    assert len(server.requests) == 201


def test_max_spend_is_never_passed_and_the_run_resumes(space, server):
    server.respond = lambda request: Delay(0.005, Text(steady(request), output_tokens=8))
    arguments = space.split("ab" * 10), "--swarm", space.swarm(members=pair(**A_DOLLAR_A_TOKEN_OUT))
    for _ in range(2):
        space.cli("run", *arguments, "--max-spend", 100).fails(5, "$96.00 is spent", "--max-spend")
        assert len(server.requests) == 12
    space.run(*arguments, "--max-spend", 322)
    assert len(server.requests) == 40


def test_a_budget_cuts_the_swarm_but_not_the_single_arm(space, server):
    """Each call may cost $10. On the second item the first costs $8, which leaves too little for another."""

    def respond(request):
        tokens = 8 if "1" in request.prompt else 2
        return Text("x" if request.model == "m" else "a", output_tokens=tokens)

    server.respond = respond
    members = [*pair(**A_DOLLAR_A_TOKEN_OUT), {"id": "o", "model": "openai/o", **A_DOLLAR_A_TOKEN_OUT}]
    report = space.run(space.split("aa"), "--swarm", space.swarm(members=members[::-1], budget={"dollars": 15}))
    assert (report["swarm"]["value"], report["best_single"]["value"]) == (0.5, 1)
    assert report["measures"]["budget_exhausted"]["value"] == 0.5
    assert [report["cost"]["swarm"][name]["value"] for name in ("calls", "dollars")] == [2, 7]


def test_a_token_budget_needs_no_price_but_a_dollar_budget_does(space, server):
    report = space.run(space.split("a"), "--swarm", space.swarm(members=pair(max_tokens=50), budget={"tokens": 999}))
    assert report["measures"]["budget_exhausted"]["value"] == 0
    space.cli("run", "split.yaml", "--swarm", space.swarm(members=pair(), budget={"dollars": 1})).fails(2, "price")


def test_a_dry_run_calls_nothing_and_announces_the_plan(space, server):
    arguments = space.split("ab" * 50), *THREE
    shown = space.cli("run", *arguments, "--dry-run").out
    assert (server.requests, list(space.folder.glob("*.json"))) == ([], [])
    assert not list(Path(os.environ["SWARMBENCH_HOME"]).rglob("*.*"))
    for words in ("300 calls", '"model": "gpt-5"', "Question 0?", "$", "smallest uplift"):
        assert words in shown
    space.run(*arguments)
    assert canonical.digest(space.read()["plan"]) in shown


def test_concurrency_is_for_each_endpoint(space, server):
    server.respond = lambda _: Delay(0.02, "a")
    space.run(space.split("a" * 20), "--swarm", space.swarm(members=pair()), "--concurrency", 3)
    assert server.peak_in_flight == 3


def test_a_call_that_timed_out_counts_against_the_cap(space, server):
    server.respond = lambda request: Delay(5, "a") if request.number in (2, 3) else Text("a", output_tokens=10)
    arguments = space.split("a" * 20), "--swarm", space.swarm(members=pair(timeout=0.5, **A_DOLLAR_A_TOKEN_OUT))
    for _ in range(2):
        space.cli("run", *arguments, "--max-spend", 100).fails(5, "--max-spend")
        assert len(server.requests) == 10


def test_a_budget_that_the_default_cap_can_never_meet_is_refused(space, server):
    swarm = space.swarm(members=pair(), budget={"tokens": 2000})
    space.cli("run", space.split("a"), "--swarm", swarm).fails(2, "over the budget", "max_tokens")
    assert server.requests == []


def test_a_forecast_bounds_the_calls_under_a_budget(space, server):
    server.respond = lambda _: Text("a", output_tokens=1)
    swarm = space.swarm(members=pair(**A_DOLLAR_A_TOKEN_OUT), protocol="debate", budget={"dollars": 25}, faults=[])
    forecast = json.loads(space.cli("run", space.split("a"), "--swarm", swarm, "--dry-run", "--json").out)
    space.run("split.yaml", "--swarm", swarm)
    assert forecast["calls"] == len(server.requests) == 4


def test_an_extra_of_unbounded_cost_cannot_pass_the_cap(space, server):
    swarm = space.swarm(members=pair(extra={"web_search_options": {}}, **A_DOLLAR_A_TOKEN_OUT))
    space.cli("run", space.split("a"), "--swarm", swarm, "--max-spend", 100).fails(2, "web_search_options")


def test_a_forecast_bounds_the_control_by_the_dearest_member(space, server):
    members = [
        {"model": f"openai/{name}", "max_tokens": 1, "price": {"input": 0, "output": rate}}
        for name, rate in (("m", 1e6), ("n", 5e6))
    ]
    for gold in "ab":
        arguments = space.split(gold), "--swarm", space.swarm(members=members), "--control", "--dry-run", "--json"
        assert json.loads(space.cli("run", *arguments).out)["most_dollars"] == 1 + 5 + 64 * 5
