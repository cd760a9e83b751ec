"""What a model's tokens cost. The arithmetic works alike on one call and on arrays of calls."""

from typing import TypeVar

from swarmbench.arrays import Floats
from swarmbench.schema import Amount, Count, SparseRecord

Tokens = TypeVar("Tokens", float, Floats)


class Rates(SparseRecord, frozen=True, kw_only=True):
    """Dollars for a million tokens. Cached tokens cost the same as other input unless given."""

    input: Amount
    output: Amount
    cache_read: Amount | None = None
    cache_write: Amount | None = None

    def charge(self, tokens_in: Tokens, tokens_out: Tokens, cache_read: Tokens, cache_write: Tokens) -> Tokens:
        read_rate = self.input if self.cache_read is None else self.cache_read
        write_rate = self.input if self.cache_write is None else self.cache_write
        cached = cache_read * (read_rate - self.input) + cache_write * (write_rate - self.input)
        return (tokens_in * self.input + cached + tokens_out * self.output) / 1e6

    def most(self, tokens_in: float, tokens_out: int) -> float:
        dearest_input = max(self.input, self.cache_read or 0, self.cache_write or 0)
        return (tokens_in * dearest_input + tokens_out * self.output) / 1e6


class Tier(Rates, frozen=True, kw_only=True):
    above: Count  # input tokens; a longer call is charged wholly at these rates


class Price(Rates, frozen=True, kw_only=True):
    tiers: list[Tier] | None = None

    @property
    def is_free(self) -> bool:
        return not any(rates.most(1.0, 1) for rates in (self, *(self.tiers or ())))

    def of(self, tokens_in: Tokens, tokens_out: Tokens, cache_read: Tokens, cache_write: Tokens) -> Tokens:
        usage = tokens_in, tokens_out, cache_read, cache_write
        dollars = self.charge(*usage)
        for tier in sorted(self.tiers or (), key=lambda tier: tier.above):
            dollars += (tokens_in > tier.above) * (tier.charge(*usage) - dollars)
        return dollars

    def at_most(self, tokens_in: float, tokens_out: int) -> float:
        reachable = [self, *(tier for tier in self.tiers or () if tokens_in > tier.above)]
        return max(rates.most(tokens_in, tokens_out) for rates in reachable)
