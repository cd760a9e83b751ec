import os

import pytest
from hypothesis import settings
from provider_server import ProviderServer
from workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the user's keys, or can reach a real provider."""
    for variable in os.environ:
        if variable.startswith(("SWARMBENCH_", "OPENAI_", "ANTHROPIC_", "GEMINI_", "GOOGLE_")):
            monkeypatch.delenv(variable)
    for variable in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
        monkeypatch.setenv(variable, "http://127.0.0.1:9")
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
