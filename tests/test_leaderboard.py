import dataclasses
import json
import re
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from test_pages import readable, shown
from workspace import SHARED, needs_shared

from swarmbench.analysis.boards import build_boards, most_apart, ranks
from swarmbench.analysis.entries import enter
from swarmbench.attest.verification import verify
from swarmbench.measure.estimators import Interval, verdict
from swarmbench.measure.figures import percent, plain, points
from swarmbench.measure.report import BestSingle

GOLD = "ab" * 60


def marked(pattern):
    """Answers that are right where the repeated pattern has `+`."""
    return [gold if pattern[at % len(pattern)] == "+" else "x" for at, gold in enumerate(GOLD)]


PANELS = {
    "helps": {"h1": marked("-++"), "h2": marked("+-+"), "h3": marked("++-")},
    "copies": {"c1": marked("++-"), "c2": marked("++-")},
    "hurts": {"strong": GOLD, "w1": marked("++--"), "w2": marked("++--")},
}


def enter_panel(space, name, answers, /, *arguments, **settings):
    report = space.vote(GOLD, answers, *arguments, faults=[], **settings)
    space.write(f"runs/{name}.json", (space.folder / space.last).read_text())
    return report


def build(space, *arguments):
    done = space.cli("leaderboard", "runs", "-o", "site", *arguments)
    assert done.status == 0, done.err
    return done, (space.folder / "site/index.html").read_text()


def signed_at(space, name, created):
    path = f"runs/{name}.json"
    space.sign(space.read_raw(path), path, created=created, reused=verify(space.folder / path).predicate.reused)


def test_three_swarms_apart_open_a_board_and_two_do_not(space):
    reports = [enter_panel(space, name, PANELS[name]) for name in ("hurts", "helps")]
    done, page = build(space)
    assert "only 2 swarms" in done.out
    assert 'class="rank"' not in page
    reports.append(enter_panel(space, "copies", PANELS["copies"]))
    done, page = build(space)
    rows = [readable(row) for row in re.findall(r"(?s)<tr>.*?</tr>", page)[1:]]
    for rank, (row, report) in enumerate(zip(rows, (reports[1], reports[2], reports[0]), strict=True), 1):
        numbers = zip(("uplift", "swarm", "best_single", "n_eff"), (points, percent, percent, plain), strict=True)
        assert row.startswith(f"{rank} swarm")
        assert row.endswith(" ".join(shown(report[name], style) for name, style in numbers))
        assert "imported replies" in row
    assert f"on this split: strong , {shown(reports[0]['best_single'], percent)}" in readable(page)
    assert all((space.folder / "site" / link).exists() for link in re.findall(r'href="([^#"]+)"', page))


def test_three_swarms_that_overlap_stay_unranked(space):
    for name, answers in {**PANELS, "hurts": {"d1": marked("+-"), "d2": marked("+-")}}.items():
        enter_panel(space, name, answers)
    assert "3 swarms, but their intervals overlap too much" in build(space)[0].out


@pytest.mark.parametrize(
    ("answers", "arguments", "settings"),
    [
        (PANELS["hurts"], (), {"name": "fresh"}),
        (dict(reversed(PANELS["hurts"].items())), ("--seed", 7), {}),
        ({f"new-{name}": row for name, row in PANELS["hurts"].items()}, (), {"name": "fresh"}),
        (dict(zip(PANELS["hurts"], PANELS["helps"].values(), strict=True)), (), {"name": "lucky"}),
        ({**PANELS["hurts"], "big": GOLD}, ("--baseline", "big"), {}),
    ],
    ids=["renamed", "reordered and reseeded", "members renamed", "luckier answers", "with an equal baseline"],
)
def test_only_the_earliest_run_of_a_swarm_counts(space, answers, arguments, settings):
    enter_panel(space, "z-first", PANELS["hurts"])
    enter_panel(space, "a-second", answers, *arguments, **settings)
    done, page = build(space)
    assert "only 1 swarm" in done.out
    assert "Not counted runs/a-second.json: it is a later run of the swarm in runs/z-first.json" in done.err
    assert "1 later run not counted" in page


def standings(space):
    (board,) = build_boards(enter(verify(path)) for path in sorted((space.folder / "runs").iterdir()))
    return board.standings


