import pytest
from workspace import member

CLEAN = "item,member,answer\nq0,m,é\nq1,m,b\nq0,n,\nq1,n,b\n"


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
    ],
)
def test_a_table_as_people_save_it_gives_the_same_report(space, text):
    assert run(space, text, "--json").out == run(space, CLEAN, "--json").out != ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["is empty"]),
        ("item,member,answer\n", ["no rows"]),
        ("item,model,answer\nq0,m,a\n", ["no header", "member"]),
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
