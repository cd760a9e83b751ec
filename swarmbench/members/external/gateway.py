"""The loopback server that a program takes for OpenAI."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web

from swarmbench.members.external.visit import Visit

_LARGEST_REQUEST = 2**26  # bytes
_NO_RETRY = {"x-should-retry": "false"}  # we have done the retrying, and a dropped member stays down


class Gateway:
    def __init__(self) -> None:
        self._visits: dict[str, Visit] = {}

    async def open(self) -> None:
        app = web.Application(client_max_size=_LARGEST_REQUEST)
        app.router.add_post("/v1{path:/.*}", self._handle)
        self._server = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._server.setup()
        listener = socket.create_server(("127.0.0.1", 0))
        await web.SockSite(self._server, listener, backlog=1024).start()
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"

    async def close(self) -> None:
        await self._server.cleanup()

    @contextmanager
    def admitting(self, token: str, visit: Visit) -> Iterator[None]:
        self._visits[token] = visit
        try:
            yield
        finally:
            del self._visits[token]

    async def _handle(self, request: web.Request) -> web.Response:
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        visit = self._visits.get(token)
        try:
            body = await request.read() if visit else b""
        except ConnectionError:  # the program was ended while it was sending
            return _refusal(400, "The request broke off.")
        if visit is None or self._visits.get(token) is not visit:
            return _refusal(401, "Send the token in OPENAI_API_KEY, while its item is running.")
        delivery = await visit.call(request.match_info["path"], body)
        if delivery is None:
            return _refusal(400, "swarmbench has stopped this run.")
        if request.transport is None:
            visit.hung_up(delivery)
        receipt = delivery.receipt
        headers = {"Content-Type": receipt.content_type, **_NO_RETRY}
        return web.Response(status=receipt.status, body=receipt.body, headers=headers)


def _refusal(status: int, message: str) -> web.Response:
    return web.json_response({"error": {"message": message}}, status=status, headers=_NO_RETRY)
