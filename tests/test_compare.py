import json
import re
import sys

import numpy as np
import pytest
from markdown_it import MarkdownIt
from programs import external, pair, program
from test_program_members import service  # noqa: F401
from workspace import numbers, position

import swarmbench
from swarmbench.analysis.comparison import RunScores, differences
from swarmbench.analysis.paired_costs import PairedCosts, Spending
from swarmbench.analysis.requirements import Actual, Finding
from swarmbench.measure.bootstrap import resample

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
    assert space.cli("compare", a, b, "--not-a-rerun").status == 0
    assert not any(metric.binding for metric in swarmbench.compare(a, b, not_a_rerun=True).rerun)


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


def billed(space, right, dollars, *, trials=1, items=120, seconds=lambda item: 1 + item % 10):
    """A recorded team beside one agent, which is right on half the items for a cent each."""
    arms = {"team": (right, dollars), "one": (lambda item, _: item % 2, lambda _: 0.01)}
    rows = (
        {"item": f"q{item}", "member": name, "answer": "xa"[is_right(item, trial)], "cost": cost(item), "calls": 2}
        | {"seconds": seconds(item), **({"trial": trial} if trials > 1 else {})}
        for name, (is_right, cost) in arms.items()
        for item in range(items)
        for trial in range(trials)
    )
    answers = space.write("answers.jsonl", "\n".join(map(json.dumps, rows)))
    swarm = space.swarm(protocol={"name": "recorded", "member": "team"})
    space.run(space.split("a" * items), "--answers", answers, "--swarm", swarm)
    return space.last


def test_cost_and_latency_are_paired(space):
    a = billed(space, lambda item, _: item < 60, lambda item: 0.01 * (1 + item % 3))
    b = billed(space, lambda item, _: item < 90, lambda item: 0.03 * (1 + item % 3), seconds=lambda n: 3 + n % 10)
    result = compared(space, a, b)
    cost, ratio = result["difference"]["cost"], result["ratio"]
    assert numbers(ratio["dollars"]) == {"value": 3, "low": 3, "high": 3}  # on every item, however they vary
    assert numbers(cost["seconds"]) == {"value": 2, "low": 2, "high": 2}
    assert cost["dollars"]["low"] < cost["dollars"]["value"] == 0.04 < cost["dollars"]["high"]
    assert ratio["seconds"]["value"] == pytest.approx(7.5 / 5.5)
    assert (ratio["per_right"]["value"], cost["per_right"]["value"], cost["per_right"]["unit"]) == (2, 0.04, "dollars")
    assert (ratio["calls"]["high"], ratio["best_single"]["dollars"]["high"], ratio["tokens"]) == (1, 1, None)
    assert result["b"]["cost"] == space.read(b)["report"]["cost"]
    assert compared(space, b, a)["ratio"]["per_right"]["high"] == pytest.approx(1 / ratio["per_right"]["low"])
    gates = {"ratio.dollars.high <= 1.5": 4, "b.cost.swarm.seconds.p95 <= 12": 0, "ratio.tokens.high != 7": 4}
    assert {gate: space.cli("compare", a, b, "--require", gate).status for gate in gates} == gates
    shown = space.cli("compare", a, b).out
    assert re.search(r"dollars +\$0.020 +\$0.060 +\+\$0.040 \[.*\] +3.00\n", shown)
    assert re.search(r"p95 seconds +10.00 +12.00\n", shown)


def test_a_ratio_to_nothing_is_unknown(space):
    free, paid = billed(space, lambda *_: False, lambda _: 0), billed(space, lambda *_: True, lambda _: 0.01)
    result = compared(space, free, paid)
    assert (result["ratio"]["dollars"], result["ratio"]["per_right"]) == (None, None)
    assert result["difference"]["cost"]["dollars"]["value"] == 0.01
    assert compared(space, paid, free)["ratio"]["dollars"] == {"value": 0, "low": 0, "high": 0}


