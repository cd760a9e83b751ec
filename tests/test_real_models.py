"""Whole runs with real small models, in process and behind a real server."""

import json
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest
from msgspec.structs import replace
from workspace import ROOT, member

from swarmbench import canonical
from swarmbench.members.local import LocalModels
from swarmbench.plan.split_file import load_split, to_yaml

pytestmark = pytest.mark.slow
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
T5 = "google/flan-t5-small"
BOTH = "-m", f"hf/{T5}", "-m", f"hf/{SMOL}"


@pytest.fixture(autouse=True)
def shared_probes(isolated, tmp_path, tmp_path_factory):
    """Each test has a home of its own, and would try the same models again."""
    (probes := tmp_path_factory.getbasetemp() / "probes").mkdir(exist_ok=True)
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "probes").symlink_to(probes)


def asked(space, *fields):
    return [tuple(map(entry.get, fields)) for entry in space.read()["plan"]["members"]]


def with_template(space, ending):
    """A copy of a real chat model, whose template ends in another way."""
    from huggingface_hub import snapshot_download

    folder = space.folder / "thinker"
    shutil.copytree(snapshot_download(SMOL, allow_patterns=["*.json", "*.safetensors"], ignore_patterns="*/*"), folder)
    template = json.loads((folder / "tokenizer_config.json").read_text())["chat_template"]
    (folder / "chat_template.jinja").write_text(template + ending)
    return f"hf/{folder}"


