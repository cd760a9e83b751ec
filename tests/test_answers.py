import csv
import json
import os
import subprocess
import threading
import tracemalloc
from contextlib import suppress
from pathlib import Path

import pytest
from workspace import member

from swarmbench import files, spool
from swarmbench.errors import InputError
from swarmbench.importers import limits
from swarmbench.importers.answers import RecordedAnswers
from swarmbench.plan.split_file import load_split

CLEAN = "item,member,answer\nq0,m,é\nq1,m,b\nq0,n,\nq1,n,b\n"
ROWS = list(csv.DictReader(CLEAN.splitlines()))


def run(space, text, *arguments):
    return space.cli("run", space.split("éb"), "--answers", space.write("answers.csv", text), *arguments)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("item,member,answer", " Item , MEMBER,Answer "),
        "My results, March\n\n" + CLEAN + ",,\n\n",
        CLEAN.replace("answer", "answer,notes"),
        CLEAN.replace("é", " E\u0301"),
        CLEAN + "q1,n,B\n",
        CLEAN + CLEAN,
        CLEAN.replace(",", ", "),
        CLEAN.replace("item,member,answer", "Question ID,Model,Prediction"),
        "item,m,n\nq0,é,\nq1,b,b\n",
        ",ID,Question,Correct Answer,Category,m,n,Notes\n0,q0,Why?,é,x,é,,\n1,q1,How?,b,y,b,b,hard\n",
        json.dumps(ROWS, indent=2),
        json.dumps({"run": 1, "answers": ROWS}),
        '{"item": "q0", "m": "é", "n": NaN}\n{"n": "b", "m": "b", "item": "q1"}',
    ],
)
def test_a_table_as_people_save_it_gives_the_same_report(space, text):
    assert run(space, text, "--json").out == run(space, CLEAN, "--json").out != ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["is empty"]),
        ("item,member,answer\n", ["no rows"]),
        ("what,who,answer\nq0,m,a\n", ["no header", "member"]),
        ("item,llm,answer\nq0,m,a\n", [":1", "no `member` column"]),
        ("item,model,agent,answer\nq0,m,n,a\n", [":1", "`model`, `agent` could each be the member"]),
        ("item,member,answer,Answer\nq0,m,a,b\n", [":1", "could each be the answer"]),
        ("item,model,answer,prediction\nq0,m,é,b\n", [":1", "`answer` may be the gold"]),
        ("item,model,answer,response\nq0,m,é,b\n", [":1", "`answer` may be the gold"]),
        ("item,answer,m,n\nq0,é,a,b\n", [":1", "rename it `gold`"]),
        ("item,m,right one\nq0,a,é\n", [":1", "`right one` may not be a member"]),
        ("item,m,m_confidence\nq0,a,1\n", [":1", "`m_confidence` may not be a member"]),
        ("item,m,n\nq0,a,#N/A\n", [":2", "spreadsheet's error"]),
        ("item,m,n\nq0,a,\nq1,a,\n", ["`n` holds no readable answer"]),
        ("item,m,m\nq0,a,b\n", [":1", "two columns"]),
        ("item,m,,n\nq0,a,b,c\n", [":2", "name is blank"]),
        ("item,m,n,asked\nq0,a,b,Question 0?\nq1,a,b,Question 1?\n", ["`asked` repeats each item's prompt"]),
        ("item,m,n\nq0,a,b\n", ["no row for item `q1`"]),
        ('{"item": "q0", "member": "m", "answer": "a", "answer": "b"}', [":1", "`answer` twice"]),
        (
            '[\n{"item": "q0", "member": "m", "answer": "a"},\n{"item": "q0", "member": "n", "answer": []}]',
            [":3", "list"],
        ),
        (CLEAN.replace("q0,n,\n", ""), ["`n` has no row for item `q0`"]),
        (CLEAN + "q1,n,c\n", [":6", "another answer"]),
        (CLEAN + "q9,n,c\n", [":6", "not in the split"]),
        (CLEAN + "q1,o,1,000\n", [":6", "more cells"]),
        (CLEAN + 'q1,o,"open\nq0,o,a\n', [":6", "quotes"]),
        ("item,member,answer,confidence\nq0,m,a,90\n", [":2", "from 0 to 1"]),
        ('{"item": "q0", "member": "m"}\n', [":1", "answer or text or score"]),
        ('{"item": "q0", \n', [":1", "JSON"]),
    ],
)
def test_bad_answers_get_one_line_and_nothing_is_written(space, text, words):
    ran = run(space, text)
    ran.fails(2, "answers.csv", *words)
    assert len(ran.err.splitlines()) == 1
    assert not list(space.folder.glob("*.json"))


def test_a_file_that_is_not_utf8_is_named(space):
    (space.folder / "answers.csv").write_bytes(CLEAN.encode("latin-1"))
    space.cli("run", space.split("ab"), "--answers", "answers.csv").fails(2, "not UTF-8")


def test_raw_replies_are_read_and_lone_surrogates_mended(space):
    rows = [
        '{"item": "q0", "member": "m", "text": "Hm \\ud83d. The answer is 18.0"}',
        '{"item": "q0", "member": "n", "text": "<think>18, or"}',
    ]
    report = space.run(space.split(["18"], "number"), "--answers", space.write("a.jsonl", "\n".join(rows)))
    assert (member(report, "m")["score"]["value"], member(report, "n")["causes"]) == (1, {"truncated": 1})


def test_an_answer_beside_a_reply_is_used_and_the_reply_kept(space):
    rows = "item,member,answer,text\nq0,m,18.0,It is 7\nq0,n,,It is 7\n"
    space.run(space.split(["18"], "number"), "--answers", space.write("a.csv", rows))
    m, n = space.read()["evidence"]["sheets"]
    assert (m["answer"], m["unread_text"], n["answer"]) == (["18"], ["It is 7"], ["7"])


