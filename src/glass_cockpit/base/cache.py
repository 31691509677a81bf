"""Remembered results of slow work, by key."""

import os
from binascii import crc32
from functools import cache

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.database import Database

_SCHEMA = "CREATE TABLE IF NOT EXISTS memo (key BLOB PRIMARY KEY, stamp TEXT, value BLOB)"


class Cache:
    """A value is returned only to a caller that gives the stamp it was stored with."""

    def __init__(self, checkout: Checkout) -> None:
        self._database = Database(checkout, "cache", _SCHEMA)
        self._unsaved: dict[bytes, tuple[str, bytes]] = {}

    def get(self, key: str, stamp: str) -> bytes | None:
        raw = os.fsencode(key)
        query = "SELECT stamp, value FROM memo WHERE key = ?"
        row = self._unsaved.get(raw) or next(iter(self._database.rows(query, raw)), None)
        return row[1] if row and row[0] == _sealed(stamp, row[1]) else None

    def put(self, key: str, stamp: str, value: bytes) -> None:
        self._unsaved[os.fsencode(key)] = (_sealed(stamp, value), value)

    def save(self) -> None:
        if self._unsaved:
            self._database.guarded(self._write)
            self._unsaved.clear()

    def _write(self) -> None:
        with self._database.transaction() as db:
            db.executemany(
                "REPLACE INTO memo VALUES (?, ?, ?)", ((key, *entry) for key, entry in self._unsaved.items())
            )


def _sealed(stamp: str, value: bytes) -> str:
    """SQLite does not notice damage inside a value."""
    return f"{stamp} {crc32(value)}"


@cache
def code_stamp(*packages: str) -> str:
    """Changes whenever these packages of ours do, so that no result outlives the code that derived it."""
    top = os.path.dirname(os.path.dirname(__file__))
    files = [entry.stat() for name in packages for entry in os.scandir(f"{top}/{name}") if entry.is_file()]
    return f"{sum(file.st_size for file in files)}.{sum(file.st_mtime_ns for file in files)}"
