"""Files as benchmarks publish them: their formats, and their ways to give gold."""

import csv
import gzip
import json
import subprocess
import sys
from pathlib import Path

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet
from workspace import SHARED, needs_shared

from swarmbench.importers import limits
from swarmbench.importers.answers import RecordedAnswers
from swarmbench.plan.split_file import load_split

FORMATS = ["csv", "tsv", "jsonl", "json", "csv.gz", "jsonl.gz", "json.gz", "parquet", "xlsx"]
CODE = "\n\n    def f(x):\n\t\treturn  x  # é #### 1\n"


def save(rows, suffix="jsonl"):
    path, kind = Path(f"rows.{suffix}"), suffix.removesuffix(".gz")
    cells = ([json.dumps(each) if isinstance(each, list | dict) else each for each in row.values()] for row in rows)
    grid = [list(rows[0]), *cells]
    if kind == "parquet":
        parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    elif kind == "xlsx":
        book = openpyxl.Workbook()
        for row in [["A title"], [], *grid]:
            book.active.append(row)
        book.create_sheet("Notes").append(["Nothing here"])
        book.save(path)
    else:
        with (open if kind == suffix else gzip.open)(path, "wt", newline="", encoding="utf-8") as file:
            if kind in ("csv", "tsv"):
                csv.writer(file, delimiter="," if kind == "csv" else "\t").writerows(grid)
            else:
                file.write(json.dumps(rows) if kind == "json" else "\n".join(map(json.dumps, rows)))
    return path


def imported(space, path, *options):
    ran = space.cli("import", path, "-o", "out", *options)
    assert ran.status == 0, ran.err
    return load_split(Path("out/split.yaml"))


def with_golds(golds, **more):
    return [{"question": f"Q{at}?", "answer": gold, **more} for at, gold in enumerate(golds)]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize("scoring", ["number", "checked"])
def test_an_items_files_go_into_the_split(space, suffix, scoring):
    files = [{"data.csv": "a,b\r\n1,2\n", "empty": ""}, {"src/answer": CODE}, None]
    rows = [row | {"files": own} for row, own in zip(with_golds("123"), files, strict=True)]
    items = imported(space, save(rows, suffix), "--scoring", scoring).items
    assert [(item.files, item.meta) for item in items] == [(own, None) for own in files]


def test_files_must_all_map_names_to_texts(space):
    rows = [row | {"files": own} for row, own in zip(with_golds("12"), [{"a": "b"}, ["a"]], strict=True)]
    space.cli("import", save(rows), "-o", "out").fails(2, ":2", "`files` does not map names to texts")


@pytest.mark.parametrize("is_file", [False, True])
def test_a_rubric_makes_a_graded_split(space, is_file):
    path, rubric = save([{"question": "Why?"}]), "Be brief and/or right."
    space.cli("import", path, "-o", "out", "--rubric", "rubrik.txt").fails(2, "rubrik.txt", "cannot be read")
    space.cli("import", path, "-o", "out", "--rubric", rubric, "--scoring", "text").fails(2, "--rubric")
    split = imported(space, path, "--rubric", space.write("rubric.txt", rubric) if is_file else rubric)
    assert (split.scoring, split.rubric) == ("graded", rubric)


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_gives_the_same_items(space, suffix):
    rows = [{"id": 7, "question": "Où, donc?", "answer": 0.5, "passage": None, "label": None}]
    split = imported(space, save([*rows, rows[0] | {"id": 8, "answer": 12.25}], suffix))
    assert [(item.id, item.prompt) for item in split.items] == [("7", "Où, donc?"), ("8", "Où, donc?")]
    assert (split.scoring, split.gold()) == ("number", ["0.5", "12.25"])


@pytest.mark.parametrize("suffix", FORMATS)
def test_code_keeps_its_whitespace_in_items_and_answers(space, suffix):
    split = imported(space, save([{"task_id": "t", "prompt": CODE, "test": CODE}], suffix), "--scoring", "checked")
    (item,) = split.items
    assert (item.prompt, item.answer, item.meta) == (CODE, None, {"test": CODE})
    rows = [{"item": "t", "member": "m", "answer": CODE}, {"item": "t", "member": 2, "answer": "  pass"}]
    rows[1]["member"] = "2" if suffix == "parquet" else 2
    sheets = RecordedAnswers([save(rows, suffix)], split).sheets(["m", "2"])
    assert [each.sheet.answer for each in sheets.values()] == [[CODE.strip("\n")], ["  pass"]]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize("scoring", ["checked", "graded"])
def test_meta_loses_nothing(space, suffix, scoring):
    meta = {"cases": {"in": [1, -2], "out": 1e-7, "name": "1 😀"}, "setup": "", "tests": ["x", "y"]}
    (item,) = imported(space, save(with_golds(["Because.\n#### So"], **meta), suffix), "--scoring", scoring).items
    assert (item.answer, item.meta | {"cases": json.loads(item.meta["cases"])}) == ("Because.\n#### So", meta)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_any_one_of_a_list_is_accepted(space, suffix):
    split = imported(space, save(with_golds([["eight", "8", "eight"], ["ice"]]), suffix))
    assert [(item.answer, item.also) for item in split.items] == [("eight", ["8"]), ("ice", None)]


