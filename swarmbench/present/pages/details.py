"""One item's replies, later calls, traces and marks, as the replay shows them. Its numbers are text already."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from swarmbench.analysis import items
from swarmbench.arrays import DECIMALS, NO_ANSWER
from swarmbench.attest.verification import Verified
from swarmbench.calls import Relayed
from swarmbench.evidence import Pair, Texts, Trace, whole
from swarmbench.measure.figures import percent, plain
from swarmbench.play.episode import SWARM
from swarmbench.protocols.pool import Pool
from swarmbench.reading import WHOLE_REPLY
from swarmbench.scoring.written import Work

_Shown = dict[str, Any]
_STRUCK = {"drop": "dropped", "garble": "garbled", "stall": "stalled"}


class Details:
    """Ask for the items in order, which is the order in which an artefact's chunks hold their texts."""

    def __init__(self, verified: Verified) -> None:
        self._results, self._plan = results, plan = verified.results, verified.artefact.plan
        self._solo, self._later = verified.artefact.evidence.solo(), items.later_calls(verified)
        speakers = [plan.outsider, *(arm.member for arm in results.everyone)]  # as the replay lists the arms
        self._speakers = {
            place: self._solo[member.id]
            for place, member in enumerate(speakers)
            if member and self._solo[member.id].load
        }
        self._referee = items.RefereeReplies(verified) if plan.referee else None
        self._revisers = set(plan.protocol.revisers([member.id for member in plan.members]))
        self._equals = _equals(results.marker.scorer.compared if results.marker.scorer else {})

    def of(self, item: int, cut_short: dict[int, str]) -> _Shown:
        position, answers = self._results.positions[item], set(cut_short.values())
        said = {place: _said(replies.texts(position), answers) for place, replies in self._speakers.items()}
        traces = [
            {"arm": trace.arm, "step": trace.step, "entry": _worded(self._explained(trace, position, item))}
            for trace in self._results.traces
            if position in trace.entries
        ]
        calls, marked = list(self._calls(item)), list(self._marked(item))
        return _filled({"whole": cut_short, "said": _filled(said), "calls": calls, "traces": traces, "marked": marked})

    def prompts(self, item: int) -> list[str]:
        """One for each of its calls."""
        calls = self._later.get(self._results.positions[item], ())
        return [call.prompt.read().decode() if call.prompt else "" for call in calls]

    def _calls(self, item: int) -> Iterator[_Shown]:
        position, book = self._results.positions[item], self._results.book
        last = {member: self._solo[member].sheet.answer[position] for member in self._revisers}
        for call in self._later.get(position, ()):
            sheet, row = call.replies.sheet, call.row
            # Under such a protocol a reply need not be an answer to the item.
            is_answer, answer = not self._plan.protocol.needs_prose, sheet.answer[row]
            shown: _Shown = {"member": sheet.member, "step": sheet.step, "own": call.own}
            if is_answer:
                score = self._results.marker.score(item, book.code(answer))
                shown |= {
                    "answer": answer and readable(answer),
                    "mark": mark(score, sheet.why[row] if sheet.why else None),
                }
            if call.own and answer and sheet.member in last:
                shown["was"], last[sheet.member] = self._given_up(last[sheet.member], answer), answer
            if call.down:
                shown["fault"] = f"With {', '.join(call.down)} {_STRUCK[call.fault]}"
            shown["confidence"] = _worded(sheet.confidence[row]) if sheet.confidence else None
            yield _filled(shown) | _said(call.replies.texts(row), {shown.get("answer") or ""}, call.fault)

    def _given_up(self, before: str | None, now: str) -> str | None:
        """The earlier answer, if the member changed its mind. Whole replies differ whether it did or not."""
        if self._results.measured.scoring in ("contains", *WHOLE_REPLY):
            return None
        if before is None:
            return "no answer"
        return None if before == now or now in self._equals.get(before, ()) else before

    def _explained(self, recorded: Trace, position: int, item: int) -> Any:
        """A trace's entry, with what follows from its unrounded numbers and from the results."""
        step, trace, protocol = (
            recorded.step,
            msgspec.json.decode(recorded.entries[position].read()),
            self._plan.protocol,
        )
        if step == "handoffs" and recorded.arm == SWARM:
            answer = self._results.book.short(int(self._results.swarm.answers[0, item]))
            trace[-1]["answer"] = answer and readable(answer)
        if step == "ranking" and trace["confidence"]:
            cases = [case for case in trace["hypotheses"] if case["for"]]
            for case in cases:
                case["wins"] = case["score"] == cases[0]["score"]
        if step == "claims" and isinstance(protocol, Pool):
            totals: dict[str, float] = {}
            for claim in (claim for claim in trace if "converged" in claim):  # the others came too late to count
                total = round(totals.get(claim["answer"], 0) + claim["confidence"], DECIMALS)
                claim["total"] = totals[claim["answer"]] = total
            ranked = sorted(totals.items(), key=lambda each: -each[1])
            totalled = [{"answer": answer, "total": total, "wins": total == ranked[0][1]} for answer, total in ranked]
            return {"claims": trace, "totals": totalled, "threshold": float(protocol.threshold)}
        return trace

    def _marked(self, item: int) -> Iterator[_Shown]:
        """What the referee said of each answer that an arm gave without faults."""
        results, position = self._results, self._results.positions[item]
        if not (self._referee and results.marker.scorer):
            return
        arms = [("the swarm", results.swarm.answers[:, item])]
        arms += [(arm.member.id, arm.answers[item, None]) for arm in results.everyone]
        arms += [("the matched control", results.control.arm.answers[:, item])] if results.control else []
        givers: dict[int, list[str]] = {}
        for name, codes in arms:
            for code in codes[codes != NO_ANSWER].tolist():
                givers.setdefault(code, []).append(name)
        for code, names in givers.items():
            if (answer := results.book.short(code)) and (position, answer) in results.marker.scorer.marks:
                score = results.marker.scorer.marks[position, answer]
                text, answer = self._referee.on(position, answer), readable(answer)
                yield {
                    "of": names,
                    "answer": answer if len(answer) <= 120 else f"{answer[:120]}…",
                    "score": plain(score),
                    "mark": mark(score, None),
                    "text": text,
                }


