"""Templates with {named} places. Other braces, and braces in the values, are left as they are."""

import re

_PLACE = re.compile(r"\{(\w+)\}")


def fill(template: str, **values: str) -> str:
    return _PLACE.sub(lambda place: values.get(place[1], place[0]), template)


def require_places(template: str, *names: str) -> None:
    for name in names:
        if f"{{{name}}}" not in template:
            raise ValueError(f"the template has no place for the {name}; put {{{name}}} in it")
