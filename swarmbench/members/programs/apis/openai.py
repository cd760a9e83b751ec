"""OpenAI's two APIs: chat completions, and Responses."""

from collections.abc import Iterator
from typing import Any

from swarmbench.calls import ToolCall
from swarmbench.members.callees import Callee
from swarmbench.members.hosted.dialects import cap_field
from swarmbench.members.hosted.documents import Json, as_list, as_text, as_tokens, dig
from swarmbench.members.hosted.folding import as_chat_completion, text_of
from swarmbench.members.programs.apis.api import Api, Said, as_events, tool_call

_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_CANDIDATES = ("n", "best_of")


class _OpenAI(Api):
    dialect, title = "openai", "OpenAI"
    unbounded_fields = (
        "conversation",
        "prompt",
        "web_search_options",
        "audio",
        "models",
        "n_predict",
        "max_new_tokens",
    )
    unbounded_parts = ("image_url", "input_image", "file", "input_file", "input_audio", "item_reference")
    own_tools = ("function", "custom")
    decode = staticmethod(as_chat_completion)

    def messages(self, fields: Json) -> list[Any]:
        return as_list(fields.get("messages") or fields.get("input"))

    def system_prompt(self, fields: Json) -> str:
        briefs = (each["content"] for each in self.messages(fields) if _is_brief(each))
        return "\n".join(filter(None, map(text_of, [fields.get("instructions"), *briefs])))

    def first_message(self, fields: Json) -> str:
        contents = (dig(each, "content") for each in self.messages(fields) if not _is_brief(each))
        return as_text(fields.get("input")) or text_of(next(contents, None))

    def cap(self, fields: Json) -> int | None:
        return max(as_tokens(fields.get(name)) or 0 for name in _CAPS)

    def candidates(self, fields: Json) -> int:
        return max(as_tokens(fields.get(name)) or 1 for name in _CANDIDATES)

    def unbounded(self, fields: Json) -> Iterator[str]:
        yield from (name for name in _CANDIDATES if fields.get(name) is not None and not as_tokens(fields[name]))
        yield from super().unbounded(fields)

    def tool_calls(self, document: Any) -> list[ToolCall]:
        messages = [dig(choice, "message") for choice in as_list(dig(document, "choices"))]
        calls = [call for message in messages for call in as_list(dig(message, "tool_calls"))]
        tools = [dig(call, "function") or dig(call, "custom") for call in calls]
        tools += filter(None, (dig(message, "function_call") for message in messages))
        return [tool_call(dig(tool, "name"), dig(tool, "arguments") or dig(tool, "input") or "") for tool in tools]

    def other_texts(self, document: Any) -> list[str]:
        return [text_of(dig(choice, "message", "content")) for choice in as_list(dig(document, "choices"))[1:]]

    def error(self, status: int, message: str) -> Json:
        return {"error": {"message": message, "type": "server_error" if status >= 500 else "invalid_request_error"}}


class Chat(_OpenAI):
    def capped(self, fields: Json, cap: int, callee: Callee) -> Json:
        assert callee.endpoint
        return _uncapped(fields) | {cap_field(callee.spec, callee.endpoint): cap}

    def asking_for_usage(self, fields: Json) -> Json | None:
        if not fields.get("stream") or dig(options := fields.get("stream_options"), "include_usage"):
            return None
        return fields | {"stream_options": (options if isinstance(options, dict) else {}) | {"include_usage": True}}

    def response(self, said: Said) -> Json:
        message: Json = {"role": "assistant", "content": said.text if said.has_text else None}
        if said.tool_calls:
            message["tool_calls"] = [
                {"id": call_id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                for call_id, call in said.with_ids("call")
            ]
        return {
            "id": f"chatcmpl-{said.serial}",
            "object": "chat.completion",
            "created": 1,
            "model": said.model,
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if said.tool_calls else "stop"}],
            "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        }

    def stream(self, said: Said, fields: Json) -> str:
        chunk: Json = self.response(said) | {"object": "chat.completion.chunk"}
        (choice,), usage = chunk.pop("choices"), chunk.pop("usage")
        delta = choice.pop("message")
        for index, call in enumerate(delta.get("tool_calls", ())):
            call["index"] = index
        choices = [choice | {"delta": delta, "finish_reason": None}, choice | {"delta": {}}]
        chunks = [chunk | {"choices": [each]} for each in choices]
        if dig(fields, "stream_options", "include_usage"):
            chunks.append(chunk | {"choices": [], "usage": usage})
        return as_events(chunks) + "data: [DONE]\n\n"


class Responses(_OpenAI):
    def continues(self, fields: Json) -> str | None:
        return as_text(fields.get("previous_response_id"))

    def capped(self, fields: Json, cap: int, callee: Callee) -> Json:
        return _uncapped(fields) | {"max_output_tokens": cap}

    def response(self, said: Said) -> Json:
        part = {"type": "output_text", "text": said.text, "annotations": []}
        message: Json = {"type": "message", "id": f"msg_{said.serial}", "role": "assistant", "content": [part]}
        calls = [
            {"type": "function_call", "id": f"fc_{key}", "call_id": key, "name": call.name, "arguments": call.arguments}
            for key, call in said.with_ids("call")
        ]
        return {
            "id": f"resp_{said.serial}",
            "object": "response",
            "created_at": 1,
            "model": said.model,
            "status": "completed",
            "output": [{**item, "status": "completed"} for item in [*[message] * said.has_text, *calls]],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                **dict.fromkeys(("input_tokens", "output_tokens", "total_tokens"), 0),
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens_details": {"reasoning_tokens": 0},
            },
        }

    def stream(self, said: Said, fields: Json) -> str:
        whole = self.response(said)
        opening: Json = whole | {"status": "in_progress", "output": [], "usage": None}
        events: list[tuple[str, Json]] = [("created", {"response": opening})]
        for index, item in enumerate(whole["output"]):
            events += [(name, {"output_index": index, **event}) for name, event in _item_events(item)]
        events.append(("completed", {"response": whole}))
        return as_events(
            {"type": f"response.{name}", "sequence_number": number, **event}
            for number, (name, event) in enumerate(events)
        )


def _item_events(item: Json) -> Iterator[tuple[str, Json]]:
    where: Json = {"item_id": item["id"]}
    if item["type"] == "message":
        (part,), where["content_index"] = item["content"], 0
        yield "output_item.added", {"item": item | {"status": "in_progress", "content": []}}
        yield "content_part.added", where | {"part": part | {"text": ""}}
        yield "output_text.delta", where | {"delta": part["text"], "logprobs": []}
        yield "output_text.done", where | {"text": part["text"], "logprobs": []}
        yield "content_part.done", where | {"part": part}
    else:
        yield "output_item.added", {"item": item | {"status": "in_progress", "arguments": ""}}
        yield "function_call_arguments.delta", where | {"delta": item["arguments"]}
        yield "function_call_arguments.done", where | {"name": item["name"], "arguments": item["arguments"]}
    yield "output_item.done", {"item": item}


def _is_brief(message: Any) -> bool:
    return dig(message, "role") in ("system", "developer") and "content" in message


def _uncapped(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if name not in _CAPS}
