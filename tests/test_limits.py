"""Past a limit, a command stops with one line and status 2, in little memory and time."""

import os
import resource
from pathlib import Path

import msgspec
import pytest
from workspace import ROOT

from swarmbench import canonical
from swarmbench.attest import json_file
from swarmbench.attest.formats import check_room
from swarmbench.errors import LimitError
from swarmbench.plan import limits, yaml_tree
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Item, Split
from swarmbench.protocols import PROTOCOLS
from swarmbench.protocols.faults import FaultSpec

MEMORY_BYTES = 2 * 10**9
CPU_SECONDS = 30


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def refusal(space, *arguments):
    with space.start(*arguments, preexec_fn=cap, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}) as process:
        out, err = process.communicate()
    assert (process.returncode, out, err.count("\n")) == (2, "", 1), err
    return err


@pytest.fixture
def debated(space, script):
    members = script(m=lambda _: "ANSWER: a", n=lambda _: "ANSWER: b")
    space.run(space.split("ab"), "--swarm", space.swarm(members=members, protocol="debate"))
    return space


def grown(members=2, items=2, levels=0, protocol="plurality", member=(), item=(), scoring="text", **plan):
    """An edit that enlarges the plan and the split, and leaves the evidence small."""

    def edit(document):
        first = document["plan"]["members"][0] | dict(member)
        split = {"name": "quiz", "origin": "written", "scoring": scoring}
        split["items"] = [{"id": f"q{number}", "answer": "a", **dict(item)} for number in range(items)]
        document["split"] = split | {"digest": canonical.digest(split)}
        document["plan"] |= {
            "split": document["split"]["digest"],
            "members": [first | {"id": f"m{number}"} for number in range(members)],
            "protocol": {"name": protocol} if isinstance(protocol, str) else protocol,
            "faults": [msgspec.to_builtins(FaultSpec("drop", [1]).resolve(members))] * levels,
            **plan,
        }

    return edit


FREE = {"input": 0, "output": 0}
TOO_MUCH_TEXT = "the text to write and search is over the limit"
DEMANDS = {
    "301 members are over the limit of 300": grown(members=301),
    "61 rounds are over the limit of 60": grown(protocol={"name": "debate", "rounds": 61}),
    "251 fault levels are over the limit of 250": grown(levels=251),
    "21 tiers in one price": grown(member={"price": FREE | {"tiers": [FREE | {"above": 1}] * 21}}),
    "101 phrases in one answer": grown(scoring="contains", item={"answer": ["a"] * 101}),
    "10,001 characters read from": grown(protocol="hypotheses", item={"meta": {"entities": "x" * 9_999}}),
    "1,080,000,000 pairs": grown(members=300, items=12_000),
    "251,000,000 ballots": grown(members=100, items=10_000, levels=250),
    "12,120,000 turns": grown(items=1_000, levels=100, protocol={"name": "debate", "rounds": 60}),
    "54,000,000 deliveries": grown(members=300, items=300, levels=1, protocol="debate"),
    "20,002,000 meta lookups": grown(items=1_000, protocol={"name": "hypotheses", "clues": ["a"] * 20_000}),
}
TEXTS = {
    "a protocol's places": grown(
        item={"prompt": "x" * 100_000}, protocol={"name": "debate", "prompt": "{replies}" + "{question}" * 20_000}
    ),
    "a member's places": grown(item={"prompt": "x" * 100_000}, member={"prompt": "{prompt}" * 20_000}, control=True),
    "a long template": grown(items=10_000, protocol={"name": "debate", "prompt": "{replies}{question}" + "x" * 10**6}),
}


@pytest.mark.parametrize("words", DEMANDS)
def test_a_signed_plan_cannot_demand_too_much(debated, words):
    assert f"edited.json: {words}" in refusal(debated, "verify", debated.sign_again(DEMANDS[words]))


@pytest.mark.parametrize("case", TEXTS)
def test_templates_cannot_multiply_text(debated, case):
    assert TOO_MUCH_TEXT in refusal(debated, "verify", debated.sign_again(TEXTS[case]))


def test_the_best_constant_cannot_multiply_text(debated):
    def edit(document):
        grown(items=10_000, scoring="contains")(document)
        split = document["split"]
        del split["digest"]
        split["items"][0]["answer"] = "x" * 10**6
        document["plan"]["split"] = split["digest"] = canonical.digest(split)

    assert TOO_MUCH_TEXT in refusal(debated, "verify", debated.sign_again(edit))


def test_quoting_cannot_multiply_a_reply(debated):
    def edit(document):
        document["plan"]["protocol"]["prompt"] += "{replies}" * 20_000
        document["evidence"]["sheets"][1]["text"][0] = "x" * 500_000 + "\nANSWER: b"

    assert TOO_MUCH_TEXT in refusal(debated, "verify", debated.sign_again(edit))


@pytest.mark.parametrize("command", ["report -o page.html", "advise", "compare edited.json", "run --reuse"])
def test_every_reader_of_artefacts_has_the_limits(debated, command):
    assert "301 members" in refusal(debated, *command.split(), debated.sign_again(grown(members=301)))


def test_run_refuses_before_any_call(space, script):
    members = script(m=str, n=str)
    swarm = space.swarm(members=members, protocol={"name": "debate", "rounds": 61})
    space.cli("run", space.split("ab"), "--swarm", swarm).fails(2, "61 rounds are over the limit of 60")
    assert script.prompts == []


def test_run_writes_nothing_that_verify_would_refuse(space, script, monkeypatch):
    monkeypatch.setattr(json_file, "BYTES", json_file.BYTES._replace(most=1_000))
    for members in (
        ["--answers", space.answers({"m": "a", "n": "a"})],
        ["--swarm", space.swarm(members=script(m=str, n=str))],
    ):
        space.cli("run", space.split("a"), *members, "-o", "out.json").fails(2, "limit of 1,000")
    assert (Path("out.json").exists(), script.prompts) == (False, [])


