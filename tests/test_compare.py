import json
import re

import numpy as np
import pytest
from programs import external
from workspace import numbers

import swarmbench
from swarmbench.analysis.comparison import RunScores, differences
from swarmbench.analysis.requirements import Actual, Finding

GOLD = list("abc") * 100


def right_on(items):
    return [gold if place in items else "x" for place, gold in enumerate(GOLD)]


def panel(right):
    """Three members who agree on the first `right` items, and each know a few others."""
    return {name: right_on({*range(right), *range(270 + 10 * n, 280 + 10 * n)}) for n, name in enumerate("mno")}


def voted(space, answers, *arguments, **settings):
    space.vote(GOLD, answers, *arguments, **settings)
    return space.last


def compared(space, *arguments):
    return json.loads(space.cli("compare", *arguments, "--json").out)


def test_overlap_misses_an_eight_point_drop_and_the_paired_figure_shows_it(space):
    before, after = voted(space, panel(180)), voted(space, panel(156))
    result = compared(space, before, after)
    assert all(metric["overlap"] for metric in result["rerun"])
    for arm in ("swarm", "best_single"):
        assert result["difference"][arm]["value"] == -0.08
        assert result["difference"][arm]["high"] < 0
    # 24 of 300 items changed: the normal approximation gives -0.08 +/- 0.031, and the phantom adds 1/300.
    assert numbers(result["difference"]["swarm"]) == pytest.approx(
        {"value": -0.08, "low": -0.114, "high": -0.046}, abs=0.005
    )
    assert result["difference"]["uplift"]["value"] == 0
    assert space.cli("compare", before, after).status == 0
    gated = space.cli("compare", before, after, "--require", "difference.swarm.low >= -0.02")
    assert gated.status == 4
    assert len(re.findall(r"difference.swarm.low is -0.11\d{0,2}\b", gated.out + gated.err)) == 1
    space.cli("compare", before, after, "--require", "difference.swarm.low >= 0", "--json").fails(4, "low is -0.11")
    assert "B minus A" in gated.out
    assert "B is lower" in gated.out


def test_swapping_the_runs_only_changes_the_sign(space):
    a, b = voted(space, panel(180)), voted(space, panel(170) | {"o": right_on(range(50, 280))}, "--seed", 5)
    forward, back = compared(space, a, b), compared(space, b, a)
    for name in ("swarm", "best_single", "uplift"):
        value, low, high = forward["difference"][name].values()
        assert back["difference"][name] == {"value": -value, "low": -high, "high": -low}
        assert value == pytest.approx(forward["b"][name]["value"] - forward["a"][name]["value"])
        assert forward["a"][name] == space.read(a)["report"][name]


def test_a_rerun_under_another_seed_and_name_must_overlap(space):
    a, b = voted(space, panel(250)), voted(space, panel(150), "--seed", 2, "--name", "later")
    space.cli("compare", a, b, "--require", "difference.swarm.low > 0").fails(1, "do not overlap for swarm")
    with pytest.raises(swarmbench.CheckFailedError) as failed:
        swarmbench.compare(a, b)
    assert failed.value.result.difference.swarm.value == pytest.approx(-1 / 3)


def test_another_plan_is_not_held_to_overlap(space):
    a, b = voted(space, panel(250)), voted(space, panel(150), "--protocol", "majority")
    result = compared(space, a, b)
    assert (result["rerun"], result["plan_changes"]) == (None, ["protocol"])
    assert space.cli("compare", a, b).status == 0
    with pytest.raises(swarmbench.RequirementError):
        swarmbench.compare(a, b, require="difference.members[m].score.high >= 0")


def test_only_items_that_both_measured_are_paired(space):
    runs = [voted(space, panel(180), protocol={"name": "weighted", "calibration": share}) for share in (0.1, 0.5)]
    result = compared(space, *runs)
    assert (result["a"]["items"], result["b"]["items"], result["items"]) == (270, 150, 150)
    assert [member["score"]["value"] for member in result["difference"]["members"]] == [0, 0, 0]
    assert "held out for calibration" in space.cli("compare", *runs).out


def test_clusters_are_resampled_whole(space):
    split = space.split(GOLD, cluster=lambda place: f"c{place // 30}")
    for right in (180, 150):
        space.run(split, "--answers", space.answers(panel(right)))
    result = compared(space, "run-1.json", "run-2.json")
    assert (result["units"], result["difference"]["swarm"]["value"]) == (10, -0.1)
    assert result["difference"]["swarm"]["high"] > 0


@pytest.mark.parametrize("correlation", [0, 0.7])
@pytest.mark.parametrize("lead", [0, 0.2])
def test_a_lucky_best_member_is_not_taken_for_a_change(correlation, lead):
    """A has one member and B has twelve. All are equally good, but for the true lead of B's first."""
    random, covered = np.random.default_rng(1), []
    rates = np.array([0.6] * 3 + [0.6 + lead] + [0.6] * 11)[:, None]
    for _ in range(50):
        luck = np.where(random.random((15, 100)) < correlation, random.random(100), random.random((15, 100)))
        scores = (luck < rates).astype(float)
        a = RunScores(scores[0], {"m": scores[1]})
        b = RunScores(scores[2], dict(zip("abcdefghijkl", scores[3:], strict=True)))
        found = differences(a, b, np.arange(100))
        best, uplift = found.best_single, found.uplift
        covered.append([best.low <= lead <= best.high, uplift.low <= -lead <= uplift.high])
    assert np.mean(covered, axis=0).min() >= 0.94


def test_a_changed_program_is_named_as_the_swarm_file_names_it(space, server):
    for name in "mn":
        space.run(*external(space, f'return ask("{name}", prompt)'))
    assert "the plans differ in protocol\n" in space.cli("compare", "run-1.json", "run-2.json").out


@pytest.mark.parametrize(
    ("value", "limit", "shown"),
    [
        (-0.024126455907, -0.02, "-0.02413"),
        (-0.0200004123, -0.02, "-0.0200004"),
        (12345.67891, 0, "12345.679"),
        (3, 0, "3"),
    ],
)
def test_a_value_is_rounded_but_never_onto_its_limit(value, limit, shown):
    assert Finding("", limit, False, []).describe(Actual("x", value, None, False)) == f"x is {shown}"


def test_it_refuses_other_splits_forgeries_and_wrong_fields(space):
    a = voted(space, panel(180))
    forged = space.sign_again(lambda document: document["report"]["swarm"].update(value=0.9))
    space.vote("ab", {"m": "ab", "n": "ab"})
    space.cli("compare", a, space.last).fails(2, "different splits")
    space.cli("compare", a, forged).fails(1, "report.swarm.value")
    space.cli("compare", a, a, "--require", "swarm.low > 0").fails(2, "`difference.swarm`")


def test_an_unknown_signer_gets_a_banner(space, monkeypatch, tmp_path):
    a = voted(space, panel(180))
    monkeypatch.setenv("SWARMBENCH_HOME", str(tmp_path / "stranger"))
    ran = space.cli("compare", a, a, "--json")
    assert (ran.status, json.loads(ran.out)["trusted"]) == (0, False)
    assert "UNKNOWN SIGNER" in ran.err
    with pytest.raises(swarmbench.UnknownSignerError):
        swarmbench.compare(a, a)
