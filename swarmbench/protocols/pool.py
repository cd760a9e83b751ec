"""Members claim an item's routes from a shared pool, strongest trail first, until the evidence converges."""

import math
import re
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta, field

from swarmbench.arrays import DECIMALS
from swarmbench.protocols.conversation import Ask, Conversation, Decision, Heard, InnerEpisode, Observed
from swarmbench.protocols.protocol import HeldOut
from swarmbench.schema import Amount, Name, PositiveAmount, PositiveCount, Record
from swarmbench.templates import require_places

_PROMPT = """Approach the question below in this way: {route}

What other approaches have found so far:
{findings}

Before your answer, say how sure you are in a line "CONFIDENCE: P", where P is from 0 to 1.

{question}"""
_STATED_CONFIDENCE = re.compile(
    r"(?i)confidence[\s*:]{1,6}([0-9]{1,3}(?:[.,][0-9]{1,9})?|\.[0-9]{1,9})(?![0-9])"
    r" ?(?:(%)|(?:/|out of) ?([1-9][0-9]{0,2}))?"
)
_UNSTATED_CONFIDENCE = 0.5


class Route(Record, frozen=True):
    id: Name
    approach: str
    trail: Amount = 0.5


def _default_routes() -> list[Route]:
    return [
        Route("recall", "Say what you know that bears on it, and answer from that."),
        Route("steps", "Work it out step by step."),
        Route("eliminate", "List the possible answers, and rule out the wrong ones."),
        Route("check", "Make a first guess, try hard to refute it, and then decide."),
    ]


class _Search:
    """What the members have found so far."""

    def __init__(self, threshold: float) -> None:
        self.claims: list[dict[str, Any]] = []
        self.totals: dict[str, float] = {}  # each answer's summed confidence
        self.steps = 0
        self.converged = False
        self._threshold = threshold

    def report(self, route: str, member: str, reply: Heard | None) -> None:
        claim: dict[str, Any] = {"route": route, "member": member, "status": "done" if reply else "failed"}
        self.claims.append(claim)
        self.steps += not self.converged
        if reply and reply.answer is not None:
            claim |= {"answer": reply.answer, "confidence": _confidence(reply)}
            if not self.converged:  # a route that was already under way changes nothing after that
                self.totals[reply.answer] = round(self.totals.get(reply.answer, 0) + claim["confidence"], DECIMALS)
                claim["converged"] = self.converged = self.totals[reply.answer] >= self._threshold

    def findings(self) -> str:
        found = [claim for claim in self.claims if "answer" in claim]
        return (
            "\n".join(f"- {each['route']}: {each['answer']} ({each['confidence']:.2f})" for each in found) or "(none)"
        )

    def leaders(self) -> list[str]:
        return [answer for answer, total in self.totals.items() if total == max(self.totals.values())]

    def count(self, status: str) -> int:
        return sum(claim["status"] == status for claim in self.claims)


class Pool(Conversation, frozen=True, tag="pool"):
    guides_members: ClassVar[bool] = True

    routes: Annotated[list[Route], Meta(min_length=1)] = field(default_factory=_default_routes)
    workers: PositiveCount | None = None  # how many members claim at once; by default, all
    threshold: PositiveAmount = 1.5  # the summed confidence at which an answer has converged
    calibration: HeldOut = 0.2
    reinforcement: Amount = 1.0  # what a route that is always right adds to its trail
    prompt: str = _PROMPT

    @property
    def last_round(self) -> int:
        return len(self.routes)

    def most_calls(self, members: int) -> int:
        return 2 * len(self.routes)  # by trail, and again in the order listed

    def resolve(self, listed: Sequence[str]) -> Self:
        if len({route.id for route in self.routes}) < len(self.routes):
            raise ValueError("two routes have the same id; give each its own")
        require_places(self.prompt, "question", "route")
        return self

    async def practise(self, episode: InnerEpisode) -> Sequence[tuple[str, str]]:
        search = await self._search(episode, self.routes, threshold=math.inf)
        return [(claim["route"], claim["answer"]) for claim in search.claims if "answer" in claim]

    def learn(self, marks: Sequence[tuple[str, float]], items: int) -> dict[str, float]:
        """Each route's trail, raised by how often it was right."""
        successes = {route.id: sum(mark for label, mark in marks if label == route.id) for route in self.routes}
        return {route.id: route.trail + self.reinforcement * (successes[route.id] / items) for route in self.routes}

    async def play(self, episode: InnerEpisode) -> Decision:
        by_trail = sorted(self.routes, key=lambda route: -episode.learnt.get(route.id, route.trail))
        search = await self._search(episode, by_trail, self.threshold)
        measures = {"steps_to_converge": Observed(search.steps)}
        if not episode.is_faulted:
            in_order = await self._search(episode.aside(), self.routes, self.threshold)
            measures["steps_to_converge_fifo"] = Observed(in_order.steps)
        measures |= {f"routes_{status}": Observed(search.count(status)) for status in ("done", "failed")}
        measures["converged"] = Observed(search.converged, "share")
        return Decision(search.leaders(), measures=measures, traces={"claims": search.claims})

    async def _search(self, episode: InnerEpisode, routes: Sequence[Route], threshold: float) -> _Search:
        search, pending = _Search(threshold), list(routes)
        # Each item starts with another member, so that no route is always the same member's.
        first = episode.number % len(episode.members)
        queue = [*episode.members[first:], *episode.members[:first]]
        while pending and queue and not search.converged:
            claims = list(zip(queue[: self.workers], pending, strict=False))
            pending, queue = pending[len(claims) :], queue[len(claims) :] + queue[: len(claims)]
            replies = await episode.ask_each([self._ask(*claim, search, episode) for claim in claims])
            for (member, route), reply in zip(claims, replies, strict=True):
                if reply or member in episode.crashed:
                    search.report(route.id, member, reply)
            queue = [member for member in queue if member not in episode.crashed]
        return search

    def _ask(self, member: str, route: Route, search: _Search, episode: InnerEpisode) -> Ask:
        values = {"question": episode.question_for(member), "route": route.approach, "findings": search.findings()}
        return Ask(member, f"route-{route.id}", episode.fill(self.prompt, **values))


def _confidence(reply: Heard) -> float:
    """The member's own, else the one that its reply states."""
    if reply.confidence is not None:
        return reply.confidence
    if not (stated := _STATED_CONFIDENCE.findall(reply.text)):
        return _UNSTATED_CONFIDENCE
    digits, percent, out_of = stated[-1]
    number = float(digits.replace(",", "."))
    confidence = number / (int(out_of) if out_of else 100 if percent or number > 10 else 1)
    return confidence if confidence <= 1 else _UNSTATED_CONFIDENCE
