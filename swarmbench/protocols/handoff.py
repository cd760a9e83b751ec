"""One member is active at a time, and either answers or passes the item on with a payload."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from swarmbench.arrays import NO_ANSWER
from swarmbench.protocols.panel import Panel
from swarmbench.protocols.protocol import Decision, Measure, Protocol, check_member
from swarmbench.protocols.seats import Ask, Heard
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


class Handoff(Protocol, frozen=True, tag="handoff"):
    talks: ClassVar[bool] = True
    needs_prose: ClassVar[bool] = True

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

    def coaches(self) -> bool:
        return self.prompt != _PROMPT or bool(self.roles)

    def decide(self, panel: Panel) -> Decision:
        ids = panel.seats.ids
        call = _call_pattern(ids)
        answers = np.full(panel.items, NO_ANSWER, np.int32)
        hops: dict[int, list[dict[str, Any]]] = {item: [] for item in np.flatnonzero(panel.open).tolist()}
        botched = np.zeros(panel.items, bool)
        wanted = dict.fromkeys(hops, ids.index(str(self.start)))
        for round in range(1, self.last_round + 1):
            active = {item: _next_live(panel, round, item, row) for item, row in wanted.items()}
            asks = [self._ask(panel, round, item, row, hops[item]) for item, row in active.items() if row is not None]
            wanted = {}
            for ask, reply in panel.ask(round, asks).items():
                hop: dict[str, Any] = {"active": ids[ask.row]}
                if transfer := _transfer(call, reply):
                    payload = transfer["payload"].strip() or reply.text[: transfer.start()].strip()
                    hop |= {"transfer_to": transfer["target"], "payload": payload}
                    wanted[ask.item] = ids.index(transfer["target"])
                elif "transfer_to_" in reply.text and not _ANSWERED.search(reply.text):
                    hop["botched_call"] = botched[ask.item] = True
                else:
                    answers[ask.item] = reply.answer
                hops[ask.item].append(hop)
        transfers = [sum("transfer_to" in hop for hop in hops.get(item, ())) for item in range(panel.items)]
        measures = {
            "transfers": Measure(np.minimum(transfers, self.max_hops).astype(float)),
            "botched_calls": Measure(botched, "share"),
            "hops_ran_out": Measure(np.isin(np.arange(panel.items), list(wanted)), "share"),
        }
        return Decision(answers[None], measures=measures, traces={"handoffs": hops})

    def _ask(self, panel: Panel, round: int, item: int, row: int, hops: list[dict[str, Any]]) -> Ask:
        ids = panel.seats.ids
        calls = [f"- transfer_to_{self._with_role(other)}" for other in ids if other != ids[row]]
        notes = [] if self.stateless else [f"From {hop['active']}: {hop['payload']}" for hop in hops]
        prompt = panel.seats.allowance.fill(
            self.prompt,
            member=self._with_role(ids[row]),
            notes="\n".join(notes) or "(none)",
            calls="\n".join(calls) if round < self.last_round else _NO_CALLS,
            question=panel.seats.question(row, item),
        )
        return Ask(row, item, f"hop-{round}", prompt)

    def _with_role(self, member: str) -> str:
        return f"{member} ({self.roles[member]})" if member in self.roles else member


def _call_pattern(ids: Sequence[str]) -> re.Pattern[str]:
    targets = "|".join(map(re.escape, sorted(ids, key=len, reverse=True)))
    return re.compile(
        rf"(?ms)(?P<opens_line>^[ \t>*`]*+)?\btransfer_to_(?P<target>{targets})(?![\w-])[*`:]*+(?P<payload>.*)"
    )


def _transfer(call: re.Pattern[str], reply: Heard) -> re.Match[str] | None:
    """A call in passing, or in an echo of the list of calls, gives way to an answer."""
    found = None if reply.cut_off else call.search(reply.text)
    return None if found and found["opens_line"] is None and _ANSWERED.search(reply.text) else found


def _next_live(panel: Panel, round: int, item: int, row: int) -> int | None:
    """The member in `row`, or if it has crashed the next one in the swarm file that has not."""
    listed, crashed = panel.seats.listed, panel.crashed(round)
    place = listed.index(row)
    return next((other for other in listed[place:] + listed[:place] if not crashed[other, item]), None)
