"""Trying a model on built-in questions, to learn how it is best asked. Each trial is paid for once.

`text` mode hides the choices, which hurts on a question that points at them ("Which of the following...").
So the probe has questions of both kinds, and weighs each kind by its share of the split's prompts.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files as package_files
from statistics import fmean
from string import ascii_uppercase as LETTERS  # noqa: N812

import msgspec
from msgspec.structs import replace

from swarmbench import canonical, files
from swarmbench.calls import Question
from swarmbench.members.backend import Batch
from swarmbench.plan.member import Member, MemberSpec, Mode
from swarmbench.plan.prompts import default_template, render
from swarmbench.plan.split import Item, Split

# `text` must lead by this much. A model that can use letters gains on harder items from seeing every choice.
TEXT_MARGIN = 0.05
_FIRST_TOKENS = 16  # enough for any tag that opens reasoning

_POINTS_AT_CHOICES = re.compile(
    r"\b(?:(?:of|among) (?:the following|these|the above|the (?:options|choices))|odd one out"
    r"|(?:which|what) (?:\w+ )?(?:statement|option|choice|sentence)s?|(?:options|choices|listed) below)\b",
    re.IGNORECASE,
)
_POINTS_AT_OTHERS = re.compile(r"\b(?:all|none|both|neither) of (?:the above|these|them)\b", re.IGNORECASE)

# Takes a batch, and gives the text of each reply in order.
Ask = Callable[[Batch], list[str]]


@cache
def probe_split() -> Split:
    """The right choice takes each position in turn."""
    lines = (package_files(__package__) / "probe.txt").read_text(encoding="utf-8").splitlines()[1:]
    items = []
    for position, line in enumerate(lines):
        prompt, right, *choices = line.split("|")
        place = position % (len(choices) + 1)
        choices.insert(place, right)
        items.append(Item(id=str(position), prompt=prompt, choices=choices, answer=LETTERS[place]))
    return Split("probe", "model-written", "choice", items)


def points_at_choices(item: Item) -> bool:
    in_prompt = _POINTS_AT_CHOICES.search(item.prompt or "")
    return bool(in_prompt or any(map(_POINTS_AT_OTHERS.search, item.choices or ())))


class Probe:
    """Asks a pinned member as a run would, with its own `system` and the swarm's prompt template."""

    def __init__(self, spec: MemberSpec, template: str | None, split: Split, ask: Ask) -> None:
        self.spec, self._template, self._split, self._ask = spec, template, split, ask

    def better_mode(self) -> Mode:
        letter = self.score("letter")
        return "text" if letter + TEXT_MARGIN < 1 and self.score("text") > letter + TEXT_MARGIN else "letter"

    def score(self, mode: Mode) -> float:
        share = fmean(map(points_at_choices, self._split.items))
        weights = {False: 1 - share, True: share}
        return sum(weight * self._score_kind(mode, pointing) for pointing, weight in weights.items() if weight)

    def first_words(self) -> str:
        return self._replies("generate", probe_split().items[:1])[0]

    def _score_kind(self, mode: Mode, pointing: bool) -> float:
        items = [item for item in probe_split().items if points_at_choices(item) == pointing]
        return fmean(text == f"({item.answer})" for item, text in zip(items, self._replies(mode, items), strict=True))

    def _replies(self, mode: Mode, items: Sequence[Item]) -> list[str]:
        spec = replace(
            self.spec, mode=mode, temperature=None, top_p=None, max_tokens=_FIRST_TOKENS if mode == "generate" else None
        )
        member = Member(id="probe", weight=1.0, mode=mode, prompt=self._template or default_template("choice", mode))
        questions = [Question(render(member, probe_split(), item), item.choices) for item in items]
        asked = [spec.revision, spec.system, mode, [[each.prompt, each.choices] for each in questions]]
        path = files.home() / "probes" / f"{canonical.hex_digest(asked)}.json"
        try:
            return msgspec.json.decode(path.read_bytes(), type=list[str])
        except (OSError, msgspec.DecodeError):
            pass
        texts = self._ask(Batch(spec, questions, list(range(len(questions)))))
        files.replace(path, msgspec.json.encode(texts))
        return texts
