"""The data behind the replay of items. Columns keep it small, and its numbers are text already."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from swarmbench.analysis import items
from swarmbench.arrays import Floats
from swarmbench.attest.verification import Verified
from swarmbench.calls import Relayed
from swarmbench.evidence import Replies, whole
from swarmbench.measure.figures import percent, plain
from swarmbench.present.text import inert
from swarmbench.reading import LETTERED


def replay_data(verified: Verified) -> dict[str, Any]:
    return _PageData(verified).data()


class _PageData:
    """Items are counted among the measured ones. Answers and marks are places in one list of words."""

    def __init__(self, verified: Verified) -> None:
        self._verified, self._results = verified, verified.results
        self._item_at = {position: item for item, position in enumerate(self._results.positions)}
        self._words = {"": 0}

    def data(self) -> dict[str, Any]:
        split = self._results.measured
        return {
            "ids": [inert(item.id) for item in split.items],
            "topics": [inert(item.topic or "") for item in split.items],
            "prompts": [item.prompt or "" for item in split.items],
            "choices": [item.choices or () for item in split.items],
            "lettered": split.scoring in LETTERED,
            "gold": self._results.marker.gold,
            "best": self._verified.artefact.report.best_single.member,
            "notable": {name: np.flatnonzero(mask).tolist() for name, mask in items.notable(self._verified).items()},
            "arms": list(self._answered()),
            "calls": list(map(self._calls, items.later_calls(self._verified))),
            "traces": [
                {
                    "arm": trace.arm,
                    "step": trace.step,
                    "entries": {self._item_at[position]: _worded(entry) for position, entry in trace.loaded().items()},
                }
                for trace in self._results.traces
            ],
            "words": list(self._words),
        }

    def _answered(self) -> Iterator[dict[str, Any]]:
        sheets, outsider = self._verified.artefact.evidence.solo(), self._verified.artefact.plan.outsider
        speakers = {"swarm": outsider.id if outsider else None, "control": None}
        for arm in items.answers_by_arm(self._verified):
            speaker = speakers.get(arm.role, arm.name)
            said = _said(sheets[speaker], self._results.positions) if speaker else {}
            yield {"member": arm.name, "role": arm.role, **said, **self._read(arm.answers, arm.scores, arm.why_none)}

    def _calls(self, later: items.LaterCalls) -> dict[str, Any]:
        (sheet, _), own, rows = later.replies, later.own, list(later.calls)
        asked = [self._item_at[call.position] for call in later.calls.values()]
        found = {"member": sheet.member, "step": sheet.step, "own": own, "items": asked, **_said(later.replies, rows)}
        questions = [call.question for call in later.calls.values()]
        if own:
            found["prompt"] = [question.prompt for question in questions]
        if "relayed" in found:
            found["down"] = [question.down for question in questions]
        if self._verified.artefact.plan.protocol.needs_prose:  # such a reply need not be an answer to the item
            return found
        answers, causes = [sheet.answer[row] for row in rows], sheet.column("why")
        marks = [
            self._results.marker.score(item, self._results.book.code(answer))
            for item, answer in zip(asked, answers, strict=True)
        ]
        in_full = [answer and whole(answer) for answer in answers]
        return found | self._read(in_full, np.array(marks), [causes[row] for row in rows])

    def _read(self, answers: Sequence[str | None], scores: Floats, causes: Sequence[str | None]) -> dict[str, Any]:
        marks = map(cache(_mark), scores.tolist(), causes)
        return {"answer": self._places(answers), "mark": self._places(marks)}

    def _places(self, words: Iterable[str | None]) -> list[int]:
        return [self._words.setdefault(word or "", len(self._words)) for word in words]


def _said(replies: Replies, rows: Sequence[int]) -> dict[str, Any]:
    said: dict[str, Any] = {}
    texts = list(map(replies.texts, rows))
    if any(each.text or each.unread_text for each in texts):
        said["text"] = [each.text or each.unread_text or "" for each in texts]
    if confidence := replies.sheet.confidence:
        said["confidence"] = _worded([confidence[row] for row in rows])
    if any(each.relayed is not None for each in texts):
        said["relayed"] = [list(map(_relayed, each.relayed or ())) for each in texts]
    return said


def _relayed(call: Relayed) -> dict[str, Any]:
    return {
        "member": call.member,
        "outcome": "dropped" if call.dropped else (call.why or "").replace("_", " "),
        "texts": list(filter(None, [call.text, *(call.other_texts or ())])),
        "tools": [f"{tool.name}({tool.arguments})" for tool in call.tool_calls or ()],
    }


def _mark(score: float, why_none: str | None) -> str:
    if why_none:
        return f"no answer: {why_none.replace('_', ' ')}"
    if np.isnan(score):
        return "not marked"
    return "right" if score == 1 else "wrong" if score == 0 else f"scores {percent(score)}"


def _worded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _worded(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_worded, value))
    return plain(value) if isinstance(value, float) else value