@pytest.mark.parametrize(
    "fields",
    [
        {"answer": {"value": "Holland", "aliases": ["Holland", "NL"], "type": "Entity"}},
        {"answers": {"text": ["Holland", "NL"], "answer_start": [1, 2]}},
        {"answer": "Holland", "answer_aliases": ["NL"]},
    ],
)
def test_layouts_of_accepted_answers(space, fields):
    (item,) = imported(space, save([{"question": "Where?", **fields}])).items
    assert (item.answer, item.also) == ("Holland", ["NL"])


@pytest.mark.parametrize(
    ("golds", "options", "scoring", "written"),
    [
        (["3", "\\frac{1}{3}", "4a-2"], [], "math", ["3", "\\frac{1}{3}", "4a-2"]),
        (["So $\\boxed{\\frac{1}{2}}$.", "$\\boxed{\\{1\\}}$"], [], "math", ["\\frac{1}{2}", "\\{1\\}"]),
        (["'a\\nb'", "[1]", "2", "C:\\temp"], [], "text", ["'a\\nb'", "[1]", "2", "C:\\temp"]),
        ([{"a": 1.50, "b": "2"}, "[1]"], [], "json", ['{"a": 1.5, "b": "2"}', "[1]"]),
        (["[1, 2]", "[0, 3]"], [], "text", ["[1, 2]", "[0, 3]"]),
        ([[1, 2], [3]], ["--scoring", "json"], "json", ["[1, 2]", "[3]"]),
        ([["x", "y"]], ["--scoring", "contains"], "contains", [["x", "y"]]),
        (["9 (figs)", "7"], [], "number", ["9", "7"]),
        (["9 figs", "2 million"], ["--scoring", "number"], "number", ["9", "2 million"]),
        (["1 (band)", "Queen", "Abba"], [], "text", ["1 (band)", "Queen", "Abba"]),
        (["1.250,5", 2.125], ["--decimal", "comma"], "number", ["1250.5", "2.125"]),
    ],
)
def test_gold_and_its_scoring(space, golds, options, scoring, written):
    split = imported(space, save(with_golds(golds)), *options)
    assert (split.scoring, [item.answer for item in split.items]) == (scoring, written)


@pytest.mark.parametrize(
    ("golds", "choices"),
    [(["Yes", "no"], ["yes", "no"]), ([True, False], ["yes", "no"]), (["True", "FALSE"], ["true", "false"])],
)
def test_a_closed_question_gets_its_choices(space, golds, choices):
    split = imported(space, save(with_golds(golds)))
    assert (split.items[0].choices, split.gold()) == (choices, ["A", "B"])
    rows = [{"item": 0, "m": True, "n": "yes"}, {"item": 1, "m": False, "n": "No"}]
    sheets = RecordedAnswers([save(rows)], split).sheets(["m", "n"])
    assert [each.sheet.answer for each in sheets.values()] == [["A", "B"]] * 2


@pytest.mark.parametrize(
    ("golds", "options", "scoring", "first"),
    [
        ([["C", "A"], ["B"]], [], "multi-choice", (["A", "C"], None)),
        ([[0, 2], [1]], [], "multi-choice", (["A", "C"], None)),
        (["AC", "B"], ["--scoring", "multi-choice"], "multi-choice", (["A", "C"], None)),
        ([["A", "C"], ["B"]], ["--scoring", "choice"], "choice", ("A", ["C"])),
    ],
)
def test_several_right_choices(space, golds, options, scoring, first):
    split = imported(space, save(with_golds(golds, options=[*"xyz"])), *options)
    assert (split.scoring, (split.items[0].answer, split.items[0].also)) == (scoring, first)


@pytest.mark.parametrize(
    ("fields", "options"),
    [
        ({"Correct Answer": "r", "Incorrect Answer 1": "x", "Incorrect Answer 2": "y"}, []),
        ({"distractor2": "y", "distractor1": "x", "correct_answer": "r"}, []),
        ({"correct_answer": "r", "incorrect_answers": ["x", "y"]}, []),
        ({"Best Answer": "r", "Correct Answers": "r; s", "Incorrect Answers": "x; y"}, []),
        ({"target_scores": {"r": 1, "x": 0, "y": 0.0}}, []),
        ({"good": "r", "one": "x", "two": "y"}, ["--gold", "good", "--choice-columns", "one,two,good"]),
    ],
)
@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_right_and_wrong_answers_become_choices_in_a_drawn_order(space, fields, options, suffix):
    split = imported(space, save([{"question": f"Q{at}?", **fields} for at in range(9)], suffix), *options)
    assert {"".join(sorted(item.choices)) for item in split.items} == {"rxy"}
    assert {item.choices["ABC".index(item.answer)] for item in split.items} == {"r"}
    assert set(split.gold()) == set("ABC")


