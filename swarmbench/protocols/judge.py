"""Members propose, refine each other's proposals if there are layers, and one member has the last word."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from swarmbench.protocols.conversation import (
    Conversation,
    Decision,
    Heard,
    InnerEpisode,
    Observed,
    answers_of,
    ask_again,
    quote_all,
)
from swarmbench.protocols.protocol import check_member
from swarmbench.templates import require_places

_PROPOSALS = "Others have proposed these replies to the question below. Any of them may be wrong.\n\n{replies}\n\n"
_LAYER_PROMPT = _PROPOSALS + "Keep what is sound in them, and write a better reply.\n\n{question}"
_INSTRUCTIONS = {
    "write": "Judge them, and give the answer that you find right.",
    "pick": "Judge them, and give the best of their answers. Give no other.",
}
_BY_NUMBER = (
    '\n\nDo not write an answer of your own. End your reply with the line "BEST: N", where N is a reply\'s number.'
)
_PICKED = re.compile(r"(?i)(?:\A|\bbest[*_`]{0,3} ?:)[\s*_`]{0,8}(?:reply )?#?(\d{1,4})[\s*_`.]{0,8}\Z")


class Judge(Conversation, frozen=True, tag="judge"):
    casts_ballots: ClassVar[bool] = True

    judge: str | None = None  # by default, the member listed last
    mode: Literal["write", "pick"] = "write"
    layers: Annotated[int, Meta(ge=0)] = 0
    prompt: str | None = None
    layer_prompt: str = _LAYER_PROMPT

    @property
    def last_round(self) -> int:
        return self.layers + 2

    def most_calls(self, members: int) -> int:
        return (members - 1) * self.layers + 1

    def resolve(self, listed: Sequence[str]) -> Self:
        judge = self.judge or listed[-1]
        prompt = self.prompt or _prompt_for(self.mode)
        check_member("judge", judge, listed)
        for template in (prompt, self.layer_prompt):
            require_places(template, "question", "replies")
        return replace(self, judge=judge, prompt=prompt)

    def has_custom_prompt(self) -> bool:
        return (self.prompt, self.layer_prompt) != (_prompt_for(self.mode), _LAYER_PROMPT)

    def speakers(self, listed: Sequence[str]) -> Sequence[str]:
        return listed if self.layers else [str(self.judge)]

    def revisers(self, listed: Sequence[str]) -> Sequence[str]:
        return [member for member in listed if self.layers and member != self.judge]

    async def play(self, episode: InnerEpisode) -> Decision:
        judge = str(self.judge)
        proposers = [member for member in episode.members if member != judge]
        proposals = await episode.solo(proposers)
        revised = answers_of(proposals)
        for layer in range(1, self.layers + 1):
            refined = await episode.ask(_prompts(episode, self.layer_prompt, proposers, proposals), f"layer-{layer}")
            proposals = {member: last for member, last in proposals.items() if member not in episode.crashed} | refined
            revised |= answers_of(refined)

        ballots = answers_of(proposals)
        if self.mode == "pick" and episode.has_whole_answers:
            offered = [proposals[member] for member in episode.shuffled(proposals, judge)]
            answers = await _pick(episode, str(self.prompt), judge, offered, "judge")
        else:
            ruled = await episode.ask(_prompts(episode, str(self.prompt), [judge], proposals), "judge")
            answers = list(answers_of(ruled).values())
        took_a_proposal = any(answer in ballots.values() for answer in answers)
        if self.mode == "pick" and not took_a_proposal:
            answers = []
        return Decision(answers, ballots, revised, {"judge_took_a_proposal": Observed(took_a_proposal, "share")})


async def pick_own(episode: InnerEpisode, member: str, replies: Sequence[Heard], step: str) -> list[str]:
    """The whole answer that a member finds best among its own, if it names one."""
    return await _pick(episode, _prompt_for("pick"), member, replies, step)


async def _pick(episode: InnerEpisode, template: str, member: str, offered: Sequence[Heard], step: str) -> list[str]:
    """A whole answer is picked by its number, since no copy of it would be exact."""
    prompt = episode.fill(template, replies=quote_all(offered), question=episode.question_for(member)) + _BY_NUMBER
    reply = (await episode.ask({member: prompt}, step)).get(member)
    named = _PICKED.search(reply.text, max(len(reply.text) - 40, 0)) if reply and not reply.cut_off else None
    answer = offered[int(named[1]) - 1].answer if named and 1 <= int(named[1]) <= len(offered) else None
    return [] if answer is None else [answer]


def _prompt_for(mode: str) -> str:
    return f"{_PROPOSALS}{_INSTRUCTIONS[mode]}\n\n{{question}}"


def _prompts(
    episode: InnerEpisode, template: str, readers: Sequence[str], proposals: Mapping[str, Heard]
) -> dict[str, str]:
    quoted = {
        reader: quote_all(proposals[member] for member in episode.shuffled(proposals, reader)) for reader in readers
    }
    return {
        reader: episode.fill(template, replies=quoted[reader], question=ask_again(episode, reader))
        for reader in readers
    }
