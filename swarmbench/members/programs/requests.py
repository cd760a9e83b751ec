"""A program's request: which member it names, what is sent on, and the most that it can cost."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from swarmbench.errors import InputError
from swarmbench.members.callees import Callee
from swarmbench.members.hosted.dialects import Json, cap_field
from swarmbench.members.hosted.documents import as_list, as_tokens, dig
from swarmbench.members.hosted.folding import text_of

CHAT, RESPONSES = "/chat/completions", "/responses"

_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_CANDIDATES = ("n", "best_of")
_FRAMING_TOKENS = 512  # what a server may add to a request, such as its preamble to the tools
# Each brings in tokens or fees that the request's own size says nothing of.
_UNBOUNDED_FIELDS = ("conversation", "prompt", "web_search_options", "audio", "models", "n_predict", "max_new_tokens")
_UNBOUNDED_PARTS = ("image_url", "input_image", "file", "input_file", "input_audio", "item_reference")


class Outgoing(NamedTuple):
    path: str
    body: bytes
    output_cap: int  # for each candidate
    most_input_tokens: int  # those of an earlier response that it continues are not included
    most_output_tokens: int
    continues: bool
    unbounded_by: str | None
    hides_usage: bool  # we asked for the stream's usage, and the program did not


def route(request: Json, callees: Sequence[Callee]) -> Callee:
    """The member with the request's model or id; failing exactly one, the one whose `system` is in its prompt."""
    model = request.get("model")
    by_model = [each for each in callees if model in (each.member.model_name, each.member.model)]
    named = by_model or [each for each in callees if each.member.id == model]
    if len(named) == 1:
        return named[0]
    system = _system_prompt(request)
    fitting = [each for each in named or callees if each.member.system and _spaced(each.member.system) in system]
    match fitting or [each for each in named if not each.member.system]:
        case [only]:
            return only
        case [one, other, *_]:
            raise InputError(
                f"sent a system prompt that fits both `{one.member.id}` and `{other.member.id}`; "
                "give each a `system` that is a piece of its own system prompt only"
            )
    if named:
        raise InputError(f"asked for `{model}` with a system prompt that holds no member's `system`; add a member")
    listed = ", ".join(dict.fromkeys(each.member.model_name for each in callees))
    raise InputError(f"asked for the model `{model!s:.80}`, which is not among the members' ({listed}); add it")


def prepare(path: str, request: Json, callee: Callee) -> Outgoing:
    """The request as it came, but for the member's model, an output cap if it has none, and a stream's usage."""
    assert callee.endpoint
    assert callee.member.max_tokens
    fields = request | {"model": callee.member.model_name}
    cap = _largest(request, _CAPS)
    if not cap:
        cap = callee.member.max_tokens
        fields = {name: value for name, value in fields.items() if name not in _CAPS}
        fields[cap_field(callee.spec, callee.endpoint) if path == CHAT else "max_output_tokens"] = cap
    hides_usage = path == CHAT and bool(request.get("stream")) and not dig(request, "stream_options", "include_usage")
    if hides_usage:
        options = request.get("stream_options")
        fields["stream_options"] = (options if isinstance(options, dict) else {}) | {"include_usage": True}
    body = json.dumps(fields).encode()
    return Outgoing(
        path=path,
        body=body,
        output_cap=cap,
        most_input_tokens=len(body) + _FRAMING_TOKENS,  # no tokenizer makes more than one token of a byte
        most_output_tokens=cap * (_largest(request, _CANDIDATES) or 1),
        continues=bool(request.get("previous_response_id")),
        unbounded_by=next(unbounded(request), None),
        hides_usage=hides_usage,
    )


def _largest(request: Json, names: Sequence[str]) -> int:
    return max(as_tokens(request.get(name)) or 0 for name in names)


def _messages(request: Json) -> list[Any]:
    return as_list(request.get("messages") or request.get("input"))


def _system_prompt(request: Json) -> str:
    messages = (message for message in _messages(request) if dig(message, "role") in ("system", "developer"))
    return _spaced(" ".join(map(text_of, [request.get("instructions"), *(dig(each, "content") for each in messages)])))


def _spaced(text: str) -> str:
    """YAML and source code break their lines in different places."""
    return " ".join(text.split())


def unbounded(request: Json) -> Iterator[str]:
    """The parts of a request whose cost its size and the list price do not bound."""
    if request.get("service_tier") not in (None, "auto", "default", "flex"):
        yield "service_tier"
    yield from (name for name in _UNBOUNDED_FIELDS if request.get(name) is not None)
    yield from (name for name in _CANDIDATES if request.get(name) is not None and not as_tokens(request[name]))
    tools = (dig(tool, "type") for tool in as_list(request.get("tools")))
    yield from (f"{tool!s:.40}" for tool in tools if tool not in ("function", "custom"))
    for message in _messages(request):
        parts = [message, *as_list(dig(message, "content")), *as_list(dig(message, "output"))]
        yield from (kind for part in parts if (kind := dig(part, "type")) in _UNBOUNDED_PARTS)
