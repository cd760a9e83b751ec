"""What `--pilot` prints."""

from collections.abc import Iterator

from swarmbench.measure.figures import counted, dollars, duration, percent, whole
from swarmbench.present.screen import Row, Screen
from swarmbench.runs.pilot import Pilot, PilotItem, PilotReply

_ITEMS_SHOWN, _UNANSWERED_SHOWN, _LONGEST = 3, 10, 160


def show_pilot(screen: Screen, pilot: Pilot) -> None:
    """Print some replies, all that hold no answer, and what the whole run would take."""
    screen.say(f"A pilot of {counted(len(pilot.items), 'item')}. It proves nothing, and nothing is signed.", "bold")
    for item in pilot.items[:_ITEMS_SHOWN]:
        gold = ", ".join(item.gold) if isinstance(item.gold, list) else item.gold
        screen.heading(f"Item {item.id}" + (f", whose answer is {_end(gold)}" if gold else ""))
        screen.table(("", "mark", "answer", "how the reply ends"), map(_reply_row, _replies(item)), "~>~~")
    if len(pilot.items) > _ITEMS_SHOWN:
        screen.say("--json gives the replies to the other items.", "dim", 2)
    if unanswered := [(item, reply) for item in pilot.items for reply in _replies(item) if reply.why]:
        screen.heading(f"{counted(len(unanswered), 'reply', 'replies')} with no answer")
        rows = (
            Row((item.id, reply.member, str(reply.why), _end(reply.text)))
            for item, reply in unanswered[:_UNANSWERED_SHOWN]
        )
        screen.table(("item", "", "why", "how it ends"), rows, "~~<~")
    screen.heading("On these items")
    screen.table(("", "score", "no answer"), _totals(pilot), "~>>")
    rest = pilot.rest
    calls = "An unknown number of calls" if rest.calls is None else f"About {whole(rest.calls)} calls"
    screen.heading("The rest of the run, faults included")
    screen.say(f"{calls}, {_cost(rest.dollars)}, and about {duration(rest.seconds)}.", indent=2)
    screen.say(f"These items' replies ({_cost(pilot.dollars)}) are kept. To go on, leave out --pilot.", indent=2)


def _replies(item: PilotItem) -> list[PilotReply]:
    return [*item.replies, item.swarm]


def _reply_row(reply: PilotReply) -> Row:
    answer = _end(reply.answer, 40) or f"({reply.why or 'none'})"
    return Row((reply.member, f"{reply.mark:.2g}", answer, _end(reply.text)))


def _totals(pilot: Pilot) -> Iterator[Row]:
    for replies in zip(*map(_replies, pilot.items), strict=True):
        score = sum(reply.mark for reply in replies) / len(replies)
        yield Row((replies[0].member, percent(score), whole(sum(reply.answer is None for reply in replies))))


def _cost(amount: float | None) -> str:
    return "an unknown cost" if amount is None else dollars(amount)


def _end(text: str | None, most: int = _LONGEST) -> str:
    text = " ".join((text or "")[-10 * most :].split())
    return text if len(text) <= most else f"...{text[-most:]}"
