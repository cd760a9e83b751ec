"""The reply reader: written cases, normal forms, hostile sizes, properties and published replies."""

import csv
import json
import unicodedata
from decimal import Context, Inexact, localcontext
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace import SHARED, needs_shared

from swarmbench.reading import READERS, Scoring, is_cut_off, normalise, read

CASES = Path(__file__).parent / "cases"
PLANETS = ["Mercury", "Venus", "Earth", "Mars"]
MEGABYTE = 1_000_000


def rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


FIRST_CASES = ["replies.jsonl", "more_replies.jsonl"]


@pytest.mark.parametrize(
    ("revision", "names"), [(1, FIRST_CASES), (2, [*FIRST_CASES, "replies-2.jsonl", "more_replies-2.jsonl"])]
)
def test_written_cases(revision: int, names: list[str]) -> None:
    """A later case overrules an earlier one for the same reply."""
    expected = {
        (case["text"], case["scoring"], tuple(case.get("choices", ())) or None): case["answer"]
        for name in names
        for case in rows(CASES / name)
    }
    assert {reply: READERS[revision].read(*reply) for reply in expected} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((line, 0.8) for line in ("CONFIDENCE: 0.8", "**Confidence:** 80%", "Confidence: 8/10", "confidence: 80")),
        ("CONFIDENCE: 0.2\nANSWER: B\r\nCONFIDENCE: .9\r\n", 0.9),
        ("CONFIDENCE: 1", 1.0),
        ("CONFIDENCE: 1%", 0.01),
        *((line, None) for line in ("CONFIDENCE: 8", "CONFIDENCE: 120%", "CONFIDENCE: high", "CONFIDENCE: -0.5")),
        ("The confidence: 95% interval is wide.", None),
        ("<think>\nCONFIDENCE: 0.8\n</think>B", None),
        ("CONFIDENCE: 0.8\n<think>but", None),
    ],
)
def test_stated_confidence(text: str, expected: float | None) -> None:
    assert (READERS[1].confidence(text), READERS[2].confidence(text)) == (None, expected)


@pytest.mark.parametrize(
    ("answer", "choices", "expected"),
    [
        *((form, PLANETS, "B") for form in ("b", "(B)", "B.", "B)", " B ", "Venus", " venus ")),
        *((form, PLANETS, None) for form in ("E", "", "AB", "Ven", "B or C", "\u212a")),
        ("z", None, "Z"),
        ("Venus", None, None),
        ("A", [], None),
        ("A", ["B", "A"], "A"),
        ("Y", ["X", "Y"], "B"),
        ("co", ["CO", "co"], "B"),
        ("Co", ["CO", "co"], None),
        ("same", ["same", "same"], None),
        ("", ["", "x"], None),
    ],
)
def test_choice_normal_form(answer: str, choices: list[str] | None, expected: str | None) -> None:
    assert normalise(answer, "choice", choices) == expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        *((form, "18") for form in ("18", "18.0", "$18", " 018 ", "+18", "1.8e1", "36/2", "18%")),
        *((form, "0") for form in ("-0", "0.000", "0/5", "0e9")),
        ("1,250", "1250"),
        ("1,00,000", "100000"),
        ("3/4", "0.75"),
        ("2/3", "0.666666666666667"),
        ("1e-7", "0.0000001"),
        ("9007199254740993", "9007199254740993"),
        ("123456789012345678901234567890123/1", "123456789012345678901234567890123"),
        *((form, None) for form in ("", "1,5", "0,125", "1,2345", "1.2.3", "1/0", "1e1001", "nan", "inf")),
        *((form, None) for form in ("18 apples", "12 or 13", "1 2", "1_000", "--1", "0x10", "0.3...", "1-2")),
    ],
)
def test_number_normal_form(answer: str, expected: str | None) -> None:
    assert normalise(answer, "number", None) == expected


def test_numbers_ignore_the_callers_decimal_context() -> None:
    with localcontext(Context(prec=2, traps=[Inexact])):
        assert normalise("1,234.5e2", "number", None) == "123450"
        assert normalise("1/3", "number", None) == "0.333333333333333"


