"""An unchanged call is never paid for twice before it is signed, and two versions of a member are never mixed."""

import hashlib
import json
import platform
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest
from provider_server import Delay, Raw, Text
from workspace import member, untimed

import swarmbench
from swarmbench.store.database import Store

NO_QUOTA = Raw(429, {"error": {"type": "insufficient_quota", "message": "No credit."}})
GOLD = "ab" * 10


def models(*names, **settings):
    return [{"id": name, "model": f"openai/{name}", **settings} for name in names]


class Provider:
    """Replies that depend on the request alone, until the quota runs out. It counts those that were paid for."""

    def __init__(self, server):
        self.paid, self.quota, self.delay = Counter(), None, 0
        server.respond = self.respond

    def respond(self, request):
        if self.quota is not None and self.paid.total() >= self.quota:
            return NO_QUOTA
        self.paid[request.model, request.system, request.prompt] += 1
        letter = "ab"[hashlib.sha256((request.model + request.prompt).encode()).digest()[0] % 2]
        return Delay(self.delay, Text(f"{request.model} says\nANSWER: {letter}", output_tokens=8))

    def stop_after(self, calls, space, *arguments):
        self.quota = self.paid.total() + calls
        space.cli("run", *arguments).fails(5, "resumes")
        self.quota = None

    def calls_of(self, space, *arguments):
        before = self.paid.total()
        space.run(*arguments)
        return self.paid.total() - before


@pytest.fixture
def provider(server):
    return Provider(server)


def arguments(space, gold=GOLD, members=None, **swarm):
    return space.split(gold), "--swarm", space.swarm(members=members or models(*"mno"), **swarm)


