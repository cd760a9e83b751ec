"""The APIs that the gateway speaks, and which of them a request is for."""

import re
from typing import Literal, NamedTuple

from swarmbench.members.programs.apis.anthropic import Messages
from swarmbench.members.programs.apis.api import Api
from swarmbench.members.programs.apis.gemini import Gemini
from swarmbench.members.programs.apis.openai import Chat, Responses

Work = Literal["reply", "embedding", "count", "list"]  # the last two are free, and are not calls

CHAT, RESPONSES, MESSAGES, GEMINI = Chat(), Responses(), Messages(), Gemini()

# SDKs differ on how much of this belongs to a base URL.
_PREFIX = re.compile(r"(?:/+(?:v1|v1alpha|v1beta|openai)(?=/))*(?:/deployments/([^/]+))?")
_NAME = r"\w[\w.@-]*"  # never `..`, which would take a member's key to another of the provider's paths
_POSTS: list[tuple[str, Api, Work]] = [
    ("/chat/completions", CHAT, "reply"),
    ("/responses", RESPONSES, "reply"),
    ("/responses/input_tokens", RESPONSES, "count"),
    ("/embeddings", CHAT, "embedding"),
    ("/messages", MESSAGES, "reply"),
    ("/messages/count_tokens", MESSAGES, "count"),
    (rf"/models/((?:{_NAME}/)?{_NAME}):(?:generate|streamGenerate)Content", GEMINI, "reply"),
    (rf"/models/((?:{_NAME}/)?{_NAME}):countTokens", GEMINI, "count"),
    (rf"/models/({_NAME}):(?:embedContent|batchEmbedContents)", GEMINI, "embedding"),
]
_LIST = re.compile(rf"/models(?:/{_NAME}(?::{_NAME})?)*")


class Target(NamedTuple):
    api: Api
    work: Work | None  # None if it is not relayed
    path: str  # without the base URL's part
    model: str | None = None  # where the path names it, as Gemini's and Azure's do
    keyed_for: str = ""  # the provider whose variable held the token, unless it has a dialect of its own


def find_target(method: str, whole_path: str, likely: Api) -> Target:
    """`likely` is the API that the headers suggest, since all have their model list at the same path."""
    prefix = _PREFIX.match(whole_path)
    assert prefix
    path = whole_path[prefix.end() :].rstrip("/")
    if method == "GET" and _LIST.fullmatch(path):
        return Target(likely, "list", path)
    for pattern, api, work in _POSTS if method == "POST" else ():
        if found := re.fullmatch(pattern, path):
            return Target(api, work, path, found[1] if found.groups() else prefix[1])
    return Target(likely, None, path)
