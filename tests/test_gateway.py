"""What the gateway relays, counts and withholds."""

import json

import pytest
from programs import external, pair, program, sheet
from provider_server import KEYS, Delay, Raw, Reset, Text, reply_body, stream

NO_QUOTA = Raw(429, {"error": {"type": "insufficient_quota", "message": "No credit."}})
A_DOLLAR_A_TOKEN_OUT = {"price": {"input": 0, "output": 1e6}, "max_tokens": 10}
CHAT = '"/chat/completions", messages=[{"role": "system", "content": "Team"}, {"role": "user", "content": prompt}]'
RESPONSES = '"/responses", instructions="Team", input=prompt'


@pytest.fixture(autouse=True)
def cache(space):
    """What a program writes there outlasts its run."""
    (space.folder / ".cache").mkdir()


def to_the_program(server, *actions):
    """Play these to the program's requests, which alone have a system prompt. Returns those requests."""
    seen = []

    def respond(request):
        if not request.system:
            return Text("a", output_tokens=1)
        seen.append(request)
        action = actions[min(len(seen), len(actions)) - 1]
        return action(request) if callable(action) else action

    server.respond = respond
    return seen


def keeping(call):
    return f'open(".cache/got", "w").write(post({call})); return "a"'


@pytest.mark.parametrize("api", [CHAT, RESPONSES], ids=["chat", "responses"])
@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("reply", [Text("Héllo"), Text('{"x": 1}', tool="look")], ids=["text", "tool"])
def test_a_response_arrives_as_sent_and_is_recorded(space, server, api, streams, reply):
    seen = to_the_program(server, reply)
    space.run(*external(space, keeping(f'{api}, model="m", stream={streams}, seed=7')))
    (request,), ((call,),) = seen, sheet(space)["relayed"]
    assert (request.body["seed"], request.max_tokens) == (7, 8192)
    assert request.headers["Authorization"] == f"Bearer {KEYS['openai']}"
    request.body.pop("stream_options", None)  # the gateway asked for usage, and the program did not
    sent = "".join(stream(request, reply)) if streams else json.dumps(reply_body(request.dialect, "m", reply))
    assert (space.folder / ".cache/got").read_text() == sent
    assert (call["input_tokens"], call["output_tokens"], call.get("why")) == (10, 5, None)
    if reply.tool:
        assert call["tool_calls"] == [{"name": "look", "arguments": reply.text}]
    else:
        assert call["text"] == reply.text


@pytest.mark.parametrize("api", [CHAT, RESPONSES], ids=["chat", "responses"])
def test_outages_are_tried_again_unseen(space, server, api):
    seen = to_the_program(server, Reset(), Raw(429), lambda r: Raw(200, next(stream(r, Text("b"))).encode()), "a")
    report = space.run(*external(space, keeping(f'{api}, model="m", stream=True')))
    assert (len(seen), report["cost"]["swarm"]["calls"]["value"], sheet(space)["relayed"][0][0]["text"]) == (4, 1, "a")


def test_waiting_for_the_provider_does_not_use_up_the_time_limit(space, server):
    to_the_program(server, Raw(429, headers={"Retry-After": "4"}), "a")
    assert space.run(*external(space, 'return ask("m", prompt, "Team")', timeout=3))["swarm"]["value"] == 1


def test_members_of_one_model_are_told_apart_by_their_system_prompts(space, server):
    members = [{"id": name, "model": "openai/x", "system": f"You are\nthe {name}."} for name in ("cook", "judge")]
    body = 'ask("x", prompt, "Hi. You are the judge. Bye."); return ask("other", prompt, "You are the cook.")'
    space.run(*external(space, body, members=members))
    assert [call["member"] for call in sheet(space)["relayed"][0]] == ["judge", "cook"]
    quoting = 'return ask("x", prompt, "You are the judge. The other was told: You are the cook.")'
    space.run(*external(space, quoting, members=members))
    assert [(call["member"], call["role"]) for call in sheet(space)["relayed"][0]] == [("judge", "judge")]
    space.cli("run", *external(space, 'attempt("x", prompt, "Hm.")', members=members)).fails(2, "no member's `system`")


