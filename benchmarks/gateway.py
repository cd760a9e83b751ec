"""What the gateway adds to a call's latency, in a real run with its store and a spending cap.

python gateway.py URL FILE    is the program: it makes each call straight to URL and through the gateway
"""

import http.client
import json
import os
import secrets
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlsplit

CALLS = 100  # of each case, each way, on each item
ITEMS = 3
EVENTS = 50  # pieces of text in a stream
CASES = [
    *((dialect, streams, 1) for dialect in ("openai", "anthropic", "gemini") for streams in (False, True)),
    *(("openai", streams, 100) for streams in (False, True)),
]  # the last is the prompt's size in kB


def added_latency(folder: Path) -> Iterator[list[str]]:
    from benchmarks import inputs, loopback, timing

    with loopback.handling(_answer_at_once()) as url:
        origin, log = url.removesuffix("/v1"), folder / "times.log"
        members = [
            {"id": kind, "model": f"{kind}/{kind}", "base_url": origin, "price": {"input": 1, "output": 1}}
            for kind in ("openai", "anthropic", "gemini")
        ]
        protocol = {"name": "external", "command": [sys.executable, __file__, origin, str(log)]}
        (folder / "swarm.yaml").write_text(json.dumps({"members": members, "protocol": protocol, "faults": []}))
        split = inputs.split(folder, inputs.items(ITEMS))
        options = "--swarm", "swarm.yaml", "--concurrency", 1, "--max-spend", 1000
        key = {"BENCHMARK_API_KEY": secrets.token_urlsafe(32)}  # so that there is a secret to look for
        timing.process([sys.executable, "-m", "swarmbench", "run", split, *options], folder, runs=1, env=key)
    items = list(map(json.loads, log.read_text().splitlines()))
    yield ["Call", "Straight", "Added, median", "Added, 95th percentile", "Added to the first byte"]
    for place, (dialect, streams, size) in enumerate(CASES):
        (first, whole), (first_relayed, relayed) = (
            zip(*(times for item in items for times in item[place][way]), strict=True) for way in (0, 1)
        )
        figures = (
            median(whole),
            median(relayed) - median(whole),
            quantiles(relayed, n=20)[-1] - quantiles(whole, n=20)[-1],
            median(first_relayed) - median(first),
        )
        yield [f"{dialect}, {'streamed' if streams else 'plain'}, {size} kB", *(f"{1000 * x:.2f} ms" for x in figures)]
    yield [f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores"]


def _answer_at_once():
    from aiohttp import web

    from swarmbench.members.programs.apis import CHAT, GEMINI, MESSAGES
    from swarmbench.members.programs.apis.api import Said

    def written(api, streams: bool) -> bytes:
        if not streams:
            return json.dumps(api.response(Said("m", "word " * EVENTS + "\nANSWER: A", (), 0))).encode()
        events = api.stream(Said("m", "word ", (), 0), {"stream_options": {"include_usage": True}}).split("\n\n")
        return "\n\n".join(each for event in events for each in [event] * (EVENTS if "word" in event else 1)).encode()

    bodies = {(api, streams): written(api, streams) for api in (CHAT, MESSAGES, GEMINI) for streams in (False, True)}

    async def answer(request: web.Request) -> web.Response:
        api = GEMINI if ":" in request.path else MESSAGES if "messages" in request.path else CHAT
        streams = b'"stream": true' in await request.read() or "stream" in request.path
        return web.Response(body=bodies[api, streams], content_type="text/event-stream" if streams else "text/json")

    return answer


def _request(dialect: str, streams: bool, size: int) -> tuple[str, bytes]:
    system, prompt = "You are the reviewer. Check the draft.", " ".join(secrets.token_hex(50) for _ in range(size * 10))
    if dialect == "gemini":
        action = "streamGenerateContent?alt=sse" if streams else "generateContent"
        body = {"systemInstruction": {"parts": [{"text": system}]}, "contents": [{"parts": [{"text": prompt}]}]}
        return f"/v1beta/models/gemini:{action}", json.dumps(body).encode()
    body = {"model": dialect, "stream": streams, "messages": [{"role": "user", "content": prompt}]}
    if dialect == "anthropic":
        return "/v1/messages", json.dumps(body | {"system": system}).encode()
    body["messages"].insert(0, {"role": "system", "content": system})
    return "/v1/chat/completions", json.dumps(body).encode()


def _timed(url: str, requests: list[tuple[str, bytes]]) -> Iterator[tuple[float, float]]:
    """Back to back, so that whatever the gateway does after answering one call delays the next."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    headers = {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    for path, body in requests:
        began = time.perf_counter()
        connection.request("POST", path, body, headers)
        response = connection.getresponse()
        response.read(1)
        first = time.perf_counter() - began
        assert response.read()
        assert response.status == 200
        yield first, time.perf_counter() - began


if __name__ == "__main__":
    batches = ([_request(*case) for _ in range(CALLS)] for case in CASES)
    times = [[list(_timed(url, batch)) for url in (sys.argv[1], os.environ["OPENAI_BASE_URL"])] for batch in batches]
    with Path(sys.argv[2]).open("a") as file:
        print(json.dumps(times), file=file)
    print("ANSWER: A")
