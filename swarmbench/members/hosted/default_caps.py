"""The output cap of a hosted member that sets none. Reasoning counts against it, and a cut-off reply is no answer."""

import re

from swarmbench.plan.member import Settings

PLAIN_CAP = 8192  # nearly every model allows it
_REASONING_CAP = 32_000  # the least that any of the reasoning families below allows

# The first pattern that is found in a model's name decides.
_CAPS = (
    (r"gpt-3\.?5|gpt-4($|-(turbo|\d{4}|32k))|gpt-4o-2024-05-13|claude-(2|3-(haiku|sonnet|opus))", 4096),
    (r"gpt-(4|.*chat)|claude-3[.-]5|gemini-(1|2\.0)|grok-2|non-reasoning|qwen.*(instruct|coder)", PLAIN_CAP),
    (
        r"(^|/)o\d|gpt-(\d|oss)|claude|gemini|grok|deepseek-(r\d|v3\.\d|v[4-9]|flash)|magistral|qwq|qwen-?[3-9]"
        r"|mistral-([5-9]-|large-[4-9]|medium-(3[.-]5|latest)|small-(26|latest))|glm-?(4\.[5-9]|[5-9])"
        r"|kimi-k(2\.|[3-9])|minimax-m|gemma-?[4-9]|think|reason",
        _REASONING_CAP,
    ),
)


def default_cap(member: Settings) -> int:
    name = member.model_name.lower()
    by_name = next((cap for pattern, cap in _CAPS if re.search(pattern, name)), None)
    # An Azure deployment's name, for one, need not say what the model is.
    is_told_to_reason = any(re.search("think|reason", setting) for setting in member.extra or ())
    return by_name or (_REASONING_CAP if is_told_to_reason else PLAIN_CAP)
