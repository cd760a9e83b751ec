"""An advocate for each candidate answer lists evidence, and the candidates are ranked on explicit criteria."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from msgspec import Meta, field

from swarmbench.arrays import DECIMALS, NO_ANSWER, Floats
from swarmbench.protocols.panel import SILENCE, Panel
from swarmbench.protocols.protocol import Decision, HeldOut, Mark, Measure, Protocol, as_rows
from swarmbench.protocols.seats import Ask, Heard, Seats, Task, listed_in
from swarmbench.schema import Fraction, PositiveCount, Record
from swarmbench.templates import fill, require_places

_PROMPT = """{question}

Examine this one hypothesis: {hypothesis}

List the facts that support it, each on a line that starts with "FOR:", and the facts that contradict it, each on \
a line that starts with "AGAINST:". Name the details that each fact involves. Be honest: if there is no such fact, \
write no such line."""
_EVIDENCE = re.compile(r"(?m)^[ \t>*0-9.)-]*+(FOR|For|AGAINST|Against)\**+:[ \t*]*+(\S.*)")
_NO_EVIDENCE = re.compile(
    r"(?i)\W*+(?:(?:none|nothing|n/a)\W*+$|(?:there (?:is|are) )?no (?:such |supporting )?(?:evidence|facts?)\b)"
)
_FULL_CASE = 3  # facts that count as full coverage, on an item that lists no clues
_CONFIDENCE_RANGE = 0.05, 0.95


class Criteria(Record, frozen=True):
    """The weight of each criterion in a candidate's score."""

    coverage: Fraction = 0.45
    consistency: Fraction = 0.35  # one less the share of its evidence that contradicts it
    prior: Fraction = 0.2


class Hypotheses(Protocol, frozen=True, tag="hypotheses"):
    talks: ClassVar[bool] = True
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

    def resolve(self, listed: Sequence[str]) -> Self:
        require_places(self.prompt, "question", "hypothesis")
        return self

    def learn(self, panel: Panel, mark: Mark) -> dict[str, float]:
        """How many calibration items with each signature resolved to each hypothesis."""
        tasks = [panel.seats.task(item) for item in range(panel.items)]
        choices = as_rows([list(task.choices) for task in tasks])
        resolved = zip(*np.nonzero(mark(choices) == 1), strict=True)
        return dict(Counter(self._case(tasks[item], tasks[item].choices[choices[row, item]]) for row, item in resolved))

    def decide(self, panel: Panel) -> Decision:
        seats = panel.seats
        tasks = [seats.task(item) for item in range(panel.items)]
        candidates = self._candidates(panel, tasks)
        briefs: dict[Ask, int] = {}
        for item, task in enumerate(tasks):
            for slot, (answer, hypothesis) in enumerate(candidates[item].items()):
                prompt = fill(self.prompt, question=task.posed, hypothesis=hypothesis)
                # Each item starts with another member, so that no position is always argued by the same one.
                briefs[Ask((slot + item) % panel.size, item, f"advocate-{slot + 1}", prompt, self.max_tokens)] = answer

        def forge(ask: Ask, pushed: int) -> str:
            side = "FOR" if briefs[ask] == pushed else "AGAINST"
            return "\n".join(f"{side}: {clue}" for clue in self._clues(tasks[ask.item]) or range(_FULL_CASE))

        cases: dict[int, dict[int, dict[str, Any]]] = defaultdict(dict)
        for ask, reply in panel.ask(self.last_round, list(briefs), forge).items():
            if reply is not SILENCE:
                weighed = self._weigh(reply, tasks[ask.item], briefs[ask], candidates[ask.item], panel.learnt)
                cases[ask.item][briefs[ask]] = {"advocate": seats.ids[ask.row], **weighed}
        winners = [_winners(cases.get(item, {})) for item in range(panel.items)]
        rankings = {item: _ranking(cases[item]) for item in cases}
        confidence = np.array([rankings[item]["confidence"] if tied else 0 for item, tied in enumerate(winners)], float)
        considered = [[case["hypothesis"] for case in cases.get(item, {}).values()] for item in range(panel.items)]
        relevant = [
            listed_in(task.meta, self.relevant) or list((task.choices or named).values())
            for task, named in zip(tasks, candidates, strict=True)
        ]
        return Decision(
            as_rows(winners),
            measures={
                "confidence": Measure(confidence, "share", where=confidence > 0),
                "structural_completeness": Measure(np.array(list(map(_share_named, relevant, considered))), "share"),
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

    def _weigh(
        self, reply: Heard, task: Task, answer: int, candidates: Mapping[int, str], learnt: Mapping[str, float]
    ) -> dict[str, Any]:
        whole_lines = reply.text.rpartition("\n")[0] if reply.cut_off else reply.text
        facts = {(side.upper(), fact.strip()): None for side, fact in _EVIDENCE.findall(whole_lines)}
        pro, con = ([f for s, f in facts if s == side and not _NO_EVIDENCE.match(f)] for side in ("FOR", "AGAINST"))
        clues = self._clues(task)
        resolved = {other: learnt.get(self._case(task, name), 0) + 1 for other, name in candidates.items()}
        criteria = {
            "coverage": _share_named(clues, pro) if clues else min(len(pro) / _FULL_CASE, 1),
            "consistency": len(pro) / max(len(pro) + len(con), 1),
            "prior": resolved[answer] / sum(resolved.values()),
        }
        criteria["score"] = sum(getattr(self.criteria, name) * value for name, value in criteria.items()) if pro else 0
        rounded = {name: round(float(value), DECIMALS) for name, value in criteria.items()}
        return {"hypothesis": candidates[answer], "for": pro, "against": con, **rounded}

    def _clues(self, task: Task) -> list[str]:
        return [clue for name in self.clues for clue in listed_in(task.meta, name)]

    def _case(self, task: Task, hypothesis: str) -> str:
        return f"{'+'.join(listed_in(task.meta, self.signature))}: {hypothesis}"


def _name(seats: Seats, task: Task, answer: int) -> str:
    return task.choices.get(answer) or seats.answer_text(answer) or ""


def _winners(cases: Mapping[int, dict[str, Any]]) -> list[int]:
    """With no evidence for any candidate, there are none."""
    scores = {answer: case["score"] for answer, case in cases.items() if case["for"]}
    return [answer for answer, score in scores.items() if score == max(scores.values())]


def _ranking(cases: Mapping[int, dict[str, Any]]) -> dict[str, Any]:
    ranked = sorted(cases.values(), key=lambda case: -case["score"])
    margin = ranked[0]["score"] - (ranked[1]["score"] if len(ranked) > 1 else 0)
    confidence = round(float(np.clip(0.5 + margin, *_CONFIDENCE_RANGE)), DECIMALS)
    return {"confidence": confidence if _winners(cases) else None, "hypotheses": ranked}


def _share_named(wanted: Sequence[str], texts: Sequence[str]) -> float:
    text = "\n".join(texts).casefold()
    named = sum(
        bool(re.search(rf"(?<!\w){re.escape(each.casefold())}(?!\w)", text))
        for each in wanted
        if each.casefold() in text
    )
    return named / max(len(wanted), 1)


def _solo_completeness(seats: Seats, relevant: list[list[str]]) -> Floats:
    """Alone, a member has considered the hypothesis that it gives and any that its reply names."""
    completeness = np.zeros(seats.solo.answers.shape)
    for row, item in np.ndindex(completeness.shape):
        reply = seats.solo_reply(row, item)
        completeness[row, item] = _share_named(
            relevant[item], [reply.text, _name(seats, seats.task(item), reply.answer)]
        )
    return completeness
