"""Every dialect against a loopback server: replies, errors, secrets and load."""

import asyncio
import gzip
import json
import random
import socket
from base64 import b64encode
from dataclasses import replace

import msgspec
import pytest
import rfc8785
from provider_server import KEYS, Delay, ProviderServer, Raw, Reset, Text, reply_body, stream

from swarmbench.calls import Reply
from swarmbench.errors import StoppedError
from swarmbench.members.hosted.client import Client
from swarmbench.members.hosted.endpoints import KINDS, find_endpoint
from swarmbench.members.hosted.retries import Waits
from swarmbench.members.hosted.wire import LARGEST_RESPONSE, kept_alive
from swarmbench.plan.member import MemberSpec

QUICK = Waits(first=0.001, longest=0.001, longest_hint=0.002, outage_at_start=0.006)
PATIENT = replace(QUICK, outage_at_start=60)

each_dialect = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ProviderServer() as server:
        yield server


def connect(client, server, kind="openai", environ=None, **settings):
    spec = MemberSpec(id="one", model=f"{kind}/org/m", max_tokens=4096, **settings)
    endpoint = find_endpoint(spec, server.env | (environ or {}))
    assert endpoint.host.startswith("127.0.0.1:")
    return client.connect(spec, endpoint)


def ask(server, kind="openai", waits=QUICK, prompt="Q", cap=4096, write_off=None, **settings):
    async def call():
        async with Client(4, waits) as client:
            return await connect(client, server, kind, **settings).call(prompt, cap, write_off)

    reply = asyncio.run(call())
    assert reply.seconds >= 0
    return msgspec.structs.replace(reply, seconds=None)


def stop_message(server, kind="openai", **settings):
    with pytest.raises(StoppedError) as caught:
        ask(server, kind, **settings)
    message = str(caught.value)
    assert message.startswith("one: ")
    assert message.isprintable()
    assert len(message) < 450
    return message


