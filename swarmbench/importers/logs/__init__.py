"""A split and recorded answers from the logs of Inspect AI and lm-evaluation-harness."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any

from msgspec.structs import replace

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers.answers.trials import trial_figures
from swarmbench.importers.logs import inspect_ai, lm_eval
from swarmbench.importers.logs.alignment import LoggedMember, align, item_names
from swarmbench.importers.logs.lm_eval_format import is_lm_eval, runs_among
from swarmbench.importers.logs.log import Log, Sample
from swarmbench.importers.logs.rescoring import IrreproducibleError, Rescored, check_same_gold, rescore
from swarmbench.importers.options import Imported, ImportOptions, LogOptions
from swarmbench.measure.figures import counted
from swarmbench.plan.document import MisfitError
from swarmbench.plan.split import Item, Split
from swarmbench.reading import Scoring

_OPENS_INSPECT_LOG = re.compile(rb'[^\[{]*\{[^\[{]*"eval"\s*:\s*\{')


def import_logs(paths: Sequence[Path], options: ImportOptions) -> Imported:
    """Make a split, and a member's recorded answers for each model, of these logs."""
    logs = _read_logs(paths, options.logs)
    members = align(logs)
    # The public sentence quotes the name, and so tells readers that items were left out.
    name = f"{options.name} (excerpt)" if any(log.excerpts for log in logs) else options.name
    bare = Split(name, "imported", "given", _items(list(members[0].samples.values())))
    check_same_gold(members, bare.items)
    rescored, scoring = _settle_scoring(members, bare, options.scoring)
    split = rescored.split if rescored else bare
    try:
        split.gold()
    except MisfitError as misfit:
        raise InputError(f"{members[0]}: {misfit}") from None
    rows = _answer_rows(members, rescored) if rescored else _score_rows(members, split)
    samples = list(members[0].samples.values())
    epochs = _epochs_of_each(samples, members[0]) if options.logs.epochs == "trials" else 1
    notes = [*_log_notes(logs), *(note for member in members for note in _member_notes(member, epochs))]
    if epochs > 1:
        split, rows = _as_trials(split, rows, epochs)
    elif not options.logs.epochs and any(sample.epoch > 1 for sample in samples):
        notes.append(("Epochs", "each is an item; to make them trials, and get pass^k, pass --epochs trials"))
    return Imported(split, [*notes, ("Scoring", scoring)], [member.id for member in members], list(rows))