@pytest.mark.parametrize("arm", ["command", "solo"])
def test_a_swallowed_outage_stops_the_run_and_resuming_repeats_no_paid_call(space, server, arm):
    body = 'ask("m", prompt, "Team"); return attempt("m", prompt, "Team") or "b"'
    settings = {"command": program(space, 'return ask("m", prompt)', "plain"), arm: program(space, body, "one")}
    arguments = *external(space, "pass", "aa", **settings), "--concurrency", 1
    seen = to_the_program(server, "a", "a", "a", NO_QUOTA, "a")
    space.cli("run", *arguments).fails(5, "no quota")
    report = space.run(*arguments)
    assert (report["swarm"]["value"], report["best_single"]["value"]) == (1, 1)
    assert (len(seen), space.held) == ({"command": 5, "solo": 9}[arm], 0)


def test_a_program_that_gives_up_during_an_outage_stops_the_run(space, server):
    to_the_program(server, Raw(500), Delay(1.5, "a"))
    space.cli("run", *external(space, 'return attempt("m", prompt, "Team", timeout=0.5) or "b"')).fails(5, "gave up")


def test_a_call_that_the_program_abandons_is_still_billed(space, server):
    to_the_program(server, Delay(1.5, "a"))
    report = space.run(*external(space, 'return attempt("m", prompt, "Team", timeout=0.5) or "a"'))
    assert report["cost"]["swarm"]["tokens"]["value"] == 15


@pytest.mark.parametrize(("fields", "calls"), [("", 10), ("n=3", 3), ("max_tokens=50", 2)])
def test_max_spend_holds_across_attempts_when_usage_is_unknown(space, server, fields, calls):
    seen = to_the_program(server, Raw(200, {"choices": [{"message": {"content": "a"}, "finish_reason": "stop"}]}))
    body = f'return [attempt("m", prompt, "Team", {fields}) for _ in range(12)][0]'
    arguments = external(space, body, members=pair(**A_DOLLAR_A_TOKEN_OUT))
    for _ in range(2):
        space.cli("run", *arguments, "--max-spend", 102, "--concurrency", 1).fails(5, "--max-spend")
        assert len(seen) == calls
    cost = space.run(*arguments)["cost"]["swarm"]
    assert (len(seen), cost["calls"]["value"], cost["tokens"], cost["dollars"]) == (12, 12, None, None)


def test_max_spend_refuses_a_request_whose_cost_has_no_bound(space, server):
    body = keeping(f'{RESPONSES}, model="m", tools=[{{"type": "web_search"}}]')
    arguments = external(space, body, members=pair(**A_DOLLAR_A_TOKEN_OUT))
    space.cli("run", *arguments, "--max-spend", 100).fails(2, "`web_search`")


@pytest.mark.parametrize("entry_point", [False, True])
def test_the_program_sees_no_key_address_or_gold(space, server, monkeypatch, entry_point):
    hidden = {
        "MY_COPY": f"Bearer {KEYS['openai']}",
        "LLM_URL": server.url,
        "N_PASS": "hunter2",
        "GROQ_API_KEY": "gsk-1",
    }
    for name, value in (hidden | {"TOOL_SETTING": "kept"}).items():
        monkeypatch.setenv(name, value)
    server.respond = lambda _: f"a {KEYS['openai']}"
    members = [*pair(), {"id": "o", "model": "openai/o", "api_key_env": "N_PASS"}]
    body = 'json.dump([dict(os.environ), prompt, ask("m", prompt), sys.argv], open(".cache/got", "w"))'
    space.run(*external(space, body, ["golden"], entry_point=entry_point, members=members), "--only", "m")
    got = (space.folder / ".cache/got").read_text()
    assert not any(secret in got for secret in (*KEYS.values(), *hidden, f"{server.url}/", "golden", "SWARMBENCH_HOME"))
    variables = json.loads(got)[0]
    assert variables["OPENAI_BASE_URL"] == variables["ANTHROPIC_BASE_URL"] + "/v1"
    assert variables["OPENAI_BASE_URL"].startswith("http://127.0.0.1:")
    assert (variables["TOOL_SETTING"], variables["OPENAI_AGENTS_DISABLE_TRACING"]) == ("kept", "true")
    assert KEYS["openai"] not in json.dumps(space.read())


def test_a_token_dies_with_its_item(space, server):
    body = """
        if os.path.exists(".cache/token"):
            assert attempt("m", prompt, token=open(".cache/token").read()) is None
        open(".cache/token", "w").write(os.environ["OPENAI_API_KEY"])
        return ask("m", prompt)
    """
    space.run(*external(space, body, "aa"))
    assert len(server.requests) == 6
