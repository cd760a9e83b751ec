"""The loopback server that a program takes for OpenAI."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web

from swarmbench.members.programs.relay import ProgramRun

_LARGEST_REQUEST = 2**26  # bytes
_NO_RETRY = {"x-should-retry": "false"}  # we have done the retrying, and a dropped member stays down


class Gateway:
    def __init__(self) -> None:
        self._runs: dict[str, ProgramRun] = {}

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
    def admitting(self, token: str, run: ProgramRun) -> Iterator[None]:
        self._runs[token] = run
        try:
            yield
        finally:
            del self._runs[token]

    async def _handle(self, request: web.Request) -> web.Response:
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        run = self._runs.get(token)
        try:
            body = await request.read() if run else b""
        except ConnectionError:  # the program was ended while it was sending
            return _refusal(400, "The request broke off.")
        if run is None or self._runs.get(token) is not run:
            return _refusal(401, "Send the token in OPENAI_API_KEY, while its item is running.")
        answered = await run.request(request.match_info["path"], body)
        if answered is None:
            return _refusal(400, "swarmbench has stopped this run.")
        if request.transport is None:
            run.hung_up(answered)
        receipt = answered.receipt
        headers = {"Content-Type": receipt.content_type, **_NO_RETRY}
        return web.Response(status=receipt.status, body=receipt.body, headers=headers)


def _refusal(status: int, message: str) -> web.Response:
    return web.json_response({"error": {"message": message}}, status=status, headers=_NO_RETRY)
