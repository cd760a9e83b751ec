import json

import numpy as np
import pytest
from workspace import position

import swarmbench
from swarmbench.analysis.sizing import sizing
from swarmbench.measure import estimators
from swarmbench.measure.bootstrap import resample

GOLD = list("abc") * 40
IDS = ["openai/gpt-4.1", "b", "c"]


def answers(ids=IDS):
    """Each is wrong on its own quarter of the items, so the vote is always right."""
    return {name: ["x" if i % 4 == n else gold for i, gold in enumerate(GOLD)] for n, name in enumerate(ids)}


def requiring(*texts):
    return [part for text in texts for part in ("--require", text)]


@pytest.fixture
def voted(space):
    space.vote(GOLD, answers())
    return space


@pytest.fixture
def paid(space, script):
    def arguments(**settings):
        members = script(**dict.fromkeys(("ann", "bob"), lambda prompt: f"ANSWER: {GOLD[position(prompt)]}"))
        return ["run", space.split(GOLD[:6]), "--swarm", space.swarm(members=members, **settings), "-o", "out.json"]

    return arguments


def findings(space, *texts):
    (result,) = json.loads(space.cli("verify", space.last, "--json", *requiring(*texts)).out)
    return {each["requirement"]: each for each in result["requirements"]}


def test_each_spelling_finds_its_value(voted):
    slope = voted.read()["report"]["faults"][0]["slope"]["low"]
    expected = {
        "uplift.value>=0.25": [0.25],
        " uplift.value = 25% ": [0.25],
        "swarm.value > 9e-1": [1],
        "items != 3": [120],
        "members[*].score.value == .75": [0.75] * 3,
        "members.*.no_answer <= 0": [0] * 3,
        "members[openai/gpt-4.1].score.value < 1": [0.75],
        "members['openai/gpt-4.1'].score.value < 1": [0.75],
        'members["b"].score.value < 1': [0.75],
        "members.openai/gpt-4.1.score.value < 1": [0.75],
        "members[id=b].causes.blank == 0": [0],
        "caveats == 0": [0],
        "caveats.few_units == 0": [0],
        "caveats[few_units] == 0": [0],
        "faults[drop].slope.low > -2": [slope],
        "faults.drop.slope.low > -2": [slope],
        "faults[0].slope.low > -2": [slope],
        "faults[kind=drop].levels[count=0].score.value == 1": [1],
    }
    found = findings(voted, *expected).values()
    assert [[actual["value"] for actual in each["actual"]] for each in found] == list(expected.values())
    assert all(each["met"] for each in found)


def test_a_limit_is_exact_and_one_entry_fails_a_wildcard(space):
    space.vote("abab", {"a": "abab", "b": "abab", "c": "abax"})
    missed = ["members[*].score.value == 1", "swarm.value > 1", "caveats == 0", "caveats.few_units == 0"]
    found = findings(space, *missed)
    assert not any(each["met"] for each in found.values())
    assert [actual["met"] for actual in found[missed[0]]["actual"]] == [True, True, False]


def test_what_is_unknown_or_absent_never_passes(space):
    space.vote(GOLD, answers(), faults=[])
    fields = ["cost.swarm.dollars.high", "faults[*].slope.low", "faults[drop].slope.low", "measures[*].low"]
    fields += ["measures.confidence.low", "control.difference.low", "members[nobody].no_answer"]
    found = findings(space, *(f"{field} {test}" for field in fields for test in ("<= 1", "!= 0.5", ">= 0")))
    assert [(each["met"], each["actual"][0]["value"]) for each in found.values()] == [(False, None)] * 21


def test_a_number_is_an_id_where_ids_are_numbers(space):
    space.vote("abab", {"1": "abab", "2": "abxx", "7": "axxx"})
    found = findings(space, "members[1].score.value > 0", "members[0].score.value > 0").values()
    assert [each["actual"][0]["value"] for each in found] == [1, None]


