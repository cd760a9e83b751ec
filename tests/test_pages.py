"""What `report` writes, read as files. test_pages_browser.py opens the page."""

import csv
import hashlib
import html
import re
import shlex

import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st
from programs import external, program
from workspace import member

from swarmbench import draws
from swarmbench.analysis import breakdowns, items
from swarmbench.analysis.correlations import correlate
from swarmbench.attest import keys
from swarmbench.attest.verification import verify
from swarmbench.measure.bootstrap import RESAMPLES, TAIL, _count_draws
from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import estimate, percent, plain, points
from swarmbench.present.markdown import literal
from swarmbench.present.pages.charts import shortened

VOTERS = {"m": "aabbx-", "n": "abbaa-", "o": "xbxab-"}
GOLD = "abbbab"


def written(space, ending, artefact=None):
    done = space.cli("report", artefact or space.last, "-o", f"out.{ending}")
    assert done.status == 0, done.err
    return (space.folder / f"out.{ending}").read_text()


def readable(page):
    return " ".join(html.unescape(re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", page)).split())


def shown(interval, style):
    return estimate(Interval(*(interval[end] for end in ("value", "low", "high"))), style)


def verified(space):
    return verify(space.folder / space.last)


@pytest.mark.parametrize("ending", ["html", "md"])
def test_every_number_is_the_artefacts_with_its_interval(space, ending):
    report = space.vote(GOLD, VOTERS)
    text = readable(written(space, ending))
    assert report["sentence"] in text
    text = text.replace(report["sentence"], "")
    expected = [shown(report["swarm"], percent), shown(report["uplift"], points), shown(report["n_eff"], plain)]
    expected += [shown(entry["score"], percent) for entry in report["members"]]
    expected += [shown(share, percent) for share in report["outcomes"].values()]
    for fault in report["faults"]:
        expected += [shown(fault[slope], points) for slope in ("slope", "single_slope")]
        expected += [shown(level[arm], percent) for level in fault["levels"] for arm in ("score", "single_score")]
    expected += [*report["caveats"], verified(space).digest, space.read()["plan"]["split"], "urn:swarmbench:run:v2"]
    assert [each for each in expected if each not in text] == []
    assert "Unknown signer" not in text


def test_the_spreadsheet_has_a_row_for_each_item_and_arm(space):
    report = space.vote(GOLD, VOTERS)
    rows = list(csv.DictReader(written(space, "csv").splitlines()))
    assert len(rows) == 6 * 4
    for name, score in {"m, n, o": report["swarm"], **{name: member(report, name)["score"] for name in VOTERS}}.items():
        assert np.mean([float(row["score"]) for row in rows if row["arm"] == name]) == pytest.approx(score["value"])
    tie, silence = [row for row in rows if row["role"] == "swarm"][4:]
    assert (tie["answer"], silence["answer"], silence["why_no_answer"]) == ("a | b | x", "", "undecided")


def test_no_cell_is_a_formula_or_holds_a_control_character(space):
    split = space.split("aa", "exact", topic=lambda position: ["\t=1+1", "x;@SUM(1)"][position])
    space.run(split, "--answers", space.answers({"=m": ["+cmd|x", "a\x1b[2J\r\nb"], "n": ["-2+3", "@x"]}))
    text = written(space, "csv")
    cells = {cell for delimiter in ",;" for row in csv.reader(text.splitlines(), delimiter=delimiter) for cell in row}
    assert {"'=m", "'-2+3", "'@x"} <= cells
    assert all(cell.isprintable() and not cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("openai/gpt-4.1_mini", "openai/gpt-4.1_mini"),
        ("@octocat", "`@octocat`"),
        ("www.example.com", "`www.example.com`"),
        ("GH-12", "`GH-12`"),
        ("![x](https://example.com)", "`![x](https://example.com)`"),
        ("a|b`<i>\n", r"`a\x7cb\x60\x3ci>\n`"),
    ],
)
def test_names_stay_text_in_markdown(space, name, expected):
    assert literal(name) == expected
    name = name.strip()
    space.vote("ab", {name: "ab", "n": "aa"}, name=name, faults=[{"kind": "drop", "targets": [name]}])
    assert name == expected or name not in re.sub("`[^`]*`", "", written(space, "md"))


@pytest.mark.parametrize(
    ("ending", "words"), [("html", "Unknown signer"), ("md", "Unknown signer"), ("csv", ",unknown")]
)
def test_an_unknown_signer_gets_a_banner(space, monkeypatch, ending, words):
    space.vote(GOLD, VOTERS)
    monkeypatch.setenv("SWARMBENCH_HOME", str(space.folder / "stranger"))
    assert words in written(space, ending)


def test_bad_input_writes_nothing(space):
    space.vote(GOLD, VOTERS)
    space.cli("report", space.last, "-o", "out.pdf").fails(2, ".html, .md or .csv")
    space.cli("report", "missing.json", "-o", "out.md").fails(2, "missing.json")
    forged = space.sign_again(lambda document: document["report"]["swarm"].update(value=1.0))
    space.cli("report", forged, "-o", "out.md").fails(1, "report.swarm.value")
    assert not list(space.folder.glob("out.*"))
    (space.folder / space.last).rename("run.md")
    space.cli("report", "run.md", "-o", "./run.md").fails(2, "the artefact itself")


def test_scores_as_given_and_members_that_never_vary_still_make_every_format(space):
    rows = [f"q{item},{name},{score}" for item in range(3) for name, score in {"swarm": 0.5, "solo": 0.7}.items()]
    scores = space.write("scores.csv", "\n".join(["item,member,score", *rows]))
    space.run(space.split([None] * 3, "given"), "--answers", scores, "--protocol", "recorded")
    assert "no correlation to show" in written(space, "html")
    assert "| dollars | unknown | unknown |" in written(space, "md")
    assert "solo,member,,0.7," in written(space, "csv")


def drawn(items, seed=1):
    """[resamples, items + 1]: how often each item is drawn, and last the phantom."""
    return _count_draws(items + 1, 0, RESAMPLES, lambda: draws.stream("bootstrap", seed)).astype(float)


def test_a_topic_is_resampled_with_the_whole_split(space):
    gold, answers = "ab" * 20, "aabab" * 8
    split = space.split(gold, topic=lambda position: "early" if position < 15 else "late")
    space.run(split, "--answers", space.answers({"m": answers, "n": answers}))
    parts = breakdowns.break_down(verified(space))
    right, counts = np.array([g == a for g, a in zip(gold, answers, strict=True)]), drawn(40)
    hits, size = counts[:, :15] @ right[:15], counts[:, :15].sum(axis=1) + counts[:, 40]
    _, early = parts.topics
    assert (early.name, early.items, early.difference.value) == ("early", 15, 0)
    assert (early.swarm.value, early.swarm.low, early.swarm.high) == pytest.approx(
        (right[:15].mean(), np.sort(hits / size)[TAIL - 1], np.sort((hits + counts[:, 40]) / size)[-TAIL])
    )
    assert {part.name: part.single.value for part in parts.recall} == {"a": right[::2].mean(), "b": right[1::2].mean()}


def test_rare_labels_are_pooled_and_none_is_dropped(space):
    gold = [f"label{position % 40}" for position in range(400)] + ["rare"]
    space.vote(gold, {"m": gold, "n": gold})
    recall = breakdowns.break_down(verified(space)).recall
    assert (len(recall), recall[-1].name, sum(part.items for part in recall)) == (31, "(11 other labels)", 401)


def test_a_label_is_the_choice_and_not_its_shuffled_letter(space):
    split = space.split("AB" * 10, "choice", choices=lambda position: ["cat", "dog"][:: -1 if position % 2 else 1])
    space.run(split, "--answers", space.answers({"m": "A" * 20, "n": "A" * 20}))
    assert breakdowns.break_down(verified(space)).recall == []  # every gold answer is "cat"


def test_correlations_follow_their_definition_and_families_stand_together(space):
    chance = np.random.default_rng(0)
    families = chance.random((2, 200)) < 0.6
    right = {name: families[row % 2] ^ (chance.random(200) < 0.1) for row, name in enumerate("mnopqr")}
    space.vote("a" * 200, {**{name: np.where(row, "a", "x") for name, row in right.items()}, "sure": "a" * 200})
    found = correlate(verified(space).results, 1)
    assert ({frozenset(found.order[:3]), frozenset(found.order[3:])}, found.constant) == (
        {frozenset("moq"), frozenset("npr")},
        ["sure"],
    )

    def resampled(first, second):
        x, y, weights = np.append(right["m"], first), np.append(right["o"], second), drawn(200) / 201
        both, p, q = weights @ (x * y), weights @ x, weights @ y
        return (both - p * q) / np.sqrt(p * (1 - p) * q * (1 - q))

    pair = found.pairs[frozenset("mo")]
    assert pair.value == pytest.approx(np.corrcoef(right["m"], right["o"])[0, 1])
    assert pair.low == pytest.approx(np.sort(np.minimum(resampled(0, 1), resampled(1, 0)))[TAIL - 1])
    assert pair.high == pytest.approx(np.sort(np.maximum(resampled(0, 0), resampled(1, 1)))[-TAIL])


@pytest.mark.parametrize("protocol", ["debate", "judge", "pool", "handoff"])
def test_only_the_calls_that_the_swarm_paid_for_are_shown_as_its_own(space, script, protocol):
    members = script(**dict.fromkeys("mno", lambda _: "CONFIDENCE: 0.9\nANSWER: a"))
    routes = [{"id": name, "approach": name, "trail": trail} for trail, name in enumerate("wxyz")]
    settings = {"name": protocol} | ({"routes": routes, "workers": 1} if protocol == "pool" else {})
    report = space.run(space.split("a" * 10), "--swarm", space.swarm(members=members, protocol=settings))
    calls = [call for made in items.later_calls(verified(space)).values() for call in made]
    solo = {"debate": 3, "judge": 2}.get(protocol, 0)
    own = sum(call.own for call in calls)
    assert own / report["items"] + solo == report["cost"]["swarm"]["calls"]["value"]
    assert not all(each.own for each in calls)


def test_a_lead_on_a_topic_names_the_member_that_does_better_there(space):
    split = space.split("a" * 9, topic=lambda position: "maths" if position < 3 else "words")
    space.run(split, "--answers", space.answers({"best": "xxxaaaaaa", "adder": "aaayyyyyy", "n": "aazzzzzzz"}))
    text = readable(written(space, "html"))
    assert "maths n = 3; best here is adder, 100.0% [" in text
    assert text.count("best here") == 1


def test_a_control_and_a_baseline_are_arms_of_their_own(space, script):
    chance = np.random.default_rng(0)
    members = script(**dict.fromkeys(["m", "n", "big"], lambda _: str(chance.choice(["a", "a", "x"]))))
    swarm = space.swarm(members=members, control=True)
    control = space.run(space.split("a" * 20), "--swarm", swarm, "--baseline", "big")["control"]
    for ending in ("html", "md"):
        text = readable(written(space, ending))
        assert shown(control["score"], percent) in text
        assert shown(control["difference"], points) in text
    rows = list(csv.DictReader(written(space, "csv").splitlines()))
    assert [row["role"] for row in rows[:5]] == ["swarm", "member", "member", "baseline", "control"]
    assert np.mean([float(row["score"]) for row in rows[4::5]]) == pytest.approx(control["score"]["value"])


def test_labels_that_seldom_recur_get_no_figure_and_equal_topics_keep_their_order(space):
    gold, topics = ["7"] * 10 + list(map(str, range(100, 130))), ["two"] * 10 + ["one"] * 10 + ["three"] * 20
    space.run(space.split(gold, "number", topic=topics.__getitem__), "--answers", space.answers({"m": gold, "n": gold}))
    assert [part.name for part in breakdowns.break_down(verified(space)).topics] == ["three", "two", "one"]
    page = written(space, "html")
    assert "Recall" not in page
    figures = re.findall(r'(?s)<figure id="(\w+)">(.*?)</figure>', page)
    assert [name for name, figure in figures if "n_eff" in figure] == ["scores", "correlation"]


@pytest.mark.parametrize("ending", ["html", "md", "csv"])
def test_only_a_report_is_replaced_unasked(space, ending):
    space.vote(GOLD, VOTERS)
    assert written(space, ending) == written(space, ending)
    notes = space.folder / space.write(f"notes.{ending}", "## My notes")
    space.cli("report", space.last, "-o", notes).fails(2, "not a report", "--force")
    assert notes.read_text() == "## My notes"
    assert space.cli("report", space.last, "-o", notes, "--force").status == 0
    assert notes.read_text() == written(space, ending)


def test_notes_added_to_a_markdown_report_are_kept(space):
    space.vote(GOLD, VOTERS)
    for text in ("Mine\n" + written(space, "md"), written(space, "md") + "Mine\n"):
        space.cli("report", space.last, "-o", space.write("notes.md", text)).fails(2, "--force")


@pytest.mark.parametrize("ending", ["html", "md"])
def test_a_program_is_named_and_not_said_to_be_replayed(space, server, ending):
    space.run(*external(space, 'return ask("m", prompt)', solo=program(space, 'return ask("m", prompt)', "one")))
    text, protocol = readable(written(space, ending)), space.read()["plan"]["protocol"]
    expected = ["team.py", "one.py", protocol["digest"], protocol["solo_digest"], "program was not replayed"]
    assert [each for each in expected if each not in text] == []


@pytest.mark.parametrize("command", ["report", "advise", "compare", "leaderboard", "lint"])
def test_the_help_gives_a_commands_summary_whole(space, command):
    assert re.search(rf"(?m)^  {command} .*\w\.$", space.cli("--help").out)


def test_a_pages_digest_checksum_and_command_are_those_that_a_reader_gets(space, monkeypatch):
    candidates = (Ed25519PrivateKey.from_private_bytes(seed.to_bytes(32)) for seed in range(10_000))
    key = next(key for key in candidates if "//" in keys.fingerprint(key.public_key()))  # which a path would lose
    pem = key.private_bytes(keys.Encoding.PEM, keys.PrivateFormat.PKCS8, keys.NoEncryption())
    monkeypatch.setenv(keys.KEY_VARIABLE, pem.decode())
    space.vote(GOLD, VOTERS)
    artefact = (space.folder / space.last).rename("my run.json")
    text = readable(written(space, "html", artefact))
    monkeypatch.delenv(keys.KEY_VARIABLE)

    _, *command = shlex.split(re.search(r"Run (swarmbench verify .*? --trust \S+)", text)[1])
    done = space.cli(*command)
    assert done.status == 0, done.err
    assert re.search(r"Artefact digest (\S+)", text)[1] in done.out
    assert f"File checksum {hashlib.sha256(artefact.read_bytes()).hexdigest()}" in text
    assert space.cli(*command[:-1], f"SHA256:{'A' * 43}").status == 3
    for mistyped in (command[-1][:-1], command[-1].lower(), verify(artefact).digest):
        space.cli(*command[:-1], mistyped).fails(2, "not a fingerprint")


def test_recorded_answers_are_named_after_their_members(space):
    assert '"m, n, o"' in space.vote(GOLD, dict(reversed(VOTERS.items())))["sentence"]
    assert '"model-00 and 19 more"' in space.vote(GOLD, {f"model-{each:02}": GOLD for each in range(20)})["sentence"]


@pytest.mark.parametrize(
    ("scoring", "tail", "labels"), [("number", 0, []), ("text", 8, []), ("text", 0, ["0", "1", "2"])]
)
def test_the_results_of_sums_are_not_labels(space, scoring, tail, labels):
    gold = [*"012" * 12, *map(str, range(100, 100 + tail))]
    space.vote(gold, {"m": gold, "n": gold}, scoring=scoring)
    assert [part.name for part in breakdowns.break_down(verified(space)).recall] == labels


def test_repeats_make_no_label_or_topic_recur(space, script):
    split = space.split("aabc", topic=lambda position: "xxyz"[position])
    space.run(split, "--swarm", space.swarm(members=script(m=lambda _: "a", n=lambda _: "b")), "--repeats", 10)
    parts = breakdowns.break_down(verified(space))
    assert ([(part.name, part.items) for part in parts.topics], parts.recall) == ([("x", 2), ("y", 1), ("z", 1)], [])


def test_short_labels_keep_what_tells_models_apart():
    names = [f"meta-llama/Meta-Llama-{kind}-Instruct-Turbo" for kind in ("3.1-8B", "3.1-70B", "3.1-405B", "3-70B")]
    for name, label in zip(names, shortened(names), strict=True):
        assert re.search(r"3[.1]*-\d+B", name)[0] in label
        assert len(label) <= 28


@given(st.lists(st.lists(st.sampled_from(["llama-", "7b-", "…", "x" * 13, "/"]), min_size=1).map("".join), unique=True))
def test_different_names_never_share_a_label(names):
    assert len(set(shortened(names))) == len(names)


def sampled(space, seats, topic=None):
    """Recorded answers to items whose gold is `a`, by model and then by sample."""
    rows = [
        f"q{item},{model},{sample},{answer}"
        for model, samples in seats.items()
        for sample, answers in enumerate(samples)
        for item, answer in enumerate(answers)
    ]
    split = space.split("a" * len(next(iter(seats.values()))[0]), topic=topic)
    return space.run(split, "--answers", space.write("a.csv", "\n".join(["item,member,sample,answer", *rows])))


def test_the_best_on_a_topic_is_a_model_and_not_its_lucky_sample(space):
    seats = {"m": ["aaxxaaaa", "aayyaaaa"], "n": ["aaaazzzz", "wwwwwwww", "vvavvvvv"]}
    sampled(space, seats, topic=lambda position: "early" if position < 4 else "late")
    assert [part.rival for part in breakdowns.break_down(verified(space)).topics] == [None, None]


def test_a_models_samples_stand_together_in_the_matrix(space):
    sampled(space, {"m": ["aaxx" * 3, "axax" * 3], "n": ["aaxx" * 3, "axax" * 3]})
    assert "".join(name[0] for name in correlate(verified(space).results, 1).order) in ("mmnn", "nnmm")


def test_a_run_that_stopped_early_says_so_and_widens_its_topics_too(space):
    gold = list("ab" * 200)
    split = space.split(gold, topic=lambda position: "xy"[position // 2 % 2])
    answers = space.answers({"good": gold, "m": "a" * 400, "n": "a" * 400})
    space.run(split, "--answers", answers, "--stop-early")
    assert "on the same 100 items, stopped early by plan" in readable(written(space, "html"))
    topics = breakdowns.break_down(verified(space)).topics
    assert sum(part.items for part in topics) == 100
    assert all(part.single.low < 1 - 4 / part.items for part in topics)  # at 95%, the phantom counts three times
