import hashlib
import json
from pathlib import Path

import msgspec
import numpy as np
import pytest
from workspace import SHARED, needs_shared, numbers

from swarmbench.measure import estimators
from swarmbench.measure.bootstrap import resample
from swarmbench.measure.estimators import Independence

CASES = [json.loads(line) for line in (Path(__file__).parent / "cases/statistics.jsonl").read_text().splitlines()]
PANELS = json.loads((SHARED / "expected.json").read_text()) if SHARED.is_dir() else [None]


def estimate(swarm, members, seed=1, units=None, levels=None):
    independence = Independence(np.array(members, float))
    columns = {"swarm": swarm, "members": members, "independence": independence.columns(), "levels": levels or swarm}
    units = np.arange(len(swarm)) if units is None else units
    return resample({name: np.array(column, float) for name, column in columns.items()}, units, seed), independence


def close_to(expected):
    return pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_reference_case(case):
    given, expected = case["input"], case["expected"]
    ids, clusters = list(given["members"]), given.get("clusters", range(len(given["swarm"])))
    units = np.array([list(dict.fromkeys(clusters)).index(cluster) for cluster in clusters])
    sums, independence = estimate(
        given["swarm"], list(given["members"].values()), case["seed"], units, given.get("levels")
    )
    uplift, best = estimators.uplift(sums["swarm"], sums["members"], ids)
    found = {
        "swarm": estimators.mean(sums["swarm"]),
        "uplift": uplift,
        "n_eff": independence.n_eff(sums["independence"]),
    }
    if "levels" in given:
        found["slope"] = estimators.slope(sums["levels"], given["fractions"])
    for name, interval in found.items():
        assert msgspec.to_builtins(interval) == close_to(expected[name]), name
    for name, interval in zip(ids, estimators.means(sums["members"]), strict=True):
        assert msgspec.to_builtins(interval) == close_to(expected["members"][name])
    assert (ids[best], estimators.verdict(uplift)) == (expected["best_member"], expected["verdict"])


@needs_shared
@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel and f"{panel['data']}-{len(panel['only'] or ())}")
def test_published_panel_through_the_command_line(space, panel):
    data = SHARED / panel["data"]
    assert space.cli("import", data / "gold.csv", "-o", "data", "--scoring", panel["scoring"]).status == 0
    only = [word for name in panel["only"] or () for word in ("--only", name)]
    report = space.run("data/split.yaml", "--answers", data / "answers.csv", "--seed", panel["seed"], *only)
    for name in ("swarm", "uplift", "n_eff"):
        assert report[name] == close_to(panel[name]), name
    assert (report["best_single"]["member"], report["verdict"]) == (panel["best_member"], panel["verdict"])


def test_resamples_follow_the_documented_draw():
    scores, seed = [0.1, 0.7, 0.25, 1.0], 3
    hashed = hashlib.sha256(b"swarmbench/bootstrap/1/3").digest()
    generator = np.random.PCG64()
    state = {"state": int.from_bytes(hashed[:16]), "inc": int.from_bytes(hashed[16:]) | 1}
    generator.state = {**generator.state, "state": state}
    expected = []
    for words in generator.random_raw((9999, 3)).tolist():
        halves = [half for word in words for half in (word % 2**32, word >> 32)][:5]
        expected.append(sum([*scores, 0][half * 5 >> 32] for half in halves))
    assert resample({"y": np.array(scores)}, np.arange(4), seed)["y"].of[1:, 0] == pytest.approx(expected)


@pytest.mark.parametrize(("members", "true_uplift"), [(5, 0.0), (3, 0.784 - 0.7)])
def test_uplift_covers_the_truth_when_members_tie(members, true_uplift):
    """All members are right 70% of the time. The swarm is one more of them, or a majority of three."""
    random, covered, trials = np.random.default_rng(members), 0, 200
    for seed in range(trials):
        scores = random.random((members + 1, 80)) < 0.7
        swarm = scores[1:].sum(axis=0) >= 2 if true_uplift else scores[0]
        sums = resample({"swarm": swarm, "members": scores[1:]}, np.arange(80), seed)
        uplift, _ = estimators.uplift(sums["swarm"], sums["members"], "abcde"[:members])
        covered += uplift.low <= true_uplift <= uplift.high
    assert covered / trials >= 0.95


def test_copies_of_one_member_have_n_eff_one_and_no_benefit(space):
    answers = ["a" if right else "b" for right in np.random.default_rng(1).random(300) < 0.7]
    report = space.vote(["a"] * 300, {f"copy-{number}": answers for number in range(7)})
    assert (report["n_eff"]["value"], report["n_eff"]["low"]) == (1, 1)
    assert (report["uplift"]["value"], report["verdict"]) == (0, "no_benefit")


def test_n_eff_equals_its_definition():
    random = np.random.default_rng(2)
    scores = np.clip(random.random(200) + random.normal(0, 0.2, (5, 200)), 0, 1)
    phi = np.corrcoef(scores)[np.triu_indices(5, 1)].mean()
    sums, independence = estimate(scores[0], [*scores, [0.7] * 200])
    assert independence.n_eff(sums["independence"]).value == pytest.approx(5 / (1 + 4 * phi))


def test_items_that_share_a_question_or_a_cluster_are_one_unit(space):
    split = space.split("aaaaa", prompt="xxyzw".__getitem__, cluster="12234".__getitem__)
    report = space.run(split, "--answers", space.answers({"m": "aaaab", "n": "aaaba"}))
    assert (report["items"], report["units"]) == (5, 3)
    assert "5 items in 3 clusters" in report["sentence"]


def test_a_perfect_score_keeps_its_doubt(space):
    report = space.vote("ab" * 10, {"m": "ab" * 10, "n": "ab" * 10})
    assert numbers(report["swarm"]) == close_to({"value": 1, "low": 18 / 21, "high": 1})
