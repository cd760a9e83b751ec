"""A scriptable loopback server that speaks the OpenAI (Responses too), Anthropic and Gemini dialects, and streams.

with ProviderServer() as server:
    server.respond = lambda request: Raw(429) if request.number == 0 else "ANSWER: B"
    subprocess.run([...], env=os.environ | server.env)
"""

import asyncio
import inspect
import json
import socket
import struct
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from aiohttp import web

KEYS = {
    "openai": "sk-proj-Zq7Lm2Xv9Rt4Kw8Yb3Nc6Hd1Jf5Gs0Pa",
    "anthropic": "sk-ant-api03-Vu5Te8Wr2Qy6Io1Pl9Kj4Hg7Fd3Sa0Mz",
    "gemini": "AIzaSyB4n8Cx2Vm6Lk1Jh9Gf3Ds7Aq5We0Rt8Yu",
}

EMBEDDED_TOKENS = 1000
_OTHERS = {
    "/v1/embeddings": {
        "data": [{"object": "embedding", "index": 0, "embedding": [0.5, 0.25]}],
        "usage": {"prompt_tokens": EMBEDDED_TOKENS, "total_tokens": EMBEDDED_TOKENS},
    },
    ":embedContent": {"embedding": {"values": [0.5, 0.25]}},
    ":batchEmbedContents": {
        "embeddings": [{"values": [0.5, 0.25]}],
        "usageMetadata": {"promptTokenCount": EMBEDDED_TOKENS},
    },
    "/v1/models": {"data": [{"id": "listed"}], "has_more": False},
    "/v1beta/models": {"models": [{"name": "models/listed"}]},
    "/v1/messages/count_tokens": {"input_tokens": 7},
    ":countTokens": {"totalTokens": 7},
}


@dataclass(frozen=True)
class Request:
    number: int  # from 0, in order of arrival
    dialect: str
    model: str
    system: str | None
    prompt: str
    max_tokens: int
    body: dict[str, Any]
    headers: Mapping[str, str]  # ignores case
    path: str  # with the query

    @property
    def streams(self) -> bool:
        return bool(self.body.get("stream")) or ":streamGenerateContent" in self.path


@dataclass(frozen=True)
class Text:
    """A reply in the request's dialect. A plain string stands for `Text(string)`."""

    text: str
    input_tokens: int = 10
    output_tokens: int = 5
    truncated: bool = False
    tool: str | None = None  # call this tool, with `text` as its arguments


@dataclass(frozen=True)
class Raw:
    """Any response. Bytes are sent as they are, None as a plain error, and anything else as JSON."""

    status: int
    body: Any = None
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Reset:
    """The connection is reset with no response."""


@dataclass(frozen=True)
class Delay:
    seconds: float
    then: "Action"


@dataclass(frozen=True)
class Trickle:
    """A stream, piece by piece. A piece is text to send, a function to wait on until it is true, or a Reset."""

    pieces: Sequence[str | Callable[[], bool] | Reset]


Action = str | Text | Raw | Reset | Delay | Trickle


