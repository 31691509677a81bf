"""The one write gate: lock, refresh, validate, append."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from glass_cockpit.base.actor import COCKPIT, Actor
from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.files import Busy, locked
from glass_cockpit.base.text import shorten
from glass_cockpit.log.event import Event, WriteRefused
from glass_cockpit.project.deciding import incidents_to_log
from glass_cockpit.project.view import Project
lazy from glass_cockpit.project.reporting import report_events, unreported

_LOCK_WAIT_SECONDS = 30

Decide = Callable[[], Sequence[Event]]


def write(
    project: Project,
    operation: str,
    decide: Decide,
    act: Callable[[], None] | None = None,
    wait_seconds: float = _LOCK_WAIT_SECONDS,
) -> list[Event]:
    """`decide` gives the events or refuses, and changes nothing. `act` then makes any change to the disk."""
    project.require_project()
    # A rehearsal does the hashing, so that the lock is held only briefly.
    with suppress(Refused):
        project.verdicts(hurried=True)
        decide()
    with locked(f"{project.checkout.local}/lock", wait_seconds):
        project.look_again()
        before = _verdict_events(project)
        try:
            events = decide()
        except Refused as refusal:
            message = shorten(project.redact(refusal.message), 500)
            with suppress(OSError):
                project.log.append([*before, WriteRefused(operation, refusal.code, message)], project.actor)
            raise
        if act:
            act()
        written = project.log.append([*before, *events], project.actor)[len(before) :]
        project.look_again()
        # The write stands. An error now would have it made twice, and the next write logs these.
        with suppress(OSError):
            _append_verdicts(project)
    return written


def report_own(project: Project, operation: str, text: str, paths: Collection[str] | None = None) -> None:
    """For a command that changes files itself. By default it reports all that is unreported."""

    def decide() -> list[Event]:
        return report_events(project, text, [path for path in unreported(project) if paths is None or path in paths])

    if project.uses_evidence and project.differing:
        write(project, operation, decide)


def log_refusal(project: Project, operation: str, refusal: CockpitError) -> None:
    """For one that came before the gate. It is never worth a wait, or a log of its own."""

    def refuse() -> list[Event]:
        raise Refused(refusal.code, refusal.message)

    if os.path.isdir(project.checkout.folder):
        with suppress(CockpitError, OSError):
            write(project, operation, refuse, wait_seconds=0.2)


def log_verdicts(project: Project) -> None:
    """Record each verdict that changed. If another write holds the lock, that one does it."""
    if _verdict_events(project):
        with suppress(Busy), locked(f"{project.checkout.local}/lock", 0):
            project.look_again()
            _append_verdicts(project)


def _append_verdicts(project: Project) -> None:
    project.log.append(_verdict_events(project), Actor(COCKPIT))


def _verdict_events(project: Project) -> list[Event]:
    """The verdicts that changed, and the decisions that follow from them."""
    if not project.verdicts(hurried=True):
        return []
    return [*project.ledger.verdict_events(), *incidents_to_log(project)]
