"""The lines that open every report, the terminal's one screen, and the notebook's fragment."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from msgspec.structs import replace
from test_pages import readable, shown, verified, written
from test_report import GOLD, INDEPENDENT, wrong_on
from workspace import position

from swarmbench.analysis.caveats import undercutting
from swarmbench.analysis.claims import find_claims
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import percent, plain, points
from swarmbench.measure.report import Control
from swarmbench.measure.wording import CAVEATS
from swarmbench.present import facts, notebook
from swarmbench.present.decision import decide

WORSE = {"good": GOLD, "bad": wrong_on(0), "twin": wrong_on(0)}
OPEN = {"m": wrong_on(0), "n": wrong_on(1)}


def report_of(space, answers):
    space.vote(GOLD, answers)
    return verified(space).artefact.report


def on_screen(space, *flags):
    return " ".join(space.cli("run", "--reuse", space.last, *flags).out.split())


@pytest.mark.parametrize(
    ("answers", "found", "advice"),
    [
        (INDEPENDENT, 'A benefit on this split over the best single, "m0": +25.0 points [', "Keep the swarm if"),
        (WORSE, 'The swarm did worse than the best single, "good": -25.0 points [', 'Use "good" alone in the'),
        (OPEN, 'No benefit was shown over the best single, "m": 0.0 points [', "is not ruled out"),
    ],
)
def test_every_report_opens_with_the_decision(space, answers, found, advice):
    report = report_of(space, answers)
    lines = decide(report)
    assert lines.found.startswith(found)
    assert advice in lines.advice
    assert find_claims("\n\n".join(lines)) == []
    fragment = readable(notebook.html(verified(space).artefact))
    for text in (on_screen(space), readable(written(space, "html")), readable(written(space, "md")), fragment):
        places = [text.index(line) for line in (*lines, report.sentence)]
        assert places == sorted(places)
        assert facts.N_EFF_MEANING in text


def test_no_caveat_that_undercuts_a_benefit_lets_the_swarm_be_advised(space):
    clean = report_of(space, INDEPENDENT)
    for caveat in CAVEATS:
        lines = decide(replace(clean, caveats=[caveat]))
        is_undercut = bool(undercutting("benefit", [caveat]))
        assert ("undercuts" in lines.found, "Keep the swarm" not in lines.advice) == (is_undercut, is_undercut)
    assert "might do as well" in decide(replace(clean, caveats=["no_control"])).advice


def test_a_doubtful_loss_advises_nothing(space):
    advice = decide(replace(report_of(space, WORSE), caveats=["few_units"])).advice
    assert advice == f"This run does not settle what to use, since {CAVEATS['few_units']}."


def test_a_control_that_beat_the_swarm_takes_its_place(space):
    report = report_of(space, INDEPENDENT)
    control = Control("m1", Interval(1, 1, 1), Interval(-0.1, -0.2, -0.05), report.cost.swarm)
    lines = decide(replace(report, control=control, caveats=["no_better_than_control", "worse_than_control"]))
    assert lines.advice.startswith('Use a vote of samples of "m1"')


def test_a_member_that_a_constant_matches_is_not_advised(space):
    space.vote("a" * 90 + "b" * 10, {"m": "a" * 100, "n": "a" * 100})
    assert "rely on neither" in decide(verified(space).artefact.report).advice


def priced(space, dollars, *arguments):
    """Two like members, and a third that is as good. Each one's seconds are 100 times its dollars."""
    rows = (
        f"q{item},{name},{answer},{cost},{100 * cost}"
        for (name, residue), cost in zip({"m": 0, "n": 0, "big": 1}.items(), dollars, strict=True)
        for item, answer in enumerate(wrong_on(residue))
    )
    answers = space.write("a.csv", "\n".join(["item,member,answer,cost,seconds", *rows]))
    space.run(space.split(GOLD), "--answers", answers, *arguments)
    return decide(verified(space).artefact.report)


