"""Members claim an item's routes from a shared pool, strongest trail first, until the evidence converges."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from msgspec import Meta, field

from swarmbench.arrays import DECIMALS, NO_ANSWER
from swarmbench.protocols.panel import SILENCE, Panel
from swarmbench.protocols.protocol import Decision, HeldOut, Mark, Measure, Protocol, as_rows
from swarmbench.protocols.seats import Ask, Heard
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
    """One item's shared state."""

    def __init__(self, routes: Sequence[Route], threshold: float) -> None:
        self.pending = list(routes)
        self.claims: list[dict[str, Any]] = []
        self.answers: dict[str, int] = {}
        self.evidence: Counter[int] = Counter()
        self.steps = 0
        self.converged = False
        self._threshold = threshold

    def report(self, route: str, member: str, reply: Heard, answer_text: str | None) -> None:
        claim: dict[str, Any] = {"route": route, "member": member, "status": "failed" if reply is SILENCE else "done"}
        self.claims.append(claim)
        self.steps += not self.converged
        if reply.answer != NO_ANSWER:
            self.answers[route] = reply.answer
            claim |= {"answer": answer_text, "confidence": _confidence(reply)}
            if not self.converged:  # a route that was already under way changes nothing after that
                self.evidence[reply.answer] = round(self.evidence[reply.answer] + claim["confidence"], DECIMALS)
                claim["converged"] = self.converged = self.evidence[reply.answer] >= self._threshold

    def findings(self) -> str:
        found = [claim for claim in self.claims if "answer" in claim]
        return (
            "\n".join(f"- {each['route']}: {each['answer']} ({each['confidence']:.2f})" for each in found) or "(none)"
        )

    def leaders(self) -> list[int]:
        return [answer for answer, total in self.evidence.items() if total == max(self.evidence.values())]

    def count(self, status: str) -> int:
        return sum(claim["status"] == status for claim in self.claims)


class Pool(Protocol, frozen=True, tag="pool"):
    talks: ClassVar[bool] = True
    always_coaches: ClassVar[bool] = True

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

    def learn(self, panel: Panel, mark: Mark) -> dict[str, float]:
        searches = self._search(panel, self.routes, threshold=math.inf)
        answers = [[search.answers.get(route.id, NO_ANSWER) for search in searches] for route in self.routes]
        successes = mark(np.array(answers, np.int32)).mean(axis=1)
        return {
            route.id: route.trail + self.reinforcement * success
            for route, success in zip(self.routes, successes, strict=True)
        }

    def decide(self, panel: Panel) -> Decision:
        by_trail = sorted(self.routes, key=lambda route: -panel.learnt.get(route.id, route.trail))
        searches = self._search(panel, by_trail, self.threshold)
        counts = {"steps_to_converge": [search.steps for search in searches]}
        if not panel.fault:
            in_order = self._search(panel.aside(), self.routes, self.threshold)
            counts["steps_to_converge_fifo"] = [search.steps for search in in_order]
        for status in ("done", "failed"):
            counts[f"routes_{status}"] = [search.count(status) for search in searches]
        measures = {name: Measure(np.array(values, float)) for name, values in counts.items()}
        measures["converged"] = Measure(np.array([search.converged for search in searches]), "share")
        claims = {item: search.claims for item, search in enumerate(searches) if search.claims}
        return Decision(
            as_rows([search.leaders() for search in searches]), measures=measures, traces={"claims": claims}
        )

    def _search(self, panel: Panel, routes: Sequence[Route], threshold: float) -> list[_Search]:
        seats = panel.seats
        searches = [_Search(routes, threshold) for _ in range(panel.items)]
        # Each item starts with another member, so that no route is always the same member's.
        queues = [[(item + place) % panel.size for place in range(panel.size)] for item in range(panel.items)]
        for round in range(1, self.last_round + 1):
            claimed: dict[Ask, str] = {}
            for item, (search, queue) in enumerate(zip(searches, queues, strict=True)):
                for row in [] if search.converged else queue[: self.workers][: len(search.pending)]:
                    route = search.pending.pop(0)
                    queue.append(queue.pop(0))
                    values = {"route": route.approach, "findings": search.findings()}
                    prompt = seats.allowance.fill(self.prompt, question=seats.question(row, item), **values)
                    claimed[Ask(row, item, f"route-{route.id}", prompt)] = route.id
            for ask, reply in panel.ask(round, list(claimed)).items():
                searches[ask.item].report(claimed[ask], seats.ids[ask.row], reply, seats.answer_text(reply.answer))
                if reply is SILENCE:
                    queues[ask.item].remove(ask.row)
        return searches


def _confidence(reply: Heard) -> float:
    """The member's own, else the one that its reply states."""
    if not math.isnan(reply.confidence):
        return reply.confidence
    if not (stated := _STATED_CONFIDENCE.findall(reply.text)):
        return _UNSTATED_CONFIDENCE
    digits, percent, out_of = stated[-1]
    number = float(digits.replace(",", "."))
    confidence = number / (int(out_of) if out_of else 100 if percent or number > 10 else 1)
    return confidence if confidence <= 1 else _UNSTATED_CONFIDENCE
