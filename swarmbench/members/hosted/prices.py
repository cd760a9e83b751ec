"""Today's list prices, from genai-prices."""

from datetime import UTC, datetime
from typing import Any

from swarmbench.members.hosted.documents import dig
from swarmbench.members.hosted.endpoints import KINDS, Endpoint
from swarmbench.plan.member import Settings
from swarmbench.plan.price import Price, Tier
from swarmbench.plan.providers import PROVIDERS

_OPEN_WEIGHTS = ("gpt-oss", "gemma")
_RATES = ("input", "output", "cache_read", "cache_write")
_SERVICE_SETTINGS = {"service_tier": "service_tier", "serviceTier": "service_tier", "speed": "speed"}
_STANDARD_SERVICES = ("none", "auto", "default", "standard", "standard_only", "on_demand", "unspecified")


def list_price(member: Settings, endpoint: Endpoint) -> Price | None:
    """None is unknown, never free."""
    return _price(member, endpoint, service_in(member.extra), {"input", "output"})


def service_price(member: Settings, endpoint: Endpoint, service: dict[str, str]) -> Price | None:
    """For another service than the member's own. The list says nothing of a price that the user has set apart."""
    if member.price != list_price(member, endpoint):
        return None
    return _price(member, endpoint, service, {"input", "output"})


def embedding_price(member: Settings, endpoint: Endpoint, model: str) -> Price | None:
    """Of an embedding model at the member's address."""
    return _price(Settings(model=f"{member.kind}/{model.removeprefix('models/')}"), endpoint, {}, {"input"})


def service_in(*sources: Any) -> dict[str, str]:
    """The tier or speed that a request asks for or a response reports, unless it is standard. Later sources win."""
    named = {
        name: str(value).lower()
        for source in sources
        for setting, name in _SERVICE_SETTINGS.items()
        if (value := dig(source, setting)) is not None
    }
    return {name: value for name, value in named.items() if value not in _STANDARD_SERVICES}


def _price(member: Settings, endpoint: Endpoint, service: dict[str, str], needed: set[str]) -> Price | None:
    if member.kind == "ollama":  # which passes the calls for a `cloud` model on to a paid service
        return Price(input=0, output=0) if endpoint.is_loopback and not member.model_name.endswith("cloud") else None
    if not (seller := _seller(member, endpoint)):
        return None
    rates = _listed(member.model_name, seller, {})
    if service:
        standard, rates = rates, _listed(member.model_name, seller, service)
        if rates == standard:  # the list does not know this service
            return None
    if not needed <= rates.keys():
        return None
    rates = {"output": 0} | rates
    starts = sorted({tier.start for rate in rates.values() for tier in getattr(rate, "tiers", ())})
    tiers = [Tier(above=start, **_rates_from(rates, start)) for start in starts]
    return Price(tiers=tiers or None, **_rates_from(rates, -1))


def _seller(member: Settings, endpoint: Endpoint) -> str | None:
    """Whoever runs the host sets the price, whatever dialect the member speaks to it."""
    from genai_prices.data_snapshot import get_snapshot

    if endpoint.operator:
        return PROVIDERS[endpoint.operator].priced_as
    try:
        return get_snapshot().find_provider(None, None, endpoint.public_url).id
    except LookupError:
        # Elsewhere, a closed model can only be a relay to its maker, but an open one may cost anything.
        is_open = member.kind in KINDS and member.model_name.lower().startswith(_OPEN_WEIGHTS)
        return None if is_open else PROVIDERS[member.kind].priced_as


def _listed(model: str, seller: str, service: dict[str, Any]) -> dict[str, Any]:
    """Where rates follow the hour, as DeepSeek's do, the day's dearest: a run may last into it."""
    import genai_prices

    def at(hour: int) -> dict[str, Any]:
        when = datetime.now(UTC).replace(hour=hour, minute=30)
        listed = genai_prices.calc_price(
            genai_prices.Usage(), model, provider_id=seller, genai_request_timestamp=when, price_context=service
        ).model_price
        return {name: rate for name in _RATES if (rate := getattr(listed, f"{name}_mtok", None)) is not None}

    try:
        return max(map(at, range(24)), key=lambda rates: sum(_rates_from(rates, -1).values()))
    except LookupError:
        return {}


def _rates_from(rates: dict[str, Any], tokens: int) -> dict[str, float]:
    def rate_at(rate: Any) -> float:
        reached = [tier.price for tier in getattr(rate, "tiers", ()) if tier.start <= tokens]
        return float(reached[-1] if reached else getattr(rate, "base", rate))

    return {name: rate_at(rate) for name, rate in rates.items()}
