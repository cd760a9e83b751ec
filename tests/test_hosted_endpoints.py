"""Which key goes to which address, and what is sent. Nothing here opens a connection."""

import subprocess
import sys

import pytest

from swarmbench.errors import InputError
from swarmbench.members.hosted.dialects import describe_request
from swarmbench.members.hosted.endpoints import KINDS, find_endpoint, require_key
from swarmbench.plan.member import MemberSpec

LOCAL = "http://127.0.0.1:8000"
KEYS = {"OPENAI_API_KEY": "o", "ANTHROPIC_API_KEY": "a", "GEMINI_API_KEY": "g", "OWN_KEY": "own"}


def member(kind, name="m", **settings):
    return MemberSpec(id="one", model=f"{kind}/{name}", max_tokens=64, **settings)


def describe(spec, environ=KEYS):
    return describe_request(spec, find_endpoint(spec, environ), "Q")


@pytest.mark.parametrize(
    ("kind", "url"),
    [
        ("openai", "https://api.openai.com/v1/chat/completions"),
        ("anthropic", "https://api.anthropic.com/v1/messages"),
        ("gemini", "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent"),
    ],
)
def test_a_standard_key_goes_to_its_provider(kind, url):
    endpoint = find_endpoint(member(kind), KEYS)
    assert (endpoint.key, endpoint.key_variable, endpoint.official) == (
        kind[0],
        f"{kind.upper()}_API_KEY",
        True,
    )
    assert describe(member(kind))[0] == url


@pytest.mark.parametrize(
    ("kind", "variable", "given", "path"),
    [
        ("openai", "OPENAI_BASE_URL", "/v1/", "/v1/chat/completions"),
        ("openai", "OPENAI_BASE_URL", "/", "/v1/chat/completions"),
        ("openai", "OPENAI_BASE_URL", "/chat/completions", "/chat/completions"),
        ("openai", "OPENAI_API_BASE", "/v1beta/openai", "/v1beta/openai/chat/completions"),
        ("anthropic", "ANTHROPIC_BASE_URL", "/gateway/", "/gateway/v1/messages"),
        ("anthropic", "ANTHROPIC_BASE_URL", "/v1", "/v1/messages"),
        ("gemini", "GOOGLE_GEMINI_BASE_URL", "", "/v1beta/models/m:generateContent"),
        ("gemini", "GEMINI_BASE_URL", "/v1/", "/v1/models/m:generateContent"),
    ],
)
def test_the_users_environment_moves_the_address_and_the_key_follows(kind, variable, given, path):
    environ = KEYS | {variable: LOCAL + given}
    endpoint = find_endpoint(member(kind), environ)
    assert (endpoint.key, endpoint.official, endpoint.host) == (kind[0], False, "127.0.0.1:8000")
    assert describe(member(kind), environ)[0] == LOCAL + path


def test_a_blank_variable_counts_as_unset():
    endpoint = find_endpoint(member("gemini"), {"GEMINI_API_KEY": " ", "GOOGLE_API_KEY": "g\n"})
    assert (endpoint.key, endpoint.key_variable) == ("g", "GOOGLE_API_KEY")


@pytest.mark.parametrize("kind", KINDS)
def test_an_address_in_a_file_gets_only_the_key_that_the_file_names(kind):
    keyless = member(kind, base_url=LOCAL)
    endpoint = find_endpoint(keyless, KEYS)
    assert (endpoint.key, endpoint.key_variable) == (None, None)
    require_key(keyless, endpoint)
    assert find_endpoint(member(kind, base_url=LOCAL, api_key_env="OWN_KEY"), KEYS).key == "own"


@pytest.mark.parametrize("name", ["OPENAI_API_KEY", "openai_api_key", "Google_Api_Key", "swarmbench_key"])
def test_a_file_cannot_send_a_standard_key_to_its_own_address(name):
    with pytest.raises(InputError, match=name):
        find_endpoint(member("openai", base_url=LOCAL, api_key_env=name), KEYS)


def test_one_providers_key_never_goes_to_another():
    assert find_endpoint(member("openai", api_key_env="OPENAI_API_KEY"), KEYS).key == "o"
    with pytest.raises(InputError):
        find_endpoint(member("openai", api_key_env="ANTHROPIC_API_KEY"), KEYS)


