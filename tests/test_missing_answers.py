"""Calls that always fail, and members whose first replies hold no answers."""

import json
import random
from collections import Counter
from functools import partial

import pytest
from programs import external
from provider_server import Delay, Raw, Reset, Text
from workspace import member, position

from swarmbench.members.hosted import client
from swarmbench.members.hosted.retries import Waits

PROBE = "Say OK."


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(client, "Waits", partial(Waits, 0.002, 0.01, 0.01, 0.3, 0.3, 0.3, 0.3))


def swarm(space, items, *, names="mn", each=None, **settings):
    members = [{"id": name, "model": f"openai/{name}", **(each or {})} for name in names]
    return space.split(["1"] * items, "number"), "--swarm", space.swarm(members=members, **settings)


def failing(failure, *items):
    """The member `m` fails on these items."""

    def respond(request):
        is_struck = request.model == "m" and any(f"Question {item}?" in request.prompt for item in items)
        return failure if is_struck else "ANSWER: 1"

    return respond


def probes(server):
    return sum(request.prompt == PROBE for request in server.requests)


# Failed calls


@pytest.mark.parametrize("concurrency", [1, 16])
@pytest.mark.parametrize("item", [0, 4, 9])
@pytest.mark.parametrize(("failure", "most_probes"), [(Raw(400), 2), (Raw(500), 6), (Reset(), 6)])
def test_an_item_that_always_fails_is_a_missing_answer(space, server, failure, most_probes, item, concurrency):
    server.respond = failing(failure, item)
    report = space.run(*swarm(space, 10), "--concurrency", concurrency)
    assert [member(report, name)["causes"] for name in "mn"] == [{"failed": 1}, {}]
    assert space.read()["evidence"]["sheets"][0]["why"].index("failed") == item
    assert probes(server) <= most_probes
    assert (member(report, "m")["cost"]["tokens"] is None) == (failure == Reset())  # which may have been billed


@pytest.mark.parametrize("protocol", ["debate", {"name": "judge", "judge": "m"}, "handoff", "pool"], ids=str)
def test_a_conversation_goes_on_without_it(space, server, protocol):
    server.respond = failing(Raw(400), 1, 3)
    ran = space.cli("run", *swarm(space, 5, names="mno", protocol=protocol), "-o", "out.json")
    assert ran.status == 0, ran.err
    assert "to `m` failed, about `q1`, `q3`: 127.0.0.1" in ran.err
    assert space.cli("verify", "out.json").status == 0


def test_past_one_in_a_hundred_the_run_stops_and_names_the_items(space, server):
    server.respond = failing(Raw(400), 5, 100, 299)
    assert member(space.run(*swarm(space, 300)), "m")["causes"] == {"failed": 3}
    server.respond = failing(Raw(400), 5, 100, 298)
    space.cli("run", *swarm(space, 299)).fails(5, "`m`", "`q5`, `q100`, `q298`", "scripted 400", "1%")
    held = [json.loads(line) for line in space.cli("replies", "export").out.splitlines()]
    assert {reply["text"] for reply in held} == {"ANSWER: 1"}
    server.play("ANSWER: 1")
    assert member(space.run(*swarm(space, 299)), "m")["causes"] == {}


def test_a_conversations_share_is_of_all_its_calls(space, server):
    """Three of about 400 calls may fail, though they are about three of 200 items. Six may not."""
    settings = {"protocol": {"name": "handoff", "start": "m"}, "faults": []}
    struck = failing(Raw(400), 0, 1, 2)
    server.respond = lambda request: struck(request) if "transfer_to_" in request.prompt else "ANSWER: 1"
    space.run(*swarm(space, 200, **settings))
    server.respond = struck
    space.cli("run", *swarm(space, 200, **settings)).fails(5, "6 calls to `m` failed")


@pytest.mark.parametrize("failure", [Raw(400), Raw(403), Raw(500), Reset(), Raw(200, b"<html>")])
@pytest.mark.parametrize("after", [0, 18])
def test_a_member_that_stops_answering_has_no_failed_calls(space, server, failure, after):
    server.respond = lambda request: failure if request.number >= after else "1"
    stopped = space.cli("run", *swarm(space, 10))
    stopped.fails(5, "127.0.0.1")
    assert "failed" not in stopped.err


@pytest.mark.parametrize(
    "failure",
    [
        *map(Raw, (401, 402, 404, 429, 503, 529)),
        *(Raw(status, {"error": {"message": "Rate limit reached"}}) for status in (400, 413, 500)),
        Raw(400, {"error": {"message": "API key not valid"}}),
        Raw(500, {"error": {"code": "insufficient_quota"}}),
        Raw(502, {"error": {"message": "The model is overloaded"}}),
    ],
)
def test_what_names_another_cause_stops_the_run_though_it_strikes_one_item(space, server, failure):
    server.respond = failing(failure, 3)
    space.cli("run", *swarm(space, 10)).fails(5)
    assert not probes(server)


