"""Gemini's API, which takes each field's name in camelCase or snake_case, and one thing in place of a list of them."""

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from typing import Any

from swarmbench.calls import ToolCall
from swarmbench.members.callees import Callee
from swarmbench.members.hosted.dialects import gemini_path
from swarmbench.members.hosted.documents import Json, as_list, as_text, as_tokens, dig
from swarmbench.members.hosted.folding import as_content, text_of
from swarmbench.members.programs.apis.api import Api, Said, arguments_of, as_events, tool_call

_STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 404: "NOT_FOUND", 504: "DEADLINE_EXCEEDED"}
# Gemini turns down a history with a tool call that it has not signed, unless the call bears this.
_UNSIGNED = b64encode(b"skip_thought_signature_validator").decode()


class Gemini(Api):
    dialect, title = "gemini", "Gemini"
    unbounded_fields = ("cachedContent",)
    unbounded_parts = ("inlineData", "fileData")
    own_tools = ("functionDeclarations", "function_declarations")
    decode = staticmethod(as_content)

    def messages(self, fields: Json) -> list[Any]:
        """An embedding's contents too."""
        batched = (dig(request, "content") for request in as_list(fields.get("requests")))
        return [*_several(fields.get("contents") or fields.get("content")), *batched]

    def system_prompt(self, fields: Json) -> str:
        return _text(_field(fields, "systemInstruction"))

    def first_message(self, fields: Json) -> str:
        return _text(dig(self.messages(fields), 0))

    def streams(self, path: str, fields: Json) -> bool:
        return path.endswith(":streamGenerateContent")

    def addressed(self, path: str, fields: Json, model: str) -> tuple[str, Json]:
        named = {"model": f"models/{model.removeprefix('models/')}"}
        if isinstance(counted := fields.get(name := _spelt(fields, "generateContentRequest")), dict):
            fields = fields | {name: counted | named}
        action = path.rpartition(":")[2] + "?alt=sse" * self.streams(path, fields)
        return gemini_path(model, action), fields | named if "model" in fields else fields

    def cap(self, fields: Json) -> int | None:
        return as_tokens(_setting(fields, "maxOutputTokens"))

    def capped(self, fields: Json, cap: int, callee: Callee) -> Json:
        config = fields.get(name := _spelt(fields, "generationConfig"))
        config = config if isinstance(config, dict) else {}
        return fields | {name: config | {_spelt(config, "maxOutputTokens"): cap}}

    def candidates(self, fields: Json) -> int:
        return as_tokens(_setting(fields, "candidateCount")) or 1

    def unbounded(self, fields: Json) -> Iterator[str]:
        yield from (name for name in self.unbounded_fields if _field(fields, name))
        if (count := _setting(fields, "candidateCount")) and not as_tokens(count):
            yield "candidateCount"
        if any(str(each).upper() != "TEXT" for each in _several(_setting(fields, "responseModalities"))):
            yield "responseModalities"
        tools = (name for tool in _several(fields.get("tools")) if isinstance(tool, dict) for name in tool)
        yield from (name[:40] for name in tools if name not in self.own_tools)
        for part in (part for content in self.messages(fields) for part in _parts(content)):
            for each in (part, *_parts(_field(part, "functionResponse"))):
                yield from (name for name in self.unbounded_parts if _field(each, name))

    def tool_calls(self, document: Any) -> list[ToolCall]:
        parts = (part for each in as_list(dig(document, "candidates")) for part in _parts(dig(each, "content")))
        calls = (part["functionCall"] for part in parts if isinstance(part, dict) and "functionCall" in part)
        return [tool_call(dig(call, "name"), dig(call, "args")) for call in calls]

    def other_texts(self, document: Any) -> list[str]:
        others = (_parts(dig(each, "content")) for each in as_list(dig(document, "candidates"))[1:])
        return [text_of([part for part in parts if not dig(part, "thought")]) for parts in others]

    def usage(self, document: Any) -> Any:
        return dig(document, "usageMetadata")

    def embedded_tokens(self, document: Any) -> Any:
        return dig(self.usage(document), "promptTokenCount")

    def error(self, status: int, message: str) -> Json:
        return {"error": {"code": status, "message": message, "status": _STATUSES.get(status, "UNAVAILABLE")}}

    def response(self, said: Said) -> Json:
        calls = [
            {"functionCall": {"name": call.name, "args": arguments_of(call)}, "thoughtSignature": _UNSIGNED}
            for call in said.tool_calls
        ]
        content = {"role": "model", "parts": [*[{"text": said.text}] * said.has_text, *calls]}
        return {
            "candidates": [{"index": 0, "content": content, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 0, "candidatesTokenCount": 0, "totalTokenCount": 0},
            "modelVersion": said.model,
            "responseId": str(said.serial),
        }

    def stream(self, said: Said, fields: Json) -> str:
        return as_events([self.response(said)])


@cache
def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", r"_\g<0>", name).lower()


def _spelt(fields: Json, name: str) -> str:
    """The name as these fields have it."""
    return _snake_case(name) if _snake_case(name) in fields else name


def _field(fields: Any, name: str) -> Any:
    return fields.get(_spelt(fields, name)) if isinstance(fields, dict) else None


def _setting(fields: Json, name: str) -> Any:
    return _field(_field(fields, "generationConfig"), name)


def _several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] * (value is not None)


def _parts(content: Any) -> list[Any]:
    return _several(dig(content, "parts"))


def _text(content: Any) -> str:
    return as_text(content) or "\n".join(filter(None, (as_text(dig(part, "text")) for part in _parts(content))))
