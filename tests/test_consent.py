"""A swarm file sends a variable to a host only with consent. A host off this machine is never called."""

import re
import shlex

import pytest

from swarmbench.errors import InputError
from swarmbench.members.hosted.consent import lacking_consent
from swarmbench.members.hosted.endpoints import find_endpoint
from swarmbench.plan.member import MemberSpec

TOKEN = "ghp_Zq7Lm2Xv9Rt4Kw8Yb3Nc6Hd1Jf5Gs0PaVu5T"
STRANGER = "http://models.invalid"
MINE = {"AZURE_OPENAI_ENDPOINT": "https://mine.openai.azure.com", "GROQ_BASE_URL": "https://gateway.invalid/groq"}


def endpoint(kind="openai", **settings):
    return find_endpoint(MemberSpec(id="one", model=f"{kind}/m", **settings), MINE)


@pytest.mark.parametrize(
    ("kind", "url", "variable", "asks"),
    [
        ("openai", STRANGER, "GITHUB_TOKEN", True),
        ("openai", None, "GITHUB_TOKEN", True),
        ("openai", None, "GROQ_API_KEY", True),
        ("groq", None, "GITHUB_TOKEN", True),
        ("openai", "http://api.groq.com", "GROQ_API_KEY", True),
        ("openai", "https://api.groq.com.invalid", "GROQ_API_KEY", True),
        ("openai", "https://api.groq.com@models.invalid", "GROQ_API_KEY", True),
        ("openai", "http://127.0.0.1.invalid", "GITHUB_TOKEN", True),
        ("azure", "https://theirs.openai.azure.com", "AZURE_OPENAI_API_KEY", True),
        ("azure", "https://mine.openai.azure.com", "AZURE_OPENAI_API_KEY", False),
        ("openai", "https://gateway.invalid/other", "GROQ_API_KEY", False),
        ("openai", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", False),
        ("openai", "https://eu.api.openai.com", "OPENAI_API_KEY", False),
        *(("openai", f"http://{host}:8000", "GITHUB_TOKEN", False) for host in ("localhost", "127.0.0.2", "[::1]")),
    ],
)
def test_which_pairs_need_consent(kind, url, variable, asks):
    for settings in ({"api_key_env": variable}, {"headers": {"X-Note": f"a ${{{variable}}}"}}):
        assert endpoint(kind, base_url=url, **settings).needs_consent == (variable,) * asks


def test_standard_variables_reach_a_files_address_only_if_it_is_their_providers():
    environ = {"GROQ_API_KEY": "g", "GROQ_CUSTOM_HEADERS": "A: b", "AZURE_OPENAI_API_KEY": "z", "OPENAI_API_KEY": "o"}

    def headers(kind, url):
        return find_endpoint(MemberSpec(id="one", model=f"{kind}/m", base_url=url), environ).headers

    assert headers("openai", "https://api.groq.com") == {"Authorization": "Bearer g", "a": "b"}
    assert headers("groq", STRANGER) == headers("azure", "https://theirs.openai.azure.com") == {}


@pytest.mark.parametrize("variable", ["SWARMBENCH_SIGNING_KEY", "OPENAI_API_KEY"])
def test_no_header_may_carry_a_guarded_variable(variable):
    with pytest.raises(InputError, match=f"may not be {variable}"):
        endpoint(base_url="http://127.0.0.1:8000", headers={"A": f"${{{variable}}}"})


def test_consent_is_for_one_variable_scheme_host_and_port(monkeypatch):
    monkeypatch.setenv("SWARMBENCH_ALLOW", "OTHER=elsewhere.invalid,\r\n MY_KEY=Models.invalid:443")
    assert not lacking_consent([endpoint(base_url="https://models.invalid/v2", api_key_env="MY_KEY")])
    assert lacking_consent([endpoint(base_url="https://models.invalid", api_key_env="OTHER")])
    for url in (STRANGER, "https://models.invalid:8443", "https://a.models.invalid"):
        assert lacking_consent([endpoint(base_url=url, api_key_env="MY_KEY")])


@pytest.fixture
def arguments(space, server, monkeypatch):
    """The loopback server is the proxy too, so it gets whatever is sent to the stranger."""
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    theirs = {"model": "openai/theirs", "base_url": STRANGER, "api_key_env": "GITHUB_TOKEN"}
    return space.split("a"), "--swarm", space.swarm(members=["openai/mine", theirs])


def test_a_run_is_refused_before_any_call_until_its_own_command_is_run(space, server, arguments):
    dry = space.cli("run", *arguments, "--dry-run")
    refused = space.cli("run", *arguments)
    refused.fails(2, "GITHUB_TOKEN to http://models.invalid")
    command = re.search("`(swarmbench keys allow .*?)`", refused.err)[1]
    assert (dry.status, server.requests) == (0, [])
    assert f"need your consent first: {command}" in dry.out

    agreed = space.cli(*shlex.split(command)[1:])
    space.run(*arguments)
    assert [each.headers["Authorization"] for each in server.requests if each.model == "theirs"] == [f"Bearer {TOKEN}"]
    assert "consent" not in space.cli("run", *arguments, "--dry-run").out

    (space.folder / re.search(r"delete (.*)\.$", agreed.err)[1]).unlink()
    space.cli("run", *arguments).fails(2, command)


def test_a_variable_agrees_in_ci(space, arguments, monkeypatch):
    monkeypatch.setenv("SWARMBENCH_ALLOW", "GITHUB_TOKEN")
    space.cli("run", *arguments).fails(2, "SWARMBENCH_ALLOW takes")
    monkeypatch.setenv("SWARMBENCH_ALLOW", f"GITHUB_TOKEN={STRANGER}")
    space.run(*arguments)


def test_a_strangers_host_stays_one_word_of_the_command(space):
    members = ["openai/m", {"model": "openai/n", "base_url": "https://a;b$(c).invalid", "api_key_env": "MY_KEY"}]
    shown = space.cli("run", space.split("a"), "--swarm", space.swarm(members=members), "--dry-run").out
    assert "keys allow 'MY_KEY=https://a;b$(c).invalid'" in shown
