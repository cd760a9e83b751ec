import numpy as np
import pytest
from workspace import member

from swarmbench.measure import figures
from swarmbench.plan.document import MisfitError
from swarmbench.plan.register import check_name

GOLD = list("abc") * 100


def wrong_on(residue, instead="x"):
    return [instead if position % 4 == residue else answer for position, answer in enumerate(GOLD)]


INDEPENDENT = {f"m{residue}": wrong_on(residue) for residue in range(3)}


def test_a_clean_benefit_has_no_caveat(space):
    report = space.vote(GOLD, INDEPENDENT)
    assert (report["verdict"], report["caveats"], report["outlook"]) == ("benefit", [], None)
    best, uplift = ({end: 100 * report[name][end] for end in ("low", "high")} for name in ("best_single", "uplift"))
    assert report["sentence"] == (
        'On "quiz" (300 items, recorded replies), the swarm "m0, m1, m2" (3 members, plurality) scored 100.0% '
        f'[99.0%, 100.0%] and the best single member, "m0", 75.0% [{best["low"]:.1f}%, {best["high"]:.1f}%], '
        f"an uplift of +25.0 points [{uplift['low']:+.1f}, {uplift['high']:+.1f}] with n_eff 3.00 [3.00, 3.00] "
        "(95% intervals): a measured collective benefit on this split."
    )


def test_a_worse_swarm_is_called_so(space):
    report = space.vote(GOLD, {"good": GOLD, "bad": wrong_on(0), "twin": wrong_on(0)})
    assert report["verdict"] == "worse"
    assert "no measured collective benefit, and the swarm scored below its best member" in report["sentence"]


def test_an_open_result_says_what_would_settle_it(space):
    split, answers = space.split(GOLD[:60]), space.answers({"m": wrong_on(0)[:60], "n": wrong_on(1)[:60]})
    shown = " ".join(space.cli("run", split, "--answers", answers).out.split())
    assert "no measured collective benefit; too few items" in shown
    assert "though a gain of up to 1" in shown
    assert "items to settle a difference" in shown


def test_a_gain_made_of_blanks_is_no_benefit(space):
    report = space.vote(GOLD, {"m": wrong_on(0, "-"), "n": wrong_on(1, "-")})
    assert (report["verdict"], report["uplift_answered"]["value"]) == ("no_benefit", 0)
    assert report["caveats"] == ["missing_answers"]
    assert "gave no answer to 75 items" in report["sentence"]
    assert member(report, "m")["no_answer"] == 75


def test_a_swarm_that_a_constant_answer_matches_is_flagged(space):
    report = space.vote("a" * 90 + "b" * 10, {"m": "a" * 100, "n": "a" * 100})
    assert (report["best_constant"]["answer"], report["best_constant"]["value"]) == ("a", 0.9)
    assert "no_better_than_constant" in report["caveats"]


def test_shuffled_choices_do_not_hide_a_constant_label(space):
    split = space.split(["yes"] * 40, "choice", choices=lambda position: ["yes", "no"][:: 1 if position % 2 else -1])
    report = space.run(split, "--answers", space.answers({"m": ["yes"] * 40, "n": ["yes"] * 40}))
    assert (report["best_constant"]["answer"], report["best_constant"]["value"]) == ("yes", 1)


def test_one_huge_cluster_leaves_too_few_units(space):
    split = space.split(GOLD, cluster=lambda position: str(min(position, 50)))
    assert space.run(split, "--answers", space.answers(INDEPENDENT))["caveats"][-1] == "few_units"


def test_members_left_out_are_named_in_the_plan(space):
    report = space.vote(GOLD, INDEPENDENT | {"best": GOLD}, "--only", "m0", "--only", "m1", "--only", "m2")
    assert (space.read()["plan"]["left_out"], report["caveats"]) == (["best"], ["members_left_out"])


def test_a_baseline_competes_but_does_not_vote(space):
    panel = {"m": wrong_on(0), "n": wrong_on(0)}
    alone, against = space.vote(GOLD, panel), space.vote(GOLD, panel | {"big": GOLD}, "--baseline", "big")
    assert (against["swarm"], against["n_eff"]) == (alone["swarm"], alone["n_eff"])
    assert (against["best_single"]["member"], against["verdict"]) == ("big", "worse")


def test_extreme_members_are_named(space):
    report = space.vote(GOLD, {"sage": GOLD, "fool": ["x"] * 300, "m": wrong_on(0)})
    assert [entry["extreme"] for entry in report["members"]] == ["hardly ever wrong", "hardly ever right", None]


@pytest.mark.parametrize("origin", ["model-written", "generated"])
def test_the_sentence_says_when_a_split_is_not_peoples_work(space, origin):
    report = space.run(space.split(GOLD, origin=origin), "--answers", space.answers(INDEPENDENT))
    assert f"300 {origin} items" in report["sentence"]


def test_if_nobody_answers_nothing_is_signed(space):
    answers = space.answers({"m": ["no idea"], "n": ["-"]})
    space.cli("run", space.split("1", "number"), "--answers", answers, "-o", "a.json").fails(2, "unreadable", "no idea")
    assert not (space.folder / "a.json").exists()


@pytest.mark.parametrize(
    ("style", "number", "text"),
    [
        (figures.points, 0.00004, "+0.004"),
        (figures.points, -0.00004, "-0.004"),
        (figures.points, 0, "0.0"),
        (figures.percent, 0.9996, "99.96%"),
        (figures.dollars, 0.000123, "$0.00012"),
    ],
)
def test_rounding_hides_no_sign_and_no_flaw(style, number, text):
    assert style(number) == text


@pytest.mark.parametrize(
    "name",
    [
        "emergence",
        "Emergent-Team",
        "swarm_intelligence",
        "SwarmIntelligence",
        "e.m.e.r.g.e.n.c.e",
        "\N{CYRILLIC SMALL LETTER IE}mergence",
        "em3rgenc3",
        "99% right",
        "accuracy 0.99",
        "ninety percent accurate",
        "beats gpt-5",
        'x" wins. "y',
        "two\nlines",
    ],
)
def test_a_name_cannot_smuggle_in_a_claim(name):
    with pytest.raises(MisfitError):
        check_name("swarm", name)


@pytest.mark.parametrize(
    "name", ["emergency-triage", "Llama-3.1-405B-Inst-fp8@together", "GPT-4/Swap", "模型", "heartbeats"]
)
def test_ordinary_names_pass(space, name):
    assert f'the swarm "{name}"' in space.vote("a", {name: "a", "other": "a"}, "--name", name)["sentence"]


def test_names_are_checked_before_any_member_is_loaded(space):
    space.write("agents.py", "open('loaded', 'w').close()")
    ran = space.cli("run", space.split("a"), "-m", "python/agents:a", "-m", "python/agents:b", "--name", "emergence")
    ran.fails(2, "emergence")
    assert not (space.folder / "loaded").exists()


def test_the_details_fit_80_columns_with_50_members(space, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    random = np.random.default_rng(0)
    members = {f"[bold]{'long-' * (n % 12)}model-{n}": random.choice(list("abc"), 300).tolist() for n in range(50)}
    shown = space.cli("run", space.split(GOLD), "--answers", space.answers(members), "--details").out
    assert max(map(len, shown.splitlines())) <= 80
    assert "…" not in shown
    assert "[bold]model-0 " in shown


def test_a_replys_control_characters_stay_inert(space):
    answers = space.answers({"m": ["\x1b];title\x07 no"], "n": ["1"]})
    shown = space.cli("run", space.split("1", "number"), "--answers", answers, "--details").out
    assert "title" in shown
    assert "\x1b" not in shown
