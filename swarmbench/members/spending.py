"""What a run has spent, and the cap on it."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Callable
from typing import Self

from swarmbench.errors import StoppedError
from swarmbench.measure.figures import dollars


class Spending:
    """Holds each call's worst case until it is charged, so that calls in parallel cannot pass the cap."""

    def __init__(self, limit: float | None, spent: float, on_charge: Callable[[float], None]) -> None:
        self.limit = math.inf if limit is None else limit
        self.spent = spent  # by this plan, in all its attempts
        self.by_member: dict[str, float] = defaultdict(float)  # in this attempt
        self._on_charge = on_charge
        self._held = 0.0
        self._holders = 0
        self._released = asyncio.Event()

    def charge(self, member: str, amount: float) -> None:
        if amount:
            self.spent += amount
            self.by_member[member] += amount
            self._on_charge(amount)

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


class Payment:
    """Holds one call's worst case against the cap for as long as the call is under way."""

    def __init__(self, spending: Spending, member: str, worst: float) -> None:
        self._spending, self._member, self._worst = spending, member, worst
        self._is_held = False

    async def __aenter__(self) -> Self:
        await self._spending.hold(self._worst)
        self._is_held = True
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._is_held:
            self._is_held = False
            self._spending.release(self._worst)

    def charge(self, cost: float | None) -> None:
        """An unknown cost is charged as the worst case."""
        self._spending.charge(self._member, self._worst if cost is None else cost)

    async def write_off(self) -> None:
        """After a failed try that may be billed: charge it in full, and hold as much again."""
        self.charge(None)
        await self.__aexit__()
        await self.__aenter__()
