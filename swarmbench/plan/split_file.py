"""Loading, freezing and writing split files."""

import re
import stat
from pathlib import Path

import msgspec

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.plan import yaml_tree
from swarmbench.plan.document import Document, MisfitError
from swarmbench.plan.register import check_name
from swarmbench.plan.split import Split

_DIGEST_ENTRY = re.compile(r"""(?m)((?:^\ufeff?|[{,])\s*["']?digest["']?[ \t]*:)[ \t]*[^\s,}#]*""")
_FIRST_KEY = re.compile(r"""(?m)^\ufeff?(?:--- *)?(\{\s*)?( *)(?=["']?(?:name|origin|scoring|rubric|items)\b)""")
# JSON may hold these bare, but YAML refuses them or takes them for line ends.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def read_split(path: Path) -> Split:
    """Frozen or not."""
    return _parse(Document(path, files.read_text(path)))


def load_split(path: Path) -> Split:
    """The split in a file, which must be frozen and unchanged since."""
    split = read_split(path)
    if not split.digest:
        raise InputError(f"{path}: is not frozen; run `swarmbench freeze {path}`")
    if split.digest != split.content_digest():
        raise InputError(
            f"{path}: has changed since it was frozen; undo the change, "
            f"or run `swarmbench freeze {path}` to make it a new split"
        )
    return split


def freeze(path: Path) -> Split:
    """Write a split's digest into its file, and leave every other byte as it is."""
    with files.reading(path):
        text, mode = files.read_bytes(path).decode(), stat.S_IMODE(path.stat().st_mode)
    split = _parse(document := Document(path, text))
    frozen = msgspec.structs.replace(split, digest=split.content_digest())
    if frozen == split:
        return split
    try:
        split.check_gold_is_readable()
        split.check_files_shadow_nothing()
    except MisfitError as misfit:
        raise document.error(misfit.location, str(misfit)) from None
    for edited in _with_digest(text, str(frozen.digest), replacing=split.digest is not None):
        if _holds(edited, frozen):
            files.replace(path.resolve(), edited.encode(), mode)
            return frozen
    raise InputError(f"{path}: has no safe place for its digest; add `digest: {frozen.digest}` yourself")


def to_yaml(split: Split) -> str:
    """A split with one item to a line. JSON is YAML, and its quoting leaves nothing to chance."""

    def flow(value: object) -> str:
        return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()

    lines = [f"name: {flow(split.name)}", f"origin: {split.origin}", f"scoring: {split.scoring}"]
    lines += [] if split.rubric is None else [f"rubric: {flow(split.rubric)}"]
    lines += ["items:", *(f"  - {flow(item)}" for item in split.items)]
    lines += [f"digest: {split.content_digest()}", ""]
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", "\n".join(lines))


def _parse(document: Document) -> Split:
    split = document.convert(document.tree(), Split)
    try:
        check_name("split", split.name, ["name"])
        split.gold()
    except MisfitError as misfit:
        raise document.error(misfit.location, str(misfit)) from None
    return split


def _with_digest(text: str, digest: str, *, replacing: bool) -> list[str]:
    """Ways to put the digest in, best first."""
    if replacing:
        entries = reversed(list(_DIGEST_ENTRY.finditer(text)))
        return [f'{text[: entry.end(1)]} "{digest}"{text[entry.end() :]}' for entry in entries][:3]
    newline = "\r\n" if "\r\n" in text else "\n"
    edits = [f"{text}{newline * (not text.endswith(newline))}digest: {digest}{newline}"]
    if first := _FIRST_KEY.search(text):
        entry = f'"digest": "{digest}", ' if "{" in text[: first.end()] else f"digest: {digest}{newline}{first[2]}"
        edits.append(text[: first.end()] + entry + text[first.end() :])
    return edits


def _holds(text: str, split: Split) -> bool:
    try:
        return bool(yaml_tree.parse(text) == msgspec.to_builtins(split))
    except yaml_tree.YamlError:
        return False
