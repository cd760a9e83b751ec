"""The rule that chooses a local model's mode, with scripted replies in place of a model."""

import re

import pytest
from msgspec.structs import replace
from workspace import ROOT

from swarmbench.members.local.probe import Probe, points_at_choices, probe_split
from swarmbench.plan.member import MemberSpec
from swarmbench.plan.split import Item, Split
from swarmbench.plan.split_file import load_split

SPEC = MemberSpec(id="m", model="hf/some/model", revision="1")
PLAIN, POINTING = "Who wrote it?", "Which of the following is odd?"


def split_of(*prompts):
    return Split(
        "quiz", "written", "choice", [Item(id=str(n), prompt=p, choices=["x", "y"]) for n, p in enumerate(prompts)]
    )


def scripted(asked, **skill):
    """For each mode, the shares of plain and of pointing questions that it gets right."""

    def ask(batch):
        asked.append(batch)
        by_choices = {tuple(item.choices): item for item in probe_split().items}
        items = [by_choices[tuple(question.choices)] for question in batch.questions]
        right = round(skill[batch.spec.mode][points_at_choices(items[0])] * len(items))
        return [f"({item.answer})" for item in items[:right]] + [""] * (len(items) - right)

    return ask


@pytest.mark.parametrize(
    ("letter", "text", "prompts", "mode"),
    [
        ((0.25, 0.25), (0.6, 0.4), [PLAIN], "text"),
        ((0.25, 0.25), (0.6, 0.4), [POINTING], "text"),
        ((0.8, 0.8), (0.83, 0.4), [PLAIN], "letter"),
        ((0.7, 0.7), (0.9, 0.4), [PLAIN] * 9 + [POINTING], "text"),
        ((0.7, 0.7), (0.9, 0.4), [PLAIN, POINTING], "letter"),
        ((0.98, 0.98), None, [PLAIN], "letter"),
    ],
)
def test_text_needs_a_clear_lead_on_the_splits_kinds_of_question(letter, text, prompts, mode):
    assert Probe(SPEC, None, split_of(*prompts), scripted([], letter=letter, text=text)).better_mode() == mode


def test_a_trial_is_made_once_for_each_revision_system_text_and_template():
    asked = []

    def trials(spec, template=None):
        asked.clear()
        Probe(spec, template, split_of(PLAIN), scripted(asked, letter=(1, 1))).better_mode()
        return len(asked)

    assert [trials(SPEC), trials(SPEC), trials(replace(SPEC, id="other"))] == [1, 0, 0]
    assert [trials(replace(SPEC, revision="2")), trials(replace(SPEC, system="Be brief."))] == [1, 1]
    assert trials(SPEC, "Quiz: {prompt}") == 1
    assert asked[0].questions[0].prompt.startswith("Quiz: ")


def test_a_choice_that_points_at_the_others_counts():
    assert points_at_choices(Item(id="q", prompt=PLAIN, choices=["Ann", "None of the above"]))


def test_the_probe_favours_no_position_and_shares_no_question_with_a_bundled_split():
    items = probe_split().items
    for pointing in (False, True):
        gold = [item.answer for item in items if points_at_choices(item) == pointing]
        assert {gold.count(letter) for letter in "ABCD"} == {len(gold) // 4}

    def words(item):
        return set(re.findall(r"\w+", item.prompt.lower()))

    for path in (ROOT / "splits").glob("*.yaml"):
        for other in (other for other in load_split(path).items if other.choices):
            theirs = words(other)
            for item in (item for item in items if set(item.choices) & set(other.choices)):
                assert len(words(item) & theirs) < 0.75 * len(words(item) | theirs), (item.prompt, other.prompt)
