"""The replies of an unfinished run, kept on disk as they arrive."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import msgspec

from swarmbench import files
from swarmbench.errors import StoppedError
from swarmbench.evidence import Relayed, Reply


class Receipt(msgspec.Struct, frozen=True):
    """A relayed call with its whole response, so that a program that starts its item again does not pay twice."""

    call: Relayed
    status: int
    content_type: str
    body: bytes


_FORMAT = 1
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Reply).decode


class Journal:
    """Locked while open, so a second run of the same plan keeps a journal of its own."""

    def __init__(self, name: str) -> None:
        first = files.home() / "journals" / f"{name}.sqlite"
        try:
            first.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            for self.path in chain(_left_behind(first), files.numbered(first)):
                if database := _lock(self.path):
                    self._database = database
                    break
            self.earlier: dict[bytes, Reply] = {
                key: _decode(reply) for key, reply in self._database.execute("SELECT key, reply FROM replies")
            }
            # Spent on what is not a reply: a program's calls, and failed tries that may be billed.
            (self.other_dollars,) = self._database.execute("SELECT total(dollars) FROM receipts").fetchone()
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            raise StoppedError(
                f"{first}: the journal cannot be opened ({error}); free some space, or move SWARMBENCH_HOME"
            ) from None

    def add(self, replies: Iterable[tuple[bytes, Reply]]) -> None:
        self._write("INSERT INTO replies VALUES (?, ?)", [(key, _encode(reply)) for key, reply in replies])

    def add_receipt(self, key: bytes, receipt: Receipt, dollars: float) -> None:
        self._write("INSERT INTO receipts VALUES (?, ?, ?)", [(key, msgspec.msgpack.encode(receipt), dollars)])

    def add_loss(self, dollars: float) -> None:
        self._write("INSERT INTO receipts VALUES (randomblob(16), x'', ?)", [(dollars,)])

    def forget(self, keys: Iterable[bytes]) -> None:
        unwanted, kept = set(keys), self._database.execute("SELECT rowid, key FROM replies")
        self._write("DELETE FROM replies WHERE rowid = ?", [(row,) for row, key in kept if key in unwanted])

    def receipt(self, key: bytes) -> Receipt | None:
        row = self._database.execute("SELECT receipt FROM receipts WHERE key = ?", (key,)).fetchone()
        return msgspec.msgpack.decode(row[0], type=Receipt) if row else None

    def _write(self, statement: str, rows: Sequence[tuple[object, ...]]) -> None:
        """Each row is committed by itself."""
        try:
            self._database.executemany(statement, rows)
        except sqlite3.Error as error:
            raise StoppedError(f"{self.path}: the journal cannot be written ({error}); free some space") from None

    def close(self, *, discard: bool) -> None:
        with suppress(sqlite3.Error):
            discard |= not self._database.execute("SELECT 1 FROM replies UNION ALL SELECT 1 FROM receipts").fetchone()
            if discard:
                # Emptied under the lock, so that no run starting this instant can take these replies for its own.
                self._database.executescript("DROP TABLE replies; DROP TABLE receipts")
        self._database.close()
        if discard:
            self.path.unlink(missing_ok=True)


def _left_behind(first: Path) -> list[Path]:
    return sorted(first.parent.glob(f"{first.stem}*.sqlite"), key=lambda path: (len(path.name), path.name))


def _lock(path: Path) -> sqlite3.Connection | None:
    database = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        database.executescript(f"""
            PRAGMA page_size = 1024;
            PRAGMA locking_mode = EXCLUSIVE;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            PRAGMA user_version = {_FORMAT};
            CREATE TABLE IF NOT EXISTS replies (key BLOB NOT NULL, reply BLOB NOT NULL);
            CREATE TABLE IF NOT EXISTS receipts (key BLOB PRIMARY KEY, receipt BLOB NOT NULL, dollars REAL NOT NULL);
        """)
    except sqlite3.Error as error:
        database.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return None
    return database
