"""Whether a model reasons before it answers. Its chat template nearly always tells, without the weights."""

import re
from pathlib import Path
from typing import Literal

from swarmbench.members.local import chat, source
from swarmbench.members.local.probe import Probe
from swarmbench.reading import is_cut_off

Thinking = Literal["never", "optional", "always"]

_TEMPLATE_FILES = ("chat_template.jinja", "tokenizer_config.json")
_HINT = re.compile(rb"think|thought|reasoning|<\|channel", re.IGNORECASE)


def thinking_of(probe: Probe) -> Thinking:
    spec, folder = probe.spec, source.fetch_settings(probe.spec)
    if not _hints_at_thinking(folder):
        return "never"
    from swarmbench.members.local.model import load_tokenizer

    tokenizer = load_tokenizer(spec, folder)
    if not tokenizer.chat_template:
        return "never"
    if chat.must_think(tokenizer, spec):
        return "always"
    if chat.has_thinking_switch(tokenizer, spec):
        return "optional"
    # Some models write the opening tag themselves, and others only share a template or tokens with those.
    return "always" if is_cut_off(probe.first_words()) else "never"


def _hints_at_thinking(folder: Path) -> bool:
    """Most models do not, which spares planning the seconds that it takes to import transformers."""
    paths = (folder / name for name in _TEMPLATE_FILES)
    return any(path.is_file() and _HINT.search(path.read_bytes()) for path in paths)
