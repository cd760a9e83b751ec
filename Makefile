PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint slow-test benchmark

demo: .venv/.installed
	$(BIN)/swarmbench run

test: .venv/.dev
	$(BIN)/pytest -n auto

lint: .venv/.slow-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

slow-test: .venv/.slow-tests
	$(BIN)/pytest -m slow

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# The published battery was measured with this release of torch.
.venv/.slow-tests: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[slow-tests]" torch==2.13.0
	touch $@

benchmark: .venv/.slow-tests .peers/.installed .peers/inspect/.installed
	$(BIN)/python -m benchmarks

.peers/.installed:
	$(PYTHON) -m venv .peers/api && .peers/api/bin/pip install --quiet "lm-eval[api]==0.4.13"
	$(PYTHON) -m venv .peers/hf && .peers/hf/bin/pip install --quiet "lm-eval[hf]==0.4.13" torch==2.13.0
	touch $@

.peers/inspect/.installed:
	$(PYTHON) -m venv .peers/inspect && .peers/inspect/bin/pip install --quiet inspect_ai==0.3.299 openai
	touch $@
