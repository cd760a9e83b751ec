"""A study is declared before any call, pays for each call once, and loses nothing."""

import hashlib
import json
import shutil
import subprocess
import threading
from collections import Counter

import pytest
from provider_server import Text
from workspace import ROOT

import swarmbench

PRICE = {"input": 0, "output": 1000}  # a tenth of a cent for each token
MEMBERS = [{"id": name, "model": f"openai/{name}", "price": PRICE, "max_tokens": 10} for name in "mno"]
STUDY = "study", "study.yaml", "-o", "out"


class Provider:
    def __init__(self, server):
        self.paid, self.after_each = Counter(), lambda: None
        server.respond = self.respond

    def respond(self, request):
        self.paid[request.model, request.prompt] += 1
        self.after_each()
        drawn = hashlib.sha256((request.model + request.prompt).encode()).digest()[0]
        return Text(f"{request.model} says\nANSWER: {'aab'[drawn % 3]}", output_tokens=10)


@pytest.fixture
def provider(server):
    return Provider(server)


def split(space, name, items=6, scoring="text", **fields):
    rows = [{"id": f"q{number}", "prompt": f"{name} {number}?", "answer": "a", **fields} for number in range(items)]
    space.write(f"{name}.yaml", json.dumps({"name": name, "origin": "written", "scoring": scoring, "items": rows}))
    swarmbench.freeze(f"{name}.yaml")
    return f"{name}.yaml"


def swarm(space, name, members=MEMBERS, **settings):
    return space.write(f"{name}.yaml", json.dumps({"members": members, "faults": [], **settings}))


def declare(space, splits, swarms, **settings):
    space.write("study.yaml", json.dumps({"name": "trial", "splits": splits, "swarms": swarms, **settings}))


def two_votes(space):
    swarms = [swarm(space, "plurality"), swarm(space, "unanimous", protocol="unanimous")]
    declare(space, [split(space, "x"), split(space, "y")], swarms)


def finish(space, *more):
    ran = space.cli(*STUDY, "--json", *more)
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_killed_study_resumes_with_no_finished_call_repeated(space, provider):
    shutil.copy(ROOT / "examples" / "protocols" / "ring.py", space.folder)
    swarms = [
        swarm(space, "vote"),
        *(swarm(space, f"debate-{rounds}", protocol={"name": "debate", "rounds": rounds}) for rounds in (2, 4)),
        swarm(space, "ring", protocol="python/ring:play"),
    ]
    declare(space, [split(space, name) for name in "xyz"], swarms)
    halfway, killed = threading.Event(), threading.Event()

    def wait_for_the_kill():
        if sum(count for (_, prompt), count in provider.paid.items() if "y 3?" in prompt) == 5 and not killed.is_set():
            halfway.set()
            killed.wait(60)

    provider.after_each = wait_for_the_kill
    with space.start(*STUDY, "--concurrency", 1) as process:
        assert halfway.wait(60)
        process.kill()
        process.wait()
        killed.set()
    in_flight = next(reversed(provider.paid))
    assert not list((space.folder / "out").glob("*.json"))

    report = finish(space)
    interrupted, provider.paid = provider.paid, Counter()
    unbroken = json.loads(space.cli("study", "study.yaml", "-o", "unbroken", "--json").out)
    assert interrupted == provider.paid + Counter([in_flight])  # with one call at a time, only that one was lost
    assert [count for (_, prompt), count in interrupted.items() if " says" not in prompt] == [1] * 3 * 6 * 3
    assert [row["uplift"] for row in unbroken["pooled"]] == [row["uplift"] for row in report["pooled"]]
    assert [(cell["split"], cell["swarm"]) for cell in report["cells"]] == [
        (name, each) for name in "xyz" for each in ("vote", "debate-2", "debate-4", "ring")
    ]
    assert "exploratory" not in report["caveats"]
    assert report["pooled"][0]["cost"]["ratio"]["value"] == 3
    assert space.held == 0
    assert len(contents(space.folder / "out")) == 13
    assert space.cli("report", "out", "-o", "table.tex").status == 0
    if shutil.which("pdflatex"):
        subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "table"], check=True)


