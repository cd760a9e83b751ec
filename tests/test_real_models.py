"""Whole runs with real small models, in process and behind a real server."""

import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest
from msgspec.structs import replace
from workspace import ROOT, member

from swarmbench.plan.split_file import load_split, to_yaml

pytestmark = pytest.mark.slow
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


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
