"""Reading what a member sent to a program. The program gets it as it came."""

import re
from collections.abc import Callable
from typing import Any

from swarmbench.calls import CUT_SHORT, Completion, Relayed, Reply, ToolCall
from swarmbench.members.hosted.documents import as_list, dig, parse
from swarmbench.members.hosted.folding import text_of

_EVENT = re.compile(rb"^data: ?(.*?)\r?\n\r?\n", re.MULTILINE)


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


def _arguments(tool: Any) -> str:
    return text_of(dig(tool, "arguments") or dig(tool, "input"))
