"""The log of one checkout: appending to it, and getting back what git removed."""

import os
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from glass_cockpit.base.actor import Actor
from glass_cockpit.base.checkout import EVENTS_FOLDER, Checkout
from glass_cockpit.base.clock import utc_now
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.hashing import short_digest
from glass_cockpit.base.limits import EVENT_BYTES
from glass_cockpit.base.text import storable
from glass_cockpit.log.event import FORMAT, Codec, Event
from glass_cockpit.log.files import EventFiles
from glass_cockpit.log.index import Index
lazy from glass_cockpit.log.journal import read_journal, write_journal

# Jobs on other nodes see a shared folder late, so they leave each other's files alone.
_BATCH_VARIABLES = ("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID")


class Log:
    def __init__(self, checkout: Checkout, kinds: Sequence[type[Event]]) -> None:
        self._checkout = checkout
        self._files = EventFiles(checkout)
        self.codec = Codec(kinds)
        self.index = Index(checkout, self._files, self.codec)

    def append(self, events: Sequence[Event], actor: Actor) -> list[Event]:
        """Write events as one new file, and return them with their envelopes."""
        if not events:
            return []
        clock = self.index.clock()
        stamped = [self._stamped(event, clock + step, actor) for step, event in enumerate(events, 1)]
        lines = [_line(event) for event in stamped]
        self._write(lines)
        # The log itself is written, so a journal that cannot be does not fail the write.
        with suppress(OSError):
            write_journal(self._checkout, lines)
        self.index.refresh()
        return stamped

    def recover(self) -> int:
        """Bring back the journal's events that the log lacks, apart from those that live on another branch."""
        if not (git := self._checkout.git):
            return 0
        read = ((line, self.codec.read(line)) for line in read_journal(self._checkout))
        missing = {line: event for line, event in read if isinstance(event, Event) and not self.index.holds(event)}
        committed = set(git.lines_on_branches(EVENTS_FOLDER)) if missing else set()
        lost = [line for line, event in missing.items() if line not in committed or event.branch == self.branch]
        if lost:
            self._write(lost)
            self.index.refresh()
        return len(lost)

    def _write(self, lines: list[bytes]) -> None:
        in_batch_job = any(name in os.environ for name in _BATCH_VARIABLES)
        self._files.write(lines, absorbing=[] if in_batch_job else self.index.intact(self._files.absorbable()))

    @property
    def branch(self) -> str:
        return storable(self._checkout.git.head.branch) if self._checkout.git else ""

    def _stamped(self, event: Event, clock: int, actor: Actor) -> Event:
        return msgspec.structs.replace(
            event,
            format=FORMAT,
            id=os.urandom(16).hex(),
            clock=clock,
            time=utc_now(),
            actor=event.actor or actor.name,
            session="" if event.actor else session_id(actor),
            checkout=checkout_id(self._checkout),
            branch=self.branch,
        )


def checkout_id(checkout: Checkout) -> str:
    return short_digest(f"{checkout.host}:{checkout.root}")


def session_id(actor: Actor) -> str:
    """A client's own id may open its conversation, so the log has only a hash."""
    return actor.session and short_digest(actor.session)


def _line(event: Event) -> bytes:
    if len(line := msgspec.json.encode(event)) > EVENT_BYTES:
        message = f"This would add an event of {len(line):,} bytes; the limit is 4 MB. Nothing was saved."
        raise Refused("event-too-large", message, "Split it into smaller steps.")
    return line
