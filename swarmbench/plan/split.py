"""A split: the items that every arm is measured on."""

from collections.abc import Sequence
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any, Literal

from msgspec.structs import replace

from swarmbench import canonical
from swarmbench.plan import item_files
from swarmbench.plan.document import MisfitError
from swarmbench.reading import LETTERED, WHOLE_REPLY, Reader, Scoring, newest_reader
from swarmbench.schema import Name, SparseRecord

Origin = Literal["written", "imported", "model-written", "generated"]
_UNMATCHED = ("given", *WHOLE_REPLY)
_NO_NORMAL_FORM = {
    "choice": "is not among its choices; give one choice's letter or text",
    "multi-choice": "is not a set of its choices; give their letters, as in `A, C`",
    "number": "is not one number; correct it, or use `math` or `text` scoring",
    "math": "is empty or has unbalanced braces; correct it",
    "json": "is not one JSON value with distinct keys; correct it, and put a string in double quotes",
}


class Item(SparseRecord, frozen=True, kw_only=True):
    id: Name
    prompt: str | None = None
    choices: list[str] | None = None
    answer: str | list[str] | None = None  # a list holds the phrases of `contains` or the choices of `multi-choice`
    also: list[str] | None = None  # other answers that are as right
    topic: str | None = None
    cluster: str | None = None
    meta: dict[str, Any] | None = None
    files: dict[str, str] | None = None  # put in a program's working folder


class Split(SparseRecord, frozen=True):
    name: Name
    origin: Origin
    scoring: Scoring
    items: list[Item]
    digest: str | None = None
    rubric: str | None = None  # for a grader

    def content_digest(self) -> str:
        return canonical.digest(replace(self, digest=None))

    def part(self, positions: Sequence[int]) -> "Split":
        return replace(self, items=[self.items[position] for position in positions])

    def repeated(self, times: int | None) -> "Split":
        """With each item so many times in a row, as it is played. A repeat is the very same object as its item."""
        return replace(self, items=[item for item in self.items for _ in range(times)]) if times else self

    def once(self) -> "Split":
        """Without repeats, as it is frozen and stored."""
        return self.part([position for position in range(len(self.items)) if not self.is_repeat(position)])

    def is_repeat(self, position: int) -> bool:
        return position > 0 and self.items[position] is self.items[position - 1]

    def gold(self, reader: Reader | None = None) -> list[str]:
        """Each item's right answer in normal form; under `contains`, its phrases, one to a line.

        It is blank where nothing is matched against it: under `given`, `checked` and `graded`.
        Raises MisfitError for the first item that cannot be scored.
        """
        if not self.items:
            raise MisfitError(["items"], "there are no items; add some")
        if self.rubric is not None and (self.scoring != "graded" or not self.rubric.strip()):
            problem = "it is blank" if self.scoring == "graded" else "only `graded` scoring has one"
            raise MisfitError(["rubric"], f"`rubric` has no meaning, as {problem}; remove it")
        reader = reader or newest_reader()
        seen: set[str] = set()
        gold: list[str] = []
        for position, item in enumerate(self.items):
            if item.id in seen:
                if self.is_repeat(position):
                    gold.append(gold[-1])
                    continue
                raise MisfitError(["items", position, "id"], f"id `{item.id}` is used twice; make it unique")
            seen.add(item.id)
            if item.choices is not None and not (2 <= len(item.choices) <= len(LETTERS)):
                raise MisfitError(["items", position, "choices"], f"item `{item.id}` needs 2 to 26 choices")
            if item.files and (misfit := item_files.misfit(item.files)):
                raise MisfitError(["items", position, "files"], f"item `{item.id}`, in `files`: {misfit}")
            try:
                gold.append(_read_gold(item, self.scoring, reader))
            except ValueError as error:
                raise MisfitError(["items", position, "answer"], f"item `{item.id}`: {error}") from None
            if item.also is not None:
                self._read_also(position, reader)
        return gold

    def alternatives(self, reader: Reader) -> list[list[str]]:
        """Each item's other right answers, in normal form."""
        return [self._read_also(position, reader) if item.also else [] for position, item in enumerate(self.items)]

    def _read_also(self, position: int, reader: Reader) -> list[str]:
        item = self.items[position]
        try:
            if self.scoring in _UNMATCHED or self.scoring == "contains":
                raise ValueError(f"it has no meaning under `{self.scoring}` scoring; remove it")
            return [_read_gold(replace(item, answer=other), self.scoring, reader) for other in item.also or ()]
        except ValueError as error:
            raise MisfitError(["items", position, "also"], f"item `{item.id}`, in `also`: {error}") from None

    def check_files_shadow_nothing(self) -> None:
        """For new splits only. A run checks the names again, against its programs."""
        for position, item in enumerate(self.items):
            for name in filter(item_files.shadows_every_program, item.files or ()):
                cause = f"its file `{name}` would shadow what Python or a framework loads by that name; rename it"
                raise MisfitError(["items", position, "files"], f"item `{item.id}`: {cause}")

    def check_gold_is_readable(self) -> None:
        """Raises MisfitError for a right answer that would be marked wrong, as a bare reply or after `ANSWER: `.

        This is for new splits only: one that an earlier release froze must still open.
        """
        if self.scoring in _UNMATCHED:
            return
        reader = newest_reader()
        checked = set()
        for position, item in enumerate(self.items):
            for field, answer in [("answer", item.answer or ""), *(("also", other) for other in item.also or ())]:
                if isinstance(answer, list) and self.scoring == "multi-choice":
                    continue  # A reply names a set by its letters, which are always read.
                written = answer if isinstance(answer, str) else ", ".join(answer)
                if (case := (written, *(item.choices or ()))) in checked:
                    continue
                checked.add(case)
                gold = _read_gold(replace(item, answer=answer), self.scoring, reader)
                if problem := _misreading(written, gold, item.choices, self.scoring, reader):
                    raise MisfitError(["items", position, field], f"item `{item.id}`: {problem}")

    def units(self) -> list[int]:
        """Each item's resampling unit, numbered by first appearance.

        Items are one unit if they share an id, a cluster or a question, directly or through other items.
        """
        leader = list(range(len(self.items)))

        def find(position: int) -> int:
            while leader[position] != position:
                leader[position] = position = leader[leader[position]]
            return position

        first_with: dict[object, int] = {}
        for position, item in enumerate(self.items):
            question = item.prompt and (item.prompt, *(item.choices or ()), *sorted((item.files or {}).items()))
            if self.is_repeat(position):
                leader[position] = position - 1
                continue
            for bond in filter(None, (item.cluster, question)):
                if (first := first_with.setdefault(bond, position)) != position:
                    leader[find(position)] = find(first)
        numbers: dict[int, int] = {}
        return [numbers.setdefault(find(position), len(numbers)) for position in range(len(leader))]


