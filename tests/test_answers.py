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
        CLEAN.replace("\n", ",\n").replace("answer,", "answer,notes"),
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
        ("item,m,n\nq0,a,b\nq1,a\n", [":3", "2 of the header's 3 cells"]),
        ("item,m,n,notes\nq0,a,hard\n", [":2", "3 of the header's 4 cells"]),
        (CLEAN.replace("q0,n,", "q0,n"), [":4", "2 of the header's 3 cells"]),
        ("item,m,judge\nq0,a,b\n", [":1", "`judge`", "rename it if it is a member"]),
        ("item,m,n,reference\nq0,a,a,é\nq1,a,a,b\n", [":1", "`reference` may be a member", "too few items"]),
        (",item,m,n\nb,q0,a,a\nb,q1,a,a\n", [":1", "may be a member"]),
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


def wide(space, name, cells, gold="abc" * 20, scoring="text", suffix="csv"):
    """Two members, and a column of this name."""
    rows = [{"item": f"q{at}", "m": "1", "n": "2", name: cell} for at, cell in enumerate(cells)]
    return load_split(Path(space.split(gold, scoring))), write_rows(f"wide.{suffix}", rows)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize("name", ["reference", "Expected", "source", "gold", "index", "context", "notes", "uid"])
def test_a_member_is_never_dropped_for_its_name(space, name, suffix):
    with pytest.raises(InputError, match=f"`{name}` may be a member, as it holds answers, which are right on 59 of 60"):
        recorded(*wide(space, name, "bbc" + "abc" * 19, suffix=suffix))


@pytest.mark.parametrize(
    ("gold", "scoring", "cells"),
    [
        ("abc" * 20, "text", ["", "b", "c"] * 20),
        ("abc" * 20, "text", "bca" * 20),
        ("123" * 20, "number", ["I make it 1.", "So it is 2.", "No idea"] * 20),
        ([["red"], ["blue"], ["pink"]] * 20, "contains", ["It is red"] * 60),
    ],
)
def test_nor_is_one_with_blanks_or_mistakes_or_raw_replies(space, gold, scoring, cells):
    for name in ("source", "reference"):
        with pytest.raises(InputError, match="may be a member"):
            recorded(*wide(space, name, cells, gold, scoring))


def test_nor_is_one_with_scores(space):
    answers = space.write("a.csv", "item,swarm,solo,reference\nq0,1,0,1\nq1,1,0,0.5\n")
    ran = space.cli("run", space.split([None] * 2, "given"), "--answers", answers, "--protocol", "recorded")
    ran.fails(2, "`reference` may be a member", "scores")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("reference", "123" * 20),
        ("expected", [f"Working.\n#### {gold}" for gold in "123" * 20]),
        ("source", ["the web"] * 60),
        ("question", [f"Question {at}?" for at in range(60)]),
        ("index", range(60)),
        ("", range(1, 61)),
        ("notes", [""] * 60),
    ],
)
def test_a_column_that_shows_itself_to_be_no_member_is_passed_over(space, name, cells):
    gold = "123" * 20
    rows = [{name: cell, "item": f"q{at}", "m": gold[at - 1], "n": gold[at - 2]} for at, cell in enumerate(cells)]
    assert recorded(load_split(Path(space.split(gold, "number"))), write_rows("a.csv", rows)).members == {
        "m": None,
        "n": None,
    }


FAILURES = [
    *("N/A", "n/a", "n.a.", "None", "none", "-", "--", "\u2014", "?", "null", "<NA>", "undefined", "[]", "\\N"),
    *("no answer", "NO_RESPONSE", "[invalid]", "(skipped)", "ERROR", "Timeout", "failed", "API_ERROR", "Unknown"),
    "Error: 429",
    "Error code: 429 - {'error': {'message': 'Rate limit reached. Try again in 20'}}",
    "[ERROR] gave up after 3",
    "openai.RateLimitError: Error code: 429",
    "APITimeoutError('Request timed out.')",
    "An error occurred (ThrottlingException) when calling the operation, 4 times",
    "Traceback (most recent call last):\n  File 'x.py', line 3",
    '{"error": {"code": 500}}',
    '{"type":"error","error":{"type":"overloaded_error"}}',
    "503 Service Unavailable",
    "HTTP 502",
    "Request timed out after 60",
    "Rate limit exceeded",
    "Connection error.",
    "This model's maximum context length is 8192",
]


def answers_read(space, gold, scoring, cells, column="answer", **beside):
    split = load_split(Path(space.split([gold[at % len(gold)] for at in range(len(cells))], scoring)))
    rows = [{"item": f"q{at}", "member": "m", column: cell, **beside} for at, cell in enumerate(cells)]
    return recorded(split, write_rows("a.csv", rows)).sheets(["m"])["m"].sheet.answer


@pytest.mark.parametrize("column", ["answer", "text"])
@pytest.mark.parametrize(
    ("scoring", "gold"), [("text", "x"), ("exact", "x"), ("number", "7"), ("choice", "A"), ("contains", ["Paris"])]
)
def test_a_failure_is_a_missing_answer(space, scoring, gold, column):
    assert answers_read(space, [gold], scoring, FAILURES, column) == [None] * len(FAILURES)


def test_what_only_looks_like_a_failure_is_an_answer(space):
    cells = ["terror", "Error bars", "None of them", "no", "0", "-5", "404", "Nancy", "Failed states", "I, Robot", "]"]
    assert answers_read(space, "x", "text", cells) == [cell.casefold() for cell in cells]
    assert answers_read(space, "7", "number", ["Error: I misread it. The answer is 8."], "text") == ["8"]