@pytest.mark.parametrize("cell", ["1,234", "1.234,5", "(7)", "7-"])
def test_a_spreadsheets_number_is_never_guessed(space, cell):
    answers = space.write("a.csv", f"item;m;n\nq0;{cell};1.234\n")
    space.cli("run", space.split(["1.234"], "number"), "--answers", answers).fails(2, "a.csv:2", f"`{cell}`", "may")


@pytest.mark.parametrize(
    ("cell", "words"), [(str, "equals the gold on every item"), (lambda _: "easy", "never holds any item's gold")]
)
def test_a_column_that_cannot_be_a_member_is_known_by_its_content(space, cell, words):
    gold = "ab" * 25
    rows = "".join(f"q{position},a,b,{cell(answer)}\n" for position, answer in enumerate(gold))
    arguments = space.split(gold), "--answers", space.write("a.csv", "item,m,n,x\n" + rows)
    space.cli("run", *arguments).fails(2, "`x`", words)
    assert space.run(*arguments, "--only", "m", "--only", "n")["swarm"]["value"] == 0.5


def test_columns_of_choices_are_not_members(space):
    split = space.split("AB", "choice", choices=lambda _: ["yes", "no"])
    answers = space.write("a.csv", "item,A,B,m,n\nq0,yes,no,A,B\nq1,yes,no,B,B\n")
    space.cli("run", split, "--answers", answers).fails(2, "`A` repeats each item's choice A")


def test_a_column_for_each_member_holds_scores_where_they_are_given(space):
    answers = space.write("a.csv", "item;swarm;solo\nq0;TRUE;0,5\nq1;50%;\n")
    report = space.run(space.split([None] * 2, "given"), "--answers", answers, "--protocol", "recorded")
    assert (report["swarm"]["value"], report["best_single"]["value"]) == (0.75, 0.25)


def test_a_name_is_one_member_however_its_accents_are_stored(space):
    answers = space.write("a.csv", "item,member,answer\nq0,Zo\u00e9,a\nq1,Zoe\u0301,b\nq0,n,a\nq1,n,a\n")
    assert member(space.run(space.split("ab"), "--answers", answers), "Zo\u00e9")["score"]["value"] == 1


@pytest.mark.parametrize(("gold", "missing"), [("ab", 2), (["a", "NA"], 1)])
def test_a_placeholder_is_no_answer_unless_it_could_be_right(space, gold, missing):
    report = space.vote(gold, {"m": ["NaN", "NA"], "n": "ab"})
    assert member(report, "m")["no_answer"] == missing


def recorded(split, path):
    return RecordedAnswers([Path(path)], split, take_scores=False)


def write_rows(name, rows):
    with Path(name).open("w", newline="") as file:
        if name.endswith(".csv"):
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return name


@pytest.mark.parametrize("name", ["long.csv", "long.jsonl"])
@pytest.mark.parametrize(("column", "beside"), [("text", {}), ("text", {"answer": "7"}), ("answer", {})])
def test_long_replies_are_kept_once_and_never_held(space, monkeypatch, name, column, beside):
    split = load_split(Path(space.split(["7"] * 1_000, "number")))
    texts = [f"Reply {position}.\n" + "So it goes on. " * 700 for position in range(1_000)]
    write_rows(name, [{"item": f"q{at}", "member": "m", column: text, **beside} for at, text in enumerate(texts)])

    monkeypatch.setattr(spool, "_KEPT_IN_MEMORY", 1)
    tracemalloc.start()
    try:
        replies = recorded(split, name).sheets(["m"])["m"]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [each.text or each.unread_text for each in map(replies.texts, range(1_000))] == texts
    assert peak < Path(name).stat().st_size / 3


def test_a_repeated_row_is_compared_by_what_was_kept(space):
    split, row = load_split(Path(space.split("a"))), {"item": "q0", "member": "m", "text": "a" * 500}
    assert recorded(split, write_rows("same.jsonl", [row, row])).members == ["m"]
    with pytest.raises(InputError, match=r"other\.jsonl:2: `m` already has another answer"):
        recorded(split, write_rows("other.jsonl", [row, row | {"text": "b" * 500}]))


def test_only_a_whole_json_document_has_a_limit_on_its_size(space, monkeypatch):
    split = load_split(Path(space.split("éb")))
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 20)
    for name in ("a.csv", "a.jsonl"):
        assert recorded(split, write_rows(name, ROWS)).members == ["m", "n"]
    with pytest.raises(InputError, match="larger than the limit"):
        recorded(split, space.write("a.json", json.dumps(ROWS, indent=1)))


@pytest.mark.parametrize(
    ("start", "repeated", "words"),
    [(CLEAN, "x", "pipe:6: is longer than the limit of 1,000 characters"), ("[\n", "{},\n", "larger than the limit")],
)
def test_an_endless_pipe_is_refused(space, monkeypatch, start, repeated, words):
    split = load_split(Path(space.split("éb")))
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1_000)
    monkeypatch.setattr(limits, "MAX_LINE_CHARACTERS", 1_000)
    os.mkfifo("pipe")

    def write():
        with suppress(BrokenPipeError), Path("pipe").open("wb", buffering=0) as pipe:
            pipe.write(start.encode())
            while True:
                pipe.write(repeated.encode() * 100)

    threading.Thread(target=write, daemon=True).start()
    with pytest.raises(InputError, match=words):
        recorded(split, "pipe")


def test_answers_come_through_standard_input(space):
    ran = space.start("run", space.split("éb"), "--answers", "/dev/stdin", "--json", stdin=subprocess.PIPE)
    assert member(json.loads(ran.communicate(CLEAN)[0]), "m")["score"]["value"] == 1
