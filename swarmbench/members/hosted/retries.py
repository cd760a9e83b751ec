"""How long to wait after a failure, and when to give up."""

import random
import time
from dataclasses import dataclass

from swarmbench.members.hosted.failures import Failure

_GROWTH = 1.5
_FEWEST_TRIES = 3  # however slowly they fail


@dataclass(frozen=True)
class Waits:
    """In seconds. A member that has never answered is more likely set up wrongly, so it gets less time."""

    first: float = 0.2
    longest: float = 15
    longest_hint: float = 120
    outage: float = 90
    outage_at_start: float = 8
    rate_limit: float = 600
    rate_limit_at_start: float = 90  # a limit for each minute has renewed by then

    def hinted(self, failure: Failure) -> float:
        return min(failure.hint or 0, self.longest_hint)


class Health:
    """What all of one member's calls know about it."""

    def __init__(self, waits: Waits) -> None:
        self.waits = waits
        self.outage_patience = waits.outage_at_start
        self._limit_patience = waits.rate_limit_at_start
        self._limited_since = 0.0
        self._limits_in_a_row = 0

    def succeeded(self) -> None:
        self.outage_patience = self.waits.outage
        self._limit_patience = self.waits.rate_limit
        self._limits_in_a_row = 0

    def endures_rate_limit(self) -> bool:
        """A rate limit is ridden out for as long as some of the member's calls get through."""
        now = time.monotonic()
        if not self._limits_in_a_row:
            self._limited_since = now
        self._limits_in_a_row += 1
        return self._limits_in_a_row < _FEWEST_TRIES or now - self._limited_since < self._limit_patience


class Retries:
    """The failures of one call."""

    def __init__(self, health: Health) -> None:
        self.failures = 0
        self._health = health
        self._backoff = health.waits.first
        self._lost_to_outages = 0.0

    def next_wait(self, failure: Failure, took: float) -> float | None:
        """Seconds until the next try, or None to give up."""
        self.failures += 1
        if failure.kind == "fatal":
            return None
        waits = self._health.waits
        wait = max(self._backoff * random.uniform(0.5, 1), waits.hinted(failure))
        self._backoff = min(self._backoff * _GROWTH, waits.longest)
        if failure.kind == "rate_limit":
            return wait if self._health.endures_rate_limit() else None
        patience = self._health.outage_patience
        self._lost_to_outages += wait
        if failure.kind == "timeout":  # slow, and perhaps billed, so it is tried only a few times
            self._lost_to_outages += min(took, patience / _FEWEST_TRIES)
        return wait if self._lost_to_outages <= patience else None
