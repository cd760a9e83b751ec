"""A protocol that the user wrote: it is run once, and its artefact is checked without it."""

import json
import shutil

import pytest
from workspace import ROOT, position, values

import swarmbench

GOLD = list("abcd") * 10
LAST_WORD = """
import swarmbench

async def play(episode, times=1):
    replies = await episode.solo()
    for _ in range(times):
        replies = await episode.ask({member: f"Again. {episode.question}" for member in replies})
    return swarmbench.vote(replies)
"""


def right(prompt):
    return f"CONFIDENCE: 0.9\nANSWER: {GOLD[position(prompt)]}"


def right_on_second_thoughts(prompt):
    return right(prompt) if "Again" in prompt else "CONFIDENCE: 0.2\nANSWER: x"


def own(space, members, code=LAST_WORD, **settings):
    space.write("mine.py", code)
    return space.split(GOLD), "--swarm", space.swarm(**{"members": members, "protocol": "python/mine:play"} | settings)


def example(name):
    return (ROOT / f"examples/protocols/{name}.py").read_text()


def test_it_verifies_replays_and_is_shown_without_its_code(space, script):
    members = script(a=right_on_second_thoughts, b=right_on_second_thoughts, c=right)
    report = space.run(*own(space, members, faults=["drop", "collude"]))
    assert (report["swarm"]["value"], report["cost"]["swarm"]["calls"]["value"]) == (1, 6)
    assert [round["score"]["value"] for round in report["rounds"]] == [0, 1]
    assert "python/mine:play" in report["sentence"]
    assert "the protocol's decisions attested" in report["sentence"]
    assert "arms_may_differ" in report["caveats"]

    space.write("mine.py", "raise SystemExit('imported')")
    first = space.last
    assert space.cli("verify", first).status == 0
    assert space.run("--reuse", first) == report
    assert space.cli("report", first, "-o", "page.html").status == 0
    assert "Again. Question 7?" in (space.folder / "page.html").read_text()
    space.cli("run", "--reuse", first, "--seed", 2).fails(2, "the protocol's code")


def edit_scripts(change):
    def edit(document):
        (sheet,) = (sheet for sheet in document["evidence"]["sheets"] if sheet["step"] == "script")
        scripts = list(map(json.loads, sheet["text"]))
        change(scripts[0])
        sheet["text"] = list(map(json.dumps, scripts))

    return edit


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda script: script["rounds"].pop(), "unused evidence"),
        (lambda script: script["rounds"][1]["prompts"].update(a="Other words"), "other questions"),
        (lambda script: script["rounds"][1]["prompts"].update(z="Who?"), "not in the swarm"),
        (lambda script: script["rounds"].extend(script["rounds"] * 20), "max_rounds"),
        (lambda script: script.update(answers=["x"]), "report."),
        (lambda script: script.clear(), "does not fit"),
    ],
)
def test_a_changed_script_is_unsound(space, script, change, words):
    space.run(*own(space, script(a=right, b=right), faults=[]))
    space.cli("verify", space.sign_again(edit_scripts(change))).fails(1, words)


def test_it_gets_the_budget_the_control_and_the_forecast(space, server):
    server.respond = lambda request: right(request.prompt)
    members = [{"model": f"openai/{name}", "max_tokens": 10} for name in "mn"]
    arguments = own(space, members, protocol={"name": "python/mine:play", "times": 2}, faults=[])
    assert json.loads(space.cli("run", *arguments, "--dry-run", "--json").out)["calls"] == 6 * len(GOLD)
    assert not server.requests
    report = space.run(*arguments, "--control")
    assert report["control"]["cost"]["calls"]["value"] == report["cost"]["swarm"]["calls"]["value"] == 6
    report = space.run(*own(space, members, budget={"tokens": 160}, faults=[]))
    assert values(report["measures"])["budget_exhausted"] == 1


def test_a_stopped_run_resumes_once_the_code_is_mended(space, script):
    members = script(a=right, b=right)
    broken = LAST_WORD.replace("    return", "    assert 'Question 30?' not in episode.question\n    return")
    space.cli("run", *own(space, members, broken, faults=[])).fails(5, "item `q30`", "AssertionError", "line 8")
    space.run(*own(space, members, faults=[]))
    assert len(script.prompts) == len(set(script.prompts)) == 4 * len(GOLD)


