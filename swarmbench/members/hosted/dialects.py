"""The three wire formats: how each asks a question, and how its reply is read."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple
from urllib.parse import quote

import msgspec

from swarmbench.calls import Cause, Reply
from swarmbench.errors import InputError
from swarmbench.members.hosted.documents import Json as Json
from swarmbench.members.hosted.documents import as_list, as_text, as_tokens, dig, parse, sum_tokens
from swarmbench.members.hosted.endpoints import Endpoint
from swarmbench.members.hosted.failures import Failure
from swarmbench.members.hosted.folding import as_chat_completion, as_message
from swarmbench.members.redaction import Redactor
from swarmbench.members.secret_settings import shown_fields, shown_url
from swarmbench.plan.member import MemberSpec

MALFORMED = Failure("outage", "sent something that is not a model's reply", may_be_the_prompt=True)
_NOTHING = Failure("outage", "sent an empty reply, with no reason", may_be_billed=True, may_be_the_prompt=True)

# Finish reasons are an open set, and gateways pass on each other's. Any that is not listed leaves the text to be read.
_FINISH_REASONS: dict[Cause, str] = {
    "truncated": "length model_length max_tokens max_output_tokens model_context_window_exceeded "
    "MAX_TOKENS CONTINUATION",
    "refused": "content_filter content_filtered sensitive refusal guardrail_intervened "
    "SAFETY RECITATION BLOCKLIST PROHIBITED_CONTENT SPII ESCALATION MODEL_ARMOR",
    "unreadable": "tool_calls function_call tool_use pause_turn compaction schema_enforcement_failed "
    "OTHER LANGUAGE MALFORMED_RESPONSE MALFORMED_FUNCTION_CALL UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS",
}
_CAUSES = {finish: cause for cause, finishes in _FINISH_REASONS.items() for finish in finishes.split()}
_BROKEN_OFF = {
    *("error", "network_error", "server_error", "timeout", "server_timeout"),
    *("abort", "aborted", "cancelled", "insufficient_system_resource"),
}
_LONGEST_UNSTREAMED = 21_333  # tokens; Anthropic may take ten minutes over so many, and then wants a stream


class Request(NamedTuple):
    path: str  # what follows the base URL, with any query
    body: bytes  # if it is empty, the request is a GET
    cap: int = 0  # on its output, in tokens; a request without one is for something other than the member's reply
    headers: tuple[tuple[str, str], ...] = ()  # beside the member's own


class Dialect(ABC):
    # What `extra` may not set, because the plan and the spending cap rely on it.
    reserved: ClassVar[tuple[str, ...]]
    decode = staticmethod(parse)

    def __init__(self, spec: MemberSpec, endpoint: Endpoint) -> None:
        self.spec = spec
        self.endpoint = endpoint
        self.url = endpoint.public_url + self.path()
        self._check_extra()

    @abstractmethod
    def path(self) -> str: ...

    @abstractmethod
    def headers(self) -> dict[str, str]: ...

    @abstractmethod
    def own_fields(self, prompt: str, max_tokens: int) -> Json: ...

    @abstractmethod
    def read(self, document: Any) -> Reply | Failure: ...

    def body(self, prompt: str, max_tokens: int) -> Json:
        fields = self.own_fields(prompt, max_tokens)
        return _merge(fields, self.spec.extra) if self.spec.extra else fields

    def request(self, prompt: str, max_tokens: int) -> Request:
        return Request(self.path(), msgspec.json.encode(self.body(prompt, max_tokens)), max_tokens)

    def why(self, finish: str | None, text: str | None) -> Cause | None:
        cause = _CAUSES.get(finish or "")
        if cause in (None, "unreadable") and (not text or text.isspace()):
            return "blank"
        return cause

    def _check_extra(self) -> None:
        taken = [_fold(path) for path in (*self.reserved, *_leaves(self.own_fields("", 1)))]
        for path in _leaves(self.spec.extra or {}):
            folded = _fold(path)
            if any(folded.startswith(other) or other.startswith(folded) for other in taken):
                raise InputError(
                    f"{self.spec.id}: extra may not set {path!r}, which follows from the member's "
                    "other settings. Remove it from extra."
                )


class OpenAI(Dialect):
    reserved = (
        *("models", "stream", "stream_options", "n", "n_cmpl", "best_of"),
        *("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens", "n_predict"),
    )

    def path(self) -> str:
        return "/chat/completions"

    def headers(self) -> dict[str, str]:
        return self.endpoint.headers

    def own_fields(self, prompt: str, max_tokens: int) -> Json:
        spec = self.spec
        cap = cap_field(spec, self.endpoint)
        system = [{"role": "system", "content": spec.system}] if spec.system else []
        messages = [*system, {"role": "user", "content": prompt}]
        return _present(
            {"model": spec.model_name, "messages": messages, cap: max_tokens, "temperature": spec.temperature}
        )

    def read(self, document: Any) -> Reply | Failure:
        choice = dig(document, "choices", 0)
        message, finish = dig(choice, "message"), as_text(dig(choice, "finish_reason"))
        if finish in _BROKEN_OFF:
            return _broken_off(finish)
        content, refusal = dig(message, "content"), as_text(dig(message, "refusal"))
        has_message = isinstance(message, dict) and isinstance(content, str | list | None)
        if not has_message and finish not in _CAUSES:
            return MALFORMED
        text = as_text(content) or _join_text_blocks(content) or refusal or None
        usage = document.get("usage")
        if not (text or dig(message, "tool_calls") or dig(message, "function_call")):
            if (native := as_text(dig(choice, "native_finish_reason"))) in _BROKEN_OFF:
                return _broken_off(native)
            if not (finish or self._output_tokens(usage)):
                return _NOTHING
        return Reply(
            text=text,
            why="refused" if refusal else self.why(finish, text),
            input_tokens=as_tokens(dig(usage, "prompt_tokens")),
            output_tokens=self._output_tokens(usage),
            cache_read_tokens=as_tokens(dig(usage, "prompt_tokens_details", "cached_tokens"))
            or as_tokens(dig(usage, "prompt_cache_hit_tokens")),
            cache_write_tokens=as_tokens(dig(usage, "prompt_tokens_details", "cache_write_tokens")),
            finish=finish,
            served_by=as_text(document.get("model")),
        )

    @staticmethod
    def _output_tokens(usage: Any) -> int | None:
        """Some compatible servers count reasoning only in the total."""
        output = as_tokens(dig(usage, "completion_tokens"))
        prompt, total = as_tokens(dig(usage, "prompt_tokens")), as_tokens(dig(usage, "total_tokens"))
        if output is None or prompt is None or total is None:
            return output
        return max(output, total - prompt)


class Responses(OpenAI):
    """For OpenAI's models that take no chat completions. The member's settings stay those of a chat."""

    decode = staticmethod(as_chat_completion)

    def path(self) -> str:
        return "/responses"

    def body(self, prompt: str, max_tokens: int) -> Json:
        fields = {"store": False} | super().body(prompt, max_tokens)  # as for a chat completion
        fields.pop(cap_field(self.spec, self.endpoint))
        fields |= {"input": fields.pop("messages"), "max_output_tokens": max_tokens}
        for name, group, field in (("reasoning_effort", "reasoning", "effort"), ("verbosity", "text", "verbosity")):
            if name in fields:
                others = fields.get(group)
                fields[group] = {field: fields.pop(name)} | (others if isinstance(others, dict) else {})
        return fields


class Anthropic(Dialect):
    reserved = ("system", "stream", "fallbacks")
    decode = staticmethod(as_message)

    def path(self) -> str:
        return "/messages"

    def headers(self) -> dict[str, str]:
        # The later version rejects every sampling field.
        return {"anthropic-version": "2023-06-01"} | self.endpoint.headers

    def own_fields(self, prompt: str, max_tokens: int) -> Json:
        return _present(
            {
                "model": self.spec.model_name,
                "system": self.spec.system or None,
                "messages": [{"role": "user", "content": prompt}],
                "max_tokens": max_tokens,
                "stream": max_tokens > _LONGEST_UNSTREAMED or None,
                "temperature": self.spec.temperature,
            }
        )

    def read(self, document: Any) -> Reply | Failure:
        content, finish = dig(document, "content"), as_text(dig(document, "stop_reason"))
        if not isinstance(content, list) and (content is not None or finish is None):
            return MALFORMED
        if finish in _BROKEN_OFF:
            return _broken_off(finish)
        text = _join_text_blocks(content)
        usage = document.get("usage")
        if not (text or finish or dig(usage, "output_tokens")):
            return _NOTHING
        fresh = as_tokens(dig(usage, "input_tokens"))
        read, written = dig(usage, "cache_read_input_tokens"), dig(usage, "cache_creation_input_tokens")
        return Reply(
            text=text,
            why=self.why(finish, text),
            input_tokens=None if fresh is None else sum_tokens(fresh, read, written),
            output_tokens=as_tokens(dig(usage, "output_tokens")),
            cache_read_tokens=as_tokens(read),
            cache_write_tokens=as_tokens(written),
            finish=finish,
            served_by=as_text(document.get("model")),
        )


class Gemini(Dialect):
    reserved = ("model", "systemInstruction", "stream", "generationConfig.candidateCount")

    def path(self) -> str:
        return gemini_path(self.spec.model_name, "generateContent")

    def headers(self) -> dict[str, str]:
        return self.endpoint.headers

    def own_fields(self, prompt: str, max_tokens: int) -> Json:
        spec = self.spec
        return _present(
            {
                "systemInstruction": {"parts": [{"text": spec.system}]} if spec.system else None,
                "contents": [{"role": "user", "parts": [{"text": prompt}]}],
                "generationConfig": _present({"maxOutputTokens": max_tokens, "temperature": spec.temperature}),
            }
        )

    def read(self, document: Any) -> Reply | Failure:
        candidate, usage = dig(document, "candidates", 0), dig(document, "usageMetadata")
        blocked = as_text(dig(document, "promptFeedback", "blockReason"))
        finish = blocked or as_text(dig(candidate, "finishReason"))
        if finish == "PUP_LIMITED_DISABLED":
            return Failure("fatal", "has restricted the account", "Check the account with Google", finish)
        parts = as_list(dig(candidate, "content", "parts"))
        if not (finish or parts or dig(usage, "promptTokenCount")):
            return MALFORMED
        text = "".join(as_text(dig(part, "text")) or "" for part in parts if not dig(part, "thought")) or None
        if not text and finish in (None, "FINISH_REASON_UNSPECIFIED") and not self._output_tokens(usage):
            return _NOTHING
        return Reply(
            text=text,
            why="refused" if blocked else self.why(finish, text),
            input_tokens=sum_tokens(dig(usage, "promptTokenCount"), dig(usage, "toolUsePromptTokenCount")),
            output_tokens=self._output_tokens(usage),
            cache_read_tokens=as_tokens(dig(usage, "cachedContentTokenCount")),
            finish=finish,
            served_by=as_text(document.get("modelVersion")),
        )

    @staticmethod
    def _output_tokens(usage: Any) -> int | None:
        """Gemini leaves out a count of zero, which only the total tells from an unknown one."""
        output = sum_tokens(dig(usage, "candidatesTokenCount"), dig(usage, "thoughtsTokenCount"))
        total = as_tokens(dig(usage, "totalTokenCount"))
        return 0 if output is None and total and total == dig(usage, "promptTokenCount") else output

    def _check_extra(self) -> None:
        super()._check_extra()
        if "generation_config" in (self.spec.extra or {}):  # the body would hold the field twice
            raise InputError(f"{self.spec.id}: in extra, write generation_config as generationConfig.")


_DIALECTS: dict[str, type[Dialect]] = {"openai": OpenAI, "anthropic": Anthropic, "gemini": Gemini}


def dialect_for(spec: MemberSpec, endpoint: Endpoint) -> Dialect:
    return _DIALECTS[str(spec.dialect)](spec, endpoint)


def cap_field(spec: MemberSpec, endpoint: Endpoint) -> str:
    """OpenAI's reasoning models reject the old name, and Ollama ignores the new one."""
    serves_openai = endpoint.operator in ("openai", "azure") or spec.kind == "azure"
    return spec.max_tokens_field or ("max_completion_tokens" if serves_openai else "max_tokens")


