"""No process of a program outlives its run."""

import os
import signal
import sys
import threading

import pytest
from programs import external
from provider_server import Delay

# Every process holds the FIFO open, so reading it ends only when the last of them has gone.
SPAWN = f"""
held = open("alive", "w")
for escapes in {[False, True] if sys.platform == "linux" else [False]}:
    subprocess.Popen(["sh", "-c", "sleep 600 & sleep 600"], stdout=held, start_new_session=escapes)
return ask("m", prompt, "Team")
"""


@pytest.fixture
def all_gone(space):
    os.mkfifo(space.folder / "alive")
    reader = threading.Thread(target=(space.folder / "alive").read_bytes, daemon=True)
    reader.start()
    return lambda: reader.join(60) or not reader.is_alive()


@pytest.mark.parametrize("entry_point", [False, True])
def test_after_a_finished_run(space, server, all_gone, entry_point):
    space.run(*external(space, SPAWN, entry_point=entry_point))
    assert all_gone()


@pytest.mark.parametrize("entry_point", [False, True])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_after_a_signal(space, server, all_gone, entry_point, stop):
    def respond(request):
        if request.system:
            process.send_signal(stop)
        return Delay(600 if request.system else 0, "a")

    server.respond = respond
    arguments = external(space, SPAWN, entry_point=entry_point)
    process = space.start("run", *arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    message = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in message) == (5 if stop == signal.SIGINT else -stop, False)
    assert all_gone()


def test_a_killed_run_resumes_and_repeats_only_the_call_in_flight(space, server):
    def respond(request):
        if request.number == 13:
            process.kill()
        return Delay(600 if request.number == 13 else 0, "a")

    server.respond = respond
    body = f'open("{space.folder}/runs", "a").write("."); ask("m", prompt); return ask("n", prompt)'
    arguments = *external(space, body, "aaaa"), "--concurrency", 1
    process = space.start("run", *arguments)
    process.communicate(timeout=60)
    finished = (space.folder / "runs").read_text().count(".") - 1
    report = space.run(*arguments)
    assert (report["swarm"]["value"], report["cost"]["swarm"]["calls"]["value"], finished > 0) == (1, 2, True)
    assert ((space.folder / "runs").read_text(), len(server.requests) <= 16 + 2) == (".....", True)


def test_a_program_may_call_the_moment_that_it_starts(space, server):
    request = r"POST /v1/responses HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: 25\r\n\r\n"
    script = f"""
        port=${{OPENAI_BASE_URL##*:}}
        exec 3<>/dev/tcp/127.0.0.1/${{port%/v1}}
        printf '{request}{{"model":"m","input":"?"}}' "$OPENAI_API_KEY" >&3
        cat <&3 >/dev/null && echo a
    """
    arguments = external(space, "pass", "a" * 20, command=["bash", space.write("team.sh", script)])
    assert space.run(*arguments)["swarm"]["value"] == 1


def test_an_entry_point_is_imported_once_for_each_arm(space, server):
    server.play("a")
    body = 'print("noise"); ask("n", prompt); return os.getpid()'
    arguments = external(space, body, "aaa", entry_point=True, faults=[{"kind": "drop", "targets": ["m"]}])
    space.run(*arguments, "--concurrency", 1)
    healthy, faulted = (set(each["text"]) for each in space.read()["evidence"]["sheets"][2:])
    assert (len(healthy), len(faulted), healthy == faulted) == (1, 1, False)
