"""The Action's steps, run here as a runner would run them. An installed swarmbench stands in for the first."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from workspace import ROOT, Outcome

from swarmbench.attest import keys

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = [step for step in ACTION["runs"]["steps"] if "run" in step]


class Job:
    def __init__(self, space):
        self.space, self.temporary = space, space.folder.parent / "runner"
        (self.temporary / "bin").mkdir(parents=True)
        (self.temporary / "bin" / "swarmbench").symlink_to(Path(sys.executable).with_name("swarmbench"))
        keys.new_key(self.temporary / "secret.pem")
        answers = space.answers(
            {name: ["x" if i % 4 == n else "ab"[i % 2] for i in range(120)] for n, name in enumerate("mno")}
        )
        self.measuring = {"split": space.split("ab" * 60), "answers": answers}

    @property
    def summary(self):
        return (self.temporary / "summary").read_text()

    def run(self, **inputs):
        given = {"signing-key": (self.temporary / "secret.pem").read_text(), **inputs}
        context = {
            f"inputs.{name}": given.get(name, spec.get("default", "")) for name, spec in ACTION["inputs"].items()
        }
        context["steps.install.outputs.folder"] = str(self.temporary)
        for step in (step for step in STEPS if step["id"] in ("run", "gate")):
            done = self._step(step, context)
            if done.returncode:
                break
        self.artefact = context.get("steps.run.outputs.artefact")
        return Outcome(done.returncode, done.stdout, done.stderr)

    def _step(self, step, context):
        outputs = self.temporary / "outputs"
        outputs.write_text("")
        environment = {name: context[value.strip("${ }")] for name, value in step["env"].items()}
        environment |= {
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_STEP_SUMMARY": str(self.temporary / "summary"),
            "SWARMBENCH_HOME": str(self.temporary / "home"),
        }
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
        for name, value in re.findall("(.+?)=(.*)", outputs.read_text()):
            context[f"steps.{step['id']}.outputs.{name}"] = value
        return done


@pytest.fixture
def job(space):
    return Job(space)


def test_no_script_has_an_expression_pasted_into_it():
    assert not any("${{" in step["run"] for step in STEPS)


def test_a_met_gate_signs_with_the_secret_and_writes_the_summary(job):
    ran = job.run(**job.measuring, require="uplift.low > 0\r\n\n  members[*].score.value == 0.75\n")
    assert ran.status == 0, ran.err
    secret = keys.find_key(job.temporary / "secret.pem")
    assert job.space.read(job.artefact)["signatures"][0]["keyid"] == keys.fingerprint(secret.public_key())
    assert "swarmbench: passed" in job.summary
    assert "Requirements: 2 of 2 met" in job.summary
    assert "PRIVATE KEY" not in job.summary + ran.out + ran.err


def test_a_missed_gate_fails_and_still_writes_the_artefact_and_the_report(job):
    assert job.run(**job.measuring, require="uplift.value > 0.5", output="my $(results)/a b.json").status == 4
    assert job.artefact == "my $(results)/a b.json"
    assert job.space.read(job.artefact)["report"]["uplift"]["value"] == 0.25
    assert "failed, with status 4" in job.summary
    assert "uplift.value is 0.25" in job.summary
    assert job.summary.endswith((job.temporary / "summary.md").read_text())


def test_a_replay_needs_a_trusted_signer(job):
    job.space.run(job.measuring["split"], "--answers", job.measuring["answers"])
    assert job.run(reuse=job.space.last).status == 3
    assert job.artefact is None
    trust = job.space.write("author.pub", job.space.cli("keys", "show").out)
    assert job.run(reuse=job.space.last, trust=trust, require="caveats == 0").status == 0
    assert job.space.read(job.artefact)["report"] == job.space.read()["report"]


def test_allow_lets_a_variable_go_to_a_host(job, server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)  # so that the call stays on loopback
    monkeypatch.setenv("LAB_KEY", "k")
    members = ["openai/m", {"model": "openai/n", "base_url": "http://lab.invalid", "api_key_env": "LAB_KEY"}]
    inputs = {"split": job.space.split("a"), "swarm": job.space.swarm(members=members)}
    job.run(**inputs).fails(2, "LAB_KEY to http://lab.invalid")
    assert job.run(**inputs, allow="A=b.invalid\r\nLAB_KEY=http://lab.invalid\n").status == 0


def test_bad_inputs_stop_it_before_anything_is_signed(job):
    job.run(**job.measuring, **{"signing-key": ""}).fails(2, "signing-key is empty")
    job.run(require="uplift.low > 0", reuse="\n").fails(2, "nothing to measure")
    job.run(**job.measuring, require="uplift.low > $(touch made)").fails(2, "$(touch made)")
    assert job.artefact is None
    assert not (job.space.folder / "made").exists()
