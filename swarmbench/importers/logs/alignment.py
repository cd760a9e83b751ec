"""Logs side by side: a member for each model, and its sample for each question."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from swarmbench.errors import InputError
from swarmbench.importers.headings import listed
from swarmbench.importers.logs.log import Log, Sample

Key = tuple[str, int, int]  # a question's content, which of its copies in the log, and the epoch

_LOCAL_PATH = re.compile(r"(?:^|/)(?:/|~|\.\.?/|[A-Za-z]:/)|\\")


@dataclass
class LoggedMember:
    id: str
    logs: list[Log] = field(default_factory=list)
    samples: dict[Key, Sample] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.logs[0].path} and others" if len(self.logs) > 1 else str(self.logs[0].path)


def align(logs: Sequence[Log]) -> list[LoggedMember]:
    """Gather logs into members, whose samples all have the same keys in the same order."""
    first, *others = members = _gather(logs)
    for member in others:
        _check_same_questions(first, member)
        _check_same_questions(member, first)
        member.samples = {key: member.samples[key] for key in first.samples}
        _check_same_marking(first, member)
    return members


def _gather(logs: Sequence[Log]) -> list[LoggedMember]:
    """A model's logs of different questions are one member. Its logs of the same questions are one each."""
    members: list[LoggedMember] = []
    runs: dict[tuple[str, str], Log] = {}
    for log in logs:
        if (copy := runs.setdefault((log.run, log.model), log)) is not log:
            raise InputError(f"{log.path}: is the same run as {copy.path}; import one of them")
        samples = _by_key(log)
        joinable = (
            each for each in members if each.logs[0].model == log.model and samples.keys().isdisjoint(each.samples)
        )
        if (member := next(joinable, None)) is None:
            members.append(member := LoggedMember(_free_name(log.model, members)))
        member.logs.append(log)
        member.samples |= samples
    members_of = Counter(member.logs[0].model for member in members)
    for member in members:
        if len(member.logs) > 1 and members_of[member.logs[0].model] > 1:
            raise InputError(
                f"{member}: `{member.id}` ran several tasks, some more than once, so which logs belong together "
                "is unknown; import one run of each task, or one task at a time"
            )
    return members


def item_names(samples: Sequence[Sample]) -> list[str]:
    """Each sample's id, with its task and its epoch where there are several."""
    has_tasks = len({sample.task for sample in samples}) > 1
    has_epochs = any(sample.epoch > 1 for sample in samples)

    def name(sample: Sample) -> str:
        stem = f"{sample.task}/{sample.id}" if has_tasks else sample.id
        return f"{stem}@{sample.epoch}" if has_epochs else stem

    return list(map(name, samples))


def _by_key(log: Log) -> dict[Key, Sample]:
    copies: Counter[tuple[str, int]] = Counter()
    keyed = {}
    for sample in sorted(log.samples, key=lambda sample: (sample.task, len(sample.id), sample.id, sample.epoch)):
        keyed[sample.content, copies[sample.content, sample.epoch], sample.epoch] = sample
        copies[sample.content, sample.epoch] += 1
    return keyed


def _free_name(model: str, members: Sequence[LoggedMember]) -> str:
    """The model's name, or the last part of a local path."""
    name = (re.split(r"[/\\]", model.rstrip("/\\"))[-1] if _LOCAL_PATH.search(model) else model).strip() or "model"
    taken = {member.id for member in members}
    return next(free for copy in count(1) if (free := f"{name}#{copy}" if copy > 1 else name) not in taken)


def _check_same_questions(one: LoggedMember, other: LoggedMember) -> None:
    names = item_names(list(one.samples.values()))
    if missing := [name for name, key in zip(names, one.samples, strict=True) if key not in other.samples]:
        raise InputError(
            f"{other}: lacks, or words differently, the questions {listed(missing)} of {one}; "
            "run every model on the same items and epochs"
        )


def _check_same_marking(one: LoggedMember, other: LoggedMember) -> None:
    for mine, theirs in zip(one.samples.values(), other.samples.values(), strict=True):
        if mine.marked_by != theirs.marked_by:
            raise InputError(
                f"{other}: is marked by {theirs.marked_by}, but {one} by {mine.marked_by}; "
                "score them alike, or pick what they share with --metric or --filter"
            )
