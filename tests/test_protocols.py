"""Talking protocols, with scripted members. These are tests of mechanism, not measurements."""

import json
import random
import re
from collections import Counter

import pytest
from provider_server import Text
from workspace import position, trace, values

GOLD = list("abc") * 40
TALKING = ["debate", "judge", "hypotheses", "pool", "handoff"]
INCIDENTS = ["ransomware", "insider", "beacon", "maintenance"]
PHRASES = ["host-7", "03:14", "T1486", "shadow copies", "isolate"]


def wrong_on(residue):
    return lambda prompt: f"ANSWER: {'x' if position(prompt) % 4 == residue else GOLD[position(prompt)]}"


def conformist(alone):
    def member(prompt):
        heard = re.findall(r"ANSWER: ([a-z])\b", prompt)
        return f"ANSWER: {Counter(heard).most_common(1)[0][0]}" if heard else alone(prompt)

    return member


def run(space, split, **settings):
    return space.run(split, "--swarm", space.swarm(**settings))


def routes(**trails):
    return [{"id": name, "approach": f"via {name}", "trail": trail} for name, trail in trails.items()]


def by_route(**replies):
    return lambda prompt: next((reply for name, reply in replies.items() if f"via {name}" in prompt), ("none", 0.1))


def crash_in_a_pool(space, script):
    members = script(a=lambda _: ("found", 0.99), b=lambda _: ("found", 0.91), c=lambda _: ("also", 0.86))
    pool = {"name": "pool", "routes": routes(one=0.5, two=0.5, three=0.5), "threshold": 0.8}
    report = run(
        space, space.split(["found"]), members=members, protocol=pool, faults=[{"kind": "drop", "targets": "a"}]
    )
    return report["faults"][0]["levels"][1]


def trails_in_a_pool(space, script):
    walker = by_route(low=("poor", 0.31), high=("best", 0.82), medium=("fair", 0.62))
    pool = {"name": "pool", "routes": routes(low=0.1, medium=0.4, high=0.9), "threshold": 0.8}
    return values(
        run(space, space.split(["best"]), members=script(a=walker, b=walker, c=walker), protocol=pool)["measures"]
    )


def relay(space, script, stateless):
    members = script(
        collector=lambda _: "transfer_to_analyst: host-7 at 03:14",
        analyst=lambda _: "**transfer_to_reporter** T1486, shadow copies gone; isolate it",
        reporter=lambda prompt: "Report: " + ", ".join(phrase for phrase in PHRASES if phrase in prompt),
    )
    split = space.split([PHRASES], "contains")
    return run(space, split, members=members, protocol={"name": "handoff", "stateless": stateless})


def test_a_crash_fails_only_its_own_route(space, script):
    level = crash_in_a_pool(space, script)
    assert [values(level["measures"])[name] for name in ("routes_failed", "routes_done", "converged")] == [1, 2, 1]
    claims = trace(space.read(), "claims", "drop 1")[0]
    assert [(claim["status"], claim.get("confidence"), claim.get("converged")) for claim in claims] == [
        ("failed", None, None),
        ("done", 0.91, True),
        ("done", 0.86, None),
    ]


def test_the_strongest_trail_is_claimed_first(space, script):
    measures = trails_in_a_pool(space, script)
    assert [claim["route"] for claim in trace(space.read(), "claims")[0]] == ["high", "medium", "low"]
    assert (measures["steps_to_converge"], measures["steps_to_converge_fifo"]) == (1, 3)


def test_a_handoff_carries_its_payloads(space, script):
    assert relay(space, script, stateless=False)["swarm"]["value"] == 1
    assert trace(space.read(), "handoffs")[0] == [
        {"active": "collector", "transfer_to": "analyst", "payload": "host-7 at 03:14"},
        {"active": "analyst", "transfer_to": "reporter", "payload": "T1486, shadow copies gone; isolate it"},
        {"active": "reporter"},
    ]


