"""A protocol that the user wrote. A plan names its code, and only a run ever has that."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from swarmbench.protocols import votes
from swarmbench.protocols.conversation import Conversation, Episode, Heard
from swarmbench.schema import Name, PositiveCount

PREFIX = "python/"

Answer = str | Heard | Sequence[str] | None  # a list holds tied answers
Code = Callable[[Episode], Awaitable[Answer]]


class Own(Conversation, frozen=True, tag="python"):
    casts_ballots: ClassVar[bool] = True

    function: Name = "MODULE:FUNCTION"
    max_rounds: PositiveCount = 12
    settings: dict[str, Any] = {}  # the function's keyword arguments
    digest: str | None = None  # of its source file, and the user's modules that this imports

    @property
    def name(self) -> str:
        return f"{PREFIX}{self.function}"

    @property
    def last_round(self) -> int:
        return self.max_rounds

    def most_calls(self, members: int) -> int:
        return members * self.max_rounds + 1  # and its script

    def speakers(self, listed: Sequence[str]) -> Sequence[str]:
        return ()  # it may need no more than recorded answers

    def revisers(self, listed: Sequence[str]) -> Sequence[str]:
        return listed


def vote(
    replies: Mapping[str, Heard] | Iterable[Heard | str | None], weights: Mapping[str, float] | None = None
) -> str | list[str] | None:
    """The answer with the most votes, a list of those that tie, or None if there is none.

    `replies` are what an episode gave, or a list of replies or answers. `weights` are by member.
    """
    if weights is not None and not isinstance(replies, Mapping):
        raise TypeError("weights are by member, so the replies must be too")
    ballots = replies.values() if isinstance(replies, Mapping) else replies
    answers = [ballot.answer if isinstance(ballot, Heard) else ballot for ballot in ballots]
    each = [float(weights[str(member)]) for member in replies] if weights is not None else [1.0] * len(answers)
    if not all(weight >= 0 for weight in each):
        raise ValueError("a weight is below zero, or not a number")
    winners = votes.vote("weighted", answers, each if any(each) else [1.0] * len(each)) if answers else []
    return winners if len(winners) > 1 else next(iter(winners), None)