def test_money_and_time_are_given_for_both_arms(space):
    lines = priced(space, (0.01, 0.02, 0.03))
    assert lines.cost == 'For an average item: the swarm $0.060 and 3.00 s; "big" $0.030 and 3.00 s.'
    text = on_screen(space)
    assert "2.00 times the cost in dollars and 1.00 times the latency" in text
    assert "95th percentile: the swarm 3.00 s and 3.00 s" in text
    page = readable(written(space, "html"))
    assert "dollars for each right answer $0.080 [" in page
    assert "seconds, 95th percentile 3.00 3.00" in page


def test_a_cheaper_swarm_is_not_dismissed_for_want_of_a_benefit(space):
    advice = priced(space, (0.01, 0.01, 0.5), "--baseline", "big").advice
    assert advice.startswith("Keep the swarm only if its lower cost in dollars is worth a possible loss of up to")


def test_what_was_not_recorded_is_not_free(space):
    assert decide(report_of(space, OPEN)).cost == "Money and time are both unknown."


def test_43_members_fit_one_screen(space, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    chance = np.random.default_rng(0)
    members = {
        f"a-family-of-models-{n}-instruct": np.where(chance.random(300) < n / 50, GOLD, chance.choice(["x", "-"], 300))
        for n in range(43)
    }
    report = space.vote(GOLD, members)
    lines = space.cli("run", "--reuse", space.last).out.splitlines()
    text, details = " ".join(" ".join(lines).split()), on_screen(space, "--details")
    assert len(lines) < 40
    listed = sum(line.lstrip().startswith("a-family") and "%" in line for line in lines)
    assert f"and {43 - listed} more, from" in text
    assert "--details" in text
    assert shown(report["n_eff"], plain) in text.replace(report["sentence"], "")
    for fault in report["faults"]:
        assert shown(fault["slope"], points) in text
        assert all(shown(level["single_score"], percent) in details for level in fault["levels"])
    assert all(name in details for name in members)


def test_in_a_pipe_the_sentence_is_the_last_line(space):
    sentence = space.vote(GOLD, OPEN)["sentence"]
    for flags in ([], ["--details"]):
        assert space.cli("run", "--reuse", space.last, *flags).out.splitlines()[-1] == sentence


def test_the_curve_the_rounds_and_all_pass_are_on_the_screen_and_the_page(space, script):
    chance = np.random.default_rng(0)
    (model,) = script(m=lambda prompt: GOLD[position(prompt)] if chance.random() < 0.6 else "x")
    swarm = space.swarm(members=[model | {"samples": 3}], protocol="debate", faults=[])
    report = space.run(space.split(GOLD[:12]), "--swarm", swarm, "--repeats", 2)
    text, page = on_screen(space), written(space, "html")
    for name, opening in {"curve": "Samples:", "rounds": "Rounds:", "all_pass": "All 2 repeats pass:"}.items():
        assert shown(report[name][-1]["score"], percent) in text.partition(opening)[2][:100]
        figure = readable(re.search(rf'(?s)<figure id="{name.replace("_", "-")}">.*?</figure>', page)[0])
        assert all(shown(point["score"], percent) in figure for point in report[name])
    assert all(shown(each["n_eff"], plain) in readable(page) for each in report["rounds"])
    assert 'one sample of "m"' in text


def test_names_stay_text_in_a_notebook(space):
    name = "<img src=x onerror=alert(1)> $a$"
    space.vote(GOLD, {name: GOLD, **{f"m{each}": wrong_on(0) for each in range(20)}})
    fragment = ElementTree.fromstring(notebook.html(verified(space).artefact))
    assert {each.tag for each in fragment.iter()} == {"div", "p", "b", "table", "thead", "tbody", "tr", "th", "td"}
    cells = [cell.text for cell in fragment.iter("td")]
    assert {f"{name} (best single)", "and 13 weaker members"} <= set(cells)
