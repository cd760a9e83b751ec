"""What calls cost, as a Meter counts it: [2, calls] of tokens and dollars, NaN where unknown."""

import numpy as np

from swarmbench.arrays import Floats
from swarmbench.evidence import Question, Sheet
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


def worst_cost(member: Member, question: Question) -> tuple[float, float]:
    return member.most_input_tokens(question) + member.most_output_tokens(question), member.most_dollars(question)
