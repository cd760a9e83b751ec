"""A split and recorded answers from the logs of Inspect AI and lm-evaluation-harness."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any

from swarmbench.errors import InputError
from swarmbench.importers.logs.alignment import Column, align, item_names
from swarmbench.importers.logs.finding import read_logs
from swarmbench.importers.logs.log import Log, Sample
from swarmbench.importers.logs.rescoring import IrreproducibleError, Rescored, check_same_gold, rescore
from swarmbench.importers.options import Imported, Options
from swarmbench.measure.figures import counted
from swarmbench.plan.document import MisfitError
from swarmbench.plan.split import Item, Split
from swarmbench.reading import Scoring


def import_logs(paths: Sequence[Path], options: Options) -> Imported:
    logs = read_logs(paths, options.logs)
    columns = align(logs)
    # The public sentence quotes the name, and so tells readers that items were left out.
    name = options.name + " (excerpt)" * any(log.excerpts for log in logs)
    bare = Split(name, "imported", "given", _items(list(columns[0].samples.values())))
    check_same_gold(columns, bare.items)
    rescored, scoring = _settle_scoring(columns, bare, options.scoring)
    split = rescored.split if rescored else bare
    try:
        split.gold()
    except MisfitError as misfit:
        raise InputError(f"{columns[0]}: {misfit}") from None
    rows = _answer_rows(columns, rescored) if rescored else _score_rows(columns, split)
    notes = [*_log_notes(logs), *(("Member", _member_note(column)) for column in columns), ("Scoring", scoring)]
    return Imported(split, notes, [column.member for column in columns], list(rows))


def _items(samples: Sequence[Sample]) -> list[Item]:
    names, repeats = item_names(samples), Counter(sample.content for sample in samples)
    has_tasks = len({sample.task for sample in samples}) > 1
    clusters: dict[str, str] = {}
    return [
        Item(
            id=name,
            prompt=sample.prompt,
            choices=list(sample.choices) if sample.choices and 2 <= len(sample.choices) <= len(LETTERS) else None,
            topic=sample.task if has_tasks else None,
            cluster=clusters.setdefault(sample.content, name) if repeats[sample.content] > 1 else None,
        )
        for name, sample in zip(names, samples, strict=True)
    ]


def _settle_scoring(columns: Sequence[Column], bare: Split, asked: Scoring | None) -> tuple[Rescored | None, str]:
    """Answers that earn the logs' own marks, or None if the marks must be taken as given; and a note on why."""
    is_marked = all(sample.mark is not None for sample in columns[0].samples.values())
    try:
        rescored = None if asked == "given" else rescore(columns, bare, asked)
    except IrreproducibleError as why:
        if not is_marked:
            raise InputError(f"{columns[0]}: has no marks, and {why}; score it first") from None
        if asked:
            raise InputError(f"{columns[0]}: {why}; leave out --scoring, or pass --scoring given") from None
        return None, f"given, the logs' own marks, which cannot vote: {why}"
    if rescored:
        checked = "every mark equals the log's" if is_marked else "the logs have no marks to check against"
        return rescored, f"{rescored.split.scoring}, with answers {rescored.source}; {checked}"
    if not is_marked:
        raise InputError(f"{columns[0]}: has no marks to take as given; score it first, or leave out --scoring")
    return None, "given, as asked"


def _answer_rows(columns: Sequence[Column], rescored: Rescored) -> Iterator[dict[str, Any]]:
    for column, answers in zip(columns, rescored.answers, strict=True):
        for item, sample, answer in zip(rescored.split.items, column.samples.values(), answers, strict=True):
            row = {"item": item.id, "member": column.member, "answer": answer or ""}
            # A reply beside a blank would be read afresh, and one to shuffled choices names other letters.
            is_shown = answer and sample.reply and sample.choices == item.choices
            yield row | {"text": sample.reply} if is_shown else row


def _score_rows(columns: Sequence[Column], split: Split) -> Iterator[dict[str, Any]]:
    for column in columns:
        for item, sample in zip(split.items, column.samples.values(), strict=True):
            yield {"item": item.id, "member": column.member, "score": sample.mark, "text": sample.reply}


def _log_notes(logs: Sequence[Log]) -> Iterator[tuple[str, str]]:
    harnesses = " and ".join(sorted({log.harness for log in logs}))
    marks = ", ".join(dict.fromkeys(sample.marked_by for log in logs for sample in log.samples))
    others = ", ".join(dict.fromkeys(option for log in logs for option in log.other_marks))
    yield (
        "Read",
        f"{counted(len(logs), 'run')} of {harnesses}, marked by {marks}" + f"; or pass {others}" * bool(others),
    )
    for log in logs:
        if log.excerpts:
            more = f", and likewise for {counted(len(log.excerpts) - 1, 'more task')}" * (len(log.excerpts) > 1)
            yield "Warning", f"{log.path}: reports on more than is here: only {log.excerpts[0]}{more}"


def _member_note(column: Column) -> str:
    marks = [sample.mark for sample in column.samples.values() if sample.mark is not None]
    return f"{column.member}{f', {sum(marks):g} of {len(marks):,}' * bool(marks)}, from {column}"
