"""A split of given scores, and recorded answers, from the results of agent benchmarks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from swarmbench.errors import InputError
from swarmbench.importers.answers.trials import natural_order, trial_figures, who_has_how_many
from swarmbench.importers.answers.usage import USAGE
from swarmbench.importers.benchmarks import swe_bench
from swarmbench.importers.benchmarks.naming import member_names
from swarmbench.importers.benchmarks.run import Agent, Run, Trial
from swarmbench.importers.headings import listed
from swarmbench.importers.options import Imported, ImportOptions
from swarmbench.measure.figures import counted
from swarmbench.plan.split import Item, Split


@dataclass
class _Member:
    source: Path
    id: str = ""
    runs: list[Run] = field(default_factory=list)
    trials: dict[str, list[Trial]] = field(default_factory=dict)  # by item

    def __str__(self) -> str:
        return f"`{self.id}` of {self.source}"


def import_results(found: Mapping[Path, Sequence[Run]], options: ImportOptions) -> Imported:
    """Make a member of each file or folder, or of each agent where it holds several. Its runs are trials."""
    sources, runs = zip(*((source, run) for source, own in found.items() for run in own), strict=True)
    _check_alike(runs, options)
    if runs[0].benchmark == swe_bench.NAME:
        runs = tuple(swe_bench.with_every_task(runs, options.logs.tasks))
    members = _gather(list(zip(sources, runs, strict=True)))
    items = _items(members)
    # The public sentence quotes the name, and so tells readers that items were left out.
    name = f"{options.name} (excerpt)" if any(run.omits for run in runs) else options.name
    notes = [("Read", f"{counted(len(runs), 'run')} of {runs[0].benchmark}, marked by {runs[0].marked_by}")]
    notes += [("Warning", f"{run.path}: {warning}") for run in runs for warning in run.warnings]
    notes += [note for member in members for note in _member_notes(member)]
    counts = {member.id: [len(member.trials[item.id]) for item in items] for member in members}
    fewest, *more = sorted(set().union(*counts.values()))
    if more:
        uneven = who_has_how_many(counts, [item.id for item in items])
        notes.append(("Warning", f"{uneven}; so `run` needs --repeats {fewest}, and takes the first {fewest} of each"))
    rows = [row for member in members for row in _rows(member, items, has_trials=bool(more) or fewest > 1)]
    split = Split(name, "imported", "given", items)
    return Imported(split, [*notes, ("Scoring", "given")], list(counts), rows, repeats=fewest if more else None)


def _check_alike(runs: Sequence[Run], options: ImportOptions) -> None:
    first = runs[0]
    for run in runs:
        if (run.benchmark, run.marked_by) != (first.benchmark, first.marked_by):
            raise InputError(
                f"{run.path}: is {run.benchmark}'s, marked by {run.marked_by}, but {first.path} is "
                f"{first.benchmark}'s, marked by {first.marked_by}; import them apart"
            )
    unused = {
        "scoring": options.scoring not in (None, "given"),
        "metric": options.logs.metric not in (None, first.marked_by),
        "filter": options.logs.filter,
        "epochs": options.logs.epochs,
        "tasks": options.logs.tasks and first.benchmark != swe_bench.NAME,
    }
    for option in filter(unused.get, unused):
        raise InputError(f"--{option}: does not apply to the results of {first.benchmark}; leave it out")


def _gather(runs: Sequence[tuple[Path, Run]]) -> list[_Member]:
    topics: dict[Path, set[str | None]] = defaultdict(set)
    for source, run in runs:
        topics[source] |= {trial.topic for trial in run.trials}
    has_topics = any(len(own) > 1 for own in topics.values())
    members: dict[tuple[Path, Agent], _Member] = {}
    for source, run in sorted(runs, key=lambda each: (list(topics).index(each[0]), natural_order(str(each[1].path)))):
        for agent, trials in _by_agent(run, has_topics=has_topics).items():
            _add_run(members.setdefault((source, agent), _Member(source)), run, trials)
    names = member_names({source: [agent for at, agent in members if at == source] for source in topics})
    return [replace(member, id=names[key]) for key, member in members.items()]


def _by_agent(run: Run, *, has_topics: bool) -> dict[Agent, dict[str, list[Trial]]]:
    agents: dict[Agent, dict[str, list[Trial]]] = {trial.agent: {} for trial in run.trials}
    if not agents:
        raise InputError(f"{run.path}: holds no results; run {run.benchmark} again")
    for trial in sorted(run.trials, key=lambda trial: natural_order(trial.label)):
        if not (task := trial.task.strip()):
            raise InputError(f"{run.path}: a task has no name; import the results unedited")
        topic = trial.topic if has_topics else None
        earlier = agents[trial.agent].setdefault(f"{topic}/{task}" if topic else task, [])
        if trial.label and earlier and earlier[-1].label == trial.label:
            raise InputError(f"{run.path}: has trial {listed([trial.label])} of task {listed([task])} twice; keep one")
        earlier.append(replace(trial, topic=topic))
    return agents


def _add_run(member: _Member, run: Run, trials: Mapping[str, list[Trial]]) -> None:
    member.runs.append(run)
    for item, own in trials.items():
        earlier = member.trials.setdefault(item, [])
        if earlier and any(trial.is_cached for trial in earlier + own):
            raise InputError(
                f"{member.source}: holds several runs with cached replies, so one reply may count twice; "
                "import one run, or run again with --no-cache"
            )
        earlier += own


def _items(members: Sequence[_Member]) -> list[Item]:
    first, items = members[0], []
    for one, other in (pair for member in members[1:] for pair in ((first, member), (member, first))):
        if missing := [item for item in one.trials if item not in other.trials]:
            raise InputError(
                f"{other.source}: `{other.id}` lacks the tasks {listed(missing)} of {one}; "
                "run every member on the same tasks, and give one file or folder for each"
            )
    for item in sorted(first.trials, key=natural_order):
        trials = [(member, trial) for member in members for trial in member.trials[item]]
        if len(versions := {trial.content: member for member, trial in trials if trial.content}) > 1:
            one, other, *_ = versions.values()
            raise InputError(
                f"{other.source}: has two different tasks called {listed([item])}"
                f"{f', with {one}' * (one is not other)}; import one version of one set of tasks at a time"
            )
        prompt = next((trial.prompt for _, trial in trials if trial.prompt), None)
        items.append(Item(id=item, prompt=prompt, topic=trials[0][1].topic))
    return items


def _rows(member: _Member, items: Sequence[Item], *, has_trials: bool) -> Iterator[dict[str, Any]]:
    for item in items:
        for number, trial in enumerate(member.trials[item.id], 1):
            row = {"item": item.id, "member": member.id, **({"trial": number} if has_trials else {})}
            known = {name: value for name in (*USAGE, "text") if (value := getattr(trial, name))}
            yield row | {"score": trial.score} | known


def _member_notes(member: _Member) -> Iterator[tuple[str, str]]:
    fewest = min(map(len, member.trials.values()))
    trials = [trial for own in member.trials.values() for trial in own[:fewest]]
    score, *passes = trial_figures([trial.score for trial in trials], fewest)
    if void := sum(trial.score is None for trial in trials):
        score += f" ({void:,} with no score, counted as 0)"
    runs = f"{len(member.runs):,} runs in " if member.runs[1:] else ""
    yield "Member", f"{member.id}, {score}, from {runs}{member.source}"
    yield from (("", line) for line in passes)
    known = {name.replace("_", " "): sum(bool(getattr(trial, name)) for trial in trials) for name in USAGE}
    recorded = [name if count == len(trials) else f"{name} ({count:,} times)" for name, count in known.items() if count]
    yield "", f"records {', '.join(recorded) or 'no cost, calls, tokens or seconds'}"
    if member.runs[1:] and not trials[0].agent:
        names = listed([run.path.name for run in member.runs], 3)
        yield "Warning", f"{names} name no agent, and are taken as one's; if they are several, give each file by itself"
