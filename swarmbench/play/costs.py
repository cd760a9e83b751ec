"""What calls cost, in tokens and dollars. NaN is unknown."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from swarmbench.arrays import Floats
from swarmbench.calls import Completion, Question, Relayed, Reply
from swarmbench.evidence import Replies, Sheet
from swarmbench.plan.member import Member

CostUnit = Literal["dollars", "tokens", "calls"]


@dataclass(slots=True)
class Spent:
    """On one item."""

    calls: float = 0
    tokens: float = 0
    dollars: float = 0
    members: set[str] = field(default_factory=set)  # those that were called

    def add(self, member: Member, reply: Reply, members: Mapping[str, Member]) -> None:
        """A program's run costs the sum of the calls that it got through."""
        if reply.relayed is None:
            self._add_call(member, reply)
        for call in reply.relayed or ():
            if not call.dropped:
                self._add_call(members[call.member], call)

    def _add_call(self, member: Member, call: Completion) -> None:
        tokens, dollars = tokens_of(call), 0.0 if member.is_free else dollars_of(member, call)
        self.members.add(member.id)
        self.calls += 1
        self.tokens += math.nan if tokens is None else tokens
        self.dollars += math.nan if dollars is None else dollars


def sheet_costs(replies: Replies, members: Mapping[str, Member]) -> tuple[Floats, Floats]:
    """Each row's calls, and its cost as a Meter counts it."""
    sheet, member, rows = replies.sheet, members[replies.sheet.member], len(replies.sheet.answer)
    if member.relays:
        runs = [Spent() for _ in range(rows)]
        for row, spent in enumerate(runs):
            spent.add(member, replies.reply(row), members)
        return np.array([run.calls for run in runs], float), np.array(
            [(run.tokens, run.dollars) for run in runs], float
        ).T
    calls = np.broadcast_to(1.0, rows)
    if sheet.input_tokens is None and not member.is_free:
        return calls, np.broadcast_to(np.nan, (2, rows))
    tokens_in, tokens_out = numbers(sheet, "input_tokens"), numbers(sheet, "output_tokens")
    dollars = np.full(rows, 0.0 if member.is_free else np.nan)
    if member.price and not member.is_free:
        cached = (np.nan_to_num(numbers(sheet, column)) for column in ("cache_read_tokens", "cache_write_tokens"))
        dollars = member.price.of(tokens_in, tokens_out, *cached)
    return calls, np.stack([tokens_in + tokens_out, dollars])


def in_common_unit(
    calls: Floats, cost: Floats, other_calls: Floats, other_cost: Floats
) -> tuple[CostUnit, Floats, Floats] | None:
    """Two arms' costs on each item, in the most telling unit that is known for both and is not nothing."""
    pairs: dict[CostUnit, tuple[Floats, Floats]] = {
        "dollars": (cost[1], other_cost[1]),
        "tokens": (cost[0], other_cost[0]),
        "calls": (calls, other_calls),
    }
    return next(((unit, one, other) for unit, (one, other) in pairs.items() if one.sum() > 0 and other.sum() > 0), None)


def numbers(sheet: Sheet, column: str) -> Floats:
    values = getattr(sheet, column)
    return np.broadcast_to(np.nan, len(sheet.answer)) if values is None else np.array(values, float)


def tokens_of(call: Completion) -> int | None:
    return None if call.input_tokens is None or call.output_tokens is None else call.input_tokens + call.output_tokens


def relayed_tokens(calls: Sequence[Relayed]) -> tuple[int | None, int | None]:
    """A program's input and output tokens in one run."""
    made = [call for call in calls if not call.dropped]
    if None in map(tokens_of, made):
        return None, None
    return sum(call.input_tokens or 0 for call in made), sum(call.output_tokens or 0 for call in made)


def dollars_of(member: Member, call: Completion) -> float | None:
    """None if the price or the usage is unknown."""
    if isinstance(call, Relayed) and call.dollars is not None:
        return None if call.dollars == "unknown" else float(call.dollars)
    if member.is_free:
        return 0.0
    if member.price is None or call.input_tokens is None or call.output_tokens is None:
        return None
    cached = float(call.cache_read_tokens or 0), float(call.cache_write_tokens or 0)
    return member.price.of(float(call.input_tokens), float(call.output_tokens), *cached)


def worst_cost(member: Member, question: Question) -> tuple[float, float]:
    return member.most_input_tokens(question) + member.most_output_tokens(question), member.most_dollars(question)