@pytest.mark.parametrize(
    ("settings", "environ"),
    [
        ({"api_key_env": "sk-hush"}, {}),
        ({"api_key_env": "gsk_hush4n8Cx2Vm6Lk1Jh9Gf3Ds7Aq5We0Rt8Yu"}, {}),
        ({}, {"OPENAI_API_KEY": "hush\nhush"}),
        ({}, {"OPENAI_BASE_URL": "hush:8000"}),
        *(
            ({"base_url": url}, {})
            for url in [
                "",
                "ftp://hush",
                "http://me:hush/x@h",
                "http://me:1/hush@h",
                "http://[hush",
                "http://a..b",
                "http://hush[::1]",
            ]
        ),
    ],
)
def test_bad_input_is_refused_without_being_shown(settings, environ):
    with pytest.raises(InputError) as caught:
        find_endpoint(member("openai", **settings), environ)
    assert "hush" not in str(caught.value)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({}, "OPENAI_API_KEY is not set"),
        ({"base_url": LOCAL, "api_key_env": "OWN_KEY"}, "OWN_KEY is not set"),
        ({"base_url": "https://api.openai.com/v1"}, "OPENAI_API_KEY is not set"),
        ({"base_url": "https://mine.openai.azure.com"}, "Name its variable in api_key_env"),
        ({"base_url": LOCAL, "headers": {"A": "${TEAM}"}}, "TEAM is not set"),
    ],
)
def test_a_missing_key_is_an_error_only_when_required(settings, named):
    spec = member("openai", **settings)
    endpoint = find_endpoint(spec, {})
    with pytest.raises(InputError, match=named):
        require_key(spec, endpoint)


def test_an_endpoint_shows_nothing_private():
    spec = member("openai", base_url="http://me:hush@127.0.0.1:8000/v1?k=hush#hush", api_key_env="OWN_KEY")
    endpoint = find_endpoint(spec, {"OWN_KEY": "hush"})
    assert endpoint.public_url == f"{LOCAL}/v1"
    assert "hush" not in repr((endpoint, endpoint.host, describe(spec)))


def test_bodies_hold_only_what_was_configured():
    user = [{"role": "user", "content": "Q"}]
    assert describe(member("openai"))[1] == {"model": "m", "messages": user, "max_completion_tokens": 64}
    assert describe(member("anthropic"))[1] == {"model": "m", "messages": user, "max_tokens": 64}
    assert describe(member("gemini"))[1] == {
        "contents": [{"role": "user", "parts": [{"text": "Q"}]}],
        "generationConfig": {"maxOutputTokens": 64},
    }


def test_compatible_servers_get_the_older_cap_field_unless_told_otherwise():
    assert "max_tokens" in describe(member("openai", base_url=LOCAL))[1]
    assert "max_tokens" not in describe(member("openai", base_url=LOCAL, max_tokens_field="max_completion_tokens"))[1]


def test_extra_is_merged_deeply():
    thinking = {"thinkingConfig": {"thinkingBudget": 0}}
    _, body = describe(member("gemini", temperature=0, extra={"generationConfig": thinking}))
    assert body["generationConfig"] == {"maxOutputTokens": 64, "temperature": 0, **thinking}


@pytest.mark.parametrize(
    ("kind", "extra"),
    [
        *(("openai", {name: 2}) for name in ["model", "messages", "stream", "n", "max_tokens", "n_predict"]),
        *(("anthropic", {name: 2}) for name in ["model", "messages", "stream", "max_tokens", "temperature"]),
        ("gemini", {"contents": []}),
        ("gemini", {"generationConfig": None}),
        ("gemini", {"generationConfig": {"candidateCount": 2}}),
        ("gemini", {"generationConfig": {"max_output_tokens": 2}}),
        ("gemini", {"generation_config": {"seed": 2}}),
    ],
)
def test_extra_cannot_override_the_plan(kind, extra):
    with pytest.raises(InputError, match="extra"):
        describe(member(kind, temperature=1, extra=extra))


def test_a_dry_run_loads_no_network_code():
    check = "import sys, swarmbench.members.hosted.dialects; sys.exit('aiohttp' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
