"""Which columns of an item file hold what."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from swarmbench.importers import headings, json_text
from swarmbench.importers.headings import heading, listed, named
from swarmbench.importers.options import ItemOptions
from swarmbench.importers.tables import Header, WantedHeader
from swarmbench.plan.document import nearest
from swarmbench.reading import WHOLE_REPLY, Scoring

PLACE = re.compile(r"\{(\w[\w .-]*)\}")

_NEEDS = (
    "a gold answer and a question or an id, such as `question` and `answer`; "
    "name yours with --gold and --prompt, or give a header with --header"
)
_ROLES = ("id", "prompt", "gold", "topic", "cluster")  # each is one column, and has an option
_MMLU = ("question", "A", "B", "C", "D", "answer")
_WRONG = re.compile(r"(?:incorrect|wrong|distractor)(?:_?(?:answer|option|choice))?s?_?\d*")
_ASIDES = {*headings.NOTES, *headings.WORKING, "src", "canary"}  # words in the names of columns that no question needs
_ONE_TEXT = {*headings.ID, *headings.PROMPT, "text", *headings.TOPIC, *headings.CLUSTER}
_LONG_TEXT, _LONG_TOKEN = 30, 200  # bytes. A link or a digest is no text, but an encoded picture is.

Fields = dict[str, Any]


class Columns(NamedTuple):
    id: str | None
    prompt: str | None
    gold: str | None
    topic: str | None
    cluster: str | None
    choices: list[str]  # one column that lists them, or one for each
    also: list[str]
    places: dict[str, str]  # the column for each place of the template
    files: str | None
    meta: list[str]

    def roles(self) -> dict[str, list[str]]:
        roles = {role: [column] for role in (*_ROLES, "files") if (column := getattr(self, role))}
        template = list(dict.fromkeys(self.places.values()))
        return roles | {"choices": self.choices, "also": self.also, "template": template, "meta": self.meta}

    def unused(self, header: Sequence[str]) -> list[str]:
        used = {column for columns in self.roles().values() for column in columns}
        return [column for column in header if column not in used and column.partition(".")[0] not in used]

    def describe(self, header: Sequence[str]) -> str:
        parts = [f"{role} from {listed(columns)}" for role, columns in self.roles().items() if columns]
        if unused := list(filter(None, self.unused(header))):
            parts.append(f"not used: {listed(unused)}")
        return "; ".join(parts)


def flattened(record: Fields) -> Fields:
    """An object's fields become columns such as `question.stem`. It stays one itself, unless it only wraps them."""
    flat: Fields = {}
    for key, value in record.items():
        is_nested = isinstance(value, dict) and not (heading(key) == "files" and files_in(value))
        if is_nested and heading(key) not in (*headings.CHOICES, *headings.SCORE_MAP):
            fields = {f"{key}.{field}": inner for field, inner in value.items()}
            flat |= fields if heading(key) in _ONE_TEXT or named(fields, headings.GOLD) else {key: value, **fields}
        else:
            flat[key] = value
    return flat


def files_in(cell: Any) -> dict[str, str] | None:
    """The files in a cell that maps names to texts. Parquet gives every row every name, with nulls."""
    value = json_text.parsed(cell) if isinstance(cell, str) and cell.lstrip().startswith("{") else cell
    if isinstance(value, dict) and all(text is None or type(text) is str for text in value.values()):
        return {name: text for name, text in value.items() if text is not None}
    return None


def wanted_header(options: ItemOptions, *, needs_gold: bool) -> WantedHeader:
    """How to recognise the header of an item file under these options."""
    asked = [options.id, options.prompt, options.gold, *PLACE.findall(options.template or "")]
    gold = [name for tier in headings.GOLD_TIERS for name in tier]
    roles = (headings.ID, (*headings.PROMPT, "text"), gold, [heading(name) for name in asked if name])

    def rank(cells: Sequence[str]) -> int:
        known = len({column for names in roles for column in named(cells, names)})
        return known if known > (needs_gold and not any(asked)) else 0

    def implied(rows: list[list[str]]) -> Header | None:
        if options.header:
            return tuple(options.header)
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


