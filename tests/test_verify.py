import base64
import json
import stat
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey
from workspace import ROOT

import swarmbench
from swarmbench import canonical, reading
from swarmbench.attest import keys
from swarmbench.measure.methods import METHODS

AGENTS = """
    def first(prompt): return "ANSWER: a", 0.9
    def second(prompt): return "ANSWER: b" if "1" in prompt else "ANSWER: a", 0.6
"""


@pytest.fixture
def signed(space):
    space.write("agents.py", AGENTS)
    space.run(space.split("abab"), "-m", "python/agents:first", "-m", "python/agents:second")
    return space


def setting(path, value):
    def edit(document):
        *parents, last = path
        for step in parents:
            document = document[step]
        document[last] = value

    return edit


def with_fresh_split_digest(edit):
    def edit_and_freeze(document):
        edit(document)
        del document["split"]["digest"]
        document["plan"]["split"] = document["split"]["digest"] = canonical.digest(document["split"])

    return edit_and_freeze


change_gold = setting(["split", "items", 3, "answer"], "a")


def remove_item(document):
    document["split"]["items"].pop()


FORGERIES = {
    "a number": (setting(["report", "uplift", "low"], 0.01), "report.uplift.low"),
    "a member's score": (setting(["report", "members", 0, "score", "value"], 0.1), "report.members[0].score.value"),
    "a slope": (setting(["report", "faults", 1, "slope", "high"], 9), "report.faults[1].slope.high"),
    "the verdict": (setting(["report", "verdict"], "benefit"), "report.verdict"),
    "the sentence": (setting(["report", "sentence"], "It is smarter."), "report.sentence"),
    "a caveat": (setting(["report", "caveats"], []), "report.caveats"),
    "an added claim": (setting(["report", "note"], "emergent"), "note"),
    "a reply": (setting(["evidence", "sheets", 0, "text", 0], "ANSWER: b"), "reads as `b`"),
    "an answer": (setting(["evidence", "sheets", 0, "answer", 1], "b"), "recorded as `b`"),
    "a reply removed": (setting(["evidence", "sheets", 0, "text"], None), "reads as no answer"),
    "gold": (change_gold, "not the frozen one"),
    "gold and digest": (with_fresh_split_digest(change_gold), "report.swarm"),
    "an item removed": (remove_item, "not the frozen one"),
    "an item removed, and digest": (with_fresh_split_digest(remove_item), "one reply for each item"),
    "evidence missing": (lambda document: document["evidence"]["sheets"].pop(), "is missing"),
    "evidence unused": (
        lambda document: document["evidence"]["sheets"].extend(document["evidence"]["sheets"]),
        "unused",
    ),
    "the protocol": (setting(["plan", "protocol", "name"], "unanimous"), "report."),
    "the name": (setting(["plan", "name"], "swarm intelligence"), "claim"),
    "reader zero": (setting(["evidence", "reader"], 0), "format"),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forgery_signed_by_a_trusted_key_fails(signed, forgery):
    edit, words = FORGERIES[forgery]
    signed.cli("verify", signed.sign_again(edit)).fails(1, words)


def test_signing_again_without_a_change_passes(signed):
    assert signed.cli("verify", signed.sign_again(lambda _: None)).status == 0


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (setting(["report", "items"], 5), "`report` block was changed"),
        (setting(["plan", "seed"], 2**60), "`plan` block was changed"),
        (setting(["split", "name"], "\ud800"), "`split` block was changed"),
        (setting(["evidence", "sheets"], []), "`evidence` block was changed"),
        (setting(["signatures", 0, "sig"], base64.b64encode(bytes(64)).decode()), "signature is not valid"),
        (setting(["signatures", 0, "keyid"], "SHA256:someone-else"), "keyid"),
        (setting(["signatures"], []), "envelope"),
        (setting(["payloadType"], "text/plain"), "payloadType"),
        (setting(["notes"], {}), "notes"),
        (setting(["report", "swarm", "value"], float("nan")), "NaN"),
        (lambda document: document.pop("plan"), "`plan` block is missing"),
    ],
)
def test_a_change_after_signing_fails(signed, edit, words):
    document = signed.read_raw()
    edit(document)
    signed.cli("verify", signed.write("edited.json", json.dumps(document))).fails(1, words)


