"""The members and one part of the split, calibration or measured, in the form in which protocols meet them."""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from string import ascii_uppercase as LETTERS  # noqa: N812

import numpy as np

from swarmbench.arrays import Codes, Floats, Mask
from swarmbench.evidence import DIED, Question
from swarmbench.measure import costs
from swarmbench.measure.transcript import Call, Transcript, cost_of_rows
from swarmbench.plan import prompts
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.protocols.seats import Ask, Ballots, Heard, Runs, Task
from swarmbench.reading import normalise


class Stage:
    """Implements `Seats`. Items are counted within the part; `positions` places them in the whole split."""

    def __init__(self, plan: Plan, part: Split, positions: Sequence[int], transcript: Transcript) -> None:
        self.ids = sorted(member.id for member in plan.members)
        self.listed = [self.ids.index(member.id) for member in plan.members]
        self._part, self._positions, self._transcript = part, positions, transcript
        self.allowance = transcript.allowance
        self._outsider = plan.outsider
        self._pages = [transcript.solo[name] for name in self.ids]
        self.columns = slice(None) if isinstance(positions, range) else np.array(positions)
        self.weights = np.array([page.member.weight for page in self._pages], float)
        confidence = [page.confidence[self.columns] for page in self._pages]
        self.solo = Ballots(np.stack([page.answers[self.columns] for page in self._pages]), np.stack(confidence))
        self._task = cache(self._make_task)
        self._worst_solo_cost = cache(self._find_worst_solo_cost)

    def task(self, item: int) -> Task:
        return self._task(item)

    def question(self, row: int, item: int) -> str:
        return prompts.render(self._pages[row].member, self._part, self._part.items[item])

    def answer_text(self, answer: int) -> str | None:
        text = self._transcript.book.text(answer)
        self.allowance.spend(len(text or ""))  # a fault can put one long answer in every mouth
        return text

    def solo_reply(self, row: int, item: int) -> Heard:
        return self._spelled_out(row, item, self._pages[row].heard(self._positions[item]))

    def recorded_answers(self) -> Codes:
        assert self._outsider
        return self._transcript.solo[self._outsider.id].answers[self.columns]

    def run_program(self, down: Mask) -> Runs:
        assert self._outsider
        if down.any():
            rows = self._transcript.find([self._faulted_run(item, struck) for item, struck in enumerate(down.T)])
        else:
            rows = [(self._transcript.solo[self._outsider.id], position) for position in self._positions]
        reached = [page.reached(row) for page, row in rows]
        return Runs(
            answers=np.array([page.answers[row] for page, row in rows]),
            died=np.array([page.sheet.why is not None and page.sheet.why[row] in DIED for page, row in rows]),
            calls=np.array([[members.count(name) for members in reached] for name in self.ids], float),
            cost=cost_of_rows(rows),
        )

    def solo_cost(self, row: int) -> Floats:
        return self._pages[row].cost[:, self.columns]

    def worst_solo_cost(self, row: int) -> Floats:
        return self._worst_solo_cost(row)

    def call(self, asks: Sequence[Ask]) -> tuple[list[Heard], Floats]:
        calls = [Call(self.ids[ask.row], ask.step, self._positions[ask.item], self._question(ask)) for ask in asks]
        replies, cost = self._transcript.call(calls)
        return [self._spelled_out(ask.row, ask.item, reply) for ask, reply in zip(asks, replies, strict=True)], cost

    def worst_cost(self, ask: Ask) -> tuple[float, float]:
        return costs.worst_cost(self._pages[ask.row].member, self._question(ask))

    def _faulted_run(self, item: int, struck: Mask) -> Call:
        assert self._outsider
        entry = self._part.items[item]
        prompt, down = prompts.render(self._outsider, self._part, entry), tuple(compress(self.ids, struck))
        return Call(self._outsider.id, "faults", self._positions[item], Question(prompt, entry.choices, down=down))

    def _spelled_out(self, row: int, item: int, reply: Heard) -> Heard:
        """A member that scores options replies with a bare letter, which tells the others too little."""
        if self._pages[row].member.scores_options and reply.answer in (choices := self.task(item).choices):
            return reply._replace(text=f"{reply.text} {choices[reply.answer]}")
        return reply

    def _question(self, ask: Ask) -> Question:
        return Question(ask.prompt, self._part.items[ask.item].choices, ask.max_tokens)

    def _make_task(self, item: int) -> Task:
        entry, scoring = self._part.items[item], self._part.scoring
        choices = {}
        for letter, choice in zip(LETTERS, entry.choices or (), strict=False):
            if answer := letter if scoring == "choice" else normalise(choice, scoring, None):
                choices[self._transcript.book.code(answer)] = choice
        return Task(prompts.pose(self._part, entry), choices, entry.meta or {})

    def _find_worst_solo_cost(self, row: int) -> Floats:
        asks = (Ask(row, item, "", self.question(row, item)) for item in range(len(self._positions)))
        return np.array(list(map(self.worst_cost, asks)), float).T