def _read_gold(item: Item, scoring: Scoring, reader: Reader) -> str:
    if scoring in _UNMATCHED:
        return ""
    if item.answer is None:
        raise ValueError("`answer` is missing; add it")
    phrases = item.answer if isinstance(item.answer, list) else [item.answer]
    if not phrases or not all(map(str.strip, phrases)):
        raise ValueError("the answer is blank; fill it in")
    if scoring == "contains":
        return "\n".join(" ".join(phrase.split()) for phrase in phrases)
    if isinstance(item.answer, list) and scoring == "multi-choice":
        letters = [_read_gold(replace(item, answer=choice), "choice", reader) for choice in item.answer]
        return str(reader.normalise(",".join(letters), scoring, item.choices))
    if isinstance(item.answer, list):
        mend = "put the JSON in quotes" if scoring == "json" else "give one, and any others in `also`"
        raise ValueError(f"only `contains` and `multi-choice` scoring take a list of answers; {mend}")
    if scoring == "exact" and item.answer != item.answer.strip():
        raise ValueError("the answer has outer space, which no reply can match; remove it")
    gold = reader.normalise(item.answer, scoring, item.choices)
    if gold is None:
        raise ValueError(f"`{item.answer}` {_NO_NORMAL_FORM[scoring]}")
    if item.choices and scoring in LETTERED:
        _check_unambiguous(item.answer, gold, item.choices)
    elif item.choices and gold not in (reader.normalise(choice, scoring, None) for choice in item.choices):
        raise ValueError(f"`{item.answer}` is not among its choices; give one's text, or use `choice` scoring")
    return gold


def _misreading(written: str, gold: str, choices: list[str] | None, scoring: Scoring, reader: Reader) -> str | None:
    """Why a reply that gives exactly this gold answer is not read as it, if so."""
    for reply in (written, f"ANSWER: {written}"):
        answer = reader.read(reply, scoring, choices)
        if answer == gold or (scoring == "contains" and " ".join(written.split()) in " ".join((answer or "").split())):
            continue
        if reader.without_reasoning(written) != written:
            cause = "holds a reasoning tag or a chat token, which replies lose"
        elif "\n" in written.strip():
            cause = "has several lines, and a stated answer has one"
        elif answer is None:
            cause = "reads as a refusal, a hedge or a placeholder, and so as no answer"
        else:
            cause = f"holds an answer cue or markup, and so reads as `{answer[:60]}`"
        mend = "give its letter" if scoring in LETTERED else "reword it, or use `checked` scoring"
        return f"a reply of exactly `{' '.join(written.split())[:60]}` would be marked wrong: it {cause}; {mend}"
    return None


def _check_unambiguous(answer: str, letter: str, choices: list[str]) -> None:
    if answer.strip().upper() != letter:
        return
    by_text = [LETTERS[place] for place, choice in enumerate(choices) if choice.strip().upper() == letter]
    if by_text and letter not in by_text:
        raise ValueError(
            f'`{answer}` is both a letter and the text of choice {by_text[0]}; write "({letter})" or "({by_text[0]})"'
        )
