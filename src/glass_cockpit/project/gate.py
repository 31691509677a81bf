"""The one write gate: lock, refresh, validate, append."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from glass_cockpit.base.actor import COCKPIT
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.files import Busy, locked
from glass_cockpit.base.text import shorten
from glass_cockpit.log.event import Event, WriteRefused
from glass_cockpit.project.view import Project

_LOCK_WAIT_SECONDS = 30

Decide = Callable[[], Sequence[Event]]


def write(project: Project, operation: str, decide: Decide, act: Callable[[], None] | None = None) -> list[Event]:
    """`decide` gives the events or refuses, and changes nothing. `act` then makes any change to the disk."""
    project.require_project()
    # A rehearsal does the hashing, so that the lock is held only briefly.
    with suppress(Refused):
        project.verdicts(hurried=True)
        decide()
    with locked(f"{project.checkout.local}/lock", _LOCK_WAIT_SECONDS):
        project.look_again()
        before = _verdict_events(project)
        try:
            events = decide()
        except Refused as refusal:
            message = shorten(project.redact(refusal.message), 500)
            project.log.append([*before, WriteRefused(operation, refusal.code, message)], project.actor.name)
            raise
        if act:
            act()
        written = project.log.append([*before, *events], project.actor.name)[len(before) :]
        project.look_again()
        _append_verdicts(project)
    return written


def log_verdicts(project: Project) -> None:
    """Record each verdict that changed. If another write holds the lock, that one does it."""
    if _verdict_events(project):
        with suppress(Busy), locked(f"{project.checkout.local}/lock", 0):
            project.look_again()
            _append_verdicts(project)


def _append_verdicts(project: Project) -> None:
    project.log.append(_verdict_events(project), COCKPIT)


def _verdict_events(project: Project) -> list[Event]:
    return list(project.ledger.verdict_events()) if project.verdicts(hurried=True) else []