def test_text_normal_form_loses_its_wrappers_from_reader_2_on() -> None:
    forms = [reader.normalise(" **Sa\u0303o  Paulo**. ", "text", None) for reader in READERS.values()]
    assert forms == ["**são  paulo**.", "são  paulo"]


@pytest.mark.parametrize(
    ("scoring", "answers"),
    [
        ("text", ["''", "' '", "'  '", "'a '", "' a'", "a"]),
        ("exact", ["'3'", '"3"', "3", "3.", "$3$"]),
        ("json", ["1", "true", '"1"', "[1]", "[1,2]", "[2,1]", '"a"', '"A"', "0.1", "0.10000000000000000001"]),
        ("multi-choice", ["A", "A, B", "A, B, C", "B, C"]),
    ],
)
def test_different_answers_stay_different(scoring: Scoring, answers: list[str]) -> None:
    assert len({read(f"ANSWER: {answer}", scoring, None) for answer in answers} - {None}) == len(answers)


def test_exact_normal_form_is_the_string_itself() -> None:
    assert normalise(" Oslo ", "exact", None) == " Oslo "
    assert normalise(" \n", "exact", None) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<think>so far", True),
        ("<think>a</think>B<thinking>", True),
        ("<think>a</think>B", False),
        ("a</think>B", False),
        ("I think B", False),
        ("<|channel|>analysis<|message|>so far<|end|>", True),
        ("<|channel>thought\nso far", True),
        ("analysisWe need", True),
        ('tag = "<think>"', False),
    ],
)
def test_is_cut_off(text: str, expected: bool) -> None:
    assert is_cut_off(text) is expected


RUNS = [" ", "\n", "*", "_", "(", "\\boxed{", "answer is ", '"answer": "', "<answer>", "9", "1,", "<think>"]


