"""Programs as members: behind an address, with no gateway, and in steps after the first."""

import json
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from programs import program
from workspace import member

from swarmbench.attest import keys
from swarmbench.members.programs import url

SECRET = "aB3dE5fG7hJ9kL1m"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.asked.append(request := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        status, body = self.server.respond(request)
        if status:
            self.send_response(status)
            self.send_header("Content-Type", "text/plain" if isinstance(body, bytes) else "application/json")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr(url, "PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked, running.handle_error = [], lambda *_: None
        running.url = f"http://127.0.0.1:{running.server_port}/ask?key={SECRET}"
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


def beside_a_function(space, script, gold="a", files=None, **settings):
    members = [{"id": "live", **settings}, *script(plain=lambda _: "a")]
    return space.split(gold, files=files), "--swarm", space.swarm(members=members, faults=[])


@pytest.mark.parametrize("body", [b"a", {"answer": "a", "log": "b"}, "a", b'{"answer": "a"}'])
def test_a_url_is_sent_the_item_and_timed(space, script, service, body):
    service.respond = lambda _: (200, body)
    arguments = beside_a_function(space, script, "ab", lambda n: {"f": "x"} if n else None, url=service.url)
    report = space.run(*arguments)
    first, second = sorted(service.asked, key=len)
    assert (first.keys(), second["id"], second["files"]) == ({"id", "prompt"}, "q1", {"f": "x"})
    assert (member(report, "live")["score"]["value"], member(report, "live")["cost"]["dollars"]) == (0.5, None)
    sheet = space.read()["evidence"]["sheets"][0]
    assert (len(sheet["seconds"]), "relayed" in sheet, SECRET in json.dumps(space.read())) == (2, False, False)


def test_no_cap_is_promised_for_a_swarm_whose_calls_are_unseen(space, script, service):
    swarm = space.swarm(members=script(plain=lambda _: "a"), protocol={"name": "external", "url": service.url})
    space.cli("run", space.split("ab"), "--swarm", swarm, "--max-spend", 1).fails(2, "--max-spend cannot see")


def test_a_swarm_may_be_a_url(space, script, service):
    service.respond = lambda _: (429, b"") if len(service.asked) < 3 else (200, b"b")
    swarm = space.swarm(members=script(plain=lambda _: "a"), protocol={"name": "external", "url": service.url})
    assert (space.run(space.split("b"), "--swarm", swarm)["uplift"]["value"], len(service.asked)) == (1, 3)


@pytest.mark.parametrize(
    ("respond", "words", "cause"),
    [
        (lambda _: (500, f"no key {SECRET}".encode()), 'status 500 ("no key [hidden]")', "crashed"),
        (lambda _: (None, b""), "broke off", "crashed"),
        (lambda _: (200, b"a" * 2**21), "more than 1 MiB", "crashed"),
        (lambda _: time.sleep(2) or (200, b"a"), "more than 1 seconds", "timed_out"),
        (lambda _: (503, b""), "status 503 in 3 tries", None),
        (lambda _: (307, b""), "no redirect", None),
        (lambda _: (404, b""), "check its path", None),
    ],
)
def test_a_urls_failure_follows_on_failure_unless_it_is_an_outage(space, script, service, respond, words, cause):
    service.respond = respond
    space.cli("run", *beside_a_function(space, script, url=service.url, timeout=1)).fails(5, "item `q0`", words)
    arguments = beside_a_function(space, script, url=service.url, timeout=1, on_failure="no_answer")
    if cause:
        assert member(space.run(*arguments), "live")["causes"] == {cause: 1}
    else:
        space.cli("run", *arguments).fails(5, words)


def test_an_unreachable_url_and_json_with_no_answer_stop_the_run(space, script, service, closed_url):
    address = closed_url.replace("//", f"//me:{SECRET}@") + f"/{SECRET}"
    ran = space.cli("run", *beside_a_function(space, script, url=address, on_failure="no_answer"))
    ran.fails(5, "could not be reached")
    assert SECRET not in ran.err
    service.respond = lambda _: (200, {"result": "a"})
    space.cli("run", *beside_a_function(space, script, url=service.url)).fails(2, 'no "answer"')


@pytest.mark.parametrize("entry_point", [False, True])
def test_without_the_gateway_a_program_has_the_users_environment(space, server, monkeypatch, tmp_path, entry_point):
    keys.new_key(tmp_path / "key")
    for name in (keys.KEY_VARIABLE, "COPY"):
        monkeypatch.setenv(name, (tmp_path / "key").read_text())
    body = """
        assert "PRIVATE KEY" not in str(os.environ) and "CREWAI_DISABLE_TELEMETRY" not in os.environ
        return ask("its-own", prompt) if os.environ["SWARMBENCH_ITEM"] == "q1" else "a"
    """
    monkeypatch.delenv("CREWAI_DISABLE_TELEMETRY", raising=False)
    server.play("b")
    protocol = {"name": "external", "command": program(space, body, entry_point=entry_point), "gateway": False}
    report = space.run(space.split("ab"), "--swarm", space.swarm(members=["openai/m"], protocol=protocol))
    assert (report["swarm"]["value"], report["cost"]["swarm"]["dollars"]) == (1, None)
    assert [request.model for request in server.requests].count("its-own") == 1


def test_a_run_with_no_hosted_member_loads_no_gateway(space):
    members = [{"id": name, "command": ["echo", name]} for name in "ab"]
    code = f"import sys, swarmbench; swarmbench.run({space.split('a')!r}, swarm={space.swarm(members=members)!r})"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'aiohttp' not in sys.modules"], check=True, env=os.environ)


@pytest.mark.parametrize("entry_point", [False, True])
def test_programs_debate_and_are_sampled(space, server, entry_point):
    server.respond = lambda request: "a" if "Reply 1" in request.prompt or request.system == "one" else "b"
    members = [
        {"id": name, "command": program(space, f'return ask("m", prompt, "{name}")', name, entry_point)}
        for name in ("one", "two")
    ]
    swarm = space.swarm(members=[*members, "openai/m"], protocol="debate", control=True, faults=[])
    report = space.run(space.split("aa"), "--swarm", swarm)
    steps = {each["step"] for each in space.read()["evidence"]["sheets"] if each["member"] == "one"}
    assert (report["swarm"]["value"], {"solo", "round-2", "sample-1"} <= steps) == (1, True)
