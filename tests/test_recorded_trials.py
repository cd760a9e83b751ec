"""Recorded answers' trials and samples, and what each reply took."""

from pathlib import Path

import pytest

from swarmbench.errors import InputError
from swarmbench.importers.answers import RecordedAnswers
from swarmbench.plan.split import Item, Split

SPLIT = Split("quiz", "written", "text", [Item(id="q0", answer="a"), Item(id="q1", answer="b")])


def recorded(space, text, repeats=None):
    return RecordedAnswers([Path(space.write("answers.csv", text))], SPLIT, repeats=repeats)


def sheets(answers):
    return {member: replies.sheet for member, replies in answers.sheets(list(answers.members)).items()}


def one_column(heading, cell, delimiter=","):
    return f'item,member,answer,{heading}\nq0,m,a,"%s"\nq1,m,b,\n'.replace(",", delimiter) % cell


@pytest.mark.parametrize(
    ("heading", "cell", "column", "value"),
    [
        ("cost", "$0.012", "cost", 0.012),
        ("Cost ($)", "0,012", "cost", 0.012),
        ("cost_usd", "1.5e-05", "cost", 1.5e-5),
        ("totalCost", "1.234,50 USD", "cost", 1234.5),
        ("cost", "$1,234.50", "cost", 1234.5),
        ("cost", "0", "cost", 0),
        ("api_calls", "13.2", "calls", 13.2),
        ("prompt_tokens", "1,234", "input_tokens", 1234),
        ("input tokens", "1 234 567", "input_tokens", 1234567),
        ("completion_tokens", "40.0", "output_tokens", 40),
        ("seconds", "1.234", "seconds", 1.234),
        ("seconds", "0:01:30", "seconds", 90),
        ("latency_ms", "1500", "seconds", 1.5),
        ("Duration (s)", "2,5", "seconds", 2.5),
        ("latency", "350 ms", "seconds", 0.35),
        ("duration", "1.5s", "seconds", 1.5),
    ],
)
def test_usage_is_read_as_people_type_it_and_a_blank_is_unknown(space, heading, cell, column, value):
    assert getattr(sheets(recorded(space, one_column(heading, cell)))["m"], column) == [value, None]


@pytest.mark.parametrize(
    ("heading", "cell", "delimiter", "words"),
    [
        ("cost", "1,234", ",", "decimals or thousands"),
        ("seconds", "1.234", ";", "decimals or thousands"),
        ("input_tokens", "1.000", ",", "decimals or thousands"),
        ("input_tokens", "12.5", ",", "whole number"),
        ("cost", "€3", ",", "dollars"),
        ("cost", "3 eur", ",", "dollars"),
        ("calls", "-1", ",", "from 0 up"),
        ("seconds", "1e999", ",", "from 0 up"),
    ],
)
def test_a_doubtful_amount_is_refused(space, heading, cell, delimiter, words):
    with pytest.raises(InputError, match=f"answers.csv:2: .*{words}"):
        recorded(space, one_column(heading, cell, delimiter))


def test_a_time_with_no_unit_is_unknown(space):
    answers = recorded(space, one_column("latency", "1500"))
    assert sheets(answers)["m"].seconds is None
    assert "names no unit" in answers.notes[0]


def test_usage_is_never_a_member_of_a_wide_file(space):
    header = "item,first,second,cost,latency,total_tokens,first cost,latency_ms_second"
    answers = recorded(space, f"{header}\nq0,a,a,1,1,1,0.5,100\nq1,b,c,1,1,1,,200\n")
    found = {member: (sheet.cost, sheet.seconds) for member, sheet in sheets(answers).items()}
    assert found == {"first": ([0.5, None], None), "second": (None, [0.1, 0.2])}
    assert "could be any member's" in answers.notes[0]
    assert sheets(recorded(space, "item,m,calls\nq0,a,3\nq1,b,4\n"))["m"].calls == [3, 4]
    with pytest.raises(InputError, match="`judge_cost` may not be a member"):
        recorded(space, "item,m,judge_cost\nq0,a,0.1\nq1,b,0.2\n")


@pytest.mark.parametrize("labels", ["0 1 0 1", "1.0 2 1 2.0", "run-9 run-10 run-9 run-10", "a b c d"])
@pytest.mark.parametrize("layout", ["item,trial,member,answer\n", "item,trial,m\n"])
def test_an_items_trials_lie_in_a_row_in_their_natural_order(space, labels, layout):
    member = "m," * ("member" in layout)
    rows = [f"q{at // 2},{label},{member}{'wxyz'[at]}\n" for at, label in enumerate(labels.split())]
    answers = recorded(space, layout + "".join(rows[::-1] + rows[:1]))
    assert (answers.repeats, sheets(answers)["m"].answer) == (2, list("wxyz"))


UNEVEN = "item,member,trial,answer\n" + "".join(
    f"{item},{member},{trial},t{trial}\n"
    for item, member, count in [("q0", "m", 3), ("q1", "m", 3), ("q0", "n", 3), ("q1", "n", 2)]
    for trial in range(count)
)


def test_uneven_trials_need_repeats(space):
    with pytest.raises(InputError, match=r"`n` has 2 trials of item `q1` but 3 of `q0`, and `m` has 3 .*--repeats 2 "):
        recorded(space, UNEVEN)
    assert sheets(recorded(space, UNEVEN, 2))["m"].answer == ["t0", "t1", "t0", "t1"]
    first = recorded(space, UNEVEN, 1)
    assert (first.repeats, sheets(first)["n"].answer) == (None, ["t0", "t0"])


@pytest.mark.parametrize(
    ("text", "repeats", "words"),
    [
        (UNEVEN, 3, "may count twice, but `n` has 2"),
        ("item,m\nq0,a\nq1,b\n", 2, "may count twice, but `m` has 1 trial"),
        ("item,trial,m\nq0,1,a\nq0,2,b\n", None, "no row for item `q1`"),
        ("item,trial,m\nq0,1,a\nq0,,a\n", None, "with a `trial` and without"),
        ("item,trial,m\nq0,1,a\nq0,1,b\n", None, "another answer"),
        ("item,member,answer,cost\nq0,m,a,1\nq0,m,a,2\n", None, "another row"),
        ("item,member,sample,answer\nq0,m,1,a\nq0,m#1,,a\n", None, "both a member's name and a sample"),
    ],
)
def test_no_answer_counts_twice_or_goes_missing(space, text, repeats, words):
    with pytest.raises(InputError, match=words):
        sheets(recorded(space, text, repeats))


def test_samples_are_seats_of_one_model_in_every_trial(space):
    seats = [("m", 1), ("m", 2), ("lone", 1), ("c#2", "")]
    rows = [f"q{at // 2},{name},{sample},{at % 2},x{sample}{at}\n" for at in range(4) for name, sample in seats]
    answers = recorded(space, "item,member,sample,trial,answer\n" + "".join(rows))
    assert answers.members == {"m#1": "m", "m#2": "m", "lone": None, "c#2": None}
    assert sheets(answers)["m#2"].answer == ["x20", "x21", "x22", "x23"]