def test_a_dry_run_counts_shared_solo_calls_once(space, provider):
    two_votes(space)
    forecast = json.loads(space.cli("study", "study.yaml", "--dry-run", "--json").out)
    assert (forecast["calls"], forecast["most_dollars"], provider.paid) == (36, pytest.approx(0.36), {})
    assert [bill["calls"] for bill in forecast["members"].values()] == [18, 0, 18, 0]
    assert swarmbench.study_dry_run("study.yaml").calls == 36
    said = space.cli(*STUDY).err
    assert (forecast["plan_digest"] in said, "in the store" in said) == (True, False)
    assert provider.paid.total() == 36


def test_one_cap_covers_every_cell_and_attempt(space, provider):
    two_votes(space)
    for _ in range(2):
        space.cli(*STUDY, "--max-spend", 0.255).fails(5, "plurality on y", "$0.25 is spent")
        assert provider.paid.total() == 25
    forecast = json.loads(space.cli(*STUDY, "--dry-run", "--json").out)
    assert (forecast["calls"], forecast["found"]) == (11, 25)
    finish(space, "--max-spend", 0.365)
    assert provider.paid.total() == len(provider.paid) == 36


def test_a_finished_study_is_kept_and_a_new_folder_is_a_true_rerun(space, provider):
    two_votes(space)
    report, before = finish(space), contents(space.folder / "out")
    assert finish(space) == report
    space.cli(*STUDY, "--require", "pooled[unanimous].uplift.low > 0").fails(4, "pooled[unanimous].uplift.low is")
    declare(space, ["x.yaml", "y.yaml"], ["plurality.yaml"])
    space.cli(*STUDY).fails(2, "finished study that was declared otherwise")
    space.cli("study", "study.yaml", "-o", ".").fails(2, "and no study")
    space.cli("study", "study.yaml", "-o", "x.yaml").fails(2, "x.yaml")
    assert (contents(space.folder / "out"), provider.paid.total()) == (before, 36)
    assert space.cli("study", "study.yaml", "-o", "again").status == 0
    assert provider.paid.total() == 72


def test_a_stopped_study_that_is_changed_needs_a_new_folder_and_loses_no_reply(space, provider):
    two_votes(space)
    space.cli(*STUDY, "--max-spend", 0.255).fails(5)
    declare(space, ["x.yaml", "y.yaml"], ["unanimous.yaml"])
    space.cli(*STUDY).fails(2, "stopped study that was declared otherwise")
    assert space.cli("study", "study.yaml", "-o", "new").status == 0
    assert provider.paid.total() == 36


def test_a_plain_run_that_signs_its_replies_takes_none_from_a_stopped_study(space, provider):
    two_votes(space)
    space.cli(*STUDY, "--max-spend", 0.255).fails(5)
    space.run("x.yaml", "--swarm", "plurality.yaml")
    finish(space)
    assert (provider.paid.total(), space.held) == (36, 0)


def recorded(space):
    space.answers({"r": "a" * 6, "s": "b" * 6})
    return {"splits": [{"split": "x.yaml", "answers": "answers.jsonl"}]}


