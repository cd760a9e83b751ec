"""Folding streams and Responses into the shapes that the dialects read: one whole reply in each dialect."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from swarmbench.members.hosted.documents import Json, as_list, as_text, dig, parse
from swarmbench.members.hosted.failures import embedded_error

_DATA = re.compile(rb"\ndata: ?(.*)")  # much faster than with `^`
_DONE = re.compile(rb"\ndata: ?\[DONE\]")
_ERROR_EVENT = re.compile(rb"^(?:event: ?error\r?\ndata|error): ?(.*?)\r?$", re.MULTILINE)
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_FINISH_REASONS = {
    **dict.fromkeys(["max_output_tokens", "max_messages", "reasoning_deadline_exceeded"], "length"),
    "content_filter": "content_filter",
}
_BROKEN = {"error": {"message": "The stream ended before the reply did."}}


def as_chat_completion(body: bytes) -> Any:
    document = parse(body)
    if document is None and (events := _events(body)):
        document = _error_in(body, events) or _fold_chunks(events, is_done=_DONE.search(body) is not None)
    return _from_response(document) if isinstance(dig(document, "output"), list) else document


def as_message(body: bytes) -> Any:
    """Anthropic's."""
    document = parse(body)
    if document is None and (events := _events(body)):
        return _error_in(body, events) or _fold_message(events)
    return document


def as_content(body: bytes) -> Any:
    """Gemini's."""
    document = parse(body)
    if document is None and (events := _events(body)):
        return _error_in(body, events) or _fold_candidates(events)
    return document


def payloads(stream: bytes) -> list[bytes]:
    """The data of each server-sent event."""
    return _DATA.findall(b"\n" + stream)


def reports_error(stream: bytes) -> bool:
    return b"error" in stream and _error_in(stream, _events(stream)) is not None


def text_of(content: Any) -> str:
    """Content is text, or a list of parts."""
    return as_text(content) or _joined(as_list(content), "text")


def _events(stream: bytes) -> list[Any]:
    return list(map(parse, payloads(stream) or _ERROR_EVENT.findall(stream)))


def _error_in(stream: bytes, events: list[Any]) -> Json | None:
    if b"error" not in stream:
        return None
    for event in events:
        if embedded_error(event) or dig(event, "type") == "error":
            return {"error": embedded_error(event) or event}
    named = _ERROR_EVENT.search(stream)  # llama.cpp marks an error only by the event's name
    return {"error": parse(named[1]) or "error"} if named else None


def _at(pieces: list[Any], *path: str) -> list[Any]:
    """What the pieces have at a path, unless it is empty. A level at a time, since a stream has many pieces."""
    for field in path:
        pieces = [value for piece in pieces if type(piece) is dict and (value := piece.get(field))]
    return pieces


def _listed(pieces: list[Any], *path: str) -> list[Any]:
    return [part for parts in _at(pieces, *path) if type(parts) is list for part in parts]


def _joined(pieces: list[Any], *path: str) -> str:
    return "".join([text for text in _at(pieces, *path) if type(text) is str])


def _last(pieces: list[Any], field: str) -> Any:
    return values[-1] if (values := _at(pieces, field)) else None


def _by_index(pieces: list[Any], *path: str) -> list[list[Any]]:
    groups = defaultdict(list)
    for part in _listed(pieces, *path):
        groups[str((type(part) is dict and part.get("index")) or 0)].append(part)
    return [groups[index] for index in sorted(groups)]


def _fold_message(events: list[Any]) -> Json:
    """Later counts of tokens replace earlier ones."""
    deltas = _at(events, "delta")
    if not (finish := _last(deltas, "stop_reason")):
        return _BROKEN
    start = _last(events, "message")
    # The opening count of output is a placeholder, which must not stand in for a final one.
    reports = [usage for usage in _at(events, "usage") if isinstance(usage, dict)]
    if isinstance(opening := dig(start, "usage"), dict):
        reports.insert(0, opening | {"output_tokens": None})
    text = _joined(events, "content_block", "text") + _joined(deltas, "text")
    return {
        "model": dig(start, "model"),
        "content": [{"type": "text", "text": text}, *_fold_tool_uses(events)],
        "stop_reason": finish,
        "usage": {name: count for usage in reports for name, count in usage.items() if count is not None},
    }


def _fold_tool_uses(events: list[Any]) -> Iterator[Json]:
    for event in events:
        if type(event) is dict and isinstance(block := event.get("content_block"), dict) and "input" in block:
            pieces = [each for each in events if dig(each, "index") == event.get("index")]
            written = _joined(pieces, "delta", "partial_json")
            arguments = parse(written.encode(errors="replace"))
            yield block | {"input": (written or block["input"]) if arguments is None else arguments}


def _fold_candidates(events: list[Any]) -> Json:
    candidates = [
        {
            "content": {"parts": _listed(pieces, "content", "parts")},
            "finishReason": _last(pieces, "finishReason"),
        }
        for pieces in _by_index(events, "candidates")
    ]
    whole = {name: _last(events, name) for name in ("promptFeedback", "usageMetadata", "modelVersion")}
    is_finished = candidates and all(candidate["finishReason"] for candidate in candidates)
    return whole | {"candidates": candidates} if is_finished or dig(whole, "promptFeedback", "blockReason") else _BROKEN


def _fold_chunks(events: list[Any], *, is_done: bool) -> Any:
    for event in events:
        if type(event) is dict and event.get("type") in _LAST_EVENTS:
            return event.get("response")
    choices = list(map(_fold_choice, _by_index(events, "choices")))
    if not (choices and (is_done or all(choice["finish_reason"] for choice in choices))):
        return _BROKEN
    whole = {name: _last(events, name) for name in ("model", "usage", "service_tier", "system_fingerprint")}
    return whole | {"choices": choices}


def _fold_choice(pieces: list[Any]) -> Json:
    tool_calls = [
        {"function": {field: _joined(parts, "function", field) for field in ("name", "arguments")}}
        for parts in _by_index(pieces, "delta", "tool_calls")
    ]
    deltas = _at(pieces, "delta")
    message = {field: _joined(deltas, field) for field in ("content", "refusal")}
    return {"message": {**message, "tool_calls": tool_calls}, "finish_reason": _last(pieces, "finish_reason")}


def _from_response(response: Json) -> Json:
    items, status, usage = response["output"], as_text(response.get("status")), response.get("usage")
    parts = [part for item in items if dig(item, "type") == "message" for part in as_list(dig(item, "content"))]
    tool_calls = [
        {"function": {"name": item["type"], **item}} for item in items if text_of(dig(item, "type")).endswith("_call")
    ]
    finish = status if status in ("completed", None) else "error"
    if status == "incomplete":
        finish = _FINISH_REASONS.get(text_of(dig(response, "incomplete_details", "reason")), "error")
    message = {"content": text_of(parts), "refusal": _joined(parts, "refusal"), "tool_calls": tool_calls}
    return {
        "error": response.get("error"),
        "model": response.get("model"),
        "service_tier": response.get("service_tier"),
        "choices": [{"message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": dig(usage, "input_tokens"),
            "completion_tokens": dig(usage, "output_tokens"),
            "total_tokens": dig(usage, "total_tokens"),
            "prompt_tokens_details": dig(usage, "input_tokens_details"),
        },
    }
