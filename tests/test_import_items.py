import csv
import json
from pathlib import Path

import pytest
from workspace import SHARED, needs_shared

from swarmbench import files
from swarmbench.importers import limits
from swarmbench.plan.split_file import load_split

CLEAN = 'id,question,answer\nq0,"Où, donc?",Zürich\nq1,東京?,no\n'
TWO_CHOICES = {"question": "Which?", "choices": ["x", "y"]}


def attempt(space, text, *options, name="items.csv"):
    return space.cli("import", space.write(name, text), "-o", "out", *options)


def imported(space, text, *options):
    ran = attempt(space, text, *options)
    assert ran.status == 0, ran.err
    return load_split(Path("out/split.yaml"))


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "id;question;answer\nq0;Où, donc?;Zürich\nq1;東京?;no\n",
        "id\tquestion\tanswer\t\nq0\tOù, donc?\tZürich\t\nq1\t東京?\tno\t\n",
        "Quiz, March\n\n" + CLEAN + ",,\n\nid,question,answer\n",
        CLEAN.replace("id,question,answer", " Question ID ,PROMPT,Correct Answer"),
        'id, question, answer\nq0, "Où, donc?", Zürich\nq1, 東京?, no\n',
        lines(*csv.DictReader(CLEAN.splitlines())),
        json.dumps(list(csv.DictReader(CLEAN.splitlines())), indent=1),
        json.dumps({"canary": "x", "examples": list(csv.DictReader(CLEAN.splitlines()))}),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_items(space, text):
    items = [(item.id, item.prompt, item.answer) for item in imported(space, text).items]
    assert items == [("q0", "Où, donc?", "Zürich"), ("q1", "東京?", "no")]


@pytest.mark.parametrize(
    "text",
    [
        "Which one?,w,x,y,z,B\n",
        "question,A,B,C,D,answer\nWhich one?,w,x,y,z,b\n",
        "question,Option 2,Option 1,Option 3,Option 4,Option 5,answer\nWhich one?,x,w,y,z,,X\n",
        "question,choices,answer\nWhich one?,w | x | y | z,x\n",
        "question,choices,answer\nWhich one?,\"['w', 'x', 'y', 'z']\",(B)\n",
        lines({"question": "Which one?", "options": dict(zip("ABCD", "wxyz", strict=True)), "answer": "B"}),
        lines({"question": "Which one?", "choices": {"text": [*"wxyz"], "label": [*"1234"]}, "answerKey": "2"}),
        lines(
            {
                "question": {
                    "stem": "Which one?",
                    "choices": [{"label": a, "text": b} for a, b in ("Aw", "Bx", "Cy", "Dz")],
                },
                "answerKey": "B",
            }
        ),
        lines({"input": "Which one?\nOptions:\n(A) w\n(B) x\n(C) y\n(D) z", "target": "(B)"}),
    ],
)
def test_layouts_of_choices(space, text):
    split = imported(space, text)
    (item,) = split.items
    assert (split.scoring, item.prompt, item.choices, item.answer) == ("choice", "Which one?", [*"wxyz"], "B")


@pytest.mark.parametrize(
    ("golds", "options", "letters"),
    [
        ([0, 1], [], "AB"),
        ([1, 2], [], "AB"),
        ([1, 1], ["--gold-is", "index0"], "BB"),
        ([1, 1], ["--gold-is", "index1"], "AA"),
    ],
)
def test_a_position_is_read_one_way_for_the_whole_file(space, golds, options, letters):
    split = imported(space, lines(*({**TWO_CHOICES, "answer": gold} for gold in golds)), *options)
    assert split.gold() == [*letters]


