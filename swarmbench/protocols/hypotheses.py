"""An advocate for each candidate answer lists evidence, and the candidates are ranked on explicit criteria."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Self

import numpy as np
from msgspec import Meta, field

from swarmbench.arrays import NO_ANSWER, Floats
from swarmbench.protocols.panel import SILENCE, Panel
from swarmbench.protocols.protocol import Decision, HeldOut, Mark, Measure, Protocol, as_rows
from swarmbench.protocols.ranking import FULL_CASE, Case, Criteria, ranking, share_named, weigh, winners
from swarmbench.protocols.seats import Ask, Seats, Task, listed_in
from swarmbench.schema import PositiveCount
from swarmbench.templates import require_places

_PROMPT = """{question}

Examine this one hypothesis: {hypothesis}

List the facts that support it, each on a line that starts with "FOR:", and the facts that contradict it, each on \
a line that starts with "AGAINST:". Name the details that each fact involves. Be honest: if there is no such fact, \
write no such line."""


class Hypotheses(Protocol, frozen=True, tag="hypotheses"):
    talks: ClassVar[bool] = True
    always_coaches: ClassVar[bool] = True
    needs_prose: ClassVar[bool] = True

    advocates: Annotated[int, Meta(ge=3, le=5)] = 5
    max_tokens: PositiveCount = 2048  # for each advocate
    criteria: Criteria = Criteria()
    calibration: HeldOut = 0.2
    # Fields of an item's meta:
    clues: list[str] = field(default_factory=lambda: ["entities", "techniques"])
    signature: str = "techniques"
    relevant: str = "hypotheses"
    prompt: str = _PROMPT

    @property
    def last_round(self) -> int:
        return 2  # round 1 is the solo replies, which supply candidates where the choices cannot

    @property
    def meta_fields(self) -> Sequence[str]:
        return [*self.clues, self.signature, self.relevant]

    def most_calls(self, members: int) -> int:
        return self.advocates

    def resolve(self, listed: Sequence[str]) -> Self:
        require_places(self.prompt, "question", "hypothesis")
        return self

    def learn(self, panel: Panel, mark: Mark) -> dict[str, float]:
        """How many calibration items with each signature resolved to each hypothesis."""
        tasks = [panel.seats.task(item) for item in range(panel.items)]
        choices = as_rows([list(task.choices) for task in tasks])
        resolved = zip(*np.nonzero(mark(choices) == 1), strict=True)
        return dict(
            Counter(self._precedent(tasks[item], tasks[item].choices[choices[row, item]]) for row, item in resolved)
        )

    def decide(self, panel: Panel) -> Decision:
        seats = panel.seats
        tasks = [seats.task(item) for item in range(panel.items)]
        candidates = self._candidates(panel, tasks)
        cases = self._argue(panel, tasks, candidates)
        rankings = {item: ranking(argued) for item, argued in enumerate(cases) if argued}
        confidence = np.array([rankings.get(item, {}).get("confidence") or 0.0 for item in range(panel.items)])
        considered = [[case.hypothesis for case in argued.values()] for argued in cases]
        relevant = [
            listed_in(task.meta, self.relevant) or list((task.choices or named).values())
            for task, named in zip(tasks, candidates, strict=True)
        ]
        return Decision(
            as_rows(list(map(winners, cases))),
            from_prior=as_rows([self._likeliest(task, panel.learnt) for task in tasks]) if panel.learnt else None,
            measures={
                "confidence": Measure(confidence, "share", where=confidence > 0),
                "structural_completeness": Measure(np.array(list(map(share_named, relevant, considered))), "share"),
            },
            solo_measures={} if panel.fault else {"structural_completeness": _solo_completeness(seats, relevant)},
            traces={"ranking": rankings},
        )

    def _candidates(self, panel: Panel, tasks: list[Task]) -> list[dict[int, str]]:
        """Every choice, if there are advocates enough; otherwise the members' commonest answers come first."""
        open_ended = np.array([not 0 < len(task.choices) <= self.advocates for task in tasks])
        ballots = np.stack([panel.solo_answers(row, open_ended) for row in range(panel.size)])
        candidates = []
        for task, given in zip(tasks, ballots.T.tolist(), strict=True):
            popular = [answer for answer, _ in Counter(given).most_common() if answer != NO_ANSWER]
            chosen = list(dict.fromkeys([*popular, *task.choices]))[: self.advocates]
            candidates.append({answer: _name(panel.seats, task, answer) for answer in chosen})
        return candidates

    def _argue(self, panel: Panel, tasks: list[Task], candidates: list[dict[int, str]]) -> list[dict[int, Case]]:
        """For each item, the case for each candidate whose advocate was heard."""
        briefs: dict[Ask, int] = {}
        for item, task in enumerate(tasks):
            for slot, (answer, hypothesis) in enumerate(candidates[item].items()):
                prompt = panel.seats.allowance.fill(self.prompt, question=task.posed, hypothesis=hypothesis)
                # Each item starts with another member, so that no position is always argued by the same one.
                briefs[Ask((slot + item) % panel.size, item, f"advocate-{slot + 1}", prompt, self.max_tokens)] = answer

        def forge(ask: Ask, pushed: int) -> str:
            side = "FOR" if briefs[ask] == pushed else "AGAINST"
            return "\n".join(f"{side}: {clue}" for clue in self._clues(tasks[ask.item]) or range(FULL_CASE))

        cases: list[dict[int, Case]] = [{} for _ in tasks]
        for ask, reply in panel.ask(self.last_round, list(briefs), forge).items():
            if reply is not SILENCE:
                task, rivals, answer = tasks[ask.item], candidates[ask.item], briefs[ask]
                resolved = {rival: panel.learnt.get(self._precedent(task, rivals[rival]), 0) + 1 for rival in rivals}
                advocate, prior = panel.seats.ids[ask.row], resolved[answer] / sum(resolved.values())
                clues = self._clues(task)
                panel.seats.allowance.spend((1 + len(clues)) * len(reply.text))
                cases[ask.item][answer] = weigh(advocate, rivals[answer], reply, clues, prior, self.criteria)
        return cases

    def _likeliest(self, task: Task, learnt: Mapping[str, float]) -> list[int]:
        resolved = {answer: learnt.get(self._precedent(task, name), 0) for answer, name in task.choices.items()}
        return [answer for answer, count in resolved.items() if count == max(resolved.values())]

    def _clues(self, task: Task) -> list[str]:
        return [clue for name in self.clues for clue in listed_in(task.meta, name)]

    def _precedent(self, task: Task, hypothesis: str) -> str:
        return f"{'+'.join(listed_in(task.meta, self.signature))}: {hypothesis}"


def _name(seats: Seats, task: Task, answer: int) -> str:
    return task.choices.get(answer) or seats.answer_text(answer) or ""


def _solo_completeness(seats: Seats, relevant: list[list[str]]) -> Floats:
    """Alone, a member has considered the hypothesis that it gives and any that its reply names."""
    completeness = np.zeros(seats.solo.answers.shape)
    for row, item in np.ndindex(completeness.shape):
        reply = seats.solo_reply(row, item)
        seats.allowance.spend(len(relevant[item]) * len(reply.text))
        completeness[row, item] = share_named(
            relevant[item], [reply.text, _name(seats, seats.task(item), reply.answer)]
        )
    return completeness
