"""What the store holds: listing it, writing it out, and freeing it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec

from swarmbench.errors import InputError
from swarmbench.schema import Record
from swarmbench.store import journals
from swarmbench.store.database import Content, Store

_CHOSEN = "(?1 = '[]' OR model IN (SELECT value FROM json_each(?1)) OR member IN (SELECT value FROM json_each(?1)))"
_OF_CHOSEN = f"origin IN (SELECT id FROM origins WHERE {_CHOSEN})"


class Holding(Record, frozen=True):
    """The replies that one member made in the runs of one swarm on one split."""

    swarm: str
    split: str
    member: str
    model: str
    replies: int
    signed: int  # of those, the ones that an artefact holds too, and that are kept for a stopped run
    dollars: float  # of the replies whose cost is known
    unpriced: int
    bytes: int


def holdings(members: Sequence[str] = ()) -> list[Holding]:
    """`members` are ids or models; with none, all are meant."""
    with _opened(members) as (store, chosen):
        return _holdings(store, chosen)


def export(members: Sequence[str] = ()) -> Iterator[bytes]:
    """Each reply as a line of JSON. They are first marked as seen, since a plan may then be fitted to them."""
    with _opened(members) as (store, chosen):
        with store.transaction() as database:
            database.execute(f"UPDATE replies SET exported = 1 WHERE NOT exported AND {_OF_CHOSEN}", [chosen])
        fields = "swarm", "split", "member", "model", "item", "step", "dollars"
        statement = f"""SELECT {", ".join(fields)}, content FROM replies JOIN origins ON origin = origins.id
            WHERE exported AND {_CHOSEN} ORDER BY replies.rowid"""
        for *labels, packed in store.rows(statement, chosen):
            content = Content.unpack(packed)
            said: dict[str, Any] = msgspec.to_builtins(content.receipt.call if content.receipt else content.reply)
            known = {field: label for field, label in zip(fields, labels, strict=True) if label not in (None, "")}
            yield msgspec.json.encode(known | {"text": None} | said | known) + b"\n"


def clear(members: Sequence[str] = ()) -> list[Holding]:
    """Delete the replies, and return what they were. Without `members`, stopped runs are forgotten too."""
    with _opened(members) as (store, chosen), store.transaction() as database:
        if any(store.locks.is_held(run) for (run,) in store.query("SELECT id FROM runs")):
            raise InputError("a run is using the store; wait for it to end, or stop it")
        cleared = _holdings(store, chosen)
        database.execute(f"DELETE FROM replies WHERE {_OF_CHOSEN}", [chosen])
        if not members:
            database.execute("DELETE FROM runs")
            database.execute("DELETE FROM wants")
            database.execute("DELETE FROM warned")
        store.sweep()
    return cleared


@contextmanager
def _opened(members: Sequence[str]) -> Iterator[tuple[Store, str]]:
    with Store() as store:
        journals.take_in(store)
        for member in members:
            if not _holdings(store, msgspec.json.encode([member]).decode()):
                raise InputError(f"--member {member}: has no replies in the store; see `swarmbench replies list`")
        yield store, msgspec.json.encode(members).decode()


def _holdings(store: Store, chosen: str) -> list[Holding]:
    statement = f"""
        SELECT swarm, split, member, model,
            count(*), count(signed), total(dollars), count(*) - count(dollars), sum(length(content))
        FROM replies JOIN origins ON origin = origins.id WHERE {_CHOSEN}
        GROUP BY swarm, split, member, model ORDER BY swarm, split, min(origin)"""
    return [Holding(*row) for row in store.query(statement, chosen)]