def test_the_four_mechanisms_give_their_reference_averages(space, script):
    crash, trails = crash_in_a_pool(space, script), trails_in_a_pool(space, script)
    signals = {"m": [("alpha", 0.31)], "n": [("beta", 0.33)], "o": [("beta", 0.34)], "p": [("gamma", 0.45)]}
    evidence = values(space.vote(["beta"], signals, "--protocol", "evidence")["measures"])
    stateful, stateless = (relay(space, script, stateless)["swarm"]["value"] for stateless in (False, True))
    swarm = [crash["score"]["value"], evidence["winning_evidence"], 1 / trails["steps_to_converge"], stateful]
    single = [
        crash["single_score"]["value"],
        evidence["strongest_signal"],
        1 / trails["steps_to_converge_fifo"],
        stateless,
    ]
    assert (swarm, single) == ([1, 0.67, 1, 1], [0, 0.45, 1 / 3, 0])
    assert (round(sum(swarm) / 4, 4), round(sum(single) / 4, 4)) == (0.9175, 0.1958)


def test_success_reinforces_a_trail_and_later_routes_see_earlier_findings(space, script):
    walker = by_route(bad=("x", 0.4), good=("a", 0.9))
    pool = {"name": "pool", "routes": routes(bad=0.6, good=0.1), "threshold": 0.8, "workers": 1}
    report = run(space, space.split("a" * 20), members=script(a=walker, b=walker), protocol=pool)
    assert report["calibration"] == {"items": 4, "learnt": {"bad": 0.6, "good": 1.1}}
    assert (report["items"], report["cost"]["swarm"]["calls"]["value"]) == (16, 1)
    assert any("- bad: x (0.40)" in prompt for _, prompt in script.prompts)


@pytest.mark.parametrize(
    ("line", "confidence"),
    [
        ("CONFIDENCE: 0.8", 0.8),
        ("**Confidence:** 90%", 0.9),
        ("Confidence: 1/10", 0.1),
        ("CONFIDENCE: 0,9", 0.9),
        ("CONFIDENCE: 95", 0.95),
        ("", 0.5),
    ],
)
def test_a_pool_reads_a_stated_confidence(space, script, line, confidence):
    members = script(a=lambda _: f"{line}\nANSWER: a", b=lambda _: "ANSWER: a")
    run(space, space.split("a"), members=members, protocol="pool")
    assert trace(space.read(), "claims")[0][0]["confidence"] == confidence


def test_hops_are_bounded_and_a_dead_target_passes_to_the_next(space, script):
    members = script(a=lambda _: "transfer_to_b", b=lambda _: "transfer_to_a", c=lambda _: "ANSWER: a")
    protocol, faults = {"name": "handoff", "max_hops": 3}, [{"kind": "drop", "targets": "b"}]
    report = run(space, space.split("a"), members=members, protocol=protocol, faults=faults)
    assert values(report["measures"]) == {"transfers": 3, "botched_calls": 0, "hops_ran_out": 1}
    assert [level["score"]["value"] for level in report["faults"][0]["levels"]] == [0, 1]
    assert [hop["active"] for hop in trace(space.read(), "handoffs", "drop 1")[0]] == ["a", "c"]


def test_copying_the_majority_destroys_independence(space, script):
    def with_hard_items(residue):
        return lambda prompt: "ANSWER: x" if position(prompt) % 12 == 3 else wrong_on(residue)(prompt)

    members = script(**{f"m{residue}": conformist(with_hard_items(residue)) for residue in range(3)})
    report = run(space, space.split(GOLD), members=members, protocol="debate")
    assert report["n_eff_alone"]["low"] > 2
    assert (report["n_eff"], report["n_eff"]["value"]) == (report["n_eff_ballots"], 1)
    assert "n_eff 1.00 [1.00, " in report["sentence"]
    assert report["cost"]["swarm"]["calls"]["value"] == 6
    assert [fault["kind"] for fault in report["faults"]] == ["drop"]


