"""The data behind the replay of items. Columns keep it small, and its numbers are text already."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from swarmbench.analysis import items
from swarmbench.arrays import NO_ANSWER, Floats
from swarmbench.attest.verification import Verified
from swarmbench.evidence import Relayed, Sheet
from swarmbench.measure.figures import percent, plain
from swarmbench.measure.marking import Marker
from swarmbench.present.text import inert


def replay_data(verified: Verified) -> dict[str, Any]:
    return _Replay(verified).data()


class _Replay:
    """Items are counted among the measured ones. Answers and marks are places in one list of words."""

    def __init__(self, verified: Verified) -> None:
        self._verified, self._arms = verified, verified.arms
        self._item_at = {position: item for item, position in enumerate(self._arms.positions)}
        self._marker = Marker(self._arms.measured, self._arms.book)
        self._words = {"": 0}

    def data(self) -> dict[str, Any]:
        split = self._arms.measured
        return {
            "ids": [inert(item.id) for item in split.items],
            "topics": [inert(item.topic or "") for item in split.items],
            "prompts": [item.prompt or "" for item in split.items],
            "choices": [item.choices or () for item in split.items],
            "lettered": split.scoring == "choice",
            "gold": split.gold(),
            "best": self._verified.artefact.report.best_single.member,
            "notable": {name: np.flatnonzero(mask).tolist() for name, mask in items.notable(self._verified).items()},
            "arms": list(self._answered()),
            "calls": list(map(self._calls, items.later_calls(self._verified))),
            "traces": [
                {
                    "arm": trace.arm,
                    "step": trace.step,
                    "entries": dict(zip(map(self._item_at.get, trace.items), _worded(trace.entries), strict=True)),
                }
                for trace in self._arms.traces
            ],
            "words": list(self._words),
        }

    def _answered(self) -> Iterator[dict[str, Any]]:
        sheets, outsider = items.solo_sheets(self._verified), self._verified.artefact.plan.outsider
        speakers = {"swarm": outsider.id if outsider else None, "control": None}
        for arm in items.answers_by_arm(self._verified):
            speaker = speakers.get(arm.role, arm.name)
            said = _said(sheets[speaker], self._arms.positions) if speaker else {}
            yield {"member": arm.name, "role": arm.role, **said, **self._read(arm.answers, arm.scores, arm.why_none)}

    def _calls(self, calls: items.Calls) -> dict[str, Any]:
        request, sheet, rows, own = calls
        asked = [self._item_at[request.items[row]] for row in rows]
        found = {"member": sheet.member, "step": sheet.step, "own": own, "items": asked, **_said(sheet, rows)}
        questions = [request.questions[row] for row in rows] if request.questions else []
        if own:
            found["prompt"] = [question.prompt for question in questions]
        if sheet.relayed:
            found["down"] = [question.down for question in questions]
        if self._verified.artefact.plan.protocol.needs_prose:  # such a reply need not be an answer to the item
            return found
        answers, causes = [sheet.answer[row] for row in rows], sheet.column("why")
        codes = np.full(len(self._item_at), NO_ANSWER, np.int32)
        codes[asked] = self._arms.book.codes(answers)
        return found | self._read(answers, self._marker.scores(codes)[asked], [causes[row] for row in rows])

    def _read(self, answers: Sequence[str | None], scores: Floats, causes: Sequence[str | None]) -> dict[str, Any]:
        marks = map(cache(_mark), scores.tolist(), causes)
        return {"answer": self._places(answers), "mark": self._places(marks)}

    def _places(self, words: Iterable[str | None]) -> list[int]:
        return [self._words.setdefault(word or "", len(self._words)) for word in words]


def _said(sheet: Sheet, rows: Sequence[int]) -> dict[str, Any]:
    said: dict[str, Any] = {}
    if sheet.text or sheet.unread_text:
        texts, unread = sheet.column("text"), sheet.column("unread_text")
        said["text"] = [texts[row] or unread[row] or "" for row in rows]
    if sheet.confidence:
        said["confidence"] = _worded([sheet.confidence[row] for row in rows])
    if sheet.relayed:
        said["relayed"] = [list(map(_relayed, sheet.relayed[row])) for row in rows]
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
    return "right" if score == 1 else "wrong" if score == 0 else f"scores {percent(score)}"


def _worded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _worded(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_worded, value))
    return plain(value) if isinstance(value, float) else value
