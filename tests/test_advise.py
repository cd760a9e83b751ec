"""Advice: its numbers, the claims that it withholds, and the swarm file that it writes."""

import dataclasses
import json
import shlex
from pathlib import Path

import numpy as np
import pytest
import yaml
from msgspec.structs import replace
from programs import external, program
from provider_server import Text
from workspace import SHARED, needs_shared, numbers, position

import swarmbench
from swarmbench.analysis.advice import advising
from swarmbench.analysis.advice.choosing import choose
from swarmbench.analysis.advice.findings import Candidate
from swarmbench.analysis.advice.halves import halve
from swarmbench.analysis.advice.search import GrowingVote, answer_slots
from swarmbench.attest.verification import verify
from swarmbench.plan.split_file import load_split, to_yaml
from swarmbench.play.calibration import part

ITEMS = 400
GOLD = ["abcd"[item % 4] for item in range(ITEMS)]


def erring(wrong, answer="x"):
    """Answers that are right, except on the items that `wrong` picks."""
    return [answer if wrong(item) else gold for item, gold in enumerate(GOLD)]


def noisy(random, answers, rate):
    return np.where(random.random(ITEMS) < rate, random.choice(list("abcd"), ITEMS), answers).tolist()


def trio(names=("ann", "bob", "cy")):
    """Each errs on a fifth of the items, and never with another, so their vote is always right."""
    return {name: erring(lambda item, turn=turn: item % 5 == turn, f"x{turn}") for turn, name in enumerate(names)}


def trio_and_bloc():
    return trio() | {f"dud{number}": erring(lambda item: item % 5 < 4) for number in range(4)}


def varied(seed):
    random = np.random.default_rng(seed)
    members = {f"m{number}": noisy(random, GOLD, 0.3 + 0.06 * number) for number in range(7)}
    return {name: np.where(random.random(ITEMS) < 0.1, "-", said).tolist() for name, said in members.items()}


def advise(space, *arguments, artefact=None):
    outcome = space.cli("advise", artefact or space.last, "--json", *arguments)
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def follow(space, command):
    return space.run(*shlex.split(command)[2:])


def held_out():
    return part(load_split(Path("split.yaml")), 0.5)[1]


def by_id(advice):
    return {member["id"]: member for member in advice["members"]}


def run_on_held_out(space, members, *arguments):
    """What `run` reports when the held-out items are all that there is."""
    split, kept = load_split(Path("split.yaml")), held_out()
    space.write("half.yaml", to_yaml(replace(split, items=[split.items[item] for item in kept])))
    rows = map(json.loads, Path(space.answers(members, "half.jsonl")).read_text().splitlines())
    space.write("half.jsonl", "\n".join(json.dumps(row) for row in rows if int(row["item"][1:]) in kept))
    return space.run("half.yaml", "--answers", "half.jsonl", *arguments)


