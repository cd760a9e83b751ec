"""What calls cost, as a Meter counts it: [2, calls] of tokens and dollars, NaN where unknown."""

from collections.abc import Mapping, Sequence

import numpy as np

from swarmbench.arrays import Floats
from swarmbench.evidence import Completion, Question, Relayed, Sheet
from swarmbench.plan.member import Member


def numbers(sheet: Sheet, column: str) -> Floats:
    values = getattr(sheet, column)
    return np.broadcast_to(np.nan, len(sheet.answer)) if values is None else np.array(values, float)


def recorded_cost(member: Member, sheet: Sheet) -> Floats:
    if sheet.input_tokens is None and not member.is_free:
        return np.broadcast_to(np.nan, (2, len(sheet.answer)))
    tokens_in, tokens_out = numbers(sheet, "input_tokens"), numbers(sheet, "output_tokens")
    dollars = np.full(len(sheet.answer), 0.0 if member.is_free else np.nan)
    if member.price and not member.is_free:
        cached = (np.nan_to_num(numbers(sheet, column)) for column in ("cache_read_tokens", "cache_write_tokens"))
        dollars = member.price.of(tokens_in, tokens_out, *cached)
    return np.stack([tokens_in + tokens_out, dollars])


def relayed_cost(members: Mapping[str, Member], runs: Sequence[Sequence[Relayed]]) -> Floats:
    """What each of a program's runs cost: the sum of its calls."""
    cost = np.zeros((2, len(runs)))
    for row, calls in enumerate(runs):
        for call in (call for call in calls if not call.dropped):
            member = members[call.member]
            cost[:, row] += np.array([tokens_of(call), 0 if member.is_free else cost_of(member, call)], float)
    return cost


def tokens_of(call: Completion) -> int | None:
    return None if call.input_tokens is None or call.output_tokens is None else call.input_tokens + call.output_tokens


def cost_of(member: Member, call: Completion) -> float | None:
    """In dollars; None if the price or the usage is unknown."""
    if member.price is None or call.input_tokens is None or call.output_tokens is None:
        return None
    cached = float(call.cache_read_tokens or 0), float(call.cache_write_tokens or 0)
    return member.price.of(float(call.input_tokens), float(call.output_tokens), *cached)


def worst_cost(member: Member, question: Question) -> tuple[float, float]:
    return member.most_input_tokens(question) + member.most_output_tokens(question), member.most_dollars(question)
