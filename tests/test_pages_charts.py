"""Charts as SVG files."""

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from test_pages import GOLD, VOTERS, readable, shown, written
from test_report import INDEPENDENT, wrong_on
from workspace import position

from swarmbench.measure.estimators import Interval
from swarmbench.measure.figures import percent, points
from swarmbench.measure.study_report import ItemCost, Pooled
from swarmbench.present.pages.charts import pooled_against_cost

SVG = "{http://www.w3.org/2000/svg}"
SHAPES = {"svg", "title", "desc", "g", "rect", "line", "polyline", "polygon", "path", "circle", "text"}
MARKUP = "]]></text><script>&x;模型"


def charts(space, source=None, folder="charts"):
    done = space.cli("report", source or space.last, "-o", f"{folder}/")
    assert done.status == 0, done.err
    return {path.stem: ElementTree.parse(path).getroot() for path in (space.folder / folder).iterdir()}


def words(chart):
    return " ".join(each.text or "" for each in chart.iter(f"{SVG}text"))


@pytest.fixture
def every_chart(space, script):
    chance = np.random.default_rng(0)
    (model,) = script(m=lambda prompt: "ab"[position(prompt) % 2] if chance.random() < 0.6 else "x")
    members = [model | {"id": MARKUP, "samples": 3}]
    split = space.split("ab" * 10, topic=lambda position: ["\x1b\ufffe" + "long " * 40, MARKUP][position // 10])
    faults = ["drop", {"kind": "drop", "targets": "strongest"}]
    space.run(split, "--swarm", space.swarm(members=members, protocol="debate", faults=faults), "--repeats", 2)
    return charts(space)


def test_each_chart_stands_alone(every_chart):
    assert set(every_chart) - {"latency"} == {
        *("scores", "uplift", "cost", "roles", "curve", "rounds", "rounds-n-eff", "all-pass"),
        *("correlation", "topics", "recall", "faults-drop", "faults-drop-2"),
    }
    for chart in every_chart.values():
        width, height = map(float, chart.get("viewBox").split()[2:])
        assert chart.get("width") == "252.0pt"
        for element in chart.iter():
            assert element.tag.removeprefix(SVG) in SHAPES
            assert not {"class", "style", "href"} & set(element.attrib)
            assert not re.search(r"%|var\(|url\(|currentColor|nan", " ".join(element.attrib.values()))
        for text in chart.findall(f"{SVG}text"):
            assert 0 <= float(text.get("x")) <= width
            assert 0 < float(text.get("y")) + float(text.get("dy", 0)) < height
        assert "20 items x 2 repeats" in words(chart)
        assert "Unknown signer" not in words(chart)
    assert {"samples in the vote", "score"} <= {each.text for each in every_chart["curve"].iter(f"{SVG}text")}
    assert MARKUP in words(every_chart["topics"])


@pytest.mark.skipif(not shutil.which("rsvg-convert"), reason="needs rsvg-convert, from librsvg")
def test_each_chart_converts_to_pdf(space, every_chart):
    for name in every_chart:
        done = subprocess.run(["rsvg-convert", "-f", "pdf", f"charts/{name}.svg"], capture_output=True, check=True)
        assert (done.stdout[:4], done.stderr) == (b"%PDF", b"")


def test_marks_stand_where_their_numbers_say(space):
    report = space.vote(GOLD * 20, {name: answers * 20 for name, answers in VOTERS.items()})
    drawn = charts(space)
    ticks = {each.text: float(each.get("x")) for each in drawn["scores"].iter(f"{SVG}text")}
    bar = next(group for group in drawn["scores"].iter(f"{SVG}g") if group.get("stroke") == "#004488")[0]
    ends = [
        np.polyval(np.polyfit([ticks["40%"], ticks["60%"]], [0.4, 0.6], 1), float(bar.get(x))) for x in ("x1", "x2")
    ]
    assert ends == pytest.approx([report["swarm"]["low"], report["swarm"]["high"]], abs=0.001)
    assert shown(report["swarm"], percent) in words(drawn["scores"])
    assert shown(report["uplift"], points) in words(drawn["uplift"])


def test_an_unknown_signer_and_the_caveats_show_in_every_chart(space, monkeypatch):
    space.vote(GOLD, VOTERS)
    monkeypatch.setenv("SWARMBENCH_HOME", str(space.folder / "stranger"))
    for text in map(words, charts(space).values()):
        assert "Unknown signer" in text
        assert "too few independent units" in text


def test_a_files_name_takes_the_main_chart_and_the_others_lie_beside_it(space):
    space.vote(GOLD, VOTERS)
    said = space.cli("report", space.last, "-o", "paper/fig.svg").err
    assert "Wrote paper/fig.svg, and beside it the other charts: fig-uplift.svg, " in said
    for folder in ("plain", "v1.2", "odd.html/"):
        assert space.cli("report", space.last, "-o", folder).status == 0
        assert (space.folder / folder / "scores.svg").read_text() == (space.folder / "paper/fig.svg").read_text()


def test_only_a_chart_is_replaced_unasked_and_a_refusal_writes_nothing(space):
    space.vote(GOLD, VOTERS)
    mine = space.folder / space.write("charts/uplift.svg", "<svg/>")
    space.cli("report", space.last, "-o", "charts").fails(2, "uplift.svg", "--force")
    assert (list(mine.parent.iterdir()), mine.read_text()) == ([mine], "<svg/>")
    assert space.cli("report", space.last, "-o", "charts", "--force").status == 0
    space.vote(GOLD, VOTERS, faults=[])
    assert "faults-drop.svg is a chart from an earlier report" in space.cli("report", space.last, "-o", "charts").err


def test_bad_names_write_no_chart(space):
    space.vote(GOLD, VOTERS)
    space.cli("report", space.last, "-o", space.write("notes", "mine"), "--force").fails(2, "not a folder")
    space.cli("report", space.last, "-o", "charts/", "--item", "q1").fails(2, "--item")
    for name in ("", "-", "figure.png"):
        space.cli("report", space.last, "-o", name).fails(2, "names no format")
    (space.folder / space.last).rename("run.svg")
    space.cli("report", "run.svg", "-o", "run.svg", "--force").fails(2, "the artefact itself")
    assert [path.name for path in space.folder.rglob("*.svg")] == ["run.svg"]


def test_a_study_opens_with_its_decision_and_has_a_forest_of_uplifts(space, script):
    answers = INDEPENDENT | {"twin": wrong_on(0)}
    members = script(**{name: lambda prompt, said=said: said[position(prompt)] for name, said in answers.items()})
    for name, size in {"one": 120, "two": 150}.items():
        space.split(
            list("abc" * 50)[:size], name=f"{name}.yaml", prompt=lambda at, name=name: f"{name}: Question {at}?"
        )
        path = space.folder / f"{name}.yaml"
        path.write_text(path.read_text().replace("quiz", name))
        space.cli("freeze", path)
    for name, panel in {"apart": members[:3], "alike": [members[0], members[3]]}.items():
        space.write(f"{name}.yaml", json.dumps({"name": name, "members": panel, "faults": []}))
    space.write("study.yaml", "{name: trial, splits: [one.yaml, two.yaml], swarms: [apart.yaml, alike.yaml]}")
    done = space.cli("study", "study.yaml", "-o", "study")
    assert done.status == 0, done.err
    report, drawn = json.loads((space.folder / "study/study.json").read_text())["report"], charts(space, "study")
    page = readable(written(space, "html", "study"))
    for row in (*report["cells"], *report["pooled"]):
        assert shown(row["uplift"], points) in words(drawn["uplift"])
    assert {"apart", "alike", "calls for one item"} <= {each.text for each in drawn["cost"].iter(f"{SVG}text")}
    for text in (" ".join(done.out.split()), page, written(space, "md", "study")):
        assert 'Of 2 swarms, "apart" showed a pooled benefit' in text
        assert 'Keep "apart" if the gain is worth its cost' in text
        assert '"apart" 3.00 in calls' in text


def test_swarms_that_score_and_cost_alike_all_keep_their_labels():
    half, three = Interval(0.5, 0.4, 0.6), Interval(3, 3, 3)
    rows = [
        Pooled(name, 9, "no_benefit", half, half, half, three, ItemCost(three, None, None, None), []) for name in "abcd"
    ]
    found = pooled_against_cost(rows).points
    assert [point.label for point in found] == list("abcd")
    assert np.diff(sorted(point.label_y for point in found)).min() >= 6
