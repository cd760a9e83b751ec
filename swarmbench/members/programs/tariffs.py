"""The price of a relayed call, which is not the member's own for an embedding or for another service tier."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from swarmbench.calls import Completion
from swarmbench.members.callees import Callee
from swarmbench.members.hosted.prices import embedding_price, service_in, service_price
from swarmbench.members.programs.requests import Incoming
from swarmbench.plan.price import Price
from swarmbench.play.costs import dollars_of


class Tariff(NamedTuple):
    price: Price | None  # None is unknown
    other_than_own: str | None = None  # the embedding model or the service, in place of the member's own


class Tariffs:
    def __init__(self) -> None:
        self._looked_up: dict[tuple[str, bool, str], Tariff] = {}

    def of(self, callee: Callee, incoming: Incoming, document: Any = None) -> Tariff:
        """With the response's document, the service that was given, which may not be the one that was asked for."""
        member, is_embedding = callee.member, incoming.target.work == "embedding"
        assert callee.endpoint
        service = service_in(incoming.fields, document, incoming.api.usage(document))
        if not is_embedding and (member.is_free or service == service_in(member.extra)):
            return Tariff(member.price)
        name = incoming.model or "" if is_embedding else ", ".join(f"{key}: {service[key]}" for key in service)
        if (key := (member.id, is_embedding, name)) not in self._looked_up:
            if is_embedding:
                price = embedding_price(member, callee.endpoint, name)
            else:
                price = service_price(member, callee.endpoint, service)
            self._looked_up[key] = Tariff(price, name or "service_tier: default")
        return self._looked_up[key]

    def to_reserve(self, callee: Callee, incoming: Incoming) -> list[Price] | None:
        """The prices at which a request may be billed. None if the dearest is unknown."""
        tariff, own = self.of(callee, incoming), callee.member.price
        if incoming.target.work == "embedding":
            return [tariff.price] if tariff.price else None
        is_cheaper = tariff.other_than_own == "service_tier: flex" and not service_in(callee.member.extra)
        return list(filter(None, (tariff.price, own))) if tariff.price or is_cheaper else None

    def seller(self, incoming: Incoming, callees: Sequence[Callee]) -> Callee:
        """For an embedding: the first member whose provider lists the model, else a free server, else the first."""

        def rank(callee: Callee) -> int:
            price = self.of(callee, incoming).price
            return 2 if price is None else int(price.is_free)

        return min(callees, key=rank)

    def dollars(
        self, callee: Callee, incoming: Incoming, document: Any, call: Completion
    ) -> float | Literal["unknown"] | None:
        """None where the member's own price applies."""
        tariff = self.of(callee, incoming, document)
        if tariff.other_than_own is None:
            return None
        dollars = dollars_of(replace(callee.member, price=tariff.price), call)
        return "unknown" if dollars is None else dollars
