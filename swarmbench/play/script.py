"""A user's protocol in play. What it asks and decides on an item is its *script*, which is evidence.

Where its code is not at hand, as in `verify`, the script is acted out on the same episode, so that every call in it
meets the plan's faults and budget again.
"""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import msgspec

from swarmbench.calls import SCRIPT, SOLO, Call, Question, Reply
from swarmbench.errors import CheckFailedError, StoppedError, SwarmbenchError
from swarmbench.plan.document import nearest
from swarmbench.play.driver import Driver
from swarmbench.play.episode import Arm, ItemEpisode
from swarmbench.play.part import Part
from swarmbench.protocols.conversation import Ask, Decision, Heard, Observed, answers_of
from swarmbench.protocols.own import Code, Own
from swarmbench.schema import Record, storable
from swarmbench.scoring.referees import MARKING_STEPS

OWN_PROMPTS = "own_prompts"  # the measure that counts them


class ScriptRound(Record, frozen=True):
    step: str
    prompts: dict[str, str | None]  # by member; null is its solo question


class Script(Record, frozen=True):
    rounds: list[ScriptRound]
    answers: list[str]


class OutOfRoundsError(StoppedError):
    pass


async def play_own(protocol: Own, part: Part, driver: Driver, arm: Arm, episode: ItemEpisode) -> Decision:
    party, position, item = part.author, part.positions[episode.place], part.split.items[episode.place]
    assert party
    met = msgspec.json.encode([arm.name, arm.fault and arm.fault.schedule, list(episode.struck)]).decode()
    call, stage = Call(party.id, SCRIPT, item.id, position, Question(met), arm.name), _Stage(protocol, part, episode)
    if code := driver.code_for(call):
        script = await stage.perform(code, item.id)
        driver.attest(call, Reply(text=msgspec.json.encode(script).decode()))
    else:
        (reply,) = await driver.replies([call])
        script = await stage.act_out(reply.text or "")
    answers = dict.fromkeys(filter(None, map(stage.in_normal_form, script.answers)))
    own_prompts = sum(prompt is not None for round in script.rounds for prompt in round.prompts.values())
    measures = {
        "rounds_taken": Observed(len(script.rounds)),
        OWN_PROMPTS: Observed(own_prompts),
        "answer_was_a_members": Observed(stage.heard.issuperset(answers) if answers else None, "share"),
    }
    return Decision(list(answers), stage.last_answers, stage.last_answers, measures)


