import hashlib

import pytest
import rfc8785
import yaml
from hypothesis import given
from hypothesis import strategies as st
from workspace import ROOT

import swarmbench
from swarmbench import canonical
from swarmbench.plan.split import Item, Split
from swarmbench.plan.split_file import load_split, to_yaml

HEAD = "name: codes\norigin: written\nscoring: choice\nitems:\n"
SPLIT = HEAD + "  - id: 010   # kept\n    prompt: Which?\n    choices: [NO, 1.10, 1:30]\n    answer: NO\n"


def frozen(space, text):
    swarmbench.freeze(space.write("split.yaml", text))
    return load_split(space.folder / "split.yaml")


def test_scalars_stay_as_typed_and_the_digest_is_that_of_the_content(space):
    split = frozen(space, SPLIT)
    assert (split.items[0].id, split.items[0].choices, split.gold()) == ("010", ["NO", "1.10", "1:30"], ["A"])
    assert split.digest == "sha256:" + hashlib.sha256(rfc8785.dumps(yaml.load(SPLIT, yaml.BaseLoader))).hexdigest()
    assert (space.folder / "split.yaml").read_text() == f"{SPLIT}digest: {split.digest}\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SPLIT.replace("\n", "\r\n"),
        SPLIT.rstrip(),
        f"---\n{SPLIT}...\n",
        f"digest: sha256:old  # stale\n{SPLIT}",
        f"{SPLIT}digest:\n",
        yaml.dump(yaml.load(SPLIT, yaml.BaseLoader), default_flow_style=True),
        HEAD
        + "  - <<: &shared {prompt: Which?, answer: B}\n    id: '010'\n    choices: [NO, 1.10, 1:30]\n    answer: NO",
        HEAD + "  - id: 010\n    choices: [NO, 1.10, 1:30]\n    answer: NO\n    prompt: |\n      Which?",
    ],
)
def test_how_a_split_is_typed_does_not_change_its_digest(space, text):
    assert frozen(space, text) == frozen(space, SPLIT)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["is empty"]),
        ("- a\n", [":1", "mapping"]),
        (HEAD + "  []\n", [":4", "no items"]),
        (SPLIT + "    topik: x\n", [":9", "unknown key `topik`", "did you mean `topic`"]),
        (SPLIT + "    answer: B\n", [":9", "`answer` is given twice"]),
        (SPLIT.replace("written", "mine"), [":2", "model-written"]),
        (SPLIT.replace("scoring: choice\n", ""), ["`scoring` is missing", "number"]),
        (SPLIT.replace("answer: NO", "answer: D"), [":8", "not among its choices"]),
        (SPLIT.replace("Which?", "a: b: c"), [":6", "not valid YAML"]),
        (SPLIT + "  - {id: 010, choices: [a, b], answer: a}\n", [":9", "used twice"]),
        (HEAD + "  - {id: x, choices: [B, A], answer: A}\n", [":5", '"(A)"']),
        (HEAD.replace("choice", "number") + "  - {id: x, answer: many}\n", [":5", "not one number"]),
        (SPLIT + "    meta: " + "[" * 99 + "]" * 99, [":9", "deep"]),
        (
            "a0: &a0 [xxxxxxxx]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 30}]\n" for n in range(9)),
            ["too large"],
        ),
    ],
)
def test_freeze_names_the_line_and_leaves_the_file_alone(space, text, words):
    space.cli("freeze", space.write("split.yaml", text)).fails(2, "split.yaml", *words)
    assert [path.read_text() for path in space.folder.iterdir()] == [text]


def test_run_refuses_a_split_that_is_unfrozen_or_changed(space):
    space.cli("run", space.write("split.yaml", SPLIT)).fails(2, "not frozen", "swarmbench freeze")
    swarmbench.freeze("split.yaml")
    space.write("split.yaml", (space.folder / "split.yaml").read_text().replace("answer: NO", "answer: B"))
    space.cli("run", "split.yaml").fails(2, "has changed")


@pytest.mark.parametrize("path", sorted((ROOT / "splits").glob("*.yaml")), ids=lambda path: path.stem)
def test_bundled_splits_are_frozen_and_distinct(path):
    split = load_split(path)
    assert split.name == path.stem
    assert max(split.units()) + 1 == len(split.items)


def test_the_everyday_split_is_balanced():
    gold = load_split(ROOT / "splits/everyday.yaml").gold()
    assert [gold.count(letter) for letter in "ABCD"] == [150] * 4


@given(st.text(min_size=1))
def test_any_text_survives_a_written_split(text):
    split = Split("s", "imported", "text", [Item(id=text, prompt=text, answer="a")])
    assert yaml.load(to_yaml(split), yaml.CBaseLoader)["items"] == [{"id": text, "prompt": text, "answer": "a"}]


LEAVES = st.none() | st.booleans() | st.integers(1 - 2**53, 2**53 - 1) | st.floats(-1e300, 1e300) | st.text()
KEYS = st.text("a\uffff\U0001f600é", max_size=2)


@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12))
def test_digests_equal_those_of_the_reference_implementation(value):
    assert canonical.digest([value]) == "sha256:" + hashlib.sha256(rfc8785.dumps([value])).hexdigest()
