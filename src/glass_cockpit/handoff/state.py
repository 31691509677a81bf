"""Where the handoff stands now: the last checkpoint, held against the disk."""

from collections.abc import Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.proof import Standing, standing
from glass_cockpit.handoff.events import Check, Checkpointed, Entry, Marker, Released, Started, is_close
from glass_cockpit.handoff.owner import Owner, find_owner
from glass_cockpit.handoff.pinned import latest_here, when

TRAIL = 4
_MOST_UNCHECKED = 100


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
    left: Sequence[Started] = ()
    """The earlier starts that no checkpoint or close followed, newest first."""
    closed_since: bool = False
    """The last checkpoint's next action is then older than the session's log."""

    @property
    def marker(self) -> Marker | None:
        return self.last or (self.left[-1] if self.left else self.started)


def find_handoff(ledger: Ledger, branch: str, stale_after_minutes: float) -> Handoff:
    index, checkout = ledger.history.index, ledger.checkout
    anywhere = [index.latest(Checkpointed, "checkpoint"), latest_here(checkout, index, "checkpoint in", Checkpointed)]
    last = index.latest(Checkpointed, f"checkpoint on {branch}") or max(filter(None, anywhere), key=when, default=None)
    earlier = (entry for entry in index.newest_keyed(Checkpointed, "checkpoint") if last and entry.order < last.order)
    started = latest_here(checkout, index, "started", Started) or index.latest(Started, "started")
    unchecked = takewhile(lambda entry: not isinstance(entry, Checkpointed), index.newest_keyed(Entry, "handoff"))
    since = [entry for entry in islice(unchecked, _MOST_UNCHECKED) if started and entry.checkout == started.checkout]
    unclosed = list(takewhile(lambda entry: not is_close(entry), since))
    return Handoff(
        owner=find_owner(ledger, stale_after_minutes),
        started=started,
        last=last,
        verified=[(check, standing(ledger, check.run)) for check in (last.verified if last else ())],
        trail=list(islice(earlier, TRAIL)),
        ended=next((entry for entry in since if isinstance(entry, Released) and entry.was_owner), None),
        stale_after_minutes=stale_after_minutes,
        left=[entry for entry in unclosed if isinstance(entry, Started) and entry != started],
        closed_since=bool(last) and len(unclosed) < len(since),
    )