@pytest.mark.parametrize(
    ("golds", "scoring", "normal"),
    [
        (["18.0", "1,200", "Add 2 and 2.\n#### 4"], "number", ["18", "1200", "4"]),
        (["A", "(c)"], "choice", ["A", "C"]),
        (["Y", "N"], "text", ["y", "n"]),
        (["True", "1984", "red"], "text", ["true", "1984", "red"]),
    ],
)
def test_scoring_is_inferred_from_the_gold(space, golds, scoring, normal):
    split = imported(space, lines(*({"question": "?", "answer": gold} for gold in golds)))
    assert (split.scoring, split.gold()) == (scoring, normal)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["is empty"]),
        ("id,question,answer\n", ["no rows"]),
        ("a,b\n1,2\n", [":1", "no header", "--gold"]),
        (CLEAN + "q0,Again?,x\n", [":4", "used twice"]),
        (CLEAN + ",Nameless?,x\n", [":4", "id", "blank"]),
        (CLEAN + "q2,Open?,\n", [":4", "blank"]),
        (CLEAN + "q2,Lost?,#N/A\n", [":4", "#N/A"]),
        ("id,gold\nq0,1\nq1,2\nTotal,3\n", [":4", "`Total`"]),
        ("id,gold,\nq0,1,000\n", [":2", "more cells"]),
        ("id;gold\nq0;1,234\n", [":2", "decimals or thousands"]),
        ("id,gold\na,1\nb,2\nc,about 3\n", [":4", "though most are", "--scoring"]),
        ("id,gold\na,7\nb,007\n", [":3", "a code or a number"]),
        ("id,gold\na," + "An essay. " * 20, [":2", "too long"]),
        ("question,answer,label\nWhy?,x,y\n", [":1", "`answer`, `label`", "--gold"]),
        ("question,passage,answer\nWhy?,x,y\n", [":1", "`passage`", "--template"]),
        ("question,A,B,C,answer\nWhy?,x,,z,A\n", [":2", "no blank among them"]),
        ("question,A,B,answer\nWhy?,x,y,A\nHow?,x,y,C\n", [":3", "not among its choices"]),
        ("question,A,B,answer\nWhy?,B,A,A\n", [":2", "--gold-is letter or --gold-is text"]),
        ("question,A,B,answer\nWhy?,1,0,0\n", [":2", "--gold-is text or --gold-is index0"]),
        (lines({**TWO_CHOICES, "answer": 1}), [":1", "from 0", "from 1"]),
        (lines({**TWO_CHOICES, "answer": 0}, {**TWO_CHOICES, "answer": 2}), ["not among its choices"]),
        (lines({"question": "?", "answer": [1, 2]}), [":1", "--scoring json"]),
        ('{"rows": [\n{"id": 1, "gold": "x"},\n\n{"id": 1, "gold": "y"}]}', [":4", "used twice"]),
        ('{"id": 1, "gold": "x"}\n{"id": 2, "gol', [":2", "not valid JSON"]),
        ('{"id": 1, "gold": ' + "[" * 200 + "]" * 200 + "}", [":1", "limit of 100 levels"]),
        ("[" * 100_000, [":1", "limit of 100 levels"]),
        ("i\0d\0,\0", ["not UTF-8"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_doubtful_file_gets_one_line_and_nothing_is_written(space, text, words):
    ran = attempt(space, text)
    ran.fails(2, "items.csv", *words)
    assert len(ran.err.splitlines()) == 1
    assert not Path("out").exists()


def test_a_rubric_and_labelled_rows_make_a_split_for_judges(space):
    rows = "Ticket,Customer,Answer,Label,Team\nt1,Where {is} it?,Soon.,FAIL,x\nt1,Hello,Hi!,pass,y\n"
    rubric = space.write("rubric.txt", 'Judge {"this": 1}.\n{customer}\n{Answer}\n')
    options = "--template-file", rubric, "--choices", "pass, fail", "--cluster", "ticket", "--topic", "team"
    split = imported(space, rows, *options)
    assert split.items[0].prompt == 'Judge {"this": 1}.\nWhere {is} it?\nSoon.'
    assert (split.gold(), split.units(), split.items[1].topic) == (["B", "A"], [0, 0], "y")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--template", "{question} {answer}", "--gold", "answer"], "would show the gold"),
        (["--template", "{questoin}"], "did you mean `question`"),
        (["--template", "Why?"], "put a {column} in it"),
        (["--choices", "yes,no"], "not among its choices"),
        (["--metric", "acc"], "does not apply"),
        (["--name", "superhuman"], "--name"),
    ],
)
def test_bad_options(space, options, words):
    attempt(space, CLEAN, *options).fails(2, words)


