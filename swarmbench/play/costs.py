"""What calls cost, in tokens, dollars and seconds. NaN is unknown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from swarmbench.arrays import Floats
from swarmbench.calls import Completion, Question, Relayed, Reply
from swarmbench.evidence import Replies, Sheet
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan
from swarmbench.protocols.budget import CALLS, DOLLARS, SECONDS, TOKENS, UNITS, Bill

CostUnit = Literal["dollars", "tokens", "calls"]


@dataclass(slots=True)
class Spent:
    """On one item. The fields are in the order of a Bill's rows."""

    tokens: float = 0
    dollars: float = 0
    calls: float = 0
    seconds: float = 0

    @property
    def amounts(self) -> tuple[float, float, float, float]:
        return self.tokens, self.dollars, self.calls, self.seconds

    def add_call(self, member: Member, call: Completion) -> None:
        self.tokens += _or_nan(tokens_of(call))
        self.dollars += _or_nan(dollars_of(member, call))
        self.calls += 1
        self.seconds += _or_nan(call.seconds)

    def add(self, other: "Spent") -> None:
        self.tokens += other.tokens
        self.dollars += other.dollars
        self.calls += other.calls
        self.seconds += other.seconds


class Billing:
    """What the replies of a plan's members cost."""

    def __init__(self, plan: Plan) -> None:
        self._members = {member.id: member for member in plan.parties}
        self._outsider = plan.outsider and plan.outsider.id
        self._recorded_calls = math.nan if plan.played_by.guesses_no_cost else 1.0

    def of_reply(self, member: Member, reply: Reply) -> Spent:
        """A program's run costs the sum of the calls that it got through, and takes as long as it ran."""
        spent = Spent()
        if reply.relayed is None:
            spent.add_call(member, reply)
            spent.calls = self._calls_of(member) if reply.calls is None else reply.calls
            spent.dollars = spent.dollars if reply.cost is None else reply.cost
        for call in (call for call in reply.relayed or () if not call.dropped):
            spent.add_call(self._members[call.member], call)
        spent.seconds = _or_nan(reply.seconds)
        return spent

    def of_sheet(self, replies: Replies) -> Bill:
        sheet, member, rows = replies.sheet, self._members[replies.sheet.member], len(replies.sheet.answer)
        if member.relays:
            return np.array([self.of_reply(member, replies.reply(row)).amounts for row in range(rows)], float).T
        usual = np.array([math.nan, 0.0 if member.is_free else math.nan, self._calls_of(member), math.nan])
        bill = np.broadcast_to(usual[:, None], (len(usual), rows))
        if not (sheet.input_tokens or sheet.cost or sheet.calls or sheet.seconds):
            return bill
        bill, tokens_in, tokens_out = bill.copy(), numbers(sheet, "input_tokens"), numbers(sheet, "output_tokens")
        bill[TOKENS], bill[SECONDS] = tokens_in + tokens_out, numbers(sheet, "seconds")
        if member.price and not member.is_free:
            cached = (np.nan_to_num(numbers(sheet, column)) for column in ("cache_read_tokens", "cache_write_tokens"))
            bill[DOLLARS] = member.price.of(tokens_in, tokens_out, *cached)
        for unit, column in ((DOLLARS, "cost"), (CALLS, "calls")):
            if getattr(sheet, column):
                bill[unit] = numbers(sheet, column)
        return bill

    def _calls_of(self, member: Member) -> float:
        """For one reply that does not say."""
        if member.runs_program or member.id == self._outsider:
            return math.nan
        return 1.0 if member.model else self._recorded_calls


def _or_nan(amount: float | None) -> float:
    return math.nan if amount is None else amount


def telling_unit(*bills: Bill) -> CostUnit | None:
    """The most telling unit that is known for all of these and is not nothing."""
    return next((unit for unit in get_args(CostUnit) if all(amounts(bill, unit).sum() > 0 for bill in bills)), None)


def amounts(bill: Bill, unit: str) -> Floats:
    row: Floats = bill[UNITS.index(unit)]
    return row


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
