"""An event loop for code that has none of its own."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class LoopThread:
    """The loop has a thread of its own, so that it works the same inside a notebook's loop."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, T], waiting: "WaitingThread | None" = None) -> T:
        result = asyncio.run_coroutine_threadsafe(work, self._loop)
        if waiting:
            waiting.serve_until(result)
        return result.result()

    def cancel_all(self) -> None:
        self.run(cancel_other_tasks())

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


class WaitingThread:
    """The thread that waits for the loop. Long computations are sent to it, since Ctrl-C interrupts no other."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()

    async def compute(self, job: Callable[[], T]) -> T:
        result: Future[T] = Future()
        self._jobs.put((job, result))
        return await asyncio.wrap_future(result)

    def serve_until(self, finished: Future[Any]) -> None:
        finished.add_done_callback(lambda _: self._jobs.put(None))
        for job, result in iter(self._jobs.get, None):
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(job())
                except Exception as error:
                    result.set_exception(error)


async def cancel_other_tasks() -> None:
    unfinished = asyncio.all_tasks() - {asyncio.current_task()}
    for task in unfinished:
        task.cancel()
    await asyncio.gather(*unfinished, return_exceptions=True)
