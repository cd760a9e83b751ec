"""The signed index binds every cell, and its table keeps names as text."""

import csv
import json
import shutil
import subprocess

import jsonschema
import pytest
from workspace import ROOT

from swarmbench.attest import envelope, keys
from swarmbench.attest.study import FORMAT

CELL = "out/first-on-x.json"
AWKWARD = ["=1+1 <b>&_#{%}$ ~^\\x|", "[é ß α 蜂群 ą ð 🐝] -- ?`"]  # noqa: RUF001


def run(space, names=("first", "second"), output="out"):
    answers = space.answers({"p": "aaab" * 3, "q": "aaba" * 3, "r": "abaa" * 3})
    splits = [
        {"split": space.split("a" * 12, name=f"{name}.yaml", prompt=f"{name} {{}}?".format), "answers": answers}
        for name in "xy"
    ]
    swarms = [
        space.write(f"swarm-{place}.yaml", json.dumps({"name": name, "faults": [], **more}, ensure_ascii=False))
        for place, (name, more) in enumerate(zip(names, ({}, {"only": ["p", "q"]}), strict=True))
    ]
    space.write("study.yaml", json.dumps({"splits": splits, "swarms": swarms}))
    ran = space.cli("study", "study.yaml", "-o", output, "--json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


def sign_again(space, edit):
    document = space.read_raw("out/study.json")
    edit(document)
    key, blocks = keys.find_key(), {name: document[name] for name in envelope.STUDY_BLOCKS}
    sealed = envelope.seal(blocks, FORMAT, envelope.Predicate.now(key), key, envelope.STUDY_BLOCKS)
    (space.folder / "out/study.json").write_bytes(b"".join(sealed))


def test_a_cell_that_is_withheld_swapped_or_added_fails(space):
    run(space), run(space, output="rerun")
    cell, kept = space.folder / CELL, (space.folder / CELL).read_bytes()
    for source in ("out/second-on-x.json", "out/first-on-y.json", "rerun/first-on-x.json"):
        shutil.copy(source, cell)
        space.cli("verify", "out").fails(1, "first-on-x.json was swapped")
    cell.write_bytes(kept[:100])
    space.cli("verify", "out/study.json").fails(1, "a cell is unsound")
    cell.unlink()
    space.cli("verify", "out").fails(1, "first-on-x.json is withheld")
    space.cli("report", "out", "-o", "table.md").fails(1, "withheld")
    (space.folder / "outside.json").write_bytes(kept)
    cell.symlink_to(space.folder / "outside.json")
    space.cli("verify", "out").fails(1, "withheld")
    cell.unlink()
    cell.write_bytes(kept)
    space.write("out/notes.json", '{"name": "mine"}')
    assert space.cli("verify", "out", CELL).status == 0
    shutil.copy("rerun/first-on-x.json", "out/another.json")
    space.cli("verify", "out").fails(1, "another.json was added")


def drop_the_second_swarm(index):
    del index["study"]["swarms"][1], index["study"]["plans"][1::2]
    for cell in index["cells"][1::2]:
        shutil.move(f"out/{cell['artefact']}", ".")
    del index["cells"][1::2]


EDITS = {
    "pooled[0].uplift.low": lambda index: index["report"]["pooled"][0]["uplift"].update(low=0.2),
    "cells[1].caveats": lambda index: index["report"]["cells"][1].update(caveats=[]),
    "report.sentence": lambda index: index["report"].update(sentence="A measured collective benefit."),
    "does not bind one file to each": lambda index: index["cells"].pop(),
    "does not follow the plan": lambda index: index["cells"].reverse(),
    "not run as part of this study": drop_the_second_swarm,
    "does not follow the format": lambda index: index["cells"][0].update(artefact="../first-on-x.json"),
    "claim that was not measured": lambda index: index["study"].update(name="Superhuman"),
}


@pytest.mark.parametrize("cause", EDITS)
def test_a_signer_cannot_make_the_index_say_otherwise(space, cause):
    run(space)
    sign_again(space, EDITS[cause])
    space.cli("verify", "out").fails(1, cause)


def test_an_index_has_limits_a_schema_and_a_signer(space, monkeypatch):
    run(space)
    for name, file in (("study-index", "out/study.json"), ("study", "study.yaml")):
        jsonschema.validate(space.read_raw(file), json.loads((ROOT / f"schemas/{name}.schema.json").read_text()))
    board = space.cli("leaderboard", "out", "-o", "site")
    assert (board.status, "study.json: is a study's index" in board.err) == (0, True)
    assert space.cli("verify", "out", "--require", "cells[*].uplift.low > 0").status == 4
    with monkeypatch.context() as stranger:
        stranger.setenv("SWARMBENCH_HOME", str(space.folder / "other-home"))
        assert space.cli("verify", "out").status == 3
        assert space.cli("report", "out", "-o", "table.tex").status == 0
        assert "Unknown signer" in (space.folder / "table.tex").read_text()
    sign_again(space, lambda index: index["study"].update(swarms=list(map(str, range(101)))))
    space.cli("verify", "out").fails(2, "over the limit of 100")


def test_a_cell_stays_a_cell_when_it_is_replayed_and_not_when_its_plan_changes(space):
    run(space)
    assert space.run("--reuse", CELL) == space.read_raw(CELL)["report"]
    assert "one of 4 cells in a study of 2 swarms on 2 splits" in space.read_raw()["report"]["sentence"]
    assert "exploratory" in space.run("--reuse", CELL, "--protocol", "majority")["caveats"]
    assert "study" not in space.read_raw()["plan"]


def test_names_stay_text_and_no_other_file_is_replaced(space):
    report = run(space, AWKWARD)
    for ending in ("html", "md", "csv", "tex") * 2:
        assert space.cli("report", "out", "-o", f"table.{ending}").status == 0
    html, markdown, latex = ((space.folder / f"table.{ending}").read_text() for ending in ("html", "md", "tex"))
    assert "=1+1 &lt;b&gt;" in html
    assert "=1+1 <b>" not in html + markdown
    assert len({line.count("|") for line in markdown.splitlines() if "uplift |" in line}) == 1
    assert latex.isascii()
    rows = list(csv.DictReader((space.folder / "table.csv").read_text().splitlines()))
    assert [row["swarm"] for row in rows] == [f"'{AWKWARD[0]}", AWKWARD[1]] * 3
    lows = [each["uplift"]["low"] for each in report["cells"] + report["pooled"]]
    assert [float(row["uplift_low"]) for row in rows] == lows
    space.write("paper.tex", "My paper")
    space.cli("report", "out", "-o", "paper.tex").fails(2, "--force")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
def test_the_latex_compiles_by_itself_and_in_a_paper(space):
    run(space, AWKWARD)
    assert space.cli("report", "out", "-o", "table.tex").status == 0
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}%s\typeout{the paper went on}\end{document}"
    space.write("plain.tex", paper % r"\input{table}")
    space.write("float.tex", paper % (r"\begin{table}\centering\input{table}\caption{Uplift}\end{table}" * 2))
    for name in ("table", "plain", "float"):
        command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode", name]
        made = subprocess.run(command, capture_output=True, text=True, check=False)
        assert made.returncode == 0, made.stdout
        assert (space.folder / f"{name}.pdf").stat().st_size > 5000
        assert ("the paper went on" in made.stdout) == (name != "table")
        assert "Missing character" not in (space.folder / f"{name}.log").read_text()
