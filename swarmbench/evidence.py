"""What members were asked and what they said."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from swarmbench import canonical
from swarmbench.schema import Count, Fraction, PositiveCount, Record, SparseRecord

Cause = Literal["blank", "unreadable", "refused", "truncated", "too_long", "crashed", "timed_out"]

CUT_SHORT = ("refused", "truncated", "too_long")  # what a provider can say of a call
DIED = ("crashed", "timed_out")  # what can befall a program


class Question(NamedTuple):
    prompt: str  # the whole user message, with the template filled in
    choices: Sequence[str] | None = None
    max_tokens: int | None = None  # a protocol's cap, where it is below the member's own
    down: tuple[str, ...] = ()  # for a program: the members that it cannot reach

    def terms(self) -> list[Any]:
        """What a reply depends on, beside the member and the item."""
        return [self.prompt, self.max_tokens, *self.down]


class Completion(SparseRecord, frozen=True):
    """One finished call. `why` is set when its text must not be read as an answer."""

    text: str | None = None
    why: Cause | None = None
    confidence: Fraction | None = None
    input_tokens: Count | None = None  # cached ones included
    output_tokens: Count | None = None  # reasoning included
    cache_read_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    finish: str | None = None  # the provider's own word for why the reply ended
    served_by: str | None = None  # the provider's own name for the model that answered


class ToolCall(Record, frozen=True):
    name: str
    arguments: str


class Relayed(Completion, frozen=True, kw_only=True):
    """A call that a program made through the gateway."""

    member: str
    dropped: Literal[True] | None = None  # an injected fault kept it from the member
    tool_calls: list[ToolCall] | None = None
    other_texts: list[str] | None = None  # where several candidates were asked for


class Reply(Completion, frozen=True):
    """A model's answer to a question, or a program's, with the calls that it made to reach it."""

    relayed: list[Relayed] | None = None


SOLO = "solo"  # the step in which each member answers every item alone


class Request(NamedTuple):
    """One member's share of one step."""

    member: str
    step: str
    items: Sequence[int]  # positions in the split
    questions: Sequence[Question] | None = None  # in the solo step, the plan's templates give them

    def heading(self) -> dict[str, Any]:
        """The fields that tie a sheet to this request and no other."""
        if self.questions is None:
            return {"member": self.member, "step": self.step, "items": None, "asked": None}
        asked = canonical.digest([question.terms() for question in self.questions])
        return {"member": self.member, "step": self.step, "items": list(self.items), "asked": asked}


class Sheet(SparseRecord, frozen=True, kw_only=True):
    """The replies to one request, by column. A column that would be all null is left out."""

    member: str
    step: str
    items: list[Count] | None = None  # absent in the solo step, which has them all
    asked: str | None = None  # the digest of the questions; the plan gives those of the solo step
    reader: PositiveCount  # the revision of the reader that took `answer` from `text`
    answer: list[str | None]
    why: list[Cause | None] | None = None
    text: list[str | None] | None = None
    score: list[Fraction | None] | None = None  # imported in place of an answer, and taken as given
    unread_text: list[str | None] | None = None  # the reply behind an imported answer or score
    confidence: list[Fraction | None] | None = None
    input_tokens: list[Count | None] | None = None
    output_tokens: list[Count | None] | None = None
    cache_read_tokens: list[Count | None] | None = None
    cache_write_tokens: list[Count | None] | None = None
    finish: list[str | None] | None = None
    served_by: list[str | None] | None = None
    relayed: list[list[Relayed]] | None = None

    def column(self, name: str) -> list[Any]:
        values: list[Any] | None = getattr(self, name)
        return [None] * len(self.answer) if values is None else values


class Trace(Record, frozen=True):
    """What a protocol did in one arm, such as its transfers or its rankings. `verify` derives it again."""

    arm: str
    step: str
    items: list[Count]
    entries: list[Any]


class Evidence(Record, frozen=True):
    sheets: list[Sheet]  # in the order in which they were asked for
    traces: list[Trace]


REPLY_COLUMNS = Reply.__struct_fields__

IMPORT_COLUMNS = ("score", "unread_text")

# Live members in `run`, the artefact's own evidence in `verify`.
Serve = Callable[[Sequence[Request]], list[Sheet]]
