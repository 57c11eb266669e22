"""The spool's index: an SQLite file that every thread, and an export, may use."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hemolux.durable import make_folder
from hemolux.errors import HemoluxError

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
CREATE TABLE IF NOT EXISTS slides (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT UNIQUE NOT NULL,
    note TEXT NOT NULL,
    model TEXT NOT NULL,
    is_open INTEGER NOT NULL DEFAULT 1
);
CREATE TABLE IF NOT EXISTS fields (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT UNIQUE NOT NULL,
    slide TEXT NOT NULL,
    note TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('capturing', 'captured', 'analysed', 'evicted')),
    reading TEXT,
    size_bytes INTEGER NOT NULL DEFAULT 0,
    captured_at REAL NOT NULL
);
CREATE INDEX IF NOT EXISTS fields_by_slide ON fields (slide);
CREATE INDEX IF NOT EXISTS fields_by_state ON fields (state, size_bytes);
CREATE INDEX IF NOT EXISTS fields_by_time ON fields (captured_at, size_bytes);
CREATE TABLE IF NOT EXISTS deliveries (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT UNIQUE NOT NULL,
    slide TEXT,
    field TEXT,
    priority INTEGER NOT NULL,
    size_bytes INTEGER NOT NULL,
    is_held INTEGER NOT NULL,
    is_imported INTEGER NOT NULL DEFAULT 0,
    receipt INTEGER,
    refusal TEXT,
    retry_at REAL NOT NULL DEFAULT 0,
    folder TEXT NOT NULL,
    offer TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS deliveries_by_field ON deliveries (field);
CREATE INDEX IF NOT EXISTS deliveries_due ON deliveries (priority, sequence) WHERE receipt IS NULL;
CREATE VIEW IF NOT EXISTS backlog AS
    SELECT * FROM deliveries INDEXED BY deliveries_due WHERE receipt IS NULL AND NOT is_imported;
"""


class SpoolFullError(HemoluxError):
    """Capture must wait until the server has more of the spool, or the disk has room."""


class Index:
    def __init__(self, path: Path) -> None:
        make_folder(path.parent)
        self._lock = threading.RLock()
        self._database = sqlite3.connect(
            path, timeout=60, isolation_level=None, check_same_thread=False
        )
        self._database.row_factory = sqlite3.Row
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def run(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock, _naming_a_full_disk():
            return self._database.execute(statement, values).fetchall()

    def value(self, statement: str, *values: Any) -> Any:
        return self.run(statement, *values)[0][0]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, _naming_a_full_disk(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield


@contextmanager
def _naming_a_full_disk() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
            raise SpoolFullError("This PC's disk is full. Free some of it.") from error
        raise