def error(status, message="no", headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def relayed(status, raw):
    """As OpenRouter passes on an error."""
    return error(status, "Provider returned error", code=status, metadata={"raw": json.dumps(raw)})


def openai(finish, content="B", **message):
    return "openai", {"choices": [{"message": {"content": content, **message}, "finish_reason": finish}]}


def anthropic(finish, *blocks):
    return "anthropic", {"content": blocks, "stop_reason": finish}


def gemini(finish, *parts):
    return "gemini", {"candidates": [{"finishReason": finish} | ({"content": {"parts": parts}} if parts else {})]}


# Replies

B = {"type": "text", "text": "B"}
GEMINI_BLOCKS = [
    "SAFETY",
    "RECITATION",
    "BLOCKLIST",
    "PROHIBITED_CONTENT",
    "SPII",
    "ESCALATION",
    "MODEL_ARMOR",
]
GEMINI_NON_ANSWERS = ["OTHER", "LANGUAGE", "MALFORMED_RESPONSE", "MALFORMED_FUNCTION_CALL"]


@pytest.mark.parametrize(
    ("kind", "header", "scheme"),
    [
        ("openai", "Authorization", "Bearer "),
        ("anthropic", "x-api-key", ""),
        ("gemini", "x-goog-api-key", ""),
    ],
)
def test_a_call_and_its_reply(server, kind, header, scheme):
    reply = ask(server, kind, system="S", temperature=0)
    (request,) = server.requests
    assert (request.dialect, request.model, request.system, request.prompt) == (kind, "org/m", "S", "Q")
    assert request.max_tokens == 4096
    assert request.body.get("generationConfig", request.body)["temperature"] == 0
    assert {name: value for name, value in request.headers.items() if KEYS[kind] in value} == {
        header: scheme + KEYS[kind]
    }
    assert request.headers.get("anthropic-version") == ("2023-06-01" if kind == "anthropic" else None)
    assert reply == Reply("ANSWER: A", input_tokens=10, output_tokens=5, finish=reply.finish, served_by="org/m")


@pytest.mark.parametrize(
    ("response", "text", "why"),
    [
        (openai("stop", reasoning="A", reasoning_content="A"), "B", None),
        (openai("stop", "<think>A</think>B"), "<think>A</think>B", None),
        (openai("stop", [{"type": "thinking", "text": "A"}, B]), "B", None),
        (openai(None), "B", None),
        (openai("eos"), "B", None),
        (openai("stop", None, reasoning="A"), None, "blank"),
        (openai("length"), "B", "truncated"),
        (openai("length", ""), None, "truncated"),
        (openai("stop", None, refusal="No."), "No.", "refused"),
        *((openai(end), "B", "refused") for end in ["content_filter", "sensitive", "SAFETY"]),
        *((openai(end), "B", "truncated") for end in ["model_context_window_exceeded", "max_tokens"]),
        (openai(None, None, tool_calls=[{"id": "1"}]), None, "blank"),
        (openai("tool_calls", None), None, "blank"),
        (openai("function_call"), "B", "unreadable"),
        (anthropic("end_turn", {"type": "thinking", "thinking": "A"}, B, B), "BB", None),
        (anthropic("stop_sequence", {"type": "redacted_thinking"}, B), "B", None),
        (anthropic("end_turn"), None, "blank"),
        (anthropic("max_tokens", {"type": "thinking"}), None, "truncated"),
        (anthropic("model_context_window_exceeded", B), "B", "truncated"),
        (anthropic("refusal"), None, "refused"),
        *((anthropic(end, B), "B", "unreadable") for end in ["tool_use", "pause_turn", "schema_enforcement_failed"]),
        (gemini("STOP", {"text": "A", "thought": True}, B, {"thoughtSignature": "x"}, B), "BB", None),
        (gemini("STOP"), None, "blank"),
        (gemini("MAX_TOKENS"), None, "truncated"),
        (gemini("CONTINUATION", B), "B", "truncated"),
        (("gemini", {"promptFeedback": {"blockReason": "OTHER"}}), None, "refused"),
        *((gemini(end), None, "refused") for end in GEMINI_BLOCKS),
        *((gemini(end, B), "B", "unreadable") for end in GEMINI_NON_ANSWERS),
    ],
)
def test_results_are_recorded_and_not_retried(server, response, text, why):
    kind, body = response
    server.play(Raw(200, body))
    reply = ask(server, kind)
    assert (reply.text, reply.why, len(server.requests)) == (text, why, 1)
    assert (reply.input_tokens, reply.output_tokens) == (None, None)
    assert reply.finish is None or reply.finish in str(body)


CACHED = {"cached_tokens": 3, "cache_write_tokens": 2}
ANTHROPIC_CACHED = {"cache_read_input_tokens": 3, "cache_creation_input_tokens": 2}
GEMINI_INPUT = {"promptTokenCount": 8, "toolUsePromptTokenCount": 1, "cachedContentTokenCount": 3}


@pytest.mark.parametrize(
    ("kind", "usage", "counts"),
    [
        (
            "openai",
            {"prompt_tokens": 9, "completion_tokens": 7, "prompt_tokens_details": CACHED},
            (9, 7, 3, 2),
        ),
        ("openai", {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 16}, (9, 7, None, None)),
        ("openai", {"prompt_tokens": 4, "prompt_tokens_details": CACHED}, (4, None, None, None)),
        ("anthropic", {"input_tokens": 4, "output_tokens": 7, **ANTHROPIC_CACHED}, (9, 7, 3, 2)),
        ("anthropic", {"input_tokens": 4, "cache_read_input_tokens": None}, (4, None, None, None)),
        ("gemini", {**GEMINI_INPUT, "candidatesTokenCount": 2, "thoughtsTokenCount": 5}, (9, 7, 3, None)),
        ("gemini", {"promptTokenCount": 9, "totalTokenCount": 9}, (9, None, None, None)),
        ("openai", {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}, (None, None, None, None)),
        ("openai", {"prompt_tokens": 0, "completion_tokens": 7}, (None, 7, None, None)),
        ("anthropic", {"input_tokens": 9, "output_tokens": 0}, (9, None, None, None)),
        ("gemini", {"promptTokenCount": 9}, (9, None, None, None)),
    ],
)
def test_usage(server, kind, usage, counts):
    server.play(Raw(200, reply_body(kind, "m", Text("B")) | {"usage": usage, "usageMetadata": usage}))
    reply = ask(server, kind)
    assert (
        reply.input_tokens,
        reply.output_tokens,
        reply.cache_read_tokens,
        reply.cache_write_tokens,
    ) == counts


@each_dialect
@pytest.mark.parametrize("count", [-1, 2**53, 1.5, float("nan"), float("inf"), "7", True])
def test_any_reply_can_be_signed(server, kind, count):
    server.play(Raw(200, reply_body(kind, "\udc00", Text("B \ud83d 😀", count, count))))
    reply = ask(server, kind)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("B \ufffd 😀", None, None)
    rfc8785.dumps(msgspec.to_builtins(reply))


# Errors

CONTEXT = "This model's maximum context length is 4096 tokens. However, you requested"
PER_DAY = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}, {"retryDelay": "1s"}]
PER_MINUTE = [{"violations": [{"quotaId": "GenerateRequestsPerMinutePerProject"}]}, {"retryDelay": "47s"}]


