"""What `replies` prints."""

from collections.abc import Sequence

from swarmbench.measure.figures import counted, dollars, whole
from swarmbench.present.screen import Row, Screen
from swarmbench.store.contents import Holding


def show_holdings(screen: Screen, holdings: Sequence[Holding]) -> None:
    if holdings:
        rows = (Row((each.swarm, each.split, each.member, whole(each.replies), _cost([each]))) for each in holdings)
        screen.table(("swarm", "split", "member", "replies", "cost"), rows, "~~~>>")
        screen.console.print()
    screen.line(f"The store holds {in_all(holdings)}.")
    if signed := sum(each.signed for each in holdings):
        screen.say(f"An artefact holds {signed:,} of them too; they are kept for a run that was stopped.")


def in_all(holdings: Sequence[Holding]) -> str:
    replies, megabytes = sum(each.replies for each in holdings), sum(each.bytes for each in holdings) / 1e6
    if not replies:
        return "no replies"
    return f"{counted(replies, 'reply', 'replies')} ({megabytes:,.1f} MB; cost: {_cost(holdings)})"


def _cost(holdings: Sequence[Holding]) -> str:
    known = sum(each.dollars for each in holdings)
    if not any(each.unpriced for each in holdings):
        return dollars(known)
    return f"over {dollars(known)}" if known else "unknown"
