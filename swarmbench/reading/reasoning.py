"""Reasoning blocks, such as <think>...</think>. Nothing inside one is an answer.

Protocols quote replies without these blocks, so a change here is a change of `plan.METHOD` too.
"""

import re

TAG_NAME = r"(?: think(?:ing)? | thoughts? | reasoning | scratchpad )"
_TAG = re.compile(
    rf"""
      < (?: (?: \w{{1,8}} : )? {TAG_NAME} (?: [ ] \w{{1,20}} = [^<>\n]{{0,80}} )?
          | \| begin_of_thought \| | \| channel \|> analysis <\| message \| ) >
    | \[ (?-i: THINK ) \]
    | ◁ think ▷
    | (?P<closing>
          < (?: / (?: \w{{1,8}} : )? {TAG_NAME} [ ]?
              | \| end_of_thought \| | \| channel \|> final <\| message \| ) >
        | \[ / (?-i: THINK ) \]
        | ◁ / think ▷ )
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def without_reasoning(text: str) -> str | None:
    """The reply less its reasoning blocks, or None if one is never closed."""
    if "<" not in text and "THINK]" not in text and "◁" not in text:
        return text
    kept: list[str] = []
    resume_at = 0
    inside = False
    for tag in _TAG.finditer(text):
        if tag["closing"]:
            if not inside:  # The chat template opened this block, so everything so far was reasoning.
                kept.clear()
            inside, resume_at = False, tag.end()
        elif not inside:
            kept.append(text[resume_at : tag.start()])
            inside = True
    return None if inside else "".join([*kept, text[resume_at:]])


def is_cut_off(text: str) -> bool:
    """Whether the reply opened a reasoning block and never closed it."""
    return without_reasoning(text) is None
