"""Measuring someone's own program: its arms, faults, failures and record."""

import json
import sys

import pytest
from programs import external, pair, program, sheet
from provider_server import Raw, Text
from workspace import bill, member, position, values

either_way = pytest.mark.parametrize("entry_point", [False, True], ids=["command", "entry point"])
M_THEN_N = 'first = ask("m", prompt); return ask("n", prompt) if first == "pass" else first'
DROP_M = [{"kind": "drop", "targets": ["m"]}]


def halves(request):
    """`m` knows the even items, and `n` the odd ones."""
    return "a" if position(request.prompt) % 2 == "mn".index(request.model) else "pass"


@either_way
def test_both_arms_are_scored_and_billed_from_the_calls(space, server, entry_point):
    server.respond = halves
    members = pair(price={"input": 1e6, "output": 2e6})
    report = space.run(*external(space, M_THEN_N, "aaaa", entry_point=entry_point, members=members))
    assert (report["swarm"]["value"], report["best_single"]["value"], len(server.requests)) == (1, 0.5, 14)
    assert bill(report["cost"]["swarm"]) == {"calls": 1.5, "tokens": 22.5, "dollars": 30}
    assert bill(report["cost"]["best_single"]) == {"calls": 1, "tokens": 15, "dollars": 20}
    assert values(report["measures"]) == {"program_died": 0, "calls_to_m": 1, "calls_to_n": 0.5}
    assert [(call["member"], call["text"]) for call in sheet(space)["relayed"][1]] == [("m", "pass"), ("n", "a")]
    assert "members_unused" not in report["caveats"]
    assert "prompts or tools may differ; faults were not measured" in report["sentence"]
    assert "cannot be replayed" in " ".join(space.cli("verify", space.last).out.split())


@either_way
def test_a_solo_command_gives_each_member_the_programs_prompts(space, server, entry_point):
    server.respond = lambda request: "a" if request.system.startswith("Think") else "b"
    body = 'ask("any", prompt, "Think"); return ask("any", prompt, "Think, " + os.environ["SWARMBENCH_MEMBER"])'
    solo = program(space, body, "one", entry_point)
    report = space.run(*external(space, 'return ask("m", prompt, "Think")', "aa", solo=solo))
    assert (report["uplift"]["value"], "arms_may_differ" in report["caveats"]) == (0, False)
    assert [member(report, "n")["cost"][name]["value"] for name in ("calls", "tokens")] == [2, 30]
    assert {(r.model, r.system) for r in server.requests if "," in r.system} == {("m", "Think, m"), ("n", "Think, n")}


def test_a_member_that_the_program_never_calls_is_a_caveat(space, server):
    assert "members_unused" in space.run(*external(space, 'return ask("m", prompt)'))["caveats"]


def test_a_baseline_that_cannot_run_the_solo_command_keeps_the_caveat(space, server):
    arguments = external(space, M_THEN_N, solo=program(space, 'return ask("any", prompt)', "one"))
    assert "arms_may_differ" not in space.run(*arguments, "--baseline", "openai/big")["caveats"]
    assert "arms_may_differ" in space.run(*arguments, "--baseline", "anthropic/big")["caveats"]


@either_way
@pytest.mark.parametrize(
    ("body", "score", "died"),
    [
        ('return attempt("m", prompt) or attempt("m", prompt) or ask("n", prompt)', 1, 0),
        ('return ask("m", prompt)', 0, 1),
        ('return attempt("m", prompt)', 0, 0),
    ],
    ids=["falls back", "dies", "says nothing"],
)
def test_a_dropped_member_stays_down(space, server, entry_point, body, score, died):
    server.play("a")
    (fault,) = space.run(*external(space, body, "aa", entry_point=entry_point, faults=DROP_M))["faults"]
    assert [level["score"]["value"] for level in fault["levels"]] == [1, score]
    assert values(fault["levels"][1]["measures"]) == {"program_died": died, "calls_to_m": 0, "calls_to_n": score}
    assert sum(request.model == "m" for request in server.requests) == 4


