"""Write the JSON Schemas in this folder from the types: `python schemas/generate.py`."""

import json
from pathlib import Path
from typing import Any

import msgspec

from swarmbench.attest import format_1, format_2
from swarmbench.attest.envelope import Envelope
from swarmbench.attest.study import Index
from swarmbench.plan.split import Split
from swarmbench.plan.study_file import StudyFile
from swarmbench.plan.swarm_file import SHORT_FORMS, SwarmFile

Schema = dict[str, Any]

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_NUMERAL = r"^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$"


def schemas() -> dict[str, Schema]:
    made = {"split": _as_yaml(_schema(Split)), "swarm": _as_yaml(_swarm()), "artefact": _artefact()}
    made |= {"study": _as_yaml(_study()), "study-index": _study_index()}
    return {f"{name}.schema.json": {"$schema": _DIALECT, **schema} for name, schema in made.items()}


def _schema(kind: type) -> Schema:
    """With the type's own definition at the top, where it can be added to."""
    _, definitions = msgspec.json.schema_components(
        [kind], schema_hook=lambda _: {"type": "string", "contentEncoding": "base64"}
    )
    return {**definitions.pop(kind.__name__), "$defs": definitions}


def _artefact() -> Schema:
    """The evidence may be in either format. All else is common to both."""
    blocks, envelope, earlier = _schema(format_2.Blocks), _schema(Envelope), _schema(format_1.Format1Evidence)
    merged = {part: blocks[part] | envelope[part] for part in ("properties", "$defs")}
    merged["$defs"] |= earlier.pop("$defs") | {"Format1Evidence": earlier}
    evidence = [blocks["properties"]["evidence"], {"$ref": "#/$defs/Format1Evidence"}]
    merged["properties"]["evidence"] = {"anyOf": evidence}
    return blocks | merged | {"title": "Artefact", "required": blocks["required"] + envelope["required"]}


def _study_index() -> Schema:
    blocks, envelope = _schema(Index), _schema(Envelope)
    merged = {part: blocks[part] | envelope[part] for part in ("properties", "$defs")}
    return blocks | merged | {"title": "Study index", "required": blocks["required"] + envelope["required"]}


def _study() -> Schema:
    """Plain text is short for a list of one file, for a split's entry, and for a grader's model."""
    schema = _schema(StudyFile)
    top, entry, text = schema["properties"], schema["$defs"]["SplitEntry"]["properties"], {"type": "string"}
    paths = {"anyOf": [text, {"type": "array", "items": text}]}
    top["splits"]["items"] = {"anyOf": [top["splits"]["items"], text]}
    top["answers"] = {"anyOf": [paths, {"type": "object", "additionalProperties": paths}, {"type": "null"}]}
    for place, key in ((top, "splits"), (top, "swarms"), (top, "grader"), (entry, "grader"), (entry, "answers")):
        place[key] = {"anyOf": [place[key], text]}
    return schema


def _swarm() -> Schema:
    schema = _schema(SwarmFile)
    definitions = schema["$defs"]

    def allow_short(node: Schema, field: str) -> None:
        for child in [*node.get("anyOf", ()), *filter(None, [node.get("items")])]:
            allow_short(child, field)
        node.pop("discriminator", None)  # OpenAPI's, and true of the long forms only
        if reference := node.pop("$ref", None):
            node["anyOf"] = [{"$ref": reference}, definitions[reference.rpartition("/")[2]]["properties"][field]]

    for key, field in SHORT_FORMS.items():
        allow_short(schema["properties"][key], field)
    for definition in definitions.values():
        for name, setting in definition["properties"].items():
            if name not in definition["required"] and {"type": "null"} not in setting.get("anyOf", ()):
                definition["properties"][name] = {"anyOf": [setting, {"type": "null"}]}  # `key:` leaves it unset
    return schema


def _as_yaml(node: Any) -> Any:
    """The loader takes every scalar as text and gives it the field's type; an editor goes by its looks."""
    if isinstance(node, list):
        return list(map(_as_yaml, node))
    if not isinstance(node, dict):
        return node
    schema = {key: _as_yaml(value) for key, value in node.items()}
    match schema.get("type"):
        case "string":
            return schema | {"type": ["string", "number", "boolean"]}
        case "integer" | "number" as kind:
            return schema | {"type": [kind, "string"], "pattern": _NUMERAL}
    return schema


if __name__ == "__main__":
    for name, schema in schemas().items():
        Path(__file__).with_name(name).write_text(json.dumps(schema, indent=2) + "\n")