class ProviderServer:
    """`respond` may be plain or async. It runs on the server's one thread, so it must not block."""

    def __init__(self, respond: Callable[[Request], Action | Awaitable[Action]] = lambda _: "ANSWER: A") -> None:
        self.respond = respond
        self.requests: list[Request] = []
        self.others: list[tuple[str, Mapping[str, str], Any]] = []  # the path, headers and body of all but replies
        self.in_flight = 0
        self.peak_in_flight = 0
        self._hook_errors: list[Exception] = []

    def __enter__(self) -> Self:
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._run, args=(listener,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()
        if self._hook_errors:  # the client would only have seen a 500, and retried
            raise self._hook_errors[0]

    @property
    def env(self) -> dict[str, str]:
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEYS["openai"],
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEYS["anthropic"],
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GEMINI_API_KEY": KEYS["gemini"],
            "no_proxy": "127.0.0.1",
        }

    def play(self, *actions: Action) -> None:
        """Answer the coming requests with these in turn, and all later ones with the last."""
        first = len(self.requests)
        self.respond = lambda request: actions[min(request.number - first, len(actions) - 1)]

    def _run(self, listener: socket.socket) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve(listener))

    async def _serve(self, listener: socket.socket) -> None:
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/v1/chat/completions", self._handle, name="openai")
        app.router.add_post("/v1/responses", self._handle, name="responses")
        app.router.add_post("/v1/messages", self._handle, name="anthropic")
        app.router.add_post("/v1beta/models/{model:.+}:{how:(g|streamG)enerateContent}", self._handle, name="gemini")
        app.router.add_route("*", "/{path:.*}", self._handle_other)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await runner.setup()
        await web.SockSite(runner, listener, backlog=1024).start()
        await self._closing.wait()
        await runner.cleanup()

    async def _handle_other(self, http: web.Request) -> web.Response:
        self.others.append((http.path_qs, http.headers, await http.json() if http.can_read_body else None))
        if body := next((body for ending, body in _OTHERS.items() if http.path.endswith(ending)), None):
            return web.json_response(body)
        raise web.HTTPNotFound

    async def _handle(self, http: web.Request) -> web.StreamResponse:
        body = await http.json()
        request = _read_request(len(self.requests), http, body)
        self.requests.append(request)
        self.in_flight += 1
        self.peak_in_flight = max(self.peak_in_flight, self.in_flight)
        try:
            action = self.respond(request)
            return await _perform(await action if inspect.isawaitable(action) else action, request, http)
        except Exception as error:
            self._hook_errors.append(error)
            raise
        finally:
            self.in_flight -= 1


def _read_request(number: int, http: web.Request, body: dict[str, Any]) -> Request:
    dialect = http.match_info.route.name
    if dialect == "gemini":
        model, cap = http.match_info["model"], body["generationConfig"]["maxOutputTokens"]
        system = body["systemInstruction"]["parts"][0]["text"] if "systemInstruction" in body else None
        prompt = [part["text"] for each in body["contents"] for part in each["parts"] if "text" in part][-1]
    elif dialect == "responses":
        model, cap, system, prompt = body["model"], body["max_output_tokens"], body.get("instructions"), body["input"]
        if isinstance(prompt, list):
            system = next((entry["content"] for entry in prompt if entry.get("role") == "system"), system)
            prompt = next(entry["content"] for entry in prompt if entry.get("role") == "user")
    else:
        model, cap = body["model"], body.get("max_tokens") or body.get("max_completion_tokens")
        by_role = {each["role"]: text for each in body["messages"] if (text := _text(each.get("content"))) is not None}
        system, prompt = _text(body.get("system", by_role.get("system"))), by_role.get("user", "")
    return Request(number, dialect, model, system, prompt, cap, body, http.headers, http.path_qs)


def _text(content: Any) -> str | None:
    return "".join(part.get("text", "") for part in content) or None if isinstance(content, list) else content


async def _perform(action: Action, request: Request, http: web.Request) -> web.StreamResponse:
    match action:
        case str():
            return await _perform(Text(action), request, http)
        case Trickle(pieces):
            response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
            await response.prepare(http)
            for piece in pieces:
                if isinstance(piece, Reset):
                    return await _perform(piece, request, http)
                if isinstance(piece, str):
                    await response.write(piece.encode())
                    await asyncio.sleep(0.002)
                while callable(piece) and not piece():
                    await asyncio.sleep(0.01)
            return response
        case Text() if request.streams:
            return web.Response(text="".join(stream(request, action)), content_type="text/event-stream")
        case Text():
            return web.json_response(reply_body(request.dialect, request.model, action))
        case Raw(status, body, headers):
            body = {"error": {"message": f"scripted {status}"}} if body is None else body
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            return web.Response(status=status, body=data, headers={"Content-Type": "application/json", **headers})
        case Delay(seconds, then):
            await asyncio.sleep(seconds)
            return await _perform(then, request, http)
        case Reset():
            if http.transport and not http.transport.is_closing():
                no_lingering = struct.pack("ii", 1, 0)  # makes the close a TCP reset
                http.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_lingering)
                http.transport.abort()
            return web.Response()
    raise TypeError(f"respond returned {action!r}")


