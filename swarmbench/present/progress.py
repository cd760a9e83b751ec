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
from swarmbench.present.text import inert
from swarmbench.runs.progress import Gauge, Watcher

_SECONDS_BETWEEN_LOG_LINES = 30


class TerminalWatcher(Watcher):
    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._paced_from: dict[str, tuple[float, int]] = {}  # by gauge: a time, and how many were done by then

    def note(self, message: str) -> None:
        self._console.print(Text(inert(message)), soft_wrap=True)

    @contextmanager
    def progress(self, gauges: Sequence[Gauge]) -> Iterator[None]:
        with self._redrawn(gauges) if self._console.is_terminal else self._logged(gauges):
            yield

    def _redrawn(self, gauges: Sequence[Gauge]) -> Live:
        def table() -> Table:
            spent = sum(gauge.dollars or 0 for gauge in gauges)
            grid = Table(caption=f"{dollars(spent)} spent" if spent else None, box=None, show_header=False)
            for gauge in (gauge for gauge in gauges if gauge.total):
                label = Text(inert(gauge.label), overflow="ellipsis", no_wrap=True)
                grid.add_row(label, ProgressBar(gauge.total, gauge.done, width=16), *self._figures(gauge))
            return grid

        return Live(console=self._console, get_renderable=table, transient=True, redirect_stdout=False)

    @contextmanager
    def _logged(self, gauges: Sequence[Gauge]) -> Iterator[None]:
        finished = threading.Event()

        def log() -> None:
            for gauge in (gauge for gauge in gauges if gauge.total):
                self.note(f"{gauge.label}: {', '.join(filter(None, self._figures(gauge)))}")

        def log_now_and_then() -> None:
            while not finished.wait(_SECONDS_BETWEEN_LOG_LINES):
                log()

        threading.Thread(target=log_now_and_then, daemon=True).start()
        try:
            yield
        finally:
            finished.set()
            log()

    def _figures(self, gauge: Gauge) -> tuple[str, str, str]:
        """How many are done, what they cost, and the time left."""
        now, made, to_do = time.monotonic(), gauge.done - gauge.found, gauge.total - gauge.done
        if not made or gauge.label not in self._paced_from:  # waiting for its turn says nothing of its pace
            self._paced_from[gauge.label] = now, made
        since, made_by_then = self._paced_from[gauge.label]
        left = ""
        if gauge.total_is_final and to_do and made > made_by_then:
            left = f"{timedelta(seconds=round((now - since) / (made - made_by_then) * to_do))} left"
        return f"{gauge.done:,}/{gauge.total:,}", dollars(gauge.dollars) if gauge.dollars else "", left
