"""The disposable SQLite files under `local/`. Losing one costs time and nothing else."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from glass_cockpit.base.checkout import Checkout


class Databases:
    """Opens a checkout's caches: one file a host and no WAL, since `local/` may be on a shared file system."""

    def __init__(self, checkout: Checkout, in_memory: bool = False) -> None:
        self._checkout, self._in_memory = checkout, in_memory
        self._opened: list[str] = []

    def open(self, name: str, schema: str) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path(name), timeout=60, isolation_level=None)
        connection.execute("PRAGMA synchronous = OFF")
        if not connection.execute("PRAGMA user_version").fetchone()[0]:
            connection.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = 1; COMMIT")
        return connection

    def _path(self, name: str) -> str:
        try:
            if self._in_memory or not os.path.isdir(self._checkout.folder):
                return ":memory:"
            path = f"{self._checkout.local}/{name}-{self._checkout.host}.sqlite"
        except OSError:
            return ":memory:"
        self._opened.append(path)
        return path

    def discard(self) -> None:
        """Remove the files after one proved unusable, so that the next command builds them again."""
        for path in self._opened:
            for file in (path, f"{path}-journal"):
                with suppress(OSError):
                    os.unlink(file)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield
