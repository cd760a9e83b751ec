"""Each API through the gateway: streams, prices and faults."""

import asyncio
import functools
import json

import aiohttp
import pytest
from gateway_rig import TOKEN, Kept, request_in, rig
from programs import external, sheet
from provider_server import EMBEDDED_TOKENS, KEYS, Raw, Reset, Text, Trickle, reply_body, stream

from swarmbench.calls import Relayed, ToolCall
from swarmbench.errors import InputError, StoppedError
from swarmbench.members.programs import apis, relay
from swarmbench.plan.price import Price
from swarmbench.play.costs import dollars_of

APIS = {"openai": apis.CHAT, "responses": apis.RESPONSES, "anthropic": apis.MESSAGES, "gemini": apis.GEMINI}
MEMBER = {"openai": "o", "responses": "o", "anthropic": "a", "gemini": "g"}
A_DOLLAR_A_TOKEN_OUT = Price(input=0, output=1e6)
BEARER, GOOGLE = {"Authorization": f"Bearer {TOKEN}"}, {"x-goog-api-key": TOKEN}
each_api = pytest.mark.parametrize("api", APIS)
either_way = pytest.mark.parametrize("streams", [False, True], ids=["plain", "streamed"])


def in_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


@each_api
@either_way
@pytest.mark.parametrize("reply", [Text("Héllo"), Text('{"x": 1}', tool="look")], ids=["text", "tool"])
@in_a_loop
async def test_a_call_is_relayed_recorded_and_replayed(server, api, streams, reply):
    server.play(reply)
    kept = Kept()
    for _ in range(2):
        async with rig(kept=kept) as gateway:
            status, got = await gateway.ask(*request_in(api, streams))
            (call,) = await gateway.calls()
        (request,) = server.requests
        request.body.pop("stream_options", None)
        assert (status, got) == (
            200,
            "".join(stream(request, reply)) if streams else reply_body(api, MEMBER[api], reply),
        )
        assert (call.member, call.role, call.input_tokens, call.output_tokens) == (MEMBER[api], "reviewer", 10, 5)
        said = (None, [ToolCall("look", reply.text)]) if reply.tool else (reply.text, None)
        assert (call.why, call.dollars, call.text, call.tool_calls) == (None, None, *said)
    assert request.max_tokens == 100
    assert TOKEN not in f"{request.headers}{request.path}"


@in_a_loop
async def test_gemini_streams_an_array_unless_asked_for_events(server):
    server.play("abc")
    body = request_in("gemini")[2]
    async with rig() as gateway:
        _, chunks = await gateway.ask(f"/v1beta/models/g:streamGenerateContent?key={TOKEN}", {}, body)
        assert [chunk["candidates"][0]["content"]["parts"][0]["text"] for chunk in chunks] == list("abc")
        assert [call.text for call in await gateway.calls()] == ["abc"]
    assert server.requests[0].path == "/v1beta/models/g:streamGenerateContent?alt=sse"


@pytest.mark.parametrize(
    "path", ["/openai/deployments/o/chat/completions?api-version=1", "/openai/v1/chat/completions"]
)
@in_a_loop
async def test_azures_paths_and_header(server, path):
    body = request_in("openai", model=None if "deployments" in path else "o")[2]
    async with rig({"n": "openai/n", "o": "openai/o"}) as gateway:
        assert (await gateway.ask(path, {"api-key": "wrong"}, body))[0] == 401
        assert (await gateway.ask(path, {"api-key": TOKEN}, body))[0] == 200
    assert [(each.path, each.model) for each in server.requests] == [("/v1/chat/completions", "o")]


@in_a_loop
async def test_headers_that_change_the_meaning_go_on_and_tell_receipts_apart(server):
    path, headers, body = request_in("anthropic")
    kept = Kept()
    for beta in ("one", "two", "one"):
        async with rig(kept=kept) as gateway:
            await gateway.ask(path, headers | {"anthropic-beta": beta, "x-other": "1"}, body)
    assert [each.headers["anthropic-beta"] for each in server.requests] == ["one", "two"]
    sent = server.requests[0].headers
    assert (sent["anthropic-version"], sent["x-api-key"], "x-other" in sent) == ("2026-10-21", KEYS["anthropic"], False)


def test_an_anthropic_program_runs_from_its_own_variables_and_needs_such_a_member(space, server):
    server.play("a")
    body = """
        body = {"model": "m", "max_tokens": 9, "system": "Act as a judge.", "messages": [{"role": "user", "content": prompt}]}
        url, headers = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", {"x-api-key": os.environ["ANTHROPIC_API_KEY"]}
        return json.load(urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)))["content"][0]["text"]
    """  # noqa: E501
    report = space.run(*external(space, body, members=[{"id": "m", "model": "anthropic/m"}]))
    assert (report["swarm"]["value"], sheet(space)["relayed"][0][0]["role"]) == (1, "judge")
    space.cli("run", *external(space, body)).fails(2, "Anthropic dialect", "`anthropic/MODEL`")


@each_api
@in_a_loop
async def test_a_stream_flows_as_it_arrives_and_hides_a_key_that_comes_in_halves(server, api):
    steps, secret = [], KEYS["openai"]

    def trickle(request):
        first, *rest = stream(request, Text("abc"))
        echo = f'data: {{"echo": "{secret}"}}\n\n'
        return Trickle([lambda: steps, first, lambda: len(steps) > 1, echo[:30], echo[30:], *rest])

    server.respond = trickle
    kept = Kept()
    async with rig(kept=kept) as gateway, gateway.send(*request_in(api, True)) as response:
        steps.append("had the headers")
        got = await response.content.readany()
        steps.append("had an event")
        got += await response.content.read()
        assert [call.text for call in await gateway.calls()] == ["abc"]
    assert b'data: {"echo": "[hidden]"}' in got
    assert [receipt.body for receipt in kept.values()] == [got]


@each_api
@in_a_loop
async def test_a_stream_that_fails_before_its_first_event_is_tried_again(server, api):
    overloaded = 'event: error\ndata: {"type": "error", "error": {"type": "overloaded_error"}}\n\n'
    server.play(Trickle([Reset()]), Trickle([": waiting\n\n", overloaded]), "abc")
    async with rig() as gateway:
        status, got = await gateway.ask(*request_in(api, True))
        assert ([call.text for call in await gateway.calls()], gateway.run.failure) == (["abc"], None)
    assert (status, len(server.requests), "overloaded" in got) == (200, 3, False)


@each_api
@pytest.mark.parametrize("ending", [[Reset()], [], ['data: {"error": {"message": "Overloaded"}}\n\n']])
@in_a_loop
async def test_a_stream_that_breaks_is_an_outage_at_its_worst_cost(server, api, ending):
    opened = []
    server.respond = lambda request: Trickle([next(stream(request, Text("abc"))), lambda: opened, *ending])
    kept = Kept()
    async with rig(price=A_DOLLAR_A_TOKEN_OUT, kept=kept) as gateway, gateway.send(*request_in(api, True)) as response:
        opened.append(await response.content.readany())
        with pytest.raises(aiohttp.ClientPayloadError):
            await response.read()
        assert await gateway.calls() == []
    assert isinstance(gateway.run.failure, StoppedError)
    assert (len(server.requests), gateway.spending.spent, kept) == (1, 100, {})


def test_a_broken_stream_stops_the_run_even_if_deaths_count_and_resuming_mends_it(space, server):
    broken = [True]

    def respond(request):
        return Trickle([next(stream(request, Text("a")))]) if request.streams and broken else "a"

    server.respond = respond
    body = 'post("/chat/completions", model="m", stream=True, messages=[{"role": "user", "content": "Q"}]); return "a"'
    arguments = external(space, body, on_failure="no_answer")
    space.cli("run", *arguments).fails(5, "broke off a stream")
    broken.clear()
    assert space.run(*arguments)["swarm"]["value"] == 1


@in_a_loop
async def test_leaving_a_retried_stream_once_it_is_done_is_not_giving_up(server):
    left = []
    server.respond = lambda r: Trickle([*stream(r, Text("a")), lambda: left]) if r.number else Raw(500)
    async with rig() as gateway:
        async with gateway.send(*request_in("openai", True)) as response:
            await response.content.readuntil(b"[DONE]")
        left.append(True)
        assert (len(await gateway.calls()), gateway.run.failure) == (1, None)


@in_a_loop
async def test_lists_and_counts_are_free_and_are_not_calls(server):
    _, anthropic, message = request_in("anthropic")
    async with rig(price=A_DOLLAR_A_TOKEN_OUT, limit=0, down=("o", "a", "g")) as gateway:
        assert (await gateway.ask("/v1/models", BEARER))[1]["data"] == [{"id": "listed"}]
        assert (await gateway.ask("/v1/models?limit=5", anthropic))[0] == 200
        assert (await gateway.ask(f"/v1beta/models?key={TOKEN}", {}))[1]["models"]
        assert (await gateway.ask("/v1/models/none", BEARER))[0] == 404
        assert (await gateway.ask("/v1/messages/count_tokens", anthropic, message))[1] == {"input_tokens": 7}
        assert (await gateway.ask("/v1beta/models/g:countTokens", GOOGLE, {"contents": []}))[1] == {"totalTokens": 7}
        assert (await gateway.ask("/v1/files", BEARER))[0] == 404
        assert (await gateway.calls(), gateway.run.failure, gateway.spending.spent) == ([], None, 0)
    assert [path for path, _, _ in server.others[:3]] == ["/v1/models", "/v1/models?limit=5", "/v1beta/models"]
    assert (server.others[1][1]["x-api-key"], server.others[4][2]) == (KEYS["anthropic"], message)
    assert len(server.others) == 6


@pytest.mark.parametrize(
    ("path", "headers", "body", "rate"),
    [
        ("/v1/embeddings", BEARER, {"model": "text-embedding-3-small", "input": "Q"}, 0.02),
        ("/v1beta/models/gemini-embedding-001:batchEmbedContents", GOOGLE, {"requests": []}, 0.15),
        ("/v1beta/models/gemini-embedding-001:embedContent", GOOGLE, {"content": {}}, "no usage"),
        ("/v1/embeddings", BEARER, {"model": "home-made", "input": "Q"}, "no price"),
    ],
)
@in_a_loop
async def test_an_embedding_has_its_own_price_or_none(server, path, headers, body, rate):
    async with rig(price=A_DOLLAR_A_TOKEN_OUT, down=("o", "g")) as gateway:
        assert (await gateway.ask(path, headers, body))[0] == 200
        (call,) = await gateway.calls()
    assert [(sent, fields) for sent, _, fields in server.others] == [(path, body)]
    assert (call.embedding, call.text, call.role, call.dropped) == (True, None, None, None)
    dollars = dollars_of(gateway.members[call.member], call)
    if isinstance(rate, float):
        assert dollars == gateway.spending.spent == pytest.approx(EMBEDDED_TOKENS * rate / 1e6)
    else:
        assert (dollars, gateway.spending.spent > 0) == (None, rate == "no usage")
    async with rig(price=A_DOLLAR_A_TOKEN_OUT, limit=1e-9) as gateway:
        assert (await gateway.ask(path, headers, body))[0] == 400
    assert isinstance(gateway.run.failure, InputError if rate == "no price" else StoppedError)
    assert len(server.others) == 1


@pytest.mark.parametrize(
    ("asked", "given", "times"),
    [
        ("priority", None, 2),
        ("flex", None, 0.5),
        ("priority", "default", 1),
        ("auto", "priority", 2),
        ("new", None, None),
    ],
)
@in_a_loop
async def test_a_service_tier_is_signed_at_its_own_price(server, asked, given, times):
    server.play(Raw(200, reply_body("openai", "m", Text("a")) | {"service_tier": given}))
    async with rig({"o": "openai/gpt-5.4"}) as gateway:
        await gateway.ask(*request_in("openai", service_tier=asked))
        (call,) = await gateway.calls()
    standard = gateway.members["o"].price.of(10.0, 5.0, 0.0, 0.0)
    assert dollars_of(gateway.members["o"], call) == (times and pytest.approx(times * standard))


@pytest.mark.parametrize(
    ("api", "fields", "word"),
    [
        ("openai", {"service_tier": "priority"}, "service_tier: priority"),
        ("anthropic", {"speed": "fast"}, "speed: fast"),
        ("anthropic", {"tools": [{"name": "own"}, {"type": "web_search_20250305"}]}, "web_search"),
        ("anthropic", {"messages": [{"content": [{"type": "tool_result", "content": [{"type": "image"}]}]}]}, "image"),
        ("gemini", {"tools": [{"functionDeclarations": []}, {"google_search": {}}]}, "google_search"),
        ("gemini", {"contents": {"parts": {"file_data": {"file_uri": "x"}}}}, "fileData"),
    ],
)
@in_a_loop
async def test_the_cap_refuses_what_it_cannot_bound(server, api, fields, word):
    async with rig(price=A_DOLLAR_A_TOKEN_OUT, limit=1000) as gateway:
        await gateway.ask(*request_in(api, **fields))
    assert (type(gateway.run.failure), word in str(gateway.run.failure), server.requests) == (InputError, True, [])


@pytest.mark.parametrize(("words", "why"), [(2050, None), (4100, "too_long")])
@in_a_loop
async def test_a_prompt_that_ollama_cuts_is_too_long(server, words, why):
    def respond(request):
        reply = Text("B", input_tokens=min(len(request.prompt.split()), 4096))
        return Raw(200, reply_body("openai", "m", reply) | {"system_fingerprint": "fp_ollama"})

    server.respond = respond
    async with rig() as gateway:
        await gateway.ask(*request_in("openai", messages=[{"role": "user", "content": "a " * words}]))
        assert [call.why for call in await gateway.calls()] == [why]
    assert [request.max_tokens for request in server.requests] == [100, 1]


