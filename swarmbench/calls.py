"""The unit of a run: a call, and the reply that it brings back."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import msgspec

from swarmbench.schema import Amount, Count, Fraction, Record, SparseRecord

Cause = Literal["blank", "unreadable", "refused", "truncated", "too_long", "crashed", "timed_out", "failed", "unasked"]
CUT_SHORT = ("refused", "truncated", "too_long")  # what a provider can say of a call
DIED = ("crashed", "timed_out")  # what can befall a program
FAILED: Cause = "failed"  # a hosted member that answered other calls gave only errors for this one
UNASKED: Cause = "unasked"  # the run stopped by plan before it came to this item

SCRIPT = "script"  # the step under which a user's protocol has its scripts kept
SOLO = "solo"  # the step in which each member answers every item alone


class Question(NamedTuple):
    prompt: str  # the whole user message, with the template filled in
    choices: Sequence[str] | None = None
    max_tokens: int | None = None  # a protocol's cap, where it is below the member's own
    files: Mapping[str, str] | None = None  # for a program: the item's
    down: tuple[str, ...] = ()  # for a program: the members or roles that a fault strikes
    fault: Literal["drop", "garble", "stall"] = "drop"  # what it does to their calls
    borrowed: "Mapping[str, Relayed] | None" = None  # under `garble`: what each of them said on another item

    def terms(self) -> list[Any]:
        """What a reply depends on, beside the member and the item."""
        terms: list[Any] = [self.prompt, self.max_tokens, *self.down]
        if self.files or self.fault != "drop":
            said = {name: [call.text, call.tool_calls] for name, call in (self.borrowed or {}).items()}
            terms.append([sorted((self.files or {}).items()), self.fault, sorted(said.items())])
        return terms

    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self.terms())).hexdigest()[:32]


class CallKey(NamedTuple):
    """What tells a call from every other in its run. Arms that need the same call share its reply."""

    member: str
    step: str
    position: int
    asked: str | None  # the question's digest; the plan gives the questions of the solo step


class Call:
    """One question put to one member, about one item: `item` is its id, and `position` its place in the split."""

    __slots__ = ("arm", "item", "key", "member", "position", "question", "step")

    def __init__(self, member: str, step: str, item: str, position: int, question: Question, arm: str = SOLO) -> None:
        self.member, self.step, self.item, self.position, self.question = member, step, item, position, question
        self.arm = SOLO if step == SOLO else arm  # the one that wants it
        self.key = CallKey(member, step, position, None if step == SOLO else question.digest())


class Completion(SparseRecord, frozen=True):
    """What a model sent back. `why` is set when there is no answer in it."""

    text: str | None = None
    why: Cause | None = None
    confidence: Fraction | None = None
    input_tokens: Count | None = None  # cached ones included
    output_tokens: Count | None = None  # reasoning included
    cache_read_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    finish: str | None = None  # the provider's own word for why the reply ended
    served_by: str | None = None  # the provider's own name for the model that answered
    seconds: Amount | None = None  # without our own queues and failed tries


class ToolCall(Record, frozen=True):
    name: str
    arguments: str


class Relayed(Completion, frozen=True, kw_only=True):
    """A call that a program made through the gateway."""

    member: str
    role: str | None = None  # the part that the member was asked to play, if the request shows one
    dropped: Literal[True] | None = None  # an injected fault kept it from the member
    tool_calls: list[ToolCall] | None = None
    other_texts: list[str] | None = None  # where several candidates were asked for
    # Where the member's price does not apply: for embeddings, or another service tier.
    dollars: Amount | Literal["unknown"] | None = None
    # It went to an embedding model at the member's address. It is no reply of the member's, and no fault strikes it.
    embedding: Literal[True] | None = None


class File(SparseRecord, frozen=True):
    """With neither text nor bytes, it is an empty folder."""

    text: str | None = None
    base64: bytes | None = None  # where it is not UTF-8
    executable: Literal[True] | None = None


Written = dict[str, File | None]  # by relative path; None for one of the item's files that was deleted


class Reply(Completion, frozen=True):
    """A member's reply to a call. A backend leaves `answer` for the reader to fill in."""

    answer: str | None = None
    calls: Amount | None = None  # imported: what the reply took
    cost: Amount | None = None  # likewise, in dollars
    relayed: list[Relayed] | None = None  # the calls that a program made to reach it
    written: Written | None = None  # under `checked`: what a program wrote in its working folder


def timed(reply: Reply, seconds: float) -> Reply:
    return msgspec.structs.replace(reply, seconds=round(max(seconds, 0.0), 3))
