"""How a run is going, on standard error."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from swarmbench.measure.figures import dollars
from swarmbench.members.jobs import Job, Watcher
from swarmbench.present.text import inert

_SECONDS_BETWEEN_LOG_LINES = 30


class TerminalWatcher(Watcher):
    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._spent_in_earlier_steps = 0.0

    def note(self, message: str) -> None:
        self._console.print(Text(inert(message)), soft_wrap=True)

    @contextmanager
    def progress(self, jobs: Sequence[Job]) -> Iterator[None]:
        gauges = list(map(_Gauge, jobs))
        with self._redrawn(gauges) if self._console.is_terminal else self._logged(gauges):
            yield
        self._spent_in_earlier_steps += sum(job.spent for job in jobs)

    def _redrawn(self, gauges: list["_Gauge"]) -> Live:
        def table() -> Table:
            spent = self._spent_in_earlier_steps + sum(gauge.job.spent for gauge in gauges)
            title = f"{gauges[0].job.request.step}" + f", {dollars(spent)} spent in all" * bool(spent)
            grid = Table(title=Text(title), title_justify="left", box=None, show_header=False)
            for gauge in gauges:
                name, *figures = gauge.read()
                bar = ProgressBar(len(gauge.job.replies), gauge.job.done, width=16)
                grid.add_row(Text(name, overflow="ellipsis", no_wrap=True), bar, *figures)
            return grid

        return Live(console=self._console, get_renderable=table, transient=True, redirect_stdout=False)

    @contextmanager
    def _logged(self, gauges: list["_Gauge"]) -> Iterator[None]:
        finished = threading.Event()

        def log() -> None:
            for gauge in gauges:
                self.note(f"{gauge.job.request.step}: {', '.join(filter(None, gauge.read()))}")

        def log_now_and_then() -> None:
            while not finished.wait(_SECONDS_BETWEEN_LOG_LINES):
                log()

        threading.Thread(target=log_now_and_then, daemon=True).start()
        try:
            yield
        finally:
            finished.set()
            log()


class _Gauge:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._done_at_start = job.done
        self._started = time.monotonic()

    def read(self) -> tuple[str, str, str, str]:
        """The member, its calls, its spend and its time left."""
        job, now = self.job, time.monotonic()
        made, to_make = job.done - self._done_at_start, len(job.replies) - job.done
        if not made:
            self._started = now  # it is waiting its turn, which says nothing of its pace
        left = f"{timedelta(seconds=round((now - self._started) / made * to_make))} left" if made and to_make else ""
        spend = dollars(job.spent) if job.member.price or job.spent else ""
        return job.member.id, f"{job.done:,}/{len(job.replies):,}", spend, left
