"""Finding an output cap that fits, from the words in which a server turned down a larger one."""

import json
import re
from typing import NamedTuple

_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
_NAMES_THE_CAP = re.compile(r"max_?(completion_|output_?|new_)?tokens|completion|output", re.I)
_MODELS_MOST = re.compile(
    r"(?:supports at most|less than or equal to|maximum output tokens|max_model_len=(?:max_total_tokens=)?"
    r"|(?:range of max_tokens (?:is|should be)) \[1,|Expected a value <=|model limit of"
    r"|max_tokens: \d+ >)[ `(]*(\d{1,9})|\(inclusive\) to (\d{1,9}) \(exclusive\)"
)
_CONTEXT = re.compile(r"(?:context length (?:is|of) (?:only )?|must be <= |context limit: \d+ \+ \d+ > )(\d{1,9})")
_PROMPT = re.compile(
    r"\b(\d{1,9}) (?:in the messages|of text input|input tokens|tokens from the input|`inputs` tokens|\+ \d+ >)"
)
_SMALLEST_GUESS = 16  # tokens; Responses takes no less
_BYTES_A_TOKEN = 4


class Size(NamedTuple):
    """Of a request."""

    cap: int
    bytes: int


class Refit(NamedTuple):
    """Ask again with this cap, which is always a lower one."""

    cap: int
    is_the_models: bool = False  # it holds for every prompt


def within_model(said: str, size: Size) -> Refit | None:
    if not (_NAMES_THE_CAP.search(said) and (found := _MODELS_MOST.search(said))):
        return None
    most = int(found[1]) if found[1] else int(found[2]) - 1
    return Refit(most, is_the_models=True) if _SMALLEST_GUESS <= most < size.cap else None


def within_context(said: str, size: Size) -> Refit | None:
    """For a server that counts the cap against the context. None if the prompt alone is too long."""
    if not (size.cap and _NAMES_THE_CAP.search(said)):
        return None
    context, prompt = (int(found[1]) if (found := each.search(said)) else 0 for each in (_CONTEXT, _PROMPT))
    too_few = max(context - size.cap, 0)  # tokens that this request left for the prompt
    if context and prompt > too_few + 1:  # vLLM stops counting at the first token that does not fit
        return Refit(context - prompt) if prompt < context else None
    guess = max(size.bytes // _BYTES_A_TOKEN, too_few * 5 // 4) + _SMALLEST_GUESS
    cap = max(context - guess, min(size.cap, context or size.cap) // 2)
    return Refit(cap) if cap >= _SMALLEST_GUESS else None


def with_cap(body: bytes, cap: int) -> bytes:
    request = json.loads(body)
    for fields in (request, request.get("generationConfig"), request.get("generation_config")):
        if isinstance(fields, dict):
            fields.update({name: cap for name in _FIELDS if fields.get(name)})
    return json.dumps(request).encode()