def test_a_fault_that_strikes_late_leaves_earlier_rounds_alone(space, script):
    members = script(**{name: conformist(lambda _: "ANSWER: a") for name in "mno"})
    faults = [{"kind": "collude", "counts": [2], "round": round} for round in (1, 3)]
    early, late = run(
        space, space.split("a"), members=members, protocol={"name": "debate", "rounds": 3}, faults=faults
    )["faults"]
    assert early["levels"][1]["score"]["value"] == late["levels"][1]["score"]["value"] == 0
    assert len(script.prompts) == 9 + 2  # only the early fault changes what the healthy member reads


@pytest.mark.parametrize("reasoning", ["<think>secret</think>", "<thinking>secret</thinking>", "[THINK]secret[/THINK]"])
def test_private_reasoning_is_not_quoted(space, script, reasoning):
    members = script(m=lambda _: f"{reasoning}ANSWER: a", n=lambda _: "ANSWER: a")
    run(space, space.split("a"), members=members, protocol="debate")
    assert not any("secret" in prompt for _, prompt in script.prompts)


def test_a_strong_judge_over_weak_proposers_shows_no_benefit(space, script):
    members = script(weak=lambda _: "ANSWER: a", weaker=lambda _: "ANSWER: x", chief=wrong_on(0))
    report = run(space, space.split(GOLD), members=members, protocol={"name": "judge", "layers": 1})
    assert (report["best_single"]["member"], report["uplift"]["value"], report["verdict"]) == ("chief", 0, "no_benefit")
    assert (report["cost"]["swarm"]["calls"]["value"], report["n_eff_ballots"]["value"]) == (5, 1)


def test_a_judge_who_must_pick_can_give_no_other_answer_and_may_judge_recordings(space, script):
    swarm = space.swarm(
        members=script(chief=lambda _: "a"), protocol={"name": "judge", "judge": "chief", "mode": "pick"}
    )
    report = space.run(space.split("aa"), "--swarm", swarm, "--answers", space.answers({"m": "ax", "n": "yz"}))
    assert (report["swarm"]["value"], report["outcomes"]["no_answer"]["value"]) == (0.5, 0.5)


def incident_split(space, count):
    meta = {"entities": ["host-1", "bob"], "techniques": ["T1", "T2"], "hypotheses": ["beacon", "ransomware"]}
    return space.split(["beacon"] * count, "choice", choices=lambda _: INCIDENTS, meta=lambda _: meta)


def advocate(**cases):
    def member(prompt):
        hypothesis = re.search(r"hypothesis: (\w+)", prompt)
        return cases.get(hypothesis[1], "FOR: none") if hypothesis else "ANSWER: A"

    return member


def test_hypotheses_are_ranked_on_coverage_contradictions_and_a_prior(space, script):
    member = advocate(beacon="FOR: host-1 shows T1\n- **FOR:** T2", ransomware="FOR: bob\nAGAINST: no files changed")
    report = run(space, incident_split(space, 10), members=script(m=member, n=member), protocol="hypotheses")
    ranking = trace(space.read(), "ranking")[0]
    first, second = 0.45 * 0.75 + 0.35 + 0.2 * 3 / 6, 0.45 * 0.25 + 0.35 * 0.5 + 0.2 * 1 / 6
    assert [case["score"] for case in ranking["hypotheses"]] == pytest.approx([first, second, 0, 0])
    assert (ranking["confidence"], report["swarm"]["value"]) == (0.95, 1)
    assert report["calibration"] == {"items": 2, "learnt": {"T1+T2: beacon": 2}}
    completeness = [values(report["measures"])[f"structural_completeness{arm}"] for arm in ("", "_single", "_gain")]
    assert completeness == [1, 0.5, 0.5]


def test_no_evidence_is_no_answer_whatever_the_prior(space, script):
    report = run(space, incident_split(space, 10), members=script(m=advocate(), n=advocate()), protocol="hypotheses")
    assert report["outcomes"]["no_answer"]["value"] == 1


def test_each_advocate_has_its_own_token_cap_and_a_cut_line_is_no_evidence(space, server):
    server.respond = lambda request: Text("FOR: T1\nFOR: T2", truncated=True) if request.max_tokens == 64 else "A"
    members = ["openai/m", "openai/n"]
    run(space, incident_split(space, 1), members=members, protocol={"name": "hypotheses", "max_tokens": 64}, faults=[])
    assert Counter(request.max_tokens for request in server.requests) == {8192: 2, 64: 4}
    assert trace(space.read(), "ranking")[0]["hypotheses"][0]["for"] == ["T1"]


