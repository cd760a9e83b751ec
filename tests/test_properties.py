"""What must hold of every run. The seed is fixed in conftest.py."""

import copy
import hashlib
import json
from pathlib import Path

import pytest
import rfc8785
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import swarmbench
from swarmbench import canonical
from swarmbench.attest.envelope import BLOCKS
from swarmbench.plan.document import MisfitError
from swarmbench.plan.split import Item, Split
from swarmbench.plan.split_file import to_yaml
from swarmbench.reading import LETTERED, read

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
in_one_folder = settings(suppress_health_check=list(HealthCheck))

ORDERLESS_VOTES = ["plurality", "weighted", "majority", "unanimous", "evidence"]
TALKING = ["debate", "judge", "hypotheses", "pool", "handoff"]
GOLD = {"choice": "AB", "number": "12", "text": "ab", "exact": "ab", "contains": [["a", "b"], "a"]}

odd_text = st.text(max_size=8) | st.sampled_from(
    ["\x1b[2J", "</script>", "=1+1", "{question}", "\u202e", '"\\', "<think>"]
)
confidences = st.sampled_from([0.0, 0.1, 0.2, 0.3, 1.0])


def places(node):
    """Every container in a JSON value, with each of its keys."""
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@pytest.fixture
def document(space, script):
    members = script(m=lambda _: ("é\u2028\U0001f600\nANSWER: a", 1e-7), n=lambda _: "ANSWER: b")
    space.run(space.split("ab"), "--swarm", space.swarm(members=members, protocol="debate"))
    return space.read_raw()


@pytest.mark.parametrize("block", BLOCKS)
@in_one_folder
@given(st.data())
def test_any_change_to_a_block_fails(space, document, block, data):
    changed = copy.deepcopy(document)
    container, key = data.draw(st.sampled_from(list(places(changed[block]))))
    old = container.pop(key)
    if data.draw(st.booleans()):
        values = st.none() | st.booleans() | st.floats(-9, 9) | st.integers(-9, 9) | odd_text | st.just([old])
        new = data.draw(values.filter(lambda value: rfc8785.dumps(value) != rfc8785.dumps(old)))
        (container.insert if isinstance(container, list) else container.__setitem__)(key, new)
    Path("changed.json").write_text(json.dumps(changed))
    space.cli("verify", "changed.json").fails(1, f"`{block}` block was changed")


@in_one_folder
@given(
    st.randoms(use_true_random=True), st.sampled_from([None, 0, 3, "\t"]), st.booleans(), st.booleans(), st.booleans()
)
def test_any_reformatting_passes(space, document, random, indent, escaped, from_windows, canonical_numbers):
    content = rfc8785.dumps(document) if canonical_numbers else json.dumps(document)
    shuffled = json.loads(content, object_pairs_hook=lambda pairs: dict(random.sample(pairs, len(pairs))))
    text = json.dumps(shuffled, indent=indent, ensure_ascii=escaped)
    Path("reformatted.json").write_bytes(("\ufeff" + text.replace("\n", "\r\n") if from_windows else text).encode())
    assert space.cli("verify", "reformatted.json").status == 0


WORDS = st.sampled_from(["Oslo", "no", "Wait", "U.S.", "Inc.", "a*b", "C++", "東京", "Straße", "3.10", "x_1", "$5"])
WRAPPERS = ["{}", "'{}'", '"{}"', "' {} '", "${}$", "\\text{{{}}}", "({})", "[{}]", "{}.", "“{}”"]
PHRASES = st.builds(str.format, st.sampled_from(WRAPPERS), st.lists(WORDS, min_size=1, max_size=3).map(" ".join))
TERMS = st.sampled_from(["x", "-4", "\\pi", "10{,}000", "\\$6", "5!", "\\text{4:30 p.m.}", "48^\\circ"])
FORMS = ["\\frac{{{}}}{{{}}}", "({}, {}]", "\\{{{}, {}\\}}", "{} + {}", "\\left\\{{ {} = {} \\right."]
VALUES = st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | odd_text
CHOICES = ["The answer is D", "No, wait", "B or C", "I don't know", "1.10"]
USUAL_GOLD = {
    "choice": st.sampled_from([*"ABe", "(C)", *CHOICES]),
    "multi-choice": st.lists(st.sampled_from("ABCDE"), min_size=1).map(", ".join) | st.sampled_from(CHOICES),
    "number": st.integers().map("{:,}".format) | st.fractions().map(str) | st.sampled_from(["$18.50", "5%", "১৮"]),
    "math": st.recursive(
        TERMS, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=4
    ),
    "text": PHRASES,
    "exact": PHRASES,
    "contains": PHRASES,
    "json": st.builds(
        json.dumps,
        st.recursive(
            VALUES, lambda inner: st.lists(inner) | st.dictionaries(odd_text | st.just("answer"), inner), max_leaves=6
        ),
        indent=st.sampled_from([None, 2]),
    ),
}


@pytest.mark.parametrize("scoring", USUAL_GOLD)
@settings(max_examples=150)
@given(st.data())
def test_an_answer_identical_to_its_gold_is_right(scoring, data):
    """Only an odd gold answer may be refused instead."""
    is_odd = data.draw(st.booleans())
    answer = data.draw(
        st.lists(odd_text | USUAL_GOLD[scoring], max_size=3).map("".join) if is_odd else USUAL_GOLD[scoring]
    )
    choices = CHOICES if scoring in LETTERED else None
    split = Split("quiz", "written", scoring, [Item(id="q", answer=answer, choices=choices)])
    try:
        (gold,) = split.gold()
        split.check_gold_is_readable()
    except MisfitError:
        if is_odd:
            return
        raise
    for reply in (answer, f"ANSWER: {answer}"):
        found = read(reply, scoring, choices)
        assert gold in " ".join(found.split()) if scoring == "contains" else found == gold


