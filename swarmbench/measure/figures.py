"""Numbers as text, the same on every surface. Rounding never makes a number look like zero, or perfect."""

from collections.abc import Callable, Sequence

from swarmbench.measure.estimators import Interval

Style = Callable[[float], str]


def percent(fraction: float) -> str:
    return _fixed(100 * fraction, 1, never=(0, 100)) + "%"


def points(fraction: float) -> str:
    return ("+" if fraction > 0 else "") + bare_points(fraction)


def bare_points(fraction: float) -> str:
    """With no plus sign, for where the words give the direction."""
    return _fixed(100 * fraction, 1)


def plain(number: float) -> str:
    return _fixed(number, 2)


def whole(number: float) -> str:
    return f"{number:,.0f}"


def dollars(amount: float) -> str:
    places = next((places for places in range(2, 12) if abs(amount) >= 10 ** (1 - places)), 2)
    return f"${amount:,.{places}f}"


def duration(seconds: float) -> str:
    if seconds >= 120:
        return f"{seconds / 60:,.1f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
    return f"{_fixed(seconds, 1 if seconds >= 10 else 2)} s"


STYLES: dict[str, Style] = {"share": percent, "difference": points, "number": plain, "dollars": dollars}


def bounds(interval: Interval, style: Style) -> str:
    return f"[{style(interval.low)}, {style(interval.high)}]"


def estimate(interval: Interval, style: Style, unit: str = "") -> str:
    return f"{style(interval.value)}{unit} {bounds(interval, style)}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def joined(parts: Sequence[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _fixed(number: float, places: int, never: tuple[float, ...] = (0,)) -> str:
    while number not in never and round(number, places) in never and places < 12:
        places += 1
    return f"{number:.{places}f}"
