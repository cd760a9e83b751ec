"""What `protocol: external` adds to an item and to a relayed call: `python benchmarks/external_overhead.py`.

Each figure is the CPU time that more items or calls add. The provider is a loopback server, and is not counted.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from provider_server import ProviderServer

import swarmbench

# As cheap a client as can be, so that nearly all of the time is swarmbench's.
PROGRAM = r"""
import _socket, os
BODY = b'{"model": "m", "messages": [{"role": "user", "content": "Why?"}]}'
HEAD = b"POST /v1/chat/completions HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer %b\r\nContent-Length: %d\r\n\r\n"

def answer(prompt):
    connection = _socket.socket()
    connection.connect(("127.0.0.1", int(os.environ["OPENAI_BASE_URL"].split(":")[2].split("/")[0])))
    for _ in range(int(os.environ["CALLS"])):
        connection.sendall(HEAD % (os.environ["OPENAI_API_KEY"].encode(), len(BODY)) + BODY)
        while not connection.recv(65536).endswith(b"}"):
            pass
    connection.close()
    return "A"

if __name__ == "__main__":
    print(answer(""))
"""
COMMAND = [sys.executable, "-S", "program.py"]


def cpu_seconds(command: list[str], folder: Path, **variables: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ran = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    if ran.returncode:
        sys.exit(ran.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(folder: Path, server: ProviderServer, command: list[str] | str, items: int, calls: int) -> float:
    entries = [{"id": f"q{number}", "prompt": f"Question {number}?", "answer": "A"} for number in range(items)]
    split = {"name": "timing", "origin": "generated", "scoring": "text", "items": entries}
    swarm = {"members": ["openai/m"], "protocol": {"name": "external", "command": command}, "faults": []}
    (folder / "split.yaml").write_text(json.dumps(split))
    (folder / "swarm.yaml").write_text(json.dumps(swarm))
    swarmbench.freeze(folder / "split.yaml")
    run = [sys.executable, "-m", "swarmbench", "run", "split.yaml", "--swarm", "swarm.yaml"]
    return cpu_seconds(run, folder, CALLS=str(calls), SWARMBENCH_HOME=str(folder / "home"), **server.env)


def main(folder: Path, server: ProviderServer) -> None:
    (folder / "program.py").write_text(PROGRAM)
    for name, command, more in (("command", COMMAND, 300), ("entry point", "program:answer", 2000)):
        few, many = (measure(folder, server, command, items, 1) for items in (20, 20 + more))
        print(f"{name}: {(many - few) / more * 1000:.2f} ms an item, with one relayed call and one solo call")
    few, many = (measure(folder, server, "program:answer", 20, calls) for calls in (1, 501))
    print(f"relayed call: {(many - few) / 10_000 * 1000:.2f} ms")
    bare = sum(cpu_seconds([*COMMAND[:2], "-c", "import _socket, os"], folder) for _ in range(50)) / 50
    print(f"the command's own start-up, included above: {bare * 1000:.2f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, ProviderServer() as provider:
        main(Path(temporary), provider)
