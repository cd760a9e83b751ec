"""The store's one SQLite file, which any number of runs on this machine can use at once.

- A reply that no artefact holds yet serves any run.
- Once it is signed, it serves only the unfinished runs that began before then, and goes when none of them wants it.
"""

import platform
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec
import zstandard

from swarmbench import files
from swarmbench.calls import Reply
from swarmbench.errors import InputError, StoppedError
from swarmbench.members.programs.relay import CallReceipt
from swarmbench.spool import pack, unpack
from swarmbench.store.locks import locks_at

_VERSION = 3  # of the schema; the journals were 1
_SCHEMA = f"""
    -- A run that has not been signed. Its process, if it has one, holds the lock with its number.
    CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY AUTOINCREMENT, plan TEXT NOT NULL, dollars REAL NOT NULL);
    -- A scope stands for one member, whatever its id, on one set of questions.
    CREATE TABLE IF NOT EXISTS wants (run INTEGER NOT NULL, scope TEXT NOT NULL, PRIMARY KEY (scope, run));
    -- Whose replies these are, and under which plan they were made.
    CREATE TABLE IF NOT EXISTS origins (
        id INTEGER PRIMARY KEY AUTOINCREMENT, plan TEXT NOT NULL, design TEXT NOT NULL, scope TEXT NOT NULL,
        swarm TEXT NOT NULL, split TEXT NOT NULL, member TEXT NOT NULL, model TEXT NOT NULL,
        uncounted_dollars REAL NOT NULL DEFAULT 0,
        UNIQUE (plan, design, scope, swarm, split, member)
    );
    -- A function or program, with one state of the user's files that it read.
    CREATE TABLE IF NOT EXISTS versions (id INTEGER PRIMARY KEY AUTOINCREMENT, code TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS files (
        version INTEGER NOT NULL, name TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (version, name)
    );
    -- `signed` is the latest run that had begun when an artefact took the reply.
    CREATE TABLE IF NOT EXISTS replies (
        address BLOB NOT NULL, origin INTEGER NOT NULL, signed INTEGER, exported INTEGER NOT NULL DEFAULT 0,
        item TEXT, step TEXT, dollars REAL, content BLOB NOT NULL
    );
    -- The plans that have had their one stop for a member whose first replies held no answers.
    CREATE TABLE IF NOT EXISTS warned (plan TEXT PRIMARY KEY);
    CREATE INDEX IF NOT EXISTS by_address ON replies (address);
    PRAGMA user_version = {_VERSION};
"""

# Where one call has several signed replies, a run is served by the earliest that it can see.
_SWEEP = [
    """DELETE FROM replies AS reply WHERE signed IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM origins JOIN wants USING (scope)
        WHERE origins.id = reply.origin AND wants.run <= reply.signed AND NOT EXISTS (
            SELECT 1 FROM replies AS earlier
            WHERE earlier.address = reply.address AND earlier.rowid < reply.rowid AND wants.run <= earlier.signed))""",
    """DELETE FROM origins
        WHERE id NOT IN (SELECT origin FROM replies) AND plan NOT IN (SELECT plan FROM runs)""",
    "DELETE FROM versions WHERE NOT EXISTS (SELECT 1 FROM origins) AND NOT EXISTS (SELECT 1 FROM runs)",
    "DELETE FROM files WHERE version NOT IN (SELECT id FROM versions)",
]

# The numbers of the locks: runs come first.
_MACHINES = range(1 << 40, (1 << 40) + (1 << 32) + 2)
FIRST_CALL_LOCK = 1 << 41


class Content(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a row of `replies` holds: a member's reply, or the receipt of a call that a program made."""

    reply: Reply | None = None
    receipt: CallReceipt | None = None
    receipts: list[bytes] = []  # for a program's reply: the addresses of its calls, which are signed with it

    def pack(self) -> bytes:
        return pack(_encode(self))

    @staticmethod
    def unpack(packed: bytes) -> "Content":
        try:
            return _decode(unpack(packed))
        except (ValueError, msgspec.DecodeError, zstandard.ZstdError):
            raise StoppedError(
                f"{store_path()}: a reply in it is damaged; restore the file, or run `swarmbench replies clear`"
            ) from None


_encode, _decode = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Content).decode


def store_path() -> Path:
    return files.home() / "replies" / "replies.sqlite"


class Store:
    def __init__(self) -> None:
        self.path = store_path()
        with self._explaining("opened"):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.locks = locks_at(self.path.with_suffix(".lock"))
            # SQLite shares this file through memory, so two machines that mount one home would corrupt it.
            if not self.locks.join(_MACHINES[1 + zlib.crc32(platform.node().encode())], _MACHINES):
                raise InputError(f"{self.path}: is in use on another machine; give each its own SWARMBENCH_HOME")
            self._sqlite = sqlite3.connect(self.path, timeout=600, isolation_level=None, check_same_thread=False)
            with self.locks.one_at_a_time():
                self._set_up()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._sqlite.close()

    def query(self, statement: str, *values: Any) -> list[Any]:
        try:
            return self._sqlite.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._failure("read", error) from None

    def rows(self, statement: str, *values: Any) -> Iterator[Any]:
        """Like `query`, for more than memory should hold."""
        with self._explaining("read"):
            yield from self._sqlite.execute(statement, values)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._explaining("written"), self._sqlite:
            self._sqlite.execute("BEGIN IMMEDIATE")
            yield self._sqlite

    def sweep(self) -> None:
        """Delete what no run can be given any more. Call it in a transaction."""
        for statement in _SWEEP:
            self._sqlite.execute(statement)

    def _set_up(self) -> None:
        ((version,),) = self.query("PRAGMA user_version")
        if version > _VERSION:
            raise InputError(f"{self.path}: was written by a newer release; upgrade swarmbench")
        if version < _VERSION:
            self._sqlite.executescript(
                f"PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; BEGIN; {_SCHEMA} COMMIT;"
            )
        self._sqlite.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST;")

    @contextmanager
    def _explaining(self, action: str) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise self._failure(action, error) from None

    def _failure(self, action: str, error: Exception) -> StoppedError:
        return StoppedError(
            f"{self.path}: the store cannot be {action} ({error}); free some space, or move SWARMBENCH_HOME"
        )
