"""A loopback chat server that costs as little as it can, and the bare aiohttp client that is the floor.

python loopback.py serve SECONDS    prints its URL, then answers every call after that delay
python loopback.py call URL CALLS
"""

import asyncio
import json
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp

CONCURRENCY = 64


@contextmanager
def serving(delay: float = 0) -> Iterator[str]:
    with subprocess.Popen([sys.executable, __file__, "serve", str(delay)], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def _serve(delay: float) -> None:
    from aiohttp import web

    async def complete(request: web.Request) -> web.Response:
        letter = "ABCD"[hash(await request.read()) % 4]
        await asyncio.sleep(delay)
        message = {"role": "assistant", "content": f"FOR: it fits.\nANSWER: {letter}"}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return web.json_response({"choices": [choice], "usage": {"prompt_tokens": 60, "completion_tokens": 9}})

    app, listener = web.Application(), socket.create_server(("127.0.0.1", 0), backlog=1024)
    app.router.add_post("/v1/chat/completions", complete)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    web.run_app(app, sock=listener, backlog=1024, print=None, access_log=None)


async def _call(url: str, calls: int) -> None:
    numbers = iter(range(calls))

    async def work(session: aiohttp.ClientSession) -> None:
        for number in numbers:
            body = {"model": "m", "messages": [{"role": "user", "content": f"Question {number}? " * 12}]}
            async with session.post(f"{url}/chat/completions", json=body) as response:
                assert json.loads(await response.read())["choices"][0]["message"]["content"]

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(work(session) for _ in range(CONCURRENCY)))


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        _serve(float(sys.argv[2]))
    else:
        asyncio.run(_call(sys.argv[2], int(sys.argv[3])))