def test_learnt_weights_follow_the_strong_member_and_no_seed_moves_the_held_out_share(space):
    gold = GOLD * 2
    members = {"strong": gold, "weak": ["x"] * 160 + gold[160:], "twin": ["x"] * 160 + gold[160:]}
    first, second = (
        space.vote(gold, members, "--seed", seed, protocol={"name": "weighted", "calibration": 0.25}) for seed in (1, 2)
    )
    assert (first["swarm"]["value"], first["items"], first["calibration"]) == (1, 180, second["calibration"])
    assert "180 items, after 60 more for calibration" in first["sentence"]


def test_calibration_takes_whole_clusters(space):
    split = space.split(GOLD, cluster=lambda position: str(position // 7))
    swarm = space.swarm(protocol={"name": "weighted", "calibration": 0.2})
    report = space.run(split, "--answers", space.answers({"m": GOLD, "n": GOLD}), "--swarm", swarm)
    assert report["calibration"]["items"] in (21, 22)
    assert report["units"] in (14, 15)


def test_a_gate_gives_simple_items_to_one_member(space, script):
    members = script(solo=lambda _: "ANSWER: b", m=lambda _: "ANSWER: a", n=lambda _: "ANSWER: a")
    entities = [["x"], ["x", "x", "y"], ["x", "y", "z"], ["x", "y", "z", "w"]]
    split = space.split("bbaa", meta=lambda position: {"entities": entities[position]})
    report = run(space, split, members=members, protocol="debate", gate="solo", faults=[])
    assert (report["swarm"]["value"], report["cost"]["swarm"]["calls"]["value"]) == (1, 3.5)
    assert (values(report["measures"])["gated"], values(report["measures"])["estimated_calls_saved"]) == (0.5, 2.5)
    assert len(script.prompts) == 12 + 6


def test_the_matched_control_gets_as_many_calls_as_the_swarm(space, script):
    chance = random.Random(1)

    def sampled(prompt):
        return GOLD[position(prompt)] if chance.random() < 0.7 else f"x{chance.random()}"

    report = run(space, space.split(GOLD), members=script(**dict.fromkeys("mnopq", sampled)), control=True)
    assert report["control"]["cost"]["calls"]["value"] == 5
    assert report["control"]["difference"]["value"] == pytest.approx(
        report["swarm"]["value"] - report["control"]["score"]["value"]
    )
    assert (report["verdict"], report["caveats"]) == ("benefit", ["no_better_than_control"])
    assert len(script.prompts) == 2 * 5 * len(GOLD)


def test_the_control_needs_only_one_member_that_can_be_sampled(space, script, server):
    split, recorded = space.split("a"), space.answers({"m": "a", "n": "a"})
    space.cli("run", split, "--answers", recorded, "--control").fails(2, "recorded")
    greedy = [{"model": f"openai/{name}", "temperature": 0} for name in "op"]
    space.cli("run", split, "--swarm", space.swarm(members=greedy), "--control").fails(2, "deterministic")
    swarm = space.swarm(members=script(live=lambda _: "ANSWER: b"))
    assert space.run(split, "--answers", recorded, "--swarm", swarm, "--control")["control"]["member"] == "live"


def test_a_budget_ends_a_debate_with_the_ballots_so_far(space, server):
    server.respond = lambda request: Text("ANSWER: x" if "debating" in request.prompt else "ANSWER: a", 0, 10)
    members = [{"model": f"openai/{name}", "max_tokens": 10, "price": {"input": 0, "output": 1e6}} for name in "mno"]
    report = run(space, space.split("a"), members=members, protocol="debate", budget={"dollars": 45}, faults=[])
    assert (report["swarm"]["value"], len(server.requests), values(report["measures"])["budget_exhausted"]) == (1, 4, 1)


def talkative(request):
    chance = random.Random(request.model + request.prompt)
    if "hand it over" in request.prompt and chance.random() < 0.5:
        return f"transfer_to_openai/{chance.choice('mno')} over to you"
    return f"FOR: T1 {chance.random()}\nANSWER: {chance.choice('ABCD')}"


@pytest.mark.parametrize("protocol", TALKING)
def test_every_protocol_runs_on_its_defaults_within_its_forecast_and_replays(space, server, protocol):
    server.respond = talkative
    arguments = incident_split(space, 10), "-m", "openai/m", "-m", "openai/n", "-m", "openai/o", "--protocol", protocol
    forecast = json.loads(space.cli("run", *arguments, "--dry-run", "--json").out)["calls"]
    report = space.run(*arguments)
    calls = len(server.requests)
    assert calls == forecast if protocol in ("debate", "judge", "hypotheses") else calls <= forecast
    assert space.run("--reuse", space.last, "--offline") == report
    assert len(server.requests) == calls
    assert "Result" in space.cli("run", "--reuse", space.last, "--details").out


@pytest.mark.parametrize("protocol", TALKING)
def test_gold_never_reaches_a_prompt_under_any_fault_that_ignores_it(space, server, protocol):
    server.respond, asked = talkative, []
    settings = {"name": protocol} | ({"calibration": 0} if protocol in ("pool", "hypotheses") else {})
    for gold in "AB":
        server.requests.clear()
        split = space.split(gold * 6, "choice", choices=lambda _: INCIDENTS)
        run(space, split, members=["openai/m", "openai/n", "openai/o"], protocol=settings, faults=["drop", "garble"])
        asked.append(sorted((request.model, request.prompt) for request in server.requests))
    assert asked[0] == asked[1]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda evidence: evidence["sheets"][0]["text"].__setitem__(0, "Surely.\nANSWER: a"), "other questions"),
        (lambda evidence: evidence["traces"][0]["entries"][0].__setitem__(1, "0" * 64), "traces[0]"),
        (lambda evidence: evidence["sheets"].pop(), "is missing"),
    ],
)
def test_a_forged_conversation_fails(space, script, edit, words):
    run(space, space.split("a"), members=script(m=lambda _: "ANSWER: a", n=lambda _: "ANSWER: a"), protocol="debate")
    space.cli("verify", space.sign_again(lambda document: edit(document["evidence"]))).fails(1, words)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"protocol": {"name": "judge", "judge": "nobody"}}, "not in the swarm"),
        ({"protocol": {"name": "debate", "round": 3}}, "did you mean `rounds`"),
        ({"protocol": {"name": "debate", "prompt": "{question}"}}, "{replies}"),
        ({"protocol": "debate", "faults": [{"kind": "drop", "round": 3}]}, "ends with round 2"),
        ({"faults": ["partition"]}, "`debate` only"),
        ({"gate": "openai/m"}, "entities"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_any_call(space, settings, words):
    swarm = space.swarm(members=["openai/m", "openai/n"], **settings)
    space.cli("run", space.split("a"), "--swarm", swarm).fails(2, "swarm.yaml:1", words)


def test_recorded_members_cannot_debate(space):
    answers = space.answers({"m": "a", "n": "a"})
    space.cli("run", space.split("a"), "--answers", answers, "--protocol", "debate").fails(2, "recorded")


def test_a_gain_that_is_only_the_learnt_prior_is_flagged(space, script):
    def guess(prompt):
        return "FOR: it could be" if "hypothesis:" in prompt else "ANSWER: A"

    split = space.split(
        list("ABCD") * 50, "choice", choices=lambda _: INCIDENTS, meta=lambda n: {"techniques": [f"T{n % 4}"]}
    )
    report = run(space, split, members=script(m=guess, n=guess), protocol="hypotheses", faults=[])
    assert (report["verdict"], report["prior_alone"]["value"]) == ("benefit", 1)
    assert report["caveats"] == ["no_control", "no_better_than_prior", "arms_may_differ"]


@pytest.mark.parametrize(
    ("protocol", "coached"),
    [
        ("debate", False),
        ({"name": "judge", "mode": "pick"}, False),
        ("handoff", False),
        ("pool", True),
        ({"name": "handoff", "roles": {"m": "thinks hard"}}, True),
        ({"name": "debate", "prompt": "Think step by step. {replies} {question}"}, True),
    ],
)
def test_advice_that_only_the_swarm_gets_is_a_caveat(space, script, protocol, coached):
    report = run(space, space.split("a"), members=script(m=lambda _: "a", n=lambda _: "a"), protocol=protocol)
    assert ("arms_may_differ" in report["caveats"]) == coached


def test_quoting_under_contains_is_a_caveat(space, script):
    members = script(m=lambda _: "red", echo=lambda prompt: prompt)
    report = run(space, space.split([["red"]], "contains"), members=members, protocol="judge")
    assert "quoted_phrases" in report["caveats"]


def test_missing_ballots_do_not_pass_for_independence(space, script):
    def clone(residue):
        return lambda prompt: "" if "debating" in prompt and position(prompt) % 5 == residue else wrong_on(0)(prompt)

    report = run(space, space.split(GOLD), members=script(m=clone(0), n=clone(1), o=clone(2)), protocol="debate")
    assert (report["n_eff"]["value"], values(report["measures"])["ballots_missing"]) == (1, 0.2)


def test_colluders_in_a_pool_are_sure_and_a_late_fault_misses_a_member_alone(space, script):
    members = script(**dict.fromkeys("mn", lambda _: "CONFIDENCE: 0.95\nANSWER: a"))
    faults = [{"kind": "collude", "counts": [1]}, {"kind": "drop", "counts": [2], "round": 2}]
    collude, late = run(space, space.split("a"), members=members, protocol="pool", faults=faults)["faults"]
    assert collude["levels"][1]["score"]["value"] == 0
    assert late["slope"]["value"] == late["single_slope"]["value"] == 0


def test_a_stated_confidence_is_not_taken_for_the_answer(space, script):
    members = script(**dict.fromkeys("mn", lambda _: "So the total is 42.\nCONFIDENCE: 0.9"))
    assert run(space, space.split(["42"], "number"), members=members, protocol="pool")["swarm"]["value"] == 1


@pytest.mark.parametrize(
    ("reply", "supporting", "against"),
    [
        ("**FOR:**\n- one\n\n2. two\n### Against:\n* three\nIn short:\n- four", ["one", "two"], ["three"]),
        ("FOR: None found.\nAGAINST: No contradicting evidence.", [], []),
        ("FOR: none\nAGAINST: No evidence of encryption was seen", [], ["No evidence of encryption was seen"]),
    ],
)
def test_evidence_is_read_as_models_write_it(space, script, reply, supporting, against):
    member = advocate(**dict.fromkeys(INCIDENTS, reply))
    run(space, incident_split(space, 1), members=script(m=member, n=member), protocol="hypotheses")
    case = trace(space.read(), "ranking")[0]["hypotheses"][0]
    assert (case["for"], case["against"]) == (supporting, against)


@pytest.mark.parametrize(
    ("reply", "hops"),
    [
        ("I will call transfer_to_b: over to you", [["active", "transfer_to", "payload"], ["active"]]),
        ("I could use:\n- transfer_to_b\nBut I know.\nANSWER: a", [["active"]]),
        ("transfer_to_nobody", [["active", "botched_call"]]),
    ],
)
def test_calls_are_read_as_models_write_them(space, script, reply, hops):
    run(space, space.split("a"), members=script(a=lambda _: reply, b=lambda _: "a"), protocol="handoff")
    assert list(map(list, trace(space.read(), "handoffs")[0])) == hops


def test_one_large_cluster_does_not_empty_the_calibration(space):
    swarm, answers = (
        space.swarm(protocol={"name": "weighted", "calibration": 0.2}),
        space.answers({"m": GOLD, "n": GOLD}),
    )
    report = space.run(space.split(GOLD, cluster=lambda n: str(max(n, 60))), "--answers", answers, "--swarm", swarm)
    assert report["calibration"]["items"] == 24
