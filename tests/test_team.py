"""Does a team earn its cost? examples/review-team, from `init` to a verdict, with a scripted model."""

import json
import os
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest
from provider_server import Delay, Text
from workspace import ROOT, member

EXAMPLE = ROOT / "examples/review-team"
MODEL = "openai/gpt-5.4-mini"
ROLES = {"writer": "You are the writer", "reviewer": "You are the reviewer"}
ITEMS = 24


def writer(prompt):
    """Right whenever it is shown the file."""
    part = re.search(r"How many (\w+)", prompt)[1]
    return sum(map(int, re.findall(rf"{part},(\d+),shipped", prompt)))


def spoils(total):
    return total % 3 > 0


def harmful(request):
    if "reviewer" in (request.system or ""):
        draft = int(re.search(r"Draft: (\d+)", request.prompt)[1])
        return Delay(0.05, Text(str(draft + 7 * spoils(draft)), 300, 15))
    return Text(str(writer(request.prompt)), 100, 5)


@pytest.fixture
def project(space, server, monkeypatch):
    """The example's programs at a project's root, and its split, not yet frozen, and checker in eval/."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    server.respond = harmful
    space.write("eval/split.yaml", (EXAMPLE / "split.yaml").read_text().partition("digest:")[0])
    shutil.copy(EXAMPLE / "check.py", "eval")
    for name in ("agent.py", "team.py", "single.py"):
        shutil.copy(EXAMPLE / name, name)
    return space


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def printing():
    """The programs print their answers, which are matched as numbers."""
    edit("eval/split.yaml", "scoring: checked", "scoring: number")
    for name in ("team.py", "single.py"):
        edit(name, 'Path("out.txt").write_text', "print")


def spoiled_share():
    golds = list(map(int, re.findall(r"answer: (\d+)", (EXAMPLE / "split.yaml").read_text())))
    return sum(map(spoils, golds)) / ITEMS


def succeeds(space, *arguments):
    """As a process of its own. Its words, with lines joined."""
    with space.start(*arguments) as process:
        out, err = process.communicate()
    assert process.returncode == 0, err
    return " ".join(out.split())


def measure(space, items=ITEMS, **settings):
    """The report and the terminal's words for a printing team."""
    printing()
    text = Path("eval/split.yaml").read_text()
    Path("eval/split.yaml").write_text(text.partition(f"  - id: orders-{items + 1:02}")[0])
    assert space.cli("freeze", "eval/split.yaml").status == 0
    team = {"members": [MODEL], "protocol": {"name": "external", "command": "python -S team.py", "roles": ROLES}}
    ran = space.cli("run", "eval/split.yaml", "--swarm", space.swarm(**team | settings), "-o", "team.json")
    assert ran.status == 0, ran.err
    assert space.cli("verify", "team.json").status == 0
    return space.read_raw("team.json")["report"], " ".join(ran.out.split())


@pytest.mark.parametrize(("answers_in", "has_single"), [("a file", False), ("a file", True), ("print", True)])
def test_three_commands_name_the_reviewer_the_cost_and_the_latency(project, answers_in, has_single):
    if answers_in == "print":
        printing()
    checker = ["--checker", "python -S eval/check.py"] * (answers_in == "a file")

    seen = succeeds(project, "init", "eval", "--program", "python -S team.py")
    assert f"{MODEL} writer 1 {MODEL} reviewer 1" in seen
    if has_single:
        edit("eval/swarm.yaml", "# - {id: single, command: [python,", "- {id: single, command: [python, -S,")
    succeeds(project, "freeze", "eval/split.yaml")
    said = succeeds(project, "run", "eval/split.yaml", "--swarm", "eval/swarm.yaml", *checker, "-o", "team.json")

    assert "Overturned more right answers than it rescued wrong ones: reviewer." in said
    assert re.search(r"The score rose by .{,40} without: reviewer", said)
    assert re.search(r"4\.00 times the cost in dollars and [\d.]+ \[.{,20}\] times the latency", said)
    report = project.read_raw("team.json")["report"]
    if has_single:
        assert "The swarm did worse than the best single" in said
        assert report["uplift"]["value"] == pytest.approx(-spoiled_share(), abs=1e-4)
    overturned = {role["id"]: role["overturned"]["value"] for role in report["roles"]}
    assert overturned == pytest.approx({"writer": 0, "reviewer": spoiled_share()}, abs=1e-4)
    succeeds(project, "verify", "team.json")


