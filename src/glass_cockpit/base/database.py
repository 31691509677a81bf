"""The disposable SQLite files under `local/`. Losing one costs time and nothing else."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from glass_cockpit.base.checkout import Checkout


class Database:
    """One file a host and no WAL, since `local/` may be on a shared file system.

    If the file proves corrupt, full or read-only, it is dropped, and the work goes on in memory.
    """

    def __init__(self, checkout: Checkout, name: str, schema: str, refill: Callable[[], None] | None = None) -> None:
        self._schema, self._refill, self._path = schema, refill, ""
        try:
            if os.path.isdir(checkout.folder):
                self._path = f"{checkout.local}/{name}-{checkout.host}.sqlite"
            self._connect()
        except OSError, sqlite3.DatabaseError:
            self._abandon()

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.guarded(lambda: self.connection.execute(query, values).fetchall())

    def guarded[T](self, work: Callable[[], T]) -> T:
        try:
            return work()
        except sqlite3.DatabaseError:
            if not self._path:
                raise
        self._abandon()
        if self._refill:
            self._refill()
        return work()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        self.connection.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield self.connection

    def _connect(self) -> None:
        self.connection = sqlite3.connect(self._path or ":memory:", timeout=60, isolation_level=None)
        self.connection.execute("PRAGMA synchronous = OFF")
        if not self.connection.execute("PRAGMA user_version").fetchone()[0]:
            self.connection.executescript(f"BEGIN IMMEDIATE; {self._schema}; PRAGMA user_version = 1; COMMIT")

    def _abandon(self) -> None:
        for file in (self._path, f"{self._path}-journal") if self._path else ():
            with suppress(OSError):
                os.unlink(file)
        self._path = ""
        self._connect()
