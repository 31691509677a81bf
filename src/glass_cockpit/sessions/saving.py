"""Changing the session files: plan without writing, then write each file atomically, under a lock."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.files import locked, write_atomically
from glass_cockpit.sessions.frontmatter import Broken
from glass_cockpit.sessions.record import Record, require_record
lazy from glass_cockpit.sessions.frontmatter_yaml import with_fields

Edits = dict[str, bytes]
"""Each file's new content, in the order in which they are written."""

_LOCK_WAIT_SECONDS = 30


@contextmanager
def planned[Plan](checkout: Checkout, plan: Callable[[Record], Plan]) -> Iterator[Plan]:
    """The plan, made under the lock. It is rehearsed first, so that a refusal leaves not even a lock file."""
    plan(require_record(checkout))
    with locked(f"{checkout.local}/sessions.lock", _LOCK_WAIT_SECONDS):
        yield plan(require_record(checkout))


def save(checkout: Checkout, edits: Edits) -> None:
    """A link stays a link, and a file keeps its mode."""
    real = {path: os.path.realpath(f"{checkout.root}/{path}") for path in edits}
    for path in edits:
        if not checkout.contains(real[path]):
            message = f"{path} leads outside the project, to {real[path]}. Nothing was changed."
            raise Refused("outside-project", message, "Keep the session files in the project.")
    for path, content in edits.items():
        write_atomically(real[path], content, scratch=checkout.local)


def with_frontmatter(path: str, content: bytes, changes: Mapping[str, list[str]]) -> bytes:
    try:
        return with_fields(content, changes)
    except Broken as broken:
        raise unreadable(path, broken) from None


def unreadable(path: str, broken: Broken) -> Refused:
    return Refused("file-unreadable", f"{broken.describe(path)}. Nothing was changed.", f"Correct {path} there.")
