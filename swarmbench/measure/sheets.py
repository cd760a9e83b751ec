"""Reading replies into sheets of evidence, and checking that a sheet's readings are true."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any

from swarmbench import reading
from swarmbench.errors import CheckFailedError
from swarmbench.evidence import CUT_SHORT, DIED, REPLY_COLUMNS, SOLO, Cause, Reply, Request, Sheet
from swarmbench.plan.split import Split

Reading = tuple[str | None, Cause | None]

_DECIDED_BY_THE_CALL = (*CUT_SHORT, *DIED)


def read_replies(request: Request, replies: Sequence[Reply], split: Split) -> Sheet:
    columns = {name: list(map(attrgetter(name), replies)) for name in REPLY_COLUMNS}
    return read_columns(request, [None] * len(replies), columns, split)


def read_columns(request: Request, given: list[str | None], columns: dict[str, list[Any]], split: Split) -> Sheet:
    """A sheet from replies by column. `given` holds the answers that came already extracted."""
    answers = list(given)
    texts = columns.get("text") or [None] * len(given)
    causes = list(columns.get("why") or [None] * len(given))
    for row, (answer, score) in enumerate(zip(given, columns.get("score") or [None] * len(given), strict=True)):
        if answer is None and score is None:
            answers[row], causes[row] = _read(texts[row], causes[row], split, request.items[row])
    kept: dict[str, Any] = {
        name: values for name, values in (columns | {"why": causes}).items() if values.count(None) < len(values)
    }
    return Sheet(**request.heading(), reader=reading.REVISION, answer=answers, **kept)


def replies_in(sheet: Sheet) -> list[Reply]:
    return list(map(Reply, *map(sheet.column, REPLY_COLUMNS)))


def check_readings(request: Request, sheet: Sheet, split: Split, *, called: bool) -> int:
    """Read every reply again. Returns how many an older reader read otherwise; any other difference fails."""
    if called and (sheet.score or sheet.unread_text):
        raise CheckFailedError(f"`{sheet.member}` was called, so its replies must be read, not taken as given")
    differences = 0
    rows = zip(
        request.items, sheet.answer, sheet.column("why"), sheet.column("text"), sheet.column("score"), strict=True
    )
    for position, answer, cause, text, score in rows:
        item = split.items[position]
        if score is not None:
            again: Reading = None, None
        elif text is None and answer is not None and not called:
            again = _stored_form(answer, split.scoring, len(item.choices or ())), None
        else:
            again = _read(text, cause, split, position)
        if again != (answer, cause):
            differences += 1
            if sheet.reader == reading.REVISION:
                raise CheckFailedError(
                    f"the reply of `{sheet.member}` to item `{item.id}` reads as {_describe(*again)}, "
                    f"but is recorded as {_describe(answer, cause)}"
                )
    return differences


def count_causes(sheet: Sheet, rows: Sequence[int]) -> dict[Cause, int]:
    causes = map(sheet.why.__getitem__, rows) if sheet.why else ()
    return dict(sorted(Counter(filter(None, causes)).items()))


def commonest_unreadable(sheets: Sequence[Sheet], most: int = 3) -> list[tuple[str, int]]:
    """The ends of the replies that could not be read, since an answer belongs there, and their counts."""
    ends = Counter(
        " ".join(text[-200:].split())[-60:]
        for sheet in sheets
        if sheet.step == SOLO and sheet.why and sheet.text
        for cause, text in zip(sheet.why, sheet.text, strict=True)
        if cause == "unreadable" and text
    )
    return ends.most_common(most)


def _read(text: str | None, cause: Cause | None, split: Split, position: int) -> Reading:
    if cause in _DECIDED_BY_THE_CALL:
        return None, cause
    if not text or text.isspace():
        return None, "unreadable" if cause == "unreadable" else "blank"
    if (answer := reading.read(text, split.scoring, split.items[position].choices)) is not None:
        return answer, None
    return None, "truncated" if reading.is_cut_off(text) else "unreadable"


@lru_cache(maxsize=1 << 16)
def _stored_form(answer: str, scoring: reading.Scoring, choices: int) -> str | None:
    """A stored choice is a letter, so only the number of choices matters, and answers seldom need a second look."""
    return reading.normalise(answer, scoring, LETTERS[:choices] or None)


def _describe(answer: str | None, cause: Cause | None) -> str:
    return f"no answer ({cause})" if answer is None else f"`{answer[:60]}`" + f" ({cause})" * bool(cause)
