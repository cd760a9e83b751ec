"""promptfoo's JSON output, in which each provider with each prompt is an agent."""

from collections import Counter
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from swarmbench.importers import json_text
from swarmbench.importers.benchmarks.run import Agent, Reader, Run, Trial, has, lists
from swarmbench.importers.logs.log import fingerprint, fraction, pick, shaped
from swarmbench.importers.options import LogOptions
from swarmbench.schema import Amount, Count

_NAME, _ERROR = "promptfoo", 2  # a `failureReason`


class _Tokens(Struct, rename="camel"):
    prompt: Count | None = None
    completion: Count | None = None
    num_requests: Count | None = None


class _Response(Struct, rename="camel"):
    output: Any = None
    error: Any = None
    cached: bool | None = None
    token_usage: _Tokens | None = None  # the provider's own; the result's counts one request, whatever it made


class _Provider(Struct):
    id: str
    label: str | None = None


class _Prompt(Struct):
    label: str | None = None  # the template, unless the user named it


class _Test(Struct):
    description: str | None = None
    vars: dict[str, Any] | None = None
    checks: Any = field(default=None, name="assert")


class _Grading(Struct):
    reason: str | None = None


class _Result(Struct, rename="camel"):
    provider: _Provider
    success: bool
    score: Any = None
    named_scores: dict[str, Any] | None = None
    failure_reason: int | None = None
    grading_result: _Grading | None = None
    prompt: _Prompt = field(default_factory=_Prompt)
    prompt_idx: Count | None = None  # of its column: a provider with a prompt
    test_idx: str = ""
    test_case: _Test = field(default_factory=_Test)
    vars: dict[str, Any] | None = None
    response: _Response | None = None
    cost: Amount | None = None
    latency_ms: Amount | None = None

    @property
    def column(self) -> tuple[str, str]:
        prompt = self.prompt.label or "" if self.prompt_idx is None else str(self.prompt_idx)
        return self.provider.label or self.provider.id, prompt


class _Summary(Struct):
    results: list[_Result]


def _read(path: Path, document: Any, options: LogOptions) -> Run:
    results = shaped(_summary(document), _Summary, path, _NAME).results
    named = sorted({name for result in results for name in result.named_scores or ()})
    metric = pick(options.metric, ["success", "score", *named], "metric", path)
    agents = _agents(results)
    trials = [_trial(each, agents[each.column], metric, path) for each in results]
    unchecked = sum(each.grading_result == _Grading("No assertions") for each in results)
    warnings = [f"{unchecked:,} of its results have no assertion, so any reply passes"] if unchecked else []
    return Run(path, _NAME, fingerprint(document), trials, metric, warnings=warnings)


def _agents(results: list[_Result]) -> dict[tuple[str, str], Agent]:
    """Each column's. One provider may stand twice in a config, with other settings and no label."""
    agents, copies = dict[tuple[str, str], Agent](), Counter[Agent]()
    for result in sorted(results, key=lambda result: result.prompt_idx or 0):
        if result.column not in agents:
            copies[agent := (("provider", result.column[0]), ("prompt", result.prompt.label or ""))] += 1
            agents[result.column] = *agent, ("settings", f"settings-{copies[agent]}")
    return agents


def _trial(result: _Result, agent: Agent, metric: str, path: Path) -> Trial:
    """Each repeat of a test has an index of its own, so a test is known by its content."""
    test, response = result.test_case, result.response or _Response()
    variables = {name: value for name, value in (test.vars or result.vars or {}).items() if not name.startswith("__")}
    title = " ".join((test.description or "test").split())[:60]
    task = f"{title}-{fingerprint([test.description, variables, test.checks])[:8]}"
    mark = ({"success": result.success, "score": result.score}).get(metric, (result.named_scores or {}).get(metric))
    is_void = result.failure_reason == _ERROR or (not result.success and bool(response.error))
    tokens = response.token_usage or _Tokens()
    return Trial(
        task=task,
        score=None if is_void else fraction(mark, metric, task, path),
        label=result.test_idx,
        agent=agent,
        prompt="\n".join(f"{name}: {_text(value)}" for name, value in sorted(variables.items())) or None,
        text=None if is_void or response.output is None else _text(response.output),
        is_cached=bool(response.cached),
        cost=result.cost,
        calls=None if response.cached else tokens.num_requests,
        input_tokens=tokens.prompt,
        output_tokens=tokens.completion,
        seconds=None if response.cached else (result.latency_ms or 0) / 1000,
    )


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json_text.encode(value)


def _summary(document: Any) -> Any:
    """The command wraps it, and the library does not."""
    return document["results"] if has(document, "results") and isinstance(document["results"], dict) else document


def _recognises(document: Any) -> bool:
    results = summary["results"] if has(summary := _summary(document), "results") else None
    return lists(results, "provider", "success") or has(document, "evalId", "results")


READER = Reader(("evalId", "provider"), _recognises, _read)
