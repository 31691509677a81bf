"""Where the handoff stands now: the last checkpoint, held against the disk."""

from itertools import islice
from typing import NamedTuple

from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.proof import Standing, standing
from glass_cockpit.handoff.events import Check, Checkpointed, Entry, Marker, Released, Started
from glass_cockpit.handoff.owner import Owner, find_owner
from glass_cockpit.log.store import checkout_id

TRAIL = 4


class Handoff(NamedTuple):
    owner: Owner | None
    started: Started | None
    """The latest start in this checkout, else anywhere."""
    last: Checkpointed | None
    verified: list[tuple[Check, Standing]]
    trail: list[Checkpointed]
    ended: Released | None
    """Set if that is how the latest work ended."""
    stale_after_minutes: float

    @property
    def marker(self) -> Marker | None:
        return self.last or self.started


def find_handoff(ledger: Ledger, branch: str, stale_after_minutes: float) -> Handoff:
    index = ledger.history.index
    last = index.latest(Checkpointed, f"checkpoint on {branch}") or index.latest(Checkpointed, "checkpoint")
    earlier = (entry for entry in index.newest_keyed(Checkpointed, "checkpoint") if last and entry.order < last.order)
    newest = index.latest(Entry, "handoff")
    return Handoff(
        owner=find_owner(ledger, stale_after_minutes),
        started=index.latest(Started, f"started {checkout_id(ledger.checkout)}") or index.latest(Started, "started"),
        last=last,
        verified=[(check, standing(ledger, check.run)) for check in (last.verified if last else ())],
        trail=list(islice(earlier, TRAIL)),
        ended=newest if isinstance(newest, Released) else None,
        stale_after_minutes=stale_after_minutes,
    )