def test_a_run_with_an_undercut_verdict_is_listed_last_and_opens_no_board(space):
    picked = {f"p{turn}": marked(pattern) for turn, pattern in enumerate(["-++", "++-", "+-+", "+++", "+++"])}
    only = [word for name in ("p0", "p1", "p2") for word in ("--only", name)]
    picked["p0"][0] = "y"
    assert enter_panel(space, "picked", picked, *only, name="picked")["verdict"] == "benefit"
    for name in ("hurts", "copies"):
        enter_panel(space, name, PANELS[name], name=name)
    done, _ = build(space)
    assert "only 2 swarms that can be ranked" in done.out
    assert "Not ranked runs/picked.json: other members were left out" in done.err
    enter_panel(space, "helps", PANELS["helps"], name="helps")
    listed = [(standing.rank, standing.entry.plan.name) for standing in standings(space)]
    assert listed == [(1, "helps"), (2, "copies"), (3, "hurts"), (None, "picked")]
    assert "Not ranked: other members were left out." in build(space)[1]


def test_a_later_run_with_a_stronger_baseline_replaces_the_figure(space):
    enter_panel(space, "first", PANELS["helps"])
    later = enter_panel(space, "later", PANELS["helps"] | {"big": GOLD}, "--baseline", "big")
    done, page = build(space)
    assert "Replaced runs/first.json: runs/later.json" in done.err
    assert shown(later["uplift"], points) in readable(page)
    assert [(standing.uplift.value, standing.doubts) for standing in standings(space)] == [(0, [])]


def test_a_stronger_baseline_cannot_bring_in_a_luckier_swarm(space):
    enter_panel(space, "first", dict(zip(PANELS["helps"], [marked("+--")] * 3, strict=True)))
    enter_panel(space, "later", PANELS["helps"] | {"big": marked("+++-")}, "--baseline", "big")
    assert "Not counted runs/later.json" in build(space)[0].err


@pytest.fixture
def standing_of(space):
    """The standing of one swarm's runs, each given as the changes to one real report."""
    enter_panel(space, "first", PANELS["helps"] | {"big": marked("+-")}, "--baseline", "big")
    real = enter(verify(space.folder / space.last))

    def run(order, low=0.1, value=0.2, high=0.3, *, answered=None, control=False, stronger=False, left_out=(), **rest):
        uplift = Interval(value, low, high)
        report = replace(
            real.report,
            verdict=verdict(uplift),
            uplift=uplift,
            uplift_answered=replace(uplift, low=low if answered is None else answered),
            control=control or None,
            best_single=BestSingle(0.9, 0.8, 1, "big") if stronger else real.report.best_single,
            caveats=rest.get("caveats", []),
        )
        plan = replace(real.plan, name=str(order), left_out=list(left_out))
        return dataclasses.replace(real, digest=str(order), report=report, plan=plan)

    return lambda *runs: build_boards(run(order, **each) for order, each in enumerate(runs))[0].standings[0]


LOST = {"control": True, "caveats": ["no_better_than_control"]}
LOWER = {"low": 0.05, "value": 0.1, "high": 0.2}


@pytest.mark.parametrize(
    ("runs", "counted", "bounds", "doubts"),
    [
        ([{}, {"control": True}], 1, (0.1, 0.3), []),
        ([{}, LOST], 1, (0.1, 0.3), ["no_better_than_control"]),
        ([{}, LOST | {"value": 0.25}], 0, (0.1, 0.3), ["no_better_than_control"]),
        ([{}, {"control": True, "low": 0.15}], 0, (0.1, 0.3), []),
        ([{}, {"control": True, "high": 0.9}], 1, (0.1, 0.3), []),
        ([LOST, {"control": True}], 0, (0.1, 0.3), ["no_better_than_control"]),
        ([LOST, LOWER | {"stronger": True}], 1, (0.05, 0.2), ["no_better_than_control"]),
        ([{"caveats": ["exploratory"]}, {"control": True}], 1, (0.1, 0.3), ["exploratory"]),
        ([{}, LOWER | {"stronger": True, "caveats": ["exploratory"]}], 1, (0.05, 0.2), []),
        ([{}, LOWER], 0, (0.1, 0.3), []),
        ([{"left_out": ["big"], "caveats": ["members_left_out"]}, LOWER | {"stronger": True}], 1, (0.05, 0.2), []),
        (
            [{"left_out": ["bigger"], "caveats": ["members_left_out"]}, LOWER | {"stronger": True}],
            1,
            (0.05, 0.2),
            ["members_left_out"],
        ),
        ([LOST | {"low": -0.1}], 0, (-0.1, 0.3), []),
        ([{"answered": 0.02}], 0, (0.02, 0.3), []),
        ([{"answered": -0.1, "caveats": ["missing_answers"]}], 0, (-0.1, 0.3), ["missing_answers"]),
        ([{"low": -0.1, "caveats": ["missing_answers"]}], 0, (-0.1, 0.3), ["missing_answers"]),
        ([{"caveats": ["no_control", "members_unused", "scores_as_given"]}], 0, (0.1, 0.3), []),
    ],
)
def test_a_later_run_never_raises_a_standing(standing_of, runs, counted, bounds, doubts):
    standing = standing_of(*runs)
    assert (standing.entry.plan.name, standing.doubts) == (str(counted), doubts)
    assert (standing.uplift.low, standing.uplift.high) == bounds


