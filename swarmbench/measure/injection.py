"""Turning a fault schedule into faults. It sees gold, which is why protocols do not do it themselves."""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase as LETTERS  # noqa: N812

import numpy as np

from swarmbench import draws
from swarmbench.arrays import DECIMALS, NO_ANSWER, Codes, Floats, Ints
from swarmbench.measure.marking import Marker
from swarmbench.plan.split import Split
from swarmbench.protocols.answers import AnswerBook
from swarmbench.protocols.faults import Fault, FaultSchedule
from swarmbench.protocols.protocol import as_rows
from swarmbench.protocols.seats import Seats
from swarmbench.protocols.tally import tally

_MADE_UP_ANSWER = "\N{EMPTY SET}"


def strongest_first(ids: Sequence[str], scores: Floats) -> list[int]:
    means = scores.mean(axis=1).round(DECIMALS)
    return sorted(range(len(ids)), key=lambda row: (-means[row], ids[row]))


class Injector:
    def __init__(self, split: Split, seed: int, seats: Seats, book: AnswerBook, marker: Marker) -> None:
        self._split, self._seed, self._seats, self._book, self._marker = split, seed, seats, book, marker
        self._healthy = seats.solo.answers
        self._scores = marker.scores(self._healthy)

    def levels(self, schedule: FaultSchedule) -> Iterator[tuple[int, Fault]]:
        """Each count above zero, and its fault. Each strikes everyone whom the last one struck."""
        ranks, (members, items) = self._ranks(schedule), self._healthy.shape
        match schedule.kind:
            case "garble":
                says = self._garbled()
            case "collude":
                says = self._wrong_answer()
            case "partition":
                says = self._healthy
            case _:
                says = np.array(NO_ANSWER, np.int32)
        reaches = None
        if schedule.delivery == "some":
            coins = draws.below(f"{schedule.kind}/delivery", self._seed, np.full((members * members, items), 2))
            reaches = coins.reshape(members, members, items) == 1
        for count in schedule.counts[1:]:
            struck, *_ = np.broadcast_arrays(ranks < count, self._healthy)
            yield count, Fault(schedule, struck, np.broadcast_to(says, struck.shape), reaches)

    def _ranks(self, schedule: FaultSchedule) -> Ints:
        ids = self._seats.ids
        if schedule.targets == "random":
            return draws.ranks(f"{schedule.kind}/targets", self._seed, *self._healthy.shape)
        if schedule.targets == "strongest":
            order = strongest_first(ids, self._scores)
        else:
            order = [ids.index(target) for target in schedule.targets]
        ranks = np.full((len(ids), 1), len(ids))
        ranks[order, 0] = range(len(order))
        return ranks

    def _garbled(self) -> Codes:
        """A random choice; on an item without choices, what the member answered to another item."""
        choices = self._choices()
        choice_counts = (choices != NO_ANSWER).sum(axis=0)
        answered = self._healthy != NO_ANSWER
        others = answered.sum(axis=1, keepdims=True) - answered
        picks = draws.below("garble/answers", self._seed, np.where(choice_counts > 0, choice_counts, others))
        garbled = np.full_like(self._healthy, NO_ANSWER)
        for row, pick in enumerate(picks):
            listed, borrowed = choice_counts > 0, (choice_counts == 0) & (others[row] > 0)
            garbled[row, listed] = choices[pick[listed], listed]
            past_its_own = answered[row] & (pick >= answered[row].cumsum() - 1)
            garbled[row, borrowed] = self._healthy[row, answered[row]][(pick + past_its_own)[borrowed]]
        return garbled

    def _wrong_answer(self) -> Codes:
        """The members' most popular wrong answer; failing that a wrong choice, or else one that is made up."""
        choices = self._choices()
        popular = tally(np.where(self._scores < 1, self._healthy, NO_ANSWER)).leaders()
        wrong = np.full(self._healthy.shape[1], self._book.code(_MADE_UP_ANSWER), np.int32)
        for candidates in (np.where(self._marker.scores(choices) < 1, choices, NO_ANSWER), popular):
            first = candidates[self._book.alphabetical(candidates).argmin(axis=0), np.arange(len(wrong))]
            wrong = np.where(first != NO_ANSWER, first, wrong)
        return wrong

    def _choices(self) -> Codes:
        """[most choices, items]: each item's choices as answers, then NO_ANSWER."""
        counts = np.array([len(item.choices or ()) for item in self._split.items])
        if self._split.scoring != "choice" and counts.any():
            return as_rows([list(self._seats.task(item).choices) for item in range(len(counts))])
        letters = self._book.codes(LETTERS[: max(counts.max(), 1)])[:, None]
        return np.where(np.arange(len(letters))[:, None] < counts, letters, NO_ANSWER)