def test_it_finds_the_trio_that_a_bloc_outvotes(space):
    assert space.vote(GOLD, trio_and_bloc())["verdict"] == "worse"
    advice = advise(space)
    panel = advice["best_panel"]
    assert (advice["action"], advice["gain"], panel["score"]["value"]) == ("use_panel", True, 1)
    assert (sorted(panel["members"]), panel["vote"]) == (["ann", "bob", "cy"], "first-agreed")
    assert (advice["choosing_items"], advice["held_out_items"], advice["ceiling"]["value"]) == (200, 200, 1)
    assert panel["uplift"]["value"] == pytest.approx(min(np.bincount(np.array(held_out()) % 5)[:3]) / 200)
    assert [(pair["member"], pair["of"], pair["same_mistakes"]["value"]) for pair in advice["near_duplicates"]] == [
        (f"dud{number}", "dud0", 1) for number in (1, 2, 3)
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("holds", ["best_panel", "cheapest_good"])
def test_a_panels_figures_are_those_that_run_gives_its_file(space, seed, holds):
    members = varied(seed)
    space.vote(GOLD, members)
    advice = advise(space, "-o", "next.yaml", *["--cheapest"] * (holds == "cheapest_good"))
    panel = advice[holds]
    others = [word for name in members if name not in panel["members"] for word in ("--baseline", name)]
    report = run_on_held_out(space, members, "--swarm", "next.yaml", *others)
    assert panel["score"] == report["swarm"]
    assert panel["cost"]["value"] == pytest.approx(swarmbench.verify(space.last).results.swarm.meter.asks.mean())
    assert advice["best_single"] == report["best_single"]
    for figure in ("uplift", "uplift_answered", "n_eff"):
        assert panel[figure] == pytest.approx(report[figure])


def test_what_a_member_adds_is_what_the_vote_loses_without_it(space):
    members = varied(0)
    space.vote(GOLD, members)
    first = by_id(advise(space))["m0"]
    everyone = run_on_held_out(space, members)
    without = run_on_held_out(space, members, "--baseline", "m0")
    assert first["adds_to_vote"]["value"] == pytest.approx(everyone["swarm"]["value"] - without["swarm"]["value"])
    right = np.array([np.array(said) == GOLD for said in members.values()])[:, held_out()]
    assert first["adds_to_ceiling"]["value"] == pytest.approx((right[0] & ~right[1:].any(axis=0)).mean())


@pytest.mark.parametrize("weights", [[1] * 7, [3, 1, 2, 2, 1, 5, 1]])
def test_the_quick_vote_agrees_with_the_real_one(space, weights):
    space.vote(GOLD, varied(1))
    half, _ = halve(verify(Path(space.last)))
    vote, order = GrowingVote(answer_slots(half), half.scores, np.array(weights)), [4, 0, 6, 2, 1, 5, 3]
    for size, row in enumerate(order, 1):
        panel = Candidate(tuple(f"m{r}" for r in order[:size]), "weighted", tuple(weights[r] for r in order[:size]))
        assert vote.scores_with([row])[0] == pytest.approx(half.outcome(panel).scores.mean())
        vote.join(row)


def test_held_out_answers_change_no_choice(space):
    def choices(members):
        space.vote(GOLD, members)
        advice = advise(space)
        picks = [[advice[role][key] for key in ("members", "vote", "weights")] for role in roles]
        return picks, advice["near_duplicates"], yaml.safe_load(Path(advice["swarm_file"]["path"]).read_text())

    roles, members = ("one_model", "best_panel", "cheapest_good"), varied(2)
    before, hidden = choices(members), np.isin(range(ITEMS), held_out())
    reversed_fortunes = {
        name: np.where(hidden, GOLD if name > "m4" else members["m6"], members[name]) for name in members
    }
    assert choices({name: said.tolist() for name, said in reversed_fortunes.items()}) == before


def test_copies_plus_noise_earn_no_gain(space):
    split, claims = space.split(GOLD), []
    for random in map(np.random.default_rng, range(20)):
        original = noisy(random, GOLD, 0.4)
        members = {"original": original} | {f"copy{number}": noisy(random, original, 0.05) for number in range(7)}
        space.cli("run", split, "--answers", space.answers(members), "-o", "copies.json", "--force")
        advice = advise(space, artefact="copies.json")
        claims.append((advice["action"], advice["best_panel"]["gain"], advice["cheapest_good"]["gain"]))
        assert len(advice["near_duplicates"]) >= 6
    assert set(claims) == {("use_one_model", False, False)}


def test_a_stronger_baseline_denies_the_gain_and_is_the_one_model(space):
    space.vote(GOLD, trio() | {"big": GOLD}, "--baseline", "big")
    advice = advise(space)
    assert (advice["action"], advice["one_model"]["members"]) == ("use_one_model", ["big"])
    assert (advice["best_panel"]["uplift"]["value"], advice["best_panel"]["doubt"]) == (0, "no_lead")
    assert "big" not in advice["best_panel"]["members"]
    assert follow(space, advice["swarm_file"]["replay"])["best_single"]["member"] == "big"
    assert advise(space, "--cheapest", artefact="run-1.json")["swarm_file"] is None


def test_a_lead_that_rests_on_blanks_is_no_gain(space):
    space.vote(GOLD, {"odd": erring(lambda item: item % 2, "-"), "even": erring(lambda item: not item % 2, "-")})
    advice = advise(space)
    assert advice["best_panel"]["uplift"]["low"] <= 0 < advice["best_panel"]["uplift"]["value"] - 0.3
    assert (advice["action"], advice["best_panel"]["doubt"]) == ("use_one_model", "missing_answers")
    assert "missing answers" in advice["sentence"]


def test_a_lead_no_better_than_a_constant_is_no_gain(space):
    space.vote("a" * ITEMS, {name: ["a" if len(a) == 1 else a for a in said] for name, said in trio().items()})
    advice = advise(space)
    assert (advice["gain"], advice["best_panel"]["doubt"]) == (False, "no_better_than_constant")
    assert (advice["action"], advice["swarm_file"]) == ("use_one_model", None)
    assert "Even so, it is not shown to beat the best constant" in advice["sentence"]


def test_a_cheap_panel_is_claimed_only_if_the_best_one_is(space, monkeypatch):
    space.vote(GOLD, trio_and_bloc())
    outvoted = Candidate(tuple(trio_and_bloc()), "plurality")
    monkeypatch.setattr(advising, "choose", lambda half: dataclasses.replace(choose(half), best_panel=outvoted))
    advice = advise(space)
    assert advice["cheapest_good"]["uplift"]["low"] > 0
    assert (advice["action"], advice["cheapest_good"]["doubt"]) == ("use_one_model", "best_panel_unproven")


def test_a_swarm_that_did_better_than_any_vote_is_kept(space, script):
    def debater(said):
        def reply(prompt):
            is_second_round = prompt.count("my view") > 0
            return f"In my view:\nANSWER: {(GOLD if is_second_round else said)[position(prompt)]}"

        return reply

    members = script(**{name: debater(said) for name, said in trio(("ann", "bob")).items()})
    space.run(space.split(GOLD[:100]), "--swarm", space.swarm(members=members, protocol="debate", faults=[]))
    advice = advise(space)
    assert (advice["action"], advice["gain"]) == ("keep_swarm", False)
    assert "was not shown to beat the swarm, so it is not advised" in " ".join(
        space.cli("advise", space.last).out.split()
    )


def test_a_recorded_swarm_is_retested_and_no_vote_speaks_for_it(space):
    space.vote(GOLD, trio() | {"swarm": GOLD}, "--protocol", "recorded")
    advice = advise(space)
    assert (advice["action"], advice["best_panel"], advice["swarm_file"]) == ("retest_swarm", None, None)
    assert "the same prompts and tools" in advice["sentence"]
    assert [member["adds_to_vote"] for member in advice["members"]] == [None] * 3
    space.run("--reuse", space.last, "--protocol", "plurality")
    assert advise(space)["action"] == "use_panel"


def test_a_swarm_or_panel_that_its_control_matches_is_neither_kept_nor_proposed(space, server):
    """Each model errs only the first time that it meets an item, so a vote of its samples is always right."""
    seen = set()

    def respond(request):
        call = request.model, position(request.prompt)
        answer = GOLD[call[1]] if call in seen else trio()[call[0]][call[1]]
        seen.add(call)
        return f"ANSWER: {answer}"

    server.respond = respond
    members = [{"id": name, "model": f"openai/{name}", "temperature": 1} for name in trio()]
    report = space.run(space.split(GOLD[:150]), "--swarm", space.swarm(members=members, faults=[]), "--control")
    assert (report["verdict"], report["control"]["score"]["value"]) == ("benefit", 1)
    advice = advise(space)
    assert advice["best_panel"]["uplift"]["low"] > 0
    assert (advice["action"], advice["best_panel"]["doubt"]) == ("use_one_model", "no_better_than_control")
    assert "The run's control" in advice["sentence"]
    assert advice["swarm_file"] is advise(space, "--cheapest")["swarm_file"] is None


def test_nor_is_one_that_the_learnt_prior_matches(space):
    space.vote(GOLD, trio())
    verified = verify(Path(space.last))
    results = dataclasses.replace(verified.results, prior_scores=np.ones(ITEMS))
    report = replace(verified.artefact.report, caveats=["no_better_than_prior"])
    artefact = dataclasses.replace(verified.artefact, report=report)
    advice = advising.advise(dataclasses.replace(verified, artefact=artefact, results=results))
    assert (advice.action, advice.best_panel.doubt) == ("use_one_model", "no_better_than_prior")
    assert not advising.is_worth_a_file(advice.best_panel)


def test_given_scores_hold_no_vote(space):
    scores = {"ann": lambda item: item % 4 > 0, "bob": lambda item: item % 2, "swarm": lambda item: item % 2}
    rows = [f"q{item},{name},{int(score(item))}" for name, score in scores.items() for item in range(ITEMS)]
    answers = space.write("scores.csv", "\n".join(["item,member,score", *rows]))
    space.run(space.split([None] * ITEMS, "given"), "--answers", answers, "--protocol", "recorded")
    advice = advise(space)
    assert (advice["one_model"]["members"], advice["best_panel"], advice["swarm_file"]) == (["ann"], None, None)
    assert by_id(advice)["bob"]["adds_to_ceiling"]["value"] == 0
    assert "The scores were given, so no panel was tried" in space.cli("advise", space.last).out


def test_contains_scoring_has_a_graded_ceiling(space):
    members = {"ann": ["red"] * 80, "bob": ["green, blue"] * 80}
    space.vote([["red", "green", "blue", "pink"]] * 80, members, scoring="contains")
    advice = advise(space)
    assert (advice["one_model"]["members"], advice["ceiling"]["value"], advice["gain"]) == (["bob"], 0.5, False)
    assert by_id(advice)["bob"]["adds_to_ceiling"]["value"] == 0.25


def test_confidences_allow_an_evidence_vote(space):
    members = {
        name: [(answer, 0.9 if answer == gold else 0.2) for answer, gold in zip(said, GOLD, strict=True)]
        for name, said in trio(("ann", "bob")).items()
    }
    space.vote(GOLD, members)
    advice = advise(space)
    assert advice["best_panel"]["vote"] == "evidence"
    assert follow(space, advice["swarm_file"]["replay"])["swarm"]["value"] == 1


def test_items_that_the_swarm_learnt_on_are_never_held_out(space):
    space.vote(GOLD, varied(0), protocol={"name": "weighted", "calibration": 0.7})
    advice = advise(space)
    assert (advice["choosing_items"], advice["held_out_items"]) == (280, 120)


@pytest.mark.parametrize(("items", "cluster"), [(1, None), (59, None), (ITEMS, lambda item: f"c{item % 20}")])
def test_too_few_units_get_no_advice(space, items, cluster):
    answers = space.answers({name: said[:items] for name, said in trio().items()})
    space.run(space.split(GOLD[:items], cluster=cluster), "--answers", answers)
    space.cli("advise", space.last).fails(2, "too few items", "larger split")
    assert not list(space.folder.glob("*advised*"))


def test_advice_on_a_rerun_repeats_its_caveats(space):
    space.vote(GOLD, trio_and_bloc())
    assert "exploratory" in follow(space, advise(space)["swarm_file"]["replay"])["caveats"]
    assert "picked on the held-out items too" in advise(space)["sentence"]


def hosted_trio(space, server, **prices):
    answers = trio() | {"dear": GOLD}
    server.respond = lambda request: Text(
        f"ANSWER: {answers[request.model][position(request.prompt)]}", input_tokens=10, output_tokens=10
    )
    members = [{"id": name, "model": f"openai/{name}", "system": "Be brief."} for name in answers]
    for entry in (entry for entry in members if entry["id"] in prices):
        entry["price"] = {"input": prices[entry["id"]], "output": 0}
    space.run(space.split(GOLD[:100]), "--swarm", space.swarm(members=members, prompt="Say: {prompt}"))


def test_the_cheapest_good_panel_is_cheapest_in_dollars_and_runs_live(space, server):
    hosted_trio(space, server, ann=1, bob=1, cy=1, dear=100)
    advice = advise(space, "--cheapest")
    cheapest = advice["cheapest_good"]
    assert (advice["cost_unit"], cheapest["vote"], cheapest["score"]["value"]) == ("dollars", "first-agreed", 1)
    assert 2e-5 < cheapest["cost"]["value"] < 3e-5
    server.requests.clear()
    replayed = follow(space, advice["swarm_file"]["replay"])
    assert not server.requests
    live = follow(space, advice["swarm_file"]["confirm"].replace("NEW_SPLIT", "split.yaml"))
    assert (live["swarm"], live["best_single"]["member"], len(server.requests)) == (replayed["swarm"], "dear", 400)
    assert all(request.prompt.startswith("Say: ") for request in server.requests)


def test_one_unknown_price_means_tokens(space, server):
    hosted_trio(space, server, ann=1, bob=1, cy=1)
    advice = advise(space)
    assert (advice["cost_unit"], advice["cheapest_good"]["members"]) == ("tokens", ["dear"])
    assert numbers(advice["cheapest_good"]["cost"]) == {"value": 20, "low": 20, "high": 20}


def scripted_trio(space, script, **settings):
    functions = {name: lambda prompt, said=said: f"ANSWER: {said[position(prompt)]}" for name, said in trio().items()}
    space.run(space.split(GOLD[:100]), "--swarm", space.swarm(members=script(**functions), **settings))


def test_a_debate_is_advised_on_from_its_solo_answers(space, script):
    scripted_trio(space, script, protocol="debate")
    advice = advise(space)
    assert "solo answers" in advice["notes"][0]
    assert "runs the code python/scripted:ann" in advice["swarm_file"]["a_live_run"]
    assert follow(space, advice["swarm_file"]["replay"])["swarm"]["value"] == 1
    assert space.run("split.yaml", "--swarm", advice["swarm_file"]["path"])["swarm"]["value"] == 1


@pytest.mark.parametrize("signed_again", [False, True])
def test_a_strangers_code_runs_only_once_it_is_uncommented(space, script, monkeypatch, tmp_path, signed_again):
    scripted_trio(space, script, prompt="Now:\n{prompt}")
    monkeypatch.setenv("SWARMBENCH_HOME", str(tmp_path / "someone-else"))
    if signed_again:
        space.run("--reuse", space.last)
    written = advise(space, "-o", "next.yaml")["swarm_file"]
    script.prompts.clear()
    assert written["settings_withheld"]
    assert follow(space, written["replay"])["swarm"]["value"] == 1
    space.cli("run", "split.yaml", "--swarm", "next.yaml").fails(2, "has no model")
    assert not script.prompts
    space.write("next.yaml", Path("next.yaml").read_text().replace("# model", "model").replace("# prompt", "prompt"))
    assert space.run("split.yaml", "--swarm", "next.yaml")["swarm"]["value"] == 1


def test_a_strangers_address_is_shown_and_not_used(space, server, monkeypatch, tmp_path):
    hosted_trio(space, server, ann=0)
    monkeypatch.setenv("SWARMBENCH_HOME", str(tmp_path / "someone-else"))
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9")
    written = advise(space, "-o", "next.yaml")["swarm_file"]
    assert written["a_live_run"][0].startswith(f"sends prompts to {server.env['OPENAI_BASE_URL']}")
    assert all(entry.keys() <= {"id", "weight"} for entry in yaml.safe_load(Path("next.yaml").read_text())["members"])
    assert follow(space, written["replay"])["swarm"]["value"] == 1


def test_odd_names_stay_names(space):
    names, rival = ("a: b # c", "null", "*x, {y} \\ é🙂"), "python/os:getcwd $(x) 'y'"
    space.vote(GOLD, trio(names) | {rival: GOLD}, "--baseline", rival)
    written = advise(space, "-o", "my swarm.yaml")["swarm_file"]
    assert Path("my swarm.yaml").read_text().isascii()
    assert {member["id"] for member in follow(space, written["replay"])["members"]} == {*names, rival}


def test_no_file_is_replaced_unasked(space):
    space.vote(GOLD, trio())
    space.write("run-1-advised.yaml", "mine")
    assert [advise(space)["swarm_file"]["path"] for _ in range(2)] == ["run-1-advised-2.yaml"] * 2
    space.cli("advise", space.last, "-o", "run-1-advised.yaml").fails(2, "exists", "--force")
    space.cli("advise", space.last, "-o", space.last, "--force").fails(2, "the artefact itself")
    space.cli("advise", space.last, "-o", ".").fails(2, "folder")
    assert Path("run-1-advised.yaml").read_text() == "mine"
    advise(space, "-o", "run-1-advised.yaml", "--force")
    assert "protocol:" in Path("run-1-advised.yaml").read_text()


def test_an_edited_artefact_gets_no_advice(space):
    space.vote(GOLD, trio())
    space.cli("advise", space.sign_again(lambda document: document["report"]["swarm"].update(low=0.5))).fails(1)


def test_the_terminal_fits_80_columns_and_ends_with_the_advice_and_its_commands(space, monkeypatch):
    space.vote(GOLD, {f"a-laboratory/a-model-with-a-long-name-{name}": said for name, said in trio_and_bloc().items()})
    monkeypatch.setenv("COLUMNS", "80")
    shown = space.cli("advise", space.last).out
    assert all(len(line) <= 80 for line in shown.splitlines() if "swarmbench run" not in line)
    assert f"{advise(space)['sentence']} Wrote the best panel" in " ".join(shown.split())
    assert shown.count("swarmbench run") == 2


def test_a_panel_that_is_not_advised_is_a_footnote(space):
    space.vote(GOLD, trio(("ann", "bob")) | {"big": GOLD}, "--baseline", "big")
    shown = " ".join(space.cli("advise", space.last).out.split())
    before, after = shown.split(advise(space)["sentence"])
    assert "advised.yaml" not in before
    assert "has no proven gain, so it is not advised. It is in run-1-advised.yaml" in after
    assert "swarmbench run" not in shown
    assert "not to use this panel" in Path("run-1-advised.yaml").read_text()


def test_it_ends_by_saying_that_the_cheapest_choice_needs_no_file(space):
    space.vote(GOLD, trio() | {"big": GOLD})
    shown = " ".join(space.cli("advise", space.last, "--cheapest").out.split())
    assert shown.endswith('No swarm file was written, as the cheapest good choice is one model: "big".')


@pytest.mark.parametrize("solo", [False, True])
def test_no_solo_vote_speaks_for_a_program(space, server, solo):
    server.respond = lambda request: trio()[request.model][position(request.prompt)]
    members = [{"id": name, "model": f"openai/{name}"} for name in trio()]
    alone = {"solo": program(space, 'return ask("any", prompt)', "one", entry_point=True)} if solo else {}
    space.run(*external(space, 'return ask("ann", prompt)', GOLD[:150], entry_point=True, members=members, **alone))
    advice = advise(space)
    assert (advice["action"], advice["best_panel"], advice["swarm_file"]) == ("use_one_model", None, None)
    assert ("through the solo program" in advice["sentence"]) == solo
    assert "plurality vote of all members" not in space.cli("advise", space.last).out


@needs_shared
def test_on_mmlu_pro_a_few_members_beat_the_best_one(space):
    space.cli("import", SHARED / "mmlu_pro" / "gold.csv", "-o", "d", "--scoring", "text")
    space.cli("run", "d", "--answers", SHARED / "mmlu_pro" / "answers.csv", "-o", "mmlu.json")
    advice = advise(space, artefact="mmlu.json")
    assert (advice["action"], advice["best_single"]["member"]) == ("use_panel", "gemini-1.5-pro-002")
    assert advice["best_panel"]["uplift"] == pytest.approx({"value": 0.018, "low": 0.011, "high": 0.026}, abs=5e-4)