def test_called_members_are_known_by_their_models(space, script):
    for name, reply in (("first", "x"), ("second", "a")):
        members = script(m=lambda _, reply=reply: reply, n=lambda _: "x")
        renamed = [member | {"id": f"{name}-{member['id']}", "weight": len(name)} for member in members]
        space.run(space.split("a"), "--swarm", space.swarm(members=renamed))
        space.write(f"runs/{name}.json", (space.folder / space.last).read_text())
    assert "Not counted runs/second.json" in build(space)[0].err


def test_another_protocol_is_another_swarm_and_another_split_another_board(space):
    enter_panel(space, "plurality", PANELS["helps"])
    enter_panel(space, "unanimous", PANELS["helps"], protocol="unanimous")
    space.vote(GOLD[:-1] + "a", PANELS["helps"])
    space.write("runs/deeper/other.json", (space.folder / space.last).read_text())
    assert sorted(re.findall(r"only (\d)", build(space)[0].out)) == ["1", "2"]


@pytest.mark.parametrize("created", ["2001-01-01T00:00:00+00:00", "", "soon"])
def test_a_replay_never_comes_before_its_source(space, created):
    enter_panel(space, "source", PANELS["helps"])
    assert space.cli("run", "--reuse", "runs/source.json", "-o", "runs/replay.json").status == 0
    signed_at(space, "replay", created)
    assert "Not counted runs/replay.json" in build(space)[0].err


def test_dates_are_compared_as_moments(space):
    for name, created in {"east": "2030-01-01T09:00:00+09:00", "west": "2030-01-01T01:00:00+00:00"}.items():
        enter_panel(space, name, PANELS["helps"])
        signed_at(space, name, created)
    assert "Not counted runs/west.json" in build(space)[0].err


def test_what_is_unsound_untrusted_or_a_copy_is_skipped_and_named(space, monkeypatch):
    enter_panel(space, "strangers", PANELS["hurts"], name="outsider")
    monkeypatch.setenv("SWARMBENCH_HOME", str(space.folder / "mine"))
    space.cli("leaderboard", "runs", "-o", "site").fails(2, "--trust")
    assert not (space.folder / "site").exists()
    enter_panel(space, "own", PANELS["helps"])
    space.write("runs/twin.json", json.dumps(space.read_raw()))
    space.write("runs/notes.json", "{}")
    space.sign_again(lambda document: document["report"]["uplift"].update(low=0.9), "runs/forged.json")
    done, page = build(space)
    reasons = dict(re.findall(r"Skipped runs/(\w+)\.json: (.*)", done.err))
    expected = {"strangers": "unknown", "twin": "a copy", "notes": "not an artefact", "forged": "uplift.low"}
    assert all(words in reasons[name] for name, words in expected.items())
    assert "outsider" not in page
    assert "4 files" in page


