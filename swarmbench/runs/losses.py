"""When a member's missing answers stop a live run: nearly all of its first replies, or too many failed calls."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from swarmbench.calls import CUT_SHORT, SOLO, Call, Reply
from swarmbench.errors import StoppedError
from swarmbench.measure.figures import counted
from swarmbench.members.callees import Callee
from swarmbench.play.sheets import end_of

_FIRST_REPLIES, _TOO_MANY_LOST = 20, 18
_FAILED_SHARE, _FAILED_ITEMS = 0.01, 2
_ITEMS_NAMED = 10
_MENDS = {
    "unreadable": "have it end with `ANSWER: ...`, in a form that suits the split's scoring",
    "truncated": "raise its max_tokens, or have it reason less",
    "too_long": "give it a larger context, or shorten the prompts",
    "refused": "reword the prompt, or choose another model",
    "blank": "check its model and its prompt",
}


class FirstReplies:
    """Each member's first solo replies, until they show whether it can be measured as it is set up.

    Those are its replies to the first items, so that timing plays no part. A local model takes the items in an order
    of its own, and passes over those that are too long before it computes anything.
    """

    def __init__(self, callees: Mapping[str, Callee], positions: Sequence[int]) -> None:
        self._first = set(positions[:_FIRST_REPLIES])
        self.undecided = set(callees)
        self.hopeless: list[str] = []
        self._callees = callees
        self._causes: dict[str, Counter[str]] = defaultdict(Counter)
        self._sound: Counter[str] = Counter()
        self._examples: dict[tuple[str, str], str] = {}

    def looks_bad(self, member: str) -> bool:
        return member in self.undecided and self._causes[member].total() > self._sound[member]

    def includes(self, call: Call) -> bool:
        return call.step == SOLO and call.position in self._first

    def add(self, call: Call, reply: Reply) -> None:
        """Takes a solo reply, once it has been read."""
        name, kind, why = call.member, self._callees[call.member].member.kind, reply.why
        if why == "too_long" if kind == "hf" else not self.includes(call):
            return
        if why in ("unreadable", *CUT_SHORT) or (why == "blank" and kind != "python"):  # a function may abstain
            self._causes[name][str(why)] += 1
            ending = f', which ends "{end}"' if (end := end_of(reply.text or "")) else ""
            self._examples.setdefault((name, str(why)), f"item `{call.item}`{ending}")
        else:
            self._sound[name] += 1
        if self._causes[name].total() >= _TOO_MANY_LOST:
            self.hopeless.append(name)
        elif self._sound[name] <= _FIRST_REPLIES - _TOO_MANY_LOST:
            return
        self.undecided.remove(name)

    def error(self) -> StoppedError:
        told = ". ".join(map(self._describe, sorted(self.hopeless)))
        return StoppedError(f"{told}. To go on as it is, run this again, and it will not stop for that")

    def _describe(self, member: str) -> str:
        causes = self._causes[member]
        commonest = causes.most_common(1)[0][0]
        counts = ", ".join(f"{count} {why.replace('_', ' ')}" for why, count in causes.most_common())
        return (
            f"`{member}` gave no answer in {causes.total()} of its first {causes.total() + self._sound[member]} "
            f"replies ({counts}), as on {self._examples[member, commonest]}; {_MENDS[commonest]}"
        )


class FailedCalls:
    """Up to 1% of a member's calls may fail, or all those about two items, of which a conversation makes several."""

    def __init__(self) -> None:
        self._items: dict[str, Counter[tuple[int, str]]] = defaultdict(Counter)
        self._errors: dict[str, str] = {}

    def add(self, call: Call, error: str, expected_calls: float) -> None:
        """More calls may yet be needed than are expected, so for now each item counts only once."""
        self._items[call.member][call.position, call.item] += 1
        self._errors.setdefault(call.member, error)
        self._check(call.member, len(self._items[call.member]), expected_calls)

    def close(self, calls: Mapping[str, int], note: Callable[[str], None]) -> None:
        """Once each member's number of calls is known."""
        for member, items in self._items.items():
            self._check(member, items.total(), calls[member])
        for member in sorted(self._items):
            note(f"{self._describe(member)}. Each is no answer; to ask again, add --reuse with this run's artefact.")

    def _check(self, member: str, failed: int, calls: float) -> None:
        if len(self._items[member]) > _FAILED_ITEMS and failed > _FAILED_SHARE * calls:
            raise StoppedError(
                f"{self._describe(member)}. It answers other prompts, but over 1% of its calls is too many to go "
                "without; mend those items, or take them out"
            )

    def _describe(self, member: str) -> str:
        items = self._items[member]
        names = ", ".join(f"`{item}`" for _, item in sorted(items)[:_ITEMS_NAMED])
        others = f" and {len(items) - _ITEMS_NAMED:,} more" if len(items) > _ITEMS_NAMED else ""
        return f"{counted(items.total(), 'call')} to `{member}` failed, about {names}{others}: {self._errors[member]}"
