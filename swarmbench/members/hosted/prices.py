"""Today's list prices, from genai-prices."""

from typing import Any

from swarmbench.members.hosted.endpoints import Endpoint
from swarmbench.plan.member import Settings
from swarmbench.plan.price import Price, Tier

_PROVIDERS = {"openai": "openai", "anthropic": "anthropic", "gemini": "google"}
_OPEN_WEIGHTS = ("gpt-oss", "gemma")
_RATES = ("input", "output", "cache_read", "cache_write")


def list_price(member: Settings, endpoint: Endpoint) -> Price | None:
    """None is unknown, never free."""
    import genai_prices

    # Elsewhere, a closed model can only be a relay to its maker, but an open one may cost anything.
    if not endpoint.official and member.model_name.lower().startswith(_OPEN_WEIGHTS):
        return None
    provider = "openrouter" if endpoint.host == "openrouter.ai" else _PROVIDERS[member.kind]
    try:
        listed = genai_prices.calc_price(genai_prices.Usage(), member.model_name, provider_id=provider).model_price
    except LookupError:
        return None
    rates = {name: rate for name in _RATES if (rate := getattr(listed, f"{name}_mtok", None)) is not None}
    if not {"input", "output"} <= rates.keys():
        return None
    starts = sorted({tier.start for rate in rates.values() for tier in getattr(rate, "tiers", ())})
    tiers = [Tier(above=start, **_rates_from(rates, start)) for start in starts]
    return Price(tiers=tiers or None, **_rates_from(rates, -1))


def _rates_from(rates: dict[str, Any], tokens: int) -> dict[str, float]:
    def rate_at(rate: Any) -> float:
        reached = [tier.price for tier in getattr(rate, "tiers", ()) if tier.start <= tokens]
        return float(reached[-1] if reached else getattr(rate, "base", rate))

    return {name: rate_at(rate) for name, rate in rates.items()}
