"""Telling a program's answer from the logs that it prints. The samples of logs here are model-written."""

import json
import sys

import pytest
from programs import external, sheet
from provider_server import Text

from swarmbench.errors import InputError
from swarmbench.members.programs.output import Answers, Printed
from swarmbench.plan.split import Item, Split

CALL = "<call>"  # where the last call is made
PANEL = "╭──── Crew ────╮\n│ Paris, Rome  │\n╰──────────────╯\n"
RULE = "━" * 36 + " Step 1 " + "━" * 36 + "\n"
STEP = "[Step 1: Duration 0.01 seconds| Input tokens: 10 | Output tokens:\n5]\n"
TASK = "Name the capital of France."


def find(text, said="", gold="Paris", scoring="text"):
    split = Split("quiz", "written", scoring, [Item(id="q", answer=gold)])
    sent = json.dumps({"messages": [{"content": each} for each in (TASK, "Paris or Rome", said)]})
    early = text.partition(CALL)[0] if CALL in text else ""
    return Answers(split).find(Printed(text.replace(CALL, ""), early, TASK, "", sent, said)).strip()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"{CALL}one\n\n  two\n---\n# Title\n| a | b |\n|---|---|\nINFORMATION: x", ""),
        (f"Paris is it\n{CALL}", "Paris is it"),
        (f"Part 1: Paris is it\n{CALL}Part 2: Rome", "Paris is it\nRome"),
        (f"The capitals:\n12\n{CALL}14", ""),
        (f"ANSWER: {CALL}Paris", "Paris"),
        (f"{CALL}{PANEL}ERROR:root:disk full", f"{PANEL}ERROR:root:disk full"),
        (f'{CALL}{{"answer": "Paris"}}', '{"answer": "Paris"}'),
        ('{"answer": 1}\n{"answer": 2}', ""),
    ],
)
def test_output_with_no_sign_of_logs_is_all_answer(text, said):
    assert find(text, said) == text.replace(CALL, "").strip()


@pytest.mark.parametrize(
    "text",
    [
        f"{PANEL}{RULE}{CALL}Execution logs:\nRome\nFinal answer: Paris\n{STEP}Paris\n",
        f"{PANEL}{RULE}Out: Rome\n{STEP}{RULE}Final answer: Paris\n{STEP}",
        f"\x1b[36m{PANEL}\x1b[0mloose words\n{CALL}{PANEL}\nParis\n\n{PANEL}",
        "\x1b[1m> Entering new AgentExecutor chain...\x1b[0m\nRome\n\x1b[1m> Finished chain.\x1b[0m\nParis",
        f"INFO:root:asking\n{CALL}2027-01-02 10:00:00,123 - httpx - INFO - 200 OK\nParis\n[INFO] done",
        f"Task: {TASK}\n{CALL}Paris",
        f"Search gave: Paris or Rome\n{CALL}Paris",
        f'Rome\n{PANEL}Rome\n{{"answer": "Paris", "cost": 1}}\n',
    ],
)
def test_logs_are_left_out(text):
    assert find(text) == "Paris"


@pytest.mark.parametrize(
    "text",
    [
        f"{PANEL}{CALL}{PANEL}",
        f"{CALL}Paris\n{PANEL}Rome",
        f"Task: {TASK}\nParis\n{CALL}",
        "---------- TextMessage (user) ----------\nRome\nParis",
        f"Final answer: Paris, wrapped\nto fit\n{STEP}",
    ],
)
def test_nothing_is_guessed(text):
    with pytest.raises(InputError, match="standard error"):
        find(text)


def test_an_object_with_answer_is_unwrapped_unless_the_gold_is_one():
    assert find('log\n{"answer": {"a": 1}}', gold='{"a": 1}', scoring="json") == '{"a": 1}'
    assert find('log\n{"answer": [1]}', gold='{"answer": [2]}', scoring="json") == '{"answer": [1]}'
    assert find('{"answer": null}') == find(f"Final answer: \n{STEP}\n") == ""


def test_a_buffered_echo_of_the_task_is_not_scored(space, server, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    server.play("wrong")
    _, *swarm = external(space, 'print("Working on", prompt); return ask("m", prompt)')
    report = space.run(space.split(["Question"] * 8, "contains"), *swarm)
    assert (report["swarm"]["value"], set(sheet(space)["text"])) == (0, {"wrong"})


SMOLAGENTS = '''
import sys
import smolagents

@smolagents.tool
def search(query: str) -> str:
    """Finds capitals.

    Args:
        query: what to look for
    """
    return "Paris, Rome and Oslo"

model = smolagents.OpenAIServerModel("m")
answer = smolagents.{kind}(tools=[search], model=model).run(sys.stdin.read())
{end}
'''


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "end"), [("CodeAgent", "print(answer)"), ("ToolCallingAgent", "")])
def test_smolagents_with_its_default_logging(space, server, monkeypatch, kind, end):
    def respond(request):
        if not request.system:
            return "Paris"
        is_first = len(request.body["messages"]) == 2
        if kind == "CodeAgent":
            return "<code>print(search('x'))" + ("</code>" if is_first else "\nfinal_answer('Paris')</code>")
        return Text('{"query": "x"}', tool="search") if is_first else Text('{"answer": "Paris"}', tool="final_answer")

    for name in ("HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(name, "1")
    server.respond = respond
    command = [sys.executable, space.write("smol.py", SMOLAGENTS.format(kind=kind, end=end))]
    swarm = space.swarm(members=["openai/m"], protocol={"name": "external", "command": command}, faults=[])
    report = space.run(space.split(["Paris", "Rome", "Oslo"], "contains"), "--swarm", swarm)
    assert (report["swarm"]["value"], sheet(space)["text"]) == (pytest.approx(1 / 3), ["Paris"] * 3)
