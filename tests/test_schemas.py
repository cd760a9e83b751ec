"""The published JSON Schemas."""

import json
import runpy

import pytest
import yaml
from jsonschema import Draft202012Validator
from workspace import ROOT

from swarmbench.errors import InputError
from swarmbench.plan.swarm_file import load_swarm

SHIPPED = {"split": "splits/*.yaml", "swarm": "swarms/*.yaml", "artefact": "artefacts/*.json"}


def published(kind):
    return json.loads((ROOT / f"schemas/{kind}.schema.json").read_text())


def complaints(kind, document):
    return [error.message for error in Draft202012Validator(published(kind)).iter_errors(document)]


@pytest.mark.parametrize("kind", SHIPPED)
def test_each_schema_is_sound_and_current(kind):
    Draft202012Validator.check_schema(published(kind))
    generated = runpy.run_path(str(ROOT / "schemas/generate.py"))["schemas"]()[f"{kind}.schema.json"]
    assert published(kind) == json.loads(json.dumps(generated)), "run `python schemas/generate.py`"


@pytest.mark.parametrize(
    ("kind", "name"),
    [(kind, str(path.relative_to(ROOT))) for kind, pattern in SHIPPED.items() for path in sorted(ROOT.glob(pattern))],
)
def test_shipped_files_validate(kind, name):
    text = (ROOT / name).read_text()
    assert complaints(kind, json.loads(text) if kind == "artefact" else yaml.load(text, yaml.CSafeLoader)) == []


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("{members: [openai/a, {id: 7, model: openai/b}], protocol: debate, gate: 7, faults: [drop]}", True),
        ("{name: 2024, protocol: {name: debate, rounds: '3', vote: }, budget: {dollars: 1e-3}}", True),
        ("faults: [{kind: drop, targets: [1, 2], counts: [0, 1]}]", True),
        ("protocol: debat", False),
        ("protocol: [debate]", False),
        ("protocol: {name: debate, rounds: 1}", False),
        ("protocol: {name: debate, rounds: many}", False),
        ("protocol: {name: plurality, rounds: 2}", False),
        ("faults: [explode]", False),
        ("members: openai/a", False),
        ("memebrs: []", False),
    ],
)
def test_the_swarm_schema_agrees_with_the_loader(space, text, valid):
    path = space.folder / space.write("swarm.yaml", text)
    assert (not complaints("swarm", yaml.safe_load(text))) == valid
    if valid:
        load_swarm(path)
    else:
        with pytest.raises(InputError):
            load_swarm(path)


def test_a_split_may_hold_scalars_that_look_like_numbers():
    split = yaml.safe_load(
        "{name: 1, origin: written, scoring: text, items: [{id: 1, choices: [no, 1.10], answer: no}]}"
    )
    assert complaints("split", split) == []
    assert complaints("split", split | {"item": []}) == [
        "Additional properties are not allowed ('item' was unexpected)"
    ]


def test_an_artefact_needs_its_envelope(space):
    space.vote("ab", {"m": "ab", "n": "a-"})
    document = space.read_raw()
    assert complaints("artefact", document) == []
    del document["payload"]
    assert complaints("artefact", document) == ["'payload' is a required property"]
