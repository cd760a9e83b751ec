"""One item in one arm: where a conversation's asks become calls, and meet the arm's fault and the budget."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from swarmbench.calls import SOLO, Call, Reply
from swarmbench.evidence import whole
from swarmbench.plan import prompts
from swarmbench.play import costs
from swarmbench.play.driver import Driver
from swarmbench.play.injection import delivered
from swarmbench.play.part import Part
from swarmbench.protocols.budget import Budget, Meter
from swarmbench.protocols.conversation import Ask, Heard, Task
from swarmbench.protocols.faults import Collapse, Fault
from swarmbench.scoring.written import Work

SWARM, COMPARISON = "swarm", "comparison"  # the arm with no fault, and calls that are not its own

_THIS_ITEM = np.ones(1, bool)


class Arm(NamedTuple):
    name: str
    learnt: Mapping[str, float]
    budget: Budget | None = None
    fault: Fault | None = None


class ItemEpisode:
    """Implements `InnerEpisode`."""

    def __init__(self, part: Part, driver: Driver, arm: Arm, place: int) -> None:
        self.members: Sequence[str] = part.ids
        self.listed: Sequence[str] = part.listed
        self.weights: Mapping[str, float] = part.weights
        self.learnt, self.is_faulted = arm.learnt, arm.fault is not None
        self.place, self.number = place, part.duties[place]
        self.rules = part.plan.played_by
        self.has_whole_answers = part.has_whole_answers
        self.crashed: set[str] = set()
        self._leaders: dict[str, str] = {}  # each answer heard so far, and the first that is the same
        self.spent, self.asks = costs.Spent(), 0
        self.spent_by: dict[str, costs.Spent] = defaultdict(costs.Spent)  # by role, in the swarm's own arm
        self.called: set[str] = set()
        self.turns: list[list[tuple[str, str | None]]] = []  # likewise: each round's speakers and their answers
        self._part, self._driver, self._arm = part, driver, arm
        self._item, self._position, self._round = part.split.items[place], part.positions[place], 0
        self._meter = Meter(1, arm.budget) if arm.budget else None
        seats = np.flatnonzero(arm.fault.struck[:, place]).tolist() if arm.fault else []
        self.struck = {part.targets[seat]: seat for seat in seats}

    @cached_property
    def task(self) -> Task:
        return self._part.task(self.place)

    @property
    def is_exhausted(self) -> bool:
        return self._meter is not None and bool(self._meter.exhausted[0])

    async def solo(self, members: Sequence[str] | None = None) -> dict[str, Heard]:
        asks = [
            Ask(member, SOLO, self.question_for(member)) for member in (self.members if members is None else members)
        ]
        return _by_member(asks, await self.ask_each(asks))

    async def ask(self, prompts: Mapping[str, str], step: str | None = None) -> dict[str, Heard]:
        asks = [Ask(member, step or f"round-{self._round + 1}", prompt) for member, prompt in prompts.items()]
        return _by_member(asks, await self.ask_each(asks))

    async def ask_each(self, asks: Sequence[Ask]) -> list[Heard | None]:
        self._round += 1
        replies = await self._ask_each(asks)
        if self._part.whole.scoring == "math":
            replies = await self._grouped(replies)
        if self._arm.name == SWARM:
            self.turns.append([(ask.member, reply.answer) for ask, reply in zip(asks, replies, strict=True) if reply])
        return replies

    async def mark(self, answers: Iterable[str]) -> None:
        """Have these marked now, while other items are still in play."""
        if self._part.marker.scorer:
            await self._part.marker.mark_each((self.place, self._part.book.code(answer)) for answer in answers)

    async def _ask_each(self, asks: Sequence[Ask]) -> list[Heard | None]:
        if self._meter:  # one at a time, so that each call is settled before the next is reserved
            return [await self._within_budget(ask, self._meter) for ask in asks]
        healthy = [ask for ask in asks if not self._is_altered(ask.member, self._round)]
        replies = iter(await self.call(list(map(self._call_for, healthy))))
        return [
            await self._altered(ask) if self._is_altered(ask.member, self._round) else self._hear(ask, next(replies))
            for ask in asks
        ]

    async def call(self, calls: Sequence[Call]) -> list[Reply]:
        """Make calls together, at this arm's cost."""
        replies, began, longest = await self._driver.replies(calls), self.spent.seconds, 0.0
        for call, reply in zip(calls, replies, strict=True):
            spent = self._part.billing.of_reply(self._part.members[call.member], reply)
            self.spent.add(spent)
            longest = max(longest, spent.seconds)
            if self._arm.name == SWARM:
                self._attribute(call.member, reply, spent)
        self.asks += len(calls)
        if not math.isnan(self.spent.seconds):
            self.spent.seconds = began + longest
        return replies

    def _attribute(self, member: str, reply: Reply, spent: costs.Spent) -> None:
        if member in self._part.rival_of:
            self.called.add(member)
            self.spent_by[self._part.rival_of[member]].add(spent)
            return
        for relayed in reply.relayed or ():  # the swarm is a program
            self.called.update(() if relayed.embedding else [relayed.member])
            self.spent_by[self._part.role_of(relayed)].add_call(self._part.members[relayed.member], relayed)

    @property
    def question(self) -> str:
        return self.question_for(self.listed[0])

    def question_for(self, member: str) -> str:
        return prompts.render(self._part.members[member], self._part.whole, self._item)

    def shuffled(self, members: Iterable[str], reader: str | None = None) -> list[str]:
        if not self.rules.shuffles:
            return list(members)
        tickets = self._part.tickets
        repeat = self._position % (self._part.plan.repeats or 1)
        item = f"{self._item.id}/{repeat}" if repeat else self._item.id
        label = f"swarmbench/order/1/{self._part.plan.seed}/{item}/{self._round}/{tickets.get(reader or '', '')}"
        return sorted(members, key=lambda member: hashlib.sha256(f"{label}/{tickets[member]}".encode()).digest())

    def fill(self, template: str, **values: str) -> str:
        return self._part.allowance.fill(template, **values)

    def count_text(self, characters: int) -> None:
        self._part.allowance.spend(characters)

    def is_down(self, member: str) -> bool:
        fault = self._arm.fault
        return fault is not None and fault.schedule.kind == "drop" and self._is_altered(member, self._round + 1)

    def collapse(self) -> Collapse | None:
        if not self._arm.fault or (schedule := self._arm.fault.schedule).kind not in ("drop", "partition"):
            return None
        crossing = delivered(schedule, self._part.plan.seed, self.members, self.place)
        return Collapse(schedule.round, self.struck.keys(), schedule.kind == "drop", crossing)

    def aside(self, *, unhindered: bool = False) -> "ItemEpisode":
        arm = Arm(COMPARISON, self.learnt) if unhindered else self._arm._replace(name=COMPARISON)
        aside = ItemEpisode(self._part, self._driver, arm, self.place)
        aside._leaders = self._leaders
        return aside

    async def _grouped(self, replies: Sequence[Heard | None]) -> list[Heard | None]:
        """Answers that are the same get one spelling, so that any protocol can compare them as strings."""
        book, scorer, leaders = self._part.book, self._part.marker.scorer, self._leaders
        assert scorer
        answers = [book.short(book.code(reply and reply.answer)) for reply in replies]
        if new := sorted(set(filter(None, answers)) - leaders.keys()):
            (followers,) = await scorer.group([[*dict.fromkeys(leaders.values()), *new]])
            leaders |= {answer: followers.get(answer, answer) for answer in new}
        return [
            reply._replace(answer=whole(leaders[answer])) if reply and answer else reply
            for reply, answer in zip(replies, answers, strict=True)
        ]

    async def _within_budget(self, ask: Ask, meter: Meter) -> Heard | None:
        is_altered = self._is_altered(ask.member, self._round)
        if is_altered and ask.step != SOLO:  # a solo call is charged all the same: the fault strikes its reply
            return None if self.is_exhausted else await self._altered(ask)
        call, member = self._call_for(ask), self._part.members[ask.member]
        worst = np.array(costs.worst_cost(member, call.question))[:, None]
        if not meter.reserve(_THIS_ITEM, worst)[0]:
            return None
        (reply,) = await self.call([call])
        meter.settle(_THIS_ITEM, np.array(self._part.billing.of_reply(member, reply).amounts)[:, None], worst)
        return await self._altered(ask) if is_altered else self._hear(ask, reply)

    def _call_for(self, ask: Ask) -> Call:
        question = prompts.question(self._part.members[ask.member], self._item, ask.prompt, ask.max_tokens)
        return Call(ask.member, ask.step, self._item.id, self._position, question, self._arm.name)

    def _hear(self, ask: Ask, reply: Reply) -> Heard:
        answer = reply.answer and whole(reply.answer)
        text = reply.text or (self._stated(answer) if answer else "")
        public = (self._part.reader.without_reasoning(text) or "").strip()
        if answer and reply.written is not None:
            public = Work.of(answer).shown()
        # A member that scores options replies with a bare letter, which tells the others too little.
        if self._part.members[ask.member].scores_options and answer in self.task.choices:
            public = f"{public} {self.task.choices[str(answer)]}"
        confidence = None if reply.confidence is None else float(reply.confidence)
        return Heard(public, answer, confidence, cut_off=reply.why in ("truncated", "refused"))

    def _stated(self, answer: str) -> str:
        return Work.of(answer).shown() if self.has_whole_answers else f"ANSWER: {answer}"

    def _is_altered(self, member: str, round: int) -> bool:
        return member in self.struck and self._arm.fault is not None and self._arm.fault.is_in_force(round)

    async def _altered(self, ask: Ask) -> Heard | None:
        """What the fault puts in place of a member's reply."""
        fault = self._arm.fault
        assert fault
        if fault.schedule.kind == "drop":
            self.crashed.add(ask.member)
            return None
        if (answer := self._part.book.text(int(fault.says[self.struck[ask.member], self.place]))) is None:
            return Heard("", None)
        self.count_text(len(answer))  # a fault can put one long answer in every mouth
        (own,) = await self._driver.replies([self._call_for(Ask(ask.member, SOLO, self.question_for(ask.member)))])
        text = ask.forge(answer) if ask.forge else self._stated(answer)
        # It is as sure as it was when healthy; wholly sure, if it had no confidence then.
        return Heard(text, answer, 1.0 if own.confidence is None else float(own.confidence))


def _by_member(asks: Sequence[Ask], replies: Sequence[Heard | None]) -> dict[str, Heard]:
    return {ask.member: reply for ask, reply in zip(asks, replies, strict=True) if reply is not None}
