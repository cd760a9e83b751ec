"""A loopback chat server that costs as little as it can, and the bare aiohttp client that is the floor.

python loopback.py URL CALLS    makes so many calls
"""

import asyncio
import json
import socket
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import aiohttp

CONCURRENCY = 64


def serving(delay: float = 0) -> AbstractContextManager[str]:
    """Answers every call briefly, after that delay."""

    async def respond(body: bytes) -> str:
        await asyncio.sleep(delay)
        return f"FOR: it fits.\nANSWER: {'ABCD'[hash(body) % 4]}"

    return answering(respond)


def answering(respond: Callable[[bytes], Awaitable[str]]) -> AbstractContextManager[str]:
    from aiohttp import web

    async def complete(request: web.Request) -> web.Response:
        message = {"role": "assistant", "content": await respond(await request.read())}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        usage = {"prompt_tokens": 60, "completion_tokens": 9, "total_tokens": 69}
        return web.json_response({"id": "1", "model": "loopback", "choices": [choice], "usage": usage})

    return handling(complete)


@contextmanager
def handling(handler: Callable) -> Iterator[str]:
    """The server's URL. It runs on a thread of this process, which is idle while it times another."""
    from aiohttp import web

    app, listener = web.Application(), socket.create_server(("127.0.0.1", 0), backlog=1024)
    app.router.add_post("/{path:.*}", handler)
    runner, loop = web.AppRunner(app, access_log=None), asyncio.new_event_loop()
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.SockSite(runner, listener, backlog=1024).start())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.run_until_complete(runner.cleanup())
        loop.close()


def model_and_prompt(body: bytes) -> tuple[str, str]:
    request = json.loads(body)
    return request["model"], request["messages"][-1]["content"]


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
    asyncio.run(_call(sys.argv[1], int(sys.argv[2])))
