"""YAML as lists, mappings and text, built straight from libyaml's events.

No scalar is given a type here, so `no`, `010`, `1.10` and `1:30` stay as typed until a schema asks.
"""

import gc
import json
import re
from collections.abc import Sequence
from itertools import count
from typing import Any

import yaml
from yaml import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

MAX_DEPTH = 32
MAX_CONTAINERS = 8_000_000
MAX_EXPANSION = 50_000_000  # what aliases may add: characters, and eight more for each node

_IS_JSON = re.compile(r'\ufeff?\s*\{\s*"')
_ESCAPE = re.compile(r"\\\\|(\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})")


class Bare(str):
    """A scalar that was written without quotes."""


class YamlError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


def parse(text: str, *, mark_bare: bool = False) -> Any:
    """The one document in `text`, or None if there is none."""
    collecting = gc.isenabled()
    gc.disable()  # millions of short-lived events would otherwise set it off again and again
    try:
        return _Builder(text, mark_bare).document()
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        if error.problem_mark and error.problem_mark.index < len(text):
            mark = error.problem_mark
        line = mark.line + 1 if mark else 1
        mend = "check the indentation, and quote text that holds : or # or starts with { or ["
        if any(space in written for written in text.split("\n")[line - 1 : line] for space in "\t\xa0"):
            mend = "this line holds a tab or a no-break space; use plain spaces"
        if "Unicode character escape" in str(error.problem):
            mend = "write the character itself, as json.dumps does with ensure_ascii=False"
        raise YamlError(line, f"not valid YAML ({error.problem}); {mend}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise YamlError(line, "holds a control character; remove it") from None
    except UnicodeDecodeError:  # libyaml passes on whatever bytes a tag's %-escapes spell
        line = text.count("\n", 0, max(text.upper().find("%ED"), 0)) + 1
        raise YamlError(line, "a tag holds an invalid %-escape; quote text that starts with !") from None
    finally:
        if collecting:
            gc.enable()


def line_of(text: str, path: Sequence[str | int]) -> int:
    """The line of the node at `path`, or of the nearest one above it that is written out."""
    next_event = _events(text)

    def skip(event: Any) -> None:
        depth = int(isinstance(event, yaml.CollectionStartEvent))
        while depth:
            event = next_event()
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)

    _stream, _document, node = next_event(), next_event(), next_event()
    line: int = node.start_mark.line
    for step in path:
        if not isinstance(node, yaml.CollectionStartEvent):
            break
        in_mapping, position = isinstance(node, MappingStartEvent), 0
        while not isinstance(first := next_event(), yaml.CollectionEndEvent):
            node = next_event() if in_mapping else first
            if step == (getattr(first, "value", None) if in_mapping else position):
                line = first.start_mark.line
                break
            skip(node)
            position += 1
        else:
            break
    return line + 1


def _events(text: str) -> Any:
    if "\\ud" in text and _IS_JSON.match(text):  # JSON escapes an emoji as two halves, which YAML refuses
        text = _ESCAPE.sub(lambda found: ascii(json.loads(f'"{found[0]}"'))[1:-1] if found[1] else found[0], text)
    return yaml.CBaseLoader(text).get_event


class _Builder:
    def __init__(self, text: str, mark_bare: bool) -> None:
        self.next_event = _events(text)
        self.mark_bare = mark_bare
        self.anchors: dict[str, Any] = {}
        self.expansion = 0
        self.containers = count(1)

    def document(self) -> Any:
        self.next_event()
        if isinstance(self.next_event(), yaml.StreamEndEvent):
            return None
        root = self.node(self.next_event(), 0)
        self.next_event()
        if not isinstance(event := self.next_event(), yaml.StreamEndEvent):
            raise _error(event, "a second document starts here; keep one to a file")
        return root

    def node(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is ScalarEvent:
            value = Bare(event.value) if self.mark_bare and not event.style else event.value
        elif kind is AliasEvent:
            return self.alias(event, depth)
        elif depth >= MAX_DEPTH:
            raise _error(event, f"nested more than {MAX_DEPTH} deep; flatten it")
        elif next(self.containers) > MAX_CONTAINERS:
            raise _error(event, f"lists and mappings are over the limit of {MAX_CONTAINERS:,}; use fewer")
        elif kind is SequenceStartEvent:
            value = []
            while type(element := self.next_event()) is not SequenceEndEvent:
                value.append(self.node(element, depth + 1))
        else:
            value = self.mapping(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def mapping(self, depth: int) -> dict[str, Any]:
        written: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while type(key := self.next_event()) is not MappingEndEvent:
            if type(key) is not ScalarEvent:
                raise _error(key, "a key must be plain text; quote text that starts with { or [")
            if key.value in written:
                raise _error(key, f"`{key.value}` is given twice; keep one")
            value = self.node(self.next_event(), depth)
            if key.value != "<<" or key.style:
                written[key.value] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise _error(key, "`<<` merges mappings only; point it at a mapping's anchor")
                merged |= {name: entry for name, entry in source.items() if name not in merged}
        return merged | written if merged else written

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            raise _error(event, f"no anchor &{event.anchor} comes before this; quote text that starts with *")
        level = [self.anchors[event.anchor]]
        while level:
            self.expansion += sum(8 + len(value) for value in level)
            if self.expansion > MAX_EXPANSION or depth > MAX_DEPTH:
                raise _error(event, "aliases make this file too large or too deep; use fewer")
            level = [child for value in level for child in _children(value)]
            depth += 1
        return self.anchors[event.anchor]


def _children(value: Any) -> Sequence[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    return value if isinstance(value, list) else ()


def _error(event: Any, problem: str) -> YamlError:
    return YamlError(event.start_mark.line + 1, problem)