def test_declining_is_no_answer(space):
    assert answers_read(space, "x", "text", ["I don't know", "I'm sorry, but I can't help with that."]) == [None] * 2


def test_an_answer_that_a_script_took_from_an_error_message_is_missing(space):
    assert answers_read(space, "7", "number", ["429"], text="Error code: 429") == [None]


def test_what_could_be_right_is_an_answer_on_every_item(space):
    assert answers_read(space, ["None", "1", "-"], "exact", ["None", "None", "-", "N/A"]) == ["None", "None", "-", None]
    assert answers_read(space, ["KeyError"], "text", ["KeyError", "TypeError"]) == ["keyerror", "typeerror"]


def test_an_error_message_that_could_be_an_answer_is_refused(space):
    with pytest.raises(
        InputError, match=r"a\.csv:2: `APIError: 500` may be a failed call or, like the gold `KeyError`"
    ):
        answers_read(space, ["KeyError"], "text", ["APIError: 500"])
    with pytest.raises(InputError, match="like the gold `pool`"):
        answers_read(space, [["pool"]], "contains", ["TimeoutError: the pool ran dry"])
    assert answers_read(space, ["KeyError"], "text", ["ANSWER: APIError: 500"], "text") == ["apierror: 500"]


def test_a_number_that_seems_to_stand_for_no_answer_is_refused(space):
    cells = ["-1"] * 5 + ["7"] * 5
    with pytest.raises(InputError, match="`m` gives `-1` on 5 items"):
        answers_read(space, "7", "number", cells)
    assert answers_read(space, "7", "number", cells, "text") == cells
    assert answers_read(space, ["7", "-2"], "number", cells) == cells
    assert answers_read(space, "7", "number", cells[1:]) == cells[1:]


def test_failures_give_the_report_that_blanks_give(space):
    def report(failure):
        copies = {f"m{turn}": [failure if at % 3 == turn else "ab"[at % 2] for at in range(60)] for turn in range(3)}
        return space.vote("ab" * 30, copies)

    assert report("Error: rate limit") == report("N/A") == report("")


def test_the_error_for_a_missing_row_does_not_advise_blanks(space):
    assert "blank" not in run(space, CLEAN.replace("q0,n,\n", "")).err


def recorded(split, path):
    return RecordedAnswers([Path(path)], split)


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
    assert recorded(split, write_rows("same.jsonl", [row, row])).members == {"m": None}
    with pytest.raises(InputError, match=r"other\.jsonl:2: `m` already has another answer"):
        recorded(split, write_rows("other.jsonl", [row, row | {"text": "b" * 500}]))


def test_only_a_whole_json_document_has_a_limit_on_its_size(space, monkeypatch):
    split = load_split(Path(space.split("éb")))
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 20)
    for name in ("a.csv", "a.jsonl"):
        assert recorded(split, write_rows(name, ROWS)).members == {"m": None, "n": None}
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
        with suppress(BrokenPipeError), (space.folder / "pipe").open("wb", buffering=0) as pipe:
            pipe.write(start.encode())
            while True:
                pipe.write(repeated.encode() * 100)

    threading.Thread(target=write, daemon=True).start()
    with pytest.raises(InputError, match=words):
        recorded(split, "pipe")


def test_answers_come_through_standard_input(space):
    ran = space.start("run", space.split("éb"), "--answers", "/dev/stdin", "--json", stdin=subprocess.PIPE)
    assert member(json.loads(ran.communicate(CLEAN)[0]), "m")["score"]["value"] == 1


@pytest.mark.parametrize(("scoring", "answers"), [("number", ["18", "7"]), ("given", ["18.0", "It is 7"])])
def test_a_score_is_kept_together_with_its_answer(space, scoring, answers):
    split = load_split(Path(space.split(["18" if scoring == "number" else None] * 5, scoring)))
    rows = "item,member,answer,text,score\nq0,m,18.0,So,1\nq1,m,,It is 7,0\nq2,m,,,0.5\nq3,m,,Error: 503,0\nq4,m,,,\n"
    replies = recorded(split, space.write("a.csv", rows)).sheets(["m"])["m"]
    sheet = replies.sheet
    assert (sheet.answer, sheet.score) == ([*answers, None, None, None], [1, 0, 0.5, 0, None])
    assert sheet.why == [None, None, None, None, "blank"]
    texts = [(each.text, each.unread_text) for each in map(replies.texts, range(4))]
    assert texts == [(None, "So"), ("It is 7", None), (None, None), (None, "Error: 503")]


def test_a_rating_is_any_finite_number(space):
    split = load_split(Path(space.split("abab")))
    rows = "item;member;answer;rating\nq0;m;a;-3,5\nq1;m;a;1e20\nq2;m;a;\nq3;m;a;NaN\n"
    assert recorded(split, space.write("a.csv", rows)).sheets(["m"])["m"].sheet.rating == [-3.5, 1e20, None, None]
    space.run("split.yaml", "--answers", space.write("b.csv", rows + rows.replace(";m;", ";n;")))
    assert space.read()["evidence"]["sheets"][0]["rating"] == [-3.5, 1e20, None, None]
    for bad in ("inf", "good", "1,500"):
        with pytest.raises(InputError, match=f"a.csv:2: the rating `{bad}`"):
            recorded(split, space.write("a.csv", rows.replace("-3,5", bad)))
