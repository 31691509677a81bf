"""The steps of a replay. Events that were logged together are one moment, since nobody saw the board between them."""

import re
from typing import NamedTuple

from glass_cockpit.base.actor import COCKPIT
from glass_cockpit.base.clock import seconds_since
from glass_cockpit.base.errors import Refused
from glass_cockpit.evidence.events import ClaimEvent, ManifestLogged, VerdictChanged
from glass_cockpit.log.event import Event
from glass_cockpit.log.index import Index, Order

_TOGETHER_SECONDS = 0.05


class Moment(NamedTuple):
    step: int
    """How many events the log held."""
    events: list[Event]

    @property
    def name(self) -> str:
        return moment_name(self.events[-1])


def moment_name(event: Event) -> str:
    """The same in every clone, and after a merge has put events before it."""
    return f"{event.clock}.{event.id[:8]}"


def just_after(event: Event) -> Order:
    return event.clock, f"{event.id}~"


def step_named(index: Index, name: str) -> int:
    if not (found := re.fullmatch(r"([0-9]{1,16})\.([0-9a-f]{8})", name)):
        raise Refused("moment-not-found", f"{name!r} is no moment of this log.", "Move the slider.")
    before, index.before = index.before, (int(found[1]), f"{found[2]}~")
    step, index.before = index.total(), before
    return step


def moment_at(index: Index, step: int, reach: int = 12) -> Moment:
    """The moment that holds the event with this number, counted from 1."""
    skipped = max(0, step - reach)
    if not (events := index.stretch(skipped, 2 * reach)):
        raise Refused("moment-not-found", f"The log has no event {step:,}.", "Move the slider.")
    first = last = min(max(step, 1) - skipped, len(events)) - 1
    while first > 0 and _are_together(events[first - 1], events[first]):
        first -= 1
    while last + 1 < len(events) and _are_together(events[last], events[last + 1]):
        last += 1
    if (skipped and not first) or last + 1 == 2 * reach:
        return moment_at(index, step, reach * 8)
    return Moment(skipped + last + 1, events[first : last + 1])


def _are_together(one: Event, then: Event) -> bool:
    if isinstance(one, ManifestLogged) or (isinstance(one, ClaimEvent) and isinstance(then, VerdictChanged)):
        return True
    apart = abs(seconds_since(one.time) - seconds_since(then.time))
    return one.actor == then.actor == COCKPIT and one.checkout == then.checkout and apart < _TOGETHER_SECONDS
