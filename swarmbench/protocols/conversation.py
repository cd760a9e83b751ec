"""What a protocol that talks is written against: the episode that it is given, and the decision that it returns.

A conversation awaits nothing but its episode. So it can be replayed from evidence, with no event loop.
"""

import typing
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from swarmbench.protocols.faults import Collapse
from swarmbench.protocols.protocol import Protocol, Unit
from swarmbench.protocols.rules import Rules


class Task(NamedTuple):
    """An item, without its gold."""

    posed: str  # the prompt and its choices, with no word on how to reply
    choices: Mapping[str, str]  # each choice's text, by the answer that names it
    meta: Mapping[str, Any]


class Heard(NamedTuple):
    """A reply, as the swarm hears it."""

    text: str  # without private reasoning
    answer: str | None
    confidence: float | None = None
    cut_off: bool = False


class Ask(NamedTuple):
    member: str
    step: str
    prompt: str
    max_tokens: int | None = None
    forge: Callable[[str], str] | None = None  # writes the reply of a faulted member who is bent on some answer


class Episode(typing.Protocol):
    """One item in one arm. It applies the arm's fault and the budget, and counts what the calls cost.

    Each `solo` or `ask` is one round. A member that has crashed, or that the budget leaves unasked, gives no reply.
    """

    members: Sequence[str]  # in order of id, so that a place in the swarm file can change nothing by accident
    listed: Sequence[str]  # in the order of the swarm file
    weights: Mapping[str, float]

    @property
    def question(self) -> str:
        """All that a member is asked when alone."""

    def question_for(self, member: str) -> str:
        """The same, where members have prompts of their own."""

    async def solo(self, members: Sequence[str] | None = None) -> dict[str, Heard]:
        """What these members, or all, reply alone. The single arm pays for these calls anyway."""

    async def ask(self, prompts: Mapping[str, str], step: str | None = None) -> dict[str, Heard]:
        """Put a prompt to each of these members at once. `step` names the round in the evidence."""

    def shuffled(self, members: Iterable[str], reader: str | None = None) -> list[str]:
        """In a seeded order for this item, round and reader, since models favour what they read first."""


class InnerEpisode(Episode, typing.Protocol):
    """With what only a built-in protocol may know, since `verify` can replay what it does with it."""

    learnt: Mapping[str, float]
    number: int  # counts the arm's items from 0, so that duties can rotate
    is_faulted: bool
    has_whole_answers: bool  # an answer is all that a reply says, so two are seldom the same
    rules: Rules

    @property
    def task(self) -> Task: ...

    @property
    def crashed(self) -> Set[str]:
        """Those who have been asked, and found to have crashed."""

    async def ask_each(self, asks: Sequence[Ask]) -> list[Heard | None]:
        """For a round in which steps differ, or one member is asked several things."""

    def fill(self, template: str, **values: str) -> str:
        """A prompt, within the limit on text that keeps a stranger's plan quick to check."""

    def count_text(self, characters: int) -> None:
        """Count other work on text, such as a search, towards that limit."""

    def is_down(self, member: str) -> bool:
        """Whether the member would be found to have crashed in the next round."""

    def collapse(self) -> Collapse | None:
        """The crash or partition that this arm injects, if any."""

    def aside(self, *, unhindered: bool = False) -> "InnerEpisode":
        """The item afresh, for a comparison that costs the arm nothing; `unhindered` by fault and budget."""


class Observed(NamedTuple):
    """Something that a protocol counts on an item. The report gives its mean over the items where it is not None."""

    value: float | None
    unit: Unit = "number"


@dataclass(frozen=True)
class Decision:
    answers: Sequence[str]  # several if they tie
    ballots: Mapping[str, str | None] = field(default_factory=dict)  # each member's last word
    # Each reviser's last readable answer, for n_eff. A missing ballot would look like independence.
    revised: Mapping[str, str] = field(default_factory=dict)
    measures: Mapping[str, Observed] = field(default_factory=dict)
    # A share in `measures`, as each member does alone. The report compares the best one's.
    solo_measures: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    scored_in: Mapping[str, bool] = field(default_factory=dict)  # the report gives the swarm's score on each subset
    traces: Mapping[str, Any] = field(default_factory=dict)  # JSON data, by name
    authors: Sequence[str] | None = None  # whose answer it is, where the replies along the way are not answers


class Conversation(Protocol, frozen=True):
    talks: ClassVar[bool] = True
    casts_ballots: ClassVar[bool] = False

    async def play(self, episode: InnerEpisode) -> Decision:
        raise NotImplementedError

    async def practise(self, episode: InnerEpisode) -> Sequence[tuple[str, str]]:
        """On a calibration item: the answers that it wants marked, each with a label."""
        return ()

    def learn(self, marks: Sequence[tuple[str, float]], items: int) -> dict[str, float]:
        """From those labels and their marks on so many items, what `episode.learnt` is to hold."""
        return {}

    def guess(self, task: Task, learnt: Mapping[str, float]) -> Sequence[str] | None:
        """What it would answer from `learnt` alone, with no member asked; None if it cannot."""
        return None


def answers_of(replies: Mapping[str, Heard]) -> dict[str, str]:
    """The readable ones."""
    return {member: reply.answer for member, reply in replies.items() if reply.answer is not None}


def ask_again(episode: InnerEpisode, member: str) -> str:
    """The question, for a member that has just read others' replies."""
    alone = "\n\nYour reply must stand by itself, as a whole answer. Do not mention the replies above."
    return episode.question_for(member) + alone * episode.has_whole_answers


def quote(reply: Heard | None) -> str:
    return reply.text if reply and reply.text and not reply.cut_off else "(no reply)"


def quote_all(replies: Iterable[Heard]) -> str:
    """Numbered, and with no name to defer to."""
    return "\n\n".join(f"Reply {number}:\n{quote(reply)}" for number, reply in enumerate(replies, 1)) or "(none)"


def listed_in(meta: Mapping[str, Any] | None, field: str) -> list[str]:
    """The distinct values of one field of an item's `meta`."""
    values = (meta or {}).get(field, [])
    return sorted({str(value).strip() for value in (values if isinstance(values, list | dict) else [values])} - {""})