@each_dialect
@pytest.mark.parametrize(
    "failure",
    [
        Reset(),
        *(Raw(status) for status in (408, 409, 429, 500, 502, 503, 529)),
        error(400, headers={"x-should-retry": "true"}),
        error(402, headers={"Retry-After": "1"}),
        error(429, "You exceeded your current quota", details=PER_MINUTE),
        error(500, "prompt is too long"),
        error(200, code=429),
        error(200, type="overloaded_error"),
        Raw(200, {"choices": [{"message": {"content": "partial"}, "error": {"code": 502}}]}),
        relayed(429, {"error": {"type": "insufficient_quota", "message": "OpenRouter's own credit balance"}}),
        *(Raw(200, body) for body in (b"<html>", b"", b"[" * 9999, {}, [], {"choices": [], "candidates": []})),
        Raw(200, b"not gzip", {"Content-Encoding": "gzip"}),
    ],
)
def test_passing_failures_are_retried(server, kind, failure):
    server.play(failure, "B")
    assert (ask(server, kind).text, len(server.requests)) == ("B", 2)


@each_dialect
@pytest.mark.parametrize(
    ("failure", "mend"),
    [
        (error(429, type="insufficient_quota", headers={"x-should-retry": "true"}), "quota"),
        (error(429, code="credit_balance_exhausted"), "quota"),
        (error(429, code="project_spend_limit_exceeded"), "quota"),
        (error(429, code="organization_usage_limit_exceeded"), "quota"),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "quota"),
        (error(429, details=PER_DAY), "quota"),
        (error(400, "You have reached your specified API usage limits."), "quota"),
        (Raw(402), "quota"),
        (error(200, code=402), "quota"),
        (Raw(401), "_API_KEY"),
        (Raw(403), "_API_KEY"),
        (error(200, code=401), "_API_KEY"),
        (error(400, "API key not valid. Please pass a valid API key."), "_API_KEY"),
        (Raw(404), "model's name"),
        (error(400, "Unsupported value: 'temperature'"), "settings"),
        (error(413, "Request too large on tokens per min", code="rate_limit_exceeded"), "settings"),
        (Raw(422, {"detail": [{"msg": "Extra field", "input": "my prompt is too long"}]}), "Extra field"),
        (error(429, "Request too large for m on tokens per min (TPM): Limit 900, Requested 4146"), "max_tokens"),
        (error(413, "Too many requests", code="rate_limit_exceeded"), "settings"),
        (error(400, "Invalid prompt: no messages", code="invalid_prompt"), "settings"),
        (relayed(400, {"error": {"message": "No such field: seed"}}), "Provider returned error: No such field: seed"),
        (Raw(429, headers={"Retry-After": "86400"}), "come back in 24 hours"),
        (Raw(503, headers={"Retry-After": "700"}), "come back in 12 minutes"),
        (Raw(500, headers={"Retry-After": "1e300"}), "come back in"),
        (error(500, headers={"x-should-retry": "false"}), "server"),
        (Raw(307, headers={"Location": "/v1/messages"}), "redirect"),
    ],
)
def test_lasting_failures_stop_at_once(server, kind, failure, mend):
    server.play(failure, "B")
    assert mend in stop_message(server, kind)
    assert len(server.requests) == 1