def test_duplicate_keys_fail(signed):
    text = json.dumps(signed.read_raw()).replace('{"report": {', '{"report": {"verdict": "benefit", ')
    signed.cli("verify", signed.write("edited.json", text)).fails(1, "duplicate key `verdict`")


@pytest.mark.parametrize(
    "key",
    [
        "01" + "00" * 31,
        "00" * 32,
        "ee" + "ff" * 30 + "7f",
        "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
    ],
)
def test_a_key_of_small_order_fails(signed, key):
    document = signed.read_raw()
    statement = json.loads(base64.b64decode(document["payload"]))
    statement["predicate"]["publicKey"] = base64.b64encode(bytes.fromhex(key)).decode()
    document["payload"] = base64.b64encode(json.dumps(statement).encode()).decode()
    document["signatures"][0]["sig"] = base64.b64encode(b"\x01" + bytes(63)).decode()
    signed.cli("verify", signed.write("edited.json", json.dumps(document))).fails(1, "small order")


def test_reformatting_changes_nothing(signed):
    text = json.dumps(signed.read_raw(), indent=7, sort_keys=True).replace("\n", "\r\n").replace(": 1.0,", ": 1,")
    text = text.replace('"seed": 1,', '"seed": 1.0,')
    assert signed.cli("verify", signed.write("edited.json", "\ufeff" + text)).status == 0


@pytest.mark.parametrize("text", ["", "[]", '{"name": 1}', '{"report": {'])
def test_what_is_no_artefact_is_bad_input(space, text):
    space.cli("verify", space.write("file.json", text)).fails(2, "file.json", "artefact")


def test_a_newer_method_asks_for_an_upgrade(signed):
    signed.cli("verify", signed.sign_again(setting(["plan", "method"], 99))).fails(2, "upgrade")


@pytest.fixture
def next_reader(monkeypatch):
    """As a later release will have it: one that takes every `a` for a `b`."""
    first = reading.READERS[2]
    monkeypatch.setitem(reading.READERS, 3, first._replace(revision=3, read=lambda *reply: first.read(*reply) and "b"))


def test_an_artefact_is_checked_by_its_own_reader_and_todays_differences_are_counted(signed, request):
    request.getfixturevalue("next_reader")
    verified = signed.cli("verify", signed.last)
    assert verified.status == 0
    assert "reads 7 of them otherwise" in verified.out


@pytest.mark.parametrize("claimed", [1, 2, 3, 4])
@pytest.mark.parametrize("source", ["format 1", "format 2"])
def test_rewritten_answers_fail_whatever_reader_they_claim(signed, request, source, claimed):
    if source == "format 1":
        signed.last = ROOT / "artefacts/all-six.json"
    request.getfixturevalue("next_reader")

    def rewrite(document):
        evidence = document["evidence"]
        evidence["sheets"][0]["answer"][0] = "z"
        for holder in [evidence] if source == "format 2" else evidence["sheets"]:
            holder["reader"] = claimed

    verified = signed.cli("verify", signed.sign_again(rewrite))
    if source == "format 2" and claimed == 4:
        verified.fails(2, "upgrade")
    else:
        verified.fails(1, "reader" if source == "format 1" and claimed > 1 else "reads as")


def test_a_replay_keeps_its_method_and_reader_and_any_other_plan_takes_the_newest(signed, monkeypatch, request):
    original, report = signed.last, signed.read()["report"]
    request.getfixturevalue("next_reader")
    monkeypatch.setitem(METHODS, 3, lambda *given: msgspec.structs.replace(METHODS[2](*given), sentence="Anew."))

    assert signed.run("--reuse", original) == report
    assert (signed.read()["plan"]["method"], signed.read()["evidence"]["reader"]) == (2, 2)

    anew = signed.run("split.yaml", "-m", "python/agents:first", "-m", "python/agents:second", "--reuse", original)
    assert (anew["sentence"], anew["caveats"]) == ("Anew.", ["no_better_than_constant", "few_units"])
    assert signed.read()["evidence"]["sheets"][0]["answer"] == ["b"] * 4
    assert "exploratory" in signed.run("--reuse", original, "--protocol", "majority")["caveats"]
    assert signed.read()["plan"]["method"] == 3


