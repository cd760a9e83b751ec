import hashlib
import json
import tracemalloc
from itertools import combinations
from pathlib import Path

import msgspec
import numpy as np
import pytest
from workspace import SHARED, needs_shared, numbers

from swarmbench.analysis.correlations import correlate
from swarmbench.attest.verification import verify
from swarmbench.measure import estimators
from swarmbench.measure import independence as pair_blocks
from swarmbench.measure.bootstrap import resample
from swarmbench.measure.independence import Independence
from swarmbench.measure.methods import METHODS

CASES = [json.loads(line) for line in (Path(__file__).parent / "cases/statistics.jsonl").read_text().splitlines()]
PANELS = [
    (method, panel)
    for method, name in ((1, "expected.json"), (2, "expected-2.json"))
    for panel in (json.loads((SHARED / name).read_text()) if SHARED.is_dir() else [None])
]


def estimate(swarm, members, seed=1, units=None, levels=None, missing=None):
    units = np.arange(len(swarm)) if units is None else units
    independence = Independence(np.array(members, float), units, seed, missing)
    columns = {"swarm": swarm, "members": members, "levels": levels or swarm}
    columns = {name: np.array(column, float) for name, column in columns.items()}
    return resample(columns | independence.columns(), units, seed), independence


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
        "n_eff": independence.n_eff(sums),
    }
    if "levels" in given:
        found["slope"] = estimators.slope(sums["levels"], given["fractions"])
    for name, interval in found.items():
        assert msgspec.to_builtins(interval) == close_to(expected[name]), name
    for name, interval in zip(ids, estimators.means(sums["members"]), strict=True):
        assert msgspec.to_builtins(interval) == close_to(expected["members"][name])
    assert (ids[best], estimators.verdict(uplift)) == (expected["best_member"], expected["verdict"])


@needs_shared
@pytest.mark.parametrize(("method", "panel"), PANELS, ids=lambda each: each["data"] if isinstance(each, dict) else each)
def test_published_panel_through_the_command_line(space, method, panel):
    data = SHARED / panel["data"]
    assert space.cli("import", data / "gold.csv", "-o", "data", "--scoring", panel["scoring"]).status == 0
    only = [word for name in panel["only"] or () for word in ("--only", name)]
    report = space.run("data/split.yaml", "--answers", data / "answers.csv", "--seed", panel["seed"], *only)
    if method == 1:
        verified = verify(Path(space.last))
        report = msgspec.to_builtins(METHODS[1](verified.artefact.plan, verified.artefact.split, verified.results))
    for name in ("swarm", "uplift", "n_eff"):
        assert {end: report[name][end] for end in panel[name]} == close_to(panel[name]), name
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
    assert independence.n_eff(sums).value == pytest.approx(5 / (1 + 4 * phi))


def alike_members(members, items, seed=3):
    random = np.random.default_rng(seed)
    return random.normal(size=items) + random.normal(size=(members, items)) > 0


def cut_into_small_blocks(monkeypatch):
    for sizes in ("_SIZES", "_SIZES_WITH_GAPS"):
        monkeypatch.setattr(pair_blocks, sizes, (2, 2))


def test_n_eff_takes_each_pair_over_the_items_that_both_answered():
    scores, missing = alike_members(4, 200) * 1.0, np.random.default_rng(4).random((4, 200)) < [[0.3], [0.1], [0], [0]]
    both = {pair: ~missing[list(pair)].any(axis=0) for pair in combinations(range(4), 2)}
    phi = np.mean([np.corrcoef(scores[list(pair)][:, items])[0, 1] for pair, items in both.items()])
    sums, independence = estimate(scores[0], scores * ~missing, missing=missing)
    assert independence.n_eff(sums).value == pytest.approx(4 / (1 + 3 * phi))


