"""From a user's message, and the replies to be scored, to the tokens that a model reads."""

from collections.abc import Sequence
from typing import NamedTuple

from swarmbench.errors import InputError
from swarmbench.members.local import chat
from swarmbench.members.local.model import Model
from swarmbench.plan.member import MemberSpec

Tokens = tuple[int, ...]

# A chat model hardly ever opens with a bare word, so without a cue its options are ranked by their spelling.
ANSWER_CUE = "The answer is"


class Fork(NamedTuple):
    """A prompt and the replies that might follow it."""

    prompt: Tokens
    options: list[Tokens]


def encode_prompt(model: Model, spec: MemberSpec, message: str) -> Tokens:
    return _encode(model, [chat.render(model.tokenizer, spec, message)])[0]


def encode_fork(model: Model, spec: MemberSpec, message: str, options: Sequence[str]) -> Fork:
    # An option is scored as the reply's first words, so no reasoning may be due there.
    text = chat.render(model.tokenizer, spec, message, think=False)
    if not model.is_causal:
        targets = model.tokenizer(text_target=list(options), add_special_tokens=False).input_ids
        return Fork(_encode(model, [text])[0], [tuple(target) for target in targets])
    gap = "" if model.tokenizer.chat_template or text[-1:].isspace() else " "
    if spec.mode == "text":
        text, gap = text + gap + ANSWER_CUE, " "
    # A reply's first token depends on what it follows, and may merge with the prompt's last.
    alone, *whole = _encode(model, [text, *(text + gap + option for option in options)])
    shared = _shared_length([alone, *whole])
    return Fork(alone[:shared], [tokens[shared:] for tokens in whole])


def _encode(model: Model, texts: list[str]) -> list[Tokens]:
    # A chat template writes its own special tokens.
    encoded = model.tokenizer(texts, add_special_tokens=not model.tokenizer.chat_template).input_ids
    if not all(encoded):
        raise InputError(f"{model.name} finds no tokens in a prompt; check the prompt and tokenizer files")
    return [tuple(tokens) for tokens in encoded]


def _shared_length(sequences: list[Tokens]) -> int:
    differences = (at for at, tokens in enumerate(zip(*sequences, strict=False)) if len(set(tokens)) > 1)
    return next(differences, min(map(len, sequences)))