CHANGES = {
    "nothing": {},
    "one gold answer": {"gold": "b" + GOLD[1:]},
    "an item added": {"gold": GOLD + "a"},
    "a member added": {"members": models(*"pmno")},
    "a member dropped": {"members": models(*"mo")},
    "a member renamed": {"members": [{"id": "zed", "model": "openai/m"}, *models(*"no")]},
    "the members reordered and weighted": {"members": models(*"onm", weight=2), "protocol": "weighted"},
    "a baseline added": {"members": models(*"mnop"), "baselines": ["p"]},
    "a control added": {"control": True},
    "a debate": {"protocol": "debate"},
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_plan_repeats_no_call_and_a_rerun_repeats_them_all(space, provider, change):
    provider.stop_after(50, space, *arguments(space))
    stopped, changed = set(provider.paid), arguments(space, **CHANGES[change])

    resumed = space.cli("run", *changed, "-o", "resumed.json", "--json")
    first, provider.paid = provider.paid, Counter()
    assert untimed(space.run(*changed)) == untimed(json.loads(resumed.out))

    found = len(stopped & set(provider.paid))
    assert {call: first[call] for call in provider.paid} == provider.paid
    assert found >= 33
    assert f"Found {found} replies in the store" in resumed.err
    assert swarmbench.verify("resumed.json").predicate.from_other_plans == (0 if change == "nothing" else found)
    assert "exploratory" not in json.loads(resumed.out)["caveats"]


@pytest.mark.parametrize(
    "change",
    [{"members": models(*"mno", system="Hm.")}, {"members": models(*"mno", max_tokens=9)}, {"prompt": "So: {prompt}"}],
)
def test_a_changed_call_is_made_again(space, provider, change):
    provider.stop_after(50, space, *arguments(space))
    assert provider.calls_of(space, *arguments(space, **change)) == 60


def test_a_hosted_member_does_not_use_the_seed(space, provider):
    provider.stop_after(50, space, *arguments(space))
    assert provider.calls_of(space, *arguments(space), "--seed", 2) == 10


def test_copies_keep_their_own_replies(space, server):
    server.respond = lambda request: NO_QUOTA if request.number >= 30 else f"ANSWER: {request.number}"
    space.cli("run", *arguments(space, members=["openai/m"] * 2)).fails(5)
    server.respond = lambda request: f"ANSWER: {request.number}"
    space.run(*arguments(space, members=["openai/m"] * 3))
    answers = [answer for sheet in space.read()["evidence"]["sheets"] for answer in sheet["answer"]]
    assert len(set(answers)) == 60
    assert set(map(str, range(30))) < set(answers)


def test_a_finished_debate_leaves_a_longer_one_its_replies(space, provider):
    def debate(rounds):
        return arguments(space, protocol={"name": "debate", "rounds": rounds})

    provider.stop_after(70, space, *debate(5))
    space.run(*debate(2))
    space.run(*debate(5))
    calls, provider.paid = provider.paid, Counter()
    assert space.held == 0
    space.run(*debate(5))
    assert provider.paid == calls


def test_signed_replies_serve_no_new_run_and_do_not_pile_up(space, provider):
    provider.stop_after(10, space, *arguments(space, protocol="majority"))
    assert [provider.calls_of(space, *arguments(space)) for _ in range(3)] == [50, 60, 60]
    assert space.held == 60
    assert (provider.calls_of(space, *arguments(space, protocol="majority")), space.held) == (0, 0)


def test_a_run_that_got_nowhere_holds_on_to_nothing(space, provider):
    provider.stop_after(0, space, *arguments(space, protocol="majority"))
    space.run(*arguments(space))
    assert (space.held, provider.calls_of(space, *arguments(space, protocol="majority"))) == (0, 60)


def test_unreadable_replies_are_kept_until_they_are_cleared(space, server):
    server.respond = lambda _: "Who can say?"
    pair = "--swarm", space.swarm(members=models(*"mn"), prompt="{prompt}")
    space.cli("run", space.split("11", "number"), *pair).fails(2, "no member answered", "replies clear")
    space.run(space.split(["Who can say?"] * 2, "exact"), *pair)
    assert len(server.requests) == 4


def test_two_runs_at_once_pay_for_each_call_once(space, server, provider):
    provider.delay, both_running = 0.01, threading.Event()
    respond = provider.respond
    command = "run", *arguments(space), "--concurrency", 2, "--json"

    def once_both_have_begun(request):
        with Store() as store:
            while not both_running.wait(0.02):
                if len(store.query("SELECT id FROM runs")) == 2:
                    both_running.set()
        return respond(request)

    server.respond = once_both_have_begun
    first, second = (process.communicate()[0] for process in [space.start(*command), space.start(*command)])
    assert first == second != ""
    assert (provider.paid.total(), space.held) == (60, 0)
    assert space.cli("verify", "swarm-on-quiz.json", "swarm-on-quiz-2.json").status == 0


def test_a_store_in_use_is_not_cleared_nor_shared_with_another_machine(space, provider, monkeypatch):
    provider.delay = 30
    with space.start("run", *arguments(space)) as process:
        try:
            while not provider.paid:
                threading.Event().wait(0.02)
            space.cli("replies", "clear").fails(2, "a run is using the store")
            monkeypatch.setattr(platform, "node", lambda: "elsewhere")
            space.cli("replies", "list").fails(2, "another machine")
        finally:
            process.kill()


def test_replies_are_listed_exported_and_cleared(space, provider):
    priced = arguments(space, members=models(*"mno", price={"input": 0, "output": 1e4}))
    provider.stop_after(30, space, *priced, "--concurrency", 1)
    assert "30 replies (0.0 MB; cost: $2.40)" in space.cli("replies", "list").out
    assert "30 replies in the store need no call" in space.cli("run", *priced, "--dry-run").out

    rows = list(map(json.loads, space.cli("replies", "export", "--member", "n").out.splitlines()))
    assert [(row["member"], row["item"], row["step"], row["text"][:6]) for row in rows] == [
        ("n", f"q{position}", "solo", "n says") for position in range(10)
    ]
    space.cli("replies", "export", "-o", "split.yaml").fails(2, "exists")
    space.cli("replies", "clear", "--member", "nobody").fails(2, "nobody")

    assert "Cleared 10 replies" in space.cli("replies", "clear", "--member", "openai/m").err
    assert space.held == 20
    space.cli("replies", "clear")
    assert (space.held, provider.calls_of(space, *priced)) == (0, 60)


@pytest.mark.parametrize(
    ("calls", "change", "is_exploratory"),
    [
        (30, "one gold answer", True),
        (30, "a member dropped", True),
        (30, "a debate", True),
        (12, "one gold answer", False),
        (30, "a member renamed", False),
        (30, "a baseline added", False),
        (30, "nothing", False),
    ],
)
def test_a_plan_fitted_to_exported_replies_is_exploratory(space, provider, calls, change, is_exploratory):
    provider.stop_after(calls, space, *arguments(space), "--concurrency", 1)
    space.cli("replies", "export")
    assert ("exploratory" in space.run(*arguments(space, **CHANGES[change]))["caveats"]) == is_exploratory


AGENTS = """
    import os, pathlib
    import helper

    def note(name):
        with open("calls.log", "a") as log:
            print(name, file=log)

    def helped(prompt):
        if "STOP" in os.environ and "15" in prompt:
            raise OSError
        note("helped")
        return helper.ANSWER + pathlib.Path("suffix.txt").read_text()
"""
PLAIN = """
    def plain(prompt):
        with open("calls.log", "a") as log:
            print("plain", file=log)
        return "a"
"""
EDITS = {"helper.py": "ANSWER = 'b'", "suffix.txt": "x", "notes.md": "Unrelated."}


@pytest.mark.parametrize("edited", EDITS)
@pytest.mark.parametrize("through", ["the store", "--reuse"])
def test_an_edit_to_a_file_that_a_function_uses_makes_its_replies_stale(space, monkeypatch, through, edited):
    for name, text in {"agents.py": AGENTS, "other.py": PLAIN, "helper.py": "ANSWER = 'a'", "suffix.txt": ""}.items():
        space.write(name, text)
    command = space.split("a" * 20), "-m", "python/other:plain", "-m", "python/agents:helped"
    if through == "--reuse":
        space.run(*command)
        command += "--reuse", space.last
    else:
        with monkeypatch.context() as stopping:
            stopping.setenv("STOP", "1")
            space.cli("run", *command).fails(5)
    Path(edited).write_text(EDITS[edited])

    is_stale = edited != "notes.md"
    assert member(space.run(*command), "python/agents:helped")["score"]["value"] == (0 if is_stale else 1)
    again = (20 if through == "--reuse" else 15) if is_stale else 0
    assert Counter(Path("calls.log").read_text().split()) == {"plain": 20, "helped": 20 + again}


PROGRAM = """
    import json, os, sys, urllib.request
    import settings

    def ask(model, prompt):
        body = json.dumps({"model": model, "messages": [{"role": "user", "content": prompt}]}).encode()
        headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
        request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)
        return json.load(urllib.request.urlopen(request))

    prompt = "Team: " + sys.stdin.read()
    ask("m", prompt), ask("n", prompt)
    print(settings.ANSWER + open("suffix.txt").read())
"""


@pytest.fixture
def program(space):
    for name, text in {"team.py": PROGRAM, "settings.py": "ANSWER = 'a'", "suffix.txt": ""}.items():
        space.write(name, text)
    protocol = {"name": "external", "command": [sys.executable, "team.py"]}
    return arguments(space, "aaaa", models(*"mn"), protocol=protocol, faults=[])


@pytest.mark.parametrize("edited", ["settings.py", "suffix.txt", "team.py"])
def test_an_edited_program_runs_again_and_gets_its_unchanged_calls_from_the_store(space, provider, program, edited):
    provider.stop_after(7, space, *program, "--concurrency", 1)
    space.write(
        edited, {"settings.py": "ANSWER = 'b'", "suffix.txt": "x", "team.py": PROGRAM + "    print('x')"}[edited]
    )
    assert space.run(*program)["swarm"]["value"] == 0
    assert (provider.paid.total(), space.held <= 4) == (16, True)
    assert provider.calls_of(space, *program) == 16


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every file of the folder counts")
def test_reuse_keeps_a_programs_answers_only_while_its_files_are_the_same(space, provider, program):
    space.run(*program)
    original = space.last
    space.write("notes.md", "Unrelated.")
    assert provider.calls_of(space, *program, "--reuse", original) == 0

    space.write("settings.py", "ANSWER = 'b'")
    assert provider.calls_of(space, *program, "--reuse", space.last) == 8
    assert space.read()["report"]["swarm"]["value"] == 0
    assert swarmbench.compare(original, space.last).plan_changes == ["files"]
