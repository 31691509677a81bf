"""Remembered results of slow work, by key."""

import os
import sqlite3
from contextlib import suppress
from functools import cache

from glass_cockpit.base.database import Databases, transaction

_SCHEMA = "CREATE TABLE IF NOT EXISTS memo (key BLOB PRIMARY KEY, stamp TEXT, value BLOB)"


class Cache:
    """A value is returned only to a caller that gives the stamp it was stored with."""

    def __init__(self, databases: Databases) -> None:
        self._connection = databases.open("cache", _SCHEMA)
        self._unsaved: dict[bytes, tuple[str, bytes]] = {}

    def get(self, key: str, stamp: str) -> bytes | None:
        raw = os.fsencode(key)
        query = "SELECT stamp, value FROM memo WHERE key = ?"
        row = self._unsaved.get(raw) or self._connection.execute(query, (raw,)).fetchone()
        return row[1] if row and row[0] == stamp else None

    def put(self, key: str, stamp: str, value: bytes) -> None:
        self._unsaved[os.fsencode(key)] = (stamp, value)

    def save(self) -> None:
        if self._unsaved:
            rows = [(key, *entry) for key, entry in self._unsaved.items()]
            # A full or read-only disk must not fail a command that has its answer.
            with suppress(sqlite3.OperationalError), transaction(self._connection):
                self._connection.executemany("REPLACE INTO memo VALUES (?, ?, ?)", rows)
            self._unsaved.clear()


@cache
def code_stamp(*packages: str) -> str:
    """Changes whenever these packages of ours do, so that no result outlives the code that derived it."""
    top = os.path.dirname(os.path.dirname(__file__))
    files = [entry.stat() for name in packages for entry in os.scandir(f"{top}/{name}") if entry.is_file()]
    return f"{sum(file.st_size for file in files)}.{sum(file.st_mtime_ns for file in files)}"
