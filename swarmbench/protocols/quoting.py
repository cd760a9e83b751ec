"""Members' replies as other members read them: numbered, and with no name to defer to."""

from collections.abc import Iterable

from swarmbench.protocols.seats import Heard


def quote(reply: Heard | None) -> str:
    return reply.text if reply and reply.text and not reply.cut_off else "(no reply)"


def quote_all(replies: Iterable[Heard]) -> str:
    return "\n\n".join(f"Reply {number}:\n{quote(reply)}" for number, reply in enumerate(replies, 1)) or "(none)"
