"""Passing one of a program's requests to a member: under the spending cap, and never paying for it twice."""

import math
import time
from collections.abc import Mapping
from typing import NamedTuple

from swarmbench.errors import InputError
from swarmbench.measure.costs import cost_of, tokens_of
from swarmbench.members.calls.ledger import Ledger, Payment
from swarmbench.members.external import responses
from swarmbench.members.external.requests import Outgoing
from swarmbench.members.hosted.client import Exchange, HostedModel
from swarmbench.members.journal import Receipt
from swarmbench.plan.member import Member

_NOTICEABLE_SECONDS = 1


class Delivery(NamedTuple):
    receipt: Receipt
    dollars: float = 0.0  # newly spent
    delay: float = 0.0  # seconds lost to queues and failed tries, for which the program is not to blame
    held_up: bool = False


class Relay:
    """A stream is passed on only once it is whole, so that one that breaks off can be tried again."""

    def __init__(self, hosted: Mapping[str, HostedModel], ledger: Ledger) -> None:
        self._hosted, self._ledger = hosted, ledger
        self._longest_conversation = 0  # in tokens; it bounds what a request can inherit from an earlier response

    async def send(self, member: Member, request: Outgoing, key: bytes) -> Delivery:
        if request.unbounded_by and self._ledger.cap.limit < math.inf and not member.is_free:
            raise InputError(f"sent a request with `{request.unbounded_by}`, whose cost has no bound; drop --max-spend")
        most_input = request.most_input_tokens + request.continues * self._longest_conversation
        if receipt := self._ledger.journal.receipt(key):
            delivery = Delivery(receipt)
        else:
            worst = member.price.at_most(most_input, request.most_output_tokens) if member.price else 0.0
            delivery = await self._buy(member, request, key, worst)
        tokens = tokens_of(delivery.receipt.call) or most_input + request.most_output_tokens
        self._longest_conversation = max(self._longest_conversation, tokens)
        return delivery

    async def _buy(self, member: Member, request: Outgoing, key: bytes, worst: float) -> Delivery:
        model, began = self._hosted[member.id], time.monotonic()
        async with Payment(self._ledger, worst) as payment:
            exchange = await model.exchange(
                request.path, request.body, request.output_cap, responses.as_chat_completion, payment.write_off
            )
            receipt = _receipt(member, model, request, exchange)
            cost = cost_of(member, receipt.call)
            dollars = worst if cost is None else cost
            self._ledger.cap.spent += dollars
            self._ledger.journal.add_receipt(key, receipt, dollars)
        delay = time.monotonic() - began - exchange.seconds
        return Delivery(receipt, dollars, delay, held_up=exchange.failures > 0 or delay > _NOTICEABLE_SECONDS)


def _receipt(member: Member, model: HostedModel, request: Outgoing, exchange: Exchange) -> Receipt:
    response, redact = exchange.response, model.redactor.evidence
    body = responses.without_usage_chunk(response.body) if request.hides_usage else response.body
    return Receipt(
        call=responses.record(member.id, exchange.reply, exchange.document, redact),
        status=response.status,
        content_type=redact(response.headers.get("Content-Type", "application/json")),
        body=redact(body.decode(errors="replace")).encode(),
    )