def run(space, *arguments):
    Path("out.json").unlink(missing_ok=True)
    return space.cli("run", *arguments, "-o", "out.json", "--json")


@pytest.mark.parametrize("vote", ORDERLESS_VOTES)
@settings(in_one_folder, max_examples=6)
@given(st.data())
def test_member_order_changes_no_vote(space, vote, data):
    ids = list("mnopq"[: data.draw(st.integers(2, 5))])
    ballots = st.lists(st.tuples(st.sampled_from("abc-"), confidences), min_size=4, max_size=4)
    answers = {name: [("a", 1.0), *data.draw(ballots)] for name in ids}
    weights = {name: data.draw(st.sampled_from([0.1, 0.2, 0.3, 1])) for name in ids}
    reports = []
    for order in (ids, data.draw(st.permutations(ids).filter(lambda order: order != ids))):
        swarm = space.swarm(protocol=vote, members=[{"id": name, "weight": weights[name]} for name in order])
        recorded = space.answers({name: answers[name] for name in order})
        report = json.loads(run(space, space.split("aabca"), "--answers", recorded, "--swarm", swarm).out)
        assert [member["id"] for member in report["members"]] == order
        reports.append(report | {"members": sorted(report["members"], key=lambda member: member["id"])})
    assert reports[0] == reports[1]


@st.composite
def splits(draw):
    scoring = draw(st.sampled_from(list(GOLD)))
    items = [
        Item(
            id=f"{number}:{draw(odd_text)}",
            prompt=f"Which?{draw(odd_text)}",
            choices=["one", "two", f"three{draw(odd_text)}"] if scoring == "choice" else None,
            answer=draw(st.sampled_from(GOLD[scoring])),
            topic=draw(st.none() | odd_text),
            cluster=draw(st.sampled_from([None, "x", "y"])),
            meta={"entities": draw(st.lists(odd_text, max_size=3))},
        )
        for number in range(draw(st.integers(1, 6)))
    ]
    return Split("quiz", "written", scoring, items)


@st.composite
def speakers(draw, scoring):
    answers = [f"ANSWER: {answer}" for answer in {"choice": "ABC", "number": "123"}.get(scoring, "abc")]
    texts = st.sampled_from([*answers, "", "FOR: it fits\nAGAINST: no", "transfer_to_m notes"]) | odd_text
    replies = draw(st.lists(st.tuples(texts, confidences), max_size=3))
    replies.append((draw(st.sampled_from(answers)), 0.5))
    return lambda prompt: replies[sum(prompt.encode()) % len(replies)]


@st.composite
def swarms(draw, name, members):
    protocol = {"name": name}
    if name in ("weighted", "hypotheses", "pool"):
        protocol["calibration"] = draw(st.sampled_from([0, 0.5, 0.9]))
    faults = [{"kind": kind} for kind in ("drop", "garble", "collude")]
    if name == "debate":
        protocol["rounds"] = draw(st.integers(2, 3))
        faults += [{"kind": "partition"}, {"kind": "drop", "delivery": "some"}]
    reach = {"counts": [0, 1, len(members)], "targets": draw(st.sampled_from(["random", "strongest"]))}
    budget = draw(st.sampled_from([None, None, {"dollars": 1}, {"tokens": 1}, {"tokens": 600}]))
    if budget and name != "evidence":  # only a hosted member counts tokens, and it gives no confidence
        price = {"input": 2_000, "output": 2_000}
        members = [{"id": m["id"], "model": f"openai/{m['id']}", "max_tokens": 50, "price": price} for m in members]
    return {
        "members": members,
        "protocol": protocol,
        "faults": [fault | reach for fault in draw(st.lists(st.sampled_from(faults), max_size=2))],
        "budget": None if name == "evidence" else budget,
        "gate": draw(st.sampled_from([None, {"member": "m", "at_least": {"entities": 2}}])),
    }


@pytest.mark.parametrize("protocol", [*ORDERLESS_VOTES, "first-agreed", *TALKING])
@settings(in_one_folder, max_examples=8)
@given(st.data())
def test_every_run_verifies_and_can_be_written_up(space, server, script, protocol, data):
    split = data.draw(splits())
    Path("split.yaml").write_text(to_yaml(split))
    functions = {name: data.draw(speakers(split.scoring)) for name in "mnop"[: data.draw(st.integers(2, 4))]}
    server.respond = lambda request: functions[request.model](request.prompt)[0]
    members = script(**functions)
    ran = run(space, "split.yaml", "--swarm", space.swarm(**data.draw(swarms(protocol, members))))
    if ran.status:
        ran.fails(2, "no member answered any item")
        return
    assert swarmbench.verify("out.json").artefact.report.sentence == json.loads(ran.out)["sentence"]
    for ending in ("html", "md", "csv"):
        assert space.cli("report", "out.json", "-o", f"report.{ending}").status == 0


@given(st.lists(st.none() | st.floats(0, 1e22) | st.floats(0, 100).map(lambda seconds: round(seconds, 3))))
def test_a_column_of_numbers_has_the_digest_of_its_rfc_8785_form(numbers):
    assert canonical.hex_digest(numbers) == hashlib.sha256(rfc8785.dumps(numbers)).hexdigest()
