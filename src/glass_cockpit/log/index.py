"""A disposable index of the event files, so that a question costs what its answer does.

It holds events and not reduced state, because a merge inserts events into the past.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from glass_cockpit import __version__
from glass_cockpit.base.checkout import EVENTS_FOLDER, Checkout
from glass_cockpit.base.database import Database
from glass_cockpit.base.hashing import short_digest
from glass_cockpit.log.event import FORMAT, Codec, Event, Unreadable, type_name
from glass_cockpit.log.files import EventFiles

_SCHEMA = """
CREATE TABLE IF NOT EXISTS state (listing TEXT, epoch TEXT);
CREATE TABLE IF NOT EXISTS files (file INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, signature TEXT);
CREATE INDEX IF NOT EXISTS files_by_name ON files (name);
CREATE TABLE IF NOT EXISTS events (
    event INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, clock INTEGER, type TEXT, line BLOB, UNIQUE (clock, id));
CREATE INDEX IF NOT EXISTS events_by_type ON events (type, clock, id);
CREATE TABLE IF NOT EXISTS copies (file INTEGER, event INTEGER, PRIMARY KEY (file, event)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS copies_by_event ON copies (event);
CREATE TABLE IF NOT EXISTS keys (
    key TEXT, clock INTEGER, id TEXT, event INTEGER, PRIMARY KEY (key, clock, id)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS keys_by_event ON keys (event);
CREATE TABLE IF NOT EXISTS damage (file INTEGER, line INTEGER, cause TEXT, newer INTEGER);
INSERT INTO state SELECT '', hex(randomblob(8)) WHERE NOT EXISTS (SELECT * FROM state)
"""
_BY_KEY = "SELECT type, line FROM keys JOIN events USING (event) WHERE key = ? AND (keys.clock, keys.id) < (?, ?)"
_LAST_KEY = "\U0010ffff"

Order = tuple[int, str]
_END: Order = (2**62, "")


class Damage(NamedTuple):
    path: str
    line: int
    cause: str
    newer: bool


class Position(NamedTuple):
    """Within one epoch, events are only ever added."""

    epoch: str
    last_added: int


class Index:
    def __init__(self, checkout: Checkout, files: EventFiles, codec: Codec) -> None:
        self._files, self._codec = files, codec
        self.before = _END
        """Questions about events are answered as if the log ended before this."""
        self.spares_files = False
        """If set, no file counts as intact, so that a write absorbs none."""
        layout = short_digest(f"{__version__} {FORMAT} {codec.names} {_SCHEMA}")[:6]
        self._database = Database(checkout, f"index-{layout}", _SCHEMA, refill=self._synchronise)
        self.refresh()

    @property
    def _db(self) -> sqlite3.Connection:
        return self._database.connection

    def refresh(self) -> None:
        """Take in new files, and forget the events of those that went."""
        if _listing_digest(self._files.listing()) != self._value("SELECT listing FROM state"):
            self._database.guarded(self._synchronise)

    def _synchronise(self) -> None:
        # Listing inside the transaction keeps a slow reader from undoing a newer refresh.
        with self._database.transaction():
            known = {(name, signature): file for file, name, signature in self._db.execute("SELECT * FROM files")}
            while not self._take_in(listing := self._files.listing(), known):
                pass
            self._forget([file for (name, signature), file in known.items() if listing.get(name) != signature])
            self._db.execute("UPDATE state SET listing = ?", (_listing_digest(listing),))

    def _take_in(self, listing: dict[str, str], known: dict[tuple[str, str], int]) -> bool:
        """False if the listing did not hold: one made while a file is absorbed can miss both old and new."""
        for entry in listing.items() - known.keys():
            known[entry] = file = self._db.execute("INSERT INTO files VALUES (NULL, ?, ?)", entry).lastrowid or 0
            try:
                for number, line in self._files.lines(entry[0]):
                    self._add(file, number, line)
            except FileNotFoundError:
                return False
        return listing.keys() == self._files.names()

    def _add(self, file: int, number: int, line: bytes) -> None:
        event = self._codec.read(line)
        if isinstance(event, Unreadable):
            self._db.execute("INSERT INTO damage VALUES (?, ?, ?, ?)", (file, number, *event))
            return
        held = self._db.execute("SELECT event, line FROM events WHERE clock = ? AND id = ?", event.order).fetchone()
        row = held[0] if held else None
        if not held or held[1] != line:
            row = self._store(event, line, row)
        self._db.execute("INSERT OR IGNORE INTO copies VALUES (?, ?)", (file, row))

    def _store(self, event: Event, line: bytes, replacing: int | None) -> int | None:
        if replacing:
            self._drop([replacing])
        values = (replacing, event.id, event.clock, type_name(type(event)), line)
        row = self._db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?)", values).lastrowid
        keys = [(key, *event.order, row) for key in set(event.keys())]
        self._db.executemany("INSERT INTO keys VALUES (?, ?, ?, ?)", keys)
        return row

    def _forget(self, files: list[int]) -> None:
        only_copy = """SELECT event FROM copies AS this WHERE file = ?1
            AND NOT EXISTS (SELECT * FROM copies WHERE event = this.event AND file != ?1)"""
        for file in files:
            self._drop([row for (row,) in self._db.execute(only_copy, (file,))])
            for table in ("copies", "damage", "files"):
                self._db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))

    def _drop(self, events: list[int]) -> None:
        if events:
            for table in ("keys", "events"):
                self._db.executemany(f"DELETE FROM {table} WHERE event = ?", [(event,) for event in events])
            self._db.execute("UPDATE state SET epoch = ?", (os.urandom(8).hex(),))

    def _value(self, query: str, *values: object) -> Any:
        return self._database.rows(query, *values)[0][0]

    def _events(self, query: str, *values: object) -> list[Any]:
        def decoded() -> list[Any]:
            try:
                return [self._codec.decode(*row) for row in self._db.execute(query, values).fetchall()]
            except (ValueError, KeyError) as error:
                # Only lines that could be read were stored.
                raise sqlite3.DatabaseError(str(error)) from None

        return self._database.guarded(decoded)

    def keyed[E: Event](self, kind: type[E], key: str, since_clock: int = 0) -> list[E]:
        """The events that carry a key, oldest first."""
        query = f"{_BY_KEY} AND keys.clock >= ? ORDER BY keys.clock, keys.id"
        events = self._events(query, key, *self.before, since_clock)
        return [event for event in events if isinstance(event, kind)]

    def latest[E: Event](self, kind: type[E], key: str) -> E | None:
        events = self._events(f"{_BY_KEY} ORDER BY keys.clock DESC, keys.id DESC LIMIT 1", key, *self.before)
        return events[0] if events and isinstance(events[0], kind) else None

    def newest_keyed[E: Event](self, kind: type[E], key: str) -> Iterator[E]:
        """Reads a few at a time, for callers that stop at the first that suits."""
        query = f"{_BY_KEY} ORDER BY keys.clock DESC, keys.id DESC LIMIT ?"
        return (event for event in self._pages(query, key) if isinstance(event, kind))

    def newest(self, kinds: Sequence[str] = ()) -> Iterator[Event]:
        """Every event, or those of some types, newest first."""
        of_kind = f"type IN ({', '.join('?' * len(kinds))}) AND" if kinds else ""
        query = f"SELECT type, line FROM events WHERE {of_kind} (clock, id) < (?, ?)"
        query += " ORDER BY clock DESC, id DESC LIMIT ?"
        return self._pages(query, *kinds)

    def _pages(self, query: str, *values: object) -> Iterator[Event]:
        """No cursor stays open between pages, since an open one would hold up other processes' refreshes."""
        before, size = self.before, 1
        while True:
            yield from (page := self._events(query, *values, *before, size))
            if len(page) < size:
                return
            before, size = page[-1].order, min(size * 8, 4096)

    def keys_starting(self, prefix: str) -> list[str]:
        query = "SELECT DISTINCT key FROM keys WHERE key >= ? AND key < ? AND (clock, id) < (?, ?)"
        return [key for (key,) in self._database.rows(query, prefix, prefix + _LAST_KEY, *self.before)]

    def names(self, kind: str, prefix: str = "") -> list[str]:
        """What follows `kind` and a space, in the keys that start so."""
        return [key[len(kind) + 1 :] for key in self.keys_starting(f"{kind} {prefix}")]

    def count(self, key: str) -> int:
        return int(self._value("SELECT count(*) FROM keys WHERE key = ? AND (clock, id) < (?, ?)", key, *self.before))

    def total(self, kind: type[Event] | None = None) -> int:
        """How many events there are, or how many of a type."""
        query = "SELECT count(*) FROM events WHERE (clock, id) < (?, ?)"
        if kind:
            return int(self._value(f"{query} AND type = ?", *self.before, type_name(kind)))
        return int(self._value(query, *self.before))

    def stretch(self, skip: int, most: int) -> list[Event]:
        """Events by their place in the whole log, oldest first."""
        places = "SELECT event FROM events ORDER BY clock, id LIMIT ? OFFSET ?"
        return self._events(f"SELECT type, line FROM events WHERE event IN ({places}) ORDER BY clock, id", most, skip)

    def keys_between(self, one: Order, other: Order) -> set[str]:
        query = """SELECT key FROM events CROSS JOIN keys INDEXED BY keys_by_event USING (event)
            WHERE (events.clock, events.id) >= (?, ?) AND (events.clock, events.id) < (?, ?)"""
        return {key for (key,) in self._database.rows(query, *min(one, other), *max(one, other))}

    def has_any(self, kind: type[Event]) -> bool:
        return bool(self._database.rows("SELECT 1 FROM events WHERE type = ? LIMIT 1", type_name(kind)))

    def holds(self, event: Event) -> bool:
        return bool(self._value("SELECT count(*) FROM events WHERE clock = ? AND id = ?", *event.order))

    def clock(self) -> int:
        """A clock that no history could reach is not followed, or ours would pass what a reader accepts."""
        return int(self._value("SELECT max(clock) FROM events WHERE clock < ?", 2**48) or 0)

    def position(self) -> Position:
        return Position(*self._database.rows("SELECT epoch, (SELECT ifnull(max(event), 0) FROM events) FROM state")[0])

    def keys_added_since(self, position: Position) -> set[str]:
        query = "SELECT key FROM keys INDEXED BY keys_by_event WHERE event > ?"
        return {key for (key,) in self._database.rows(query, position.last_added)}

    def damage(self) -> list[Damage]:
        rows = self._database.rows("SELECT name, line, cause, newer FROM damage JOIN files USING (file) ORDER BY 1, 2")
        return [Damage(f"{EVENTS_FOLDER}/{name}", line, cause, bool(newer)) for name, line, cause, newer in rows]

    def intact(self, names: Iterable[str]) -> list[str]:
        """Those of these files that were read, and read whole."""
        query = "SELECT count(*) FROM files WHERE name = ? AND file NOT IN (SELECT file FROM damage)"
        return [name for name in names if not self.spares_files and self._value(query, name)]


def _listing_digest(listing: dict[str, str]) -> str:
    return short_digest("\n".join([*listing, *listing.values()]))
