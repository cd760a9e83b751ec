"""Templates with {named} places. Other braces, and braces in the values, are left as they are."""

import re
from functools import lru_cache


def fill(template: str, **values: str) -> str:
    pieces = _pieces(template, *values).copy()
    pieces[1::2] = map(values.__getitem__, pieces[1::2])
    return "".join(pieces)


@lru_cache(maxsize=64)
def _pieces(template: str, *names: str) -> list[str]:
    """Text and the names of places, in turn."""
    return re.split(rf"\{{({'|'.join(names)})\}}", template) if names else [template]


def most_length(template: str, **lengths: int) -> int:
    """A bound on what `fill` makes of values with these lengths."""
    return len(template) + sum(template.count(f"{{{name}}}") * length for name, length in lengths.items())


def require_places(template: str, *names: str) -> None:
    for name in names:
        if f"{{{name}}}" not in template:
            raise ValueError(f"the template has no place for the {name}; put {{{name}}} in it")
