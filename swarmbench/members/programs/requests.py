"""A program's request: which member it names, what is sent on, and the most that it can cost."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from swarmbench.errors import InputError
from swarmbench.members.callees import Callee
from swarmbench.members.hosted.dialects import Request
from swarmbench.members.hosted.documents import Json, as_text, dig, parse
from swarmbench.members.hosted.folding import text_of
from swarmbench.members.programs import roles
from swarmbench.members.programs.apis import CHAT, Target
from swarmbench.members.programs.apis.api import Api
from swarmbench.plan.providers import PROVIDERS

_FRAMING_TOKENS = 512  # what a server may add to a request, such as its preamble to the tools
_OUR_PARAMETERS = ("key", "alt", "api-version")  # of a query: they are about the way to the gateway


class Incoming(NamedTuple):
    """A request as the program sent it."""

    target: Target
    fields: Json
    query: str
    headers: tuple[tuple[str, str], ...]

    @property
    def api(self) -> Api:
        return self.target.api

    @property
    def model(self) -> str | None:
        return self.target.model or as_text(self.fields.get("model"))

    @property
    def provider(self) -> str:
        """The one that the program takes the gateway for."""
        keyed_for, dialect = self.target.keyed_for, self.api.dialect
        return keyed_for if keyed_for in PROVIDERS and PROVIDERS[keyed_for].dialect == dialect else dialect

    @property
    def streams(self) -> bool:
        return self.target.work == "reply" and self.api.streams(self.target.path, self.fields)

    def role(self, declared: Mapping[str, str], redact: Callable[[str], str]) -> roles.Role | None:
        if self.target.work != "reply":
            return None
        return roles.role_of(self.api.system_prompt(self.fields), self.api.first_message(self.fields), declared, redact)


class Outgoing(NamedTuple):
    sent: Request
    identity: tuple[object, ...]  # all in it that decides the response
    most_input_tokens: int  # those of an earlier response that it continues are not included
    most_output_tokens: int
    continues: bool
    hides_usage: bool  # we asked for the stream's usage, and the program did not


def read(target: Target, query: Mapping[str, str], headers: Mapping[str, str], body: bytes) -> Incoming:
    if target.work is None:
        raise InputError(
            f"asked for `{target.path:.80}`, which is not relayed; "
            "use chat completions, Responses, Messages, generateContent or embeddings"
        )
    fields = {} if target.work == "list" else parse(body)
    if not isinstance(fields, dict) or fields.get("background"):
        raise InputError("sent a request that is not a JSON object, or is for the background; send a plain one")
    forwarded = tuple((name, headers[name]) for name in target.api.forwarded if name in headers)
    if not all(value.isascii() and value.isprintable() for _, value in forwarded):
        raise InputError("sent a header with a character that no header has; write it in ASCII")
    passed = [pair for pair in query.items() if pair[0] not in _OUR_PARAMETERS]
    return Incoming(target, fields, urlencode(passed) if passed else "", forwarded)


def speakers(incoming: Incoming, callees: Sequence[Callee]) -> list[Callee]:
    """The members of the request's dialect. Nothing is translated from one into another."""
    api = incoming.api
    if found := [each for each in callees if each.member.dialect == api.dialect]:
        return found
    models = ", ".join(dict.fromkeys(str(each.member.model) for each in callees))
    raise InputError(
        f"asked for `{incoming.target.path:.80}` in the {api.title} dialect, which no member that it can reach speaks "
        f"({models}); add one such as `{api.dialect}/MODEL`, or change the program's client"
    )


def route(incoming: Incoming, callees: Sequence[Callee]) -> Callee:
    """The member with the request's model or id; failing exactly one, the one whose `system` is in its prompt."""
    model = incoming.model
    named = _named(model, callees) or _named(as_text(incoming.fields.get("model")), callees)
    if len(named) == 1 or (named and incoming.target.work == "count"):
        return named[0]
    by_id = {each.member.id: each for each in named or callees}
    pieces = {name: each.member.system for name, each in by_id.items() if each.member.system}
    if (fitting := roles.first_fit(incoming.api.system_prompt(incoming.fields), pieces)) is not None:
        return by_id[fitting]
    if take_the_rest := [each for each in named if not each.member.system]:
        return min(take_the_rest, key=lambda each: each.member.kind != incoming.provider)
    if named:
        raise InputError(f"asked for `{model}` with a system prompt that holds no member's `system`; add a member")
    listed = ", ".join(dict.fromkeys(each.member.model_name for each in callees))
    raise InputError(
        f"asked for the model `{model!s:.80}`, which is not among the {incoming.api.title} dialect's members "
        f"({listed}); add it"
    )


def prepare(incoming: Incoming, callee: Callee) -> Outgoing:
    """The request as it came, but for the member's model, an output cap if it has none, and a stream's usage."""
    api, work, path, fields = incoming.api, incoming.target.work, incoming.target.path, incoming.fields
    cap, with_usage = 0, None
    if work != "list":
        model = incoming.model or "" if work == "embedding" else callee.member.model_name
        path, fields = api.addressed(path, fields, model)
    if work == "reply":
        assert callee.member.max_tokens
        if not (cap := api.cap(fields) or 0):
            cap = callee.member.max_tokens
            fields = api.capped(fields, cap, callee)
        with_usage = api.asking_for_usage(fields)
    if incoming.query:
        path += f"{'&' if '?' in path else '?'}{incoming.query}"
    body = b"" if work == "list" else json.dumps(with_usage or fields).encode()
    return Outgoing(
        sent=Request(path, body, cap, incoming.headers),
        identity=(path, bool(with_usage), hashlib.sha256(body).digest(), *incoming.headers),
        most_input_tokens=len(body) + _FRAMING_TOKENS,  # no tokenizer makes more than one token of a byte
        most_output_tokens=cap * api.candidates(fields),
        continues=bool(api.continues(fields)),
        hides_usage=bool(with_usage),
    )


def characters(incoming: Incoming) -> int:
    """The length of a chat's text."""
    return sum(len(text_of(dig(message, "content"))) for message in incoming.api.messages(incoming.fields))


def lengthened(incoming: Incoming, callee: Callee, more: str) -> Request:
    """A chat with more words at the start of its last message, and a reply of one token."""
    *earlier, last = CHAT.messages(incoming.fields)
    messages = [*earlier, last | {"content": f"{more} {text_of(last.get('content'))}"}]
    fields = {name: value for name, value in incoming.fields.items() if not name.startswith("stream")}
    return prepare(incoming._replace(fields=CHAT.capped(fields | {"messages": messages}, 1, callee)), callee).sent


def unbounded(extra: Json) -> Iterator[str]:
    """The parts of a member's `extra` whose cost a request's size and the list price do not bound."""
    return CHAT.unbounded(extra)


def _named(model: str | None, callees: Sequence[Callee]) -> list[Callee]:
    names = model, f"models/{model}"
    by_model = [each for each in callees if each.member.model_name in names or each.member.model == model]
    return by_model or [each for each in callees if each.member.id == model]