@pytest.mark.parametrize("concurrency", [1, 16])
def test_a_provider_that_fails_at_random_loses_no_answers(space, server, concurrency):
    chance = random.Random(0)
    server.respond = lambda _: chance.choice([Raw(500), Raw(502), Reset()]) if chance.random() < 0.3 else "1"
    report = space.run(*swarm(space, 200), "--concurrency", concurrency)
    assert [entry["causes"] for entry in report["members"]] == [{}, {}]


def test_probes_are_under_the_spending_cap(space, server):
    server.respond = lambda request: Raw(400) if "Question 2?" in request.prompt else Text("1", output_tokens=10)
    arguments = swarm(space, 3, each={"price": {"input": 0, "output": 1e6}, "max_tokens": 10})
    space.cli("run", *arguments, "--max-spend", 55, "--concurrency", 1).fails(5, "$50.00 is spent")
    assert probes(server) == 1


@pytest.mark.parametrize("protocol", ["plurality", "debate"])
def test_reuse_asks_again_only_if_the_members_are_named(space, server, protocol):
    arguments = swarm(space, 5, protocol=protocol, faults=[])
    server.respond = failing(Raw(400), 2)
    report, first = space.run(*arguments), space.last
    server.requests.clear()
    server.play("ANSWER: 1")
    assert (space.run("--reuse", first), server.requests) == (report, [])
    assert member(space.run(*arguments, "--reuse", first), "m")["causes"] == {}
    assert {position(request.prompt) for request in server.requests} == {2}
    assert len(server.requests) == 1 or protocol == "debate"


def test_the_users_own_code_stops_the_run_and_names_the_item(space, server, script):
    members = script(a=lambda prompt: 1 // (position(prompt) - 3), b=lambda _: "1")
    space.cli("run", space.split("11111"), "--swarm", space.swarm(members=members)).fails(5, "`q3`", "ZeroDivision")
    server.respond = lambda request: Raw(400) if request.system and position(request.prompt) == 1 else "a"
    space.cli("run", *external(space, 'return attempt("m", prompt, "Team")', "aaa")).fails(5, "`q1`", "400")


# First replies


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("Who can say?\x1b[J", ["unreadable", 'which ends "Who can say?', "ANSWER"]),
        (Text("Let me think", truncated=True), ["truncated", "Let me think", "max_tokens"]),
        (Raw(413), ["too long", "context"]),
    ],
)
@pytest.mark.parametrize("protocol", ["plurality", "handoff"])
def test_a_member_with_no_answers_stops_the_run_once(space, server, reply, words, protocol):
    server.respond = lambda request: Delay(0.01, "ANSWER: 1" if request.model == "o" else reply)
    arguments = *swarm(space, 100, names="mno", protocol=protocol, faults=[]), "--concurrency", 256
    stopped = space.cli("run", *arguments)
    stopped.fails(5, "`m` gave no answer in 18 of its first 18", "`n` gave", *words)
    assert "\x1b" not in stopped.err
    assert len(server.requests) == space.held <= 60
    space.run(*arguments)
    assert max(Counter((request.model, request.prompt) for request in server.requests).values()) == 1
    space.run(*arguments)


@pytest.mark.parametrize(("sound", "status"), [((0, 7), 5), ((3, 19), 5), ((3, 7, 19), 0)])
def test_it_takes_18_of_20(space, server, sound, status):
    server.respond = lambda request: "1" if request.model == "n" or position(request.prompt) in sound else "Hm."
    assert space.cli("run", *swarm(space, 100)).status == status


def test_it_does_not_stop_with_nothing_left_to_pay_for(space, server):
    server.respond = lambda request: "1" if request.model == "n" else "Hm."
    assert member(space.run(*swarm(space, 20), "--concurrency", 1), "m")["causes"] == {"unreadable": 20}


def test_only_solo_replies_count(space, server):
    server.respond = lambda request: "Hm." if "transfer_to_" in request.prompt else "1"
    space.run(*swarm(space, 60, protocol="handoff"))


def test_functions_and_programs_count_but_a_function_may_abstain(space, server, script):
    split = space.split(["1"] * 40, "number")
    space.run(split, "--swarm", space.swarm(members=script(a=lambda _: None, b=lambda _: "1")))
    arguments = split, "--swarm", space.swarm(members=script(a=lambda _: "Hm.", b=lambda _: "1"))
    space.cli("run", *arguments).fails(5, "`a`", "18 unreadable")
    server.play("1")
    arguments = external(space, 'ask("m", prompt); return ""', "1" * 40, entry_point=True)
    space.cli("run", *arguments, "--concurrency", 2).fails(5, "18 blank")


@pytest.mark.slow
def test_a_local_model_counts_too(space, script):
    local = {"id": "t5", "model": "hf/google/flan-t5-small", "mode": "generate", "max_tokens": 1}
    split = space.split(["1"] * 100, "number", prompt=lambda number: f"Write a long story about {number} cats.")
    arguments = split, "--swarm", space.swarm(members=[local, *script(b=lambda _: "1")])
    space.cli("run", *arguments).fails(5, "`t5` gave no answer", "truncated")
    assert space.held <= 100 + 64
    space.run(*arguments)