def test_every_schedule_of_a_kind_must_pass(space):
    faults = [{"kind": "drop", "counts": [0, 1]}, {"kind": "drop", "counts": [0, 3]}]
    space.vote(GOLD, answers(), faults=faults)
    (found,) = findings(space, "faults[drop].slope.value > -0.99").values()
    assert [(actual["field"], actual["met"]) for actual in found["actual"]] == [
        ("faults[0].slope.value", True),
        ("faults[1].slope.value", False),
    ]


@pytest.mark.parametrize("mode", [[], ["--dry-run"]])
@pytest.mark.parametrize(
    ("text", "mend"),
    [
        ("uplfit.low > 0", "did you mean `uplift`?"),
        ("uplift > 0", "`uplift.low`"),
        ("uplift.low.x > 0", "end the field"),
        ("uplift.low", "in quotes"),
        ("uplift.low > nan", "a number"),
        ("uplift.low < 1e999", "a number"),
        ("uplift.low > 0 or items > 0", "one comparison"),
        ("len(caveats) == 0", "did you mean `caveats`?"),
        ("verdict == 1", "uplift.low > 0"),
        ("uplift.low > -2", "-0.02 or -2%"),
        ("faults[drop].slope.low > -20", "-0.2 or -20%"),
        ("cost.dollars.high < 1", "`swarm.dollars`"),
        ("caveats.few_unit == 0", "did you mean `few_units`?"),
        ("members.score.value == 1", "members[*].score.value"),
        ("members[anne].score.low > 0", "did you mean `ann`?"),
        ("faults[garble].slope.low > 0", "use one of drop"),
        ("faults[drop].levels[2].score.low > 0", "use one of 0, 1"),
        ("control.difference.low > 0", "--control"),
        ("measures.ballot_changed.low > 0", "did you mean `ballots_changed`?"),
        ("faults[drop].levels[1].measures.total_colapse.high < 1", "did you mean `total_collapse`?"),
    ],
)
def test_a_wrong_field_is_caught_before_any_call(space, script, paid, text, mend, mode):
    space.cli(*paid(protocol="debate"), *mode, "--require", text).fails(2, text, mend)
    assert script.prompts == []
    assert not (space.folder / "out.json").exists()


def untimed(report):
    timed = ("seconds",)
    return json.loads(report, object_hook=lambda part: {name: part[name] for name in part if name not in timed})


def test_rehearsing_the_measures_changes_nothing_in_the_run(space, script, paid):
    arguments = paid(protocol="hypotheses")
    gate = requiring("measures.structural_completeness_gain.low >= -1")
    assert space.cli(*arguments, *gate, "--dry-run").status == 0
    assert script.prompts == []
    gated = space.cli(*arguments, *gate, "--json")
    calls = len(script.prompts)
    assert gated.status == 0, gated.err
    assert untimed(space.cli(*arguments, "--json").out) == untimed(gated.out)
    assert len(script.prompts) == 2 * calls


def test_a_run_that_misses_still_writes_its_artefact(space, paid):
    ran = space.cli(*paid(), *requiring("uplift.value > 0", "items == 6"))
    ran.fails(4, "out.json", "'uplift.value > 0' (uplift.value is 0.0)")
    assert "Requirements: 1 of 2 met" in ran.out
    assert "items is 6" in ran.out
    assert space.cli("verify", "out.json").status == 0


def test_json_stays_the_report(space, paid):
    ran = space.cli(*paid(), "--json", *requiring("uplift.value > 0"))
    assert (ran.status, json.loads(ran.out)) == (4, space.read("out.json")["report"])


def test_other_failures_outrank_a_missed_requirement(voted, monkeypatch, tmp_path):
    gate = requiring("uplift.value > 0.5")
    forged = voted.sign_again(lambda document: document["report"]["uplift"].update(value=0.9))
    assert voted.cli("verify", voted.last, *gate).status == 4
    assert voted.cli("verify", voted.last, forged, *gate).status == 1
    assert voted.cli("verify", voted.last, "absent.json", *gate).status == 2
    monkeypatch.setenv("SWARMBENCH_HOME", str(tmp_path / "stranger"))
    assert voted.cli("verify", voted.last, *gate).status == 3