def find_columns(
    header: Sequence[str], records: Sequence[Fields], options: ItemOptions, scoring: Scoring | None
) -> Columns:
    """Find the column for each part of an item. Raises ValueError where the names leave a doubt."""
    if named(header, ["filtered_resps"]):
        raise ValueError("holds lm-eval samples; give it back its name samples_TASK_TIME.jsonl, beside its results")
    places = {name: _asked_for(name, header) for name in PLACE.findall(options.template or "")}
    if options.template is not None and (options.prompt or not places):
        raise ValueError("the template must make the prompt; put a {column} in it, and leave out --prompt")
    listed_choices = [_asked_for(name, header) for name in options.choice_columns or ()]
    asked = {role: _asked_for(name, header) for role in _ROLES if (name := getattr(options, role))}
    taken = {*places.values(), *listed_choices, *(asked.get(role) for role in ("id", "prompt", "gold"))}
    filled = [column for column in header if any(record.get(column) not in (None, "", []) for record in records)]
    free = [column for column in filled if column not in taken]

    def column(role: str, *tiers: Collection[str]) -> str | None:
        return asked.get(role) or _only(free, role, *tiers)

    gold = None
    if scoring != "given":
        # A worked solution is gold only where an answer can be taken from it, or a grader can read it.
        tiers = headings.GOLD_TIERS[:-1] if scoring == "checked" else headings.GOLD_TIERS
        gold = column("gold", *tiers) or _only(listed_choices, "gold", headings.SURELY_GOLD)
    beside_gold = [each for each in header if each not in taken and not each.startswith(f"{gold}.")]
    choices = [] if options.choices else listed_choices or _choices(free, beside_gold)
    if gold and not (choices or options.choices) and scoring in (None, "choice", "multi-choice"):
        wrong = named(free, ["best_incorrect_answer"]) or [each for each in free if _WRONG.fullmatch(heading(each))]
        choices = [gold, *wrong] if wrong or heading(gold) in headings.SCORE_MAP else []
    columns = Columns(
        id=column("id", *([name] for name in headings.ID)),
        prompt=None if places else column("prompt", headings.PROMPT, ["text"]),
        gold=gold,
        topic=column("topic", *([name] for name in headings.TOPIC)),
        cluster=column("cluster", headings.CLUSTER),
        choices=choices,
        also=named(free, headings.ALSO) if gold and not choices and scoring not in ("contains", *WHOLE_REPLY) else [],
        places=places,
        files=next((each for each in named(free, ["files"]) if any(files_in(row.get(each)) for row in records)), None),
        meta=[],
    )
    if not gold and scoring not in ("given", *WHOLE_REPLY):
        mend = "name it with --gold, or pass --scoring checked or graded, which need none"
        raise ValueError(f"none of {listed(free)} is known as the gold answer; {mend}")
    if gold and gold in (columns.prompt, *places.values()):
        raise ValueError(f"the prompt would show the gold answer `{gold}`; take it out")
    if not (columns.id or columns.prompt or places):
        raise ValueError(f"none of {listed(free)} is known as the question; name it with --prompt, or an id with --id")
    if not (options.prompt or places):  # otherwise the user has said what to leave out
        columns = columns._replace(meta=list(_long_asides(columns, filled, records, scoring)))
    if scoring in WHOLE_REPLY:
        outermost = (each for each in columns.unused(header) if "." not in each or each.partition(".")[0] not in header)
        columns = columns._replace(meta=list(filter(None, outermost)))
    return columns


def _long_asides(
    columns: Columns, header: Sequence[str], records: Sequence[Fields], scoring: Scoring | None
) -> Iterator[str]:
    """The columns of long text that no question needs. Raises ValueError for one that it may need."""
    for column in columns.unused(header):
        is_leaf = not any(other.startswith(f"{column}.") for other in header)
        is_long = is_leaf and scoring not in WHOLE_REPLY and any(_is_long(record.get(column)) for record in records)
        if is_long and not _ASIDES.isdisjoint(heading(column).split("_")):
            yield column
        elif is_long or (columns.prompt and heading(column) in headings.CONTEXT):
            mend = f"pass --prompt {shlex.quote(columns.prompt)} to leave it out" if columns.prompt else "as --prompt"
            raise ValueError(f"the question may need the text in `{column}`; use it in a --template, or {mend}")


def _is_long(cell: Any) -> bool:
    if isinstance(cell, list | dict):
        return any(map(_is_long, cell.values() if isinstance(cell, dict) else cell))
    text = cell.strip() if isinstance(cell, str) else ""
    return len(text.encode()) >= (_LONG_TOKEN if text.isascii() and len(text.split()) == 1 else _LONG_TEXT)


def _choices(filled: Sequence[str], header: Sequence[str]) -> list[str]:
    column = _only(filled, "choice-columns", headings.CHOICES)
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