@pytest.mark.slow
@pytest.mark.parametrize("lost", [0, 0.3])
def test_n_eff_covers_the_truth(lost):
    """A member copies a common result with chance 0.6, so each pair's correlation is 0.36."""
    random, truth, covered, trials = np.random.default_rng(5), 4 / (1 + 3 * 0.36), 0, 500
    for seed in range(trials):
        common, own = random.random(100) < 0.7, random.random((4, 100)) < 0.7
        scores, missing = np.where(random.random((4, 100)) < 0.6, common, own), random.random((4, 100)) < lost
        sums, independence = estimate(scores[0], scores * ~missing, seed, missing=missing)
        n_eff = independence.n_eff(sums)
        covered += n_eff.low <= truth <= n_eff.high
    assert covered / trials >= 0.95


@pytest.mark.parametrize("lost", [0, 0.2])
@pytest.mark.parametrize("graded", [False, True])
def test_blocks_of_pairs_give_the_n_eff_of_one_block(monkeypatch, graded, lost):
    missing = np.random.default_rng(6).random((7, 60)) < lost
    scores = alike_members(7, 60) * (np.linspace(0.2, 1, 60) if graded else 1.0)
    scores[2] = 0.7 if graded else 1

    def n_eff():
        sums, independence = estimate(scores[0], scores, units=np.arange(60) // 2, missing=missing)
        return msgspec.to_builtins(independence.n_eff(sums))

    whole = n_eff()
    cut_into_small_blocks(monkeypatch)
    assert n_eff() == close_to(whole)


def test_blocks_of_pairs_give_the_correlations_of_one_block(space, monkeypatch):
    space.vote("a" * 60, {f"m{seat}": np.where(right, "a", "b") for seat, right in enumerate(alike_members(7, 60))})
    arms = verify(Path(space.last)).results
    whole = correlate(arms, 1)
    cut_into_small_blocks(monkeypatch)
    assert correlate(arms, 1) == whole
    assert whole.pairs.keys() == set(map(frozenset, combinations(whole.order, 2)))


def test_uplift_allows_for_every_one_of_many_members():
    scores, ids = alike_members(71, 40), [f"m{seat:02}" for seat in range(70)]
    sums = resample({"swarm": scores[0], "members": scores[1:]}, np.arange(40), 1)
    swarm, members = sums["swarm"], sums["members"]
    leads = np.subtract(swarm.of, members.of, dtype=float)
    best = int(leads[0].argmin())
    contenders = (leads[1:] <= leads[1:, [best]]).mean(axis=0) >= 0.005
    errors = ((leads + swarm.phantoms) / swarm.drawn - leads[0] / 40)[1:, contenders].max(axis=1)
    low = np.sort(((leads - swarm.phantoms) / swarm.drawn)[1:], axis=0)[249].min()
    uplift, found = estimators.uplift(swarm, members, ids)
    assert (found, uplift.low, uplift.high) == close_to((best, low, leads[0, best] / 40 + np.sort(errors)[-250]))


def test_memory_does_not_follow_the_number_of_pairs(space):
    """The sums of these 7,140 pairs would fill 285 MB."""
    members = {f"m{seat}": np.where(right, "a", "b") for seat, right in enumerate(alike_members(120, 80))}
    space.run(space.split("a" * 80), "--answers", space.answers(members))
    tracemalloc.start()
    try:
        correlations = correlate(verify(Path(space.last)).results, 1)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(correlations.pairs) == 7_140
    assert peak < 130e6


def test_items_that_share_a_question_or_a_cluster_are_one_unit(space):
    split = space.split("aaaaa", prompt="xxyzw".__getitem__, cluster="12234".__getitem__)
    report = space.run(split, "--answers", space.answers({"m": "aaaab", "n": "aaaba"}))
    assert (report["items"], report["units"]) == (5, 3)
    assert "5 items in 3 clusters" in report["sentence"]


def test_a_perfect_score_keeps_its_doubt(space):
    report = space.vote("ab" * 10, {"m": "ab" * 10, "n": "ab" * 10})
    assert numbers(report["swarm"]) == close_to({"value": 1, "low": 18 / 21, "high": 1})