def test_a_table_with_no_header_takes_one(space):
    split = imported(space, "7,Why?,x\n8,How?,y\n", "--header", "id,question,answer")
    assert [(item.id, item.answer) for item in split.items] == [("7", "x"), ("8", "y")]


def test_given_scoring_needs_no_gold(space):
    assert imported(space, "task_id\nt1\nt2\n", "--scoring", "given").gold() == ["", ""]


def test_several_files_lend_their_names_to_ids_and_topics(space):
    sources = [space.write(f"{name}.csv", f"question,answer\n{name}?,x\n") for name in ("art", "law")]
    assert space.cli("import", *sources, "-o", "out").status == 0
    items = load_split(Path("out/split.yaml")).items
    assert [(item.id, item.topic) for item in items] == [("art-0", "art"), ("law-0", "law")]


def test_a_very_long_cell_is_kept_whole(space):
    assert imported(space, f"question,answer\n{'why ' * 100_000}?,x\n").items[0].prompt == "why " * 100_000 + "?"


def test_it_says_how_it_read_the_file_and_keeps_control_characters_inert(space):
    shown = attempt(space, "question,answer,notes\nWhy\x1b[2J?,18,\n").out
    for words in ("prompt from `question`", "not used: `notes`", "number, since", "Why\\x1b[2J?", "run out/split.yaml"):
        assert words in shown


def test_importing_again_is_harmless_and_another_split_is_never_replaced(space):
    first = imported(space, CLEAN)
    assert imported(space, CLEAN) == first
    attempt(space, CLEAN + "q2,More?,x\n").fails(2, "holds something else")
    assert load_split(Path("out/split.yaml")) == first


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ITEMS", "MAX_CELLS", "MAX_COLUMNS", "MAX_PROMPT_CHARACTERS"])
def test_limits(space, monkeypatch, limit):
    monkeypatch.setattr(files if limit == "MAX_FILE_BYTES" else limits, limit, 2)
    attempt(space, CLEAN + "q2,More?,x\n").fails(2, "items.csv", "limit")


def published_gold(path):
    text = path.read_text()
    if path.suffix == ".csv":
        return [row[5] for row in csv.reader(text.splitlines(keepends=True))]
    if path.suffix == ".json":
        return [example["target"].strip("()") for example in json.loads(text)["examples"]]
    rows = map(json.loads, text.rstrip().split("\n"))
    return [row.get("answerKey") or row.get("gold") or row["answer"].split("#### ")[1] for row in rows]


@needs_shared
@pytest.mark.parametrize(
    ("name", "scoring"),
    [
        ("item_files/arc_format_ai2_8th_grade_dev.jsonl", "choice"),
        ("item_files/bbh_date_understanding_100.json", "choice"),
        ("item_files/bbh_object_counting_100.json", "number"),
        ("item_files/gsm8k_test_200.jsonl", "number"),
        ("item_files/mmlu_abstract_algebra_test.csv", "choice"),
        ("item_files/mmlu_global_facts_test.csv", "choice"),
        ("item_files/mmlu_high_school_computer_science_test.csv", "choice"),
        ("gsm8k_openai/items.jsonl", "number"),
        ("mmlu_pro/items.jsonl", "choice"),
    ],
)
def test_published_items_keep_their_gold(space, name, scoring):
    assert space.cli("import", SHARED / name, "-o", "out").status == 0
    split = load_split(Path("out/split.yaml"))
    assert (split.scoring, [item.answer.strip("()") for item in split.items]) == (
        scoring,
        published_gold(SHARED / name),
    )


def test_choices_in_a_json_cell_stay_as_typed(space):
    table = space.write("items.tsv", 'question\tchoices\tanswer\nHow much?\t[0.10, 1.50, "1\\/2"]\tB\n')
    assert space.cli("import", table, "-o", "out").status == 0
    assert '["0.10", "1.50", "1/2"]' in (space.folder / "out/split.yaml").read_text()