def test_an_embedding_is_never_struck_and_is_billed_even_beside_free_members(space, server):
    server.play("a")
    body = 'post("/embeddings", model="text-embedding-3-small", input="Q"); return ask("n", prompt)'
    report = space.run(*external(space, body, members=pair(price={"input": 0, "output": 0}), faults=DROP_M))
    assert bill(report["cost"]["swarm"]) == {"calls": 2, "tokens": 1015, "dollars": pytest.approx(2e-5)}
    assert (values(report["measures"])["calls_to_m"], "members_unused" in report["caveats"]) == (0, True)
    assert space.cli("verify", space.last).status == 0


def test_drop_is_the_default_and_schedules_share_runs(space, server):
    server.play("a")
    assert [fault["kind"] for fault in space.run(*external(space, M_THEN_N, faults=None))["faults"]] == ["drop"]
    server.requests.clear()
    twice = [{"kind": "drop", "targets": ["n"]}, {"kind": "drop", "targets": ["n", "m"], "counts": [1]}]
    space.run(*external(space, M_THEN_N, faults=twice))
    assert len(server.requests) == 4


def test_endless_retries_of_a_dropped_member_are_cut_short(space, server):
    server.play("a")
    space.run(*external(space, 'while not (said := attempt("m", prompt)): pass\nreturn said', faults=DROP_M))
    faulted = sheet(space, step="faults")
    assert (faulted["why"], len(faulted["relayed"][0])) == (["crashed"], 1000)


@either_way
@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ('ask("m", prompt); 1 / 0', 5, "ZeroDivisionError"),
        ('ask("m", prompt); return "a" * 2**21', 5, "more than 1 MiB"),
        ('return "a"', 2, "no call through the gateway"),
        ('return "a"', 2, "`gateway: false`"),
        ('return attempt("gpt-9", prompt) or ask("m", prompt)', 2, "`gpt-9`, which is not among"),
        ('post("/moderations", model="m")', 2, "`/moderations`"),
    ],
)
def test_a_failing_program_stops_the_run_with_its_cause(space, server, entry_point, body, status, words):
    space.cli("run", *external(space, body, entry_point=entry_point)).fails(status, "item `q0`", "team", words)


def test_a_death_that_the_fault_did_not_cause_stops_the_run(space, server):
    server.play("a", "a", "a", "boom")
    arguments = external(space, 'assert ask("n", prompt) != "boom"; return "a"', faults=DROP_M)
    space.cli("run", *arguments).fails(5, "AssertionError")


def test_deaths_may_be_counted_as_failed_attempts_and_are_shown(space, server):
    server.play("a")
    solo = program(space, 'ask("any", prompt); sys.exit(1)', "one", True)
    healthy = program(space, 'said = ask("any", prompt); assert "Question 0?" in prompt; return said', "two", True)
    space.cli("run", *external(space, M_THEN_N, solo=solo)).fails(5, "for `", "on_failure")
    report = space.run(*external(space, M_THEN_N, "a" * 40, entry_point=True, solo=healthy, on_failure="no_answer"))
    assert (member(report, "m")["causes"], member(report, "m")["score"]["value"]) == ({"crashed": 39}, 1 / 40)
    assert report["uplift_answered"]["low"] <= 0 < report["uplift"]["low"]


