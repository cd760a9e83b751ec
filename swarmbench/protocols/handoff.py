"""One member is active at a time, and either answers or passes the item on with a payload."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta
from msgspec.structs import replace

from swarmbench.protocols.conversation import Conversation, Decision, Heard, InnerEpisode, Observed
from swarmbench.protocols.protocol import check_member
from swarmbench.templates import require_places

_PROMPT = """You are {member}, one of a team, and this task is now yours.

Notes from those who had it before you:
{notes}

Either answer it yourself, or hand it over with a line that starts with one of these calls, followed by all that \
your colleague needs to know:
{calls}

{question}"""
_ANSWERED = re.compile(r"(?m)^[ \t*]*+ANSWER\b")
_NO_CALLS = "(none are left: you must answer)"


class Handoff(Conversation, frozen=True, tag="handoff"):
    needs_prose: ClassVar[bool] = True
    fails_over: ClassVar[bool] = True

    start: str | None = None  # by default, the member listed first
    max_hops: Annotated[int, Meta(ge=1)] = 4
    stateless: bool = False  # payloads are recorded, but not delivered
    roles: dict[str, str] = {}
    prompt: str = _PROMPT

    @property
    def last_round(self) -> int:
        return self.max_hops + 1

    def most_calls(self, members: int) -> int:
        return self.last_round

    def resolve(self, listed: Sequence[str]) -> Self:
        check_member("start", self.start or listed[0], listed)
        for member in self.roles:
            check_member("roles", member, listed)
        require_places(self.prompt, "question", "notes")
        return replace(self, start=self.start or listed[0])

    def rehearsal_reply(self, member: str, listed: Sequence[str]) -> str:
        return f"transfer_to_{listed[listed.index(member) - 1]}"

    def has_custom_prompt(self) -> bool:
        return self.prompt != _PROMPT or bool(self.roles)

    async def play(self, episode: InnerEpisode) -> Decision:
        hops: list[dict[str, Any]] = []
        wanted, answer = str(self.start), None
        while len(hops) < self.last_round and (active := _first_live(episode, wanted)):
            replies = await episode.ask({active: self._prompt_for(active, hops, episode)}, f"hop-{len(hops) + 1}")
            if (reply := replies.get(active)) is None:
                break
            if episode.rules.reads_any_transfer:
                reply = reply._replace(text=_respelled(reply.text, episode.members))
            if transfer := _transfer(reply, episode.members):
                wanted, payload = transfer
                hops.append({"active": active, "transfer_to": wanted, "payload": payload})
            elif "transfer_to_" in reply.text and not _ANSWERED.search(reply.text):
                hops.append({"active": active, "botched_call": True})
                break
            else:
                hops.append({"active": active})
                answer = reply.answer
                break

        transfers = sum("transfer_to" in hop for hop in hops)
        measures = {
            "transfers": Observed(min(transfers, self.max_hops)),
            "botched_calls": Observed(any("botched_call" in hop for hop in hops), "share"),
            "hops_ran_out": Observed(transfers > self.max_hops, "share"),
        }
        answers, authors = [] if answer is None else [answer], [hop["active"] for hop in hops[-1:]]
        return Decision(answers, measures=measures, traces={"handoffs": hops}, authors=authors)

    def _prompt_for(self, member: str, hops: list[dict[str, Any]], episode: InnerEpisode) -> str:
        calls = [
            f"- transfer_to_{self._with_role(other)}"
            for other in episode.shuffled(episode.members, member)
            if other != member
        ]
        notes = [] if self.stateless else [f"From {hop['active']}: {hop['payload']}" for hop in hops]
        return episode.fill(
            self.prompt,
            member=self._with_role(member),
            notes="\n".join(notes) or "(none)",
            calls="\n".join(calls) if len(hops) < self.max_hops else _NO_CALLS,
            question=episode.question_for(member),
        )

    def _with_role(self, member: str) -> str:
        return f"{member} ({self.roles[member]})" if member in self.roles else member


@lru_cache(maxsize=8)
def _call_pattern(ids: tuple[str, ...]) -> re.Pattern[str]:
    targets = "|".join(map(re.escape, sorted(ids, key=len, reverse=True)))
    return re.compile(
        rf"(?ms)(?P<opens_line>^[ \t>*`]*+)?\btransfer_to_(?P<target>{targets})(?![\w-])[*`:]*+(?P<payload>.*)"
    )


def _transfer(reply: Heard, members: Sequence[str]) -> tuple[str, str] | None:
    """The target and the payload. A call in passing, or in an echo of the list of calls, gives way to an answer."""
    found = None if reply.cut_off else _call_pattern(tuple(members)).search(reply.text)
    if not found or (found["opens_line"] is None and _ANSWERED.search(reply.text)):
        return None
    return found["target"], found["payload"].strip() or reply.text[: found.start()].strip()


def _respelled(text: str, members: Sequence[str]) -> str:
    """The reply with each call as the prompt spells it, whatever its case, escapes, hyphens or inner spaces."""
    by_folded = {member.casefold(): member for member in members}

    def respell(call: re.Match[str]) -> str:
        target = (call["target"] or "").replace("\\", "")
        is_prose = call["spaced"] and (not target or _ANSWERED.search(text))  # as in "transfer to savings"
        return (
            call[0]
            if is_prose
            else f"transfer_to_{target if target in members else by_folded.get(target.casefold(), target)}"
        )

    return _loose_call_pattern(tuple(members)).sub(respell, text)


@lru_cache(maxsize=8)
def _loose_call_pattern(ids: tuple[str, ...]) -> re.Pattern[str]:
    spellings = (r"\\?".join(map(re.escape, member)) for member in sorted(ids, key=len, reverse=True))
    joined, spaced = r"transfer(?:\\?[_-]to(?:\\?[_-] ?| )|to)", r"(?P<spaced>transfer to )"
    return re.compile(rf"(?i)\b(?:{joined}|{spaced})(?P<target>(?:{'|'.join(spellings)})(?![\w-]))?")


def _first_live(episode: InnerEpisode, wanted: str) -> str | None:
    """That member, or if it has crashed the next one in the swarm file that has not."""
    place = episode.listed.index(wanted)
    in_turn = (*episode.listed[place:], *episode.listed[:place])
    return next((member for member in in_turn if not episode.is_down(member)), None)
