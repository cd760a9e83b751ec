"""The one module that talks to Dask. Whatever goes wrong with the cluster leaves it as one line."""

import asyncio
import logging
import operator
import pkgutil
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import distributed
import msgspec
from dask.task_spec import Task

from swarmbench.errors import StoppedError
from swarmbench.members.calls.loop import cancel_other_tasks
from swarmbench.members.cluster.messages import Delivery, Order
from swarmbench.members.redaction import describe
from swarmbench.version import __version__

PATIENCE_SECONDS = 30.0  # for the scheduler to answer, and for a cluster with no workers to gain one
_PARTING_SECONDS = 3.0
_WORKER = "swarmbench.members.cluster.worker"
_DASK_LOGS = ("distributed", "distributed.client", "tornado.application")


class Connection:
    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Any = None
        self._log_levels = {log: log.level for log in map(logging.getLogger, _DASK_LOGS)}
        self.run = secrets.token_hex(16)

    async def workers(self) -> list[str]:
        """The workers' addresses, once there is one."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (workers := await self._workers_now()):
            if time.monotonic() > deadline:
                raise StoppedError(
                    f"the cluster at {self._address} has had no workers for {PATIENCE_SECONDS:g} seconds; "
                    "start some, or leave out --scheduler"
                )
            await asyncio.sleep(0.2)
        return workers

    async def send(self, order: Order, worker: str) -> Delivery:
        """Waits for that worker alone, even if it has died. Cancelling this withdraws the order."""
        with self._explaining_failures(str(order.chunk.spec.id)):
            # Named, not pickled, so that the scheduler never imports swarmbench.
            serve = Task(None, pkgutil.resolve_name, f"{_WORKER}:serve")
            future = self._client.submit(
                operator.call,
                serve,
                __version__,
                msgspec.msgpack.encode(order),
                key=f"swarmbench-{secrets.token_hex(16)}",
                workers=[worker],
            )
            try:
                return msgspec.msgpack.decode(await future, type=Delivery)
            finally:
                future.release()

    async def close(self) -> None:
        """Must be the last use of its event loop."""
        if self._client is None:
            return
        # The cluster may be what failed, and the run's own ending is the one to report.
        with suppress(Exception):
            await asyncio.wait_for(self._dismiss_workers(), _PARTING_SECONDS)
        with suppress(Exception):
            await asyncio.wait_for(self._client.close(), _PARTING_SECONDS)
        await cancel_other_tasks()  # Dask may still be trying to reconnect, and would log being stopped
        for log, level in self._log_levels.items():
            log.setLevel(level)

    async def _dismiss_workers(self) -> None:
        """Dask drops a chunk that is waiting, but cannot stop one that has started."""
        from swarmbench.members.cluster.worker import dismiss

        if self._client.status == "running":
            await self._client.run(dismiss, self.run, on_error="ignore")

    async def _workers_now(self) -> list[str]:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                if self._client is None:
                    await self._connect()
                return list(await self._client.nthreads())
        except Exception as error:  # Dask's failures share no base class
            cause = "no answer" if isinstance(error, TimeoutError) else describe(error.__cause__ or error)
            raise self._unreachable(cause) from None

    async def _connect(self) -> None:
        for log in self._log_levels:
            log.setLevel(logging.CRITICAL + 1)  # it would print a traceback for each failure that is explained here
        self._client = distributed.Client(  # type: ignore[no-untyped-call]
            self._address, asynchronous=True, set_as_default=False, direct_to_workers=False, timeout=PATIENCE_SECONDS
        )
        await self._client

    def _unreachable(self, cause: str) -> StoppedError:
        return StoppedError(
            f"the scheduler at {self._address} cannot be reached ({cause}); "
            "check that it is running there, or leave out --scheduler"
        )

    @contextmanager
    def _explaining_failures(self, member: str) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker:  # it came back at the same address each time
            raise workers_kept_dying(member) from None
        except ImportError as error:
            raise StoppedError(
                f"a worker cannot import swarmbench ({describe(error)}); install version {__version__} on every worker"
            ) from None
        except Exception as error:
            if self._client.status != "running":
                raise self._unreachable("the connection was lost") from None
            raise StoppedError(f"the cluster failed to run `{member}` ({describe(error)}); see its logs") from None


def workers_kept_dying(member: str) -> StoppedError:
    return StoppedError(
        f"workers kept dying while they ran `{member}`; see their logs, and check that they have enough memory"
    )
