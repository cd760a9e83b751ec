"""Reading what a member sent to a program. The program gets it as it came.

Streams and Responses are folded into the shape of one chat completion, which the hosted client knows how to judge.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from swarmbench.calls import CUT_SHORT, Completion, Relayed, Reply, ToolCall
from swarmbench.members.hosted.dialects import Json
from swarmbench.members.hosted.documents import as_list, as_text, dig, parse
from swarmbench.members.hosted.failures import embedded_error

_DATA = re.compile(rb"^data: ?(.*?)\r?$", re.MULTILINE)
_EVENT = re.compile(rb"^data: ?(.*?)\r?\n\r?\n", re.MULTILINE)
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_FINISH_REASONS = {"max_output_tokens": "length", "content_filter": "content_filter"}


def as_chat_completion(body: bytes) -> Any:
    """None for a stream that broke off."""
    document = parse(body)
    if document is None:
        document = _fold_stream(_DATA.findall(body))
    return _from_response(document) if isinstance(dig(document, "output"), list) else document


def without_usage_chunk(stream: bytes) -> bytes:
    """It has no choices, which would trip a program that did not ask for it."""

    def unless_usage(event: re.Match[bytes]) -> bytes:
        chunk = parse(event[1])
        return b"" if dig(chunk, "usage") and not dig(chunk, "choices") else event[0]

    return _EVENT.sub(unless_usage, stream)


def record(member: str, reply: Reply, completion: Any, redact: Callable[[str], str]) -> Relayed:
    messages = [dig(choice, "message") for choice in as_list(dig(completion, "choices"))]
    calls = [call for message in messages for call in as_list(dig(message, "tool_calls"))]
    tools = [dig(call, "function") or dig(call, "custom") for call in calls]
    tools += filter(None, (dig(message, "function_call") for message in messages))
    tool_calls = [ToolCall(redact(text_of(dig(tool, "name"))), redact(_arguments(tool))) for tool in tools]
    other_texts = [redact(text_of(dig(message, "content"))) for message in messages[1:]]
    fields = {name: getattr(reply, name) for name in Completion.__struct_fields__}
    if reply.why not in CUT_SHORT:  # a tool call with no text is no failure here
        fields["why"] = None
    return Relayed(member=member, tool_calls=tool_calls or None, other_texts=other_texts or None, **fields)


def text_of(content: Any) -> str:
    """Content is text, or a list of parts."""
    return as_text(content) or _joined(as_list(content), "text")


def _arguments(tool: Any) -> str:
    return text_of(dig(tool, "arguments") or dig(tool, "input"))


def _joined(pieces: list[Any], *path: str) -> str:
    return "".join(as_text(dig(piece, *path)) or "" for piece in pieces)


def _last(pieces: list[Any], field: str) -> Any:
    return next(filter(None, (dig(piece, field) for piece in reversed(pieces))), None)


def _by_index(pieces: list[Any], *path: str) -> list[list[Any]]:
    groups = defaultdict(list)
    for part in (part for piece in pieces for part in as_list(dig(piece, *path))):
        groups[str(dig(part, "index") or 0)].append(part)
    return [groups[index] for index in sorted(groups)]


def _fold_stream(lines: list[bytes]) -> Any:
    events = list(map(parse, lines))
    for event in events:
        if dig(event, "type") in _LAST_EVENTS:
            return dig(event, "response")
        if embedded_error(event) or dig(event, "type") == "error":
            return {"error": embedded_error(event) or event}
    choices = list(map(_fold_choice, _by_index(events, "choices")))
    if b"[DONE]" not in lines and not all(choice["finish_reason"] for choice in choices):
        return None
    return {"model": _last(events, "model"), "usage": _last(events, "usage"), "choices": choices} if choices else None


def _fold_choice(pieces: list[Any]) -> Json:
    tool_calls = [
        {"function": {field: _joined(parts, "function", field) for field in ("name", "arguments")}}
        for parts in _by_index(pieces, "delta", "tool_calls")
    ]
    message = {field: _joined(pieces, "delta", field) for field in ("content", "refusal")}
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
        "choices": [{"message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": dig(usage, "input_tokens"),
            "completion_tokens": dig(usage, "output_tokens"),
            "total_tokens": dig(usage, "total_tokens"),
            "prompt_tokens_details": dig(usage, "input_tokens_details"),
        },
    }
