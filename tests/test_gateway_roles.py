"""The role that a request shows, and the variables that a program gets."""

import os

import pytest
from provider_server import KEYS

from swarmbench.members.hosted.endpoints import find_endpoint
from swarmbench.members.programs import environment
from swarmbench.members.programs.roles import role_of
from swarmbench.members.redaction import Redactor
from swarmbench.plan.member import MemberSpec

URL = "http://127.0.0.1:1/v1"  # only ever compared


def role(system, first="", **declared):
    return role_of(system, first, declared, Redactor([KEYS["openai"]]).evidence)


@pytest.mark.parametrize(
    ("system", "name", "piece"),
    [
        ("You are a senior code reviewer. Be harsh.", "senior code reviewer", "You are a senior code reviewer"),
        ("\n  you're the Planner who splits tasks", "planner", "you're the Planner"),
        ("You are an editor for a journal", "editor", "You are an editor"),
        ("You are a very calm and kind judge", "very calm", "You are a very calm"),
        ("You are a big red old slow bus driver", "big red old slow", "You are a big red old slow"),
        ("You are the head of research, in Oslo", "head of research", "You are the head of research"),
        ("Be brief. Act as a fact-checker: doubt all", "fact-checker", "Act as a fact-checker"),
        ("# Role: QA engineer\nFind bugs", "qa engineer", "Role: QA engineer"),
        ("You are the **critic**.", "critic", "You are the **critic"),
        ("You are Data Analyst. Born in 1980\nYour personal goal is: x", "data analyst", "You are Data Analyst"),
        ("You are writer. Born in 1980\nYour personal goal is: x", "writer", "You are writer"),
        ("Critic. Double check the plan.", "critic", "Critic"),
        ("You are in a role play game. The following roles", "speaker selector", "You are in a role play game"),
        ("# System context\nYou are part of a system.\nYou are the clerk.", "clerk", "You are the clerk"),
    ],
)
def test_a_role_is_named_from_its_introduction(system, name, piece):
    assert role(system) == (name, piece)
    assert role(system, mine=piece).name == "mine"


def test_other_prompts_get_a_name_that_hides_them_and_is_the_same_on_every_item():
    one, other = (role(f"Task {number}: solve this. {item}") for number, item in ((1, "2 + 2"), (22, "Why?")))
    assert one.name == other.name != role("You are given a list").name
    assert (one.name[:5], len(one.name), int(one.name[5:], 16) >= 0) == ("role-", 9, True)


def test_the_first_message_counts_only_without_a_system_prompt():
    assert role("", "You are the judge. Q").name == "judge"
    assert role("", "Hello. Judge this.", judge="Judge this").name == "judge"
    assert role("Be brief.", "Judge this.", judge="Judge this").name != "judge"
    assert role("", "A riddle. You are a bus driver.") is role("", "x" * 500 + "Judge", judge="Judge") is None


def test_the_earliest_piece_wins_and_then_the_longest():
    declared = {"short": "You are the lead", "long": "You are the\nlead reviewer", "cook": "You are the cook"}
    assert role("You are the lead reviewer. Ask: You are the cook", **declared).name == "long"
    assert role("You are the cook. Ask: You are the lead reviewer", **declared).name == "cook"
    assert role("You are a code reviewer.", Code_Reviewer="Review the diff").name == "Code_Reviewer"


@pytest.mark.parametrize("system", [f"You are the {KEYS['openai']}.", "You are the \x1b[31mred", "Go \ud800\x07 on"])
def test_a_name_holds_no_secret_and_can_be_printed(system):
    name, piece = role(system)
    assert (f"{name}{piece}".isprintable(), "zq7" in f"{name}{piece}".lower()) == (True, False)


def variables(monkeypatch, **given):
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    listed = [MemberSpec(id="m", model="openai/m", base_url="http://127.0.0.1:80/v1")]
    inherited = environment.without_providers(listed, [find_endpoint(listed[0], os.environ)])
    return inherited | environment.gateway_variables(URL, "token", listed)


def test_only_keys_and_routes_are_touched(monkeypatch):
    kept = {
        **dict.fromkeys(["LITELLM_TELEMETRY", "OPENAI_MODEL_NAME", "OPENAI_MAX_TOKENS", "OPENAI_API_VERSION"], "1"),
        "BASE_URL": "https://tool.example/api",
        "API_BASE": "/api",
        "TOOL_URL": "http://127.0.0.1:8000",
    }
    gone = {
        **dict.fromkeys(["LITELLM_MASTER_KEY", "GROQ_API_KEY", "ANTHROPIC_CUSTOM_HEADERS", "COHERE_BASE_URL"], "1"),
        "GOOGLE_GENAI_USE_VERTEXAI": "1",
        "OPENAI_SPARE": KEYS["anthropic"],
        "LLM": "http://127.0.0.1:80/v1",
    }
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT")
    got = variables(monkeypatch, **kept, **gone)
    assert kept.items() <= got.items()
    assert not got.keys() & {*gone, "AZURE_OPENAI_ENDPOINT", "ANTHROPIC_AUTH_TOKEN"}
    assert {got[f"{name}_API_KEY"] for name in ("OPENAI", "ANTHROPIC", "GEMINI", "GOOGLE")} == {"token"}


@pytest.mark.parametrize("url", ["https://api.openai.com/v1", "https://eu.api.openai.com", "http://localhost:80/v1"])
def test_a_generic_name_is_redirected_if_it_points_at_a_model(monkeypatch, url):
    assert variables(monkeypatch, BASE_URL=url)["BASE_URL"] == URL
