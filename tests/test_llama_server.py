"""The OpenAI and Anthropic dialects against a real llama.cpp server, whose four slots share a small context."""

import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from gguf_model import convert
from workspace import ROOT, member

pytestmark = pytest.mark.slow
each_dialect = pytest.mark.parametrize("kind", ["openai", "anthropic"])
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "Lm3Qz8Vt1Xr6Kp9Wd4Nb7Hc2"
CAPITALS = {"France": "Paris", "Italy": "Rome", "Japan": "Tokyo", "Germany": "Berlin"}


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    """The server's address, and its log."""
    from huggingface_hub import snapshot_download

    program = shutil.which("llama-server", path=ROOT / ".tools/bin") or shutil.which("llama-server")
    if not program:
        pytest.skip("needs llama-server, which .ci/run installs in .tools")
    folder = tmp_path_factory.mktemp("llama")
    model, log = folder / "smol.gguf", folder / "log"
    convert(Path(snapshot_download(SMOL, allow_patterns=["*.json", "model.safetensors"])), model)
    command = [program, "-m", model, "--host", "127.0.0.1", "--port", "0", "-t", "1", "-c", "256", "--api-key", KEY]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, log.read_text()
                if found := re.search(r"listening on (http://127.0.0.1:\d+)", log.read_text()):
                    break
                time.sleep(0.1)
            yield found[1], log
        finally:
            process.kill()
            model.unlink()


@pytest.fixture
def quiz(space, llama, monkeypatch):
    """Makes a run's arguments from a dialect, an opening for each item, and each member's cap."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("LLAMA_KEY", KEY)

    def arguments(kind, openings, **caps):
        shared = {"model": f"{kind}/smol", "base_url": llama[0], "api_key_env": "LLAMA_KEY", "temperature": 0}
        members = [{"id": name, "max_tokens": cap, **shared} for name, cap in caps.items()]
        split = space.split(
            [[city] for city in CAPITALS.values()][: len(openings)],
            "contains",
            prompt=lambda number: f"{openings[number]}What is the capital of {list(CAPITALS)[number]}?",
        )
        return split, "--swarm", space.swarm(members=members, prompt="{prompt} Reply in one short sentence.")

    return arguments


@each_dialect
def test_answers_truncations_and_overlong_prompts(space, quiz, kind):
    """At so large a cap, the Anthropic dialect streams."""
    report = space.run(*quiz(kind, ["", "", "word " * 400], plain=60, vast=32_000, cramped=2), "--concurrency", 1)
    for name in ("plain", "vast"):
        assert member(report, name)["score"]["value"] == pytest.approx(2 / 3)
        assert member(report, name)["causes"] == {"too_long": 1}
    assert member(report, "cramped")["causes"] == {"too_long": 1, "truncated": 2}
    sheets = {sheet["member"]: sheet for sheet in space.read()["evidence"]["sheets"]}
    assert sheets["cramped"]["output_tokens"] == [2, 2, 0]
    for column in ("text", "input_tokens", "output_tokens", "finish", "served_by"):
        assert all(sheets["vast"][column][:2])
        assert sheets["vast"][column] == sheets["plain"][column]


@pytest.mark.parametrize(("kind", "cap"), [("openai", 20), ("anthropic", 32_000)])
def test_calls_that_overfill_the_shared_context_all_get_replies(space, llama, quiz, kind, cap):
    before = llama[1].read_text().count("Context size has been exceeded")
    report = space.run(*quiz(kind, [f"{city}{' is a word.' * 20} " for city in "ABCD"], one=cap, other=2))
    assert llama[1].read_text().count("Context size has been exceeded") > before
    assert {cause for entry in report["members"] for cause in entry["causes"]} == {"truncated"}


@each_dialect
def test_a_wrong_key_stops_the_run(space, quiz, monkeypatch, kind):
    monkeypatch.setenv("LLAMA_KEY", KEY[::-1])
    space.cli("run", *quiz(kind, [""], one=9, other=9)).fails(5, "401", "LLAMA_KEY")
