"""The Action's steps, run here as a runner would run them. An installed swarmbench stands in for the first."""

import json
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
(WORKFLOW,) = re.findall(r"```yaml\n(name:.*?)```", (ROOT / "docs" / "ci.md").read_text(), flags=re.DOTALL)
(DOCUMENTED,) = (step["with"] for step in yaml.safe_load(WORKFLOW)["jobs"]["swarm"]["steps"] if "id" in step)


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
        (self.temporary / "summary").write_text("")
        for step in (step for step in STEPS if step["id"] in ("base", "run", "gate")):
            done = self._step(step, context)
            if done.returncode:
                break
        self.artefact = context.get("steps.run.outputs.artefact")
        self.comparison = context.get("steps.gate.outputs.comparison")
        return Outcome(done.returncode, done.stdout, done.stderr)

    def _step(self, step, context):
        outputs = self.temporary / "outputs"
        outputs.write_text("")
        environment = {name: context.get(value.strip("${ }"), "") for name, value in step["env"].items()}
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


def test_every_input_that_a_step_or_the_docs_name_exists():
    assert set(re.findall(r"inputs\.([\w-]+)", (ROOT / "action.yml").read_text())) == set(ACTION["inputs"])
    assert DOCUMENTED.keys() <= ACTION["inputs"].keys()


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


@pytest.fixture
def pull_request(job):
    """Measures a recorded vote under the documented gate. The artefact goes over the base, as it may."""

    def run(right=72, dollars=0.01, items=120, **inputs):
        rows = (
            {"item": f"q{item}", "member": name, "answer": "xa"[item < right], "cost": dollars * (1 + item % 7)}
            for name in "mn"
            for item in range(items)
        )
        answers = job.space.write("answers.jsonl", "\n".join(map(json.dumps, rows)))
        gate = {"base": "the $(base).json", "require-against-base": DOCUMENTED["require-against-base"]}
        (job.temporary / "artefact.json").unlink(missing_ok=True)
        given = gate | {name.replace("_", "-"): value for name, value in inputs.items()}
        return job.run(split=job.space.split("a" * items), answers=answers, **given)

    return run


@pytest.fixture
def base(pull_request):
    assert pull_request(base="", require_against_base="", output="the $(base).json").status == 0


@pytest.mark.usefixtures("base")
@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"right": 96}, 0, "| swarm | +20.0 |"),
        ({}, 0, "| swarm | 0.0 |"),
        ({"right": 60}, 4, "NOT MET  difference.swarm.high >= 0"),
        ({"right": 48, "output": "the $(base).json"}, 4, "| swarm | -20.0 |"),
        ({"dollars": 0.03}, 4, "ratio.dollars.high is 3.0"),
    ],
)
def test_a_pull_request_is_held_to_its_base(job, pull_request, change, status, words):
    ran = pull_request(**change)
    assert (ran.status, job.comparison) == (status, "failed" if status else "passed"), ran.err
    assert job.summary.startswith("## swarmbench: failed" if status else "## swarmbench: passed")
    assert words in job.summary
    assert job.space.read(job.artefact)


@pytest.mark.parametrize(("outcome", "choice"), [("no-base", "if_no_base"), ("split-changed", "if_split_changed")])
def test_what_was_not_compared_never_passes_as_if_it_were(job, pull_request, request, outcome, choice):
    if outcome == "split-changed":
        request.getfixturevalue("base")
    both = {"if_no_base": "warn", "if_split_changed": "warn"}
    ran = pull_request(items=100, **{name: "warn" for name in both if name != choice})
    assert (ran.status, job.comparison, "::error::Not compared" in ran.out) == (4, outcome, True)
    assert job.space.read(job.artefact)
    ran = pull_request(items=100, **{choice: "warn"})
    assert (ran.status, job.comparison, "::warning::Not compared" in ran.out) == (0, outcome, True)
    assert job.summary.startswith("## swarmbench: not compared with the base")
    assert pull_request(items=100, **both, require="swarm.low > 0.9").status == 4


def test_a_bad_base_or_requirement_stops_it_before_the_run(job, pull_request):
    job.space.run(job.space.split("a" * 120), "--answers", job.measuring["answers"])
    assert (pull_request(base=job.space.last).status, job.artefact) == (3, None)
    assert "base could not be used" in job.summary
    trusted = {"base": job.space.last, "trust": job.space.write("author.pub", job.space.cli("keys", "show").out)}
    pull_request(**trusted, require_against_base="ratio.dolars.high < 2").fails(2, "did you mean `dollars`?")
    pull_request(if_no_base="pass").fails(2, "fail or warn")
    assert (pull_request(**trusted).status, job.comparison) == (4, "failed")  # the base's cost is unknown
    assert "Unknown signer" not in job.summary
    forged = job.space.sign_again(lambda document: document["report"]["swarm"].update(value=0.1))
    assert (pull_request(**trusted | {"base": forged}, if_no_base="warn").status, job.artefact) == (1, None)
