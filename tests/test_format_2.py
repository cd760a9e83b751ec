"""Replies of any size go into chunks, which are written and read one at a time."""

import base64
import errno
import json
import os
import random
import tracemalloc
from pathlib import Path

import pytest
import zstandard
from provider_server import Delay
from workspace import ROOT, member, position

import swarmbench
from swarmbench import files, spool
from swarmbench.attest import format_2


def prose(seed, words=3_000):
    return " ".join(random.Random(seed).choices([f"w{number}" for number in range(500)], k=words))


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(format_2, "_CHUNK_BYTES", 50_000)
    monkeypatch.setattr(files, "BLOCK_BYTES", 4_099)
    monkeypatch.setattr(spool, "_KEPT_IN_MEMORY", 1)


@pytest.fixture
def debated(space, script, small_pieces):
    members = script(**{name: lambda prompt, name=name: f"{prose(name + prompt)}\nANSWER: a" for name in "mn"})
    space.run(space.split("ab" * 4), "--swarm", space.swarm(members=members, protocol="debate"))
    return space


def test_texts_are_in_chunks_by_item_and_the_rest_is_readable(debated, script):
    evidence = debated.read_raw()["evidence"]
    assert len(evidence["chunks"]) > 5
    assert all(len(sheet["seconds"]) == len(sheet["answer"]) and "text" not in sheet for sheet in evidence["sheets"])
    texts = {text for sheet in debated.read()["evidence"]["sheets"] for text in sheet["text"]}
    assert texts == {f"{prose(name + prompt)}\nANSWER: a" for name, prompt in script.prompts}


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda document: json.dumps(document, separators=(",", ":")),
        lambda document: json.dumps(document, indent=3, sort_keys=True).replace("\n", "\r\n"),
        lambda document: json.dumps(document).replace("/", "\\/"),
        lambda document: json.dumps(document).replace('"zstd": ', '"zstd"' + " " * 200 + ": "),
    ],
)
def test_chunks_are_found_however_the_json_is_laid_out(debated, rewrite):
    Path("again.json").write_text(rewrite(debated.read_raw()))
    assert swarmbench.verify("again.json").digest == swarmbench.verify(debated.last).digest


def test_meta_that_looks_like_a_chunk_stays_as_it_is(space, script):
    meta = {"chunks": [{"replies": "1", "zstd": "KLUv/é"}], 'x"zstd': "Infinity"}
    space.run(space.split("ab", meta=lambda _: meta), "--swarm", space.swarm(members=script(m=str, n=str)))
    assert swarmbench.verify(space.last).artefact.split.items[0].meta == meta


def chunk(texts, replies=None):
    return {
        "replies": len(texts) if replies is None else replies,
        "zstd": base64.b64encode(zstandard.compress(json.dumps(texts).encode())).decode(),
    }


@pytest.mark.parametrize(
    ("edit", "status", "words"),
    [
        (lambda evidence: evidence["chunks"].pop(), 1, "one text for each reply"),
        (lambda evidence: evidence["chunks"].append(chunk([{}])), 1, "one text for each reply"),
        (lambda evidence: evidence["chunks"].append(chunk([{"text": "Hidden."}], 0)), 1, "as many replies as it says"),
        (lambda evidence: evidence["chunks"].reverse(), 1, "other questions"),
        (lambda evidence: evidence["chunks"][0].update(zstd="AAAA"), 1, "chunk 1 cannot be read"),
        (lambda evidence: evidence["chunks"][0].update(zstd="?"), 1, "chunk 1 cannot be read"),
        (lambda evidence: evidence["chunks"][0].update(zstd=chunk(["x" * 10**6])["zstd"]), 2, "expands more than"),
        (lambda evidence: evidence["chunked"].append(99), 1, "one text for each reply"),
        (lambda evidence: evidence["sheets"][-1]["asked"].reverse(), 1, "other questions"),
        (lambda evidence: evidence["sheets"][-1]["items"].append(0), 1, "one text for each reply"),
        (lambda evidence: evidence["traces"].pop(), 1, "traces"),
    ],
)
def test_edited_chunks_fail_even_when_signed_again(debated, edit, status, words):
    document = debated.read_raw()
    edit(document["evidence"])
    debated.cli("verify", debated.sign(document)).fails(status, words)


def test_a_changed_chunk_breaks_the_signature(debated):
    document = debated.read_raw()
    document["evidence"]["chunks"][0] = chunk([{}], document["evidence"]["chunks"][0]["replies"])
    debated.cli("verify", debated.write("edited.json", json.dumps(document))).fails(1, "`evidence` block was changed")