class _Stage:
    """Implements `Episode` for the user's code, and shows it nothing of the faults or the item's meta."""

    def __init__(self, protocol: Own, part: Part, episode: ItemEpisode) -> None:
        self.members: Sequence[str] = list(episode.members)
        self.listed: Sequence[str] = list(episode.listed)
        self.weights: Mapping[str, float] = dict(episode.weights)
        self.heard: set[str] = set()
        self.last_answers: dict[str, str] = {}
        self._protocol, self._part, self._episode = protocol, part, episode
        self._rounds: list[ScriptRound] = []
        self._is_asking = False
        self._failure: Exception | None = None  # of ours, which the code must not swallow

    @property
    def question(self) -> str:
        return self._episode.question

    def question_for(self, member: str) -> str:
        return self._episode.question_for(self._known(member))

    def shuffled(self, members: Iterable[str], reader: str | None = None) -> list[str]:
        return self._episode.shuffled(list(map(self._known, members)), reader and self._known(reader))

    async def solo(self, members: Sequence[str] | None = None) -> dict[str, Heard]:
        wanted = self._episode.members if members is None else [members] if isinstance(members, str) else members
        return await self._play(ScriptRound(SOLO, dict.fromkeys(wanted)))

    async def ask(self, prompts: Mapping[str, str], step: str | None = None) -> dict[str, Heard]:
        if not (isinstance(prompts, Mapping) and all(isinstance(prompt, str) for prompt in prompts.values())):
            raise TypeError("`ask` takes a mapping of each member's id to its prompt")
        # With its number, so that asking the same again brings a fresh reply.
        name = f"{storable(str(step or 'round'))[:40]}-{len(self._rounds) + 1}"
        return await self._play(ScriptRound(name, {member: storable(prompt) for member, prompt in prompts.items()}))

    async def perform(self, code: Code, item: str) -> Script:
        try:
            answers = _as_answers(await code(_OnlyAnEpisode(self)))
        except SwarmbenchError as error:
            raise self._failure or type(error)(f"on item `{item}`, {error}") from None
        if self._failure:
            raise self._failure
        if self._is_asking:
            raise StoppedError(f"on item `{item}`, `{self._protocol.name}` returned with a round under way; await it")
        return Script(self._rounds, answers)

    async def act_out(self, text: str) -> Script:
        try:
            script = msgspec.json.decode(text, type=Script)
            for round in script.rounds:
                await self._play(round)
        except (msgspec.DecodeError, ValueError, OutOfRoundsError) as error:
            raise CheckFailedError(f"its protocol's script does not fit the plan: {str(error)[:200]}") from None
        return script

    def in_normal_form(self, answer: str) -> str | None:
        part = self._part
        reading = answer, part.whole.scoring, part.split.items[self._episode.place].choices
        return answer if answer in self.heard else part.reader.normalise(*reading) or part.reader.read(*reading)

    async def _play(self, round: ScriptRound) -> dict[str, Heard]:
        if self._is_asking:
            raise ValueError("rounds cannot overlap; to ask several members at once, put them in one `ask`")
        if any((prompt is None) != (round.step == SOLO) for prompt in round.prompts.values()) or round.step in (
            SCRIPT,
            *MARKING_STEPS,
        ):
            raise ValueError(f"a round cannot be called `{round.step}`")
        if len(self._rounds) == self._protocol.max_rounds:
            raise OutOfRoundsError(
                f"`{self._protocol.name}` passed {self._protocol.max_rounds} rounds; raise its `max_rounds`"
            )
        recorded = {member.id for member in self._part.plan.members if not member.model}
        for member in sorted(recorded.intersection(round.prompts) if round.step != SOLO else ()):
            raise ValueError(f"`{member}` is recorded, so it has a solo answer but cannot be asked anything else")
        asks = [
            Ask(self._known(member), round.step, self.question_for(member) if prompt is None else prompt)
            for member, prompt in round.prompts.items()
        ]
        self._rounds.append(round)
        self._is_asking = True
        try:
            replies = await self._episode.ask_each(asks)
        except Exception as failure:
            self._failure = failure
            raise
        self._is_asking = False
        heard = {ask.member: self._with_confidence(reply) for ask, reply in zip(asks, replies, strict=True) if reply}
        self.last_answers |= answers_of(heard)
        self.heard.update(answers_of(heard).values())
        return heard

    def _with_confidence(self, reply: Heard) -> Heard:
        """A hosted member has none but what it states."""
        return (
            reply
            if reply.confidence is not None
            else reply._replace(confidence=self._part.reader.confidence(reply.text))
        )

    def _known(self, member: str) -> str:
        if member not in self._episode.members:
            raise ValueError(f"`{member!s:.120}` is not in the swarm; {nearest(str(member), self._episode.members)}")
        return member


class _OnlyAnEpisode:
    """So that no attribute of it leads to gold."""

    def __init__(self, stage: _Stage) -> None:
        self.members, self.listed, self.weights, self.question = (
            stage.members,
            stage.listed,
            stage.weights,
            stage.question,
        )
        self.question_for, self.shuffled, self.solo, self.ask = (
            stage.question_for,
            stage.shuffled,
            stage.solo,
            stage.ask,
        )


def _as_answers(result: Any) -> list[str]:
    tied = result if isinstance(result, list | tuple | set) and not isinstance(result, Heard) else [result]
    answers = [each.answer if isinstance(each, Heard) else each for each in tied]
    for answer in (answer for answer in answers if not isinstance(answer, str | Real | None)):
        raise StoppedError(
            f"the protocol returned a {type(answer).__name__}; return an answer, such as `swarmbench.vote(replies)`"
        )
    return sorted({storable(str(answer)) for answer in answers if answer is not None})
