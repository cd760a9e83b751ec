"""Prompt templates. A plan records each member's, so these defaults can change without harm."""

from string import ascii_uppercase as LETTERS  # noqa: N812

from msgspec.structs import replace

from swarmbench.calls import SOLO, Call, Question
from swarmbench.plan.member import Member, Mode
from swarmbench.plan.split import Item, Split
from swarmbench.reading import LETTERED, Scoring
from swarmbench.templates import fill

_ASKED_FOR: dict[Scoring, str] = {
    "choice": "the letter of your choice",
    "multi-choice": "the letters of all the right choices, separated by commas",
    "number": "the number alone",
    "math": "the final answer alone, in LaTeX",
    "json": "the answer alone, as JSON",
    "text": "the answer alone",
    "exact": "the answer alone",
}


def default_template(scoring: Scoring, mode: Mode | None) -> str:
    if mode == "text" or scoring not in _ASKED_FOR:
        return "{prompt}"
    if mode == "letter":
        return "{prompt}\n\nAnswer with the letter of your choice."
    return f'{{prompt}}\n\nEnd your reply with the line "ANSWER: X", where X is {_ASKED_FOR[scoring]}.'


def pose(split: Split, item: Item) -> str:
    """The item's prompt, and then its choices."""
    return "\n\n".join(filter(None, (item.prompt, _choices(split, item))))


def render(member: Member, split: Split, item: Item) -> str:
    """What a member is asked about an item. Choices follow the prompt unless the template places them."""
    template = member.prompt or "{prompt}"
    if not member.runs_program:
        item = with_files_quoted(item)
    if "{choices}" in template or member.mode == "text":
        return fill(template, prompt=item.prompt or "", choices=_choices(split, item))
    return fill(template, prompt=pose(split, item))


def with_files_quoted(item: Item) -> Item:
    """For a model, which has no folder to find them in, and would be no fair rival without them."""
    if not item.files:
        return item
    quoted = (f"--- {name} ---\n{text.rstrip()}\n--- end of {name} ---" for name, text in sorted(item.files.items()))
    return replace(item, prompt="\n\n".join([*quoted, item.prompt or ""]))


def solo_call(member: Member, split: Split, position: int) -> Call:
    item = split.items[position]
    return Call(member.id, SOLO, item.id, position, question(member, item, render(member, split, item)))


def question(member: Member, item: Item, prompt: str, max_tokens: int | None = None) -> Question:
    return Question(prompt, item.choices, max_tokens, item.files if item.files and member.runs_program else None)


def _choices(split: Split, item: Item) -> str:
    lettered = zip(LETTERS, item.choices or (), strict=False)
    return "\n".join(f"{letter}. {text}" if split.scoring in LETTERED else f"- {text}" for letter, text in lettered)