def test_replies_that_compress_to_nothing_still_verify(space, script):
    members = script(m=lambda _: "x" * 3_000_000 + "\nANSWER: a", n=lambda _: "ANSWER: a")
    assert space.run(space.split("ab"), "--swarm", space.swarm(members=members))["swarm"]["value"] == 0.5


def test_long_answers_are_abridged_and_marked_in_full(space, script):
    opening = prose("shared", 200)
    members = script(m=lambda _: f"{opening} red", n=lambda _: f"{opening} red", o=lambda _: f"{opening} blue")
    report = space.run(space.split(["red", "blue"], "contains"), "--swarm", space.swarm(members=members))
    assert (report["swarm"]["value"], report["outcomes"]["tied"]["value"], member(report, "o")["score"]["value"]) == (
        0.5,
        0,
        0.5,
    )
    (abridged,) = set(space.read_raw()["evidence"]["sheets"][0]["answer"])
    assert abridged.startswith(opening[:300] + "... sha256:")

    recorded = space.answers({"m": [f"{opening} red"] * 2, "n": [f"{opening} blue"] * 2})
    assert member(space.run("split.yaml", "--answers", recorded), "n")["score"]["value"] == 0.5
    assert space.run("--reuse", space.last) == space.read()["report"]

    def forge(document):
        document["evidence"]["sheets"][0]["whole_answer"][1] = f"{opening} blue"

    space.cli("verify", space.sign_again(forge)).fails(1, "reads as")


def test_traces_beyond_their_limit_are_left_out_and_derived_again(space, script, monkeypatch):
    monkeypatch.setattr(format_2, "MOST_TRACE_BYTES", 100)
    members = script(m=lambda _: f"transfer_to_n {prose(1, 50)}", n=lambda _: "ANSWER: a")
    space.run(space.split("ab"), "--swarm", space.swarm(members=members, protocol="handoff"))
    assert space.read_raw()["evidence"]["traces"] is None
    assert swarmbench.verify(space.last).results.traces[0].loaded()[0][0]["payload"] == prose(1, 50)


@pytest.mark.parametrize(("protocol", "scoring"), [("plurality", "contains"), ("debate", "text"), ("handoff", "text")])
def test_memory_does_not_follow_the_size_of_replies(space, small_pieces, monkeypatch, protocol, scoring):
    monkeypatch.setattr(format_2, "MOST_TRACE_BYTES", 10_000)
    agents = """
        import os, random
        def first(prompt):
            notes = random.Random(prompt).randbytes(int(os.environ["BYTES"]) // 2).hex()
            return f"transfer_to_n {notes}\\nANSWER: a"
        def second(prompt):
            return first(prompt + ".").removeprefix("transfer_to_n")
    """
    space.write("agents.py", agents)
    members = [{"id": "m", "model": "python/agents:first"}, {"id": "n", "model": "python/agents:second"}]
    split, swarm = space.split("ab" * 100, scoring), space.swarm(members=members, protocol=protocol, faults=[])

    def peak(size):
        monkeypatch.setenv("BYTES", str(size))
        tracemalloc.start()
        try:
            swarmbench.verify(swarmbench.run(split, swarm=swarm).path)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)
    assert peak(50_000) - peak(500) < 400 * 50_000 / 5


def test_a_calls_seconds_are_its_own(space, server):
    server.respond = lambda request: Delay(0.3 if position(request.prompt) == 1 else 0, "a")
    space.run(space.split("aa"), "-m", "openai/m", "-m", "openai/n", "--concurrency", 1)
    assert all(sheet["seconds"][1] > 0.29 for sheet in space.read()["evidence"]["sheets"])


def test_files_are_written_where_there_are_no_hard_links(space, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    command = "run", space.split("a"), "--answers", space.answers({"m": "a", "n": "a"})
    for output in ([], [], ["-o", "named.json"], ["-o", "named.json"]):
        assert space.cli(*command, *output).status == 0
    written = sorted(path.name for path in space.folder.iterdir() if path.suffix in (".json", ".part"))
    assert written == ["m-n-on-quiz-2.json", "m-n-on-quiz.json", "named-2.json", "named.json"]
    assert space.cli("verify", *written).status == 0
    assert Path(os.environ["SWARMBENCH_HOME"], "signing-key.pem").stat().st_mode & 0o077 == 0


def test_the_documented_function_gets_the_texts_back(debated):
    example = {}
    exec((ROOT / "docs/artefact.md").read_text().split("```python\n")[2].split("```")[0], example)
    found = [each["text"] for _, _, each in example["texts"](debated.read_raw()["evidence"])]
    assert sorted(found) == sorted(text for sheet in debated.read()["evidence"]["sheets"] for text in sheet["text"])
