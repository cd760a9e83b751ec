"""Format 1 is a promise. These files were written by the first release, and are never written again."""

import json
import shutil
from pathlib import Path

import pytest

from swarmbench.plan.split_file import load_split
from swarmbench.protocols import PROTOCOLS

FROZEN = Path(__file__).parent / "format-1"
ARTEFACTS = sorted(FROZEN.glob("*.json"))


@pytest.mark.parametrize("path", ARTEFACTS, ids=lambda path: path.stem)
def test_it_verifies_replays_and_can_be_written_up(space, path):
    verified = space.cli("verify", path, "--trust", FROZEN / "signer.pub")
    assert verified.status == 0, verified.err
    recorded, replayed = space.read(path)["report"], space.run("--reuse", path, "--offline")
    assert {field: replayed[field] for field in recorded} == recorded
    assert space.cli("report", path, "-o", "page.html").status == 0


def test_every_protocol_has_one():
    assert {json.loads(path.read_text())["plan"]["protocol"]["name"] for path in ARTEFACTS} == PROTOCOLS.keys()


def test_a_frozen_split_keeps_its_digest():
    assert load_split(FROZEN / "split.yaml").digest == json.loads(ARTEFACTS[0].read_text())["plan"]["split"]


def test_a_journal_resumes(space, tmp_path):
    shutil.copytree(FROZEN / "journals", tmp_path / "home/journals")
    shutil.copy(FROZEN / "stopped.py", space.folder)
    space.run(FROZEN / "split.yaml", "-m", "python/stopped:first", "-m", "python/stopped:second")
    assert [sheet["answer"] for sheet in space.read()["evidence"]["sheets"]] == [list("AAAAAAAABB")] * 2
    assert space.journals == []
