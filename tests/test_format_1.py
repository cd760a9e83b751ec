"""Format 1 is a promise. These files were written by the first release, and are never written again."""

import hashlib
import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import rfc8785
from workspace import member

from swarmbench.plan.split_file import load_split
from swarmbench.protocols import PROTOCOLS

FROZEN = Path(__file__).parent / "format-1"
ARTEFACTS = sorted(FROZEN.glob("*.json"))
SPLIT_DIGEST = "sha256:eb6316f5541959b443918e3a1cb81dd11eb0e22469333fef0c04162556a108ec"
PROGRAM_STOPPED_AT = "http://127.0.0.1:37297/v1"  # only ever hashed
TEMPLATE = '{prompt}\n\nEnd your reply with the line "ANSWER: X", where X is the letter of your choice.'


@pytest.mark.parametrize("path", ARTEFACTS, ids=lambda path: path.stem)
def test_it_verifies_replays_and_can_be_written_up(space, path):
    verified = space.cli("verify", path, "--trust", FROZEN)
    assert verified.status == 0, verified.err
    recorded, replayed = space.read(path)["report"], space.run("--reuse", path, "--offline")
    assert {field: replayed[field] for field in recorded} == recorded
    assert space.cli("report", path, "-o", "page.html").status == 0


def test_every_protocol_of_the_first_release_has_one():
    assert {json.loads(path.read_text())["plan"]["protocol"]["name"] for path in ARTEFACTS} == PROTOCOLS.keys() - {
        "best-of"
    }


def test_a_frozen_split_keeps_its_digest():
    assert load_split(FROZEN / "split.yaml").digest == SPLIT_DIGEST


def test_a_journal_resumes(space, tmp_path):
    shutil.copytree(FROZEN / "journals", tmp_path / "home/journals")
    shutil.copy(FROZEN / "stopped.py", space.folder)
    space.run(FROZEN / "split.yaml", "-m", "python/stopped:first", "-m", "python/stopped:second")
    assert [sheet["answer"] for sheet in space.read()["evidence"]["sheets"]] == [list("AAAAAAAABB")] * 2
    assert space.held == 0


def test_a_stopped_debate_makes_only_its_missing_calls(space, server):
    """It stopped with round 1 whole, and round 2 done on items 0 to 5. Every reply so far was right."""

    def round_of(request):
        return 1 + max(map(int, re.findall(r"Round (\d)", request.prompt)), default=0)

    server.respond = lambda request: f"Round {round_of(request)}, after the stop.\nANSWER: D"
    report = resume(space, server, "stopped-debate", "debate")

    missing = [(2, item) for item in range(6, 10)] + [(3, item) for item in range(10)]
    made = sorted((round_of(request), item_of(request), request.model) for request in server.requests)
    assert made == [(*call, model) for call in missing for model in "mn"]
    for request in server.requests:
        round, item = round_of(request), item_of(request)
        quoted = [f"Round {round - 1}, by {model} on {item}, before the stop." in request.prompt for model in "mn"]
        assert quoted == [round == 2 or item < 6] * 2
    assert [member(report, name)["score"]["value"] for name in "mn"] == [1, 1]
    assert report["swarm"]["value"] == 0.2


def test_a_stopped_program_does_not_pay_again_for_half_an_item(space, server):
    """It stopped with the solo step whole, items 0 to 5 done, and a draft for item 6. Every reply so far was right."""
    server.respond = lambda _: "After the stop.\nANSWER: D"
    report = resume(space, server, "stopped-program", "external")

    made = sorted((item_of(request), request.model, request.prompt.split()[0]) for request in server.requests)
    whole = [(item, *call) for item in (7, 8, 9) for call in (("m", "Draft"), ("n", "Check"))]
    assert made == [(6, "n", "Check"), *whole]
    assert "by m on 6, before the stop." in min(server.requests, key=item_of).prompt
    assert [member(report, name)["score"]["value"] for name in "mn"] == [1, 1]
    assert report["swarm"]["value"] == 0.7


def resume(space, server, stopped, protocol):
    """The report of that folder's swarm, with its journal as the first release would have left it for this server.

    That release put the server's address, whose port changes with every test, into a journal's name and into the
    keys of a program's calls. The helpers below spell out its rules, and use none of today's code.
    """
    shutil.copytree(FROZEN / stopped, space.folder, dirs_exist_ok=True)
    journal, url = space.folder / "journal.sqlite", f"{server.url}/v1"
    digests = member_digests(url)
    if protocol == "external":
        readdress(journal, url)
        digests.append(digest({"id": "the program", "model": "external/program", "weight": 1.0, "prompt": TEMPLATE}))
    seed, control = 1, False
    name = digest([SPLIT_DIGEST, seed, sorted(digests), protocol, control]).removeprefix("sha256:")[:32]
    journals = Path(os.environ["SWARMBENCH_HOME"], "journals")
    journals.mkdir(parents=True)
    shutil.move(journal, journals / f"{name}.sqlite")
    return space.run(FROZEN / "split.yaml", "--swarm", "swarm.yaml")


def readdress(journal, url):
    with closing(sqlite3.connect(journal, isolation_level=None)) as database:
        for (table, old), (_, new) in zip(program_keys(PROGRAM_STOPPED_AT), program_keys(url), strict=True):
            assert database.execute(f"UPDATE {table} SET key = ? WHERE key = ?", (new, old)).rowcount == 1


def program_keys(url):
    """The table and key of each answer and each relayed call that the stopped program left."""
    source = hashlib.sha256((FROZEN / "stopped-program/team.py").read_bytes()).hexdigest()
    revision = digest([digest([["team:answer"], [source]]), member_digests(url)])
    for item in range(7):
        posed = f"What explains alert {item}?\n\nA. ransomware\nB. insider\nC. beacon\nD. maintenance"
        prompt = TEMPLATE.format(prompt=posed)
        key = hashlib.sha256(f"{('the program', revision, 'solo', item, None)!a}{prompt}".encode()).digest()[:16]
        sent = {"m": f"Draft a reply.\n\n{prompt}"}
        if item < 6:
            draft = f"Round 1, by m on {item}, before the stop.\nANSWER: {'ABCD'[item % 4]}"
            sent["n"] = f"Check this draft.\n\n{draft}\n\n{prompt}"
            yield "replies", key
        for model, content in sent.items():
            body = json.dumps({"model": model, "messages": [{"role": "user", "content": content}], "max_tokens": 50})
            yield "receipts", hashlib.sha256(key + f"{model!a}/chat/completionsFalse{body}".encode()).digest() + b"1"


def member_digests(url):
    settings = {"weight": 1.0, "max_tokens": 50, "base_url": url, "prompt": TEMPLATE}
    return sorted(digest({"id": name, "model": f"openai/{name}", **settings}) for name in "mn")


def digest(value):
    return f"sha256:{hashlib.sha256(rfc8785.dumps(value)).hexdigest()}"


def item_of(request):
    return int(re.search(r"alert (\d)\?", request.prompt)[1])
