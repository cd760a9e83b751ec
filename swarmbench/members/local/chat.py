"""A model's chat template: the text that it makes of a message, and any reasoning that it leaves open."""

import re
from datetime import datetime
from typing import Any

from jinja2 import TemplateError

from swarmbench.errors import InputError
from swarmbench.members.local.source import first_line
from swarmbench.plan.member import MemberSpec
from swarmbench.reading import is_cut_off

TEMPLATE_DATE = datetime(2025, 1, 1)  # some chat templates print today's date
CLOCK_CALL = re.compile(r"""strftime_now\(\s*(['"])(?P<format>[^'"]*)\1\s*\)""")
THINKING_SWITCHES = ("enable_thinking", "thinking")

_ANY_MESSAGE = "What is the answer?"
_CHANNEL = "<|channel|>"
_FINAL_CHANNEL = "<|channel|>final<|message|>"
# What the reader does not know for an opening: Gemma's unclosed channel, and half of a gpt-oss header.
_OPEN_CHANNEL = re.compile(r"<\|channel>(?!.*<channel\|>).*|<\|channel\|>\w*$", re.DOTALL)


def render(tokenizer: Any, spec: MemberSpec, message: str, *, think: bool | None = None) -> str:
    """The text that a reply follows. With `think` left open, the template does as its makers chose."""
    if not tokenizer.chat_template:
        return f"{spec.system}\n\n{message}" if spec.system else message
    system = [{"role": "system", "content": spec.system}] if spec.system else []
    try:
        text: str = tokenizer.apply_chat_template(
            [*system, {"role": "user", "content": message}],
            add_generation_prompt=True,
            tokenize=False,
            chat_template=_with_fixed_date(tokenizer, spec),
            **({} if think is None else dict.fromkeys(THINKING_SWITCHES, think)),
        )
    except TemplateError as error:
        mend = "move `system` into the prompt" if system else "choose another model or revision"
        raise InputError(f"{spec.model}: its chat template failed ({first_line(error)}); {mend}") from error
    return text


def reasoning_opener(tokenizer: Any, spec: MemberSpec, *, think: bool | None = None) -> str:
    """The end of a prompt, from the tag that opens the model's reasoning. Empty if the template opens none."""
    ending = _ending(tokenizer, spec, think)
    if is_cut_off(ending):
        return next(ending[start:] for start in reversed(range(len(ending))) if is_cut_off(ending[start:]))
    return channel[0] if (channel := _OPEN_CHANNEL.search(ending)) else ""


def must_think(tokenizer: Any, spec: MemberSpec) -> bool:
    """Whether reasoning or a channel marker is due next, even with thinking switched off."""
    has_channels = _CHANNEL in tokenizer.get_chat_template()
    awaits_channel = has_channels and _FINAL_CHANNEL not in _ending(tokenizer, spec, think=False)
    return awaits_channel or bool(reasoning_opener(tokenizer, spec, think=False))


def has_thinking_switch(tokenizer: Any, spec: MemberSpec) -> bool:
    return render(tokenizer, spec, _ANY_MESSAGE, think=True) != render(tokenizer, spec, _ANY_MESSAGE, think=False)


def _ending(tokenizer: Any, spec: MemberSpec, think: bool | None) -> str:
    """What follows the user's message. A tag in that message, or in the system text, opens nothing."""
    return render(tokenizer, spec, _ANY_MESSAGE, think=think).rpartition(_ANY_MESSAGE)[2]


def _with_fixed_date(tokenizer: Any, spec: MemberSpec) -> str:
    """Templates may be given data but no functions, so the date is written into the template's text."""
    template = CLOCK_CALL.sub(lambda call: repr(TEMPLATE_DATE.strftime(call["format"])), tokenizer.get_chat_template())
    if re.search(r"strftime_now\s*\(", template):
        raise InputError(
            f"{spec.model_name}: its chat template reads the clock, so results would change from day to day; "
            "copy the model to a folder and put a fixed date in place of strftime_now"
        )
    return template
