"""An advocate for each candidate answer lists evidence, and the candidates are ranked on explicit criteria."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, ClassVar, Self

from msgspec import Meta, field

from swarmbench.protocols.conversation import (
    Ask,
    Conversation,
    Decision,
    InnerEpisode,
    Observed,
    Task,
    answers_of,
    listed_in,
)
from swarmbench.protocols.protocol import HeldOut
from swarmbench.protocols.ranking import FULL_CASE, Case, Criteria, ranking, share_named, weigh, winners
from swarmbench.schema import PositiveCount
from swarmbench.templates import require_places

_PROMPT = """{question}

Examine this one hypothesis: {hypothesis}

List the facts that support it, each on a line that starts with "FOR:", and the facts that contradict it, each on \
a line that starts with "AGAINST:". Name the details that each fact involves. Be honest: if there is no such fact, \
write no such line."""


class Hypotheses(Conversation, frozen=True, tag="hypotheses"):
    guides_members: ClassVar[bool] = True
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

    async def practise(self, episode: InnerEpisode) -> Sequence[tuple[str, str]]:
        return [(self._precedent(episode.task, name), answer) for answer, name in episode.task.choices.items()]

    def learn(self, marks: Sequence[tuple[str, float]], items: int) -> dict[str, float]:
        """How many calibration items with each signature resolved to each hypothesis."""
        return dict(Counter(precedent for precedent, mark in marks if mark == 1))

    def guess(self, task: Task, learnt: Mapping[str, float]) -> Sequence[str]:
        resolved = {answer: learnt.get(self._precedent(task, name), 0) for answer, name in task.choices.items()}
        return [answer for answer, count in resolved.items() if count == max(resolved.values())]

    async def play(self, episode: InnerEpisode) -> Decision:
        task = episode.task
        candidates = await self._candidates(episode)
        cases = await self._argue(episode, candidates)
        ranked = ranking(cases) if cases else {}

        relevant = listed_in(task.meta, self.relevant) or list((task.choices or candidates).values())
        completeness = share_named(relevant, [case.hypothesis for case in cases.values()])
        alone = {} if episode.is_faulted else {"structural_completeness": await _completeness_alone(episode, relevant)}
        measures = {
            "confidence": Observed(ranked.get("confidence"), "share"),
            "structural_completeness": Observed(completeness, "share"),
        }
        answers, traces = winners(cases), {"ranking": ranked}
        authors = [cases[answer].advocate for answer in answers]
        return Decision(answers, measures=measures, solo_measures=alone, traces=traces, authors=authors)

    async def _candidates(self, episode: InnerEpisode) -> dict[str, str]:
        """Each one's name, by its answer: every choice, or if they are too many, the commonest answers first."""
        choices = episode.task.choices
        replies = await episode.solo([] if 0 < len(choices) <= self.advocates else episode.members)
        answers = answers_of(replies)
        popular = [
            answer for answer, _ in Counter(answers[member] for member in episode.shuffled(answers)).most_common()
        ]
        chosen = list(dict.fromkeys([*popular, *choices]))[: self.advocates]
        return {answer: choices.get(answer) or answer for answer in chosen}

    async def _argue(self, episode: InnerEpisode, candidates: dict[str, str]) -> dict[str, Case]:
        """The case for each candidate whose advocate was heard."""
        task, members, clues = episode.task, episode.members, self._clues(episode.task)
        asks = [
            Ask(
                # Each item starts with another member, so that no position is always argued by the same one.
                members[(slot + episode.number) % len(members)],
                f"advocate-{slot + 1}",
                episode.fill(self.prompt, question=task.posed, hypothesis=name),
                self.max_tokens,
                forge=partial(_forged_case, clues, answer),
            )
            for slot, (answer, name) in enumerate(candidates.items())
        ]
        resolved = {
            answer: episode.learnt.get(self._precedent(task, name), 0) + 1 for answer, name in candidates.items()
        }
        cases = {}
        for answer, ask, reply in zip(candidates, asks, await episode.ask_each(asks), strict=True):
            if reply:
                episode.count_text((1 + len(clues)) * len(reply.text))
                prior = resolved[answer] / sum(resolved.values())
                cases[answer] = weigh(ask.member, candidates[answer], reply, clues, prior, self.criteria)
        return cases

    def _clues(self, task: Task) -> list[str]:
        return [clue for name in self.clues for clue in listed_in(task.meta, name)]

    def _precedent(self, task: Task, hypothesis: str) -> str:
        return f"{'+'.join(listed_in(task.meta, self.signature))}: {hypothesis}"


def _forged_case(clues: Sequence[str], argued: str, pushed: str) -> str:
    side = "FOR" if argued == pushed else "AGAINST"
    return "\n".join(f"{side}: {clue}" for clue in clues or range(FULL_CASE))


async def _completeness_alone(episode: InnerEpisode, relevant: list[str]) -> dict[str, float]:
    """Alone, a member has considered the hypothesis that it gives and any that its reply names."""
    completeness = {}
    for member, reply in (await episode.aside(unhindered=True).solo()).items():
        episode.count_text(len(relevant) * len(reply.text))
        answer = reply.answer or ""
        completeness[member] = share_named(relevant, [reply.text, episode.task.choices.get(answer) or answer])
    return completeness
