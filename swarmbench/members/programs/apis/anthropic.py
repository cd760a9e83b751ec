"""Anthropic's Messages."""

import json
from typing import Any

from swarmbench.calls import ToolCall
from swarmbench.members.callees import Callee
from swarmbench.members.hosted.documents import Json, as_list, as_text, as_tokens, dig
from swarmbench.members.hosted.folding import as_message, text_of
from swarmbench.members.programs.apis.api import Api, Said, arguments_of, as_events, tool_call

_ERRORS = {400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error", 504: "timeout_error"}


class Messages(Api):
    dialect, title = "anthropic", "Anthropic"
    forwarded = ("anthropic-version", "anthropic-beta")
    unbounded_fields = ("mcp_servers", "container", "fallbacks", "resumption", "compaction", "context_management")
    unbounded_parts = ("image", "document", "container_upload")
    own_tools = (None, "custom")
    decode = staticmethod(as_message)

    def system_prompt(self, fields: Json) -> str:
        system = fields.get("system")
        return as_text(system) or "\n".join(text_of(dig(block, "text")) for block in as_list(system))

    def continues(self, fields: Json) -> str | None:
        return as_text(dig(fields, "thread", "previous_message_id"))

    def asks_to_resend(self, document: Any) -> bool:
        return text_of(dig(document, "error", "details", "error_code")).startswith("thread_")

    def cap(self, fields: Json) -> int | None:
        return as_tokens(fields.get("max_tokens"))

    def capped(self, fields: Json, cap: int, callee: Callee) -> Json:
        return fields | {"max_tokens": cap}

    def tool_calls(self, document: Any) -> list[ToolCall]:
        uses = (each for each in as_list(dig(document, "content")) if text_of(dig(each, "type")).endswith("tool_use"))
        return [tool_call(use.get("name"), use.get("input")) for use in uses]

    def error(self, status: int, message: str) -> Json:
        return {"type": "error", "error": {"type": _ERRORS.get(status, "api_error"), "message": message}}

    def response(self, said: Said) -> Json:
        uses = [
            {"type": "tool_use", "id": use_id, "name": call.name, "input": arguments_of(call)}
            for use_id, call in said.with_ids("toolu")
        ]
        return {
            "id": f"msg_{said.serial}",
            "type": "message",
            "role": "assistant",
            "model": said.model,
            "content": [*[{"type": "text", "text": said.text}] * said.has_text, *uses],
            "stop_reason": "tool_use" if uses else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }

    def stream(self, said: Said, fields: Json) -> str:
        whole = self.response(said)
        events: list[Json] = [{"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}]
        for index, block in enumerate(whole["content"]):
            if block["type"] == "text":
                empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
            else:
                empty = block | {"input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            events += [
                {"type": "content_block_start", "index": index, "content_block": empty},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        ending = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
        events += [{"type": "message_delta", "delta": ending, "usage": whole["usage"]}, {"type": "message_stop"}]
        return as_events(events)
