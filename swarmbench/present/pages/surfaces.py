"""Where a chart is drawn: on a page, which has a style sheet and any width, or in a file, which has neither.

templates/drawing.svg gives every position as a percentage of the plot, and every style by name.
"""

from dataclasses import dataclass

from markupsafe import Markup

INK, QUIET = "#1b1e23", "#555555"
# Blue and orange stay apart under every kind of colour blindness, and are dark and light in greyscale.
BLUE, ORANGE = "#004488", "#e07000"

_COLOURS = {
    "swarm": BLUE,
    "best": ORANGE,
    "control": "#aa3377",
    "other": QUIET,
    "constant": QUIET,
    "overturned": ORANGE,
    "rescued": BLUE,
}
_STYLES = {kind: f'fill="{colour}" stroke="{colour}" stroke-width="1.4"' for kind, colour in _COLOURS.items()} | {
    "grid": 'stroke="#dddddd" stroke-width="0.6"',
    "base": f'stroke="{INK}" stroke-width="0.8"',
    "reference": f'stroke="{INK}" stroke-width="0.8" stroke-dasharray="4 3"',
    "band": 'stroke="none" fill-opacity="0.16"',
    "line": 'fill="none"',
    "dashed line": 'fill="none" stroke-dasharray="5 3"',
    "solid": 'stroke="none"',
    "hollow": 'fill="#ffffff" stroke-width="1.1"',
    "middle": 'text-anchor="middle"',
    "left": 'text-anchor="end"',
    "left label": f'text-anchor="end" font-size="9" stroke="none" fill="{INK}"',
    "beside label": f'font-size="9" stroke="none" fill="{INK}"',
}


class Fluid:
    is_fluid = True

    def x(self, across: float) -> str:
        return f"{across}%"

    def y(self, down: float) -> str:
        return f"{down}%"

    def corner(self, across: float, down: float) -> str:
        """Of a polygon, which cannot take percentages, and so is drawn in a square that is then stretched."""
        return f"{across},{down}"

    def style(self, name: str) -> Markup:
        return Markup('class="{}"').format(name)


@dataclass(frozen=True)
class Fixed:
    left: float
    top: float
    width: float
    height: float

    is_fluid = False

    def x(self, across: float) -> float:
        return round(self.left + self.width * across / 100, 2)

    def y(self, down: float) -> float:
        return round(self.top + self.height * down / 100, 2)

    def corner(self, across: float, down: float) -> str:
        return f"{self.x(across)},{self.y(down)}"

    def style(self, name: str) -> Markup:
        return Markup(_STYLES[name])
