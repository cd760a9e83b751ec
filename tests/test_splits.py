import hashlib
from typing import get_args

import pytest
import rfc8785
import yaml
from hypothesis import given
from hypothesis import strategies as st
from workspace import ROOT

import swarmbench
from swarmbench import canonical
from swarmbench.plan.prompts import default_template
from swarmbench.plan.split import Item, Split
from swarmbench.plan.split_file import load_split, to_yaml
from swarmbench.reading import Scoring, newest_reader

HEAD = "name: codes\norigin: written\nscoring: choice\nitems:\n"
SPLIT = HEAD + "  - id: 010   # kept\n    prompt: Which?\n    choices: [NO, 1.10, 1:30]\n    answer: NO\n"


def one_item(scoring, fields):
    return HEAD.replace("choice", scoring) + f"  - {{id: x, {fields}}}\n"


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
        (SPLIT + "    also: [D]\n", [":9", "`also`", "not among its choices"]),
        (SPLIT + "rubric: Be fair.\n", [":9", "only `graded`"]),
        (one_item("graded", "also: [a]"), [":5", "`also`", "no meaning"]),
        (one_item("contains", "answer: a, also: [b]"), [":5", "`also`", "no meaning"]),
        (one_item("multi-choice", "choices: [x, y], answer: 'A, C'"), [":5", "not a set of its choices"]),
        (one_item("json", "answer: Oslo"), [":5", "not one JSON value"]),
        (one_item("json", "answer: [1, 2]"), [":5", "in quotes"]),
        (one_item("math", r"answer: '\frac{1'"), [":5", "unbalanced"]),
        (one_item("text", "answer: I don't know"), [":5", "marked wrong", "refusal"]),
        (one_item("text", "answer: a, also: [The answer is 42]"), [":5", "marked wrong", "reads as `42`"]),
        (one_item("exact", r'answer: "a\nb"'), [":5", "marked wrong", "several lines"]),
        (one_item("contains", "answer: [a, <think>]"), [":5", "marked wrong", "reasoning tag"]),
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


@pytest.mark.parametrize(
    ("scoring", "fields", "gold", "others"),
    [
        ("text", "answer: The Netherlands, also: [Holland.]", "the netherlands", ["holland"]),
        ("multi-choice", "choices: [x, 'y, z', w], answer: ['y, z', A], also: [C and A]", "A,B", ["A,C"]),
        ("json", """answer: '{"b": 1.0, "a": []}'""", '{"a":[],"b":1}', []),
        ("math", "answer: $x^2$", "x^2", []),
        ("checked", "prompt: Write it.", "", []),
    ],
)
def test_gold_and_its_alternatives_are_in_normal_form(space, scoring, fields, gold, others):
    split = frozen(space, one_item(scoring, fields))
    assert (split.gold(), split.alternatives(newest_reader())) == ([gold], [others])


def test_a_split_frozen_with_an_unreadable_gold_still_runs(space):
    items = [Item(id="q0", answer="I don't know"), Item(id="q1", answer="'a'")]
    space.write("split.yaml", to_yaml(Split("s", "written", "text", items)))
    assert space.cli("freeze", "split.yaml").status == 0
    report = space.run("split.yaml", "--answers", space.answers({"m": ["b", "'a'"], "n": ["b", "b"]}))
    assert [member["score"]["value"] for member in report["members"]] == [0.5, 0]


def test_a_written_split_keeps_its_rubric(space):
    space.write("split.yaml", to_yaml(Split("s", "written", "graded", [Item(id="x")], rubric="Be: fair")))
    assert load_split(space.folder / "split.yaml").rubric == "Be: fair"


@pytest.mark.parametrize("scoring", get_args(Scoring))
def test_the_default_prompt_asks_for_a_stated_answer_only_where_one_is_read(scoring):
    is_whole = scoring in ("contains", "given", "checked", "graded")
    assert ("ANSWER:" in default_template(scoring, None)) is not is_whole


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


def test_json_may_escape_an_emoji_in_two_halves(space):
    prompt = "\U0001f600 and \\ud83d\\ude00"
    report = space.run(space.split("a", prompt=lambda _: prompt), "--answers", space.answers({"m": "a", "n": "a"}))
    assert (report["items"], space.read()["split"]["items"][0]["prompt"]) == (1, prompt)
