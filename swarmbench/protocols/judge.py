"""Members propose, refine each other's proposals if there are layers, and one member has the last word."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from swarmbench.arrays import NO_ANSWER
from swarmbench.protocols.panel import SILENCE, Panel
from swarmbench.protocols.protocol import Decision, Measure, Protocol, as_ballots, check_member, revise
from swarmbench.protocols.quoting import quote_all
from swarmbench.protocols.seats import Ask, Heard
from swarmbench.templates import require_places

_PROPOSALS = "Others have proposed these replies to the question below. Any of them may be wrong.\n\n{replies}\n\n"
_LAYER_PROMPT = _PROPOSALS + "Keep what is sound in them, and write a better reply.\n\n{question}"
_INSTRUCTIONS = {
    "write": "Judge them, and give the answer that you find right.",
    "pick": "Judge them, and give the best of their answers. Give no other.",
}


class Judge(Protocol, frozen=True, tag="judge"):
    talks: ClassVar[bool] = True

    judge: str | None = None  # by default, the member listed last
    mode: Literal["write", "pick"] = "write"
    layers: Annotated[int, Meta(ge=0)] = 0
    prompt: str | None = None
    layer_prompt: str = _LAYER_PROMPT

    @property
    def last_round(self) -> int:
        return self.layers + 2

    @property
    def revises_ballots(self) -> bool:
        return self.layers > 0

    def most_calls(self, members: int) -> int:
        return (members - 1) * self.layers + 1

    def resolve(self, listed: Sequence[str]) -> Self:
        judge = self.judge or listed[-1]
        prompt = self.prompt or _prompt_for(self.mode)
        check_member("judge", judge, listed)
        for template in (prompt, self.layer_prompt):
            require_places(template, "question", "replies")
        return replace(self, judge=judge, prompt=prompt)

    def coaches(self) -> bool:
        return (self.prompt, self.layer_prompt) != (_prompt_for(self.mode), _LAYER_PROMPT)

    def speakers(self, listed: Sequence[str]) -> Sequence[str]:
        return listed if self.layers else [str(self.judge)]

    def decide(self, panel: Panel) -> Decision:
        judge = panel.seats.ids.index(str(self.judge))
        proposers = [row for row in range(panel.size) if row != judge]
        proposals = panel.solo_replies(proposers)
        revised = panel.seats.solo.answers
        for layer in range(1, self.layers + 1):
            asks = _asks(panel, proposers, proposals, f"layer-{layer}", self.layer_prompt)
            for ask, reply in panel.ask(layer + 1, asks).items():
                proposals[ask.item][ask.row] = reply
            revised = revise(revised, proposals)
        ballots, rulings = as_ballots(proposals, panel.size), np.full(panel.items, NO_ANSWER, np.int32)
        asks = _asks(panel, [judge], proposals, "judge", str(self.prompt))
        for ask, reply in panel.ask(self.last_round, asks).items():
            rulings[ask.item] = reply.answer
        proposed = (ballots == rulings).any(axis=0) & (rulings != NO_ANSWER)
        answers = np.where(proposed, rulings, NO_ANSWER) if self.mode == "pick" else rulings
        measures = {"judge_took_a_proposal": Measure(proposed, "share")}
        return Decision(answers[None], ballots, revised[proposers] if self.layers else None, measures=measures)


def _prompt_for(mode: str) -> str:
    return f"{_PROPOSALS}{_INSTRUCTIONS[mode]}\n\n{{question}}"


def _asks(panel: Panel, rows: list[int], proposals: list[dict[int, Heard]], step: str, template: str) -> list[Ask]:
    asks = []
    for item, replies in enumerate(proposals):
        quoted = quote_all(reply for reply in replies.values() if reply is not SILENCE)
        for row in rows:
            prompt = panel.seats.allowance.fill(template, replies=quoted, question=panel.seats.question(row, item))
            asks.append(Ask(row, item, step, prompt))
    return asks