def _epochs_of_each(samples: Sequence[Sample], member: LoggedMember) -> int:
    """How many epochs every question has. Those of one question lie in a row."""
    epochs = max(sample.epoch for sample in samples)
    firsts = samples[::epochs]
    if [each.content for each in samples] != [each.content for each in firsts for _ in range(epochs)]:
        raise InputError(f"{member}: its questions differ in their epochs, so these are no trials; leave out --epochs")
    if any(sample.choices != firsts[place // epochs].choices for place, sample in enumerate(samples)):
        raise InputError(f"{member}: shuffles choices between epochs, so these are no trials; leave out --epochs")
    return epochs


def _as_trials(split: Split, rows: Iterator[dict[str, Any]], epochs: int) -> tuple[Split, Iterator[dict[str, Any]]]:
    """Each item `ID@EPOCH` becomes a trial of the item `ID`."""
    firsts = split.items[::epochs]
    shared = {cluster for cluster, count in Counter(item.cluster for item in firsts).items() if count > 1}
    items = [
        replace(item, id=item.id.rpartition("@")[0], cluster=item.cluster if item.cluster in shared else None)
        for item in firsts
    ]
    trials = (row | dict(zip(("item", "trial"), row["item"].rsplit("@", 1), strict=True)) for row in rows)
    return replace(split, items=items), trials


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


def _settle_scoring(members: Sequence[LoggedMember], bare: Split, asked: Scoring | None) -> tuple[Rescored | None, str]:
    """Answers that earn the logs' own marks, or None if the marks must be taken as given; and a note on why."""
    is_marked = any(sample.mark is not None for sample in members[0].samples.values())
    try:
        rescored = None if asked == "given" else rescore(members, bare, asked)
    except IrreproducibleError as why:
        if not is_marked:
            raise InputError(f"{members[0]}: has no marks, and {why}; score it first") from None
        if asked:
            raise InputError(f"{members[0]}: {why}; leave out --scoring, or pass --scoring given") from None
        return None, f"given, the logs' own marks, which cannot vote: {why}"
    if rescored:
        checked = "every mark equals the log's" if is_marked else "the logs have no marks to check against"
        return rescored, f"{rescored.split.scoring}, with answers {rescored.source}; {checked}"
    if not is_marked:
        raise InputError(f"{members[0]}: has no marks to take as given; score it first, or leave out --scoring")
    return None, "given, as asked"


def _answer_rows(members: Sequence[LoggedMember], rescored: Rescored) -> Iterator[dict[str, Any]]:
    for member, answers in zip(members, rescored.answers, strict=True):
        for item, sample, answer in zip(rescored.split.items, member.samples.values(), answers, strict=True):
            row = {"item": item.id, "member": member.id, "answer": answer or ""}
            # A reply beside a blank would be read afresh, and one to shuffled choices names other letters.
            is_shown = answer and sample.reply and sample.choices == item.choices
            yield row | {"text": sample.reply} if is_shown else row


def _score_rows(members: Sequence[LoggedMember], split: Split) -> Iterator[dict[str, Any]]:
    for member in members:
        for item, sample in zip(split.items, member.samples.values(), strict=True):
            yield {"item": item.id, "member": member.id, "score": sample.mark, "text": sample.reply}


def _log_notes(logs: Sequence[Log]) -> Iterator[tuple[str, str]]:
    harnesses = " and ".join(sorted({log.harness for log in logs}))
    marks = ", ".join(dict.fromkeys(sample.marked_by for log in logs for sample in log.samples))
    others = ", ".join(dict.fromkeys(option for log in logs for option in log.other_marks))
    read = f"{counted(len(logs), 'run')} of {harnesses}, marked by {marks}"
    yield "Read", f"{read}; or pass {others}" if others else read
    for log in logs:
        if log.excerpts:
            more = f", and likewise for {counted(len(log.excerpts) - 1, 'more task')}" if log.excerpts[1:] else ""
            yield "Warning", f"{log.path}: reports on more than is here: only {log.excerpts[0]}{more}"


def _member_notes(member: LoggedMember, epochs: int) -> Iterator[tuple[str, str]]:
    marks = [sample.mark for sample in member.samples.values() if sample.mark is not None]
    total = f", {sum(marks):g} of {len(member.samples):,}" if marks else ""
    if marks and (void := len(member.samples) - len(marks)):
        total += f" ({void:,} unscored or invalidated, and so with no answer)"
    yield "Member", f"{member.id}{total}, from {member}"
    if marks and epochs > 1:
        yield "", trial_figures([sample.mark for sample in member.samples.values()], epochs)[1]


def is_log(path: Path) -> bool:
    if is_lm_eval(path) or path.suffix.lower() == ".eval":
        return True
    with files.reading(path), path.open("rb") as file:
        return path.suffix.lower() == ".json" and bool(_OPENS_INSPECT_LOG.match(file.read(1000)))


def logs_in(folder: Path) -> list[Path]:
    with files.reading(folder):
        return sorted(path for path in folder.rglob("*") if path.is_file() and is_log(path))


def _read_logs(paths: Sequence[Path], options: LogOptions) -> list[Log]:
    """Read each log by its harness, in an order that does not depend on the command line's."""
    runs = runs_among([path for path in paths if is_lm_eval(path)])
    logs = lm_eval.read_logs(runs, options)
    logs += [inspect_ai.read_log(path, options) for path in paths if not is_lm_eval(path)]
    return sorted(logs, key=lambda log: (log.model, log.samples[0].task, log.path.name, log.run))
