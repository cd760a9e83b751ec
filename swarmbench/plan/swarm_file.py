"""A swarm file: who takes part, how they decide, and which faults they face."""

import re
from pathlib import Path
from typing import Any

from swarmbench import files
from swarmbench.plan.document import Document
from swarmbench.plan.member import MemberSpec
from swarmbench.plan.yaml_tree import Bare
from swarmbench.protocols import AnyProtocol, own
from swarmbench.protocols.budget import Budget, Gate
from swarmbench.protocols.faults import FaultSpec
from swarmbench.protocols.outsiders import Command
from swarmbench.schema import Fraction, Name, PositiveCount, SparseRecord, as_stored

# Under each of these keys, plain text is short for a mapping with that one field.
SHORT_FORMS = {"protocol": "name", "gate": "member", "members": "model", "faults": "kind", "grader": "model"}

_LISTS = ("members", "faults")
_NULLS = ("", "~", "null", "Null", "NULL")
_JSON_NUMBER = re.compile(r"-?(0|[1-9]\d{0,19})(\.\d+)?([eE][-+]?\d\d?)?", re.ASCII)


class SwarmFile(SparseRecord, frozen=True):
    name: Name | None = None
    members: list[MemberSpec] | None = None
    only: list[Name] | None = None
    baselines: list[Name] | None = None
    chosen_on: str | None = None  # a split's digest; a run on that split is exploratory
    prompt: str | None = None
    protocol: AnyProtocol | None = None
    faults: list[FaultSpec] | None = None
    budget: Budget | None = None
    gate: Gate | None = None
    control: bool | None = None
    repeats: PositiveCount | None = None
    stop_early: bool | None = None
    margin: Fraction | None = None
    checker: Command | None = None
    grader: MemberSpec | None = None
    folder: Name | None = None  # the programs', from this file's; by default the same


def load_swarm(path: Path) -> tuple[SwarmFile, Document]:
    document = Document(path, files.read_text(path))
    tree = without_nulls(document.tree(mark_bare=True))
    for key in SHORT_FORMS.keys() & tree.keys():
        value, field = tree[key], SHORT_FORMS[key]
        if key not in _LISTS:
            tree[key] = in_full(value, field)
        elif isinstance(value, list):
            tree[key] = [in_full(entry, field) for entry in value]
    if isinstance(protocol := tree.get("protocol"), dict) and str(protocol.get("name")).startswith(own.PREFIX):
        tree["protocol"] = _own_protocol(protocol["name"], document.tree(mark_bare=True)["protocol"])
    return document.convert(tree, SwarmFile), document


def _own_protocol(name: str, written: Any) -> dict[str, Any]:
    """Any key that is not ours is an argument of the user's function."""
    settings = _as_json(written) if isinstance(written, dict) else {}
    ours = {key: settings.pop(key) for key in ("name", "max_rounds") if key in settings}
    return ours | {"name": "python", "function": name.removeprefix(own.PREFIX), "settings": settings}


def in_full(entry: Any, field: str) -> Any:
    return {field: entry} if isinstance(entry, str) else entry


def without_nulls(node: Any) -> Any:
    """The tree as plain text, where `key:` and `key: null` mean that the key is not set."""
    if isinstance(node, list):
        return [without_nulls(element) for element in node]
    if isinstance(node, dict):
        return {
            key: _as_json(value) if key == "extra" else without_nulls(value)
            for key, value in node.items()
            if not (isinstance(value, Bare) and value in _NULLS)
        }
    return str(node)


def _as_json(node: Any) -> Any:
    """A provider's extras have no schema of ours, so their bare scalars take JSON's types."""
    if isinstance(node, list):
        return [_as_json(element) for element in node]
    if isinstance(node, dict):
        return {key: _as_json(value) for key, value in node.items()}
    if isinstance(node, Bare):
        if node in _NULLS:
            return None
        if node.lower() in ("true", "false"):
            return node.lower() == "true"
        if _JSON_NUMBER.fullmatch(node):
            return as_stored(node)
    return str(node)