@pytest.mark.parametrize("items", [30, 120])
def test_the_intervals_of_skewed_costs_hold_the_truth(items):
    """B costs 1.3 times as much, and is right on 70% of items where A is on 60%."""
    random, mean = np.random.default_rng(1), np.exp(0.5 + 0.5**2 / 2)

    def spending(size, times, rate):
        return Spending(np.tile(size * times * random.lognormal(0, 0.5, items), (4, 1)), random.random(items) < rate)

    sizes = random.lognormal(0, 1, (100, items))
    pairs = [PairedCosts(str(n), spending(size, 1, 0.6), spending(size, 1.3, 0.7)) for n, size in enumerate(sizes)]
    columns = {key: pair for each in pairs for key, pair in each.columns.items() if key[1] in ("dollars", "marks")}
    sums = resample(columns, np.arange(items), 1)
    truths = {False: (0.3 * mean, mean * (1.3 / 0.7 - 1 / 0.6)), True: (1.3, 1.3 * 0.6 / 0.7)}
    for as_ratio, (each, per_right) in truths.items():
        found = [pair.change(sums, as_ratio=as_ratio) for pair in pairs]
        assert sum(change.dollars.low <= each <= change.dollars.high for change in found) >= 90
        assert sum(change.per_right.low <= per_right <= change.per_right.high for change in found) >= 90


def test_runs_with_different_repeats_are_paired_by_item(space):
    def cost(item):
        return 0.01 * (1 + item)

    once, thrice = (billed(space, lambda item, _: item % 4 == 0, cost, trials=k, items=40) for k in (1, 3))
    result, same = compared(space, once, thrice), compared(space, once, once)
    assert (result["items"], result["units"], result["b"]["repeats"]) == (40, 40, 3)
    assert result["difference"]["swarm"] == same["difference"]["swarm"]
    assert numbers(result["ratio"]["dollars"]) == {"value": 1, "low": 1, "high": 1}
    twice = billed(space, lambda item, trial: item % 4 == 0 or trial == 1, cost, trials=2, items=40)
    assert compared(space, thrice, twice)["difference"]["swarm"]["value"] == 0.375
    assert compared(space, twice, twice)["items"] == 40


def test_a_run_that_stopped_early_is_compared_at_the_level_of_its_look(space):
    answers = {name: ["x" if i % 3 == n else gold for i, gold in enumerate(GOLD)] for n, name in enumerate("mno")}
    whole, early = voted(space, answers), voted(space, answers, "--stop-early")
    result = compared(space, whole, early, "--require", "difference.swarm.low >= -0.04")
    assert (result["items"], result["stopped"], result["a"]["stopped"]) == (100, "benefit", None)
    # Five phantoms, where a 95% interval has three.
    assert result["difference"]["swarm"] == pytest.approx({"value": 0, "low": -5 / 101, "high": 5 / 101})
    assert "without --stop-early" in result["requirements"][0]["actual"][0]["sizing"]["note"]
    assert "B stopped early, so only the items that both saw" in space.cli("compare", whole, early).out