def test_trust_comes_only_from_the_user(signed, monkeypatch, tmp_path):
    public = signed.write("keys/signer.pub", signed.cli("keys", "show").out)
    monkeypatch.setenv("SWARMBENCH_HOME", str(tmp_path / "stranger"))
    stranger = signed.cli("verify", signed.last)
    assert stranger.status == 3
    assert "fabricates" in stranger.out
    with pytest.raises(swarmbench.UnknownSignerError):
        swarmbench.verify(signed.last)
    assert [signed.cli("verify", signed.last, "--trust", given).status for given in (public, "keys")] == [0, 0]
    signed.cli("keys", "trust", public)
    assert signed.cli("verify", signed.last).status == 0


def test_the_first_run_makes_a_private_key_and_says_so(space):
    arguments = "run", space.split("a"), "--answers", space.answers({"m": "a", "n": "a"})
    assert ["private signing key" in space.cli(*arguments).err for _ in range(2)] == [True, False]
    assert stat.S_IMODE(keys.own_key_path().stat().st_mode) == 0o600
    space.cli("keys", "new").fails(2, "never replaced")


def test_ci_passes_its_key_in_the_environment(space, monkeypatch):
    public = space.cli("keys", "new", "-o", "ci.pem").out
    monkeypatch.setenv("SWARMBENCH_SIGNING_KEY", Path("ci.pem").read_text())
    space.vote("a", {"m": "a", "n": "a"})
    assert space.read()["signatures"][0]["keyid"] in public
    assert not keys.own_key_path().exists()
    monkeypatch.setenv("SWARMBENCH_SIGNING_KEY", "")
    space.cli("run").fails(2, "SWARMBENCH_SIGNING_KEY")


def test_securesystemslib_accepts_the_envelope(signed):
    document = signed.read_raw()
    public = load_pem_public_key(signed.cli("keys", "show").out.encode())
    key = SSlibKey.from_crypto(public, keyid=document["signatures"][0]["keyid"])
    assert list(Envelope.from_dict(document).verify([key], threshold=1)) == [key.keyid]


def test_the_documented_check_needs_no_swarmbench_code():
    script = (ROOT / "docs/artefact.md").read_text().split("```python\n")[1].split("```")[0]
    checked = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert "import swarmbench" not in script
    assert checked.stdout.startswith('On "everyday"')


def test_verify_imports_no_member_and_no_network_code(signed):
    signed.write("agents.py", "raise SystemExit('imported')")
    script = (
        "import sys, pathlib, swarmbench.attest.verification as v\n"
        "v.verify(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script, signed.last], capture_output=True, text=True, check=True)
    assert not {"agents", "aiohttp", "torch"} & set(loaded.stdout.split())


@pytest.mark.parametrize("arguments", [["--help"], ["run", "split.yaml", "--answers", "answers.jsonl"], ["verify"]])
def test_scipy_is_not_imported_until_it_is_needed(space, arguments):
    space.vote("abab", {"m": "abaa", "n": "abbb", "o": "bbab"})
    command = [sys.executable, "-X", "importtime", "-m", "swarmbench", *arguments]
    done = subprocess.run(
        [*command, space.last] if arguments == ["verify"] else command, capture_output=True, text=True
    )
    assert done.returncode == 0
    assert "typer" in done.stderr
    assert "scipy" not in done.stderr


def test_a_gate_cannot_lean_on_the_tolerance(space):
    space.vote("ab", {"m": "ab", "n": "ab"})
    nudged = space.sign_again(setting(["report", "uplift", "value"], 1e-10))
    assert space.cli("verify", nudged, "--require", "uplift.value > 0").status == 4
