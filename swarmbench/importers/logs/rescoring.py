"""Finding a scoring under which every member gets, on every item, the mark that its own log gave it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase as LETTERS  # noqa: N812

from msgspec.structs import replace

from swarmbench import reading
from swarmbench.errors import InputError
from swarmbench.importers.gold import infer_scoring, written_letter
from swarmbench.importers.headings import listed
from swarmbench.importers.logs.alignment import LoggedMember
from swarmbench.importers.logs.log import Sample
from swarmbench.plan.document import MisfitError
from swarmbench.plan.limits import Allowance
from swarmbench.plan.split import Item, Split
from swarmbench.reading import Scoring, newest_reader
from swarmbench.scoring.answers import AnswerBook
from swarmbench.scoring.marking import Marker

Source = Callable[[Sample, Scoring], str | None]


class IrreproducibleError(Exception):
    """Why the logs' marks do not follow from answers and gold."""


@dataclass(frozen=True)
class Rescored:
    split: Split
    answers: list[list[str | None]]  # for each member, in normal form
    source: str


def check_same_gold(members: Sequence[LoggedMember], items: Sequence[Item]) -> None:
    first, *others = ([_gold_meaning(sample) for sample in member.samples.values()] for member in members)
    for member, golds in zip(members[1:], others, strict=True):
        if differing := [item.id for item, one, other in zip(items, first, golds, strict=True) if one != other]:
            raise InputError(
                f"{member}: has another gold answer than {members[0]} for {listed(differing)}; "
                "run every model on the same version of the task"
            )


def rescore(members: Sequence[LoggedMember], bare: Split, asked: Scoring | None) -> Rescored:
    """Find the one scoring and source of answers that give every log's marks. `bare` has the items, without gold."""
    samples = list(members[0].samples.values())
    if lacking := [item.id for item, sample in zip(bare.items, samples, strict=True) if sample.gold is None]:
        raise IrreproducibleError(f"item {listed(lacking, 3)} has no single gold answer")
    failures = []
    for source, answer_of in _sources(members):
        for scoring in [asked] if asked else _likely_scorings(samples):
            items = [_with_gold(item, sample, scoring) for item, sample in zip(bare.items, samples, strict=True)]
            split = replace(bare, scoring=scoring, items=items)
            try:
                return Rescored(split, _checked_answers(members, split, answer_of), source)
            except (IrreproducibleError, MisfitError) as failure:
                failures.append(f"under {scoring} scoring, {failure}")
    raise IrreproducibleError(failures[0])


def _sources(members: Sequence[LoggedMember]) -> Iterator[tuple[str, Source]]:
    if all(sample.extracted is not None for member in members for sample in member.samples.values()):
        yield "as each log extracted them", lambda sample, scoring: _normal(sample.extracted, sample, scoring)
    yield "read from the replies", lambda sample, scoring: reading.read(sample.reply or "", scoring, sample.choices)


def _likely_scorings(samples: Sequence[Sample]) -> list[Scoring]:
    if all(sample.choices and _normal(sample.gold, sample, "choice") for sample in samples):
        return ["choice"]
    try:
        likeliest, _ = infer_scoring([sample.gold or "" for sample in samples])
    except MisfitError:
        likeliest = "text"  # no guess is made in the end, since the marks are the test
    return list(dict.fromkeys([likeliest, "text", "exact"]))


def _with_gold(item: Item, sample: Sample, scoring: Scoring) -> Item:
    letter = _normal(sample.gold, sample, "choice") if scoring == "choice" and sample.choices else None
    if letter and sample.choices:
        return replace(item, answer=written_letter(LETTERS.index(letter), sample.choices))
    return replace(item, answer=sample.gold)


def _checked_answers(members: Sequence[LoggedMember], split: Split, answer_of: Source) -> list[list[str | None]]:
    book = AnswerBook()
    marker, checked = (
        Marker(split, range(len(split.items)), book, newest_reader(), Allowance.unlimited(split), scorer=None),
        [],
    )
    for member in members:
        pairs = list(zip(split.items, member.samples.values(), strict=True))
        answers = [
            _in_order_of(item, sample, answer_of(sample, split.scoring), split.scoring) for item, sample in pairs
        ]
        scores = marker.scores(book.codes(answers)[None])[0].tolist()
        for (item, sample), answer, score in zip(pairs, answers, scores, strict=True):
            if sample.mark is not None and abs(sample.mark - score) > 1e-9:
                said = listed([answer]) if answer else "no answer"
                raise IrreproducibleError(
                    f"`{member.id}` would score {score:g} on item `{item.id}` ({said}, "
                    f"for the gold {listed([str(item.answer)])}), but its log gives {sample.mark:g}"
                )
        checked.append(answers)
    return checked


def _in_order_of(item: Item, sample: Sample, answer: str | None, scoring: Scoring) -> str | None:
    """The answer's letter among the item's choices, which the sample may have had in another order."""
    if not (answer and scoring == "choice" and item.choices and sample.choices) or item.choices == sample.choices:
        return answer
    return LETTERS[item.choices.index(sample.choices[LETTERS.index(answer)])]


def _gold_meaning(sample: Sample) -> str | None:
    letter = _normal(sample.gold, sample, "choice") if sample.choices else None
    return sample.choices[LETTERS.index(letter)] if letter and sample.choices else sample.gold


def _normal(answer: str | None, sample: Sample, scoring: Scoring) -> str | None:
    return reading.normalise(answer or "", scoring, sample.choices)
