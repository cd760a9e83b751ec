"""One run's use of the store: finding replies, keeping new ones, and letting them go once they are signed."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from swarmbench import canonical
from swarmbench.calls import Call, Reply
from swarmbench.members.callees import Callee
from swarmbench.members.programs.relay import CallReceipt, RelayedRequest
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play.costs import dollars_of
from swarmbench.store import journals
from swarmbench.store.addresses import Addresses, design_digest, plan_digest, questions_digest
from swarmbench.store.database import FIRST_CALL_LOCK, Content, Store

_NOT_BEGUN = 1 << 39  # later than any run, so that it sees no signed reply
_EXPLORATORY_SHARE = 0.2  # of the items
_FIND = """
    SELECT content, exported, plan, design, scope FROM replies JOIN origins ON origin = origins.id
    WHERE address = ? AND (signed IS NULL OR signed >= ?) ORDER BY replies.rowid"""
_KEEP = "INSERT INTO replies (address, origin, item, step, dollars, content) VALUES (?, ?, ?, ?, ?, ?)"


class StoredRun:
    """Until `begin`, it only looks, as a dry run does. A whole study is one run, which goes from cell to cell."""

    def __init__(
        self, store: Store, plan: Plan, split: Split, callees: Mapping[str, Callee], study: str | None = None
    ) -> None:
        """`study` is the same for every attempt at one study, as a plan's digest is for a run."""
        self._store, self._study, self._plan_digest = store, study, study or plan_digest(plan)
        self._id = min(self._earlier_attempts(), default=_NOT_BEGUN)
        self._has_begun = self._is_resumed = False
        self._take_up(plan, split, callees)

        self._wanted: set[str] = set()
        self._used: list[bytes] = []
        self._pending: dict[str, list[tuple[Any, ...]]] = defaultdict(list)  # rows, by statement
        self._unsaved_dollars = 0.0

        self.dollars = 0.0  # what this plan has paid, in all its attempts
        self.found = self.from_other_plans = 0
        self._met_in_study: set[bytes] = set()  # its cells meet one reply many times, and it is found once at most

    def _take_up(self, plan: Plan, split: Split, callees: Mapping[str, Callee]) -> None:
        self._plan, self._split, self._callees, self._design = plan, split, callees, design_digest(plan, split)
        self._addresses, self._questions = Addresses(plan, callees), questions_digest(split)
        self._warned_as = canonical.digest([self._study, plan.name]) if self._study else self._plan_digest
        self._versions: dict[str, int] = {}  # by member, for functions and programs
        self.files: dict[str, dict[str, str]] = {}  # likewise: the user's files that the version has read
        self._find_versions()
        self._journals = journals.Journals(self._store, plan, callees)
        self._origins: dict[tuple[str, bool], int] = {}
        self._receipts: dict[object, list[bytes]] = defaultdict(list)  # by the key of a program's call
        self._seen_before_change: set[str] = set()  # items

    @property
    def is_exploratory(self) -> bool:
        """Whether many of its replies were piloted or exported under other members, protocol or gold."""
        return len(self._seen_before_change) > _EXPLORATORY_SHARE * len(self._split.once().items)

    @property
    def was_warned(self) -> bool:
        return bool(self._store.query("SELECT 1 FROM warned WHERE plan = ?", self._warned_as))

    def note_warning(self) -> None:
        self._pending["INSERT OR IGNORE INTO warned VALUES (?)"].append((self._warned_as,))
        self.commit()

    def begin(self) -> None:
        """Take over this plan's stopped attempts, or begin a new run."""
        store = self._store
        with store.transaction() as database:
            stopped = self._earlier_attempts()
            self._is_resumed = bool(stopped)
            self.dollars = self._merge(stopped) + self._journals.take_dollars(self._split, is_new_run=not stopped)
            ((self._id,),) = store.query(
                "INSERT INTO runs VALUES (?, ?, ?) RETURNING id",
                min(stopped, default=None),
                self._plan_digest,
                self.dollars,
            )
            database.executemany(
                "UPDATE OR IGNORE wants SET run = ? WHERE run = ?", [(self._id, old) for old in stopped]
            )
            database.execute("DELETE FROM wants WHERE run NOT IN (SELECT id FROM runs)")
            store.locks.acquire(self._id)
            self._has_begun = True
            self._register_all()
        self.commit()

    def go_on_to(self, plan: Plan, split: Split, callees: Mapping[str, Callee]) -> None:
        """A study's next cell."""
        self.commit()
        self._take_up(plan, split, callees)
        with self._store.transaction():
            self._register_all()
        self.commit()

    def address(self, call: Call) -> bytes:
        return self._addresses.of_call(call, self._versions.get(call.member, 0))

    def claim(self, address: bytes) -> bool:
        """Whether no other run is making this call just now. If so, none will until `release`."""
        return self._store.locks.acquire(FIRST_CALL_LOCK + int.from_bytes(address[:7]))

    def release(self, address: bytes) -> None:
        self._store.locks.release(FIRST_CALL_LOCK + int.from_bytes(address[:7]))

    def find(self, call: Call, address: bytes) -> Reply | None:
        found = self._take(call, [address, *self._journals.of_call(call)])
        return found[1].reply if found else None

    def keep(self, call: Call, address: bytes, reply: Reply) -> None:
        """It is safe once `commit` returns."""
        member = self._callees[call.member].member
        dollars = 0.0 if member.runs_program or member.is_free else dollars_of(member, reply)
        content = Content(reply, receipts=self._receipts.pop(call.key, []))
        self._add(address, self._origins[call.member, False], call, dollars, content)

    def find_receipt(self, request: RelayedRequest) -> CallReceipt | None:
        addresses = [self._addresses.of_request(request), *self._journals.of_request(request)]
        if (found := self._take(request.run, addresses)) is None or (receipt := found[1].receipt) is None:
            return None
        self._receipts[request.run.key].append(found[0])
        return replace(receipt, call=replace(receipt.call, member=request.member))  # it may have been renamed

    def keep_receipt(self, request: RelayedRequest, receipt: CallReceipt) -> None:
        member, address = self._callees[request.member].member, self._addresses.of_request(request)
        dollars = dollars_of(member, receipt.call)
        self._receipts[request.run.key].append(address)
        self._add(address, self._origins[request.member, True], request.run, dollars, Content(receipt=receipt))
        self.commit()

    def note_files(self, member: str, before: Mapping[str, str], now: Mapping[str, str]) -> None:
        """What a function or program has been seen to read in this attempt."""
        version, files = self._versions[member], self.files[member]
        for name in before.keys() - now.keys():  # it turned out to be the member's own output
            files.pop(name, None)
            self._pending["DELETE FROM files WHERE version = ? AND name = ?"].append((version, name))
        for name, digest in now.items() - files.items():
            files[name] = digest
            self._pending["REPLACE INTO files VALUES (?, ?, ?)"].append((version, name, digest))
        self.commit()

    def charge(self, dollars: float) -> None:
        self.dollars += dollars
        self._unsaved_dollars += dollars

    def commit(self) -> None:
        if not (self._has_begun and (self._pending or self._unsaved_dollars)):
            return
        with self._store.transaction() as database:
            for statement, rows in self._pending.items():
                database.executemany(statement, rows)
            if self._unsaved_dollars:
                database.execute(
                    "UPDATE runs SET dollars = dollars + ? WHERE id = ?", (self._unsaved_dollars, self._id)
                )
        self._pending.clear()
        self._unsaved_dollars = 0.0

    def mark_seen(self) -> None:
        """The user is about to read the replies that this run used, and may then fit a plan to them."""
        self._pending["UPDATE replies SET exported = 1 WHERE address = ?"] += zip(self._used)
        self.commit()

    def mark_signed(self) -> None:
        """An artefact now holds the replies that this run used."""
        self.commit()
        with self._store.transaction() as database:
            ((latest,),) = self._store.query("SELECT max(id) FROM runs")
            self._merge([self._id, *self._earlier_attempts()])
            database.execute("DELETE FROM wants WHERE run NOT IN (SELECT id FROM runs)")
            used = sorted(set(self._used))
            if self._store.query("SELECT 1 FROM wants LIMIT 1"):
                wanted = "EXISTS (SELECT 1 FROM origins JOIN wants USING (scope) WHERE origins.id = origin)"
                statement = f"UPDATE replies SET signed = ? WHERE address = ? AND signed IS NULL AND {wanted}"
                database.executemany(statement, ((latest, address) for address in used))
            database.executemany("DELETE FROM replies WHERE address = ? AND signed IS NULL", zip(used))
            self._store.sweep()
        self._is_resumed = False

    def close(self, *, may_resume: bool = True) -> None:
        if not self._has_begun:
            return
        try:
            self.commit()
            # A run that got nowhere must not hold on to others' replies.
            if not (self._is_resumed or (self._used and may_resume)):
                with self._store.transaction() as database:
                    database.execute("DELETE FROM runs WHERE id = ? AND NOT dollars", (self._id,))
                    database.execute("DELETE FROM wants WHERE run NOT IN (SELECT id FROM runs)")
                    self._store.sweep()
        finally:
            self._store.locks.release(self._id)

    def _earlier_attempts(self) -> list[int]:
        """Those of this plan's runs that no process is working on."""
        runs = self._store.query("SELECT id FROM runs WHERE plan = ?", self._plan_digest)
        return [run for (run,) in runs if not self._store.locks.is_held(run)]

    def _merge(self, runs: list[int]) -> float:
        """Delete these runs, and return what they had paid."""
        paid = [self._store.query("DELETE FROM runs WHERE id = ? RETURNING dollars", run) for run in runs]
        return float(sum(dollars for rows in paid for (dollars,) in rows))

    def _find_versions(self) -> None:
        """For each function and program, the latest state of the user's files that is also today's."""
        for name, callee in self._callees.items():
            if not (callee.function or callee.program or callee.checker):
                continue
            self._versions[name], self.files[name] = 0, {}
            code = self._addresses.members[name]
            for (version,) in self._store.query("SELECT id FROM versions WHERE code = ? ORDER BY id DESC", code):
                files = dict(self._store.query("SELECT name, digest FROM files WHERE version = ?", version))
                if callee.is_unchanged(files):
                    self._versions[name], self.files[name] = version, files
                    break

    def _register_all(self) -> None:
        self._find_versions()
        for name in self._callees:
            self._register(name)

    def _register(self, name: str) -> None:
        """Make the rows that a member's new replies, and the receipts of calls relayed to it, will point to."""
        if self._versions.get(name) == 0:
            insert = "INSERT INTO versions VALUES (NULL, ?) RETURNING id"
            ((self._versions[name],),) = self._store.query(insert, self._addresses.members[name])
        for is_relayed, identities in enumerate((self._addresses.members, self._addresses.models)):
            scope = canonical.hex_digest([identities[name], self._questions])
            labels = self._plan.name, self._split.name, name, self._callees[name].member.model
            ((self._origins[name, bool(is_relayed)],),) = self._store.query(
                "INSERT INTO origins VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0) "
                "ON CONFLICT DO UPDATE SET model = model RETURNING id",
                *(self._plan_digest, self._design, scope, *labels),
            )
            self._want(scope)

    def _want(self, scope: str) -> None:
        if scope not in self._wanted:
            self._wanted.add(scope)
            self._pending["INSERT OR IGNORE INTO wants VALUES (?, ?)"].append((self._id, scope))

    def _add(self, address: bytes, origin: int, call: Call, dollars: float | None, content: Content) -> None:
        self._used.append(address)
        self._is_first_meeting(address)
        self._pending[_KEEP].append((address, origin, call.item, call.step, dollars, content.pack()))

    def _take(self, call: Call, addresses: list[bytes]) -> tuple[bytes, Content] | None:
        for address in addresses:
            for packed, exported, plan, design, scope in self._store.query(_FIND, address, self._id):
                content = Content.unpack(packed)
                if content.reply and not self._still_stands(call, content.reply):
                    continue
                self._used += [address, *content.receipts]
                self._want(scope)
                self.found += self._is_first_meeting(address)
                is_own_journal = plan == self._journals.own
                self.from_other_plans += plan != self._plan_digest and not is_own_journal
                if exported and design != self._design and not is_own_journal:
                    self._seen_before_change.add(call.item)
                return address, content
        return None

    def _is_first_meeting(self, address: bytes) -> bool:
        is_first = address not in self._met_in_study
        if self._study:
            self._met_in_study.add(address)
        return is_first

    def _still_stands(self, call: Call, reply: Reply) -> bool:
        """A program that met another time limit than today's runs again, and so does one whose files were not kept."""
        program = self._callees[call.member].program
        if program and program.script and self._plan.checker and reply.written is None and not reply.why:
            return False
        return reply.why != "timed_out" or program is None or reply.finish == program.overran
