"""The draws that generators make, built on a raw stream so that no Python or NumPy release changes them."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from swarmbench import draws

T = TypeVar("T")


class SeededRandom:
    def __init__(self, label: str, seed: int) -> None:
        self._stream = draws.stream(label, seed)

    def between(self, low: int, high: int) -> int:
        """A whole number, with both ends included."""
        if high < low:
            raise ValueError(f"no number lies between {low} and {high}")
        return low + (int(self._stream.random_raw()) * (high - low + 1) >> 64)

    def flip(self) -> bool:
        return self.between(0, 1) == 1

    def pick(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def sample(self, options: Iterable[T], count: int) -> list[T]:
        left = list(options)
        return [left.pop(self.between(0, len(left) - 1)) for _ in range(count)]

    def shuffled(self, options: Sequence[T]) -> list[T]:
        return self.sample(options, len(options))
