"""A study's intervals hold together, as docs/studies.md says."""

import hashlib
import json
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from workspace import numbers, position

from swarmbench.attest.verification import verify
from swarmbench.measure import estimators, leads
from swarmbench.measure.bootstrap import resample

SEED = 7


def run(space, answers, swarms, **fields):
    """`answers` holds each split's members; the gold is always `a`."""
    splits = []
    for name, members in answers.items():
        gold = "a" * len(next(iter(members.values())))
        split = space.split(gold, name=f"{name}.yaml", prompt=f"{name} {{}}?".format, **fields)
        splits.append({"split": split, "answers": space.answers(members, f"{name}.jsonl")})
    files = [space.write(f"{name}.yaml", json.dumps({"faults": [], **swarm})) for name, swarm in swarms.items()]
    space.write("study.yaml", json.dumps({"seed": SEED, "splits": splits, "swarms": files}))
    ran = space.cli("study", "study.yaml", "-o", "out", "--json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


def drawn_counts(digest, units):
    """[resamples, units + 1], by the recipe in docs/statistics.md."""
    hashed, generator = hashlib.sha256(f"swarmbench/bootstrap/{digest}/1/{SEED}".encode()).digest(), np.random.PCG64()
    state = {"state": int.from_bytes(hashed[:16]), "inc": int.from_bytes(hashed[16:]) | 1}
    generator.state = {"bit_generator": "PCG64", "state": state, "has_uint32": 0, "uinteger": 0}
    n, counts = units + 1, []
    for _ in range(9999):
        halves = [half for word in generator.random_raw((n + 1) // 2).tolist() for half in (word % 2**32, word >> 32)]
        drawn = Counter(half * n >> 32 for half in halves[:n])
        counts.append([drawn[unit] for unit in range(n)])
    return np.array(counts)


class PlainSplit:
    def __init__(self, digest, units):
        counts = drawn_counts(digest, max(units) + 1)
        size = -(-len(units) // (max(units) + 1))
        self.weights, self.g, self.half = counts[:, units], counts[:, -1] * size, size / (2 * len(units))
        self.w = self.weights.sum(axis=1) + self.g

    def least(self, y):
        return (self.weights @ y - self.g) / self.w

    def most(self, y):
        return (self.weights @ y + self.g) / self.w

    def uplift(self, results, tail):
        """Its value, each rival's lower curve, and the upper curve."""
        swarm, h = results.swarm.scores, self.half * any(len(rival.seats) > 1 for rival in results.rivals)
        d = {rival.id: np.mean([swarm - seat.scores for seat in rival.seats], axis=0) for rival in results.rivals}
        e = [np.mean([(swarm - s.scores) * ~s.missing for s in rival.seats], axis=0) for rival in results.rivals]
        best = min(d, key=lambda name: (round(d[name].mean(), 12), name))
        close = [y for y in d.values() if (self.weights @ y <= self.weights @ d[best] + 1e-9).sum() >= tail / 5]
        upper = np.max([self.most(y) - y.mean() for y in close], axis=0) + h
        return d[best].mean(), np.array([self.least(y) - h for y in e]), upper


def bounded(value, lower, upper, tail):
    low = np.sort(np.atleast_2d(lower))[:, tail - 1].min()
    ends = {"value": value, "low": max(min(low, value), -1), "high": min(max(np.sort(upper)[-tail], value), 1)}
    return pytest.approx(ends, abs=1e-9)


def test_every_interval_equals_a_plain_implementation(space):
    random = np.random.default_rng(1)

    def members(items):
        chances = {"p": 0.7, "q": 0.68, "r": 0.6, "s#1": 0.55, "s#2": 0.55}
        return {name: random.choice(list("abc-"), items, p=[p, 0.2, 0.75 - p, 0.05]) for name, p in chances.items()}

    write = space.answers

    def with_samples(members, name):
        rows = map(json.loads, (space.folder / write(members, name)).read_text().splitlines())
        rows = [row | dict(zip(("member", "sample"), row["member"].split("#"), strict=False)) for row in rows]
        return space.write(name, "\n".join(map(json.dumps, rows)))

    space.answers = with_samples
    swarms = {
        "all": {},
        "three": {"only": list("pqr")},
        "learnt": {"protocol": {"name": "weighted", "calibration": 0.2}},
    }
    report = run(
        space, {"x": members(61), "y": members(40)}, swarms, cluster=lambda n: f"c{n // 3}" if n < 12 else None
    )
    assert report["tails"] == {"cells": 41, "pooled": 83, "differences": 83}

    splits, results = {}, {}
    for cell in report["cells"]:
        verified = verify(space.folder / cell["artefact"])
        found = results[cell["split"], cell["swarm"]] = verified.results
        assert list(found.positions) == list(results[cell["split"], "all"].positions)
        if cell["split"] not in splits:
            splits[cell["split"]] = PlainSplit(verified.artefact.plan.split, found.measured.units())
        value, lower, upper = splits[cell["split"]].uplift(found, 41)
        assert cell["uplift"] == bounded(value, lower, value + upper, 41)
        assert cell["uplift"] == space.read_raw(cell["artefact"])["report"]["uplift"]
    assert [cell["items"] for cell in report["cells"][::3]] == [49, 32]
    assert len(results["x", "all"].rivals) == 4

    for row in report["pooled"]:
        parts = [split.uplift(results[name, row["swarm"]], 83) for name, split in splits.items()]
        value = np.mean([part[0] for part in parts])
        lower = np.mean([part[1].min(axis=0) for part in parts], axis=0)
        assert numbers(row["uplift"]) == bounded(value, lower, value + np.mean([p[2] for p in parts], axis=0), 83)
    assert ["members_left_out" in row["caveats"] for row in report["pooled"]] == [False, True, False]

    for found, (one, other) in zip(report["differences"], combinations(swarms, 2), strict=True):
        gaps = {split: results[x, one].swarm.scores - results[x, other].swarm.scores for x, split in splits.items()}
        lower, upper = (
            np.mean([end(*gap) for gap in gaps.items()], axis=0) for end in (PlainSplit.least, PlainSplit.most)
        )
        assert found["difference"] == bounded(np.mean([gap.mean() for gap in gaps.values()]), lower, upper, 83)


def test_too_many_cells_give_no_verdict_even_by_themselves(space):
    members = {"p": "aab" * 20, "q": "aba" * 20, "r": "baa" * 20}
    report = run(space, dict.fromkeys("xy", members), {f"vote-{number}": {} for number in range(13)})
    assert report["tails"] == {"cells": 250, "pooled": 19, "differences": 250}
    assert [{row["verdict"] for row in report[rows]} for rows in report["tails"]] == [{None}, {"benefit"}, {None}]
    assert "pointwise" not in report["caveats"]
    alone = space.read_raw(report["cells"][0]["artefact"])["report"]
    assert (alone["uplift"]["low"] > 0, alone["verdict"]) == (True, "no_benefit")
    assert "pointwise and give no verdict" in alone["sentence"]


def test_a_swarm_that_another_beat_is_not_kept(space, script):
    gold = list("abcd") * 45

    def erring(is_wrong):
        return lambda prompt: f"ANSWER: {'x' if is_wrong(position(prompt)) else gold[position(prompt)]}"

    weak = {f"w{n}": erring(lambda item, n=n: item % 3 == n or item >= 120) for n in range(3)}
    members = script(**weak, s=erring(lambda _: False), t=erring(lambda _: False))
    for name, some in (("weak", members[:3]), ("strong", members[3:])):
        space.write(f"{name}.yaml", json.dumps({"members": some, "faults": []}))
    space.write("study.yaml", json.dumps({"splits": [space.split(gold)], "swarms": ["weak.yaml", "strong.yaml"]}))
    said = " ".join(space.cli("study", "study.yaml", "-o", "out").out.split())
    assert '"weak" showed a pooled benefit' in said
    assert ('start from "strong" or its best single' in said, "Keep" in said) == (True, False)


def test_a_pooled_benefit_that_no_cell_shows_still_has_a_benefits_caveats(space, server):
    splits = [space.split("a" * 12, name=f"{n}.yaml", prompt=f"{n} {{}}?".format) for n in "stuvwxyz"]
    server.respond = lambda request: (
        "ANSWER: " + "ab"[int(request.prompt.split("?")[0].split()[-1]) % 3 == int(request.model)]
    )
    swarm = space.swarm(members=[f"openai/{number}" for number in range(3)], faults=[])
    space.write("study.yaml", json.dumps({"splits": splits, "swarms": [swarm]}))
    report = json.loads(space.cli("study", "study.yaml", "-o", "out", "--json").out)
    assert not any(cell["verdict"] == "benefit" or "no_control" in cell["caveats"] for cell in report["cells"])
    assert (report["pooled"][0]["verdict"], "no_control" in report["pooled"][0]["caveats"]) == ("benefit", True)
    assert "not sampled at the same cost" in report["sentence"]


def test_swarms_with_no_true_gain_rarely_show_any_benefit_in_a_study():
    """Independent swarms that are just as good as one dominant member are the hardest case."""
    studies, swarms, splits, items = 600, 4, 3, 150
    random = np.random.default_rng(1)
    false = {"cells": 0, "pooled": 0, "pointwise": 0}
    for seed in range(studies // 50):
        curves = []
        for split in range(splits):
            single = random.random((50, 1, items)) < 0.6
            gains = (random.random((50, swarms, items)) < 0.6).astype(np.int8) - single
            sums = resample({"d": gains.reshape(-1, items)}, np.arange(items), seed, stream=f"bootstrap/{split}")["d"]
            curves.append((sums.of - sums.phantoms) / sums.drawn)
        for family, tested, tail in (
            ("cells", curves, leads.shared_tail(swarms * splits)),
            ("pooled", [np.mean(curves, axis=0)], leads.shared_tail(swarms)),
            ("pointwise", curves, 250),
        ):
            lows = np.array([estimators.low(curve, tail) for curve in tested]).reshape(-1, 50, swarms)
            false[family] += (lows.round(12) > 0).any(axis=(0, 2)).sum() / studies
    assert max(false["cells"], false["pooled"]) <= 0.03
    assert false["pointwise"] > 0.1