def test_labels_come_off_choices_only_where_they_are_the_files_habit(space):
    rows = [{"question": "?", "options": each, "answer": each[1]} for each in (["A)7", "B)12"], ["(a) x", "(b) y"])]
    assert [item.choices for item in imported(space, save(rows)).items] == [["7", "12"], ["x", "y"]]
    Path("out/split.yaml").unlink()
    rows[0] |= {"options": ["7", "12"], "answer": "12"}
    assert imported(space, save(rows)).items[1].choices == ["(a) x", "(b) y"]


@pytest.mark.parametrize("text", ["A shelf holds 14 jars and 5 are sold.", ["棚には瓶が十四個あり、五個売れた。"]])
def test_long_text_is_never_dropped_unasked(space, text):
    path = save([*with_golds([1], setup=None), *with_golds([9], setup=text)])
    space.cli("import", path, "-o", "out").fails(2, "`setup`", "--template", "--prompt question")
    assert imported(space, path, "--prompt", "question").items[1].prompt == "Q0?"


def test_working_is_kept_out_of_the_prompt(space):
    working = "Take the 5 that are sold from the 14."
    (item,) = imported(space, save(with_golds([9], rationale=working, link="https://example.org/" + "a" * 30))).items
    assert (item.prompt, item.meta) == ("Q0?", {"rationale": working})


@pytest.mark.parametrize(
    ("text", "mark", "numbers"),
    [
        ("q\t1,500\nr\t120,000\n", "point", ["1500", "120000"]),
        ("q;25.000\nr;18\n", "comma", ["25000", "18"]),
        ("q;1234,5\nr;-7,25\ns;1\n", "comma", ["1234.5", "-7.25", "1"]),
        ('q,"1234,5"\nr,"0,5"\n', "comma", ["1234.5", "0.5"]),
    ],
)
def test_a_doubtful_decimal_mark_is_asked_for(space, text, mark, numbers):
    arguments = space.write("items.csv", text), "--header", "question,answer"
    space.cli("import", *arguments, "-o", "out").fails(2, "items.csv:1", f"--decimal {mark}")
    assert imported(space, *arguments, "--decimal", mark).gold() == numbers


@pytest.mark.parametrize("mark", ",;|")
def test_a_table_with_no_header_is_parted_at_its_tabs(space, mark):
    path = space.write("items.tsv", f"One{mark} two?\t3\nThree{mark} four?\t7\n")
    assert imported(space, path, "--header", "question,answer").gold() == ["3", "7"]


def test_gold_that_no_reply_could_match_is_refused(space):
    space.cli("import", save(with_golds(["red", "one\ntwo"])), "-o", "out").fails(2, "rows.jsonl:2", "marked wrong")


def test_rows_may_be_keyed_by_id(space):
    path = space.write("items.json", json.dumps(dict(zip(["a", "b"], with_golds("xy"), strict=True)), indent=1))
    assert [(item.id, item.answer) for item in imported(space, path).items] == [("a", "x"), ("b", "y")]


def test_numbers_are_read_as_their_formats_show_them(space):
    book = openpyxl.load_workbook(path := save(with_golds([0.3, 0.1 + 0.2, 18.0]), "xlsx"))
    book.active["B4"].number_format = "0%"
    book.save(path)
    assert [item.answer for item in imported(space, path).items] == ["30%", "0.3", "18"]
    Path("out/split.yaml").unlink()
    parquet.write_table(pyarrow.table({"id": [1], "gold": pyarrow.array([0.1], "float32")}), "rows.parquet")
    assert imported(space, "rows.parquet").gold() == ["0.1"]


def test_two_worksheets_of_items_are_refused(space):
    book = openpyxl.load_workbook(path := save(with_golds("x"), "xlsx"))
    book.copy_worksheet(book.active)
    book.save(path)
    space.cli("import", path, "-o", "out").fails(2, "`Sheet`, `Sheet Copy`", "hide all but one")


@pytest.mark.parametrize("suffix", ["csv.gz", "parquet", "xlsx"])
def test_a_packed_file_that_is_cut_short_or_too_large_is_refused(space, monkeypatch, suffix):
    path = save(with_golds(range(100)), suffix)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_UNPACKED_BYTES", 100)
        space.cli("import", path, "-o", "out").fails(2, path.name, "past the limit")
    path.write_bytes(path.read_bytes()[:-30])
    space.cli("import", path, "-o", "out").fails(2, path.name, "is not a whole")


def test_the_formats_libraries_load_only_for_their_files():
    code = "import sys, swarmbench.importers.importing; sys.exit('pyarrow' in sys.modules or 'openpyxl' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@needs_shared
@pytest.mark.parametrize(("name", "scoring"), [("qwen_math", "math"), ("zeroeval_crux", "text")])
def test_published_gold_gets_its_scoring(space, name, scoring):
    assert imported(space, SHARED / name / "items.jsonl").scoring == scoring
