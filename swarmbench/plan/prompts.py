"""Prompt templates. A plan records each member's, so these defaults can change without harm."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS  # noqa: N812

from swarmbench.evidence import Question, Request
from swarmbench.plan.member import Member, Mode
from swarmbench.plan.split import Item, Split
from swarmbench.reading import Scoring

_ASKED_FOR: dict[Scoring, str] = {
    "choice": "the letter of your choice",
    "number": "the number alone",
    "text": "the answer alone",
    "exact": "the answer alone",
}
_PLACEHOLDER = re.compile(r"\{(prompt|choices)\}")


def default_template(scoring: Scoring, mode: Mode | None) -> str:
    if mode == "text" or scoring == "contains":
        return "{prompt}"
    if mode == "letter":
        return "{prompt}\n\nAnswer with the letter of your choice."
    return f'{{prompt}}\n\nEnd your reply with the line "ANSWER: X", where X is {_ASKED_FOR[scoring]}.'


def render(member: Member, split: Split, item: Item) -> str:
    """What a member is asked about an item. Choices follow the prompt unless the template places them."""
    template, prompt = member.prompt or "{prompt}", item.prompt or ""
    labels = [f"{letter}. " if split.scoring == "choice" else "- " for letter in LETTERS[: len(item.choices or ())]]
    choices = "\n".join(map(str.__add__, labels, item.choices or ()))
    if choices and "{choices}" not in template and member.mode != "text":
        prompt = f"{prompt}\n\n{choices}"
    return _PLACEHOLDER.sub(lambda found: prompt if found[1] == "prompt" else choices, template)


def questions_of(request: Request, member: Member, split: Split) -> Sequence[Question]:
    if request.questions is not None:
        return request.questions
    items = map(split.items.__getitem__, request.items)
    return [Question(render(member, split, item), item.choices) for item in items]
