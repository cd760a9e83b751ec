"""The programs in examples/, with their real frameworks, against a loopback server."""

import json
import os
import sys
from pathlib import Path

import pytest
from provider_server import Text
from workspace import ROOT, member, position, values

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def frameworks(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for variable in ("OPENAI_AGENTS_DISABLE_TRACING", "CREWAI_DISABLE_TELEMETRY"):
        monkeypatch.setenv(variable, "true")
    for variable in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(variable, "false")


def model(request):
    """Knows the first item. For the second it hands over if it can, then multiplies, then reads the tool's result."""
    tools = [tool.get("function", tool)["name"] for tool in request.body["tools"]]
    last = (request.body.get("messages") or request.body["input"])[-1]
    if position(request.prompt) == 0:
        return "ANSWER: 7"
    if tools[0].startswith("transfer_to"):
        return Text("{}", tool=tools[0])
    if (result := last.get("content") or last.get("output")) == "42.0":
        return f"ANSWER: {result}"
    return Text(json.dumps({"factors": [6, 7]}), tool="multiply")


@pytest.mark.parametrize(
    ("example", "first", "second", "dialect"),
    [
        ("langgraph-swarm", "generalist", "specialist", "openai"),
        ("openai-agents", "front-desk", "accountant", "responses"),
    ],
)
def test_a_handoff_is_measured_against_each_agent_alone(space, server, example, first, second, dialect):
    server.respond = model
    report = space.run(space.split(["7", "42"], "number"), "--swarm", ROOT / "examples" / example / "swarm.yaml")
    assert {request.dialect for request in server.requests} == {dialect}
    assert (report["swarm"]["value"], report["uplift"]["value"]) == (1, 0)
    assert "arms_may_differ" not in report["caveats"]
    assert values(report["measures"]) == {"program_died": 0, f"calls_to_{first}": 1, f"calls_to_{second}": 1}
    assert (report["cost"]["swarm"]["tokens"]["value"], member(report, first)["cost"]["calls"]["value"]) == (30, 1.5)

    together, faulted = space.read()["evidence"]["sheets"][2:]
    handoff, product, answer = together["relayed"][1]
    assert (handoff["member"], handoff["tool_calls"][0]["name"]) == (first, f"transfer_to_{second}")
    assert (product["member"], product["tool_calls"][0]["arguments"]) == (second, '{"factors": [6, 7]}')
    assert answer["text"] == "ANSWER: 42.0"
    # The second item needs both agents, so it is lost whichever is down.
    assert (faulted["why"][1], faulted["relayed"][1][-1]["dropped"]) == ("crashed", True)
