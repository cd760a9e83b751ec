"""Each provider's address, key, headers, price and output cap. Only loopback is ever called."""

import pytest
from provider_server import KEYS, Raw, Text, reply_body

from swarmbench.errors import InputError
from swarmbench.members.hosted.default_caps import default_cap
from swarmbench.members.hosted.dialects import describe_request
from swarmbench.members.hosted.endpoints import find_endpoint, require_key
from swarmbench.members.hosted.prices import list_price
from swarmbench.plan.member import MemberSpec
from swarmbench.plan.providers import PROVIDERS

AZURE = "https://mine.openai.azure.com"
COMPATIBLE = [kind for kind, provider in PROVIDERS.items() if provider.dialect == "openai"]


def member(model, **settings):
    return MemberSpec(id="one", model=model, max_tokens=64, **settings)


def price(model, environ=None, **settings):
    spec = member(model, **settings)
    return list_price(spec, find_endpoint(spec, environ or {"AZURE_OPENAI_ENDPOINT": AZURE}))


@pytest.mark.parametrize(
    ("kind", "variable", "url", "header"),
    [
        ("azure", "AZURE_OPENAI_API_KEY", f"{AZURE}/openai/v1", {"api-key": "k"}),
        ("azure", "AZURE_OPENAI_AD_TOKEN", f"{AZURE}/openai/v1", None),
        ("anthropic", "ANTHROPIC_AUTH_TOKEN", "https://api.anthropic.com/v1", None),
        ("deepseek", "DEEPSEEK_API_KEY", "https://api.deepseek.com/v1", None),
        ("groq", "GROQ_API_KEY", "https://api.groq.com/openai/v1", None),
        ("mistral", "MISTRAL_API_KEY", "https://api.mistral.ai/v1", None),
        ("ollama", "OLLAMA_API_KEY", "http://127.0.0.1:11434/v1", None),
        ("openrouter", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1", None),
        ("together", "TOGETHER_API_KEY", "https://api.together.ai/v1", None),
        ("xai", "XAI_API_KEY", "https://api.x.ai/v1", None),
    ],
)
def test_the_usual_address_and_key(kind, variable, url, header):
    endpoint = find_endpoint(member(f"{kind}/m"), {variable: "k", "AZURE_OPENAI_ENDPOINT": f"{AZURE}/"})
    assert (endpoint.public_url, endpoint.headers) == (url, header or {"Authorization": "Bearer k"})
    assert not endpoint.needs_consent


@pytest.mark.parametrize(
    ("kind", "given", "url"),
    [
        ("ollama", "gpu", "http://gpu:11434/v1"),
        ("ollama", ":8000", "http://127.0.0.1:8000/v1"),
        ("ollama", "[::1]", "http://[::1]:11434/v1"),
        ("ollama", "https://ollama.com", "https://ollama.com/v1"),
        ("groq", "https://api.groq.com/openai", "https://api.groq.com/openai/v1"),
        ("groq", "https://api.groq.com/openai/v1/", "https://api.groq.com/openai/v1"),
        ("azure", f"{AZURE}/openai/deployments/d/chat/completions?api-version=1", f"{AZURE}/openai/deployments/d"),
        ("openai", AZURE, f"{AZURE}/openai/v1"),
    ],
)
def test_an_address_as_people_write_it(kind, given, url):
    assert find_endpoint(member(f"{kind}/m"), {PROVIDERS[kind].url_variables[0]: given}).public_url == url


def test_azure_needs_an_address_and_ollama_no_key():
    with pytest.raises(InputError, match="AZURE_OPENAI_ENDPOINT is not set"):
        find_endpoint(member("azure/d"), {})
    spec = member("ollama/m")
    require_key(spec, find_endpoint(spec, {}))


@pytest.mark.parametrize("url", ["https://eu.api.openai.com/v1", f"{AZURE}/openai/v1"])
def test_hosts_of_openais_models_get_the_newer_cap_field(url):
    spec = member("openai/m", base_url=url)
    assert "max_completion_tokens" in describe_request(spec, find_endpoint(spec, {}), "Q")[1]


def test_every_compatible_provider_answers_and_is_reached_by_a_program(space, server, monkeypatch):
    for kind in COMPATIBLE:
        monkeypatch.setenv(PROVIDERS[kind].url_variables[0], f"{server.url}/v1")
        monkeypatch.setenv(PROVIDERS[kind].key_variables[0], f"key-of-{kind}")
    space.write(
        "team.py",
        f"""
        import json, os, urllib.request

        def answer(prompt):
            for kind in {COMPATIBLE}:
                body = json.dumps({{"model": kind + "-m", "messages": [{{"role": "user", "content": "relayed"}}]}})
                headers = {{"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}}
                url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
                urllib.request.urlopen(urllib.request.Request(url, body.encode(), headers)).read()
            return "a"
        """,
    )
    protocol = {"name": "external", "command": "team:answer"}
    swarm = space.swarm(members=[f"{kind}/{kind}-m" for kind in COMPATIBLE], protocol=protocol, faults=[])
    assert space.run(space.split("a"), "--swarm", swarm)["swarm"]["value"] == 1
    sent = [
        (each.model, each.prompt == "relayed", each.headers.get("api-key") or each.headers["Authorization"][7:])
        for each in server.requests
    ]
    assert sorted(sent) == sorted((f"{kind}-m", way, f"key-of-{kind}") for kind in COMPATIBLE for way in (False, True))


def test_headers_are_sent_and_never_stored(space, server, monkeypatch):
    values = {"OPENAI_ORG_ID": "org-mine", "OPENAI_PROJECT_ID": "proj_mine", "TEAM": "blue-team"}
    for name, value in (values | {"ANTHROPIC_CUSTOM_HEADERS": "X-Route: east\nAnthropic-Version: 2026-10-21"}).items():
        monkeypatch.setenv(name, value)
    elsewhere = {"model": "openai/n", "base_url": server.url, "headers": {"X-Team": "t=${TEAM}"}}
    space.run(space.split("a"), "--swarm", space.swarm(members=["openai/m", "anthropic/c", elsewhere]))
    sent = {request.model: request.headers for request in server.requests}
    assert (sent["m"]["OpenAI-Organization"], sent["m"]["OpenAI-Project"]) == ("org-mine", "proj_mine")
    assert (sent["c"]["X-Route"], sent["c"].getall("anthropic-version")) == ("east", ["2026-10-21"])
    assert sent["n"]["X-Team"] == "t=blue-team"
    assert not {"authorization", "openai-organization"} & set(map(str.lower, sent["n"]))
    assert not any(word in str(space.read()) for word in (*values.values(), "X-Route", "X-Team"))


@pytest.mark.parametrize("headers", [{"Host": "hush"}, {"A b": "hush"}, {"A": "hush\nB: c"}, {"A": "${hush-1}"}])
def test_a_bad_header_is_refused_without_being_shown(headers):
    with pytest.raises(InputError, match="headers") as caught:
        find_endpoint(member("openai/m", headers=headers), {})
    assert "hush" not in str(caught.value)


@pytest.mark.parametrize(
    "model",
    [
        "deepseek/deepseek-v4-pro",
        "groq/openai/gpt-oss-120b",
        "mistral/mistral-large-2512",
        "xai/grok-4.7",
        "together/Qwen/Qwen3.5-9B",
        "openrouter/anthropic/claude-opus-4.7",
    ],
)
def test_a_price_is_the_same_by_name_and_by_base_url(model):
    kind, _, name = model.partition("/")
    assert price(model).output > 0
    assert price(f"openai/{name}", base_url=PROVIDERS[kind].origin) == price(model)


def test_azure_regional_and_other_known_hosts_have_prices():
    assert price("azure/gpt-6.2-sol").output > 0
    assert price("openai/gpt-6.2-sol", base_url="https://eu.api.openai.com") == price("openai/gpt-6.2-sol")
    assert price("openai/gpt-oss-120b", base_url="https://api.cerebras.ai/v1").output > 0
    assert price("openai/gpt-oss-120b", base_url="http://127.0.0.1:8000") is None


def test_ollama_is_free_on_loopback_alone():
    assert price("ollama/deepseek-r1").is_free
    assert price("ollama/deepseek-r1", {"OLLAMA_HOST": "0.0.0.0"}).is_free
    assert price("ollama/deepseek-r1", {"OLLAMA_HOST": "gpu"}) is None
    assert price("ollama/gpt-oss:120b-cloud") is None


def test_a_service_tier_or_speed_sets_the_price():
    def output(model, **extra):
        return price(model, extra=extra).output

    luna, opus, gemini = "openai/gpt-6-luna", "anthropic/claude-opus-5-6", "gemini/gemini-4-hydrogen"
    assert output(luna, service_tier="flex") < output(luna) < output(luna, service_tier="priority")
    assert output(luna, service_tier="auto") == output(luna)
    assert output("openai/gpt-6.2-sol", service_tier="ultrafast") > output("openai/gpt-6.2-sol", service_tier="fast")
    assert output(opus, speed="fast") > output(opus, speed="standard")
    assert output(gemini, serviceTier="PRIORITY") > output(gemini)
    assert price(luna, extra={"service_tier": "unheard-of"}) is None


def test_a_priced_tier_may_run_under_a_cap(space, server):
    members = [{"model": "openai/gpt-6-luna", "extra": {"service_tier": "priority"}}, "openai/gpt-6-luna"]
    space.run(space.split("a"), "--swarm", space.swarm(members=members), "--max-spend", 1)
    dear, plain = (each["price"]["output"] for each in space.read()["plan"]["members"])
    assert dear > plain


def test_deepseeks_cached_tokens_are_counted(space, server, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_BASE_URL", server.url)
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEYS["openai"])
    usage = {"prompt_tokens": 100, "completion_tokens": 1, "prompt_cache_hit_tokens": 64}
    server.play(Raw(200, reply_body("openai", "m", Text("a")) | {"usage": usage}))
    space.run(space.split("a"), "-m", "deepseek/deepseek-v4-pro", "-m", "deepseek/deepseek-flash")
    assert [sheet["cache_read_tokens"] for sheet in space.read()["evidence"]["sheets"]] == [[64], [64]]


@pytest.mark.parametrize(
    ("cap", "names"),
    [
        (32_000, "gpt-6.2-sol gpt-5.4-mini o3 openai/gpt-oss-20b claude-opus-5-6 claude-3-7-sonnet gemini-4-hydrogen"),
        (32_000, "deepseek-reasoner deepseek-v4-pro grok-4.7 magistral-small qwen3:8b Qwen/Qwen3-4B-Thinking-2507"),
        (8192, "m gpt-4o gpt-4.1 gpt-5.2-chat-latest claude-3-5-haiku gemini-2.0-flash deepseek-chat llama-3.3-70b"),
        (4096, "gpt-3.5-turbo gpt-35-turbo gpt-4 gpt-4-turbo gpt-4o-2024-05-13 claude-3-haiku-20240307"),
    ],
)
def test_the_default_cap_suits_the_model(cap, names):
    assert {name: default_cap(member(f"openai/{name}")) for name in names.split()} == dict.fromkeys(names.split(), cap)


def test_a_model_that_is_told_to_reason_gets_room_to():
    assert default_cap(member("azure/production", extra={"reasoning_effort": "high"})) == 32_000


def test_a_member_keeps_the_earlier_default_cap_with_its_paid_replies(space, server):
    models = "openai/gpt-6-luna", "anthropic/claude-opus-5-6"
    space.run(
        space.split("ab"), "--swarm", space.swarm(members=[{"model": each, "max_tokens": 8192} for each in models])
    )
    server.requests.clear()
    space.run("split.yaml", "--reuse", space.last, "--swarm", space.swarm(members=[*models, "openai/gpt-6.2-sol"]))
    assert [(each.model, each.max_tokens) for each in server.requests] == [("gpt-6.2-sol", 32_000)] * 2