def test_a_time_out_stops_the_run_and_a_longer_limit_pays_nothing_twice(space, server):
    server.play("a")
    body = 'said = ask("m", prompt); time.sleep(600 * os.path.exists("slow")); return said'
    space.write("slow", "")
    space.cli("run", *external(space, body, timeout=2)).fails(5, "more than 2 seconds", "`timeout`")
    (space.folder / "slow").unlink()
    assert (space.run(*external(space, body))["swarm"]["value"], len(server.requests)) == (1, 3)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Text("a", truncated=True), "truncated"),
        (Raw(400, {"error": {"code": "context_length_exceeded", "message": "Too long."}}), "too_long"),
    ],
)
def test_a_models_own_non_answer_is_no_answer(space, server, reply, cause):
    server.respond = lambda request: reply if request.system else "a"
    report = space.run(*external(space, 'return ask("m", prompt, "Team")'))
    assert (report["swarm"]["value"], sheet(space)["why"]) == (0, [cause])


def test_replaying_and_dry_runs_start_no_program(space, server):
    server.respond = halves
    arguments = external(space, f'open("{space.folder}/ran", "w").close(); {M_THEN_N}', "aa", faults=DROP_M)
    assert "4 calls and 4 program runs" in space.cli("run", *arguments, "--dry-run").out
    assert not (space.folder / "ran").exists()
    report, first = space.run(*arguments), space.last
    (space.folder / "ran").unlink()
    server.requests.clear()
    for again in ((), arguments, (*arguments, "--offline")):
        assert space.run(*again, "--reuse", first) == report
    space.cli("run", "--reuse", first, "--only", "m").fails(2, "offline")
    assert space.run("--reuse", first, "--protocol", "plurality")["swarm"]["value"] == 0.5
    assert (server.requests, (space.folder / "ran").exists()) == ([], False)


def test_an_edited_program_gets_none_of_its_old_replies(space, server):
    server.play("a")
    space.run(*external(space, M_THEN_N))
    report = space.run(*external(space, 'ask("m", prompt); return "b"'), "--reuse", space.last)
    assert (report["swarm"]["value"], len(server.requests), "exploratory" in report["caveats"]) == (0, 4, True)


def test_the_plan_holds_no_path_or_argument(space, server):
    command = [sys.executable, str(space.folder / "team.py"), "--password=open-sesame", "x" * 300]
    space.run(*external(space, M_THEN_N, command=command))
    assert space.read()["plan"]["protocol"]["command"][1:] == ["team.py", "...", "..."]
    assert not any(word in json.dumps(space.read()) for word in ("sesame", str(space.folder), sys.executable))


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda run: run["relayed"][0][0].update(output_tokens=1), "tokens are not its calls'"),
        (
            lambda run: [
                run["relayed"][0][0].update(output_tokens=1),
                run.pop("input_tokens"),
                run.pop("output_tokens"),
            ],
            "cost",
        ),
        (lambda run: run["relayed"][0][0].update(dropped=True), "do not allow"),
        (lambda run: run["relayed"][0][0].update(member="x"), "do not allow"),
        (lambda run: run["relayed"][0].clear(), "no call"),
        (lambda run: run.pop("relayed"), "must hold relayed calls"),
    ],
)
def test_edited_calls_fail_verification(space, server, edit, words):
    space.run(*external(space, M_THEN_N))
    space.cli("verify", space.sign_again(lambda document: edit(document["evidence"]["sheets"][2]))).fails(1, words)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"command": None}, "needs a program"),
        ({"command": ["no-such-program"]}, "`no-such-program` is not an executable"),
        ({"command": "absent:answer"}, "no module `absent`"),
        ({"faults": ["collude"]}, "use `drop`"),
        ({"members": ["openai/m", "openai/m"]}, "could not tell"),
        ({"members": [{"model": "openai/m", "system": text} for text in ("Be brief", "Be  brief")]}, "could not tell"),
        ({"members": pair(temperature=1), "solo": "team:answer"}, "`temperature`"),
    ],
)
def test_bad_input_names_its_line(space, settings, words):
    space.cli("run", *external(space, M_THEN_N, **settings)).fails(2, "swarm.yaml:1", words)


def test_the_protocols_name_alone_is_not_enough(space):
    space.cli("run", space.split("a"), "-m", "openai/m", "-m", "openai/n", "--protocol", "external").fails(2, "command")