def reply_body(dialect: str, model: str, reply: Text) -> dict[str, Any]:
    if dialect == "responses":
        return _response(model, reply)
    if dialect == "openai":
        message, finish = {"role": "assistant", "content": reply.text}, "length" if reply.truncated else "stop"
        if reply.tool:
            call = {
                "id": f"call_{reply.tool}",
                "type": "function",
                "function": {"name": reply.tool, "arguments": reply.text},
            }
            message, finish = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {"prompt_tokens": reply.input_tokens, "completion_tokens": reply.output_tokens},
        }
    if dialect == "anthropic":
        block, finish = {"type": "text", "text": reply.text}, "max_tokens" if reply.truncated else "end_turn"
        if reply.tool:
            finish = "tool_use"
            block = {"type": finish, "id": f"toolu_{reply.tool}", "name": reply.tool, "input": json.loads(reply.text)}
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [block],
            "stop_reason": finish,
            "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens},
        }
    part = (
        {"functionCall": {"name": reply.tool, "args": json.loads(reply.text)}} if reply.tool else {"text": reply.text}
    )
    content = {"role": "model", "parts": [part]}
    return {
        "modelVersion": model,
        "candidates": [{"content": content, "finishReason": "MAX_TOKENS" if reply.truncated else "STOP"}],
        "usageMetadata": {
            "promptTokenCount": reply.input_tokens,
            "candidatesTokenCount": reply.output_tokens,
        },
    }


def _response(model: str, reply: Text) -> dict[str, Any]:
    part = {"type": "output_text", "text": reply.text, "annotations": []}
    item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}
    if reply.tool:
        item = {
            "type": "function_call",
            "id": f"fc_{reply.tool}",
            "call_id": f"call_{reply.tool}",
            "name": reply.tool,
            "arguments": reply.text,
        }
    return {
        "id": "resp_1",
        "object": "response",
        "model": model,
        "status": "incomplete" if reply.truncated else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if reply.truncated else None,
        "output": [item],
        "usage": {
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }


def stream(request: Request, reply: Text) -> Iterator[str]:
    """The reply as server-sent events, a character at a time."""
    whole = reply_body(request.dialect, request.model, reply)
    if request.dialect == "responses":
        events = [{"type": "response.output_text.delta", "delta": letter} for letter in reply.text]
        events.append({"type": f"response.{whole['status']}", "response": whole})
        yield from (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return
    if request.dialect == "anthropic":
        usage = whole["usage"]
        opening = whole | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
        kind, field = ("input_json_delta", "partial_json") if reply.tool else ("text_delta", "text")
        thought = {"type": "thinking", "thinking": "", "signature": "s"}
        block = whole["content"][0] | ({"input": {}} if reply.tool else {"text": ""})
        final_usage = {"input_tokens": None, "output_tokens": usage["output_tokens"]}
        events = [
            {"type": "message_start", "message": opening},
            {"type": "ping"},
            *_block_events(0, thought, [{"type": "thinking_delta", "thinking": "Hm."}]),
            *_block_events(1, block, [{"type": kind, field: letter} for letter in reply.text]),
            {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": final_usage},
            {"type": "message_stop"},
        ]
        yield from (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return
    if request.dialect == "gemini":
        letters = "" if reply.tool else reply.text[:-1]
        events = [{"candidates": [{"content": {"role": "model", "parts": [{"text": each}]}}]} for each in letters]
        events.append(reply_body("gemini", request.model, replace(reply, text=reply.text[len(letters) :])))
        yield from (f"data: {json.dumps(event)}\r\n\r\n" for event in events)
        return
    deltas = [{"role": "assistant"}, *({"content": letter} for letter in reply.text)]
    if reply.tool:
        opening = {"id": f"call_{reply.tool}", "type": "function", "function": {"name": reply.tool, "arguments": ""}}
        pieces = [opening, *({"function": {"arguments": letter}} for letter in reply.text)]
        deltas[1:] = [{"tool_calls": [{"index": 0, **piece}]} for piece in pieces]
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": whole["choices"][0]["finish_reason"]}]})
    if request.body.get("stream_options", {}).get("include_usage"):
        chunks.append({"choices": [], "usage": whole["usage"]})
    yield from (f"data: {json.dumps({'model': request.model, **chunk})}\n\n" for chunk in chunks)
    yield "data: [DONE]\n\n"


def _block_events(index: int, block: dict[str, Any], deltas: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    yield {"type": "content_block_start", "index": index, "content_block": block}
    yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop", "index": index}
