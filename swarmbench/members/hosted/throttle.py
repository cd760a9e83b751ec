"""How many calls one endpoint has on the wire.

A stray rate limit delays only the call that met it. When most of the latest calls meet one, the limit is
real: the whole endpoint heeds the wait hint, and fewer calls go out until successes win the places back.
A server that has no room for its calls together gets fewer for the rest of the run.
"""

import asyncio
from collections import deque
from contextlib import suppress

_WINDOW = 16


class Slot:
    """One request's place on the wire."""

    limited = False
    era = 0  # how many times the endpoint had been found crowded before it was sent


class Throttle:
    def __init__(self, concurrency: int) -> None:
        self.limit = float(concurrency)
        self._concurrency = concurrency
        self._on_wire = self._era = 0
        self._queue: deque[asyncio.Future[None]] = deque()
        # In the order sent: refusals come back sooner than answers, so by arrival they would seem to cluster.
        self._latest: deque[Slot] = deque(maxlen=_WINDOW)
        self._hold: asyncio.TimerHandle | None = None
        self._stopped = asyncio.Event()

    async def enter(self) -> Slot | None:
        """Wait for a place, to be given up with `leave`. None once stopped."""
        while not self._stopped.is_set():
            if self._free_places() > 0:
                self._on_wire += 1
                self._latest.append(slot := Slot())
                slot.era = self._era
                return slot
            await self._wait_in_queue()
        return None

    def leave(self) -> None:
        self._on_wire -= 1
        self._wake(self._free_places())

    def succeeded(self) -> None:
        self.limit = min(self.limit + max(1 / self.limit, 0.1), self._concurrency)

    def rate_limited(self, slot: Slot, hint: float, pause: float) -> None:
        """The endpoint waits out the server's hint, and at least `pause` when it is down to one place."""
        slot.limited = True
        if 2 * sum(each.limited for each in self._latest) > len(self._latest):
            self._hold_for(max(hint, pause) if self.limit < 2 else hint)
            self.limit = max(self.limit / 2, 1)
            self._latest.clear()  # calls sent under the old limit say nothing about the new one

    def crowded(self, slot: Slot) -> bool:
        """Halve the places for good. False if the call had the only one, so that fewer cannot help."""
        if slot.era == self._era:
            if self._concurrency == 1:
                return False
            self._concurrency = max(min(self._on_wire, self._concurrency) // 2, 1)
            self.limit, self._era = min(self.limit, self._concurrency), self._era + 1
        return True

    async def rest(self, seconds: float) -> None:
        """Sleep until the time is up or the run stops."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stopped.wait()

    def stop(self) -> None:
        self._stopped.set()
        self._wake(len(self._queue))

    def _free_places(self) -> int:
        return 0 if self._hold else int(self.limit) - self._on_wire

    async def _wait_in_queue(self) -> None:
        self._queue.append(waiter := asyncio.get_running_loop().create_future())
        try:
            await waiter
        except asyncio.CancelledError:
            self._wake(self._free_places())  # pass on a place that this call was woken for
            raise

    def _wake(self, places: int) -> None:
        while places > 0 and self._queue:
            waiter = self._queue.popleft()
            if not waiter.cancelled():
                waiter.set_result(None)
                places -= 1

    def _hold_for(self, seconds: float) -> None:
        # No call goes out during a hold, so none can begin a second one.
        self._hold = asyncio.get_running_loop().call_later(seconds, self._resume)

    def _resume(self) -> None:
        self._hold = None
        self._wake(self._free_places())
