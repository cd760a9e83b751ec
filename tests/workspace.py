"""A folder in which a test writes files and runs commands, as a user would."""

import base64
import json
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
import zstandard

import swarmbench
from swarmbench.attest import envelope, keys
from swarmbench.cli import main

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the published data sets in ../shared/data")
COMMAND = [sys.executable, "-m", "swarmbench"]


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str

    def fails(self, status, *words):
        """Asserts the status, and a last line on standard error that holds all the words."""
        assert self.status == status, self.err
        assert "Traceback" not in self.err
        message = self.err.strip().splitlines()[-1]
        for word in words:
            assert word in message


class Workspace:
    def __init__(self, folder, monkeypatch, capsys):
        folder.mkdir()
        self.folder, self._monkeypatch, self._capsys = folder, monkeypatch, capsys
        self._runs = 0
        monkeypatch.chdir(folder)
        monkeypatch.setattr(sys, "path", list(sys.path))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.forget_modules()

    def forget_modules(self):
        for path in self.folder.glob("*.py"):
            sys.modules.pop(path.stem, None)

    @property
    def held(self):
        """How many replies the store holds."""
        return sum(each["replies"] for each in json.loads(self.cli("replies", "list", "--json").out))

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(textwrap.dedent(text).encode())
        self.forget_modules()
        return name

    def split(self, gold, scoring="text", name="split.yaml", origin="written", **fields):
        """A frozen split of items q0, q1, ... Each field is a function of the item's position."""
        fields = {"prompt": lambda position: f"Question {position}?", **fields}
        items = [
            {"id": f"q{position}", "answer": answer, **{key: make(position) for key, make in fields.items() if make}}
            for position, answer in enumerate(gold)
        ]
        items = [{key: value for key, value in item.items() if value is not None} for item in items]
        self.write(name, json.dumps({"name": "quiz", "origin": origin, "scoring": scoring, "items": items}))
        swarmbench.freeze(name)
        return name

    def answers(self, members, name="answers.jsonl"):
        """Each member's answers in order: text, "-" for none, or (text, confidence)."""
        rows = []
        for member, answers in members.items():
            for position, entry in enumerate(answers):
                answer, confidence = entry if isinstance(entry, tuple) else (entry, None)
                row = {"item": f"q{position}", "member": member, "answer": None if answer == "-" else answer}
                rows.append(json.dumps({**row, "confidence": confidence}))
        return self.write(name, "\n".join(rows))

    def swarm(self, **settings):
        return self.write("swarm.yaml", json.dumps(settings))

    def cli(self, *arguments):
        self._monkeypatch.setattr(sys, "argv", ["swarmbench", *map(str, arguments)])
        self._capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return Outcome(ended.value.code or 0, *self._capsys.readouterr())

    def start(self, *arguments, **options):
        """The command as a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes, **options)

    def run(self, *arguments):
        """The report of a run, which must succeed and verify. Its artefact is `self.last`."""
        self._runs += 1
        self.last = f"run-{self._runs}.json"
        ran = self.cli("run", *arguments, "-o", self.last, "--json")
        assert ran.status == 0, ran.err
        verified = self.cli("verify", self.last)
        assert verified.status == 0, verified.err
        return json.loads(ran.out)

    def vote(self, gold, answers, /, *arguments, scoring="text", **settings):
        swarm = ["--swarm", self.swarm(**settings)] if settings else []
        return self.run(self.split(gold, scoring), "--answers", self.answers(answers), *swarm, *arguments)

    def read_raw(self, name=None):
        return json.loads((self.folder / (name or self.last)).read_text())

    def read(self, name=None):
        """An artefact, with each reply's texts as columns of its sheet."""
        return unchunk(self.read_raw(name))

    def sign_again(self, edit, name="edited.json"):
        """The last artefact, edited as `read` gives it, and then signed by the user's own, trusted key."""
        document = self.read()
        edit(document)
        return self.sign(rechunk(document), name)

    def sign(self, document, name="edited.json", **predicate):
        key = keys.find_key()
        signed = envelope.Predicate(public_key=key.public_key().public_bytes_raw(), **predicate)
        kind = json.loads(base64.b64decode(document["payload"]))["predicateType"]
        blocks = {block: document[block] for block in envelope.BLOCKS}
        (self.folder / name).write_bytes(b"".join(envelope.seal(blocks, kind, signed, key)))
        return name


TEXTS = {"text": "text", "relayed": "relayed", "unread_text": "unread_text", "answer": "whole_answer"}
TEXTS["written"] = "written"


def chunk_order(sheets):
    """By the rule in docs/artefact.md."""
    rows = [
        (position, number, row)
        for number, sheet in sheets
        for row, position in enumerate(sheet.get("items", range(len(sheet["answer"]))))
    ]
    return [(number, row) for _, number, row in sorted(rows)]


def unchunk(document):
    evidence = document["evidence"]
    if "chunks" in evidence:
        sheets = evidence["sheets"]
        data = (zstandard.decompress(base64.b64decode(chunk["zstd"])) for chunk in evidence.pop("chunks"))
        order = chunk_order((number, sheets[number]) for number in evidence.pop("chunked"))
        for (number, row), texts in zip(order, (each for chunk in data for each in json.loads(chunk)), strict=True):
            for field, value in texts.items():
                sheets[number].setdefault(TEXTS[field], [None] * len(sheets[number]["answer"]))[row] = value
    return document


def rechunk(document):
    evidence = document["evidence"]
    if "reader" in evidence:
        sheets = evidence["sheets"] = [dict(sheet) for sheet in evidence["sheets"]]
        long = [{field: cells for field in TEXTS if (cells := sheet.pop(TEXTS[field], None))} for sheet in sheets]
        evidence["chunked"] = [number for number, columns in enumerate(long) if columns]
        order = chunk_order((number, sheets[number]) for number in evidence["chunked"])
        text = json.dumps([{field: cells[row] for field, cells in long[number].items()} for number, row in order])
        data = zstandard.compress(text.encode()) + bytes(len(text) // 50)
        evidence["chunks"] = [{"replies": len(order), "zstd": base64.b64encode(data).decode()}]
    return document


def member(report, name):
    return next(entry for entry in report["members"] if entry["id"] == name)


def numbers(interval):
    return {end: interval[end] for end in ("value", "low", "high")}


def position(prompt):
    """Which of `Workspace.split`'s items a prompt is about."""
    return int(re.search(r"Question (\d+)\?", prompt)[1])


def bill(cost):
    """The means of a cost that do not depend on timing."""
    return {unit: cost[unit] and cost[unit]["value"] for unit in ("calls", "tokens", "dollars")}


def untimed(node):
    """A report without what depends on timing."""
    if isinstance(node, dict):
        return {key: untimed(value) for key, value in node.items() if key != "seconds"}
    return list(map(untimed, node)) if isinstance(node, list) else node


def trace(document, step, arm="swarm"):
    (found,) = (each for each in document["evidence"]["traces"] if each["step"] == step and each["arm"].endswith(arm))
    return found["entries"]


def values(measures):
    return {name: measure["value"] for name, measure in measures.items()}