@each_dialect
@pytest.mark.parametrize(
    "failure",
    [
        error(400, code="context_length_exceeded"),
        error(400, "prompt is too long: 200001 tokens > 200000 maximum"),
        error(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
        error(400, type="exceed_context_size_error"),
        Raw(400, {"message": f"{CONTEXT} 9096 tokens (5000 in the messages, 4096 in the completion)."}),
        error(413, type="request_too_large"),
        Raw(413, b"<html>413 Request Entity Too Large</html>"),
        relayed(400, {"type": "error", "error": {"message": "prompt is too long: 9 tokens > 8 maximum"}}),
        error(400, "Provider returned error", metadata={"raw": "Input is too long"}),
        error(422, "Input is too long"),
        error(200, "This endpoint's maximum context length is 8 tokens", code=400),
    ],
)
def test_a_prompt_that_is_too_long_is_an_unbilled_result(server, kind, failure):
    server.play(failure, "B")
    assert ask(server, kind) == Reply(why="too_long", input_tokens=0, output_tokens=0)


@pytest.mark.parametrize(
    ("failure", "why"),
    [
        (error(403, metadata={"reasons": ["violence"], "flagged_input": "Q"}), "refused"),
        (
            error(400, "Invalid prompt: your prompt was flagged as potentially violating our policy"),
            "refused",
        ),
        (error(400, "Output blocked by content filtering policy"), "refused"),
        *((error(400, code=code), "refused") for code in ["content_filter", "bio_policy", "cyber_policy"]),
        (error(200, code="bio_policy"), "refused"),
        (error(400, "We have limited access to this content for safety reasons.", code="invalid_prompt"), "refused"),
        (error(400, "Content Exists Risk"), "refused"),
        (relayed(400, {"error": {"code": "data_inspection_failed"}}), "refused"),
        (error(400, "Could not finish because max_tokens or model output limit was reached."), "truncated"),
    ],
)
def test_results_that_come_as_errors(server, failure, why):
    server.play(failure, "B")
    assert ask(server) == Reply(why=why)


@pytest.mark.parametrize(
    "response",
    [
        *(openai(end, "partial") for end in ["error", "network_error"]),
        openai(None, ""),
        ("openai", openai(None, "")[1] | {"usage": {"prompt_tokens": 9, "completion_tokens": 0}}),
        ("openai", {"choices": [{"message": {}, "finish_reason": "stop", "native_finish_reason": "network_error"}]}),
        anthropic("server_timeout", B),
        anthropic(None),
        ("gemini", {"usageMetadata": {"promptTokenCount": 9}}),
    ],
)
def test_a_reply_that_broke_off_is_an_outage(server, response):
    kind, body = response
    server.play(Raw(200, body), "whole")
    assert ask(server, kind).text == "whole"


def test_no_text_may_cost_no_output(server):
    server.play(Raw(200, gemini("STOP")[1] | {"usageMetadata": {"promptTokenCount": 9, "totalTokenCount": 9}}))
    assert ask(server, "gemini") == Reply(why="blank", input_tokens=9, output_tokens=0, finish="STOP")


@pytest.mark.parametrize(
    ("failure", "charges"),
    [(Reset(), 1), (Raw(504), 1), (error(200, code=502), 1), (Raw(500), 0), (error(200, type="overloaded_error"), 0)],
)
def test_a_try_that_the_model_may_have_worked_on_is_charged(server, failure, charges):
    charged = []

    async def write_off():
        charged.append(True)

    server.play(failure, "B")
    ask(server, write_off=write_off)
    assert len(charged) == charges


def test_connections_are_kept_alive():
    with kept_alive((socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", 0))) as connection:
        assert connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL) == 30


def test_a_restricted_account_is_not_a_refusal(server):
    server.play(Raw(200, gemini("PUP_LIMITED_DISABLED")[1]))
    assert "restricted" in stop_message(server, "gemini")


@each_dialect
@pytest.mark.parametrize("failure", [Raw(500), Raw(429), Reset(), Raw(200, b"<html>")])
def test_retries_are_bounded(server, kind, failure):
    server.play(failure)
    assert "tries" in stop_message(server, kind, waits=replace(QUICK, rate_limit_at_start=0))


@each_dialect
def test_a_slow_server_times_out(server, kind):
    server.play(Delay(3600, "B"))
    assert "timeout" in stop_message(server, kind, timeout=0.01)


def test_a_dead_server_stops_the_run(server):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "could not be reached" in stop_message(server, base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_response_is_bounded_after_decompression(server):
    server.play(Raw(200, gzip.compress(bytes(LARGEST_RESPONSE + 1), 1), {"Content-Encoding": "gzip"}))
    assert "MiB" in stop_message(server)


# Streams, Responses and caps


@pytest.mark.parametrize("reply", [Text("Héllo\n\ndata: B", 12, 7), Text("B", truncated=True), Text("")])
def test_anthropic_streams_a_long_reply(server, reply):
    server.play(reply)
    assert ask(server, "anthropic", cap=32_000) == ask(server, "anthropic", cap=21_000)
    assert [request.body.get("stream") for request in server.requests] == [True, None]


@pytest.mark.parametrize(
    "ending",
    [
        "",
        'event: error\ndata: {"type": "error", "error": {"type": "overloaded_error"}}\n\n',
        'event: error\ndata: {"code": 500, "message": "No.", "type": "server_error"}\n\n',
    ],
)
def test_a_stream_that_breaks_off_is_tried_again(server, ending):
    def respond(request):
        return "B" if request.number else Raw(200, "".join([*list(stream(request, Text("A")))[:-2], ending]).encode())

    server.respond = respond
    assert ask(server, "anthropic", cap=32_000).text == "B"


def only_responses(then, refusal="This model is only supported in v1/responses and not in v1/chat/completions."):
    return lambda request: then if request.dialect == "responses" else error(404, refusal)


@pytest.mark.parametrize("words", [(), ("This is not a chat model and thus not supported in the v1/chat/completions",)])
def test_a_model_that_takes_only_responses(server, words):
    server.respond = only_responses("B", *words)
    assert ask_many(server, ["Q"] * 2, concurrency=1) == ["B"] * 2
    reply = ask(server, system="S", extra={"reasoning_effort": "low", "top_p": 1})
    assert reply == Reply("B", input_tokens=10, output_tokens=5, finish="completed", served_by="org/m")
    assert server.requests[-1].body == {
        "model": "org/m",
        "input": [{"role": "system", "content": "S"}, {"role": "user", "content": "Q"}],
        "max_output_tokens": 4096,
        "reasoning": {"effort": "low"},
        "top_p": 1,
        "store": False,
    }


@pytest.mark.parametrize(
    ("ending", "why"),
    [
        *(
            ({"status": "incomplete", "incomplete_details": {"reason": reason}}, "truncated")
            for reason in ["max_output_tokens", "reasoning_deadline_exceeded", "max_messages"]
        ),
        ({"status": "failed", "error": {"code": "misalignment_policy_violation"}}, "refused"),
    ],
)
def test_a_response_that_is_not_complete(server, ending, why):
    server.respond = only_responses(Raw(200, reply_body("responses", "m", Text("B")) | ending))
    assert (ask(server).why, len(server.requests)) == (why, 2)


def test_a_model_that_takes_neither_api_stops_the_run(server):
    server.play(error(404, "This is not a chat model"))
    assert "Responses" in stop_message(server)
    assert len(server.requests) == 2


@each_dialect
@pytest.mark.parametrize(
    "words",
    [
        "max_tokens is too large: 4096. This model supports at most 1000 completion tokens, whereas you provided 4096.",
        "max_tokens: 4096 > 1000, which is the maximum allowed number of output tokens for m",
        "it has a maxOutputTokens value of 4096 but the supported range is from 1 (inclusive) to 1001 (exclusive).",
        "`max_tokens` must be less than or equal to `1000`, the maximum value for `max_tokens` is less",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 1000]",
        "max_tokens (4096) exceeds model's maximum output tokens (1000) for model m",
    ],
)
def test_a_cap_above_the_models_most_is_lowered_once(server, kind, words):
    async def twice():
        async with Client(1, QUICK) as client:
            model = connect(client, server, kind)
            return [(await model.call("Q", 4096)).text for _ in range(2)]

    server.respond = lambda request: error(400, words) if request.max_tokens > 1000 else "B"
    assert asyncio.run(twice()) == ["B", "B"]
    assert [request.max_tokens for request in server.requests] == [4096, 1000, 1000]


@pytest.mark.parametrize("tokens", [50, 3000, 4000, 5000])
@pytest.mark.parametrize(
    ("words", "share"),
    [
        (CONTEXT + " {sum} tokens ({prompt} in the messages, {cap} in the completion).", 1),
        (CONTEXT + " about {sum} tokens ({prompt} of text input, {cap} in the output).", 1),
        ("input length and `max_tokens` exceed context limit: {prompt} + {cap} > 4096", 1),
        ("`inputs` tokens + `max_new_tokens` must be <= 4096. Given: {prompt} `inputs` tokens and {cap}", 1),
        (CONTEXT + " {cap} output tokens and your prompt contains at least {seen} input tokens", 0.5),
        ("Please reduce the length of the messages or completion.", 0.5),
    ],
)
def test_a_cap_that_does_not_fit_beside_the_prompt_is_lowered(server, words, share, tokens):
    def respond(request):
        cap = request.max_tokens
        said = words.format(sum=tokens + cap, prompt=tokens, cap=cap, seen=max(4096 - cap, 0) + 1)
        return error(400, said) if tokens + cap > 4096 else "B"

    server.respond = respond
    reply = ask(server, prompt="abc" * tokens, cap=32_000)
    assert len(server.requests) <= (2 if share == 1 else 12)
    if tokens > 4096:
        assert reply.why == "too_long"
    else:
        assert reply.text == "B"
        assert server.requests[-1].max_tokens >= share * (4096 - tokens)


@pytest.mark.parametrize("cut_to", [4096, 2050])
@pytest.mark.parametrize(("words", "why"), [(900, None), (2050, None), (4090, None), (4100, "too_long")])
def test_a_prompt_that_ollama_cuts_is_too_long(server, cut_to, words, why):
    def respond(request):
        tokens = len(request.prompt.split())
        reply = Text("B", input_tokens=tokens if tokens <= 4096 else cut_to)
        return Raw(200, reply_body("openai", "m", reply) | {"system_fingerprint": "fp_ollama"})

    server.respond = respond
    reply = ask(server, prompt="word " * words)
    assert (reply.why, reply.text) == (why, None if why else "B")
    assert [request.max_tokens for request in server.requests] == ([4096, 1] if words in (2050, 4100) else [4096])


# Secrets


@each_dialect
@pytest.mark.parametrize(
    "echo",
    [
        lambda key: key,
        lambda key: f"{key[:8]}{'*' * 20}{key[-4:]}",
        lambda key: f"{key[:3]}...{key[-4:]}",
        lambda key: f"****{key[-4:]}",
        lambda key: f"{key[:24]}…",
        lambda key: key[10:-6],
    ],
)
def test_an_echoed_key_is_hidden(server, kind, echo):
    shown = echo(KEYS[kind])
    server.play(error(401, f"Bad key: {shown}\r\n\x1b[2J\u202e\ud800 {'and so on ' * 99}"))
    assert '"Bad key: [hidden] ' in stop_message(server, kind)
    server.play(Raw(200, reply_body(kind, shown, Text(f"Sent {shown}. ANSWER: B"))))
    reply = ask(server, kind)
    assert (reply.text, reply.served_by) == ("Sent [hidden]. ANSWER: B", "[hidden]")


@pytest.mark.parametrize(
    "key",
    ["x", "B", "EMPTY", "test", "1234", "12345678", "placeholder", "sk-no-key-required", "sk-12345678901234"],
)
def test_a_dummy_key_leaves_answers_alone(server, key):
    text = "Test box x is EMPTY, a placeholder... test required: **1234** ***1234*** 12345678901234 ANSWER: B"
    server.play(text)
    assert ask(server, environ={"OPENAI_API_KEY": key}).text == text


def test_a_urls_credentials_and_query_are_sent_but_never_shown(server):
    url = server.url.replace("//", "//alice:p%40ss-w0rd@") + "/v1?token=t0ken-value"
    basic = b64encode(b"alice:p@ss-w0rd").decode()
    echo = f"p@ss-w0rd p%40ss-w0rd t0ken-value {basic}"
    server.play(error(401, f"alice {echo}"), echo)
    assert f'"{" ".join(["[hidden]"] * 5)}"' in stop_message(server, environ={"OPENAI_BASE_URL": url})
    assert set(ask(server, base_url=url).text.split()) == {"[hidden]"}
    assert server.requests[0].headers["Authorization"] == f"Basic {basic}"
    assert server.requests[0].path.endswith("/chat/completions?token=t0ken-value")


@each_dialect
def test_an_address_in_a_file_is_sent_no_standard_key(server, kind):
    ask(server, kind, base_url=server.url)
    assert not {"Authorization", "x-api-key", "x-goog-api-key"} & set(server.requests[0].headers)


def test_proxy_variables(server, monkeypatch):
    with ProviderServer(lambda _: "by proxy") as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//me:secret@"))
        assert ask(server).text == "ANSWER: A"
        monkeypatch.setenv("no_proxy", "")
        assert ask(server).text == "by proxy"
        assert "Proxy-Authorization" in proxy.requests[0].headers


# Load


def ask_many(server, prompts, concurrency):
    async def calls():
        async with Client(concurrency, PATIENT) as client:
            models = [connect(client, server), connect(client, server)]
            return await asyncio.gather(*(models[n % 2].call(text, 9) for n, text in enumerate(prompts)))

    return [reply.text for reply in asyncio.run(calls())]


def test_random_failures_change_no_reply(server):
    chance = random.Random(0)
    failures = [Raw(429), Raw(429, headers={"Retry-After": "1"}), Raw(500), Reset()]
    server.respond = lambda request: chance.choice(failures) if chance.random() < 0.2 else request.prompt
    prompts = [str(n) for n in range(600)]
    assert ask_many(server, prompts, concurrency=16) == prompts


def test_members_share_their_endpoints_concurrency(server):
    full = asyncio.Event()

    async def answer_once_full(_):
        if server.in_flight == 4:
            full.set()
        await full.wait()
        return Delay(0.002, "B")

    server.respond = answer_once_full
    ask_many(server, ["Q"] * 24, concurrency=4)
    assert server.peak_in_flight == 4


def test_a_sustained_rate_limit_is_ridden_out(server):
    server.respond = lambda _: Raw(429) if server.in_flight > 2 else Delay(0.002, "B")
    assert ask_many(server, ["Q"] * 60, concurrency=32) == ["B"] * 60


def test_a_server_whose_calls_share_a_context_gets_fewer_of_them(server):
    async def respond(_):
        await asyncio.sleep(0.005)
        return error(500, "Context size has been exceeded.") if server.in_flight > 1 else "B"

    server.respond = respond
    assert ask_many(server, ["Q"] * 40, concurrency=16) == ["B"] * 40
    assert len(server.requests) <= 40 + 2 * (16 + 8 + 4 + 2)


def test_stopping_spares_only_the_calls_on_the_wire(server):
    async def scenario():
        async with Client(1, Waits(first=3600, outage_at_start=1e6)) as client:
            model = connect(client, server)
            loop = asyncio.get_running_loop()

            def stop_at_the_second_request(request):
                if request.number == 0:
                    return Raw(500)
                loop.call_soon_threadsafe(client.stop)
                return "B"

            server.respond = stop_at_the_second_request
            return await asyncio.gather(*(model.call("Q", 9) for _ in range(3)), return_exceptions=True)

    resting, on_wire, queued = asyncio.run(scenario())
    assert (type(resting), on_wire.text, type(queued)) == (StoppedError, "B", StoppedError)
    assert len(server.requests) == 2