def test_the_python_api_gates_too(space):
    inputs = {"split": space.split(GOLD), "answers": space.answers(answers())}
    with pytest.raises(swarmbench.InputError, match="has no `d`"):
        swarmbench.run(**inputs, require="members[d].no_answer == 0")
    with pytest.raises(swarmbench.RequirementError, match=r"uplift\.value is 0\.25") as missed:
        swarmbench.run(**inputs, require=["items == 120", "uplift.value > 0.5"])
    path = missed.value.result.path
    assert swarmbench.verify(path, require="uplift.low > 0").artefact.report.verdict == "benefit"
    with pytest.raises(swarmbench.RequirementError):
        swarmbench.verify(path, require="n_eff.low > 3")


def test_a_bound_that_only_wants_items_says_how_many(voted):
    wanting, hopeless = "uplift.low > 0.2", ["uplift.low > 0.3", "uplift.high < 0.25", "uplift.low == 0.25"]
    found = findings(voted, wanting, "swarm.low >= 0.99", "uplift.low >= 0.25", "uplift.value > 0.3", *hopeless)
    sized = {text: each["actual"][0]["sizing"] for text, each in found.items()}
    assert (sized[wanting]["estimate_meets"], sized[wanting]["too_few_items"]) == (True, False)
    assert 600 <= sized[wanting]["items_needed"] <= 900  # 2.8 standard errors alone would take 590
    assert sized["swarm.low >= 0.99"]["items_needed"] == 300  # three phantoms in a hundredth
    assert "no number of items" in sized["uplift.low >= 0.25"]["note"]
    assert [sized[text] for text in ("uplift.value > 0.3", *hopeless)] == [None] * 4
    with pytest.raises(swarmbench.RequirementError, match=r"only the interval's width fails it.* roughly \d+ items"):
        swarmbench.verify(voted.last, require=wanting)


def test_the_report_and_the_gate_agree_on_the_items_that_a_benefit_needs(space):
    report = space.vote("a" * 40, {name: ["ax"[i // 2 == n] for i in range(40)] for n, name in enumerate("mno")})
    (found,) = findings(space, "uplift.low > 0").values()
    assert found["actual"][0]["sizing"]["items_needed"] == report["outlook"]["items"]


def test_missing_answers_are_not_taken_for_too_few_items(space):
    space.vote(GOLD, {name: ["-" if each == "x" else each for each in given] for name, given in answers().items()})
    (found,) = findings(space, "uplift.low > 0").values()
    assert (found["met"], found["actual"][0]["sizing"]) == (False, None)


@pytest.mark.parametrize(
    ("items", "disagreeing", "gain", "limit"),
    [(120, 0.05, 0, -0.03), (120, 0.15, 0, -0.05), (50, 0.3, 0, -0.1), (40, 0.1, 0, -0.1), (100, 0.2, 0.1, 0.05)],
)
def test_the_items_needed_pass_about_four_times_in_five(items, disagreeing, gain, limit):
    random = np.random.default_rng(1)

    def intervals(size, count):
        chances = [(disagreeing - gain) / 2, 1 - disagreeing, (disagreeing + gain) / 2]
        changes = random.choice([-1.0, 0, 1], (count, size), p=chances)
        return estimators.means(resample({0: changes}, np.arange(size), 1)[0], -1, 1)

    def needed(found):
        interval = {"value": found.value, "low": found.low, "high": found.high}
        record = {"items": items, "units": items}
        return sizing(["difference", "swarm", "low"], interval, record, lambda value: value >= limit, limit)

    typical = [found for found in intervals(items, 200) if found.low < limit and abs(found.value - gain) < 0.011]
    size = int(np.median([needed(found).items_needed for found in typical]))
    assert 0.7 <= np.mean([found.low >= limit for found in intervals(size, 400)]) <= 0.95
