import asyncio
import json
from pathlib import Path

import pytest
from workspace import member

import swarmbench

AGENTS = """
    import asyncio

    def note(name):
        with open("calls.log", "a") as log:
            log.write(name + "\\n")

    def plain(prompt):
        note("plain")
        print("thinking aloud")
        return "ANSWER: a"

    async def sure(prompt):
        note("sure")
        await asyncio.sleep(0)
        return "b", 0.75

    def silent(prompt):
        return None
"""
PAIR = "-m", "python/agents:plain", "-m", "python/agents:sure"


@pytest.fixture
def called(space):
    space.write("agents.py", AGENTS)
    space.first = space.run(space.split("aab"), *PAIR)
    space.original = space.last
    Path("calls.log").write_text("")
    return space


def calls():
    return Path("calls.log").read_text().split()


def test_plain_and_async_functions_are_members(called):
    assert [entry["score"]["value"] for entry in called.first["members"]] == pytest.approx([2 / 3, 1 / 3])
    assert called.read()["evidence"]["sheets"][1]["confidence"] == [0.75] * 3
    assert "recorded" not in called.first["sentence"]
    assert str(called.folder) not in json.dumps(called.read())


def test_a_replay_calls_nothing_and_gives_the_same_bytes(called):
    first = called.cli("run", "split.yaml", *PAIR, "--json", "-o", "first.json").out
    called.write("agents.py", "raise SystemExit('imported')")
    assert called.cli("run", "--reuse", "first.json", "--offline", "--json").out == first
    assert called.cli("run", "split.yaml", *PAIR, "--reuse", "first.json", "--offline", "--json").out == first


def test_a_what_if_is_free_and_stays_marked_as_exploratory(called):
    report = called.run("--reuse", called.original, "--protocol", "unanimous")
    assert (report["swarm"]["value"], calls()) == (0, [])
    assert "exploratory" in report["caveats"]
    assert "exploratory" in called.run("--reuse", called.last)["caveats"]
    assert {entry["source"] for entry in report["members"]} == {"called"}


def test_only_narrows_a_reused_panel_and_its_faults(space):
    space.vote("ab", dict.fromkeys("mnopqrst", "ab"))
    report = space.run("--reuse", space.last, "--offline", "--only", "m", "--only", "n")
    assert [level["count"] for level in report["faults"][0]["levels"]] == [0, 1]
    assert (space.read()["plan"]["left_out"], member(report, "m")["source"]) == (list("opqrst"), "imported")


def test_reuse_calls_only_what_is_missing(called):
    longer = called.split("aabb", name="longer.yaml")
    called.cli("run", longer, *PAIR, "--reuse", called.original, "--offline").fails(2, "offline", "1 call")
    called.run(longer, *PAIR, "--reuse", called.original)
    assert sorted(calls()) == ["plain", "sure"]


def test_a_changed_prompt_reuses_nothing(called):
    swarm = called.swarm(prompt="Think: {prompt}")
    report = called.run("split.yaml", *PAIR, "--swarm", swarm, "--reuse", called.original)
    assert len(calls()) == 6
    assert "exploratory" not in report["caveats"]


def test_a_forged_artefact_is_not_reused(called):
    forged = called.sign_again(lambda document: document["report"].update(verdict="benefit"))
    called.cli("run", "--reuse", forged).fails(1, "verdict")


def test_running_again_is_a_true_rerun(called):
    assert called.held == 0
    called.run("split.yaml", *PAIR)
    assert len(calls()) == 6


def test_a_function_that_raises_stops_the_run_and_others_keep_their_replies(called, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "hunter2hunter2")
    fragile = (
        "import os\ndef answer(prompt):\n    if '2' in prompt: raise OSError(os.environ['MY_API_KEY'])\n    return 'a'"
    )
    called.write("fragile.py", fragile)
    arguments = "split.yaml", "-m", "python/agents:plain", "-m", "python/fragile:answer"
    stopped = called.cli("run", *arguments, "-o", "never.json")
    stopped.fails(5, "OSError: $MY_API_KEY", "resumes")
    assert not Path("never.json").exists()
    called.write("fragile.py", "def answer(prompt): return 'b'")
    report = called.run(*arguments)
    assert (calls(), member(report, "python/fragile:answer")["score"]["value"]) == (["plain"] * 3, pytest.approx(1 / 3))