@each_api
@in_a_loop
async def test_a_dropped_role_is_refused_in_its_dialect_and_the_others_go_on(server, api):
    async with rig(roles={"critic": "You are the reviewer", "lead": "You lead"}, down=("critic",)) as gateway:
        status, error = await gateway.ask(*request_in(api, True))
        assert (await gateway.ask(*request_in(api, system="You lead. You are the reviewer of none.")))[0] == 200
        struck, other = await gateway.calls()
    assert (struck, other.role) == (Relayed(member=MEMBER[api], role="critic", dropped=True), "lead")
    assert (status, error.get("type") == "error", "status" in error["error"]) == (
        503,
        api == "anthropic",
        api == "gemini",
    )


@each_api
@either_way
@pytest.mark.parametrize(("text", "tools"), [("Else", None), (None, [ToolCall("look", '{"x": 1}')]), (None, None)])
@in_a_loop
async def test_a_garbled_call_gets_what_was_said_on_another_item(server, api, streams, text, tools):
    name = MEMBER[api]
    borrowed = {name: Relayed(member=name, text=text, tool_calls=tools)} if text or tools else None
    async with rig(down=(name,), fault="garble", borrowed=borrowed) as gateway:
        status, got = await gateway.ask(*request_in(api, streams))
        assert await gateway.calls() == [Relayed(member=name, role="reviewer", dropped=True)]
    document = APIS[api].decode((got if streams else json.dumps(got)).encode())
    assert (status, APIS[api].tool_calls(document), server.requests) == (200, tools or [], [])
    assert ('"Else"' in json.dumps(document), isinstance(got, str)) == (bool(text), streams)


@pytest.mark.parametrize("ending", ["hangs up", "is over", "waits"])
@in_a_loop
async def test_a_stalled_call_is_held_and_its_time_is_the_programs(server, monkeypatch, ending):
    if ending == "waits":
        monkeypatch.setattr(relay, "STALL_SECONDS", 0.5)
    async with rig(down=("a",), fault="stall") as gateway:
        asking = asyncio.create_task(gateway.ask(*request_in("anthropic", True)))
        await asyncio.sleep(0.3)
        assert (await gateway.run.settled(), asking.done()) == ([], False)
        if ending == "waits":
            status, error = await asking
            assert (status, error["error"]["type"]) == (504, "timeout_error")
        elif ending == "hangs up":
            asking.cancel()
            while not await gateway.run.settled():
                await asyncio.sleep(0.01)
        (call,) = await gateway.calls()
        asking.cancel()
    assert (call.dropped, call.role, 0 < call.seconds < 30) == (True, "reviewer", True)
    assert (gateway.run.excused, gateway.run.failure, server.requests) == (0, None, [])


@in_a_loop
async def test_a_relay_can_be_watched(server):
    seen = []

    class Watching(relay.Relay):
        def route(self, incoming, role, program, callees):
            seen.append((incoming.api.dialect, incoming.model, role))
            return super().route(incoming, role, program, callees)

    async with rig(relay=Watching) as gateway:
        await gateway.ask(*request_in("gemini"))
    assert seen == [("gemini", "g", ("reviewer", "You are the reviewer"))]


@either_way
@pytest.mark.parametrize(
    ("api", "field"),
    [
        ("anthropic", {"thread": {"type": "continue", "previous_message_id": "msg_1"}}),
        ("responses", {"previous_response_id": "resp_1"}),
    ],
)
@in_a_loop
async def test_a_continued_conversation_keeps_its_role_and_is_reserved_whole(server, api, field, streams):
    server.play(Text("a", input_tokens=5000))
    async with rig(price=Price(input=1e6, output=0), limit=11_000) as gateway:
        assert (await gateway.ask(*request_in(api, streams)))[0] == 200
        continued = request_in(api, streams, system="", **field)
        assert [(await gateway.ask(*continued))[0] for _ in range(2)] == [200, 400]
        assert [call.role for call in await gateway.calls()] == ["reviewer"] * 2
    assert "could cost $5," in str(gateway.run.failure)


@in_a_loop
async def test_a_lost_thread_is_left_to_the_sdk_to_mend(server):
    error = {"type": "error", "error": {"type": "not_found_error", "details": {"error_code": "thread_not_found"}}}
    server.play(Raw(404, error))
    async with rig(price=A_DOLLAR_A_TOKEN_OUT) as gateway:
        assert await gateway.ask(*request_in("anthropic", True)) == (404, error)
        assert (await gateway.calls(), gateway.run.failure, gateway.spending.spent) == ([], None, 0)
