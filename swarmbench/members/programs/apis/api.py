"""What the gateway must know of an API: where things lie in its requests and responses, and how to write one."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from swarmbench.calls import ToolCall
from swarmbench.members.callees import Callee
from swarmbench.members.hosted.documents import Json, as_list, dig, parse
from swarmbench.members.hosted.folding import text_of


class Said(NamedTuple):
    """A reply that no model gave. Ids in it are made from `serial`."""

    model: str
    text: str
    tool_calls: Sequence[ToolCall]
    serial: int

    @property
    def has_text(self) -> bool:
        return bool(self.text or not self.tool_calls)

    def with_ids(self, prefix: str) -> list[tuple[str, ToolCall]]:
        return [(f"{prefix}_{self.serial}_{place}", call) for place, call in enumerate(self.tool_calls)]


class Api(ABC):
    dialect: ClassVar[str]
    title: ClassVar[str]  # of the dialect, for messages
    forwarded: ClassVar[tuple[str, ...]] = ()  # the headers that change what a request means
    # Each brings in tokens or fees that the request's own size says nothing of.
    unbounded_fields: ClassVar[tuple[str, ...]] = ()
    unbounded_parts: ClassVar[tuple[str, ...]] = ()
    own_tools: ClassVar[tuple[str | None, ...]] = ()  # the types of tool that the program itself runs
    decode: Callable[[bytes], Any]  # a response, streamed or not, to what the member's dialect reads

    def messages(self, fields: Json) -> list[Any]:
        return as_list(fields.get("messages"))

    @abstractmethod
    def system_prompt(self, fields: Json) -> str: ...

    def first_message(self, fields: Json) -> str:
        return text_of(dig(self.messages(fields), 0, "content"))

    def streams(self, path: str, fields: Json) -> bool:
        return bool(fields.get("stream"))

    def continues(self, fields: Json) -> str | None:
        """The id of an earlier response, whose conversation the provider holds."""
        return None

    def asks_to_resend(self, document: Any) -> bool:
        """Whether it is an error that the API's clients mend by themselves."""
        return False

    def addressed(self, path: str, fields: Json, model: str) -> tuple[str, Json]:
        """The request, for that model."""
        return path, fields | {"model": model}

    @abstractmethod
    def cap(self, fields: Json) -> int | None: ...

    @abstractmethod
    def capped(self, fields: Json, cap: int, callee: Callee) -> Json: ...

    def candidates(self, fields: Json) -> int:
        return 1

    def asking_for_usage(self, fields: Json) -> Json | None:
        """The request, changed so that its stream reports its usage. None if it will anyway."""
        return None

    def unbounded(self, fields: Json) -> Iterator[str]:
        """The parts of a request whose cost its size and the list price do not bound."""
        yield from (name for name in self.unbounded_fields if fields.get(name) is not None)
        tools = (dig(tool, "type") for tool in as_list(fields.get("tools")))
        yield from (f"{tool!s:.40}" for tool in tools if tool not in self.own_tools)
        yield from (
            kind for part in _nested(self.messages(fields)) if (kind := dig(part, "type")) in self.unbounded_parts
        )

    @abstractmethod
    def tool_calls(self, document: Any) -> list[ToolCall]: ...

    def other_texts(self, document: Any) -> list[str]:
        """Those of the candidates after the first."""
        return []

    def usage(self, document: Any) -> Any:
        return dig(document, "usage")

    def embedded_tokens(self, document: Any) -> Any:
        return dig(self.usage(document), "prompt_tokens")

    @abstractmethod
    def error(self, status: int, message: str) -> Json: ...

    @abstractmethod
    def response(self, said: Said) -> Json: ...

    @abstractmethod
    def stream(self, said: Said, fields: Json) -> str: ...


def as_events(events: Iterable[Json]) -> str:
    """Server-sent events, named after their types where they have any."""
    return "".join(
        f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
        if "type" in event
        else f"data: {json.dumps(event)}\n\n"
        for event in events
    )


def tool_call(name: Any, arguments: Any) -> ToolCall:
    written = arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)
    return ToolCall(text_of(name), written)


def arguments_of(call: ToolCall) -> Json:
    arguments = parse(call.arguments.encode())
    return arguments if isinstance(arguments, dict) else {}


def _nested(parts: list[Any]) -> Iterator[Any]:
    """Messages, their parts, and the parts of a tool's result."""
    while parts:
        yield from parts
        parts = [inner for part in parts for field in ("content", "output") for inner in as_list(dig(part, field))]