def test_no_earlier_file_is_lost(called):
    original = Path(called.original).read_bytes()
    called.cli("run", "split.yaml", *PAIR, "--seed", 2, "-o", called.original).fails(2, "exists", "--force")
    called.cli("run", "split.yaml", *PAIR, "-o", "split.yaml").fails(2, "exists")
    assert calls() == []
    assert called.cli("run", "split.yaml", *PAIR, "-o", called.original).status == 0
    assert Path("run-1-2.json").read_bytes() == original
    for _ in range(2):
        called.cli("run", "split.yaml", *PAIR)
    assert len(list(Path().glob("panel-on-quiz*.json"))) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("members:\n  - model: openai/a\n    temprature: 1\n", ["swarm.yaml:3", "did you mean `temperature`"]),
        ("members:\n  - model: openai/a\nsystem: Be strict.\n", ["swarm.yaml:3", "unknown key `system`"]),
        ("members:\n  - {model: openai/a, weight: heavy}\n", ["swarm.yaml:2", "`weight`", "a number"]),
        ("members:\n  - {model: openai/a, weight: nan}\n", ["swarm.yaml:2", "`weight`"]),
        ("members:\n  - {id: a, model: openai/a}\n  - {id: a, model: openai/b}\n", ["swarm.yaml:3", "two members"]),
        ("members:\n  - modle: openai/a\n", ["swarm.yaml:2", "did you mean `model`"]),
        ("members:\n\t- openai/a\n", ["swarm.yaml:2", "tab"]),
        ("members:\n  - gpt-5\n", ["swarm.yaml:2", "openai/"]),
        ("members:\n  - {model: 'python/a:b', temperature: 1}\n", ["swarm.yaml:2", "no effect"]),
        ("members:\n  - {id: ghost}\n", ["swarm.yaml:2", "--answers"]),
        ("members: [openai/a]\n", ["swarm.yaml:1", "two or more"]),
        ("members: [openai/a, openai/b]\nprotocol: pluralty\n", ["swarm.yaml:2", "did you mean `plurality`"]),
        ("members: [openai/a, openai/b]\nprompt: Answer!\n", ["swarm.yaml:2", "{prompt}"]),
        ("members: ['python/nowhere:a', 'python/nowhere:b']\n", ["cannot be loaded", "nowhere"]),
    ],
)
def test_a_bad_swarm_file_gets_its_line_and_mend(space, text, words):
    space.cli("run", space.split("a"), "--swarm", space.write("swarm.yaml", text)).fails(2, *words)


def test_a_model_cannot_answer_an_item_with_no_prompt(space):
    space.write("agents.py", AGENTS)
    space.cli("run", space.split("a", prompt=None), *PAIR).fails(2, "no prompt")


def test_with_no_arguments_a_measured_swarm_is_replayed(space):
    ran = space.cli("run")
    assert ran.status == 0
    assert 'On "everyday" (600 model-written items)' in ran.out
    assert "To measure your own" in ran.out


def test_the_python_api_works_inside_an_event_loop(called):
    async def notebook_cell():
        return swarmbench.run("split.yaml", models=PAIR[1::2], output="api.json")

    result = asyncio.run(notebook_cell())
    assert swarmbench.verify(result.path).artefact.report == result.report
    assert result.report.sentence == called.first["sentence"]


def test_two_artefacts_cannot_hide_a_member_behind_one_id(space):
    space.vote("ab", {"m": "aa", "n": "bb"})
    first = space.last
    space.vote("ab", {"m": "ab", "o": "bb"})
    space.cli("run", "--reuse", first, "--reuse", space.last).fails(2, "different members called `m`")


def test_a_reader_that_leaves_early_changes_no_status(called):
    process = called.start("run", "split.yaml", *PAIR, "-o", "piped.json", "--require", "uplift.low > 0")
    process.stdout.close()
    process.stderr.close()
    assert (process.wait(), Path("piped.json").exists()) == (4, True)


def test_a_file_in_the_wrong_place_is_named_for_what_it_is(called):
    called.cli("run", called.original).fails(2, "is an artefact", "--reuse")
    called.cli("run", called.swarm(members=PAIR[1::2])).fails(2, "is a swarm file", "--swarm")
    called.cli("run", "split.yaml", *PAIR, "-o", "page.html").fails(2, "swarmbench report")


def test_a_function_edited_between_two_runs_in_one_process_is_loaded_again(space):
    split, scores = space.split("a"), []
    for answer in ("a", "wrong"):
        Path("edited.py").write_text(f"def answer(prompt): return {answer!r}")
        scores.append(swarmbench.run(split, models=["python/edited:answer"] * 2).report.swarm.value)
    assert scores == [1, 0]


def test_an_output_that_no_file_could_have_is_refused(called):
    for name in ("/", "x" * 300):
        called.cli("run", "split.yaml", *PAIR, "-o", name).fails(2, name)


@pytest.mark.parametrize("option", [{"force": "no"}, {"control": "false"}, {"name": ["x"]}, {"seed": "3"}])
def test_an_option_of_the_wrong_type_is_refused(space, option):
    with pytest.raises(swarmbench.SwarmbenchError, match=f"`{next(iter(option))}` takes"):
        swarmbench.run(space.split("ab"), answers=space.answers({"m": "ab", "n": "aa"}), **option)
