"""What members were asked and what they said."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from swarmbench.schema import Count, Fraction, SparseRecord

Cause = Literal["blank", "unreadable", "refused", "truncated", "too_long"]


class Question(NamedTuple):
    prompt: str  # the whole user message, with the template filled in
    choices: Sequence[str] | None = None


class Reply(SparseRecord, frozen=True):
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