@pytest.mark.parametrize("command", ["verify", "freeze", "run"])
def test_a_huge_file_is_refused_unparsed(space, command):
    os.truncate(space.write("huge.yaml", ""), 10**10)
    assert "huge.yaml: is larger than the limit of 1,000 MB" in refusal(space, command, "huge.yaml")


def test_an_endless_file_is_refused(space):
    assert "larger than the limit of 1,000 MB" in refusal(space, "verify", "/dev/zero")


@pytest.mark.parametrize(
    ("opening", "closing", "times", "words"),
    [
        ("[", "]", 64, "nested over the limit of 64"),
        ('{"a":', "", 10**6, "nested over the limit of 64"),
        ("[],", "", 10**7, "10,000,001 JSON lists and objects are over the limit"),
        (",", "", 10**8 + 1, "100,000,001 JSON values are over the limit"),
    ],
)
def test_bulky_json_is_refused_unparsed(space, opening, closing, times, words):
    Path("bulky.json").write_text(f"[{opening * times}{closing * times}]")
    assert words in refusal(space, "verify", "bulky.json")
    Path("bulky.json").unlink()


def test_brackets_in_strings_do_not_count():
    json_file.check_bulk(msgspec.json.encode(["\\", '"' + "[" * 100, '\\"{' * 100, ""]))
    with pytest.raises(LimitError):
        json_file.check_bulk(b'["\\\\", ' + b"[" * 100)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[" * 33 + "]" * 33, "nested more than 32 deep"),
        ("[" * 10**6, "nest"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 50}]\n" for n in range(9)), "aliases make"),
    ],
    ids=["nesting", "endless nesting", "aliases"],
)
def test_bulky_yaml_is_refused(space, text, words):
    assert words in refusal(space, "freeze", space.write("bulky.yaml", text))


def test_yaml_containers_are_counted(space, monkeypatch):
    monkeypatch.setattr(yaml_tree, "MAX_CONTAINERS", 3)
    space.cli("freeze", space.write("bulky.yaml", "a: [[], []]")).fails(2, "lists and mappings are over the limit of 3")


@pytest.mark.parametrize(
    ("members", "items", "name", "settings"),
    [
        (33, 100_000, "plurality", {}),
        (9, 100_000, "weighted", {}),
        (50, 14_000, "plurality", {}),
        (200, 14_000, "plurality", {}),
        (200, 1_000, "judge", {}),
        (10, 5_000, "debate", {"rounds": 5}),
        (10, 14_000, "handoff", {}),
        (10, 14_000, "pool", {}),
    ],
)
def test_real_use_is_within_the_limits(debated, members, items, name, settings):
    document = debated.read()
    grown(members)(document)
    protocol = PROTOCOLS[name](**settings).resolve([f"m{number}" for number in range(members)])
    kinds = ["drop"] if protocol.talks else ["drop", "garble", "collude"]
    faults = [FaultSpec(kind).resolve(members) for kind in kinds]
    plan = msgspec.structs.replace(msgspec.convert(document["plan"], Plan), protocol=protocol, faults=faults)
    item = Item(id="q", prompt="x" * 300, choices=["y" * 40] * 4, answer="A")
    split = Split("quiz", "written", "choice", [item] * items)
    limits.check(plan, split)
    check_room(plan, split, [])


def test_long_replies_earn_a_debate_its_allowance(space, script, monkeypatch):
    monkeypatch.setattr(limits, "FREE_CHARACTERS", 2_000_000)
    members = script(**{name: lambda _: "Hmm. " * 2_000 + "\nANSWER: a" for name in "abcdefghij"})
    swarm = space.swarm(members=members, protocol={"name": "debate", "rounds": 5})
    assert space.run(space.split("ab"), "--swarm", swarm)["swarm"]["value"] == 0.5


def test_no_length_of_reply_takes_a_run_past_the_limit_on_text(space, script, monkeypatch):
    monkeypatch.setattr(limits, "FREE_CHARACTERS", 30_000_000)
    members = script(m=lambda _: "Hmm. " * 4_000 + "\nANSWER: a", n=lambda _: "ANSWER: b")
    protocol = {"name": "debate", "prompt": "{question}" + "{replies}" * 1_000}
    space.run(space.split("abababab"), "--swarm", space.swarm(members=members, protocol=protocol, faults=[]))
    document = space.read_raw()
    assert document["evidence"]["chunks"].pop()["replies"] == 0  # the padding that pays for it
    space.cli("verify", space.sign(document)).fails(2, TOO_MUCH_TEXT)


def test_running_out_of_memory_is_one_line_and_status_2(space):
    space.vote("ab" * 20_000, {f"m{number}": "ab" * 20_000 for number in range(8)})
    outcomes = set()
    for megabytes in range(100, 900, 35):

        def small(most=megabytes * 10**6):
            resource.setrlimit(resource.RLIMIT_AS, (most, most))

        with space.start("verify", space.last, preexec_fn=small) as process:
            _, err = process.communicate()
        outcomes.add((process.returncode, err.count("\n"), "not enough memory" in err))
        if not process.returncode:
            break
    assert outcomes == {(2, 1, True), (0, 0, False)}


def test_the_manual_states_each_limit():
    manual = (ROOT / "docs/limits.md").read_text()
    for limit in (*vars(limits).values(), *vars(json_file).values()):
        if isinstance(limit, limits.Limit):
            assert f"| {limit.what} | {limit.most:,} |" in manual