def test_only_its_own_stale_pages_are_removed(space):
    enter_panel(space, "old", PANELS["helps"])
    build(space)
    (stale,) = (space.folder / "site").glob("run-*.html")
    kept = ["CNAME", f"run-{'0' * 20}.html"]
    space.write("site/CNAME", "example.org")
    space.write("site/saved.html", stale.read_text())
    space.cli("report", space.last, "-o", f"site/{kept[1]}")
    (space.folder / "runs/old.json").unlink()
    enter_panel(space, "new", PANELS["hurts"])
    build(space)
    assert not list(stale.parent.glob(f"{stale.stem}.*"))
    assert all((space.folder / "site" / name).exists() for name in (*kept, "saved.html"))


def test_a_site_inside_the_folder_keeps_no_withdrawn_run_or_its_key(space):
    enter_panel(space, "kept", PANELS["helps"])
    space.cli("keys", "new", "-o", "other.pem")
    other = space.write("other.pub", space.cli("keys", "show", "--key", "other.pem").out)
    space.cli(
        "run", "split.yaml", "--answers", space.answers(PANELS["hurts"]), "--key", "other.pem", "-o", "runs/b.json"
    )
    for swarms in (2, 1):
        done = space.cli("leaderboard", "runs", "-o", "runs/site", "--trust", other)
        assert (f"only {swarms} swarm" in done.out, "Skipped" in done.err) == (True, False)
        assert len(list((space.folder / "runs/site").iterdir())) == 1 + 3 * swarms
        (space.folder / "runs/b.json").unlink(missing_ok=True)


def test_an_artefact_that_has_the_name_of_a_copy_is_never_taken_for_one(space):
    enter_panel(space, "one", PANELS["helps"])
    build(space)
    (copy,) = (space.folder / "site").glob("*.json")
    downloaded = space.folder / space.write(f"mine/{copy.name}", copy.read_text())
    space.cli("leaderboard", "mine", "-o", "mine").fails(2, "not a leaderboard's file")
    assert list(downloaded.parent.iterdir()) == [downloaded]


def test_bad_folders_are_refused(space):
    space.cli("leaderboard", "nowhere", "-o", "site").fails(2, "nowhere", ".json")
    enter_panel(space, "one", PANELS["helps"])
    space.write("site/index.html", "my home page")
    space.cli("leaderboard", "runs", "-o", "site").fails(2, "not a leaderboard's file")
    space.cli("leaderboard", "runs", "-o", "site/index.html").fails(2, "cannot be written")
    assert [path.read_text() for path in (space.folder / "site").iterdir()] == ["my home page"]


def spans(*ends):
    return [Interval(low, low, high) for low, high in map(sorted, ends)]


def test_an_overlap_through_a_third_entry_shares_the_rank():
    assert ranks(spans((8, 9), (6, 8), (5, 7), (3, 4), (0, 1), (0, 2))) == [1, 1, 1, 4, 5, 5]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), min_size=3, max_size=7))
def test_ranks_and_the_gate_follow_their_definitions(ends):
    def apart(first, second):
        return first.low > second.high or second.low > first.high

    intervals = spans(*ends)
    for (better, above), (worse, below) in combinations(
        sorted(zip(ranks(intervals), intervals, strict=True), key=lambda ranked: ranked[0]), 2
    ):
        assert better == worse or above.low > below.high
    trios = (all(apart(*pair) for pair in combinations(trio, 2)) for trio in combinations(intervals, 3))
    assert (most_apart(intervals) >= 3) == any(trios)


@needs_shared
@pytest.mark.slow
def test_the_three_mmlu_pro_panels_open_a_board_and_no_two_do(space):
    data = SHARED / "mmlu_pro"
    space.cli("import", data / "gold.csv", "-o", "mmlu", "--scoring", "text")
    panels = [case for case in json.loads((SHARED / "expected.json").read_text()) if case["data"] == "mmlu_pro"]
    entries = []
    for panel in panels:
        header, *rows = (data / "answers.csv").read_text().splitlines()
        rows = [row for row in rows if not panel["only"] or row.split(",")[1] in panel["only"]]
        space.run("mmlu", "--answers", space.write("panel.csv", "\n".join([header, *rows])))
        entries.append(enter(verify(space.folder / space.last)))
    (board,) = build_boards(entries)
    assert [(row.rank, len(row.entry.plan.members)) for row in board.standings] == [(1, 9), (2, 3), (3, 12)]
    assert board.strongest.report.best_single.member == "gemini-1.5-pro-002"
    assert not any(build_boards(pair)[0].is_open for pair in combinations(entries, 2))
