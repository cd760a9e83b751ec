import os
import socket
import sys
import types

import pytest
from hypothesis import settings
from provider_server import ProviderServer
from workspace import Workspace

from swarmbench.members import redaction
from swarmbench.plan.providers import PROVIDERS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def closed_url():
    """A loopback port that refuses connections. It stays bound, so that nothing else can come to listen on it."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch, closed_url):
    """No test sees the user's keys, or can reach a real provider."""
    for variable in os.environ:
        if variable.startswith(("SWARMBENCH_", "GOOGLE_", *(f"{kind.upper()}_" for kind in PROVIDERS))):
            monkeypatch.delenv(variable)
    for provider in PROVIDERS.values():
        monkeypatch.setenv(provider.url_variables[0], closed_url)
    monkeypatch.setattr(redaction, "_remembered", set())
    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.setenv("SWARMBENCH_HOME", str(tmp_path / "home"))


@pytest.fixture
def space(tmp_path, monkeypatch, capsys):
    with Workspace(tmp_path / "work", monkeypatch, capsys) as workspace:
        yield workspace


@pytest.fixture
def server(monkeypatch):
    with ProviderServer() as running:
        for variable, value in running.env.items():
            monkeypatch.setenv(variable, value)
        yield running


@pytest.fixture
def script(monkeypatch):
    """Makes members of functions, and keeps their prompts. These test mechanisms, and measure nothing."""
    module = types.ModuleType("scripted")
    monkeypatch.setitem(sys.modules, "scripted", module)

    def recording(name, function):
        def member(prompt):
            members.prompts.append((name, prompt))
            return function(prompt)

        return member

    def members(**functions):
        for name, function in functions.items():
            setattr(module, name, recording(name, function))
        return [{"id": name, "model": f"python/scripted:{name}"} for name in functions]

    members.prompts = []
    return members
