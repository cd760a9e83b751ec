"""From a user's message, and the replies to be scored, to the tokens that a model reads."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from jinja2 import TemplateError

from swarmbench.errors import InputError
from swarmbench.members.local.model import Model
from swarmbench.members.local.source import first_line
from swarmbench.plan.member import MemberSpec

Tokens = tuple[int, ...]

# A chat model hardly ever opens with a bare word, so without a cue its options are ranked by their spelling.
ANSWER_CUE = "The answer is"
TEMPLATE_DATE = datetime(2025, 1, 1)  # some chat templates print today's date
CLOCK_CALL = re.compile(r"""strftime_now\(\s*(['"])(?P<format>[^'"]*)\1\s*\)""")


class Fork(NamedTuple):
    """A prompt and the replies that might follow it."""

    prompt: Tokens
    options: list[Tokens]


def encode_prompt(model: Model, spec: MemberSpec, message: str) -> Tokens:
    return _encode(model, [_render(model, spec, message)])[0]


def encode_fork(model: Model, spec: MemberSpec, message: str, options: Sequence[str]) -> Fork:
    text = _render(model, spec, message)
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


def _render(model: Model, spec: MemberSpec, message: str) -> str:
    if not model.tokenizer.chat_template:
        return f"{spec.system}\n\n{message}" if spec.system else message
    system = [{"role": "system", "content": spec.system}] if spec.system else []
    # An option is scored as the reply's first words, so no reasoning block may be due there.
    switches = {} if spec.mode == "generate" else {"enable_thinking": False}
    try:
        text: str = model.tokenizer.apply_chat_template(
            [*system, {"role": "user", "content": message}],
            add_generation_prompt=True,
            tokenize=False,
            chat_template=_with_fixed_date(model),
            **switches,
        )
    except TemplateError as error:
        mend = "move `system` into the prompt" if system else "choose another model or revision"
        raise InputError(f"{spec.model}: its chat template failed ({first_line(error)}); {mend}") from error
    return text


def _with_fixed_date(model: Model) -> str:
    """Templates may be given data but no functions, so the date is written into the template's text."""
    template = CLOCK_CALL.sub(
        lambda call: repr(TEMPLATE_DATE.strftime(call["format"])), model.tokenizer.get_chat_template()
    )
    if re.search(r"strftime_now\s*\(", template):
        raise InputError(
            f"{model.name}: its chat template reads the clock, so results would change from day to day; "
            "copy the model to a folder and put a fixed date in place of strftime_now"
        )
    return template


def _encode(model: Model, texts: list[str]) -> list[Tokens]:
    # A chat template writes its own special tokens.
    encoded = model.tokenizer(texts, add_special_tokens=not model.tokenizer.chat_template).input_ids
    if not all(encoded):
        raise InputError(f"{model.name} finds no tokens in a prompt; check the prompt and tokenizer files")
    return [tuple(tokens) for tokens in encoded]


def _shared_length(sequences: list[Tokens]) -> int:
    differences = (at for at, tokens in enumerate(zip(*sequences, strict=False)) if len(set(tokens)) > 1)
    return next(differences, min(map(len, sequences)))
