"""The loopback server that a program takes for its providers."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from aiohttp import web

from swarmbench.members.programs.apis import CHAT, GEMINI, MESSAGES, find_target
from swarmbench.members.programs.apis.api import Api
from swarmbench.members.programs.relay import ProgramRun
from swarmbench.members.programs.responses import Delivery

_LARGEST_REQUEST = 2**26  # bytes
_NO_RETRY = {"x-should-retry": "false"}  # we have done the retrying, and a struck member stays down
_KEY_HEADERS = ("x-api-key", "x-goog-api-key", "api-key")


class Gateway:
    def __init__(self) -> None:
        self._runs: dict[str, ProgramRun] = {}

    async def open(self) -> None:
        app = web.Application(client_max_size=_LARGEST_REQUEST)
        app.router.add_route("*", "/{path:.*}", self._handle)
        # A handler is cancelled when its program hangs up. The call itself is another task, and goes on.
        self._server = web.AppRunner(app, access_log=None, shutdown_timeout=0.01, handler_cancellation=True)
        await self._server.setup()
        listener = socket.create_server(("127.0.0.1", 0))
        await web.SockSite(self._server, listener, backlog=1024).start()
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"

    async def close(self) -> None:
        await self._server.cleanup()

    @contextmanager
    def admitting(self, token: str, run: ProgramRun) -> Iterator[None]:
        self._runs[token] = run
        try:
            yield
        finally:
            del self._runs[token]

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        target = find_target(request.method, request.path, _likely_api(request))
        keys = (key.partition(".") for key in _keys(request))
        token, _, provider = next((parts for parts in keys if parts[0] in self._runs), ("", "", ""))
        run = self._runs.get(token)
        try:
            body = await request.read() if run else b""
        except ConnectionError:  # the program was ended while it was sending
            return _refusal(target.api, 400, "The request broke off.")
        if run is None or self._runs.get(token) is not run:
            return _refusal(target.api, 401, "Send the token in OPENAI_API_KEY or its like, while its item is running.")
        if target.work is None and request.method != "POST":  # clients probe for what kind of server this is
            return _refusal(target.api, 404, "swarmbench does not relay this.")
        delivery = run.request(target._replace(keyed_for=provider), request.query, request.headers, body)
        try:
            return await _deliver(delivery, request, target.api)
        finally:
            delivery.left.set()


async def _deliver(delivery: Delivery, request: web.Request, api: Api) -> web.StreamResponse:
    piece = await delivery.read()
    if delivery.is_broken:
        return _refusal(api, 400, "swarmbench has stopped this run.")
    headers = {"Content-Type": delivery.content_type, **_NO_RETRY}
    if delivery.is_whole:
        return web.Response(status=delivery.status, body=piece, headers=headers)
    stream = web.StreamResponse(status=delivery.status, headers=headers)
    with suppress(ConnectionError):
        await stream.prepare(request)
        is_whole = False
        while not (is_whole or delivery.is_broken):
            await stream.write(piece)
            piece, is_whole = await delivery.read(), delivery.is_whole
        if is_whole:
            await stream.write_eof(piece)
        elif request.transport:
            request.transport.close()  # so that the program cannot take half a reply for the whole
    return stream


def _keys(request: web.Request) -> Iterator[str]:
    yield request.headers.get("Authorization", "").rpartition(" ")[2]
    yield from (request.headers.get(name, "") for name in _KEY_HEADERS)
    yield request.query.get("key", "")


def _likely_api(request: web.Request) -> Api:
    if "anthropic-version" in request.headers or "x-api-key" in request.headers:
        return MESSAGES
    return GEMINI if "x-goog-api-key" in request.headers or "key" in request.query else CHAT


def _refusal(api: Api, status: int, message: str) -> web.Response:
    return web.json_response(api.error(status, message), status=status, headers=_NO_RETRY)