def sample(space, name, count):
    split = load_split(ROOT / "splits" / f"{name}.yaml")
    return space.write("sample.yaml", to_yaml(replace(split, items=split.items[:: len(split.items) // count])))


@pytest.mark.parametrize("example", ["debate", "judge", "hypotheses", "pool", "handoff", "learnt-weights"])
def test_each_example_swarm_runs_and_verifies(space, example):
    split = sample(space, "incidents" if example == "hypotheses" else "everyday", 5)
    report = space.run(split, "--swarm", ROOT / "swarms" / f"{example}.yaml")
    assert report["cost"]["swarm"]["tokens"]["value"] > 0
    assert all(len(entry["revision"]) == 40 for entry in space.read()["plan"]["members"])
    assert space.run("--reuse", space.last) == report


def test_a_published_member_gives_its_published_answers(space):
    published = space.read(ROOT / "artefacts/all-six.json")["evidence"]["sheets"][0]
    members = [{"id": mode, "model": "hf/google/flan-t5-small", "mode": mode} for mode in ("letter", "text")]
    space.run(sample(space, "everyday", 30), "--swarm", space.swarm(members=members, protocol="evidence"))
    assert space.read()["evidence"]["sheets"][0]["answer"] == published["answer"][::20]


def test_each_model_gets_its_better_mode_once_and_a_dry_run_agrees(space, monkeypatch):
    split = sample(space, "everyday", 4)
    announced = json.loads(space.cli("run", split, *BOTH, "--dry-run", "--json").out)["plan_digest"]
    space.run(split, *BOTH)
    assert asked(space, "mode", "prompt") == [
        ("letter", "{prompt}\n\nAnswer with the letter of your choice."),
        ("text", "{prompt}"),
    ]
    assert canonical.digest(space.read()["plan"]) == announced
    monkeypatch.setattr(LocalModels, "answer", None)
    assert json.loads(space.cli("run", split, *BOTH, "--dry-run", "--json").out)["plan_digest"] == announced


@pytest.mark.parametrize("offline", [[], ["--offline"]])
@pytest.mark.parametrize("settings", [{"mode": "letter"}, {"mode": "text"}, {"mode": "generate", "max_tokens": 512}])
def test_an_open_mode_finds_the_replies_of_an_artefact(space, monkeypatch, offline, settings):
    split = sample(space, "everyday", 2)
    report = space.run(split, "--swarm", space.swarm(name="panel", members=[{"model": f"hf/{T5}", **settings}] * 2))
    monkeypatch.setattr(LocalModels, "answer", None)
    assert space.run(split, "-m", f"hf/{T5}", "-m", f"hf/{T5}", "--reuse", space.last, *offline) == report


def test_an_artefact_of_other_items_has_no_say_in_the_mode(space):
    members = [{"model": f"hf/{name}", "mode": "letter"} for name in (T5, SMOL)]
    other = space.split(["A", "B"], "choice", choices=lambda _: ["yes", "no"])
    space.run(other, "--swarm", space.swarm(members=members))
    space.run(sample(space, "everyday", 2), *BOTH, "--reuse", space.last)
    assert asked(space, "mode") == [("letter",), ("text",)]


def test_a_baseline_scores_options_though_the_swarm_needs_prose(space):
    swarm = space.swarm(members=[{"model": f"hf/{T5}"}] * 2, protocol="handoff")
    space.run(sample(space, "everyday", 2), "--swarm", swarm, "--baseline", f"hf/{SMOL}")
    assert asked(space, "mode", "max_tokens") == [("generate", 2048)] * 2
    assert space.read()["plan"]["baselines"][0]["mode"] == "text"


def test_with_a_scheduler_the_workers_run_the_probe(space, monkeypatch, tmp_path):
    import distributed

    monkeypatch.setenv("SWARMBENCH_HOME", str(tmp_path / "unprobed"))
    monkeypatch.setattr(LocalModels, "answer", None)
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 1, "threads_per_worker": 1}
    with distributed.LocalCluster(processes=True, **settings) as cluster:
        models = "-m", f"hf/{T5}", "-m", f"hf/{T5}"
        space.run(sample(space, "everyday", 2), *models, "--scheduler", cluster.scheduler_address)
    assert asked(space, "mode") == [("letter",)] * 2
    assert list((tmp_path / "unprobed" / "probes").iterdir())


def test_a_thinker_generates_and_unfinished_reasoning_is_no_answer(space):
    """This model never closes the tag, so the answer that it then gives is inside its reasoning."""
    split = space.split(["A"], "choice", prompt=lambda _: "What do bees make?", choices=lambda _: ["honey", "wool"])
    members = [{"id": "thinker", "model": with_template(space, "<think>ANSWER: A")}, {"model": f"hf/{T5}"}]
    report = space.run(split, "--swarm", space.swarm(members=members))
    assert asked(space, "mode", "max_tokens") == [("generate", 32768), ("letter", None)]
    assert member(report, "thinker")["causes"] == {"truncated": 1}


@pytest.mark.parametrize("mode", ["letter", "text"])
def test_scoring_a_thinkers_options_is_refused(space, mode):
    members = [{"id": "thinker", "model": with_template(space, "<think>"), "mode": mode}, {"model": f"hf/{T5}"}]
    outcome = space.cli("run", sample(space, "everyday", 2), "--swarm", space.swarm(members=members))
    outcome.fails(2, "`thinker` thinks before it answers", "mode: generate")


def test_a_model_whose_thinking_can_be_switched_off_scores_options_or_gets_room(space):
    model = with_template(space, "{% if enable_thinking is not false %}<think>ANSWER: A{% endif %}")
    split = space.split(["A"], "choice", prompt=lambda _: "What do bees make?", choices=lambda _: ["honey", "wool"])
    members = [{"id": mode, "model": model, "mode": mode} for mode in ("text", "generate")]
    report = space.run(split, "--swarm", space.swarm(members=members))
    assert set(asked(space, "mode", "max_tokens")) == {("text", None), ("generate", 32768)}
    assert member(report, "text")["score"]["value"] == 1


def test_a_local_folders_path_is_not_recorded(space):
    from huggingface_hub import snapshot_download

    folder = snapshot_download("google/flan-t5-small", allow_patterns=["*.json", "*.safetensors", "*.model"])
    space.run(sample(space, "everyday", 3), "-m", f"hf/{folder}", "-m", "hf/google/flan-t5-small")
    assert str(Path(folder).parent) not in Path(space.last).read_text()


@pytest.fixture
def real_server(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    monkeypatch.setenv("HF_HUB_DISABLE_UPDATE_CHECK", "1")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        SMOL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, "the server ended"
                try:
                    urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5).close()
                    break
                except OSError:
                    time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_a_run_against_a_real_openai_compatible_server_verifies(space, real_server):
    shared = {"model": f"openai/{SMOL}", "base_url": real_server, "temperature": 0}
    members = [{"id": "roomy", "max_tokens": 60, **shared}, {"id": "cramped", "max_tokens": 2, **shared}]
    swarm = space.swarm(members=members, prompt="{prompt} Reply in one short sentence.")
    split = space.split(
        [["Paris"], ["Rome"]], "contains", prompt=lambda n: f"What is the capital of {['France', 'Italy'][n]}?"
    )
    report = space.run(split, "--swarm", swarm, "--concurrency", 1)
    assert member(report, "roomy")["score"]["value"] == 1
    assert member(report, "cramped")["causes"] == {"truncated": 2}
    assert report["cost"]["swarm"]["tokens"]["low"] > 0
