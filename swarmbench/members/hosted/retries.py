"""How long to wait after a failure, when to give up, and when to blame the prompt."""

import random
import time
from dataclasses import dataclass

from swarmbench.members.hosted.failures import Failure

_GROWTH = 1.5
_FEWEST_TRIES = 3  # however slowly they fail
_MOST_ROUNDS = 16  # of an inquiry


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
        self.successes = 0
        self.passing_failures = 0  # those that might have been the prompt's fault, of calls that then succeeded
        self.last_good_start = 0.0  # when the latest try that succeeded was sent

    def succeeded(self, began: float = 0.0) -> None:
        self.successes += 1
        if began > self.last_good_start:
            self.last_good_start = began
        self.outage_patience = self.waits.outage
        self._limit_patience = self.waits.rate_limit
        self._limits_in_a_row = 0

    def is_too_long_a_wait(self, hint: float | None) -> bool:
        return hint is not None and hint > self._limit_patience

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
        self.doubts = 0  # the failures that may be the prompt's fault
        self._health = health
        self._backoff = health.waits.first
        self._lost_to_outages = 0.0

    def next_wait(self, failure: Failure, took: float) -> float | None:
        """Seconds until the next try, or None to give up."""
        self.failures += 1
        self.doubts += failure.may_be_the_prompt
        if failure.kind in ("fatal", "wrong_api") or self._health.is_too_long_a_wait(failure.hint):
            return None
        waits = self._health.waits
        wait = max(self._backoff * random.uniform(0.5, 1), waits.hinted(failure))
        self._backoff = min(self._backoff * _GROWTH, waits.longest)
        if failure.kind == "rate_limit":
            return wait if self._health.endures_rate_limit() else None
        patience = self._health.outage_patience
        self._lost_to_outages += wait
        if failure.kind == "timeout" or failure.may_be_billed:  # so that a slow one is tried only a few times
            self._lost_to_outages += min(took, patience / _FEWEST_TRIES)
        return wait if self._lost_to_outages <= patience else None


class Inquiry:
    """Whether a call's prompt is why it fails. In each round the call fails, and then a later one succeeds.

    A provider that fails at random does that too, so the rounds go on until chance can hardly explain them.
    """

    FIRST_DOUBTS = 3  # most failures pass before so many, and need no inquiry

    def __init__(self, health: Health) -> None:
        self._health = health
        self._before = health.successes, health.passing_failures
        self._rounds = 0

    @property
    def is_over(self) -> bool:
        return self._rounds >= _MOST_ROUNDS

    def begin_round(self) -> float:
        """Seconds to wait in it. They stay few unless other calls are failing too."""
        health, waits = self._health, self._health.waits
        self._rounds += 1
        longest = waits.longest if health.passing_failures > self._before[1] else min(waits.longest, 4 * waits.first)
        return min(waits.first * _GROWTH ** (self._rounds - 1), longest) * random.uniform(0.5, 1)

    def blames_prompt(self, failure: Failure) -> bool:
        """A server that turns a request down has blamed it already, and is believed sooner if it has been steady."""
        health, (successes, failures) = self._health, self._before
        rate = max(
            _failure_rate(health.successes, health.passing_failures),
            _failure_rate(health.successes - successes, health.passing_failures - failures),
        )
        is_credible = failure.kind == "fatal" and not health.passing_failures
        fewest, by_chance = (2, 0.1) if is_credible else (4, 1e-5)
        return self._rounds >= fewest and rate**self._rounds < by_chance


def _failure_rate(successes: int, failures: int) -> float:
    """By Laplace's rule, so that few calls prove little."""
    return (failures + 1) / (failures + successes + 2)
