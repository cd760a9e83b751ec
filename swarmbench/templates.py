"""Templates with {named} places. Other braces, and braces in the values, are left as they are."""

import re


def fill(template: str, **values: str) -> str:
    return re.sub(rf"\{{({'|'.join(values)})\}}", lambda place: values.get(place[1], place[0]), template)


def most_length(template: str, **lengths: int) -> int:
    """A bound on what `fill` makes of values with these lengths."""
    return len(template) + sum(template.count(f"{{{name}}}") * length for name, length in lengths.items())


def require_places(template: str, *names: str) -> None:
    for name in names:
        if f"{{{name}}}" not in template:
            raise ValueError(f"the template has no place for the {name}; put {{{name}}} in it")
