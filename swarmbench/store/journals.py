"""Taking in the journals of format 1. This file is frozen, and nothing new builds on it.

A journal knows its replies only by digests: of its plan, as its name, and of each call. So its rows move into the
store as they are, and a run looks for them by making those digests again.
"""

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

import msgspec
from msgspec.structs import replace

from swarmbench import canonical, files
from swarmbench.calls import Call, Reply
from swarmbench.errors import StoppedError
from swarmbench.members.callees import Callee
from swarmbench.members.programs.relay import CallReceipt, RelayedRequest
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan
from swarmbench.plan.prompts import solo_call
from swarmbench.plan.split import Split
from swarmbench.play.costs import dollars_of
from swarmbench.store.database import Content, Store

_CONVERSATIONS = (None, "debate", "judge", "hypotheses", "pool", "handoff", "external")
_LABEL = "(a journal)"


def journal_paths() -> list[Path]:
    return sorted((files.home() / "journals").glob("*.sqlite"))


def take_in(store: Store) -> None:
    """Move every journal into the store, but any that an older release has open."""
    for path in journal_paths():
        try:
            with store.locks.one_at_a_time():
                if path.exists():
                    _move(path, store)
        except (sqlite3.Error, OSError, msgspec.DecodeError) as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                raise StoppedError(f"{path}: the journal cannot be read ({error}); mend or remove it") from None


def _move(path: Path, store: Store) -> None:
    name = path.stem.partition("-")[0]
    with closing(sqlite3.connect(path, timeout=0)) as journal:
        journal.execute("PRAGMA locking_mode = EXCLUSIVE")
        if journal.execute("SELECT 1 FROM sqlite_master WHERE name = 'receipts'").fetchone():
            ((dollars,),) = journal.execute("SELECT total(dollars) FROM receipts")
            with store.transaction() as database:
                ((origin,),) = database.execute(
                    "INSERT INTO origins VALUES (NULL, ?1, '', ?1, ?2, '', '', '', ?3) "
                    "ON CONFLICT DO UPDATE SET uncounted_dollars = uncounted_dollars + ?3 RETURNING id",
                    (name, _LABEL, dollars),
                ).fetchall()
                rows = ((name.encode() + key, origin, cost, content.pack()) for key, cost, content in _rows(journal))
                database.executemany(
                    "INSERT INTO replies (address, origin, dollars, content) VALUES (?, ?, ?, ?)", rows
                )
    path.unlink()


def _rows(journal: sqlite3.Connection) -> Iterator[tuple[bytes, float | None, Content]]:
    for key, reply in journal.execute("SELECT key, reply FROM replies"):
        yield key, None, Content(reply=msgspec.json.decode(reply, type=Reply))
    for key, receipt, dollars in journal.execute("SELECT key, receipt, dollars FROM receipts WHERE receipt != x''"):
        yield key, dollars, Content(receipt=msgspec.msgpack.decode(receipt, type=CallReceipt))


def has_journal(store: Store, plan: Plan) -> bool:
    """Whether these members have replies from a journal on this split. No journal is moved."""
    held = {path.stem.partition("-")[0] for path in journal_paths()} | _taken_in(store)
    return not held.isdisjoint(_near_names(plan))


class Journals:
    """Where in the store a plan's calls may lie, if its members had journals on this split."""

    def __init__(self, store: Store, plan: Plan, callees: Mapping[str, Callee]) -> None:
        take_in(store)
        self._store, self._callees = store, callees
        self.own: str | None = None  # the name of this very plan's journal, if there is one
        self._names: list[bytes] = []
        self._unchanged: set[str] = set()
        if held := _taken_in(store):
            own = _name(plan, plan.protocol.name if plan.protocol.talks else None, plan.control)
            self.own = own if own in held else None
            self._names = [name.encode() for name in dict.fromkeys([own, *_near_names(plan)]) if name in held]
            self._unchanged = {name for name, callee in callees.items() if callee.is_unchanged(None)}

    def of_call(self, call: Call) -> list[bytes]:
        if call.member not in self._unchanged:
            return []
        return [name + _call_key(self._callees[call.member].member, call) for name in self._names]

    def of_request(self, request: RelayedRequest) -> list[bytes]:
        return [name + _request_key(self._callees[request.run.member].member, request) for name in self._names]

    def take_dollars(self, split: Split, *, is_new_run: bool) -> float:
        """What the plan's own journal had paid that no run has counted yet. Call it in a transaction."""
        if not self.own:
            return 0.0
        ((origin, dollars),) = self._store.query("SELECT id, uncounted_dollars FROM origins WHERE plan = ?", self.own)
        self._store.query("UPDATE origins SET uncounted_dollars = 0 WHERE id = ?", origin)
        return float(dollars + (sum(self._prices(split, origin)) if is_new_run else 0))

    def _prices(self, split: Split, origin: int) -> Iterator[float]:
        """A journal does not say whose its replies are. A solo one can be told; another is priced as the dearest."""
        members = [callee.member for callee in self._callees.values() if callee.member.price]
        calls = (
            (member, solo_call(member, split, position)) for member in members for position in range(len(split.items))
        )
        owners = {str(self.own).encode() + _call_key(member, call): [member] for member, call in calls}
        for address, packed in self._store.rows("SELECT address, content FROM replies WHERE origin = ?", origin):
            if reply := Content.unpack(packed).reply:
                yield max((dollars_of(member, reply) or 0 for member in owners.get(address, members)), default=0)


def _taken_in(store: Store) -> set[str]:
    return {name for (name,) in store.query("SELECT plan FROM origins WHERE swarm = ? AND design = ''", _LABEL)}


def _near_names(plan: Plan) -> Iterator[str]:
    return (_name(plan, conversation, control) for conversation in _CONVERSATIONS for control in (False, True))


def _name(plan: Plan, conversation: str | None, control: bool) -> str:
    members = sorted(canonical.digest(replace(member.identity(), revision=None)) for member in plan.sources)
    return canonical.hex_digest([plan.split, plan.seed, members, conversation, control])[:32]


def _call_key(member: Member, call: Call) -> bytes:
    question = call.question
    terms = member.id, member.revision, call.step, call.position, question.max_tokens, *question.down
    return hashlib.sha256(f"{terms!a}{question.prompt}".encode()).digest()[:16]


def _request_key(program: Member, request: RelayedRequest) -> bytes:
    outgoing = request.outgoing
    sent = f"{request.member!a}{outgoing.sent.path}{outgoing.hides_usage}".encode() + outgoing.sent.body
    return hashlib.sha256(_call_key(program, request.run) + sent).digest() + b"%d" % request.sample