FAULTS = {
    "no such judge": lambda space: {"last": {"protocol": {"name": "judge", "judge": "nobody"}}, "says": "last on x"},
    "stopping early": lambda space: {"last": {"stop_early": True}, "says": "none may stop early"},
    "one name": lambda space: {"last": {"name": "first"}, "says": "two swarms are called `first`"},
    "unequal repeats": lambda space: {"last": {"repeats": 2}, "says": "give the split its `repeats`"},
    "no key": lambda space: {
        "last": {"members": [{"model": "anthropic/c", "api_key_env": "UNSET_KEY"}, *MEMBERS]},
        "says": "UNSET_KEY",
    },
    "a split twice": lambda space: {"splits": ["x.yaml", "x.yaml"], "says": "would count twice"},
    "a shared item": lambda space: {
        "splits": ["x.yaml", split(space, "z", items=1, prompt=" x  3?")],
        "says": "item `q0` of `z` is also in `x`",
    },
    "shared items with no prompts": lambda space: {
        "splits": ["x.yaml", space.split("aaa", prompt=None)],
        "says": "same gold under the same ids",
    },
    "no such split": lambda space: {"splits": ["x.yaml", "w.yaml"], "says": "no such split"},
    "no such swarm": lambda space: {"swarms": ["first.yaml", "gone.yaml"], "says": "gone.yaml: no such file"},
    "no swarms": lambda space: {"swarms": [], "says": "`swarms`"},
    "hype": lambda space: {"name": "Emergent minds", "says": "claim that was not measured"},
    "answers for no split": lambda space: {"answers": ["a.csv"], "says": "which split each file answers"},
    "an idle checker": lambda space: {"checker": "check:score", "says": "no effect"},
    "answers that lack what a vote needs": lambda space: {
        **recorded(space),
        "last": {"members": None, "protocol": "evidence"},
        "says": "needs a confidence",
    },
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_any_cell_stops_the_study_with_nothing_paid(space, provider, fault):
    splits, settings = [split(space, "x"), split(space, "y")], FAULTS[fault](space)
    space.write("last.yaml", json.dumps({"members": MEMBERS} | settings.pop("last", {})))
    says = settings.pop("says")
    space.write("study.yaml", json.dumps({"splits": splits, "swarms": [swarm(space, "first"), "last.yaml"]} | settings))
    space.cli(*STUDY).fails(2, says)
    assert not provider.paid
    assert not (space.folder / "out").exists()


def test_called_and_recorded_swarms_meet_on_one_split(space, provider):
    space.answers({"r": "a" * 6, "s": "a" * 6, "t": "b" * 6})
    swarms = [swarm(space, "called"), swarm(space, "pair", [{"id": "r"}, {"id": "s"}]), swarm(space, "all", None)]
    declare(space, split(space, "x"), swarms, answers="answers.jsonl")
    cells = finish(space)["cells"]
    members = [[member["id"] for member in space.read_raw(cell["artefact"])["plan"]["members"]] for cell in cells]
    assert members == [list("mno"), list("rs"), list("rst")]
    assert ["members_left_out" in cell["caveats"] for cell in cells] == [False, True, False]


def test_each_swarm_gets_its_own_folders_modules_and_each_split_the_studys_checker(space):
    for folder, answer in (("one", "a"), ("two", "b")):
        space.write(f"paper/{folder}/belief.py", f"ANSWER = {answer!r}")
        space.write(f"paper/{folder}/agents.py", "import belief\ndef say(prompt):\n    return belief.ANSWER")
        space.write(f"paper/{folder}/way.py", "async def play(episode):\n    import belief\n    return belief.ANSWER")
        members = [{"id": name, "model": "python/agents:say"} for name in "pq"]
        swarm(space, f"paper/{folder}/vote-{folder}", members)
        swarm(space, f"paper/{folder}/own-{folder}", members, protocol="python/way:play")
    space.write("paper/check.py", "def score(case):\n    return float(case['answer'] == 'b')")
    split(space, "paper/x", items=3), split(space, "paper/y", items=3, scoring="checked")
    swarms = [f"{folder}/{kind}-{folder}.yaml" for kind in ("vote", "own") for folder in ("one", "two")]
    study = {"splits": ["x.yaml", "y.yaml"], "swarms": swarms, "checker": "check:score", "repeats": 2}
    space.write("paper/study.yaml", json.dumps(study))
    with space.start("study", "paper/study.yaml", "-o", "out", "--json") as process:
        out, err = process.communicate()
    assert process.returncode == 0, err
    cells = json.loads(out)["cells"]
    assert [cell["score"]["value"] for cell in cells] == [1, 0, 1, 0, 0, 1, 0, 1]
    assert [cell["best_single"]["value"] for cell in cells] == [1, 0, 1, 0, 0, 1, 0, 1]
    assert space.cli("verify", "out").status == 0