def gemini_path(model: str, action: str) -> str:
    return f"/models/{quote(model.removeprefix('models/'))}:{action}"


def describe_request(spec: MemberSpec, endpoint: Endpoint, prompt: str) -> tuple[str, Json]:
    """The URL and the body of a call, with their secrets hidden."""
    assert spec.max_tokens is not None
    dialect = dialect_for(spec, endpoint)
    return shown_url(dialect.url, spec), shown_fields(dialect.body(prompt, spec.max_tokens), Redactor([]))


def _broken_off(finish: str) -> Failure:
    return Failure("outage", "broke off its reply", said=finish, may_be_billed=True, may_be_the_prompt=True)


def _present(fields: Json) -> Json:
    """Servers may reject an explicit null."""
    return {name: value for name, value in fields.items() if value is not None}


def _join_text_blocks(blocks: Any) -> str | None:
    texts = (as_text(dig(block, "text")) for block in as_list(blocks) if dig(block, "type") == "text")
    return "".join(filter(None, texts)) or None


def _merge(fields: Json, extra: Json) -> Json:
    return fields | {name: _merge(fields[name], value) if name in fields else value for name, value in extra.items()}


def _leaves(fields: Json, prefix: str = "") -> Iterator[str]:
    for name, value in fields.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}"


def _fold(path: str) -> str:
    """Gemini takes snake_case as well as camelCase, and servers written in Go ignore case."""
    return path.replace("_", "").lower() + "."
