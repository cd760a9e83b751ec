"""Every dialect against a loopback server: replies, errors, secrets and load."""

import asyncio
import gzip
import random
import socket
from base64 import b64encode
from dataclasses import replace

import msgspec
import pytest
import rfc8785
from provider_server import KEYS, Delay, ProviderServer, Raw, Reset, Text, reply_body

from swarmbench.calls import Reply
from swarmbench.errors import StoppedError
from swarmbench.members.hosted.client import Client
from swarmbench.members.hosted.endpoints import KINDS, find_endpoint
from swarmbench.members.hosted.retries import Waits
from swarmbench.members.hosted.wire import LARGEST_RESPONSE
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


def ask(server, kind="openai", waits=QUICK, **settings):
    async def call():
        async with Client(4, waits) as client:
            return await connect(client, server, kind, **settings).call("Q", 4096)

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
        (openai("content_filter"), "B", "refused"),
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
        ("gemini", {"promptTokenCount": 9, "totalTokenCount": 9}, (9, 0, None, None)),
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
        Raw(200, openai("error", "partial")[1]),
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
        (error(400, f"{CONTEXT} 4146 tokens (50 in the messages, 4096 in the completion)."), "max_tokens"),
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
        (error(400, code="content_filter"), "refused"),
        (error(400, "Could not finish because max_tokens or model output limit was reached."), "truncated"),
    ],
)
def test_results_that_come_as_errors(server, failure, why):
    server.play(failure, "B")
    assert ask(server) == Reply(why=why)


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
