"""The cap on a whole run's spending."""

import asyncio
import math

from swarmbench.errors import StoppedError
from swarmbench.measure.figures import dollars


class SpendingCap:
    """Holds each call's worst case until it is settled, so that calls in parallel cannot overshoot."""

    def __init__(self, limit: float | None) -> None:
        self.limit = math.inf if limit is None else limit
        self.spent = 0.0
        self._held = 0.0
        self._holders = 0
        self._released = asyncio.Event()

    async def hold(self, worst: float) -> None:
        while self.spent + self._held + worst > self.limit:
            if not self._holders:
                raise StoppedError(
                    f"{dollars(self.spent)} is spent and the next call could cost {dollars(worst)}, which would "
                    f"pass --max-spend {self.limit:g}; raise the cap, which counts all of this run's attempts"
                )
            self._released.clear()
            await self._released.wait()
        self._held += worst
        self._holders += 1

    def release(self, worst: float) -> None:
        self._held -= worst
        self._holders -= 1
        self._released.set()
