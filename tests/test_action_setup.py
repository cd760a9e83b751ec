"""The Action's scripts that come before a run: its Python, and what it caches."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from workspace import ROOT

SCRIPTS = ROOT / ".github" / "action"


def test_members_can_import_the_packages_of_a_virtual_environment(tmp_path):
    theirs, ours, source = tmp_path / "their venv", tmp_path / "ours", tmp_path / "source"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", theirs], check=True)
    (packages,) = theirs.glob("lib/*/site-packages")
    source.mkdir()
    for folder, name in ((packages, "installed"), (source, "editable")):
        (folder / f"{name}.py").touch()
    (packages / "editable.pth").write_text(str(source))
    environment = os.environ | {"PYTHON": str(theirs / "bin" / "python")}
    subprocess.run(["bash", SCRIPTS / "venv.sh", ours], env=environment, check=True)
    subprocess.run([ours / "bin" / "python", "-I", "-c", "import installed, editable"], check=True)


@pytest.fixture
def outputs(tmp_path):
    def run(**changes):
        (written := tmp_path / "outputs").write_text("")
        job = {"GITHUB_WORKFLOW": "w", "GITHUB_JOB": "j", "GITHUB_RUN_ID": "7", "GITHUB_RUN_ATTEMPT": "1"}
        places = {"FOLDER": sys.prefix, "RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": str(written)}
        environment = os.environ | job | places | {"CACHE": "true", "SPLIT": "s", "SWARM": "a.yaml"} | changes
        subprocess.run(["bash", SCRIPTS / "store.sh"], env=environment, check=True)
        return dict(line.split("=", 1) for line in written.read_text().splitlines())

    return run


def test_only_the_replies_are_cached_and_each_attempt_has_its_own_key(outputs):
    first, again, other = outputs(), outputs(GITHUB_RUN_ATTEMPT="2"), outputs(SWARM="b.yaml")
    assert Path(first["path"]) == Path(os.environ["SWARMBENCH_HOME"], "replies")
    assert (first["restore"], again.get("restore")) == ("true", None)
    assert first["key"] != again["key"]
    assert again["key"].startswith(first["prefix"])
    assert not other["key"].startswith(first["prefix"])


def test_nothing_is_cached_unasked_or_over_a_runners_own_store(outputs):
    assert outputs(CACHE="false") == outputs(SWARM="") == {}
    Path(os.environ["SWARMBENCH_HOME"], "replies").mkdir(parents=True)
    assert outputs() == {}