def readable(answer: str) -> str:
    """In full, and with any files that a program wrote laid out as text."""
    return Work.of(whole(answer)).shown()


@lru_cache(maxsize=1 << 10)
def mark(score: float, why_none: str | None) -> str:
    if why_none:
        return f"no answer: {why_none.replace('_', ' ')}"
    if math.isnan(score):
        return "not marked"
    return "right" if score == 1 else "wrong" if score == 0 else f"scores {percent(score)}"


def _equals(compared: Mapping[Pair, bool | None]) -> dict[str, set[str]]:
    """For each spelling of some mathematics, all of them."""
    equals: dict[str, set[str]] = {}
    for one, other in (pair for pair, same in compared.items() if same):
        joined = equals.get(one, {one}) | equals.get(other, {other})
        equals |= dict.fromkeys(joined, joined)
    return equals


def _said(texts: Texts, shown_already: set[str], fault: str = "drop") -> _Shown:
    text = texts.text or texts.unread_text
    said: _Shown = {"text": text} if text and text.strip() not in shown_already else {}
    return said if texts.relayed is None else said | {"relayed": [_relayed(call, fault) for call in texts.relayed]}


def _relayed(call: Relayed, fault: str) -> _Shown:
    return {
        "member": f"{call.member} as {call.role}" if call.role else call.member,
        "outcome": _STRUCK[fault] if call.dropped else (call.why or "").replace("_", " "),
        "texts": list(filter(None, [call.text, *(call.other_texts or ())])),
        "tools": [f"{tool.name}({tool.arguments})" for tool in call.tool_calls or ()],
    }


def _filled(fields: Mapping[Any, Any]) -> dict[Any, Any]:
    return {name: value for name, value in fields.items() if value}


def _worded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _worded(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_worded, value))
    return plain(value) if isinstance(value, float) else value