READS = "return open('{}').read()"
EDITS = {  # the program, the file that B changes, its new text, and what `compare` can see of that
    "main file": ("return 'x'", None, "return 'a'", ["protocol"]),
    "module": ("import word; return word.WORD", "word.py", "WORD = 'a' # edited", ["files"]),
    "prompt": (READS.format("prompt.txt"), "prompt.txt", "a", ["files"]),
    "new file": (f"if os.path.exists('new.txt'): {READS.format('new.txt')}\nreturn 'x'", "new.txt", "a", ["files"]),
    "package": ("import installed; return installed.WORD", "../site-packages/installed.py", "WORD = 'a' # v2", []),
    "variable": ("return os.environ['WORD']", "$WORD", "a", []),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_improved_program_is_no_broken_rerun(space, server, monkeypatch, edit):
    body, changed, text, seen = EDITS[edit]
    for name in ("word.py", "../site-packages/installed.py"):
        space.write(name, "WORD = 'x'")
    space.write("prompt.txt", "x")
    monkeypatch.setenv("PYTHONPATH", str(space.folder.parent / "site-packages"))
    monkeypatch.setenv("WORD", "x")
    asks = "ask('m', prompt)\n"
    arguments = external(space, asks + body, "a" * 12)
    space.run(*arguments)
    if not changed:
        program(space, asks + text)
    elif changed == "$WORD":
        monkeypatch.setenv("WORD", text)
    else:
        space.write(changed, text)
    space.run(*arguments)
    ran = space.cli("compare", "run-1.json", "run-2.json", "--json", "--require", "difference.swarm.low > 0")
    assert ran.status == 0, ran.err
    assert json.loads(ran.out)["difference"]["swarm"]["value"] == 1
    assert sys.platform != "linux" or json.loads(ran.out)["plan_changes"] == seen
    assert space.cli("compare", "run-1.json", "run-2.json").status == 0


def test_a_changed_service_is_reported_and_a_changed_model_still_fails(space, server, service):  # noqa: F811
    swarm = space.swarm(members=pair(), protocol={"name": "external", "url": service.url})
    for theirs, models in ("xx", "ax", "aa"):
        service.respond = lambda _, word=theirs: (200, word.encode())
        server.play(models)
        space.run(space.split("a" * 12), "--swarm", swarm)
    ran = space.cli("compare", "run-1.json", "run-2.json")
    assert ran.status == 0
    assert re.search(r"swarm .* apart\n", ran.out)
    assert space.cli("compare", "run-2.json", "run-1.json", "--require", "difference.swarm.high >= 0").status == 4
    gate = "--require", "difference.swarm.high >= 0"
    space.cli("compare", "run-2.json", "run-3.json", *gate).fails(1, "overlap for members[m].score, members[n].score;")


def test_a_function_may_have_changed_unseen(space, script):
    right = []
    swarm = space.swarm(members=script(**dict.fromkeys("mn", lambda prompt: "xa"[position(prompt) < right[-1]])))
    for count in (0, 12):
        right.append(count)
        space.run(space.split("a" * 12), "--swarm", swarm)
    swarm, *_ = swarmbench.compare("run-1.json", "run-2.json").rerun
    assert (swarm.overlap, swarm.binding) == (False, False)


def test_a_gate_that_no_run_of_this_size_could_pass_says_so(space):
    gate = "difference.swarm.low >= -0.02"
    small, enough = (billed(space, lambda item, _: item % 3 > 0, lambda _: 1, items=size) for size in (120, 150))
    words = "on 120 items it could not have passed even with no difference at all", "roughly 150 items"
    ran = space.cli("compare", small, small, "--require", gate, "--json")
    ran.fails(4, *words)
    sizing = json.loads(ran.out)["requirements"][0]["actual"][0]["sizing"]
    assert (sizing["estimate_meets"], sizing["too_few_items"], sizing["items_needed"]) == (True, True, 150)
    assert words[0] in " ".join(space.cli("compare", small, small, "--require", gate).out.split())
    with pytest.raises(swarmbench.RequirementError, match=words[1]):
        swarmbench.compare(small, small, require=gate)
    assert space.cli("compare", enough, enough, "--require", gate).status == 0
    worse = billed(space, lambda item, _: item % 3 > 1, lambda _: 1, items=120)
    space.cli("compare", small, worse, "--require", gate, "--json").fails(4, "-0.3333, misses it too", *words)
    missed = compared(space, small, worse, "--require", "difference.swarm.low >= -0.1")
    assert missed["requirements"][0]["actual"][0]["sizing"] is None


def test_names_stay_text_in_markdown(space):
    name = "<img src=x>|`[a](b)`@me"
    a = voted(space, {name: right_on(range(200)), "n": right_on(range(100))}, "--name", name)
    (space.folder / a).rename(space.folder / "<b>.json")
    gate = "difference.members[*].score.low > 0"
    ran = space.cli("compare", "<b>.json", "<b>.json", "--markdown", "--require", gate)
    assert ran.status == 4
    html = MarkdownIt().enable("table").render(ran.out)
    assert not re.search("<(img|a|b)[ >]|@me", re.sub("<code>.*?</code>", "", html, flags=re.DOTALL))
    assert html.count("<table>") == 3
    space.cli("compare", "<b>.json", "<b>.json", "--markdown", "--json").fails(2, "choose one")


def test_fractional_marks_widen_a_difference_by_half_a_phantom(space):
    def lowest(mark):
        rows = (f"q{item},{name},{mark if item else 0}" for item in range(50) for name in ("swarm", "solo"))
        answers = space.write("scores.csv", "\n".join(["item,member,score", *rows]))
        space.run(space.split([None] * 50, "given"), "--answers", answers, "--protocol", "recorded")
        return swarmbench.compare(space.last, space.last).difference.swarm.low

    assert lowest(0.99) == pytest.approx(lowest(1) - 1 / 100)
