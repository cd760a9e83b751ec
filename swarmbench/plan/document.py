"""A YAML file read into a schema, with errors that name the line."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from swarmbench.errors import InputError
from swarmbench.plan import yaml_tree

T = TypeVar("T", bound=msgspec.Struct)
Location = Sequence[str | int]

_LONG_QUOTE = re.compile(r"((?<!\S)`[^`]{200})[^`]+`")
_OTHER_FILES = {
    "payload": ("an artefact", "pass it to --reuse"),
    "members": ("a swarm file", "pass it to --swarm"),
    "items": ("a split", "give it as SPLIT"),
}
_PLAIN_WORDS = {
    "`str`": "text",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a mapping",
    "`str | array`": "text or a list",
}


class MisfitError(Exception):
    """Content that fits its schema but makes no sense, and where it lies."""

    def __init__(self, location: Location, problem: str) -> None:
        super().__init__(problem)
        self.location = location


@dataclass(frozen=True)
class Document:
    path: Path
    text: str

    def tree(self, *, mark_bare: bool = False) -> dict[str, Any]:
        try:
            tree = yaml_tree.parse(self.text, mark_bare=mark_bare)
        except yaml_tree.YamlError as error:
            raise InputError(f"{self.path}:{error.line}: {error}") from None
        if not tree:
            raise InputError(f"{self.path}: is empty; write its keys and values in YAML")
        if not isinstance(tree, dict):
            raise self.error([], "is not a YAML mapping; write lines of `key: value`, or `import` a table")
        return tree

    def convert(self, tree: Any, schema: type[T]) -> T:
        for key, (kind, mend) in _OTHER_FILES.items():
            if key in tree and key not in schema.__struct_fields__:
                raise InputError(f"{self.path}: is {kind}, going by its `{key}`; {mend}")
        try:
            return msgspec.convert(tree, schema, strict=False)
        except msgspec.ValidationError as error:
            raise self.error(*_explain(str(error), schema)) from None

    def error(self, location: Location, problem: str) -> InputError:
        return InputError(f"{self.path}:{yaml_tree.line_of(self.text, location)}: {_abridged(problem)}")


def nearest(word: str, known: Sequence[str]) -> str:
    """The mend for a word that is not among those known."""
    close = [other for other in known if sorted(other.casefold()) == sorted(word.casefold())]
    if close := close or difflib.get_close_matches(word, known, n=1):
        return f"did you mean `{close[0]}`?"
    return f"use one of {', '.join(known[:12])}{', ...' if len(known) > 12 else ''}"


def _abridged(problem: str) -> str:
    """A long value is cut short, so that the mend after it is seen."""
    return _LONG_QUOTE.sub(r"\1...`", problem)


def _explain(message: str, schema: type) -> tuple[Location, str]:
    problem, _, where = message.partition(" - at `$")
    location: list[str | int] = [key or int(index) for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", where)]
    name = next((step for step in reversed(location) if isinstance(step, str)), "")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        mend = nearest(unknown[1], _allowed(schema, location))
        return [*location, unknown[1]], f"unknown key `{unknown[1]}` here; {mend}"
    if missing := re.fullmatch(r"Object missing required field `(.*)`", problem):
        options = _allowed(schema, [*location, missing[1]])
        mend = f"add it ({', '.join(options)})" if options else "add it"
        return location, f"`{missing[1]}` is missing; {mend}"
    if invalid := re.fullmatch(r"Invalid (?:enum )?value '(.*)'", problem, re.DOTALL):
        return (
            location,
            f"`{name}` cannot be `{invalid[1]}`; {nearest(invalid[1], _allowed(schema, location))}",
        )
    problem = re.sub(r"`[^`]*`", lambda kind: _PLAIN_WORDS.get(kind[0], kind[0]), problem.replace(" | null", ""))
    return location, f"`{name}`: {problem[0].lower()}{problem[1:]}; correct it"


def _allowed(schema: type, location: Location) -> list[str]:
    """The keys, or the fixed values, that the schema allows at a location."""
    root = msgspec.json.schema(schema)

    def forms(node: dict[str, Any]) -> list[dict[str, Any]]:
        if "$ref" in node:
            return [root["$defs"][node["$ref"].rpartition("/")[2]]]
        return [form for option in node["anyOf"] for form in forms(option)] if "anyOf" in node else [node]

    nodes = forms(root)
    for step in location:
        children = [n.get("items") if isinstance(step, int) else n.get("properties", {}).get(step) for n in nodes]
        nodes = [form for child in children if child for form in forms(child)]
    return list(dict.fromkeys(word for node in nodes for word in node.get("properties") or node.get("enum", ())))
