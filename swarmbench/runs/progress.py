"""How a run is going, for whoever wants to show it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class Gauge:
    label: str
    total: int  # of a member's calls, those that are known so far
    done: int = 0
    found: int = 0  # of those done, the ones that took no call
    dollars: float | None = None
    total_is_final: bool = True


class Watcher:
    """This one shows nothing."""

    def note(self, message: str) -> None:
        pass

    @contextmanager
    def progress(self, gauges: Sequence[Gauge]) -> Iterator[None]:
        """Wraps a run's calls. The gauges change meanwhile, and may be read from another thread."""
        yield
