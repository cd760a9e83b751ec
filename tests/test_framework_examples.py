"""The programs in examples/, with their real frameworks, against a loopback server."""

import asyncio
import json
import os
import sys
from pathlib import Path

import pytest
from gateway_rig import TOKEN, rig
from programs import sheet
from provider_server import Text
from workspace import ROOT, member, position, values

from swarmbench.calls import Relayed, ToolCall
from swarmbench.members.programs.environment import gateway_variables

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def frameworks(monkeypatch, closed_url):
    for variable in ("https_proxy", "HTTPS_PROXY"):  # a client that ignored its base URL would get nowhere
        monkeypatch.setenv(variable, closed_url)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for variable in ("OPENAI_AGENTS_DISABLE_TRACING", "CREWAI_DISABLE_TELEMETRY", "PYDANTIC_AI_NO_VERSION_CHECK"):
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


def solver_and_reviewer(request):
    """Alone it is wrong. As the solver it multiplies and reads the tool's result, and as the reviewer it agrees."""
    if "42.0" in json.dumps(request.body):
        return "ANSWER: 42"
    if not request.system:
        return "ANSWER: 0"
    if "reviewer" in request.system:
        return request.prompt.partition("Draft: ")[2]
    return Text('{"factors": [6, 7]}', tool="multiply")


@pytest.mark.parametrize(
    ("example", "solver", "reviewer"),
    [("anthropic-sdk", "claude", "claude"), ("google-genai", "gemini", "gemini"), ("pydantic-ai", "claude", "gemini")],
)
def test_other_dialects_run_unchanged(space, server, example, solver, reviewer):
    server.respond = solver_and_reviewer
    swarm = ROOT / "examples" / example / "swarm.yaml"
    report = space.run(space.split(["42"], "number"), "--swarm", swarm, "--max-spend", 5)
    assert (report["swarm"]["value"], report["best_single"]["value"]) == (1, 0)
    assert (report["cost"]["swarm"]["tokens"]["value"], report["cost"]["swarm"]["dollars"]["value"] > 0) == (45, True)
    assert all(request.streams for request in server.requests if "reviewer" in (request.system or ""))
    product, draft, review = sheet(space)["relayed"][0]
    assert product["tool_calls"] == [{"name": "multiply", "arguments": '{"factors": [6, 7]}'}]
    assert (draft["member"], draft["role"], draft["text"]) == (solver, "solver", "ANSWER: 42")
    assert (review["member"], review["role"], review["text"]) == (reviewer, "reviewer", "ANSWER: 42")


async def with_anthropic(streams):
    from anthropic import AsyncAnthropic

    request = {"model": "a", "max_tokens": 9, "messages": [{"role": "user", "content": "Q"}]}
    async with AsyncAnthropic(_strict_response_validation=True) as client:
        if streams:
            async with client.messages.stream(**request) as stream:
                text, use = (await stream.get_final_message()).content
        else:
            text, use = (await client.messages.create(**request)).content
    return text.text, use.name, use.input


async def with_google(streams):
    from google import genai

    async with genai.Client().aio as client:
        if streams:
            (response,) = [each async for each in await client.models.generate_content_stream(model="g", contents="Q")]
        else:
            response = await client.models.generate_content(model="g", contents="Q")
    (call,) = response.function_calls
    return response.text, call.name, call.args


async def with_chat(streams):
    from openai import AsyncOpenAI

    request = {"model": "o", "messages": [{"role": "user", "content": "Q"}]}
    async with AsyncOpenAI(_strict_response_validation=True) as client:
        if streams:
            async with client.chat.completions.stream(**request) as stream:
                completion = await stream.get_final_completion()
        else:
            completion = await client.chat.completions.create(**request)
    (call,) = completion.choices[0].message.tool_calls
    return completion.choices[0].message.content, call.function.name, json.loads(call.function.arguments)


async def with_responses(streams):
    from openai import AsyncOpenAI

    async with AsyncOpenAI(_strict_response_validation=True) as client:
        if streams:
            async with client.responses.stream(model="o", input="Q") as stream:
                response = await stream.get_final_response()
        else:
            response = await client.responses.create(model="o", input="Q")
    return response.output_text, response.output[1].name, json.loads(response.output[1].arguments)


def with_pydantic_ai(model):
    async def ask(streams):
        from pydantic_ai import ModelRequest, direct

        messages = [ModelRequest.user_text_prompt("Q")]
        if streams:
            async with direct.model_request_stream(model, messages) as stream:
                assert [event async for event in stream]
            text, call = stream.get().parts
        else:
            text, call = (await direct.model_request(model, messages)).parts
        return text.content, call.tool_name, call.args_as_dict()

    return pytest.param(ask, id=f"pydantic-ai {model}")


@pytest.mark.parametrize(
    "ask",
    [
        *(with_anthropic, with_google, with_chat, with_responses),
        *map(with_pydantic_ai, ["anthropic:a", "google:g", "openai-chat:o", "openai-responses:o"]),
    ],
)
def test_each_sdk_accepts_a_garbled_reply(server, monkeypatch, ask):
    said = Relayed(member="any", text="Else", tool_calls=[ToolCall("look", '{"x": 1}')])

    async def garbled():
        async with rig(down=tuple("oag"), fault="garble", borrowed=dict.fromkeys("oag", said)) as gateway:
            for name, value in gateway_variables(gateway.url, TOKEN).items():
                monkeypatch.setenv(name, value)
            return [await ask(False), await ask(True)], [call.dropped for call in await gateway.calls()]

    assert asyncio.run(garbled()) == ([("Else", "look", {"x": 1})] * 2, [True] * 2)
    assert not server.requests


def test_the_sdks_list_count_and_embed(server, monkeypatch):
    from anthropic import Anthropic
    from google import genai
    from openai import AzureOpenAI, OpenAI

    def use():
        user, google = [{"role": "user", "content": "Q"}], genai.Client()
        listed = [*OpenAI().models.list(), *Anthropic().models.list()]
        assert [each.id for each in listed] + [each.name for each in google.models.list()] == [
            *("listed", "listed", "models/listed")
        ]
        assert Anthropic().messages.count_tokens(model="a", messages=user).input_tokens == 7
        assert google.models.count_tokens(model="g", contents="Q").total_tokens == 7
        assert google.models.embed_content(model="gemini-embedding-001", contents="Q").embeddings[0].values[0] == 0.5
        assert OpenAI().embeddings.create(model="text-embedding-3-small", input="Q").data[0].embedding[0] == 0.5
        assert AzureOpenAI(api_version="1").chat.completions.create(model="o", messages=user).choices

    async def relayed():
        async with rig() as gateway:
            for name, value in gateway_variables(gateway.url, TOKEN).items():
                monkeypatch.setenv(name, value)
            await asyncio.to_thread(use)
            return [(call.member, call.embedding) for call in await gateway.calls()]

    assert asyncio.run(relayed()) == [("g", True), ("o", True), ("o", None)]