def test_it_is_shown_no_gold_meta_or_fault(space, script):
    code = "async def play(episode):\n    return ' '.join(sorted(vars(episode)))"
    space.run(*own(space, script(a=right, b=right), code, faults=[]))
    (answer,) = {row["answer"] for row in swarmbench.verify(space.last).rows() if row["role"] == "swarm"}
    assert answer == "ask listed members question question_for shuffled solo weights"


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("return (await episode.solo())['a'].answer", 5, "absent from the replies"),
        ("return await episode.solo()", 5, "returned a dict"),
        ("await episode.ask({'z': 'Who?'})", 5, "`z` is not in the swarm"),
        ("await episode.ask('Well?')", 5, "takes a mapping"),
        ("while True: await episode.solo()", 5, "raise its `max_rounds`"),
        ("import asyncio; await asyncio.gather(*(episode.ask({m: 'Question 1?'}) for m in 'ab'))", 5, "one `ask`"),
    ],
)
def test_its_mistakes_are_named(space, script, body, status, words):
    space.cli("run", *own(space, script(a=right, b=right), f"async def play(episode):\n    {body}")).fails(
        status, words
    )


@pytest.mark.parametrize("protocol", ["python/mine:plain", {"name": "python/mine:play", "turns": 2}])
def test_a_function_that_cannot_be_called_is_refused_before_any_call(space, script, protocol):
    arguments = own(space, script(a=right, b=right), LAST_WORD + "\ndef plain(episode): ...", protocol=protocol)
    space.cli("run", *arguments).fails(2, "swarm.yaml:1", "cannot be called")
    assert not script.prompts


def test_the_ring_quotes_only_neighbours(space, script):
    members = script(**{name: lambda prompt, name=name: f"I am {name}.\n{right(prompt)}" for name in "abcde"})
    assert space.run(*own(space, members, example("ring")))["cost"]["swarm"]["calls"]["value"] == 15
    assert max(prompt.count("I am") for _, prompt in script.prompts) == 3


def test_the_round_table_follows_the_surest(space, script):
    members = script(a=right_on_second_thoughts, b=right_on_second_thoughts, c=right)
    report = space.run(*own(space, members, example("round_table")))
    assert (report["swarm"]["value"], report["measures"]["rounds_taken"]["value"]) == (1, 3)


def test_the_cascade_runs_on_recorded_answers_and_asks_the_large_model_only_on_disagreement(space):
    shutil.copy(ROOT / "examples/protocols/cascade.py", space.folder)
    wobbly = ["x" if number % 4 == 0 else answer for number, answer in enumerate(GOLD)]
    report = space.vote(GOLD, {"s": GOLD, "t": wobbly, "large": GOLD}, "--protocol", "python/cascade:play")
    assert (report["swarm"]["value"], report["measures"]["rounds_taken"]["value"]) == (1, 1.25)
    assert "arms_may_differ" not in report["caveats"]


@pytest.mark.parametrize("edited", ["helper.py", "choice.txt"])
def test_code_that_is_tuned_on_reused_replies_is_exploratory(space, edited):
    space.write("mine.py", "import helper\nasync def play(episode): return helper.pick(await episode.solo())")
    space.write("helper.py", "def pick(replies):\n    with open('choice.txt') as file: return replies.get(file.read())")
    space.write("choice.txt", "s")
    space.vote(GOLD, {"s": ["x"] * 40, "t": GOLD}, "--protocol", "python/mine:play")
    again = "--reuse", space.last, "--protocol", "python/mine:play"
    assert "exploratory" not in space.run(*again)["caveats"]
    space.write(edited, "t" if edited == "choice.txt" else "def pick(replies): return replies.get('t')")
    space.forget_modules()
    report = space.run(*again)
    assert (report["swarm"]["value"], "exploratory" in report["caveats"]) == (1, True)


def test_a_recorded_member_cannot_be_asked_more(space):
    space.write("mine.py", LAST_WORD)
    arguments = "--answers", space.answers({"s": GOLD, "t": GOLD}), "--protocol", "python/mine:play"
    space.cli("run", space.split(GOLD), *arguments).fails(5, "`s` is recorded")


def test_vote():
    heard = {"a": swarmbench.Heard("", "x"), "b": swarmbench.Heard("", "y"), "c": swarmbench.Heard("", None)}
    assert swarmbench.vote(heard) == ["x", "y"]
    assert swarmbench.vote(heard, weights={"a": 1, "b": 2, "c": 9}) == "y"
    assert swarmbench.vote(["x", None, "y", "x"]) == "x"
    assert swarmbench.vote({}) is None
