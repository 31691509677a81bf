"""`HANDOFF.md` and `HANDOFF.yml`: the log's entries, for a text editor and for far hosts.

Each opens with a line that says what it was made from, so that it is written again only as far as needed.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

lazy import yaml

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.base.hashing import short_digest
from glass_cockpit.base.text import printable, shorten
from glass_cockpit.handoff.events import Check, Checkpointed, Entry
from glass_cockpit.handoff.state import Handoff
from glass_cockpit.log.index import Index

_IGNORED = ("/HANDOFF.md", "/HANDOFF.yml")
_HEAD = "<!-- {count} entries up to {newest}. Cockpit writes this file from its log; edits are lost. -->\n# Handoff\n\n"
_HEAD_PATTERN = rb"<!-- (\d+) entries up to (\w+)\..*\n# Handoff\n\n"
SNAPSHOT_HEAD = "# Cockpit writes this file from its log"
_SNAPSHOT_CHARACTERS, _SNAPSHOT_ITEMS = 1000, 10


def refresh_views(checkout: Checkout, index: Index, handoff: Handoff) -> None:
    """They are only views, so a folder that cannot be written fails nothing."""
    if count := index.count("handoff"):
        with suppress(OSError):
            _ignore_them(checkout)
            _write_history(checkout, index, count)
            _write_snapshot(checkout, snapshot(handoff))


def _ignore_them(checkout: Checkout) -> None:
    """A file that we make ignores itself too, so that `resume` leaves `git status` as it was."""
    old = read_if_there(path := f"{checkout.folder}/.gitignore")
    if missing := [line for line in _IGNORED if line.encode() not in old.split()]:
        added = "\n".join(["", *missing] if old else [*missing, "/.gitignore"]) + "\n"
        write_atomically(path, old + added.encode(), scratch=checkout.local, durable=False)


def read_if_there(path: str, most: int = -1) -> bytes:
    return read_bytes(path, most) if os.path.isfile(path) else b""


def _write_history(checkout: Checkout, index: Index, count: int) -> None:
    old = read_if_there(path := f"{checkout.folder}/HANDOFF.md")
    head = re.match(_HEAD_PATTERN, old)
    added = max(-1, count - int(head[1])) if head else -1
    newest = list(islice(index.newest_keyed(Entry, "handoff"), added + 1))
    # A merge may have put entries among the old ones.
    if head and newest[added:] and newest[added].id == head[2].decode():
        new, kept = newest[:added], old[head.end() :]
    else:
        new, kept = index.keyed(Entry, "handoff")[::-1], b""
    if new:
        text = _HEAD.format(count=count, newest=new[0].id) + "".join("\n".join(_section(e)) + "\n\n" for e in new)
        write_atomically(path, text.encode() + kept, scratch=checkout.local, durable=False)


def _section(entry: Entry) -> Iterator[str]:
    branch = f" on {entry.branch}" if entry.branch else ""
    yield f"## {_inert(f'{entry.time[:16]}Z {entry.kind} by {entry.actor}{branch}')}\n"
    if not isinstance(entry, Checkpointed):
        yield f"- Work: {_inert(entry.summary())}"
        return
    said = [
        ("Done", entry.text),
        ("State", entry.state),
        ("Next", entry.next),
        *(("Blocker", b) for b in entry.blockers),
    ]
    yield from (f"- {label}: {_inert(text)}" for label, text in said if text)
    for label, checks in (("Passed at the time", entry.verified), ("Attempted", entry.attempted)):
        for check in checks:
            yield f"- {label}: {_inert(describe(check))}"
            yield from [f"  - Its output ended: {_inert(check.output)}"] if check.output else []


def _inert(text: str) -> str:
    """On one line, with no link or tag that could open."""
    return "<br>".join(re.sub(r"(\\*)([<\[])", r"\1\1\\\2", printable(line)) for line in text.splitlines())


def describe(check: Check) -> str:
    about = ": ".join(filter(None, [check.run, check.objection]))
    return f"{check.text} ({about})" if about else check.text


def snapshot(handoff: Handoff) -> dict[str, Any]:
    owner, started, last = handoff.owner, handoff.started, handoff.last
    latest = owner.last if owner else handoff.marker
    return {
        "active": bool(owner),
        "agent": latest and _cut(latest.actor),
        "summary": started and _cut(started.text),
        "started_at": started and started.time,
        "checkpoint_at": latest and latest.time,
        "stale_after_minutes": handoff.stale_after_minutes,
        "latest": _latest(handoff, last) if last else started and {"kind": started.kind, "work": _cut(started.text)},
        "trail": [{"at": e.time, "kind": e.kind, "agent": _cut(e.actor), "work": _cut(e.text)} for e in handoff.trail],
    }


def _latest(handoff: Handoff, last: Checkpointed) -> dict[str, Any]:
    holding = [describe(check) for check, now in handoff.verified if now.status == "valid"]
    stale = [f"{describe(check)}: to recheck, since {now.reasons[0]}" for check, now in handoff.verified if now.reasons]
    return {
        "kind": last.kind,
        "work": _cut(last.text),
        "current_state": _cut(last.state),
        "verification": _cut("; ".join(holding)),
        "next_step": _cut(last.next),
        "attempted": list(map(_cut, [*stale, *map(describe, last.attempted)][:_SNAPSHOT_ITEMS])),
        "blockers": list(map(_cut, last.blockers[:_SNAPSHOT_ITEMS])),
    }


def _cut(text: str) -> str:
    return shorten(text, _SNAPSHOT_CHARACTERS)


def _write_snapshot(checkout: Checkout, data: dict[str, Any]) -> None:
    path = f"{checkout.folder}/HANDOFF.yml"
    head = f"{SNAPSHOT_HEAD}; edits are lost. {short_digest(repr(data))}\n".encode()
    if read_if_there(path, len(head)) != head:
        text = yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=120)
        write_atomically(path, head + text.encode(), scratch=checkout.local, durable=False)