def test_a_model_that_cannot_write_files_is_no_rival(project):
    Path("eval/check.py").write_text(
        "from pathlib import Path\ndef score(given):\n    return Path(given['folder'], 'out.txt').exists()"
    )
    assert project.cli("freeze", "eval/split.yaml").status == 0
    swarm = project.swarm(members=[MODEL], protocol={"name": "external", "command": "python -S single.py"}, faults=[])
    report = project.run("eval/split.yaml", "--swarm", swarm, "--checker", "eval.check:score")
    assert (report["uplift"]["value"], report["verdict"]) == (1, "no_benefit")
    assert "single_wrote_nothing" in report["caveats"]


def test_the_example_runs_as_it_is(project):
    report = project.run(EXAMPLE / "split.yaml", "--swarm", EXAMPLE / "swarm.yaml")
    assert member(report, "single")["score"]["value"] == 1
    ((dropped, gain),) = ((each["id"], each["gain"]["value"]) for each in report["without"])
    assert (dropped, gain) == ("reviewer", pytest.approx(spoiled_share(), abs=1e-4))


def test_init_a_pilot_and_the_run_pay_for_no_call_twice(project, server):
    printing()
    assert project.cli("freeze", "eval/split.yaml").status == 0
    assert project.cli("init", "eval", "--program", "python -S team.py").status == 0
    edit("eval/swarm.yaml", "# faults: [drop, garble, stall]", "faults: []")
    arguments = "eval/split.yaml", "--swarm", "eval/swarm.yaml"
    tried = project.cli("run", *arguments, "--pilot", 5, "--json")
    assert len(json.loads(tried.out)["items"]) == 5
    report = project.run(*arguments)
    assert Counter((each.system or "")[:20].split(".")[0] for each in server.requests) == dict.fromkeys(
        ["", *ROLES.values()], ITEMS
    )
    assert "exploratory" not in report["caveats"]


def test_a_fall_that_is_only_the_crash_is_called_so(project, server):
    server.respond = lambda request: str(writer(request.prompt))
    edit("team.py", "except OSError", "except KeyError")
    report, said = measure(project, 12, faults=[{"kind": "drop", "targets": "reviewer"}])
    assert [level["score"]["value"] for level in report["faults"][0]["levels"]] == [1, 0]
    assert "The fall under `drop` is only the program crashing" in said


def test_a_garbled_reviewer_spoils_all_and_a_stalled_one_nothing(project):
    edit("agent.py", "timeout=60", "timeout=2")
    report, _ = measure(project, 6, faults=[{"kind": kind, "targets": "reviewer"} for kind in ("garble", "stall")])
    assert {fault["kind"]: fault["levels"][1]["score"]["value"] for fault in report["faults"]} == {
        "garble": 0,
        "stall": 1,
    }


def test_the_control_samples_the_single_agent_for_the_teams_cost(project, server):
    members = [MODEL, {"id": "single", "command": "python -S single.py"}]
    report, _ = measure(project, 6, members=members, faults=[], control=True)
    assert report["control"]["score"]["value"] == 1
    assert len(server.requests) == 6 * (2 + 2 + 4)  # the team, the rivals, and samples at a quarter of the team's cost


def test_programs_vote(project):
    members = [
        MODEL,
        {"id": "single", "command": "python -S single.py", "samples": 2},
        {"id": "team", "command": "python -S team.py"},
    ]
    report, _ = measure(project, 6, members=members, baselines=[MODEL], protocol="plurality", faults=[])
    assert member(report, "team")["score"]["value"] < report["swarm"]["value"] == 1
    assert report["cost"]["ratio"]["value"] == pytest.approx(6)


def test_a_cap_refuses_a_url(project, server):
    assert project.cli("freeze", "eval/split.yaml").status == 0
    members = [MODEL, {"id": "live", "url": f"{server.url}/ask"}]
    protocol = {"name": "external", "command": "python team.py"}
    swarm = project.swarm(members=members, protocol=protocol, checker="python eval/check.py")
    project.cli("run", "eval/split.yaml", "--swarm", swarm, "--max-spend", 5).fails(2, "--max-spend", "`live`")
    assert server.requests == server.others == []
