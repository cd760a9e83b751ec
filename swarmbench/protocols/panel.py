"""A protocol's way to its members in one arm. It applies the arm's fault, and meters the calls that are used."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes, Mask
from swarmbench.protocols.budget import Budget, Meter
from swarmbench.protocols.faults import Fault
from swarmbench.protocols.seats import Ask, Ballots, Heard, Seats

SILENCE = Heard("", NO_ANSWER, math.nan)

Forge = Callable[[Ask, int], str]  # the reply of a faulted member who is bent on some answer


class Panel:
    def __init__(self, seats: Seats, budget: Budget | None, fault: Fault | None, learnt: Mapping[str, float]) -> None:
        self.seats, self.fault, self.learnt = seats, fault, learnt
        self.size, self.items = seats.solo.answers.shape
        self.meter = Meter(self.items, budget)
        self.open = np.ones(self.items, bool)  # the items that are the swarm's to answer; a gate closes the rest
        self._solo = seats.solo
        if fault:
            answers = np.where(fault.alters(1), fault.says, seats.solo.answers)
            # A faulted member is as sure as it was when healthy; wholly sure, if it had no confidence then.
            forged = fault.alters(1) & np.isnan(seats.solo.confidence)
            self._solo = Ballots(answers, np.where(forged, 1.0, seats.solo.confidence))

    def aside(self) -> "Panel":
        """The same panel, for a comparison whose calls are not the swarm's own cost."""
        other = Panel(self.seats, self.meter.budget, self.fault, self.learnt)
        other.open = self.open
        return other

    def crashed(self, round: int) -> Mask:
        if self.fault and self.fault.schedule.kind == "drop":
            return self.fault.alters(round)
        return np.broadcast_to(False, (self.size, self.items))

    def solo(self) -> Ballots:
        """What every member answers alone. This is round 1 of any protocol that starts with it."""
        return Ballots(np.stack([self.solo_answers(row, self.open) for row in range(self.size)]), self._solo.confidence)

    def solo_answers(self, row: int, wanted: Mask) -> Codes:
        return np.where(self._take_solo(row, wanted), self._solo.answers[row], NO_ANSWER)

    def solo_replies(self, rows: Iterable[int]) -> list[dict[int, Heard]]:
        """For each item, the solo reply of each of these members that is heard."""
        replies: list[dict[int, Heard]] = [{} for _ in range(self.items)]
        crashed, altered = self.crashed(1), self._altered(1)
        for row in rows:
            for item in np.flatnonzero(self._take_solo(row, self.open) & ~crashed[row]).tolist():
                forged = altered[row, item]
                replies[item][row] = (
                    self._forged(Ask(row, item, "", "")) if forged else self.seats.solo_reply(row, item)
                )
        return replies

    def ask(self, round: int, asks: Sequence[Ask], forge: Forge | None = None) -> dict[Ask, Heard]:
        """Replies, in the order asked. A crashed member's is SILENCE; an ask beyond the budget has none."""
        asks = [ask for ask in asks if self.open[ask.item]]
        altered, crashed = self._altered(round), self.crashed(round)
        heard: dict[Ask, Heard] = {}
        for wave in self._waves(asks):
            heard |= self._call([ask for ask in wave if not altered[ask.row, ask.item]])
            for ask in wave:
                if altered[ask.row, ask.item] and not self.meter.exhausted[ask.item]:
                    heard[ask] = SILENCE if crashed[ask.row, ask.item] else self._forged(ask, forge)
        return {ask: heard[ask] for ask in asks if ask in heard}

    def _altered(self, round: int) -> Mask:
        return self.fault.alters(round) if self.fault else np.broadcast_to(False, (self.size, self.items))

    def _forged(self, ask: Ask, forge: Forge | None = None) -> Heard:
        assert self.fault
        answer = int(self.fault.says[ask.row, ask.item])
        if answer == NO_ANSWER:
            return Heard("", NO_ANSWER, math.nan)
        text = forge(ask, answer) if forge else f"ANSWER: {self.seats.answer_text(answer)}"
        return Heard(text, answer, float(np.nan_to_num(self.seats.solo.confidence[ask.row, ask.item], nan=1.0)))

    def _take_solo(self, row: int, wanted: Mask) -> Mask:
        asked, worst = wanted & self.open, self.seats.solo_cost(row)
        if self.meter.budget:
            worst = self.seats.worst_solo_cost(row)
            asked = self.meter.reserve(asked, worst)
        if self.meter.budget or not self.fault:  # a faulted arm's cost is not reported
            self.meter.settle(np.flatnonzero(asked), self.seats.solo_cost(row)[:, asked], worst[:, asked])
        return asked

    def _waves(self, asks: Sequence[Ask]) -> list[Sequence[Ask]]:
        """Under a budget an item's calls go one at a time, so that each is settled before the next is reserved."""
        if not self.meter.budget:
            return [asks]
        waves: dict[int, list[Ask]] = defaultdict(list)
        earlier: Counter[int] = Counter()
        for ask in asks:
            waves[earlier[ask.item]].append(ask)
            earlier[ask.item] += 1
        return list(waves.values())

    def _call(self, asks: Sequence[Ask]) -> dict[Ask, Heard]:
        worst = np.zeros((2, self.items))
        if self.meter.budget:
            wanted = np.zeros(self.items, bool)
            for ask in asks:
                wanted[ask.item], worst[:, ask.item] = True, self.seats.worst_cost(ask)
            allowed = self.meter.reserve(wanted, worst)
            asks = [ask for ask in asks if allowed[ask.item]]
        replies, cost = self.seats.call(asks)
        items = np.array([ask.item for ask in asks], np.intp)
        self.meter.settle(items, cost, worst[:, items])
        return dict(zip(asks, replies, strict=True))
