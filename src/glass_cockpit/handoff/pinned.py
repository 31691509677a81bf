"""This checkout's latest entries, kept under the git directory.

Switching branch takes committed events away, and who owns the checkout must not go with them.
"""

from contextlib import suppress

import msgspec

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.handoff.events import Checkpointed, Entry, Released, Started
from glass_cockpit.log.index import Index
from glass_cockpit.log.store import checkout_id

PINNED = ("started", "released", "checkpoint in")


def pin(checkout: Checkout, entry: Entry) -> None:
    keys = {*entry.keys()}
    for kind in (kind for kind in PINNED if f"{kind} {entry.checkout}" in keys):
        with suppress(OSError):
            write_atomically(pin_path(checkout, kind), msgspec.json.encode(entry), durable=False)


def pin_path(checkout: Checkout, kind: str) -> str:
    return f"{checkout.sheltered}/handoff/{kind.split()[0]}"


def latest_here[E: Entry](checkout: Checkout, index: Index, kind: str, wanted: type[E]) -> E | None:
    """By time, since two branches' clocks say nothing of each other."""
    found: list[Entry | None] = [index.latest(wanted, f"{kind} {checkout_id(checkout)}")]
    with suppress(OSError, ValueError):
        found.append(msgspec.json.decode(read_bytes(pin_path(checkout, kind)), type=Started | Checkpointed | Released))
    own = (entry for entry in found if isinstance(entry, wanted) and entry.checkout == checkout_id(checkout))
    return max(own, key=when, default=None)


def when(entry: Entry) -> tuple[str, int]:
    return entry.time, entry.clock
