"""Members answer, read the others' replies, and answer again; then they vote."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self, get_args

from msgspec import Meta

from swarmbench.protocols.checkpoint import CheckpointVerdict, Directive, Ruling, SharedBallots
from swarmbench.protocols.conversation import (
    Conversation,
    Decision,
    Heard,
    InnerEpisode,
    Observed,
    answers_of,
    ask_again,
    quote,
    quote_all,
)
from swarmbench.protocols.votes import Rule, vote
from swarmbench.schema import PositiveCount
from swarmbench.templates import require_places

_PROMPT = """You are on a panel that is debating the question below.

Your last reply:
{own}

The other members' replies:

{replies}

Weigh their reasoning against your own, then answer again.

{question}"""


class Debate(Conversation, frozen=True, tag="debate"):
    casts_ballots: ClassVar[bool] = True
    has_checkpoints: ClassVar[bool] = True

    rounds: Annotated[int, Meta(ge=2)] = 2  # the first is the members' solo replies
    vote: Rule = "plurality"
    on_contradiction: Literal["fall_back", "halt"] = "fall_back"
    least_survivors: PositiveCount = 1
    prompt: str = _PROMPT

    @property
    def last_round(self) -> int:
        return self.rounds

    def resolve(self, listed: Sequence[str]) -> Self:
        require_places(self.prompt, "question", "replies")
        return self

    def has_custom_prompt(self) -> bool:
        return self.prompt != _PROMPT

    def revisers(self, listed: Sequence[str]) -> Sequence[str]:
        return listed

    async def play(self, episode: InnerEpisode) -> Decision:
        shared = SharedBallots(episode, Directive(self.on_contradiction, self.least_survivors))
        replies = await episode.solo()
        revised = answers_of(replies)
        shared.end_round(replies)
        for round in range(2, self.rounds + 1):
            if not shared.speakers:
                break
            prompts = {member: self._prompt_for(member, shared.ballots, episode) for member in shared.speakers}
            replies = await episode.ask(prompts, f"round-{round}")
            revised |= answers_of(replies)
            # A member whom the budget leaves unasked keeps its last ballot.
            shared.end_round({member: last for member, last in shared.ballots.items() if member in prompts} | replies)

        ballots, members = answers_of(shared.ballots), episode.members
        answers = vote(self.vote, list(map(ballots.get, members)), [episode.weights[member] for member in members])
        if shared.collapse:
            recovered = shared.ruling is not None and shared.ruling.action != "halt"
            return Decision(
                answers,
                ballots,
                measures=_rulings(shared.ruling),
                scored_in={"score_after_recovery": recovered},
                traces={"checkpoints": shared.checkpoints},
            )
        alone = answers_of(await episode.aside(unhindered=True).solo(list(revised)))
        changed = sum(answer != alone.get(member) for member, answer in revised.items())
        measures = {
            "ballots_changed": Observed(changed / len(members), "share"),
            "ballots_missing": Observed((len(members) - len(ballots)) / len(members), "share"),
        }
        return Decision(answers, ballots, revised, measures, traces={"state_hashes": shared.hashes})

    def _prompt_for(self, member: str, ballots: dict[str, Heard], episode: InnerEpisode) -> str:
        others = quote_all(ballots[other] for other in episode.shuffled(ballots, member) if other != member)
        return episode.fill(
            self.prompt, own=quote(ballots.get(member)), replies=others, question=ask_again(episode, member)
        )


def _rulings(ruling: Ruling | None) -> dict[str, Observed]:
    shares = {
        verdict.lower(): ruling is not None and ruling.verdict == verdict for verdict in get_args(CheckpointVerdict)
    }
    return {name: Observed(holds, "share") for name, holds in (shares | {"total_collapse": ruling is None}).items()}
