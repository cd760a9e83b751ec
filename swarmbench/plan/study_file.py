"""A study file: which swarms meet which splits."""

from pathlib import Path
from typing import Annotated, Any

import msgspec

from swarmbench import files
from swarmbench.plan.document import Document
from swarmbench.plan.member import MemberSpec
from swarmbench.plan.swarm_file import in_full, without_nulls
from swarmbench.protocols.outsiders import Command
from swarmbench.schema import Count, Name, PositiveCount, SparseRecord

_NOT_EMPTY = msgspec.Meta(min_length=1)


class SplitEntry(SparseRecord, frozen=True):
    split: Name
    answers: list[Name] | None = None
    repeats: PositiveCount | None = None
    checker: Command | None = None
    grader: MemberSpec | None = None


class StudyFile(SparseRecord, frozen=True):
    """Its `repeats`, `checker` and `grader` serve each split that can use them and has none of its own."""

    splits: Annotated[list[SplitEntry], _NOT_EMPTY]
    swarms: Annotated[list[Name], _NOT_EMPTY]
    name: Name | None = None
    seed: Count | None = None
    answers: dict[str, list[Name]] | None = None  # by split, as `splits` spells it
    repeats: PositiveCount | None = None
    checker: Command | None = None
    grader: MemberSpec | None = None


def load_study(path: Path) -> tuple[StudyFile, Document]:
    document = Document(path, files.read_text(path))
    tree = without_nulls(document.tree(mark_bare=True))
    if "study" in tree and "payload" in tree:
        raise document.error([], "is a study's signed index; pass it to `verify` or `report`")
    for key in {"splits", "swarms"} & tree.keys():
        tree[key] = _listed(tree[key])
    entries = tree["splits"] = [in_full(entry, "split") for entry in tree.get("splits", ())]
    for entry in (entry for entry in entries if isinstance(entry, dict) and "answers" in entry):
        entry["answers"] = _listed(entry["answers"])
    for entry in (entry for entry in (tree, *entries) if isinstance(entry, dict) and "grader" in entry):
        entry["grader"] = in_full(entry["grader"], "model")
    if isinstance(answers := tree.get("answers"), dict):
        tree["answers"] = {split: _listed(paths) for split, paths in answers.items()}
    elif answers is not None:
        if len(entries) != 1 or not isinstance(entries[0], dict):
            mend = "under `answers`, write a line `SPLIT: FILE` for each"
            raise document.error(["answers"], f"nothing says which split each file answers; {mend}")
        tree["answers"] = {entries[0].get("split"): _listed(answers)}
    if not entries:
        del tree["splits"]
    return document.convert(tree, StudyFile), document


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