@pytest.mark.parametrize("unit", RUNS)
def test_the_answer_is_found_after_a_megabyte_run(unit: str) -> None:
    run = unit * (MEGABYTE // len(unit))
    expected = None if unit == "<think>" else "B"
    assert read(f"x{run}x\nThe answer is (B).", "choice", PLANETS) == expected


@pytest.mark.parametrize("unit", RUNS)
def test_a_megabyte_run_is_no_answer(unit: str) -> None:
    reply = "Answer: x" + unit * (MEGABYTE // len(unit)) + "x"
    assert read(reply, "choice", PLANETS) is None
    assert read(reply, "number", None) is None


def test_megabyte_numbers() -> None:
    digits = "9" * MEGABYTE
    assert read(f"ANSWER: ${digits}.0", "number", None) == digits
    assert read(f"ANSWER: 1e{digits}", "number", None) is None
    assert read(f"ANSWER: 1/{digits}", "number", None) is None


def test_a_megabyte_of_accents_out_of_order() -> None:
    count = MEGABYTE // 4
    assert read("x" + "\u0301\u0316" * count, "text", None) == "x" + "\u0316" * count + "\u0301" * count


seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
FRAGMENTS = [
    *RUNS,
    *("ANSWER: ", "The answer is ", "</think>", "</answer>", "\nQuestion: ", "wait, no, ", " or ", "#### "),
    *(
        "\\frac{",
        "\\text{",
        "million",
        "Venus",
        "万",
        "<|eot_id|>",
        "Antwort: ",
        "'",
        "`",
        "[",
        "]",
        "১",
        "\ud800",
        *'ABIae01./-$}"):\\½²İß\u0301',
    ),
]
replies = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=12).map("".join)
choice_lists = st.none() | st.just(PLANETS) | st.lists(replies, max_size=4)


@seeded
@given(replies, choice_lists)
def test_readings_and_normal_forms_are_fixed_points(text: str, choices: list[str] | None) -> None:
    for scoring in get_args(Scoring):
        for answer in (read(text, scoring, choices), normalise(text, scoring, choices)):
            assert answer is None or normalise(answer, scoring, choices) == answer


@seeded
@given(replies)
def test_a_cut_off_reply_is_no_answer(text: str) -> None:
    if is_cut_off(text):
        assert all(read(text, scoring, PLANETS) is None for scoring in get_args(Scoring))


@seeded
@given(st.integers(), st.integers(0, 60), st.integers(0, 60))
def test_fractions_that_end_are_exact(top: int, twos: int, fives: int) -> None:
    bottom = 2**twos * 5**fives
    assert Fraction(read(f"ANSWER: {top:,}/{bottom}", "number", None) or "") == Fraction(top, bottom)


@seeded
@given(st.text("éᾳ가\u1100\u1161\u0301\u0316\u0323\u0344\u0f73", min_size=1, max_size=8))
def test_long_runs_of_accents_get_the_standard_nfc(unit: str) -> None:
    text = "a" + unit * 200
    expected = unicodedata.normalize("NFC", unicodedata.normalize("NFC", text).casefold())
    assert normalise(text, "text", None) == expected


def agreement(name: str, matches: list[bool]) -> float:
    print(f"{name}: {sum(matches)} of {len(matches)} agree")
    return sum(matches) / len(matches)


@needs_shared
def test_agrees_with_openai_on_gsm8k() -> None:
    with (SHARED / "gsm8k_openai" / "gold.csv").open(encoding="utf-8") as lines:
        gold = {row["item"]: normalise(row["gold"], "number", None) for row in csv.DictReader(lines)}
    assert None not in gold.values()
    matches = [
        (read(row["text"], "number", None) == gold[row["item"]]) == row["publisher_correct"]
        for row in rows(SHARED / "gsm8k_openai" / "responses.jsonl")
    ]
    assert agreement("GSM8K", matches) >= 0.995


@needs_shared
def test_agrees_with_zeroeval() -> None:
    matches = [
        read(row["text"], "number", None) == normalise(row["rule_answer"] or "", "number", None)
        for row in rows(SHARED / "zeroeval_gsm" / "responses.jsonl")
    ]
    assert agreement("ZeroEval", matches) >= 0.99


@needs_shared
def test_agrees_with_mmlu_pro() -> None:
    choices = {row["item"]: row["options"] for row in rows(SHARED / "mmlu_pro" / "items.jsonl")}
    matches = [
        read(row["text"], "choice", choices[row["item"]]) == row["publisher_answer"]
        for row in rows(SHARED / "mmlu_pro" / "responses.jsonl")
        if row["publisher_answer_via"] == "answer_is_regex"
    ]
    assert agreement("MMLU-Pro", matches) >= 0.98


@needs_shared
def test_agrees_with_qwen_on_math() -> None:
    library = pytest.importorskip("math_verify")
    parse = cache(lambda latex: library.parse(f"${latex}$"))
    gold = {row["id"]: normalise(row["gold"], "math", None) for row in rows(SHARED / "qwen_math" / "items.jsonl")}
    matches = [
        library.verify(parse(gold[row["item"]]), parse(read(row["text"], "math", None) or "")) == row["publisher_mark"]
        for row in rows(SHARED / "qwen_math" / "replies.jsonl")
    ]
    assert agreement("MATH", matches) >= 0.99


@needs_shared
def test_agrees_with_zeroeval_on_cruxeval_through_the_command_line(space) -> None:
    items = rows(SHARED / "zeroeval_crux" / "items.jsonl")
    split = space.split([item["gold"] for item in items], id=lambda position: items[position]["id"])
    report = space.run(split, "--answers", SHARED / "zeroeval_crux" / "replies.jsonl")
    scores = {member["id"]: 100 * member["score"]["value"] for member in report["members"]}
    print(f"CRUXEval: {scores}")
    assert scores == pytest.approx({"gpt-4o-2024-08-06": 87.0, "Mistral-Large-2": 75.1, "gemma-2-9b-it": 46.0}, abs=2)


def test_labelled_lines_and_titles_are_not_second_thoughts():
    assert read("Sales by quarter:\nQ1: 120\nQ2: 150\nANSWER: 270", "number", None) == "270"
    assert read("ANSWER: Wait Until Dark", "text", None) == "wait until dark"
