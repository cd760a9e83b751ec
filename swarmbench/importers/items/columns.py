"""Which columns of an item file hold what."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from swarmbench.importers import headings
from swarmbench.importers.headings import heading, listed, named
from swarmbench.importers.options import ItemOptions
from swarmbench.importers.tables import Header, WantedHeader
from swarmbench.plan.document import nearest

PLACE = re.compile(r"\{(\w[\w .-]*)\}")

_NEEDS = (
    "a gold answer and a question or an id, such as `question` and `answer`; "
    "name yours with --gold and --prompt, or give a header with --header"
)
_ROLES = ("id", "prompt", "gold", "topic", "cluster")  # each is one column, and has an option
_MMLU = ("question", "A", "B", "C", "D", "answer")


class Columns(NamedTuple):
    id: str | None
    prompt: str | None
    gold: str | None
    topic: str | None
    cluster: str | None
    choices: list[str]  # one column that lists them, or one for each
    places: dict[str, str]  # the column for each place of the template

    def describe(self, header: Sequence[str]) -> str:
        roles = {role: [column] for role in _ROLES if (column := getattr(self, role))}
        roles |= {"choices": self.choices, "template": list(dict.fromkeys(self.places.values()))}
        used = {column for columns in roles.values() for column in columns}
        parts = [f"{role} from {listed(columns)}" for role, columns in roles.items() if columns]
        if unused := [column for column in header if column and column not in used]:
            parts.append(f"not used: {listed(unused)}")
        return "; ".join(parts)


def wanted_header(options: ItemOptions, *, needs_gold: bool) -> WantedHeader:
    """How to recognise the header of an item file under these options."""
    asked = [options.id, options.prompt, options.gold, *PLACE.findall(options.template or "")]
    roles = (headings.ID, (*headings.PROMPT, "text"), headings.GOLD, [heading(name) for name in asked if name])

    def rank(cells: Sequence[str]) -> int:
        known = len({column for names in roles for column in named(cells, names)})
        return known if known > (needs_gold and not any(asked)) else 0

    def implied(rows: list[list[str]]) -> Header | None:
        if options.header:
            return tuple(options.header) if max(map(len, rows)) == len(options.header) else None
        return _MMLU if not rank(rows[0]) and _is_mmlu(rows) else None

    if options.header:
        return WantedHeader(
            lambda _: 0, f"the {len(options.header)} columns of --header; give a name for each", implied
        )
    return WantedHeader(rank, _NEEDS, implied)


def _is_mmlu(rows: list[list[str]]) -> bool:
    """A question, four choices and a letter. The last row at hand may be cut short."""
    rows = rows[:-1] or rows
    has_questions = any(" " in row[0].strip() for row in rows)
    return has_questions and all(
        len(row) >= 6 and row[5].strip() in ("A", "B", "C", "D") and not "".join(row[6:]).strip() for row in rows
    )


def find_columns(header: Sequence[str], options: ItemOptions, *, needs_gold: bool) -> Columns:
    """Find the column for each part of an item. Raises ValueError where the names leave a doubt."""
    if named(header, ["filtered_resps"]):
        raise ValueError("holds lm-eval samples; give it back its name samples_TASK_TIME.jsonl, beside its results")
    places = {name: _asked_for(name, header) for name in PLACE.findall(options.template or "")}
    if options.template is not None and (options.prompt or not places):
        raise ValueError("the template must make the prompt; put a {column} in it, and leave out --prompt")
    listed_choices = [_asked_for(name, header) for name in options.choice_columns or ()]
    asked = {role: _asked_for(name, header) for role in _ROLES if (name := getattr(options, role))}
    taken = {*places.values(), *listed_choices, *(asked.get(role) for role in ("id", "prompt", "gold"))}
    free = [column for column in header if column not in taken]

    def column(role: str, *tiers: Collection[str]) -> str | None:
        return asked.get(role) or _only(free, role, *tiers)

    columns = Columns(
        id=column("id", *([name] for name in headings.ID)),
        prompt=None if places else column("prompt", headings.PROMPT, ["text"]),
        gold=column("gold", headings.SURELY_GOLD, headings.GOLD) if needs_gold else None,
        topic=column("topic", *([name] for name in headings.TOPIC)),
        cluster=column("cluster", headings.CLUSTER),
        choices=[] if options.choices else listed_choices or _choices(free),
        places=places,
    )
    _check(columns, free, options, needs_gold=needs_gold)
    return columns


def _check(columns: Columns, free: Sequence[str], options: ItemOptions, *, needs_gold: bool) -> None:
    if needs_gold and not columns.gold:
        raise ValueError(f"none of {listed(free)} is known as the gold answer; name it with --gold")
    if columns.gold and columns.gold in (columns.prompt, *columns.places.values()):
        raise ValueError(f"the prompt would show the gold answer `{columns.gold}`; take it out")
    if not (columns.id or columns.prompt or columns.places):
        raise ValueError(f"none of {listed(free)} is known as the question; name it with --prompt, or an id with --id")
    if columns.prompt and not options.prompt and (context := named(free, headings.CONTEXT)):
        raise ValueError(
            f"`{columns.prompt}` may need `{context[0]}`; join them with --template, or pass --prompt to leave it out"
        )


def _choices(header: Sequence[str]) -> list[str]:
    column = _only(header, "choice-columns", headings.CHOICES)
    return [column] if column else headings.choice_columns(header)


def _only(header: Sequence[str], option: str, *tiers: Collection[str]) -> str | None:
    found = named(header, *tiers)
    if len(found) > 1:
        raise ValueError(f"{listed(found)} could each be meant; name one with --{option}")
    return found[0] if found else None


def _asked_for(name: str, header: Sequence[str]) -> str:
    found = [name] if name in header else named(header, [heading(name)])
    if len(found) != 1:
        raise ValueError(f"no one column is called `{name}`; {nearest(name, header)}")
    return found[0]
