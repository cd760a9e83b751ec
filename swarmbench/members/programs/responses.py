"""A response on its way to a program, which gets it as it comes, without secrets."""

import asyncio
import json
import re
from collections.abc import Callable

from swarmbench.members.hosted.documents import dig, parse
from swarmbench.members.hosted.folding import payloads, reports_error

JSON, EVENTS = "application/json", "text/event-stream"

_USAGE = re.compile(rb'"usage": ?\{.*\n\r?\n')  # to the end of its event
_ID = re.compile(rb'"id": ?"([^"]+)"')


class Delivery:
    """What the gateway is to send. Writing never waits, so that a slow program cannot pass for a slow provider."""

    def __init__(self, *, as_array: bool = False) -> None:
        """`as_array`: a stream goes as one JSON array, as Gemini's does without `alt=sse`."""
        self.status, self.content_type = 0, JSON
        self.is_whole = self.is_broken = False
        self.left = asyncio.Event()  # the program has hung up, or is over
        self.was_missed = False  # it left before it had all that mattered
        self.ids: set[bytes] = set()  # the response's own among them, by which a later request may continue it
        self._as_array, self._separator = as_array, b"["
        self._pieces: list[bytes] = []
        self._news = asyncio.Event()

    async def read(self) -> bytes:
        """Waits for the status, or for more of the body."""
        await self._news.wait()
        self._news.clear()
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)

    def open(self, status: int, content_type: str) -> None:
        if not self.status:
            self._as_array &= EVENTS in content_type
            self.status, self.content_type = status, JSON if self._as_array else content_type
            self._news.set()

    def write(self, data: bytes) -> None:
        if self.left.is_set():
            self.was_missed |= data.strip() not in (b"", b"data: [DONE]")
            return
        self.ids = self.ids or set(_ID.findall(data))
        if self._as_array:
            for payload in payloads(data):
                self._pieces += self._separator, payload.strip()
                self._separator = b",\r\n"
        else:
            self._pieces.append(data)
        self._news.set()

    def end(self) -> None:
        if self._as_array:
            self._pieces.append(b"[]" if self._separator == b"[" else b"]")
        self.is_whole = True
        self._news.set()

    def send(self, status: int, content_type: str, body: bytes) -> None:
        """A whole response. If a failed try has opened a stream, an error can only go as an event."""
        if self.status and status != self.status:
            error = parse(body) or {"error": {"message": body.decode(errors="replace")}}
            body = f"event: error\ndata: {json.dumps(error)}\n\n".encode()
        self.open(status, content_type)
        self.write(body)
        self.end()

    def break_off(self) -> None:
        self.is_broken = not self.is_whole
        self._news.set()


class Flow:
    """Passes a provider's stream on in whole events, so that no secret slips through in two halves of one."""

    def __init__(self, delivery: Delivery, redact: Callable[[str], str], *, hides_usage: bool) -> None:
        self._delivery, self._redact, self._hides_usage = delivery, redact, hides_usage
        self.has_begun = self._flows = False
        self._unfinished = b""
        self._passed: list[bytes] = []

    def opened(self, content_type: str) -> None:
        self._flows, self._unfinished = EVENTS in content_type, b""
        if self._flows:
            self._delivery.open(200, self._redact(content_type))

    def heard(self, chunk: bytes) -> None:
        if not self._flows:
            return
        heard = self._unfinished + chunk
        end = max((place + len(gap) for gap in (b"\n\n", b"\n\r\n") if (place := heard.rfind(gap)) >= 0), default=0)
        events, self._unfinished = heard[:end], heard[end:]
        if not self.has_begun:
            if reports_error(events):  # it can still be tried again, unseen
                self._flows = False
                return
            self.has_begun = b"\ndata:" in b"\n" + events  # a comment only keeps the line alive
        if events:
            self._pass_on(events)

    def finish(self, status: int, content_type: str, body: bytes) -> bytes:
        """Send what is left of the response that brought a result. Returns all of it, as the program got it."""
        if not self.has_begun:
            self._delivery.send(status, content_type, cleaned := self._cleaned(body))
            return cleaned
        self._pass_on(self._unfinished)
        self._delivery.end()
        return b"".join(self._passed)

    def _pass_on(self, events: bytes) -> None:
        self._passed.append(cleaned := self._cleaned(events))
        self._delivery.write(cleaned)

    def _cleaned(self, data: bytes) -> bytes:
        if self._hides_usage:
            data = _without_usage_chunk(data)
        return self._redact(data.decode(errors="replace")).encode()


def _without_usage_chunk(events: bytes) -> bytes:
    """It has no choices, which would trip a program that did not ask for it."""
    for found in reversed(list(_USAGE.finditer(events))):
        start = events.rfind(b"\n", 0, found.start()) + 1
        chunk = parse(b"".join(payloads(events[start : found.end()])))
        if dig(chunk, "usage") and not dig(chunk, "choices"):
            events = events[:start] + events[found.end() :]
    return events
