"""Every command from Python, inside a running event loop as in a notebook."""

import asyncio
import json
import random
from pathlib import Path

import pytest
import typer
from workspace import position

import swarmbench
from swarmbench.cli import app

GOLD = list("abcd") * 40


def right_on(share, seed):
    draws = random.Random(seed)
    return [answer if draws.random() < share else f"wrong-{seed}" for answer in GOLD]


def in_a_loop(function):
    async def cell():
        return function()

    return asyncio.run(cell())


def test_every_command_has_its_function():
    names = []
    for name, command in typer.main.get_command(app).commands.items():
        names += [f"{name}_{each}" for each in getattr(command, "commands", ())] or [name.replace("import", "import_")]
    assert all(callable(getattr(swarmbench, name)) for name in names)
    assert set(names) <= set(swarmbench.__all__) == set(dir(swarmbench))


def test_calls_are_made_inside_a_running_loop(space, server, capsys):
    server.respond = lambda request: f"ANSWER: {GOLD[position(request.prompt)]}"
    space.write("waits.py", "import asyncio\n\nasync def answer(prompt):\n    await asyncio.sleep(0)\n    return 'a'")
    split, members = space.split(GOLD[:8]), {"models": ["openai/m", "python/waits:answer"], "protocol": "judge"}
    assert in_a_loop(lambda: swarmbench.dry_run(split, **members)).items == 8
    assert len(in_a_loop(lambda: swarmbench.pilot(split, items=2, **members)).items) == 2
    assert sum(held.replies for held in swarmbench.replies_list()) == len(list(swarmbench.replies_export())) == 6
    assert [held.replies for held in swarmbench.replies_clear("openai/m")] == [2]
    result = in_a_loop(lambda: swarmbench.run(split, **members))
    assert in_a_loop(lambda: swarmbench.verify(result.path)).report == result.report
    assert capsys.readouterr() == ("", "")


def test_rows_hold_numbers_as_numbers(space, server):
    server.respond = lambda request: "ANSWER: a" if request.model == "m" else ""
    members = [{"id": name, "model": f"openai/{name}", "price": {"input": 1e5, "output": 0}} for name in "mn"]
    result = swarmbench.run(space.split("ab"), swarm=space.swarm(members=members), repeats=2)
    rows = result.rows()
    assert rows == swarmbench.verify(result.path).rows()
    assert [(row["item"], row["repeat"], row["score"]) for row in rows if row["role"] == "swarm"] == [
        ("q0", 1, 1.0),
        ("q0", 2, 1.0),
        ("q1", 1, 0.0),
        ("q1", 2, 0.0),
    ]
    blank = next(row for row in rows if row["arm"] == "n")
    assert isinstance(blank.pop("seconds"), float)
    about = {"item": "q0", "repeat": 1, "topic": None, "cluster": None, "gold": "a", "arm": "n", "role": "member"}
    assert blank == about | {
        "answer": None,
        "why_no_answer": "blank",
        "score": 0,
        "calls": 1,
        "tokens": 15,
        "dollars": 1,
    }


def test_a_result_shows_itself_and_names_stay_text(space):
    answers = space.answers({"<script>": GOLD, "b": right_on(0.5, 1)})
    result = swarmbench.run(space.split(GOLD), answers=answers)
    assert repr(result) == result.report.sentence
    assert "&lt;script&gt;" in result._repr_html_()
    assert "<script" not in result._repr_html_()


def test_from_a_table_to_a_site(space):
    space.write(
        "items.csv", "\n".join(["id,question,answer", *(f"q{n},Question {n}?,{gold}" for n, gold in enumerate(GOLD))])
    )
    assert len(swarmbench.import_("items.csv", output="quiz", scoring="text").split.items) == len(GOLD)
    answers = space.answers({name: right_on(0.6, seed) for seed, name in enumerate("vwxyz")})
    result = swarmbench.run("quiz/split.yaml", answers=answers, output="runs/first.json")
    assert swarmbench.report(result.path, "first.md") == [Path("first.md")]
    assert swarmbench.lint("first.md") == []
    advised = swarmbench.advise(result.path)
    assert (advised.advice.action, Path("first-advised.yaml").exists()) == ("use_panel", True)
    site = swarmbench.leaderboard("runs", "site")
    assert (site.page.exists(), len(site.boards[0].standings)) == (True, 1)
    with pytest.raises(swarmbench.InputError, match="did you mean `gold`"):
        swarmbench.import_("items.csv", output="again", golds="answer")


def test_a_study(space):
    space.answers({"m": GOLD, "n": right_on(0.5, 1), "o": right_on(0.5, 2)})
    swarms = [space.write(f"{vote}.yaml", f"protocol: {vote}") for vote in ("plurality", "unanimous")]
    space.write(
        "s.yaml",
        json.dumps(
            {"name": "s", "splits": [{"split": space.split(GOLD), "answers": ["answers.jsonl"]}], "swarms": swarms}
        ),
    )
    study = in_a_loop(lambda: swarmbench.study("s.yaml", "paper"))
    assert study.rows() == swarmbench.verify("paper").rows()
    assert [(row["swarm"], row["best_single"], row["dollars"]) for row in study.rows()] == [
        ("plurality", 1, None),
        ("unanimous", 1, None),
    ]
    assert "<table" in study._repr_html_()
    assert swarmbench.report("paper", "table.tex") == [Path("table.tex")]


def test_keys_starters_and_generated_splits(space):
    Path("ci.pub").write_text(swarmbench.keys_show(swarmbench.keys_new("ci.pem")))
    started = swarmbench.init("first")
    result = swarmbench.run(started.split, swarm=started.swarm, key="ci.pem")
    with pytest.raises(swarmbench.UnknownSignerError):
        swarmbench.verify(result.path)
    swarmbench.keys_trust("ci.pub")
    assert swarmbench.verify(result.path).signer == result.signer
    assert swarmbench.generate("incidents", "new.yaml", items=3).content_digest() == swarmbench.freeze("new.yaml")
