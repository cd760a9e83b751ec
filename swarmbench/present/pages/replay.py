"""The data behind the replay of items: every item's answers, by column, and the details that there is room for."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from swarmbench.analysis import items
from swarmbench.analysis.breakdowns import Breakdowns
from swarmbench.arrays import NO_ANSWER, Codes, Floats
from swarmbench.attest.verification import Verified
from swarmbench.errors import InputError
from swarmbench.evidence import LONGEST_ANSWER, Abridged, whole
from swarmbench.measure.figures import counted
from swarmbench.play.results import SoloArm, SwarmArm
from swarmbench.present.pages.details import Details, mark, readable
from swarmbench.present.pages.rendering import embedded
from swarmbench.present.pages.rules import rules
from swarmbench.present.text import inert
from swarmbench.reading import LETTERED
from swarmbench.spool import Spool

MOST_PAGE_BYTES = 25_000_000
_OPENINGS = (2000, 300, 60, 12)  # characters of a text that every item keeps: the longest that leave room for details
_SLACK = 1000  # bytes, for the note of what was left out and for punctuation

_Column = dict[str, Any]


def replay_data(
    verified: Verified, parts: Breakdowns, matrix_order: Sequence[str], wanted: Sequence[str], room: int
) -> tuple[list[bytes], str]:
    """JSON in pieces, and a sentence on what it has no room for. Details are 0 if empty, and 1 if left out."""
    order, columns = _by_importance(verified, wanted), _Columns(verified)
    data = columns.data() | {
        "matrix": matrix_order,
        "groups": {
            kind: [(part.name, np.flatnonzero(part.within).tolist()) for part in found]
            for kind, found in (("topic", parts.topics), ("label", parts.recall))
        },
    }
    encoded = embedded(data)
    room -= len(encoded) + len(b",0,0") * len(order) + _SLACK
    for opening in _OPENINGS:
        words = embedded(columns.words(opening))
        if 2 * len(words) <= room:
            break
    room -= len(words)

    source, spool = Details(verified), Spool()
    details = [spool.put(embedded(source.of(item, cut) or 0)) for item, cut in enumerate(columns.cut_short(opening))]
    kept = set()
    for item in order:
        if (size := len(details[item]) - 1) <= max(room, 0):
            kept.add(item)
            room -= size
    has_all = len(kept) == len(order)
    prompts = _within(room, (embedded(source.prompts(item) or 0) for item in range(len(order)))) if has_all else None
    left_out = (
        "" if prompts else _left_out(len(kept), len(order), "repeat" if verified.artefact.plan.repeats else "item")
    )
    pieces = [b'{"left_out":', embedded(left_out), b',"words":', words, b',"asked":', *_listed(prompts or [])]
    pieces += [
        b',"details":',
        *_listed([detail.read() if item in kept else b"1" for item, detail in enumerate(details)]),
    ]
    return [*pieces, b",", encoded[1:]], left_out


def _left_out(kept: int, total: int, noun: str) -> str:
    opening = f"To stay under {MOST_PAGE_BYTES // 10**6} MB, the page"
    if kept == total:
        return f"{opening} leaves out the prompts of later steps. It has every reply."
    return (
        f"{opening} has every item's answers, but the replies and steps of only {kept:,} of {counted(total, noun)}: "
        "first those that the swarm broke or fixed."
    )


def _by_importance(verified: Verified, wanted: Sequence[str]) -> list[int]:
    """Broken and fixed items take turns, so that a page that runs out of room tilts neither way."""
    ids, asked = [item.id for item in verified.results.measured.items], set(wanted)
    for unknown in sorted(asked - set(ids)):
        raise InputError(f"--item {unknown}: no measured item has that id; the report as .csv lists them")
    masks = {**items.notable(verified), "wrong": verified.results.swarm.scores < 1}
    found = {name: np.flatnonzero(mask).tolist() for name, mask in masks.items()}
    ranked = chain(
        (item for item, name in enumerate(ids) if name in asked),
        *zip_longest(found["broke"], found["fixed"]),
        *(found.get(name, ()) for name in ("no_answer", "dissent", "wrong")),
        range(len(ids)),
    )
    return [item for item in dict.fromkeys(ranked) if item is not None]


def _within(room: int, pieces: Iterator[bytes]) -> list[bytes] | None:
    found = []
    for piece in pieces:
        if (room := room - (len(piece) - 1)) < 0 and len(piece) > 1:
            return None
        found.append(piece)
    return found


def _kept(word: str, opening: int) -> int:
    return min(opening, LONGEST_ANSWER) if isinstance(word, Abridged) else opening


def _listed(pieces: Sequence[bytes]) -> list[bytes]:
    return [b"[", b",".join(pieces), b"]"]


class _Columns:
    """Items are counted among the measured ones. Texts and answers are places in one list of words."""

    def __init__(self, verified: Verified) -> None:
        self._verified, self._results = verified, verified.results
        self._places: dict[str, int] = {"": 0}
        self._mark_places: dict[str, int] = {}
        self._answers: list[Codes] = []  # every column of them
        self._works: set[str] = set()  # the words that may hold a program's files
        self._sheets = items.solo_sheets(verified)
        self._best = items.best_single(verified)

    def words(self, opening: int) -> list[str]:
        texts = ((self._text(word), _kept(word, opening)) for word in self._places)
        return [f"{text[:kept]}…" if len(text) > kept else text for text, kept in texts]

    def _text(self, word: str) -> str:
        return readable(word) if word in self._works else word

    def data(self) -> dict[str, Any]:
        results, plan, split = self._results, self._verified.artefact.plan, self._results.measured
        best = self._verified.artefact.report.best_single.member
        arms = [{"member": plan.name, "role": "swarm", **self._together(results.swarm)}]
        arms += [self._alone(arm, "member") for arm in results.members]
        arms += [self._alone(arm, "baseline") for arm in results.baselines]
        if control := results.control:
            arms.append({"member": control.rival.id, "role": "control", **self._together(control.arm)})
        return {
            "ids": [inert(item.id) for item in split.items],
            "repeats": plan.repeats or 1,
            "topics": [self._place(inert(item.topic or "")) for item in split.items],
            "questions": [self._place(item.prompt) for item in split.items],
            "choices": [list(map(self._place, item.choices or ())) for item in split.items],
            "lettered": split.scoring in LETTERED,
            "gold": list(map(self._place, results.marker.gold)),
            # The mean of a model's samples has a mark, but no answer of its own.
            "best": {"member": best, "mark": self._marks(self._best.scores, [None] * len(split.items))},
            "samples": [
                (rival.id, [arm.id for arm in rival.seats]) for rival in results.rivals if len(rival.seats) > 1
            ],
            "notable": {name: np.flatnonzero(mask).tolist() for name, mask in items.notable(self._verified).items()},
            "arms": arms,
            "marks": list(self._mark_places),
            "rules": rules(self._verified),
        }

    def cut_short(self, opening: int) -> Iterator[dict[int, str]]:
        """Item by item, and in full: its words of which the list has only the opening."""
        book, golds, answers = self._results.book, self._results.marker.gold, np.stack(self._answers, axis=1)
        for item, gold, codes in zip(self._results.measured.items, golds, answers, strict=True):
            words = [inert(item.topic or ""), item.prompt, *(item.choices or ()), gold]
            words += map(book.short, set(codes.tolist()))
            texts = {word: self._text(word) for word in words if word}
            yield {self._places[word]: whole(text) for word, text in texts.items() if len(text) > _kept(word, opening)}

    def _alone(self, arm: SoloArm, role: str) -> _Column:
        positions, sheet, ballots = self._results.positions, self._sheets[arm.member.id], self._results.swarm.ballots
        causes = sheet.column("why")
        column: _Column = {
            "member": arm.member.id,
            "role": role,
            "answer": self._coded(arm.answers),
            "mark": self._marks(arm.scores, [causes[position] for position in positions]),
        }
        if role == "member" and ballots is not None:
            cast = ballots[self._results.members.index(arm)]
            if not np.array_equal(cast, arm.answers):
                column["ballot"] = self._coded(cast)
        for name, values in (("confidence", arm.confidence), ("rating", arm.rating)):
            if not np.isnan(values).all():
                column[name] = [None if math.isnan(value) else float(f"{value:.6g}") for value in values.tolist()]
        return column

    def _together(self, arm: SwarmArm) -> _Column:
        """Where answers tie, the item has a list of them."""
        tied = [[place for place in places if place] for places in zip(*map(self._coded, arm.answers), strict=True)]
        silent = (arm.answers == NO_ANSWER).all(axis=0).tolist()
        return {
            "answer": [places if len(places) > 1 else sum(places) for places in tied],
            "mark": self._marks(arm.scores, ["undecided" if none else None for none in silent]),
        }

    def _coded(self, answers: Codes) -> list[int]:
        codes = answers.tolist()
        places = {code: self._place(self._results.book.short(code)) for code in dict.fromkeys(codes)}
        self._answers.append(answers)
        if self._results.measured.scoring == "checked":
            self._works.update(filter(None, map(self._results.book.short, places)))
        return list(map(places.__getitem__, codes))

    def _marks(self, scores: Floats, causes: Sequence[str | None]) -> list[int]:
        places = self._mark_places
        return [places.setdefault(word, len(places)) for word in map(mark, scores.tolist(), causes)]

    def _place(self, word: str | None) -> int:
        return self._places.setdefault(word or "", len(self._places))
