"""Running requests as Dask tasks. Whatever goes wrong with the cluster leaves here as one line."""

import asyncio
import logging
import operator
import pkgutil
import secrets
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from typing import Any

import distributed
import msgspec
from dask.task_spec import Task
from msgspec.structs import replace

from swarmbench.errors import StoppedError
from swarmbench.members.cluster.worker import BatchResult, Request, end
from swarmbench.members.loop import cancel_other_tasks
from swarmbench.members.redaction import describe
from swarmbench.version import __version__

PATIENCE_SECONDS = 30.0  # for the scheduler to answer, and for a cluster with no workers to gain one
_SECONDS_BETWEEN_CHECKS = 0.5
_SECONDS_FOR_OTHER_LOSSES = 0.2
_PARTING_SECONDS = 3.0
_WORKER = "swarmbench.members.cluster.worker"
_DASK_LOGS = ("distributed", "distributed.client", "tornado.application")


class Connection:
    def __init__(self, address: str) -> None:
        self.workers = 1  # as last counted, and at least one, so that work waits at the scheduler for the first
        self._address = address
        self._client: Any = None
        self._run = f"swarmbench-{secrets.token_hex(16)}"
        self._log_levels = {log: log.level for log in map(logging.getLogger, _DASK_LOGS)}
        self._numbers = count()
        self._under_way: dict[int, Callable[[BatchResult], None]] = {}
        self._suspects: set[str] = set()  # the members whose batches Dask gave up on

    async def open(self) -> None:
        for log in self._log_levels:
            log.setLevel(logging.CRITICAL + 1)  # it would print a traceback for each failure that is explained here
        await self.count_workers()
        self._client.subscribe_topic(self._run, self._hear)  # where workers send an overdue batch's replies
        self._outage = asyncio.create_task(self._wait_for_outage())

    async def compute(
        self, request: Request, hear_early: Callable[[BatchResult], None] = lambda _: None
    ) -> BatchResult:
        """Dask chooses the worker, and another if that one dies. Earlier requests have priority."""
        number = next(self._numbers)
        self._under_way[number] = hear_early
        result = asyncio.create_task(self._run_task(replace(request, run=self._run, number=number)))
        try:
            await asyncio.wait([result, self._outage], return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise self._outage.result()
            return result.result()
        finally:
            result.cancel()
            del self._under_way[number]

    async def count_workers(self) -> int:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                workers = len(await (await self._connected()).nthreads())
        except Exception as error:  # Dask's failures share no base class
            cause = "no answer" if isinstance(error, TimeoutError) else describe(error.__cause__ or error)
            raise self._unreachable(cause) from None
        self.workers = max(workers, 1)
        return workers

    async def close(self) -> None:
        """Must be the last use of its event loop."""
        # The cluster may be what failed, and the run's own ending is the one to report.
        with suppress(Exception):
            if self._client.status == "running":
                await asyncio.wait_for(self._end_run(self._run), _PARTING_SECONDS)
        with suppress(Exception):
            await asyncio.wait_for(self._client.close(), _PARTING_SECONDS)
        await cancel_other_tasks()  # Dask may still be trying to reconnect, and would log being stopped
        for log, level in self._log_levels.items():
            log.setLevel(level)

    async def _end_run(self, run: str) -> None:
        await self._client.run(end, run, on_error="ignore")
        # Dask keeps a topic's messages for ever, and has no public way to drop them.
        await self._client.run_on_scheduler(lambda dask_scheduler: dask_scheduler._broker.truncate(run))

    async def _connected(self) -> Any:
        if self._client is None:
            self._client = distributed.Client(  # type: ignore[no-untyped-call]
                self._address,
                asynchronous=True,
                set_as_default=False,
                direct_to_workers=False,
                timeout=PATIENCE_SECONDS,
            )
            await self._client
        return self._client

    async def _run_task(self, request: Request) -> BatchResult:
        member, future = str(request.batch.spec.id), None
        try:
            future = self._client.submit(
                operator.call,
                Task(None, pkgutil.resolve_name, f"{_WORKER}:serve"),  # named, so the scheduler never imports it
                __version__,
                msgspec.msgpack.encode(request),
                key=f"swarmbench-{secrets.token_hex(16)}",
                priority=-request.number,
            )
            return msgspec.msgpack.decode(await future, type=BatchResult)
        except distributed.KilledWorker:
            self._suspects.add(member)
            await asyncio.sleep(_SECONDS_FOR_OTHER_LOSSES)  # Dask blames every batch that those workers had
            raise workers_kept_dying(self._suspects) from None
        except ImportError as error:
            raise StoppedError(
                f"a worker cannot import swarmbench ({describe(error)}); install version {__version__} on every worker"
            ) from None
        except Exception as error:
            if self._client.status != "running":
                raise self._unreachable("the connection was lost") from None
            raise StoppedError(f"the cluster failed to run `{member}` ({describe(error)}); see its logs") from None
        finally:
            if future is not None:
                future.release()

    def _hear(self, event: tuple[float, bytes]) -> None:
        number, response = msgspec.msgpack.decode(event[1], type=tuple[int, BatchResult])
        if hear_early := self._under_way.get(number):
            hear_early(response)

    async def _wait_for_outage(self) -> StoppedError:
        """Dask itself would wait for ever for a silent scheduler, or for a worker."""
        last_well = time.monotonic()
        while time.monotonic() - last_well < PATIENCE_SECONDS:
            await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
            try:
                if not self._under_way or await self.count_workers():
                    last_well = time.monotonic()
            except StoppedError as error:
                return error
        return StoppedError(
            f"the cluster at {self._address} has had no workers for {PATIENCE_SECONDS:g} seconds; "
            "start some, or leave out --scheduler"
        )

    def _unreachable(self, cause: str) -> StoppedError:
        return StoppedError(
            f"the scheduler at {self._address} cannot be reached ({cause}); "
            "check that it is running there, or leave out --scheduler"
        )


def workers_kept_dying(members: Iterable[str]) -> StoppedError:
    names = " and ".join(f"`{member}`" for member in sorted(members))
    return StoppedError(
        f"workers kept dying while they ran {names}; see their logs, and check that they have enough memory"
    )
