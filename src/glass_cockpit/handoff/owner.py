"""Who owns a checkout, and whether they still show signs of life."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from glass_cockpit.base.actor import Actor
from glass_cockpit.base.clock import ago, seconds_since
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.text import shorten
from glass_cockpit.evidence.history import run_status
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.handoff.events import Checkpointed, Entry, Marker, SessionContinued, Started, is_close
from glass_cockpit.handoff.pinned import latest_here, when
from glass_cockpit.log.event import Event, WriteRefused
from glass_cockpit.log.index import Index
from glass_cockpit.log.store import session_id
lazy from glass_cockpit.recorder.scratch import runs_in_progress


class Owner(NamedTuple):
    started: Started
    last: Marker
    """Their latest checkpoint, else their start."""
    is_silent: bool
    is_overdue: bool

    @property
    def name(self) -> str:
        return self.started.actor


def find_owner(ledger: Ledger, stale_after_minutes: float) -> Owner | None:
    index, checkout, limit = ledger.history.index, ledger.checkout, stale_after_minutes * 60
    started, released = (
        latest_here(checkout, index, "started", Started),
        latest_here(checkout, index, "released", Entry),
    )
    if not started or (released and when(released) > when(started)):
        return None
    checkpoint = latest_here(checkout, index, "checkpoint in", Checkpointed)
    last = checkpoint if checkpoint and when(checkpoint) > when(started) else started
    is_overdue = seconds_since(last.time) > limit
    is_alive = not is_overdue or any(_same(index, started, e.actor, e.session) for e in _signs(ledger, last, limit))
    return Owner(started, last, not is_alive, is_overdue)


def _signs(ledger: Ledger, last: Marker, seconds: float) -> Iterator[Event]:
    """This checkout's recent writes, and its runs in progress."""
    for event in ledger.history.index.newest():
        if event.checkout == last.checkout and seconds_since(event.time) > seconds:
            break
        # A refusal may be that of a new session, which is trying to start.
        if event.checkout == last.checkout and not isinstance(event, WriteRefused):
            yield event
    runs = filter(None, map(ledger.history.run, runs_in_progress(ledger.checkout)))
    yield from (run for run in runs if run_status(run, ledger.checkout.host) == "running")


def is_owner(index: Index, owner: Owner | None, actor: Actor) -> bool:
    return bool(owner and _same(index, owner.started, actor.name, session_id(actor)))


def has_just_closed(ledger: Ledger, actor: Actor) -> bool:
    """Whether the checkout was last freed by this actor's `close`."""
    released = latest_here(ledger.checkout, index := ledger.history.index, "released", Entry)
    return bool(released and is_close(released) and _same(index, released, actor.name, session_id(actor)))


def _same(index: Index, entry: Entry, name: str, session: str) -> bool:
    """Two sessions of one agent are told apart only where both have an id."""
    if name != entry.actor or not (session and entry.session):
        return name == entry.actor
    return first_session(index, session) == first_session(index, entry.session)


def first_session(index: Index, session: str) -> str:
    continued = index.latest(SessionContinued, f"continued {session}")
    return continued.first if continued else session


def require_owner(index: Index, owner: Owner | None, actor: Actor) -> None:
    if not owner:
        message = "Nobody has started work in this checkout. Nothing was saved."
        raise Refused("not-started", message, "cockpit start 'WHAT YOU ARE DOING', then this again")
    if not is_owner(index, owner, actor):
        raise owned(owner, actor, "WHAT YOU ARE DOING")


def silent_for(minutes: float) -> str:
    """The reason for a takeover that was given none."""
    return f"silent for over {minutes:g} minutes"


def owned(owner: Owner, actor: Actor, work: str) -> Refused:
    who = f"Another session of {owner.name}" if owner.name == actor.name else owner.name
    since = f"and started {ago(seconds_since(owner.started.time))}"
    message = f"{who} owns this checkout, {since}: {shorten(owner.started.text, 200)}. Nothing was saved."
    start = f"cockpit start {shlex.quote(shorten(work, 200))}"
    fix = start if owner.is_silent else f"Use another worktree, or if they are gone: {start} --takeover 'REASON'"
    return Refused("not-owner", message, fix)
